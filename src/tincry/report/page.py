"""Draws the figures, writes the tables and fills the page."""

import base64
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from tincry.core.jobs import Jobs
from tincry.core.words import noted
from tincry.plot import style
from tincry.plot.files import write_png_and_pdf
from tincry.plot.fonts import quick_font
from tincry.plot.mapping.turnable import turnable_page
from tincry.report import widths
from tincry.report.blocks import Block, Plot, Table
from tincry.report.highlights import highlights
from tincry.report.methods import methods_of
from tincry.report.sections import SECTIONS
from tincry.report.sections.maps import TURNABLE_FILE, turnable_layout
from tincry.report.sentences.opening import opening_of
from tincry.report.sentences.origin import simulation_note, subject
from tincry.report.tables import free_name, write_tables
from tincry.series.view import View


def write_page(view: View, folder: Path, jobs: Jobs) -> None:
    sections = list(_sections(view))
    blocks = [block for _, own in sections for block in own]
    plots, methods = [block for block in blocks if isinstance(block, Plot)], methods_of(view)
    (folder / "figures").mkdir(parents=True, exist_ok=True)
    # Matplotlib holds the GIL, so more threads would gain nothing.
    saved = Jobs(1, jobs.progress).map(_save, [(view, plot, folder / "figures") for plot in plots], "Drawing figures")
    with style.house_style(font=quick_font()):
        images = dict(zip([plot.name for plot in plots], saved, strict=True))
    if places := turnable_layout(view):
        (folder / TURNABLE_FILE).write_text(turnable_page(places), encoding="utf-8", errors="replace")
    # A table is pasted without the page that says so.
    simulated = simulation_note(view)
    tables = [
        replace(block, caption=noted(block.caption, {simulated: simulated}))
        for block in blocks
        if isinstance(block, Table)
    ]
    with jobs.step("Writing tables"):
        write_tables(view, tables, folder / "tables")
    (folder / "methods.txt").write_text(methods.text, encoding="utf-8", errors="replace")
    templates = Environment(
        loader=PackageLoader("tincry.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("report.html").render(
        subject=subject(view),
        simulated=simulated,
        provenance=view.summary.get("provenance", {}),
        opening=opening_of(view),
        applied="prediction" in view.summary,
        live="watch" in view.summary,
        warnings=view.summary.get("warnings", []),
        highlights=highlights(view, plots),
        sections=sections,
        methods=methods,
        images=images,
        style=style,
        widths=widths,
        breakable=_breakable,
    )
    (folder / "report.html").write_text(page, encoding="utf-8", errors="replace")


def _sections(view: View) -> Iterator[tuple[str, list[Block]]]:
    """Those that have something to show, with a name for each table's files."""
    taken: set[str] = set()
    for title, build in SECTIONS:
        title = title.format(noun=view.noun)
        blocks = [
            replace(block, name=free_name(block.name or title, taken)) if isinstance(block, Table) else block
            for block in build(view)
        ]
        if blocks:
            yield title, blocks


def _breakable(text: str, longest: int = widths.LONG_WORD) -> Markup:
    """A line may end between the parts of a long name, but not within an `--option`."""
    html = str(Markup("<wbr>").join(widths.pieces(text, longest)))
    return Markup(re.sub(r"(?<!\S)--[a-z][a-z-]{1,20}", r'<span class="option">\g<0></span>', html))


def _save(view: View, plot: Plot, folder: Path) -> str:
    """Write a figure's files, and give its PNG in base64."""
    write_png_and_pdf(plot.draw(view), folder / plot.name)
    return base64.b64encode((folder / f"{plot.name}.png").read_bytes()).decode("ascii")
