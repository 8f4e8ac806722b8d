"""A run in, figures, tables and one HTML file out. The report computes no results.

Each function imports only what it needs: a command starts the report's `crew` before it loads any library.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tincry.core.jobs import Jobs
from tincry.report.crew import standing_by

if TYPE_CHECKING:
    from tincry.core.results import RunTables

__all__ = ["findings", "report_under_way", "write_report"]


def findings(run: "RunTables") -> list[str]:
    """The plain sentences that open the report."""
    from tincry.report.sentences.opening import opening_of
    from tincry.series.overview import viewed

    return opening_of(viewed(run)).sentences


def write_report(run: "RunTables", folder: Path, jobs: Jobs | None = None) -> None:
    """Write `report.html`, `methods.txt`, `figures/` and `tables/`. Without `jobs`, it takes one core."""
    with report_under_way(run, folder, jobs or Jobs(1)) as finish:
        finish()


@contextmanager
def report_under_way(run: "RunTables", folder: Path, jobs: Jobs) -> Iterator[Callable[[], None]]:
    """`write_report` for one who has other work to do first. The other cores start at once; call what it gives."""
    from tincry.core.results import RunTables
    from tincry.series.overview import viewed

    def finish() -> None:
        from tincry.report.page import write_page

        write_page(view, folder, jobs, crew)

    with standing_by(jobs) as crew:
        view = viewed(run)
        crew.hand_over(RunTables(view.run.hits, view.summary, view.run.recipe, view.details, view.run.events))
        yield finish
