"""What a command shows while it works, and when it is done."""

import sys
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


# The app's, which hears of the progress in place of a terminal.
listener: ContextVar[Progress | None] = ContextVar("listener", default=None)


@contextmanager
def working(workers: int | None) -> Iterator[Jobs]:
    """Jobs with progress bars on a terminal, and silence elsewhere."""
    with heeding_interrupts(), _progress_bars() if sys.stderr.isatty() else nullcontext(listener.get()) as show:
        yield Jobs(Jobs.of(workers).workers, show)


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
