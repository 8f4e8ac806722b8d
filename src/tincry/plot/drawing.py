"""Panels, and the points and lines in them."""

from collections.abc import Mapping, Sequence, Sized
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, MaxNLocator, NullLocator

from tincry.core.rows import at
from tincry.core.words import Unit, power_of_ten, time_unit
from tincry.plot.cloud import Cloud
from tincry.plot.layout import Grid, Page, columns_that_fit
from tincry.plot.lettering import shortened
from tincry.plot.margins import BAR, BAR_GAP
from tincry.plot.style import colour, font_scale, marker
from tincry.series.view import NO_CLUSTER, Clock, View

ACROSS = 3
# More points than this are drawn as an image, which keeps a PDF small and quick to open.
_MOST_VECTOR_POINTS = 3000
_TICK_STEPS = (1, 2, 5, 10)
# A line is drawn from so many stretches: enough for a page, and for limits that show a tenth of it.
_LINE_POINTS, ZOOMED_POINTS = 1200, 6000
_LONGEST_NAME = 60
_MOST_PLAIN_POINTS = 200_000
# For fewer points than each key: their size and opacity.
_POINT_LOOKS = {100: (4.5, 0.9), 1000: (3.2, 0.75), 10_000: (2.3, 0.6), 100_000: (1.6, 0.5), np.inf: (1.1, 0.5)}

Canvas: TypeAlias = Axes | Page


def panels(
    figure: Canvas,
    heights: Sequence[float],
    columns: int = 1,
    *,
    gap: float = 0.14,
    legend: Mapping[int, str] | None = None,
) -> list[list[Axes]]:
    """Rows of panels, `heights` in inches, under a `legend` of names by cluster number.

    A page places them when the figure is drawn, with the room that their text needs, and stacks the columns if it is
    narrow. In the user's axes they stand `gap` inches apart.
    """
    handles, labels = legend_entries(legend or {})
    if isinstance(figure, Axes):
        if labels:
            figure.legend(handles, labels, fontsize="small")
        return _within(figure, heights, columns, gap)
    rows = [[_panel(figure) for _ in range(columns)] for _ in heights]
    figure.grid = Grid(rows, heights, list(zip(handles, labels, strict=True)))
    return rows


def across(figure: Canvas) -> int:
    """How many specimens stand side by side, where each has a column of panels."""
    return ACROSS if isinstance(figure, Axes) else columns_that_fit(figure, ACROSS, 1.5)


def _within(axes: Axes, heights: Sequence[float], columns: int, gap: float) -> list[list[Axes]]:
    """The user's axes are the first panel, and share their place with the others."""
    box, figure = axes.get_position(), axes.figure
    if (place := axes.get_subplotspec()) is None:
        axes.set_subplotspec(place := figure.add_gridspec(left=box.x0, right=box.x1, bottom=box.y0, top=box.y1)[0])
    if len(heights) * columns == 1:
        return [[axes]]
    grid = place.subgridspec(len(heights), columns, height_ratios=heights, hspace=gap / np.mean(heights), wspace=0.4)
    axes.set_subplotspec(grid[0, 0])
    return [
        [figure.add_subplot(grid[row, column]) if row or column else axes for column in range(columns)]
        for row in range(len(heights))
    ]


def grid_of(axes: Axes) -> Grid | None:
    """None for the user's own axes, which tincry does not place."""
    return axes.figure.grid if isinstance(axes.figure, Page) and axes.get_subplotspec() is None else None


def drop(axes: Axes) -> None:
    """A panel that stays empty. The user's axes may hold the legend, so they are only hidden."""
    axes.remove() if grid_of(axes) else axes.set_axis_off()


def gallery(
    figure: Canvas, count: int, most_across: int, height: float, legend: Mapping[int, str] | None = None
) -> list[Axes]:
    """So many titled panels, row by row."""
    columns = min(count, most_across)
    rows = panels(figure, [height] * -(-count // columns), columns, gap=0.65, legend=legend)
    if isinstance(figure, Page):
        figure.grid.is_gallery = True
    places = [axes for row in rows for axes in row]
    for axes in places[count:]:
        drop(axes)
    return places[:count]


def specimen_gallery(figure: Canvas, count: int, legend: Mapping[int, str] | None = None) -> list[Axes]:
    """A panel for each specimen, with room for a second scale."""
    return gallery(figure, count, 2, 2.2 if count == 1 else 1.7, legend)


def time_frequency(view: View, axes: Axes, image: pd.DataFrame, shades: str, low: float, high: float) -> None:
    """An image whose rows are frequencies and whose columns are times."""
    unit, frequency = time_unit(image.columns.to_numpy(float).max()), view.frequency_unit
    times, frequencies = image.columns.to_numpy(float) * unit.per_si, image.index * frequency.per_si
    axes.pcolormesh(times, frequencies, image.to_numpy(), vmin=low, vmax=high, cmap=shades, rasterized=True)
    log_scale(axes, "y")
    axes.set(xlabel=f"Time ({unit.name})", ylabel=f"Frequency ({frequency.name})")


def _panel(page: Page) -> Axes:
    axes = page.add_axes((0, 0, 1, 1))
    for axis in (axes.xaxis, axes.yaxis):
        _plain_ticks(axis)
    return axes


def _plain_ticks(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(6, steps=_TICK_STEPS))
    axis.set_major_formatter(FuncFormatter(_tick))


def right_axis(axes: Axes) -> Axes:
    """A second vertical scale for a panel."""
    twin = axes.twinx()
    twin.spines["right"].set_visible(True)
    _plain_ticks(twin.yaxis)
    return twin


def legend_entries(names: Mapping[int, str]) -> tuple[list[Line2D], list[str]]:
    handles = [Line2D([], [], ls="", marker=marker(key), color=colour(key), ms=5, mew=0) for key in names]
    return handles, [shortened(name, _LONGEST_NAME) for name in names.values()]


def explain(axes: Axes, label: str, **look: Any) -> None:
    """Add a line or marker of this look to the figure's legend, once."""
    if grid := grid_of(axes):
        if all(label != known for _, known in grid.legend):
            grid.legend.append((Line2D([], [], **look), label))
        return
    first = axes.get_legend()
    handles, labels = (first.legend_handles, [text.get_text() for text in first.get_texts()]) if first else ([], [])
    if label not in labels:
        axes.legend([*handles, Line2D([], [], **look)], [*labels, label], fontsize="small")


def note(figure: Canvas, text: str) -> None:
    """What a page does not show, if anything, to be told beside it."""
    if text and isinstance(figure, Page):
        figure.notes.append(text)


def label_rows(axes: Axes, names: Sequence[str], beside: Sequence[Axes] = ()) -> None:
    """Name a panel's rows from the top down. The panels `beside` it show the names only if they are stacked."""
    for each in [axes, *beside]:
        each.set_yticks(range(len(names)), [shortened(name, _LONGEST_NAME) for name in names])
        each.set_ylim(len(names) - 0.5, -0.5)
        each.tick_params(labelleft=each is axes)
    if grid := grid_of(axes):
        grid.followers.update(beside)


def colour_bar(axes: Axes, cells: ScalarMappable, quantity: str, is_open: bool = False) -> None:
    """To the right of a panel. It ends in a point if it `is_open` to greater values."""
    bar, page = None, axes.figure
    if grid := grid_of(axes):
        bar = grid.colour_bars[axes] = page.add_axes((0, 0, 1, 1))

        def place() -> None:
            box, inch = axes.get_position(original=True), font_scale() * page.dpi / page.bbox.width
            grid.colour_bars[axes].set_position((box.x1 + BAR_GAP * inch, box.y0, BAR * inch, box.height))

        grid.when_placed.append(place)
    ticks, extend = MaxNLocator(4, steps=_TICK_STEPS), "max" if is_open else "neither"
    scale = page.colorbar(cells, cax=bar, ax=axes, label=quantity, ticks=ticks, extend=extend)
    if isinstance(cells.norm, LogNorm):
        log_scale(scale.ax, "y")


def _tick(value: float, _: int | None = None) -> str:
    return f"{round(value, 12) + 0.0:.10g}".replace("-", "−")


def log_scale(axes: Axes, which: str) -> None:
    """Make the `x` or `y` axis logarithmic, once its data are drawn."""
    axes.set(**{f"{which}scale": "log"})
    axis: Axis = getattr(axes, f"{which}axis")
    low, high = axis.get_view_interval()
    narrow = high < 100 * low
    axis.set_major_locator(LogLocator(subs=(1, 2, 5), numticks=9) if narrow else LogLocator(numticks=6))
    axis.set_minor_locator(NullLocator())

    def label(value: float, _: int | None) -> str:
        if low >= 1e-3 and high < 1e5:
            return _tick(value)
        mantissa, exponent = f"{value:.1e}".split("e")
        return f"{float(mantissa):g}·".removeprefix("1·") + power_of_ten(int(exponent))

    axis.set_major_formatter(FuncFormatter(label))


def whole_numbers(axis: Axis) -> None:
    """Ticks for counts, short enough for the margin."""
    axis.set_major_locator(MaxNLocator(5, steps=_TICK_STEPS, integer=True))
    if axis.get_view_interval()[1] >= 1e5:
        axis.set_major_formatter(EngFormatter(sep=""))


def clock_title(view: View, axes: Axes, clock: Clock) -> None:
    if len(view.clocks) > 1 or len(view.summary.get("sources", [])) > 1:
        title(axes, clock.name)


def title(axes: Axes, text: str) -> None:
    """A page wraps a title to its panel, and shortens it if it must."""
    axes.set_title(text if grid_of(axes) else shortened(text, 40))


def scatter(axes: Axes, x: np.ndarray, y: np.ndarray, clusters: np.ndarray) -> None:
    """Every point, by cluster, with the small clusters on top."""
    size, alpha = next(look for most, look in _POINT_LOOKS.items() if len(x) < most)
    numbers, sizes = np.unique(clusters, return_counts=True)
    for cluster in numbers[np.lexsort((-sizes, numbers != NO_CLUSTER))]:
        tint = colour(cluster) if len(numbers) > 1 or cluster != NO_CLUSTER else "#52606d"
        look = {"marker": marker(cluster), "color": tint, "ms": size, "mew": 0, "alpha": alpha}
        if len(x) > _MOST_PLAIN_POINTS:
            axes.add_line(Cloud(x, y, clusters, cluster, ls="", rasterized=True, **look))
            axes.autoscale_view()
        else:
            axes.plot(x[clusters == cluster], y[clusters == cluster], ls="", rasterized=are_many(x), **look)


def to_scatter(view: View, column: str, rows: np.ndarray, unit: Unit) -> np.ndarray:
    """These hits' values in a unit. For a cloud, half the digits will do."""
    return np.multiply(view.values(column, rows), unit.per_si, dtype="f4" if len(rows) > _MOST_PLAIN_POINTS else "f8")


def are_many(points: Sized) -> bool:
    return len(points) > _MOST_VECTOR_POINTS


def cluster_line(axes: Axes, x: np.ndarray, y: np.ndarray, cluster: int, drawstyle: str) -> None:
    """A line in a cluster's colour that ends in its marker."""
    axes.plot(x, y, color=colour(cluster), marker=marker(cluster), markevery=[-1], ms=4, mew=0, ds=drawstyle)


def open_marker(axes: Axes, x: float, y: float, cluster: int) -> None:
    axes.plot(x, y, marker=marker(cluster), mec=colour(cluster), mfc="white", ms=4.5, mew=1, zorder=3)


def thin(values: np.ndarray, stretches: int = _LINE_POINTS) -> np.ndarray:
    """Positions of the extremes in each of many short stretches, which draw the same line."""
    if len(values) <= 2 * stretches:
        return np.arange(len(values))
    edges = np.linspace(0, len(values), stretches + 1).astype(int)
    kept = [0, len(values) - 1]
    for start, stop in pairwise(edges):
        kept += [start + values[start:stop].argmin(), start + values[start:stop].argmax()]
    return np.unique(kept)


def thin_rising(when: np.ndarray) -> np.ndarray:
    """Positions that draw a running total, in its quiet stretches and on a logarithmic axis too."""
    if len(when) <= ZOOMED_POINTS:
        return np.arange(len(when))
    by_time = np.searchsorted(when, np.linspace(when[0], when[-1], ZOOMED_POINTS))
    by_count = np.r_[np.geomspace(1, len(when), _LINE_POINTS), np.linspace(1, len(when), _LINE_POINTS)].astype(int) - 1
    return np.unique(np.concatenate([by_time, by_time - 1, by_count, [len(when) - 1]]).clip(0, len(when) - 1))


def stack(column: Sequence[Axes], label: str) -> None:
    """Give panels one horizontal axis, labelled under the last."""
    limits = [limit for axes in column for limit in axes.get_xlim()]
    for axes in column:
        axes.set_xlim(min(limits), max(limits))
        axes.tick_params(labelbottom=axes is column[-1])
    column[-1].set_xlabel(label)


def hit_points(
    view: View, figure: Canvas, height: float, rows: np.ndarray, against: tuple[str, Unit], name: str
) -> Axes:
    """One panel of these hits' amplitudes against another column."""
    column, unit = against
    [[axes]] = panels(figure, [height], legend=view.legend(view.clusters_among(rows)))
    scatter(axes, to_scatter(view, column, rows, unit), view.values("amplitude_db", rows), at(view.cluster, rows))
    axes.set(xlabel=f"{name} ({unit.name})", ylabel=f"Amplitude ({view.amplitude_unit})")
    return axes
