"""Position against time, load and amplitude."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from tincry.core.columns import XYZ, floats
from tincry.core.location_summary import AttenuationEntry, LocationEntry
from tincry.core.quantities import quantity
from tincry.locate.attenuation.losses import path_db
from tincry.plot import drawing
from tincry.plot.abscissa import Pair, pairs_for
from tincry.plot.drawing import Canvas
from tincry.plot.mapping.maps import Map, map_rows
from tincry.plot.mapping.sheets import MM
from tincry.plot.public import ACROSS, in_pages, needed, page_of, public, require
from tincry.plot.style import GREY, INK, colour
from tincry.series.loads import loads
from tincry.series.places import Places, layouts_of, placed_layouts
from tincry.series.view import NO_CLUSTER, Clock, View

__all__ = ["amplitude_distance", "attenuation", "known_positions", "position_course", "speed", "zones"]
_ANGLES = {"angle_deg": (0, 360), "longitude_deg": (0, 360), "latitude_deg": (-90, 90)}
# No sheet draws a short way more than so many times as long as it is.
_STRETCH = 4


def course_pages(view: View, against: str | None = None, figure: Canvas | None = None) -> list[Sequence[Pair]]:
    """The recordings of one page name a place by the same numbers."""
    kinds: dict[tuple[str, ...], list[Clock]] = {}
    for places in placed_layouts(view):
        is_placed = np.bincount(places.rows, minlength=len(view.run.hits)) > 0
        own = kinds.setdefault(tuple(places.columns(np.empty((0, 3)))), [])
        own += [clock for clock in view.clocks if clock.timed and is_placed[clock.rows].any()]
    return [page for clocks in kinds.values() for page in _pages_of(view, clocks, against, figure)]


def _pages_of(view: View, clocks: Sequence[Clock], against: str | None, figure: Canvas | None) -> list[Sequence[Pair]]:
    if against:
        return in_pages(pairs_for(view, clocks, against, figure), drawing.across(figure) if figure else ACROSS)
    pairs = [(clock, load) for clock in clocks for load in [None, *loads(view, clock)[:1]]]
    return in_pages(pairs, 2 if len(pairs) > len(clocks) else ACROSS)


@public
def position_course(view: View, ax: Canvas, *, against: str | None = None, page: int = 0) -> None:
    """Each event's position against time (s) and against the load. On a wall: along the axis, and the angle."""
    pairs = page_of(course_pages(view, against, ax), page, "placed events with times")
    layouts = {source: places for places in placed_layouts(view) for source in places.sources}
    shown = [np.intersect1d(clock.rows, layouts[clock.source].rows, assume_unique=True) for clock, _ in pairs]
    count = len(layouts[pairs[0][0].source].columns(np.empty((0, 3))))
    grid = drawing.panels(ax, [1.2] * count, len(pairs), legend=view.legend(view.clusters_among(np.concatenate(shown))))
    for (clock, load), rows, column in zip(pairs, shown, zip(*grid, strict=True), strict=True):
        places = layouts[clock.source]
        along = view.column(load.column)[rows] * load.unit.per_si if load else view.column("time_s")[rows]
        for (name, values), axes in zip(places.columns(places.xyz(rows)).items(), column, strict=True):
            drawing.scatter(axes, along, values * quantity(name).unit.per_si, view.cluster[rows])
            axes.set_ylabel(quantity(name).label)
            if name in _ANGLES:
                axes.set_yticks(np.linspace(*_ANGLES[name], 5))
        drawing.stack(column, load.label if load else "Time (s)")
        drawing.clock_title(view, column[0], clock)


def zoned_events(view: View) -> np.ndarray:
    return view.known(np.concatenate([np.empty(0, int), *(each.events for each in layouts_of(view))]), "zone")


@public
def zones(view: View, ax: Canvas) -> None:
    """How many events each sensor heard first."""
    require(len(rows := zoned_events(view)), "zones")
    counts = pd.crosstab(view.column("zone")[rows].astype(int), view.cluster[rows])
    [[axes]], below = (
        drawing.panels(ax, [1.3], legend=view.legend(view.clusters_among(rows))),
        counts.cumsum(axis=1) - counts,
    )
    for cluster in view.clusters_among(rows):
        axes.bar(range(len(counts)), counts[cluster], 0.7, below[cluster], color=colour(cluster))
    axes.set_xticks(range(len(counts)), map(str, counts.index))
    axes.set(xlabel="First sensor", ylabel="Events")
    drawing.whole_numbers(axes.yaxis)


def _known_and_placed(places: Places) -> tuple[np.ndarray, np.ndarray]:
    """After a calibration, each break is where it was placed with its position left out. Older runs lack that."""
    if (known := places.table("known_positions")).empty:
        return np.empty((0, 3)), np.empty((0, 3))
    known = known[np.isin(known["event_id"], places.view.column("event_id")[places.events])]
    if "placed_x_m" in known:
        placed = known[[f"placed_{name}" for name in XYZ]].to_numpy(float)
    else:
        events = pd.DataFrame(places.xyz(places.rows), places.view.column("event_id")[places.rows])
        placed = events.reindex(known["event_id"]).to_numpy()
    is_placed = np.isfinite(placed).all(axis=1)
    return known[XYZ].to_numpy(float)[is_placed], placed[is_placed]


def known_layouts(view: View) -> list[Places]:
    """Those that have placed a break at a known position."""
    return [each for each in layouts_of(view) if len(_known_and_placed(each)[0])]


@public
def known_positions(view: View, ax: Canvas, *, page: int = 0) -> None:
    """The breaks at known positions (mm), each joined to where its event was placed."""
    places = page_of(known_layouts(view), page, "placed breaks at known positions")
    true, placed = _known_and_placed(places)
    maps = Map.all_of(places, np.vstack([true, placed]))
    for each, axes in zip(maps, map_rows(ax, maps)[0], strict=True):
        here, there = each.sheet.project(true), each.sheet.project(placed)
        if each.is_line:
            axes.axhline(0, color=GREY, lw=0.7)
            axes.plot(here[:, 0], there[:, 0] - here[:, 0], "x", color=INK)
            axes.set(xlabel=f"Known {quantity(places.axes[0]).label}", ylabel=f"Placed − known ({MM.name})")
            continue
        # Two places on either side of a seam are not joined across the whole sheet.
        drawn_m = np.linalg.norm((there - here) * each.sheet.mm_per_unit, axis=1) / MM.per_si
        is_joined = drawn_m <= _STRETCH * np.linalg.norm(placed - true, axis=1)
        axes.add_collection(LineCollection(list(np.stack([here, there], axis=1)[is_joined]), color=GREY, lw=0.6))
        axes.plot(*there.T, "o", color=colour(1), ms=3, mew=0)
        axes.plot(*here.T, "+", color=INK, ms=6, mew=0.8)
        each.finish(axes)


@public
def amplitude_distance(view: View, ax: Canvas) -> None:
    """Each hit's amplitude (dB) against the distance (mm) from its event to its sensor."""
    require(len(rows := view.known(view.rows, "distance_m", "amplitude_db")), "distances")
    drawing.hit_points(view, ax, 1.8, rows, ("distance_m", MM), "Distance")


@public
def attenuation(view: View, ax: Canvas) -> None:
    """Each hit against its event at the source (dB) by distance (mm), and the loss (dB/m) by frequency (kHz)."""
    points, found = view.detail("attenuation_hits"), view.summary.get("attenuation", AttenuationEntry())
    losses = needed(view, "attenuation").dropna(subset="loss_db_per_m")
    bands = losses[losses["measure"] == "band"]
    require(count := bool(len(points)) + bool(len(bands)), f"attenuation ({found.get('no_loss')})")
    [row] = drawing.panels(ax, [2.0], count)
    if len(points):
        _draw_decay(view, row[0], points, found)
    if len(bands):
        low, high = bands[["low_hz", "high_hz"]].to_numpy().T / 1e3
        errors = bands["loss_error_db_per_m"], (high - low) / 2
        row[-1].errorbar((low + high) / 2, bands["loss_db_per_m"], *errors, "o", color=INK, ms=3.5, lw=0.8)
        row[-1].set(xlabel="Frequency (kHz)", ylabel="Loss (dB/m)", xlim=(0, None), ylim=(0, None))


def _draw_decay(view: View, axes: Axes, points: pd.DataFrame, found: AttenuationEntry) -> None:
    distances = floats(points, "distance_m")
    drawing.scatter(axes, distances * MM.per_si, floats(points, "relative_db"), np.full(len(points), NO_CLUSTER))
    along = np.linspace(found["reference_m"], distances.max(), 200)
    for loss, style, label in ((0, "--", "Spreading alone"), (found["loss_db_per_m"], "-", "With the loss")):
        axes.plot(along * MM.per_si, -path_db(along, found["spreading"], loss), style, color=colour(1), label=label)
    axes.set(xlabel=f"Distance ({MM.name})", ylabel="Amplitude − source (dB)", xlim=(0, None))
    axes.legend(loc="upper right", handletextpad=0.6)


@public
def speed(view: View, ax: Canvas) -> None:
    """The wave speed (m/s) by direction (°) in the sensors' plane."""
    found = view.summary.get("location", LocationEntry())
    require(len(speeds := found.get("speeds_m_per_s", [])) > 1 and found["kind"] == "plane", "speeds by direction")
    [[axes]] = drawing.panels(ax, [1.3])
    axes.plot(np.linspace(0, 180, len(speeds) + 1), [*speeds, speeds[0]], color=INK, marker="o", ms=3)
    axes.set(xlabel="Direction from x (°)", ylabel="Speed (m/s)", xticks=range(0, 181, 30))
