"""Hits and energy against time and against load, in a column of panels for each clock."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tincry.report import drawing
from tincry.report.blocks import Block, Plot
from tincry.report.style import INK
from tincry.report.timeline import Load, load_curve, loads, start_of
from tincry.report.view import Clock, View, floats
from tincry.report.words import listed, volt_unit

_MOST_CLOCKS = 6
COLUMNS = 3
_SLIP_SHARE = 0.2
_ENVELOPE_BINS, _THRESHOLD_COLOUR = 1500, "#d55e00"
_HEIGHTS = {
    "signal": 0.8,
    "load": 0.8,
    "second input": 0.8,
    "amplitude": 1.3,
    "events": 1.0,
    "hits": 1.1,
    "energy": 1.0,
}
_DESCRIPTIONS = {
    "signal": "the envelope of the whole signal",
    "amplitude": "each hit's amplitude",
    "events": "each segment's event count (its short windows that reach the threshold)",
    "hits": "the running count of hits",
    "energy": "the running total of their energy",
}


def blocks(view: View) -> Iterator[Block]:
    clocks = [clock for clock in view.clocks if len(clock.rows) or len(clock.envelope) or loads(view, clock)]
    shown = busiest(clocks)
    if len(clocks) > len(shown):
        yield (
            f"The figures show the {len(shown)} busiest of {len(clocks):,} recordings or sections. "
            "The table under Recordings lists them all."
        )
    for index, group in enumerate(drawing.in_groups(shown, COLUMNS)):
        yield Plot(drawing.numbered("activity", index), _caption(view, group), partial(_against_time, view, group))
    pairs = [(clock, load) for clock in shown for load in loads(view, clock)]
    loaded = [(clock, load) for clock, load in pairs if view.counted[view.known(clock.rows, load.column)].sum() > 1]
    for index, columns in enumerate(drawing.in_groups(loaded, COLUMNS)):
        against = listed(dict.fromkeys(load.name.replace("Load", "load") for _, load in columns))
        caption = f"Activity{view.before_the_break} against {against}."
        kinds = {_is_one_loading(view, *each) for each in columns}
        caption += " Where the load rises only once, hits stand at the highest load so far." * (True in kinds)
        caption += " Where it may go up and down, lines follow the hits in time and turn back." * (False in kinds)
        yield Plot(drawing.numbered("activity-against-load", index), caption, partial(_against_load, view, columns))


def _is_one_loading(view: View, clock: Clock, load: Load) -> bool:
    """Whether the load neither falls far on its way to the peak, nor rises far after it."""
    values = np.abs(load_curve(view, clock, load.column)[1])
    rise, fall = values[: values.argmax() + 1], values[values.argmax() :]
    swing = max((np.maximum.accumulate(rise) - rise).max(), (fall - np.minimum.accumulate(fall)).max())
    return load.column == "load_n" and bool(swing < _SLIP_SHARE * rise[-1])


def busiest(clocks: Sequence[Clock]) -> list[Clock]:
    """As many as figures show, in their own order."""
    places = sorted(range(len(clocks)), key=lambda index: -len(clocks[index].rows))[:_MOST_CLOCKS]
    return [clocks[index] for index in sorted(places)]


def _caption(view: View, clocks: Sequence[Clock]) -> str:
    kinds = {kind for clock in clocks for kind in _painters(view, clock)}
    inputs = [load for clock in clocks for load in loads(view, clock)]
    in_volts = any(load.column != "load_n" for load in inputs)
    names = _DESCRIPTIONS | {"load": "the parametric input" if in_volts else "the load"}
    against = listed(dict.fromkeys("time" if clock.timed else "hit order" for clock in clocks))
    parts = listed([names[kind] for kind in _HEIGHTS if kind in kinds and kind in names], len(names))
    text = f"Activity against {against}: {parts}."
    notes = {
        "Energy is on a logarithmic axis, so that a final break does not hide what came before.": "energy" in kinds,
        f"Open markers show where {view.nouns} start.": any(
            np.isin(view.cluster[clock.rows], view.supported).any() for clock in clocks
        ),
        "A parametric input may be the load, but its scale is not known: see load.parametrics.": in_volts,
        "The orange lines are the threshold.": any(
            "threshold_v" in each.envelope and len(each.envelope) for each in clocks
        ),
        "The dotted line is the break.": any(np.isfinite(clock.break_s) for clock in clocks),
        "Each column has its own clock and scales.": len(clocks) > 1,
    }
    text += "".join(f" {note}" for note, applies in notes.items() if applies)
    return text + drawing.sample_note(max(len(clock.rows) for clock in clocks))


def _painters(view: View, clock: Clock) -> dict[str, Callable[[Axes], None]]:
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


def _grid(view: View, figure: Figure, clocks: Sequence[Clock], heights: list[float], columns: int) -> list[list[Axes]]:
    present = [cluster for clock in clocks for cluster in view.clusters_among(clock.rows)]
    return drawing.panels(figure, heights, columns, title_lines=2 * (len(view.clocks) > 1), legend=view.legend(present))


def _against_time(view: View, clocks: Sequence[Clock], figure: Figure) -> None:
    painters = [_painters(view, clock) for clock in clocks]
    kinds = [kind for kind in _HEIGHTS if any(kind in each for each in painters)]
    grid = _grid(view, figure, clocks, [_HEIGHTS[kind] for kind in kinds], len(clocks))
    for clock, paint, column in zip(clocks, painters, zip(*grid, strict=True), strict=True):
        used = []
        for kind, axes in zip(kinds, column, strict=True):
            if kind in paint:
                paint[kind](axes)
                if np.isfinite(clock.break_s):
                    axes.axvline(clock.break_s, color=INK, lw=0.6, ls=":")
                used.append(axes)
            else:
                axes.remove()
        stack(used, "Time (s)" if clock.timed else "Hit number")
        if len(view.clocks) > 1:
            drawing.title(used[0], clock.name)


def _against_load(view: View, pairs: Sequence[tuple[Clock, Load]], figure: Figure) -> None:
    clocks = [clock for clock, _ in pairs]
    count = 1 + any(_has_energy(view, clock) for clock in clocks)
    if len(pairs) == 1:
        columns = _grid(view, figure, clocks, [1.9], count)
    else:
        columns = [list(each) for each in zip(*_grid(view, figure, clocks, [1.2] * count, len(pairs)), strict=True)]
    for (whole, load), column in zip(pairs, columns, strict=True):
        kept = view.counted[whole.rows]
        clock = replace(whole, rows=whole.rows[kept], when=whole.when[kept])
        values = view.column(load.column)[clock.rows] * load.unit.per_si
        if _is_one_loading(view, clock, load):
            sign = 1 if np.nanmax(values) >= -np.nanmin(values) else -1
            values = np.where(np.isnan(values), np.nan, sign * np.fmax.accumulate(sign * values))
        _running_count(view, clock, values, column[0])
        if _has_energy(view, clock):
            _running_energy(view, clock, values, column[1])
        elif count > 1:
            column.pop().remove()
        for panels in [column] if len(pairs) > 1 else [[axes] for axes in column]:
            stack(panels, load.label)
        if len(view.clocks) > 1:
            drawing.title(column[0], clock.name)


def stack(column: Sequence[Axes], label: str) -> None:
    """Give panels one horizontal axis, labelled under the last."""
    limits = [limit for axes in column for limit in axes.get_xlim()]
    for axes in column:
        axes.set_xlim(min(limits), max(limits))
        axes.tick_params(labelbottom=axes is column[-1])
    column[-1].set_xlabel(label)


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


def _running_count(view: View, clock: Clock, x: np.ndarray, axes: Axes) -> None:
    """Of each cluster, or of all hits where there are no clusters."""
    clusters = view.cluster[clock.rows]
    for cluster in view.clusters_among(clock.rows):
        places = np.flatnonzero(clusters == cluster)
        kept = drawing.thin_rising(clock.when[places])
        along, total = x[places[np.r_[0, kept]]], np.r_[0, kept + 1]
        drawing.cluster_line(axes, along, total, cluster, drawstyle="steps-post" if x is clock.when else "default")
        if cluster in view.supported and (start := start_of(view, clock, cluster)) is not None:
            drawing.open_marker(axes, x[start], int(np.searchsorted(places, start)) + 1, cluster)
    axes.set_ylabel("Cumulative hits")
    drawing.whole_numbers(axes.yaxis)


def _running_energy(view: View, clock: Clock, x: np.ndarray, axes: Axes) -> None:
    total = np.nancumsum(view.column("energy_aj")[clock.rows])
    kept = drawing.thin_rising(clock.when)
    kept = kept[total[kept] > 0]
    style = "steps-post" if x is clock.when else "default"
    axes.plot(x[kept], total[kept], color=INK, drawstyle=style, marker="o", markevery=[-1], ms=3, mew=0)
    axes.set_ylabel(f"Σ energy ({view.energy_unit})")
    drawing.log_scale(axes, "y")
