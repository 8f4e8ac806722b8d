"""The specimen's map, and position against time, load and amplitude."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tincry.report import drawing
from tincry.report.blocks import Block, Listing, Plot
from tincry.report.places import MM
from tincry.report.sections.activity import COLUMNS, busiest, stack
from tincry.report.style import GREY, INK, colour
from tincry.report.timeline import Load, loads
from tincry.report.view import Clock, View, floats

_BINS = 40


@dataclass(frozen=True)
class _Map:
    """`rows` has one hit of each placed event, and `axes` the columns along which the sensors spread."""

    view: View
    rows: np.ndarray
    axes: list[str]
    sensors: pd.DataFrame

    def mm(self, column: str, rows: np.ndarray | None = None) -> np.ndarray:
        return self.view.column(column)[self.rows if rows is None else rows] * MM.per_si

    @property
    def planes(self) -> list[tuple[str, str]]:
        return list(combinations(self.axes, 2))


def blocks(view: View) -> Iterator[Block]:
    if not (found := view.summary.get("location")):
        return
    sensors, rows = view.detail("sensors"), view.known(view.rows, "event_id")
    rows = rows[np.unique(view.column("event_id")[rows], return_index=True)[1]]
    spread = [name for name in ("x_m", "y_m", "z_m") if sensors[name][~sensors["guard"]].nunique() > 1]
    specimen = _Map(view, view.known(rows, "x_m"), spread, sensors)
    if len(specimen.rows):
        caption = "The placed events, and below them their density. Numbered squares are sensors, and grey ones guards."
        yield Plot("specimen-map", caption + drawing.sample_note(len(specimen.rows)), partial(_specimen, specimen))
        yield from _courses(specimen)
    if len(zoned := view.known(rows, "zone")) > len(specimen.rows):
        caption = "Events in each zone, placed or not. An event's zone is the sensor that heard it first."
        yield Plot("zones", caption, partial(_zones, view, zoned))
    if len(known := view.detail("known_positions")) and len(specimen.rows):
        caption = "Known positions (crosses), each joined to where its event was placed."
        yield Plot("known-positions", caption, partial(_known, specimen, known))
    if len(heard := view.known(view.rows, "distance_m", "amplitude_db")):
        caption = "Amplitude against the distance from an event to the sensor. Hits under the threshold are missing."
        yield Plot("amplitude-distance", caption + drawing.sample_note(len(heard)), partial(_attenuation, view, heard))
    if len(speeds := found.get("speeds_m_per_s", [])) > 1 and found["kind"] == "plane":
        yield Plot("speed", "The wave speed by direction in the sensors' plane.", partial(_speed, speeds))
        setting = f'--set "locate.speed_m_per_s=[{",".join(f"{each:.0f}" for each in speeds)}]"'
        yield Listing("To use these speeds for another test with the same sensor axes:", setting)


def _label(column: str) -> str:
    return f"{column[0]} ({MM.name})"


def _specimen(specimen: _Map, figure: Figure) -> None:
    view, rows = specimen.view, specimen.rows[drawing.sample(specimen.view, specimen.rows)]
    legend = view.legend(view.clusters_among(rows))
    if not specimen.planes:
        [along] = specimen.axes
        [points], [density] = drawing.panels(figure, [1.6, 1.1], legend=legend)
        drawing.scatter(points, specimen.mm(along, rows), _amplitudes(view, rows), view.cluster[rows])
        density.stairs(*np.histogram(specimen.mm(along), _edges(specimen, along)), fill=True, color=GREY)
        points.set(ylabel=f"Amplitude ({view.amplitude_unit})", xticklabels=[])
        density.set(xlabel=_label(along), ylabel="Events")
        drawing.whole_numbers(density.yaxis)
        _draw_sensors(specimen, density, along, None)
        points.set_xlim(density.get_xlim())
        return
    height = 2.8 if len(specimen.planes) == 1 else 1.7
    grid = drawing.panels(figure, [height] * 2, len(specimen.planes), gap=0.5, legend=legend)
    for (across, up), points, density in zip(specimen.planes, *grid, strict=True):
        drawing.scatter(points, specimen.mm(across, rows), specimen.mm(up, rows), view.cluster[rows])
        edges = _edges(specimen, across), _edges(specimen, up)
        counts = np.histogram2d(specimen.mm(across), specimen.mm(up), edges)[0]
        cells = density.pcolormesh(*edges, np.ma.masked_equal(counts.T, 0), cmap="viridis_r", vmin=0, rasterized=True)
        for axes in (points, density):
            _draw_sensors(specimen, axes, across, up)
        if len(specimen.planes) == 1:
            for axes in (points, density):
                box = axes.get_position(original=True)
                axes.set_position((box.x0, box.y0, box.width - 0.1, box.height))
            drawing.colour_bar(density, cells, "Events in a cell")


def _amplitudes(view: View, rows: np.ndarray) -> np.ndarray:
    """Of each row's whole event."""
    events = view.column("event_id")
    return pd.Series(view.column("amplitude_db")).groupby(events).max().loc[events[rows]].to_numpy()


def _edges(specimen: _Map, column: str) -> np.ndarray:
    """Square cells over the events and the sensors."""
    reach = {name: np.r_[specimen.mm(name), floats(specimen.sensors, name) * MM.per_si] for name in specimen.axes}
    step = max(np.nanmax(each) - np.nanmin(each) for each in reach.values()) / _BINS
    return np.arange(np.nanmin(reach[column]) - step / 2, np.nanmax(reach[column]) + step, step)


def _draw_sensors(specimen: _Map, axes: Axes, across: str, up: str | None) -> None:
    for sensor in specimen.sensors.dropna(subset=across).to_dict("records"):
        place = sensor[across] * MM.per_si, sensor[up] * MM.per_si if up else 0
        tint = GREY if sensor["guard"] else INK
        axes.plot(*place, marker="s", ms=9, color=tint, clip_on=False, zorder=4)
        axes.text(*place, str(sensor["channel"]), color="white", size=6, ha="center", va="center_baseline", zorder=5)
    if up:
        axes.set(xlabel=_label(across), ylabel=_label(up))
        axes.use_sticky_edges = False
        axes.margins(0.06)
        axes.set_aspect("equal", adjustable="datalim")


def _courses(specimen: _Map) -> Iterator[Block]:
    view = specimen.view
    clocks = busiest([clock for clock in view.clocks if clock.timed and np.isin(clock.rows, specimen.rows).any()])
    pairs = [(clock, load) for clock in clocks for load in [None, *loads(view, clock)[:1]]]
    for index, group in enumerate(drawing.in_groups(pairs, 2 if len(pairs) > len(clocks) else COLUMNS)):
        caption = f"Position against time{' and load' * any(load for _, load in group)}."
        yield Plot(drawing.numbered("position-course", index), caption, partial(_course, specimen, group))


def _course(specimen: _Map, pairs: Sequence[tuple[Clock, Load | None]], figure: Figure) -> None:
    view = specimen.view
    grid = drawing.panels(
        figure,
        [1.2] * len(specimen.axes),
        len(pairs),
        title_lines=2 * (len(view.clocks) > 1),
        legend=view.legend(view.clusters_among(specimen.rows)),
    )
    for (clock, load), column in zip(pairs, zip(*grid, strict=True), strict=True):
        rows = np.intersect1d(clock.rows, specimen.rows)
        rows = rows[drawing.sample(view, rows)]
        along = view.column(load.column)[rows] * load.unit.per_si if load else view.column("time_s")[rows]
        for name, axes in zip(specimen.axes, column, strict=True):
            drawing.scatter(axes, along, specimen.mm(name, rows), view.cluster[rows])
            axes.set_ylabel(_label(name))
        stack(column, load.label if load else "Time (s)")
        if len(view.clocks) > 1:
            drawing.title(column[0], clock.name)


def _zones(view: View, rows: np.ndarray, figure: Figure) -> None:
    counts = pd.crosstab(view.column("zone")[rows].astype(int), view.cluster[rows])
    [[axes]] = drawing.panels(figure, [1.3], legend=view.legend(counts.columns))
    below = counts.cumsum(axis=1) - counts
    for cluster in counts:
        axes.bar(range(len(counts)), counts[cluster], 0.7, below[cluster], color=colour(cluster))
    axes.set_xticks(range(len(counts)), map(str, counts.index))
    axes.set(xlabel="First sensor", ylabel="Events")
    drawing.whole_numbers(axes.yaxis)


def _known(specimen: _Map, known: pd.DataFrame, figure: Figure) -> None:
    view = specimen.view
    places = pd.Index(view.column("event_id")[specimen.rows]).get_indexer(known["event_id"])
    known, rows = known[places >= 0], specimen.rows[places[places >= 0]]
    true = {name: floats(known, name) * MM.per_si for name in specimen.axes}
    [row] = drawing.panels(figure, [2.8 if len(specimen.planes) == 1 else 1.7], len(specimen.planes) or 1)
    if not specimen.planes:
        [along] = specimen.axes
        row[0].axhline(0, color=GREY, lw=0.7)
        row[0].plot(true[along], specimen.mm(along, rows) - true[along], "x", color=INK)
        row[0].set(xlabel=f"Known {_label(along)}", ylabel=f"Placed − known ({MM.name})")
    for (across, up), axes in zip(specimen.planes, row, strict=False):
        x, y = specimen.mm(across, rows), specimen.mm(up, rows)
        axes.plot([true[across], x], [true[up], y], color=GREY, lw=0.6)
        axes.plot(x, y, "o", color=colour(1), ms=3, mew=0)
        axes.plot(true[across], true[up], "+", color=INK, ms=6, mew=0.8)
        _draw_sensors(specimen, axes, across, up)


def _attenuation(view: View, rows: np.ndarray, figure: Figure) -> None:
    rows = rows[drawing.sample(view, rows)]
    [[axes]] = drawing.panels(figure, [1.8], legend=view.legend(view.clusters_among(rows)))
    distances = view.column("distance_m")[rows] * MM.per_si
    drawing.scatter(axes, distances, view.column("amplitude_db")[rows], view.cluster[rows])
    axes.set(xlabel=f"Distance ({MM.name})", ylabel=f"Amplitude ({view.amplitude_unit})")


def _speed(speeds: list[float], figure: Figure) -> None:
    [[axes]] = drawing.panels(figure, [1.3])
    axes.plot(np.linspace(0, 180, len(speeds) + 1), [*speeds, speeds[0]], color=INK, marker="o", ms=3)
    axes.set(xlabel="Direction from x (°)", ylabel="Speed (m/s)", xticks=range(0, 181, 30))
