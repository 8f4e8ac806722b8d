"""Draws the figures and fills the page."""

import base64
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from tincry.core.jobs import Jobs
from tincry.plot import style
from tincry.report.blocks import Plot
from tincry.report.modelling import cautions, model_sentences
from tincry.report.opening import opening_sentences, subject
from tincry.report.ranking import comparison_sentences
from tincry.report.sections import SECTIONS
from tincry.report.verdict import verdict_of
from tincry.series.view import View


def write_page(view: View, folder: Path, jobs: Jobs) -> None:
    sections = [(title.format(noun=view.noun), blocks) for title, build in SECTIONS if (blocks := list(build(view)))]
    plots = [block for _, blocks in sections for block in blocks if isinstance(block, Plot)]
    (folder / "figures").mkdir(parents=True, exist_ok=True)
    # Matplotlib holds the GIL, so more threads would gain nothing.
    saved = Jobs(1, jobs.progress).map(_save, [(view, plot, folder / "figures") for plot in plots], "Drawing figures")
    with style.house_style():
        images = dict(zip([plot.name for plot in plots], saved, strict=True))
    templates = Environment(
        loader=PackageLoader("tincry.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("report.html").render(
        subject=subject(view),
        provenance=view.summary.get("provenance", {}),
        cautions=cautions(view),
        comparison=comparison_sentences(view),
        model=model_sentences(view),
        applied="prediction" in view.summary,
        live="watch" in view.summary,
        verdict=verdict_of(view),
        findings=opening_sentences(view),
        warnings=view.summary.get("warnings", []),
        sections=sections,
        images=images,
        style=style,
    )
    (folder / "report.html").write_text(page, encoding="utf-8", errors="replace")


def _save(view: View, plot: Plot, folder: Path) -> str:
    """Write a figure's files, and give its PNG in base64."""
    figure = plot.draw(view)
    png = folder / f"{plot.name}.png"
    figure.savefig(png, pil_kwargs={"compress_level": 3})
    figure.savefig(png.with_suffix(".pdf"), metadata={"CreationDate": None})
    return base64.b64encode(png.read_bytes()).decode("ascii")
