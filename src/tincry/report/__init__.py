"""A run in, figures, tables and one HTML file out. The report computes no results.

Each function imports only what it needs: a command starts the report's `crew` before it loads any library.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from tincry.core.jobs import Jobs
from tincry.report.crew import working_on

if TYPE_CHECKING:
    from tincry.core.results import RunTables

__all__ = ["findings", "working_on", "write_report"]


def findings(run: "RunTables") -> list[str]:
    """The plain sentences that open the report."""
    from tincry.report.sentences.opening import opening_of
    from tincry.series.overview import viewed

    return opening_of(viewed(run)).sentences


def write_report(run: "RunTables", folder: Path, jobs: Jobs | None = None) -> None:
    """Write `report.html`, `methods.txt`, `figures/` and `tables/`. Without `jobs`, it takes one core."""
    jobs = jobs or Jobs(1)
    with working_on(run, jobs) as crew:
        from tincry.report.page import write_page
        from tincry.series.overview import viewed

        write_page(viewed(run), folder, jobs, crew)
