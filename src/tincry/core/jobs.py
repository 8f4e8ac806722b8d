"""One ordered, bounded map over the cores, or over the workers of a scheduler."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from threading import Event, Lock, local
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeVar

from tincry.core.errors import InputError
from tincry.core.interrupts import stop_if_asked

if TYPE_CHECKING:
    import numpy as np

Result = TypeVar("Result")
# What a task returns if it is to be kept: named arrays.
Part: TypeAlias = dict[str, "np.ndarray"]

# Told the name of the work, the parts done and the parts in all.
Progress = Callable[[str, int, int], None]


_thread = local()


class Scheduler(Protocol):
    @property
    def slots(self) -> int:
        """How many tasks to send at a time."""

    def run(self, task: Callable[..., Result], arguments: tuple[Any, ...]) -> Result: ...


class Keeper(Protocol):
    def get_or_make(self, task: Callable[..., Part], arguments: tuple[Any, ...], make: Callable[[], Part]) -> Part: ...


def core_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class Jobs:
    """Where work runs, and who hears of its progress. Threads suffice, as the kernels release the GIL.

    A portable task is a top-level function of descriptions and settings. Only those go to a `scheduler` or a `keeper`.
    """

    workers: int | None = None
    progress: Progress | None = None
    scheduler: Scheduler | None = None
    keeper: Keeper | None = None
    # The most samples in one batch of waveforms. No result depends on it.
    batch_samples: int = 2**21

    @classmethod
    def of(cls, jobs: "Jobs | int | None") -> "Jobs":
        """From a number of workers; None means every core."""
        if isinstance(jobs, int) and jobs < 1:
            raise InputError(f"jobs must be 1 or more, not {jobs}. Leave it out to use every core.")
        return jobs if isinstance(jobs, Jobs) else cls(jobs)

    def suiting(self, is_in_files: bool) -> "Jobs":
        """Arrays in memory would travel whole with every task, so they stay here."""
        return self if is_in_files else replace(self, scheduler=None)

    def map(
        self, task: Callable[..., Result], arguments: Sequence[tuple[Any, ...]], label: str = ""
    ) -> Iterator[Result]:
        """Yield `task(*each)` in order, with only a few results held at a time."""
        workers = 1 if hasattr(_thread, "is_worker") else min(self.workers or core_count(), len(arguments))
        results = _in_threads(task, arguments, workers) if workers > 1 else (task(*each) for each in arguments)
        self.report(label, 0, len(arguments))
        for done, result in enumerate(results, start=1):
            self.report(label, done, len(arguments))
            yield result

    def run(self, task: Callable[..., Result], *arguments: Any) -> Result:
        """One portable task."""
        return self.scheduler.run(task, arguments) if self.scheduler else task(*arguments)

    def part(self, task: Callable[..., Part], *arguments: Any) -> Part:
        """One portable task, unless its result has been kept."""
        make = partial(self.run, task, *arguments)
        return self.keeper.get_or_make(task, arguments, make) if self.keeper else make()

    def spread(
        self, task: Callable[..., Result], arguments: Sequence[tuple[Any, ...]], label: str = ""
    ) -> Iterator[Result]:
        """`map` for a task that does its work through `run` or `part`, and so may only wait for the scheduler."""
        from tincry.core.threads import one_thread

        with one_thread():
            yield from replace(self, workers=self.scheduler.slots if self.scheduler else self.workers).map(
                task, arguments, label
            )

    def parts(self, task: Callable[..., Part], arguments: Sequence[tuple[Any, ...]], label: str = "") -> Iterator[Part]:
        return self.spread(partial(self.part, task), arguments, label)

    @contextmanager
    def meanwhile(self, steps: Generator[object, None, None]) -> Iterator[None]:
        """Go through `steps` in another thread during the block. If the block fails, the rest of them is dropped."""
        if (self.workers or core_count()) == 1:
            deque(steps, 0)
            yield
            return
        has_failed = Event()
        with closing(steps), ThreadPoolExecutor(1) as pool:
            rest = pool.submit(deque, takewhile(lambda _: not has_failed.is_set(), steps), 0)
            try:
                yield
                rest.result()
            finally:
                has_failed.set()

    def tally(self, label: str, total: int) -> Callable[[int], None]:
        """A counter for long tasks to add their own progress to."""
        lock, done = Lock(), 0

        def add(amount: int) -> None:
            nonlocal done
            with lock:
                done += amount
                self.report(label, done, total)

        return add

    @contextmanager
    def step(self, label: str) -> Iterator[None]:
        """For work that has no parts to count."""
        self.report(label, 0, 1)
        yield
        self.report(label, 1, 1)

    def report(self, label: str, done: int, total: int) -> None:
        stop_if_asked()
        if self.progress and label and total:
            self.progress(label, done, total)


def _in_threads(task: Callable[..., Result], arguments: Iterable[tuple[Any, ...]], workers: int) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(workers, initializer=setattr, initargs=(_thread, "is_worker", True))
    try:
        for each in arguments:
            pending.append(pool.submit(task, *each))
            if len(pending) >= 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
