"""Any figure as a file, with the user's specimens, limits, size and font."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

from tincry.core.errors import InputError, suggest
from tincry.core.results import RunTables
from tincry.core.words import listed
from tincry.plot import files
from tincry.plot.chosen import only
from tincry.plot.fonts import installed_font, quick_font
from tincry.plot.layout import Heights, Page, arrange
from tincry.plot.limits import AxesByLabel, Limits, ranges, set_limits
from tincry.plot.mapping.turnable import turnable_page
from tincry.plot.public import FIGURES, NoSuchPage, page_of, view_of
from tincry.plot.style import FONT, FONT_SIZE, font_scale, house_style
from tincry.series.places import placed_layouts
from tincry.series.view import View

_MM_PER_INCH = 25.4
# At the usual font size, the narrowest panel that has room for its ticks and labels.
_LEAST_WIDTH_IN = 0.6


@dataclass(frozen=True)
class Saved:
    """What `save` wrote.

    Attributes:
        paths: The files: one, unless all pages were asked for.
        pages: How many pages the figure has at this width.
        notes: What the reader of the figure should know, such as that a specimen has no stress and is left out.
        limits: By the label of each axis that takes limits, the range that it shows.
    """

    paths: list[Path]
    pages: int
    notes: list[str]
    limits: dict[str, tuple[float, float]] = field(default_factory=dict)


def save(
    run: RunTables | View | str | Path,
    figure: str,
    out: str | Path,
    *,
    specimens: str | Sequence[str] = (),
    limits: Limits | None = None,
    width_mm: float = 180,
    height_mm: float | None = None,
    font: str = FONT,
    font_size: float = FONT_SIZE,
    dpi: float = 600,
    page: int | Literal["all"] = 0,
    **options: Any,
) -> Saved:
    """Draw one figure and write it to a file, as `tincry plot` does.

    Example: `tincry.plot.save(run, "overlay", "onset.pdf", against="stress", limits={"x": (0, 50)}, width_mm=85)`

    Args:
        run: A run, or its folder.
        figure: A name from `available`.
        out: The file. Its ending chooses PDF, SVG, PNG or TIFF, and for `specimen_map` also HTML, a view that
            can be turned. It may not be an input, or a run's own file.
        specimens: Names, or patterns such as `P45_*`. By default all.
        limits: The lower and upper end for `x`, `y`, or a word of an axis's label, in the unit that the axis shows.
            None leaves an end as it is.
        width_mm: The width of the file.
        height_mm: Its height. By default it follows from the panels.
        font: The name of an installed font.
        font_size: Of the axes' labels, in points. Ticks and legends are a little smaller.
        dpi: Of a PNG or TIFF, and in a PDF or SVG of images and of very many points.
        page: Which page, from 0, of a figure that has several. With `all`, later pages get -2, -3, ... in their names.
        **options: The figure's own, such as `against`, `of`, `by`, `hit_id` and `event_id`.
    """
    name = _figure_named(figure)
    _check_options(name, options)
    _check_range("width", width_mm, 30, 1000, "mm")
    _check_range("height", 100 if height_mm is None else height_mm, 20, 1000, "mm")
    _check_range("font size", font_size, 4, 40, "points")
    _check_range("resolution", dpi, 50, 2400, "dpi")
    font, view, out = installed_font(font), opened(run), Path(out)
    # Other formats would gain nothing, and an SVG must name a font that its reader has.
    font = quick_font() if font == FONT and out.suffix.lower() == ".pdf" else font
    is_turnable = name == "specimen_map" and out.suffix.lower() == ".html"
    files.check_target(out, view.summary, is_turnable)
    view = only(view, [specimens] if isinstance(specimens, str) else specimens)
    draw, notes = partial(FIGURES[name], view, **options), list[str]()
    shown: dict[str, tuple[float, float]] = {}
    with house_style(width_mm / _MM_PER_INCH, font, font_size):
        pages = _count_pages(name, draw)
        if page == "all":
            targets = {each: out.with_stem(f"{out.stem}-{each + 1}") if each else out for each in range(pages)}
        elif page in range(pages):
            targets = {page: out}
        else:
            raise NoSuchPage(pages)
        for path in targets.values():
            files.check_target(path, view.summary, is_turnable)
        for each, path in targets.items():
            if is_turnable:
                text = turnable_page(page_of(placed_layouts(view), each, "placed events"))
                files.write(path, text.encode(errors="replace"))
                continue
            drawn, by_label = _laid_out(partial(draw, page=each) if each else draw, limits or {}, height_mm)
            files.write(path, files.encoded(drawn, out.suffix.lower(), dpi))
            notes += drawn.notes
            shown |= ranges(by_label)
    return Saved(list(targets.values()), pages, list(dict.fromkeys(notes)), shown)


def opened(run: RunTables | View | str | Path) -> View:
    if isinstance(run, str | Path):
        # It brings the models' libraries with it.
        from tincry.store.run import load_run

        run = load_run(run)
    return view_of(run)


def _figure_named(figure: str) -> str:
    name = re.sub(r"[ -]", "_", figure.strip().lower())
    if name not in FIGURES:
        raise InputError(f"There is no figure {figure!r}. {suggest(figure, map(dashed, sorted(FIGURES)))}")
    return name


def dashed(name: str) -> str:
    """A figure's name as commands and files spell it."""
    return name.replace("_", "-")


def options_of(name: str) -> dict[str, Any]:
    """A figure's own, with their defaults."""
    return {each.name: each.default for each in list(inspect.signature(FIGURES[name]).parameters.values())[2:]}


def _check_options(name: str, options: Mapping[str, object]) -> None:
    for option in (each for each in options if each not in options_of(name)):
        others = listed((dashed(each) for each in sorted(FIGURES) if option in options_of(each)), most=20)
        shared = list(inspect.signature(save).parameters)[3:-1]
        advice = f"It is for {others}." if others else suggest(option, [*shared, *options_of(name)])
        raise InputError(f"The figure {dashed(name)} has no option {option!r}. {advice}")


def _check_range(what: str, value: float, low: float, high: float, unit: str) -> None:
    if not low <= value <= high:
        raise InputError(f"The {what} must be from {low} to {high:,} {unit}, not {value:g}.")


def _count_pages(name: str, draw: Callable[..., None]) -> int:
    """A figure that is asked for a page which it lacks says how many it has, before it draws anything."""
    try:
        if "page" in options_of(name):
            draw(Page(), page=-1)
    except NoSuchPage as refusal:
        return refusal.pages
    return 1


def _laid_out(draw: Callable[[Page], None], limits: Limits, height_mm: float | None) -> tuple[Page, AxesByLabel]:
    def attempt(stretch: float, height_in: float | None) -> tuple[Page, AxesByLabel, Heights]:
        draw(page := Page())
        by_label = set_limits(page, limits)
        return page, by_label, arrange(page, stretch, height_in)

    page, by_label, usual = attempt(1, None)
    widths = [axes.get_position(original=True).width * page.get_figwidth() for axes in page.grid.rows[0]]
    if min(widths) < _LEAST_WIDTH_IN * font_scale():
        raise InputError("At this width the text leaves no room for the figure. Make it wider, or the font smaller.")
    if height_mm is None:
        return page, by_label
    if height_mm < (least_mm := round((usual.rest + usual.least) * _MM_PER_INCH)):
        raise InputError(f"At this width and font size, this figure needs a height of at least {least_mm} mm.")
    # Labels were wrapped for the usual height, so the figure is drawn again.
    return attempt((height_mm / _MM_PER_INCH - usual.rest) / usual.panels, height_mm / _MM_PER_INCH)[:2]
