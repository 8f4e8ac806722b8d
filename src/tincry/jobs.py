"""One ordered, bounded map over the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from threading import Lock
from typing import Any, TypeVar

from tincry.errors import InputError

Result = TypeVar("Result")

# Told the name of the work, the parts done and the parts in all.
Progress = Callable[[str, int, int], None]


def core_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class Jobs:
    """Where work runs, and who hears of its progress. Threads suffice, as the kernels release the GIL."""

    workers: int | None = None
    progress: Progress | None = None

    @classmethod
    def of(cls, jobs: "Jobs | int | None") -> "Jobs":
        """From a number of workers; None means every core."""
        if isinstance(jobs, int) and jobs < 1:
            raise InputError(f"jobs must be 1 or more, not {jobs}. Leave it out to use every core.")
        return jobs if isinstance(jobs, Jobs) else cls(jobs)

    def map(
        self, task: Callable[..., Result], arguments: Sequence[tuple[Any, ...]], label: str = ""
    ) -> Iterator[Result]:
        """Yield `task(*each)` in order, with only a few results held at a time."""
        workers = min(self.workers or core_count(), len(arguments))
        results = _in_threads(task, arguments, workers) if workers > 1 else (task(*each) for each in arguments)
        self.report(label, 0, len(arguments))
        for done, result in enumerate(results, start=1):
            self.report(label, done, len(arguments))
            yield result

    def tally(self, label: str, total: int) -> Callable[[int], None]:
        """A counter for long tasks to add their own progress to."""
        lock, done = Lock(), 0

        def add(amount: int) -> None:
            nonlocal done
            with lock:
                done += amount
                self.report(label, done, total)

        return add

    def report(self, label: str, done: int, total: int) -> None:
        if self.progress and label and total:
            self.progress(label, done, total)


def _in_threads(task: Callable[..., Result], arguments: Iterable[tuple[Any, ...]], workers: int) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(workers)
    try:
        for each in arguments:
            pending.append(pool.submit(task, *each))
            if len(pending) >= 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
