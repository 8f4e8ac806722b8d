"""The hits against time and load, and their amplitudes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from tincry.core.columns import floats
from tincry.core.errors import InputError, suggest
from tincry.core.quantities import quantity
from tincry.core.words import volt_unit
from tincry.plot import drawing
from tincry.plot.drawing import Canvas
from tincry.plot.public import busiest, in_pages, page_of, public, require
from tincry.plot.style import INK, colour
from tincry.series.loads import Load, is_one_loading, load_curve, loads
from tincry.series.view import NO_CLUSTER, Clock, View

__all__ = ["activity", "activity_against_load", "amplitude_distribution", "amplitude_duration", "cumulative"]
_MOST_BINS = 60
_ENVELOPE_BINS, _THRESHOLD_COLOUR = 1500, "#d55e00"
HEIGHTS = {"signal": 0.8, "load": 0.8, "second input": 0.8, "amplitude": 1.3, "events": 1.0, "hits": 1.1, "energy": 1.0}


def active_clocks(view: View) -> list[Clock]:
    return [clock for clock in view.clocks if len(clock.rows) or len(clock.envelope) or loads(view, clock)]


def loaded_pages(view: View) -> list[Sequence[tuple[Clock, Load]]]:
    pairs = [(clock, load) for clock in busiest(active_clocks(view)) for load in loads(view, clock)]
    return in_pages(
        [(clock, load) for clock, load in pairs if view.counted[view.known(clock.rows, load.column)].sum() > 1]
    )


@public
def cumulative(view: View, ax: Canvas, against: str = "time_s", *, of: str = "hits", source: str | None = None) -> None:
    """The running total of each cluster's hits, or of the energy (aJ), in one recording.

    `against` is any column of the hits, such as `time_s`, `load_n` or `strain`; against any but time, the hits stop at
    the break. `of` is `hits` or `energy`. `source` names the recording, if there are several.
    """
    clocks = {clock.name: clock for clock in view.clocks if len(clock.rows)}
    require(clocks, "hits")
    if of not in ("hits", "energy"):
        raise InputError(f"of = {of!r} should be 'hits' or 'energy'.")
    # A recording that was started again is drawn by its last section, unless another is named.
    clocks = {clock.source: clock for clock in clocks.values()} | clocks
    if source not in clocks and (source or len({clock.source for clock in clocks.values()}) > 1):
        raise InputError(f"Name one of this run's recordings as `source`. {suggest(source or '', clocks)}")
    clock = clocks[source or next(iter(clocks))]
    if against == "time_s":
        x, label = clock.when, _time_label(clock)
    else:
        known = view.run.hits.iloc[clock.rows].select_dtypes("number").dropna(axis=1, how="all").columns
        if against not in known:
            raise InputError(f"The hits of {clock.name} have no {against!r}. {suggest(against, known)}")
        load = next((each for each in loads(view, clock) if each.column == against), Load(against, *quantity(against)))
        (clock, x), label = _against(view, clock, load), load.label
    require(of == "hits" or _has_energy(view, clock), "energies")
    [[axes]] = drawing.panels(ax, [2.2], legend=view.legend(view.clusters_among(clock.rows) if of == "hits" else []))
    (_running_count if of == "hits" else _running_energy)(view, clock, x, axes)
    axes.set_xlabel(label)


@public
def activity(view: View, ax: Canvas, *, page: int = 0) -> None:
    """Against time (s): the load, each hit's amplitude (dB), and the running totals of hits and energy (aJ)."""
    clocks = page_of(in_pages(busiest(active_clocks(view))), page, "hits")
    painters = [painters_of(view, clock) for clock in clocks]
    kinds = [kind for kind in HEIGHTS if any(kind in each for each in painters)]
    grid = _grid(view, ax, clocks, [HEIGHTS[kind] for kind in kinds], len(clocks))
    for clock, paint, column in zip(clocks, painters, zip(*grid, strict=True), strict=True):
        used = []
        for kind, axes in zip(kinds, column, strict=True):
            if kind in paint:
                paint[kind](axes)
                if np.isfinite(clock.break_s):
                    axes.axvline(clock.break_s, color=INK, lw=0.6, ls=":")
                used.append(axes)
            else:
                drawing.drop(axes)
        drawing.stack(used, _time_label(clock))
        drawing.clock_title(view, used[0], clock)


@public
def activity_against_load(view: View, ax: Canvas, *, page: int = 0) -> None:
    """The running totals of hits and energy (aJ) against the load, up to the break."""
    pairs = page_of(loaded_pages(view), page, "load")
    clocks = [clock for clock, _ in pairs]
    kinds = 1 + any(_has_energy(view, clock) for clock in clocks)
    if len(pairs) == 1:
        columns = _grid(view, ax, clocks, [1.9], kinds)
    else:
        columns = [list(each) for each in zip(*_grid(view, ax, clocks, [1.2] * kinds, len(pairs)), strict=True)]
    for (whole, load), column in zip(pairs, columns, strict=True):
        clock, values = _against(view, whole, load)
        _running_count(view, clock, values, column[0])
        if _has_energy(view, clock):
            _running_energy(view, clock, values, column[1])
        elif kinds > 1:
            drawing.drop(column.pop())
        for panels in [column] if len(pairs) > 1 else [[axes] for axes in column]:
            drawing.stack(panels, load.label)
        drawing.clock_title(view, column[0], clock)


@public
def amplitude_distribution(view: View, ax: Canvas) -> None:
    """The distribution of peak amplitudes (dB), and the number of hits at or above each."""
    require(len(rows := view.known(view.rows, "amplitude_db")), "amplitudes")
    amplitudes, clusters = view.column("amplitude_db")[rows], view.cluster[rows]
    # Whole decibels, centred on whole numbers: many instruments store no finer, and other bins would alias.
    low, high = math.floor(amplitudes.min() + 0.5), math.floor(amplitudes.max() + 0.5)
    width = math.ceil((high - low + 1) / _MOST_BINS)
    edges = np.arange(low, high + width + 1, width) - 0.5
    present = view.clusters_among(rows)
    [[bars, tail]] = drawing.panels(ax, [1.8], 2, legend=view.legend(present))
    below = np.zeros(len(edges) - 1)
    for cluster in sorted(present, key=lambda cluster: cluster == NO_CLUSTER):
        above = below + np.histogram(amplitudes[clusters == cluster], edges)[0]
        bars.stairs(above, edges, baseline=below, fill=True, color=colour(cluster), lw=0)
        below = above
    ordered = np.sort(amplitudes)[::-1]
    kept = drawing.thin_rising(-ordered)
    tail.plot(ordered[kept], kept + 1, color=INK, drawstyle="steps-post", marker="o", markevery=[0], ms=3, mew=0)
    label = f"Amplitude ({view.amplitude_unit})"
    bars.set(xlabel=label, ylabel=f"Hits per {width} dB", ylim=(0, None))
    tail.set(xlabel=label, ylabel="Hits at or above")
    drawing.whole_numbers(bars.yaxis)
    drawing.log_scale(tail, "y")


def lasting_rows(view: View) -> np.ndarray:
    rows = view.known(view.rows, "amplitude_db")
    return rows[(view.column("duration_s")[rows] > 0) & ("segments" not in view.summary)]


@public
def amplitude_duration(view: View, ax: Canvas) -> None:
    """Each hit's amplitude (dB) against its duration."""
    require(len(rows := lasting_rows(view)), "durations")
    axes = drawing.hit_points(view, ax, 2.0, rows, ("duration_s", view.duration_unit), "Duration")
    drawing.log_scale(axes, "x")


def _time_label(clock: Clock) -> str:
    return "Time (s)" if clock.timed else "Hit number"


def _against(view: View, whole: Clock, load: Load) -> tuple[Clock, np.ndarray]:
    """The clock's counted hits, and their loads. Where the load rises only once, they stand at the highest so far."""
    kept = view.counted[whole.rows]
    clock = replace(whole, rows=whole.rows[kept], when=whole.when[kept])
    values = view.column(load.column)[clock.rows] * load.unit.per_si
    if is_one_loading(view, clock, load):
        sign = 1 if np.nanmax(values) >= -np.nanmin(values) else -1
        values = np.where(np.isnan(values), np.nan, sign * np.fmax.accumulate(sign * values))
    return clock, values


def painters_of(view: View, clock: Clock) -> dict[str, Callable[[Axes], None]]:
    """What draws each panel that this clock has data for."""
    painters: dict[str, Callable[[Axes], None]] = {}
    if len(clock.envelope):
        painters["signal"] = partial(_envelope, clock)
    for kind, load in zip(("load", "second input"), loads(view, clock), strict=False):
        painters[kind] = partial(draw_load, view, clock, load)
    if len(view.known(clock.rows, "amplitude_db")):
        label = f"Amplitude ({view.amplitude_unit})".replace("relative", "rel.")
        painters["amplitude"] = partial(_points, view, clock, "amplitude_db", label)
    if "segments" in view.summary and len(view.known(clock.rows, "event_count")):
        painters["events"] = partial(_points, view, clock, "event_count", "Event count")
    if len(clock.rows):
        painters["hits"] = partial(_running_count, view, clock, clock.when)
    if _has_energy(view, clock):
        painters["energy"] = partial(_running_energy, view, clock, clock.when)
    return painters


def _has_energy(view: View, clock: Clock) -> bool:
    return bool((view.column("energy_aj")[clock.rows] > 0).any())


def _grid(view: View, figure: Canvas, clocks: Sequence[Clock], heights: list[float], columns: int) -> list[list[Axes]]:
    present = [cluster for clock in clocks for cluster in view.clusters_among(clock.rows)]
    return drawing.panels(figure, heights, columns, title_lines=2 * (len(view.clocks) > 1), legend=view.legend(present))


def _envelope(clock: Clock, axes: Axes) -> None:
    """The extremes over all channels."""
    table = clock.envelope.sort_values("time_s")
    when = floats(table, "time_s")
    starts = np.unique(np.searchsorted(when, np.linspace(when[0], when[-1], _ENVELOPE_BINS)))
    low, high = (
        np.fmin.reduceat(floats(table, "low_v"), starts),
        np.fmax.reduceat(floats(table, "high_v"), starts),
    )
    unit = volt_unit(np.concatenate([low, high]))
    axes.fill_between(when[starts], low * unit.per_si, high * unit.per_si, color="#52606d", lw=0.3)
    for _, own in table.groupby("channel") if "threshold_v" in table else ():
        level = floats(own, "threshold_v") * unit.per_si
        axes.plot(floats(own, "time_s"), np.c_[level, -level], color=_THRESHOLD_COLOUR, lw=0.6)
    axes.set_ylabel(f"Signal ({unit.name})")


def draw_load(view: View, clock: Clock, load: Load, axes: Axes) -> None:
    when, values = load_curve(view, clock, load.column, with_gaps=True)
    kept = drawing.thin(values)
    axes.plot(when[kept], values[kept] * load.unit.per_si, color=INK)
    axes.set_ylabel(load.label)


def _points(view: View, clock: Clock, column: str, label: str, axes: Axes) -> None:
    kept = drawing.sample(view, clock.rows)
    rows = clock.rows[kept]
    drawing.scatter(axes, clock.when[kept], view.column(column)[rows], view.cluster[rows])
    axes.set_ylabel(label)


def _running_energy(view: View, clock: Clock, x: np.ndarray, axes: Axes) -> None:
    total = np.nancumsum(view.column("energy_aj")[clock.rows])
    kept = drawing.thin_rising(clock.when)
    kept = kept[total[kept] > 0]
    style = "steps-post" if x is clock.when else "default"
    axes.plot(x[kept], total[kept], color=INK, drawstyle=style, marker="o", markevery=[-1], ms=3, mew=0)
    axes.set_ylabel(f"Σ energy ({view.energy_unit})")
    drawing.log_scale(axes, "y")


def _running_count(view: View, clock: Clock, x: np.ndarray, axes: Axes) -> None:
    """Of each cluster, or of all hits where there are no clusters."""
    clusters, starts = view.cluster[clock.rows], view.detail("starts", clock)
    for cluster in view.clusters_among(clock.rows):
        places = np.flatnonzero(clusters == cluster)
        kept = drawing.thin_rising(clock.when[places])
        along, total = x[places[np.r_[0, kept]]], np.r_[0, kept + 1]
        drawing.cluster_line(axes, along, total, cluster, drawstyle="steps-post" if x is clock.when else "default")
        for start in (
            starts["start_place"][starts["cluster"] == cluster].dropna().astype(int) - 1 if len(starts) else ()
        ):
            drawing.open_marker(axes, x[start], int(np.searchsorted(places, start)) + 1, cluster)
    axes.set_ylabel("Cumulative hits")
    drawing.whole_numbers(axes.yaxis)
