"""One ordered, bounded map over the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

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

    def report(self, label: str, done: int, total: int) -> None:
        if self.progress and label and total:
            self.progress(label, done, total)


def _in_threads(
    task: Callable[..., Result], arguments: Iterable[tuple[Any, ...]], workers: int
) -> Iterator[Result]:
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
