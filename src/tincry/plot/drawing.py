"""Panels, points and lines whose cost does not grow with the number of hits."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, MaxNLocator, NullLocator

from tincry.core.words import Unit, power_of_ten, time_unit
from tincry.plot.style import WIDTH_IN, colour, marker
from tincry.series.view import NO_CLUSTER, Clock, View

_MOST_POINTS = 3000
_LOUD_POINTS = 200
_TICK_STEPS = (1, 2, 5, 10)
_LINE_POINTS = 1200
_LEGEND_COLUMNS = 7
_LETTER = 0.056
# Inches around a panel, for its labels.
_LEFT, _RIGHT, _BELOW, _LEGEND_LINE = 0.62, 0.12, 0.42, 0.17


class Page(Figure):
    """A figure whose whole layout is ours."""


Canvas: TypeAlias = Axes | Page


def panels(
    figure: Canvas,
    heights: Sequence[float],
    columns: int = 1,
    *,
    gap: float = 0.14,
    title_lines: int = 0,
    legend: Mapping[int, str] | None = None,
) -> list[list[Axes]]:
    """Rows of panels, `heights` and `gap` in inches, under a `legend` of names by cluster number.

    On a page the margins are fixed: a layout engine would take longer than all the drawing.
    """
    handles, labels = legend_entries(legend or {})
    if isinstance(figure, Axes):
        if labels:
            figure.legend(handles, labels, fontsize="small")
        return _within(figure, heights, columns, gap)
    across = max(1, min(len(labels), _LEGEND_COLUMNS, int(WIDTH_IN / (1.07 * text_width(labels) + 0.3))))
    above = 0.1 + 0.14 * title_lines + _LEGEND_LINE * math.ceil(len(labels) / across) + 0.06 * bool(labels)
    total = above + sum(heights) + gap * (len(heights) - 1) + _BELOW
    figure.set_size_inches(WIDTH_IN, total)
    if labels:
        # Matplotlib fills a legend column by column, and people read it row by row.
        order = [place for column in range(across) for place in range(column, len(labels), across)]
        entries = [handles[place] for place in order], [labels[place] for place in order]
        figure.legend(*entries, loc="upper center", ncols=across, borderaxespad=0.1, handlelength=1.2)
    pitch, top, rows = WIDTH_IN / columns, total - above, []
    for height in heights:
        boxes = [(column * pitch + _LEFT, top - height, pitch - _LEFT - _RIGHT, height) for column in range(columns)]
        rows.append([_panel(figure, *box) for box in boxes])
        top -= height + gap
    return rows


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


def is_on_page(axes: Axes) -> bool:
    """Whether it is placed by inches, and not in a user's grid."""
    return axes.get_subplotspec() is None


def drop(axes: Axes) -> None:
    """A panel that stays empty. The user's axes may hold the legend, so they are only hidden."""
    axes.remove() if is_on_page(axes) else axes.set_axis_off()


def gallery(
    figure: Canvas, count: int, most_across: int, height: float, legend: Mapping[int, str] | None = None
) -> list[Axes]:
    """So many titled panels, row by row."""
    across = min(count, most_across)
    rows = panels(figure, [height] * -(-count // across), across, gap=0.65, title_lines=1, legend=legend)
    places = [axes for row in rows for axes in row]
    for axes in places[count:]:
        drop(axes)
    return places[:count]


def time_frequency(view: View, axes: Axes, image: pd.DataFrame, shades: str, low: float, high: float) -> None:
    """An image whose rows are frequencies and whose columns are times."""
    unit, frequency = time_unit(image.columns.to_numpy(float).max()), view.frequency_unit
    times, frequencies = image.columns.to_numpy(float) * unit.per_si, image.index * frequency.per_si
    axes.pcolormesh(times, frequencies, image.to_numpy(), vmin=low, vmax=high, cmap=shades, rasterized=True)
    log_scale(axes, "y")
    axes.set(xlabel=f"Time ({unit.name})", ylabel=f"Frequency ({frequency.name})")


def _panel(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    across, up = figure.get_size_inches()
    axes = figure.add_axes((left / across, bottom / up, width / across, height / up))
    for axis, ticks in ((axes.xaxis, min(8, width * 2.2)), (axes.yaxis, min(6, height * 4.5))):
        axis.set_major_locator(MaxNLocator(max(4, int(ticks)), steps=_TICK_STEPS))
        axis.set_major_formatter(FuncFormatter(_tick))
    axes.xaxis.set_label_coords(0.5, -0.22 / height)
    axes.yaxis.set_label_coords(-0.45 / width, 0.5)
    return axes


def legend_entries(names: Mapping[int, str]) -> tuple[list[Line2D], list[str]]:
    handles = [Line2D([], [], ls="", marker=marker(key), color=colour(key), ms=5, mew=0) for key in names]
    return handles, [shortened(name, 48) for name in names.values()]


def shortened(text: str, most: int) -> str:
    """One line of at most so many letters. A longer text loses its middle, as names often differ at their ends."""
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"


def text_width(texts: Iterable[str]) -> float:
    """Roughly, in inches, of the longest as a tick label."""
    return _LETTER * max(map(len, texts), default=0)


def label_rows(axes: Axes, names: Sequence[str], beside: Sequence[Axes] = ()) -> None:
    """Name a panel's rows from the top down. It and the panels `beside` it share the width that the names leave."""
    names = [shortened(name, 48) for name in names]
    left = max(_LEFT, text_width(names) + 0.2)
    pitch = (WIDTH_IN - left) / (1 + len(beside))
    for place, each in enumerate([axes, *beside]):
        box = each.get_position()
        if is_on_page(each):
            each.set_position(((left + place * pitch) / WIDTH_IN, box.y0, (pitch - 2 * _RIGHT) / WIDTH_IN, box.height))
        each.set_yticks(range(len(names)), [""] * len(names) if place else names)
        each.set_ylim(len(names) - 0.5, -0.5)


def colour_bar(axes: Axes, cells: ScalarMappable, quantity: str) -> None:
    """To the right of a panel."""
    box = axes.get_position()
    bar = axes.figure.add_axes((box.x1 + 0.015, box.y0, 0.015, box.height)) if is_on_page(axes) else None
    axes.figure.colorbar(cells, cax=bar, ax=axes, label=quantity, ticks=MaxNLocator(4, steps=_TICK_STEPS))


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
    if len(view.clocks) > 1:
        title(axes, clock.name)


def title(axes: Axes, text: str) -> None:
    """A title that fits its panel in two lines: a longer name loses its beginning."""
    room = int(axes.get_position().width * WIDTH_IN * 14) if is_on_page(axes) else 40
    text = text if len(text) <= 2 * room else f"…{text[1 - 2 * room :]}"
    axes.set_title(text if len(text) <= room else f"{text[:room]}\n{text[room:]}")


def sample(view: View, rows: np.ndarray) -> np.ndarray:
    """Positions in `rows`: all, or a random draw and some of the loud hits, which a reader looks for."""
    if len(rows) <= _MOST_POINTS:
        return np.arange(len(rows))
    drawn = np.random.default_rng(0).choice(len(rows), _MOST_POINTS, replace=False, shuffle=False)
    # Ranks that thin out smoothly: the loudest few alone would look like a group of their own.
    ranks = np.geomspace(1, len(rows), _LOUD_POINTS).astype(int) - 1
    return np.union1d(drawn, np.argsort(-view.column("amplitude_db")[rows])[ranks])


def sample_note(hits: int) -> str:
    """What a caption must say of `sample`."""
    if hits <= _MOST_POINTS:
        return ""
    return f" Points are a random sample of {_MOST_POINTS:,} hits, with some of the loudest added."


def scatter(axes: Axes, x: np.ndarray, y: np.ndarray, clusters: np.ndarray) -> None:
    """Points by cluster, with the small clusters on top."""
    size, alpha = (4.5, 0.9) if len(x) < 100 else (3.2, 0.75) if len(x) < 1000 else (2.3, 0.6)
    numbers, sizes = np.unique(clusters, return_counts=True)
    for cluster in numbers[np.lexsort((-sizes, numbers != NO_CLUSTER))]:
        own = clusters == cluster
        tint = colour(cluster) if len(numbers) > 1 or cluster != NO_CLUSTER else "#52606d"
        axes.plot(x[own], y[own], ls="", marker=marker(cluster), color=tint, ms=size, mew=0, alpha=alpha)


def cluster_line(axes: Axes, x: np.ndarray, y: np.ndarray, cluster: int, drawstyle: str) -> None:
    """A line in a cluster's colour that ends in its marker."""
    axes.plot(x, y, color=colour(cluster), marker=marker(cluster), markevery=[-1], ms=4, mew=0, ds=drawstyle)


def open_marker(axes: Axes, x: float, y: float, cluster: int) -> None:
    axes.plot(x, y, marker=marker(cluster), mec=colour(cluster), mfc="white", ms=4.5, mew=1, zorder=3)


def thin(values: np.ndarray) -> np.ndarray:
    """Positions of the extremes in each of many short stretches, which draw the same line."""
    if len(values) <= 2 * _LINE_POINTS:
        return np.arange(len(values))
    edges = np.linspace(0, len(values), _LINE_POINTS + 1).astype(int)
    kept = [0, len(values) - 1]
    for start, stop in pairwise(edges):
        kept += [start + values[start:stop].argmin(), start + values[start:stop].argmax()]
    return np.unique(kept)


def thin_rising(when: np.ndarray) -> np.ndarray:
    """Positions that draw a running total, in its quiet stretches and on a logarithmic axis too."""
    if len(when) <= _LINE_POINTS:
        return np.arange(len(when))
    by_time = np.searchsorted(when, np.linspace(when[0], when[-1], _LINE_POINTS))
    by_count = np.geomspace(1, len(when), _LINE_POINTS // 4).astype(int) - 1
    return np.unique(np.concatenate([by_time, by_time - 1, by_count, [len(when) - 1]]).clip(0, len(when) - 1))


def stack(column: Sequence[Axes], label: str) -> None:
    """Give panels one horizontal axis, labelled under the last."""
    limits = [limit for axes in column for limit in axes.get_xlim()]
    for axes in column:
        axes.set_xlim(min(limits), max(limits))
        axes.tick_params(labelbottom=axes is column[-1])
    column[-1].set_xlabel(label)


def hit_points(
    view: View, figure: Canvas, height: float, rows: np.ndarray, across: tuple[str, Unit], name: str
) -> Axes:
    """One panel of these hits' amplitudes against another column."""
    rows, (column, unit) = rows[sample(view, rows)], across
    [[axes]] = panels(figure, [height], legend=view.legend(view.clusters_among(rows)))
    scatter(axes, view.column(column)[rows] * unit.per_si, view.column("amplitude_db")[rows], view.cluster[rows])
    axes.set(xlabel=f"{name} ({unit.name})", ylabel=f"Amplitude ({view.amplitude_unit})")
    return axes
