"""A run in, figures and one HTML file out. The report computes no results."""

from pathlib import Path

from tincry.core.jobs import Jobs
from tincry.core.results import RunTables
from tincry.report.modelling import cautions, model_sentences
from tincry.report.opening import opening_sentences
from tincry.report.ranking import comparison_sentences
from tincry.report.verdict import verdict_of
from tincry.series.overview import viewed

__all__ = ["findings", "write_report"]


def findings(run: RunTables) -> list[str]:
    """The plain sentences that open the report."""
    view = viewed(run)
    judged = verdict.sentences if (verdict := verdict_of(view)) else []
    return [*cautions(view), *comparison_sentences(view), *model_sentences(view), *judged, *opening_sentences(view)]


def write_report(run: RunTables, folder: Path, jobs: Jobs | None = None) -> None:
    """Write `report.html`, and each figure as PNG and PDF under `figures/`. `jobs` hears of the progress."""
    from tincry.report.page import write_page  # Matplotlib is slow to import.

    write_page(viewed(run), folder, jobs or Jobs())
