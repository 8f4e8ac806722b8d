"""A run in, figures and one HTML file out. The report computes no results."""

from pathlib import Path

from tincry.jobs import Jobs
from tincry.report.modelling import cautions, model_sentences
from tincry.report.opening import opening_sentences
from tincry.report.ranking import comparison_sentences
from tincry.report.verdict import verdicts
from tincry.report.view import View
from tincry.store.run import Run

__all__ = ["findings", "write_report"]


def findings(run: Run) -> list[str]:
    """The plain sentences that open the report."""
    view = View(run)
    judged = [sentence for verdict in verdicts(view) for sentence in verdict.sentences]
    return [*cautions(view), *comparison_sentences(view), *model_sentences(view), *judged, *opening_sentences(view)]


def write_report(run: Run, folder: Path, jobs: Jobs | None = None) -> None:
    """Write `report.html`, and each figure as PNG and PDF under `figures/`. `jobs` hears of the progress."""
    from tincry.report.page import write_page  # Matplotlib is slow to import.

    write_page(View(run), folder, jobs or Jobs())
