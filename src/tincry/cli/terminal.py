"""What a command shows while it works, and when it is done."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import TYPE_CHECKING

from typer import echo

from tincry.core.errors import InputError
from tincry.core.interrupts import heeding_interrupts
from tincry.core.jobs import Jobs, Progress

if TYPE_CHECKING:
    from tincry.store import Run

_LONG_STEP_S, _SAID_EVERY_S = 5, 30

# The app's, which hears of the progress in place of a terminal.
listener: ContextVar[Progress | None] = ContextVar("listener", default=None)


@contextmanager
def working(workers: int | None) -> Iterator[Jobs]:
    """Jobs with progress bars on a terminal. Elsewhere only a long step is spoken of."""
    shown = _progress_bars() if sys.stderr.isatty() else nullcontext(listener.get() or TimeLeft())
    with heeding_interrupts(), shown as show:
        yield Jobs(Jobs.of(workers).workers, show)


class TimeLeft:
    """A line now and then, for a log or an editor's console."""

    def __init__(self) -> None:
        # Of each step under way: when it was first heard of with work done, and how much that was.
        self._began: dict[str, tuple[float, int]] = {}
        self._said_at = -math.inf

    def __call__(self, label: str, done: int, total: int) -> None:
        # A step's first part may wait for the compiler, so the pace is taken after it.
        if done in (0, total):
            self._began.pop(label, None)
            return
        now = time.monotonic()
        began, done_then = self._began.setdefault(label, (now, done))
        if now - began < _LONG_STEP_S or now - self._said_at < _SAID_EVERY_S or done <= done_then:
            return
        if (left_s := (now - began) * (total - done) / (done - done_then)) >= _LONG_STEP_S:
            self._said_at = now
            left = f"{left_s:.0f} s" if left_s < 90 else f"{left_s / 60:.0f} min"
            echo(f"{label}: {done / total:.0%} done, about {left} left", err=True)


@contextmanager
def _progress_bars() -> Iterator[Progress]:
    from rich.console import Console
    from rich.progress import Progress as Bars
    from rich.progress import TaskID

    with Bars(console=Console(stderr=True), transient=True) as bars:
        tasks: dict[str, TaskID] = {}

        def show(label: str, done: int, total: int) -> None:
            if label not in tasks:
                tasks[label] = bars.add_task(label)
            bars.update(tasks[label], completed=done, total=total)

        yield show


def conclude(run: "Run") -> None:
    from tincry.report import findings

    for sentence in findings(run):
        echo(sentence)
    for warning in run.summary["warnings"]:
        echo(f"Note: {warning}")
    if run.folder and "random_accuracy" in run.summary.get("evaluation", {}):
        echo(f"Model: {run.folder / 'model.tincry'}")
    if run.folder:
        echo(f"Report: {run.folder / 'report.html'}")
    if unread := run.summary.get("unread"):
        raise InputError(f"The results are without {len(unread)} of the inputs. {next(iter(unread.values()))}")
