"""What makes a drawing function a public figure, and how one is spread over pages."""

import inspect
import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import wraps
from typing import Concatenate, ParamSpec, Protocol, TypeVar

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes

from tincry.core.errors import InputError
from tincry.core.results import RunTables
from tincry.core.words import counted
from tincry.plot.drawing import ACROSS, Canvas, across
from tincry.plot.layout import Page, arrange
from tincry.plot.style import DRAWING, WIDTH_IN, house_style
from tincry.series.overview import viewed
from tincry.series.view import View

Item = TypeVar("Item")
More = ParamSpec("More")
# By name, the functions that draw a `View` on a `Canvas`.
FIGURES: dict[str, Callable[..., None]] = {}
_USAGE = """

    `run` is from `tincry.analyze` or its like. It draws on the axes `ax`, or on new ones, and returns them.
    Example: `tincry.plot.{}(run).figure.savefig("figure.pdf")`
    """


class PlotFunction(Protocol[More]):
    __name__: str

    def __call__(
        self, run: RunTables | View, ax: Canvas | None = None, *args: More.args, **kwargs: More.kwargs
    ) -> Axes: ...


def public(draw: Callable[Concatenate[View, Canvas, More], None]) -> PlotFunction[More]:
    @wraps(draw)
    def function(run: RunTables | View, ax: Canvas | None = None, *args: More.args, **kwargs: More.kwargs) -> Axes:
        view = view_of(run)
        if ax is not None:
            # Names of files and labels stay text, whatever dollar signs they hold.
            with DRAWING, mpl.rc_context({"text.parse_math": False}):
                draw(view, ax, *args, **kwargs)
            if isinstance(ax, Axes):
                return ax
            arrange(ax)
            return ax.axes[0]
        from matplotlib import pyplot

        page = pyplot.figure(FigureClass=Page, figsize=(WIDTH_IN, WIDTH_IN), layout="none")
        with ExitStack() as on_failure, house_style():
            on_failure.callback(pyplot.close, page)
            draw(view, page, *args, **kwargs)
            arrange(page)
            # Ticks are made when they are first drawn, in the style of that moment.
            page.draw_without_rendering()
            on_failure.pop_all()
        return page.axes[0]

    more = list(inspect.signature(draw).parameters.values())[2:]
    own = list(inspect.signature(function, follow_wrapped=False).parameters.values())[:2]
    vars(function)["__signature__"] = inspect.Signature([*own, *more], return_annotation=Axes)
    function.__doc__ = f"{(draw.__doc__ or '').rstrip()}{_USAGE.format(draw.__name__)}"
    FIGURES[draw.__name__] = draw
    return function


def view_of(run: RunTables | View) -> View:
    if not isinstance(run, RunTables | View):
        raise InputError(
            f"A plot takes a run, not a {type(run).__name__}. tincry.make_run makes one of a step's result."
        )
    return viewed(run)


class NoSuchPage(InputError):
    def __init__(self, pages: int) -> None:
        super().__init__(f"This run has no such page to draw: the figure has {counted(pages, 'page')}.")
        self.pages = pages


def require(is_there: object, what: str) -> None:
    if not is_there:
        raise InputError(f"This run has no {what} to draw.")


def needed(view: View, name: str) -> pd.DataFrame:
    """A table of the run."""
    require(len(table := view.detail(name)), f"table {name!r} in its details, and so nothing")
    return table


def page_of(pages: Sequence[Item], page: int, what: str) -> Item:
    require(pages, what)
    if not 0 <= page < len(pages):
        raise NoSuchPage(len(pages))
    return pages[page]


def in_pages(items: Sequence[Item], most: int = ACROSS) -> list[Sequence[Item]]:
    """As few as hold the items, of like size."""
    size = math.ceil(len(items) / math.ceil(len(items) / most)) if items else 1
    return [items[start : start + size] for start in range(0, len(items), size)]


def gallery_pages(items: Sequence[Item], figure: Canvas | None = None) -> list[Sequence[Item]]:
    """For `drawing.specimen_gallery`: three rows of panels a page."""
    return in_pages(items, 3 if figure is not None and across(figure) == 1 else 6)
