"""Draws the figures, writes the tables and fills the page."""

import base64
import gc
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from tincry.core.jobs import Jobs
from tincry.core.results import RunTables
from tincry.core.words import noted
from tincry.plot import style
from tincry.plot.files import write_png_and_pdf
from tincry.plot.fonts import quick_font
from tincry.plot.layout import Page
from tincry.plot.mapping.turnable import turnable_page
from tincry.report import widths
from tincry.report.blocks import Block, Plot, Table
from tincry.report.crew import Crew, Piece
from tincry.report.highlights import highlights
from tincry.report.methods import methods_of
from tincry.report.sections import SECTIONS
from tincry.report.sections.maps import TURNABLE_FILE, turnable_layout
from tincry.report.sentences.opening import opening_of
from tincry.report.sentences.origin import simulation_note, subject
from tincry.report.tables import free_name, write_tables
from tincry.series.overview import viewed
from tincry.series.view import View

_WORK = "Writing the report"
_MANY_HITS = 500_000


def write_page(view: View, folder: Path, jobs: Jobs, crew: Crew) -> None:
    sections = list(_sections(view))
    blocks = [block for _, own in sections for block in own]
    # What only this process can do comes first, so that all finish together.
    template, opening, methods = _template(), opening_of(view), methods_of(view)
    (folder / "figures").mkdir(parents=True, exist_ok=True)
    if places := turnable_layout(view):
        (folder / TURNABLE_FILE).write_text(turnable_page(places), encoding="utf-8", errors="replace")
    (folder / "methods.txt").write_text(methods.text, encoding="utf-8", errors="replace")
    pieces, images = _pieces(view, blocks), {}
    jobs.report(_WORK, 0, len(pieces))
    for name, image in crew.write(pieces, folder):
        images[name] = image
        jobs.report(_WORK, len(images), len(pieces))
    page = template.render(
        subject=subject(view),
        simulated=simulation_note(view),
        provenance=view.summary.get("provenance", {}),
        opening=opening,
        applied="prediction" in view.summary,
        live="watch" in view.summary,
        warnings=view.summary.get("warnings", []),
        highlights=highlights(view, (block for block in blocks if isinstance(block, Plot))),
        sections=sections,
        methods=methods,
        images=images,
        style=style,
        widths=widths,
        breakable=_breakable,
    )
    (folder / "report.html").write_text(page, encoding="utf-8", errors="replace")


def _template() -> Template:
    templates = Environment(
        loader=PackageLoader("tincry.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # Compiled now, it does not hold up the end.
    templates.get_template("blocks.html")
    return templates.get_template("report.html")


def _report_style() -> AbstractContextManager[None]:
    return style.house_style(font=quick_font())


def warm_up() -> None:
    """Load what Matplotlib and the tables load only on first use."""
    import tincry.report.tables.workbook  # noqa: F401

    with _report_style():
        (page := Page(figsize=(1, 1))).text(0, 0, "0")
        page.savefig(io.BytesIO(), format="pdf")


def pieces_of(run: RunTables) -> dict[str, Piece]:
    """Those that `write_page` comes to as well."""
    view = viewed(run)
    return _pieces(view, [block for _, own in _sections(view) for block in own])


def _pieces(view: View, blocks: Sequence[Block]) -> dict[str, Piece]:
    """The tables, and each figure by its name."""
    tables = partial(_save_tables, view, [block for block in blocks if isinstance(block, Table)])
    return {"tables": tables} | {each.name: partial(_save, view, each) for each in blocks if isinstance(each, Plot)}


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


def _save_tables(view: View, tables: Sequence[Table], folder: Path) -> str:
    # A table is pasted without the page that says so.
    note = simulation_note(view)
    write_tables(view, [replace(each, caption=noted(each.caption, {note: note})) for each in tables], folder / "tables")
    return ""


def _save(view: View, plot: Plot, folder: Path) -> str:
    """Write a figure's files, and give its PNG in base64."""
    (folder := folder / "figures").mkdir(parents=True, exist_ok=True)
    # For each figure anew, so that the app's previews get their turn while it rewrites a report.
    with _report_style():
        write_png_and_pdf(plot.draw(view), folder / plot.name)
    if len(view.rows) > _MANY_HITS:
        # A figure's parts refer to each other, so its arrays would be kept long into the next figures.
        gc.collect()
    return base64.b64encode((folder / f"{plot.name}.png").read_bytes()).decode("ascii")
