"""The hits through the test: against time, against the load, and their rate."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from tincry.core.columns import floats
from tincry.core.errors import InputError, suggest
from tincry.core.rows import at
from tincry.core.words import volt_unit
from tincry.plot import drawing, totals
from tincry.plot.abscissa import TIME, Along, Pair, along, pairs_for, tell_of_left_out
from tincry.plot.drawing import Canvas
from tincry.plot.public import gallery_pages, in_pages, page_of, public, require
from tincry.plot.style import GREY, INK, colour
from tincry.series.loads import Load, load_curve, loads
from tincry.series.view import Clock, View

__all__ = ["activity", "activity_against_load", "cumulative", "hit_rate"]
_ENVELOPE_BINS, _THRESHOLD_COLOUR = 1500, "#d55e00"
_MOST_RATE_BINS, _FEWEST_RATE_BINS = 150, 20
HEIGHTS = {"signal": 0.8, "load": 0.8, "second input": 0.8, "amplitude": 1.3, "events": 1.0, "hits": 1.1, "energy": 1.0}


def active_clocks(view: View) -> list[Clock]:
    return [clock for clock in view.clocks if len(clock.rows) or len(clock.envelope) or loads(view, clock)]


def loaded_pairs(view: View) -> list[tuple[Clock, Load]]:
    pairs = [(clock, load) for clock in view.clocks for load in loads(view, clock)]
    return [(clock, load) for clock, load in pairs if view.counted[view.known(clock.rows, load.column)].sum() > 1]


@public
def cumulative(
    view: View, ax: Canvas, against: str = TIME, *, of: str = "hits", source: str | None = None, page: int = 0
) -> None:
    """The running total of each cluster's hits, or of the energy (aJ), with a panel for each recording.

    `against` is time, load, stress, strain, share (of the strength) or any column of the hits; against any but time,
    the hits stop at the break. `of` is `hits` or `energy`. `source` names one recording.
    """
    clocks = totals.clocks_with(view, of)
    if source is not None:
        # A recording that was started again is drawn by its last section, unless another is named.
        named = {clock.source: clock for clock in clocks} | {clock.name: clock for clock in clocks}
        if source not in named:
            raise InputError(f"This run has no recording {source!r}. {suggest(source, named)}")
        clocks = [named[source]]
    pairs = page_of(gallery_pages(pairs_for(view, clocks, against, ax), ax), page, "hits")
    legend = _legend(view, pairs) if of == "hits" else {}
    for pair, axes in zip(pairs, drawing.specimen_gallery(ax, len(pairs), legend), strict=True):
        x = along(view, *pair)
        (totals.draw_counts if of == "hits" else totals.draw_energy)(view, x, axes)
        axes.set_xlabel(x.label)
        drawing.clock_title(view, axes, x.clock)


@public
def activity(view: View, ax: Canvas, *, against: str = TIME, page: int = 0) -> None:
    """The load, each hit's amplitude (dB), and the running totals of hits and energy (aJ), against time (s)."""
    pairs = page_of(in_pages(pairs_for(view, active_clocks(view), against, ax), drawing.across(ax)), page, "hits")
    courses = [along(view, *pair) for pair in pairs]
    painters = [painters_of(view, x) for x in courses]
    kinds = [kind for kind in HEIGHTS if any(kind in each for each in painters)]
    grid = drawing.panels(ax, [HEIGHTS[kind] for kind in kinds], len(pairs), legend=_legend(view, pairs))
    for x, paint, column in zip(courses, painters, zip(*grid, strict=True), strict=True):
        used = []
        for kind, axes in zip(kinds, column, strict=True):
            if kind in paint:
                paint[kind](axes)
                _mark_break(x, axes)
                used.append(axes)
            else:
                drawing.drop(axes)
        drawing.stack(used, x.label)
        drawing.clock_title(view, used[0], x.clock)


@public
def activity_against_load(view: View, ax: Canvas, *, against: str | None = None, page: int = 0) -> None:
    """The running totals of hits and energy (aJ) against the stress or the load, up to the break."""
    clocks = totals.clocks_with(view, "hits")
    found = pairs_for(view, clocks, against, ax) if against else loaded_pairs(view)
    if not against:
        tell_of_left_out(view, ax, clocks, found, "load_n")
    pairs = page_of(in_pages(found, drawing.across(ax)), page, "load")
    kinds, legend = 1 + any(totals.has_energy(view, clock) for clock, _ in pairs), _legend(view, pairs)
    is_in_a_row = len(pairs) == 1 and drawing.across(ax) > 1
    if is_in_a_row:
        columns = drawing.panels(ax, [1.9], kinds, legend=legend)
    else:
        grid = drawing.panels(ax, [1.2] * kinds, len(pairs), legend=legend)
        columns = [list(each) for each in zip(*grid, strict=True)]
    for pair, column in zip(pairs, columns, strict=True):
        totals.draw_counts(view, x := along(view, *pair), column[0])
        if totals.has_energy(view, x.clock):
            totals.draw_energy(view, x, column[1])
        elif kinds > 1:
            drawing.drop(column.pop())
        for panels in [[axes] for axes in column] if is_in_a_row else [column]:
            drawing.stack(panels, x.label)
        drawing.clock_title(view, column[0], x.clock)


@public
def hit_rate(view: View, ax: Canvas, *, against: str = TIME, page: int = 0) -> None:
    """Hits per second through the test, with the stress or the load behind them."""
    require(clocks := [each for each in view.clocks if each.timed and _duration(each) > 0], "hits with times")
    pairs = page_of(gallery_pages(pairs_for(view, clocks, against, ax), ax), page, "hits")
    for (whole, load), axes in zip(pairs, drawing.specimen_gallery(ax, len(pairs)), strict=True):
        when = (x := along(view, whole, load)).clock.when
        bins = int(np.clip(3 * np.sqrt(len(when)), _FEWEST_RATE_BINS, _MOST_RATE_BINS))
        edges = np.asarray(MaxNLocator(bins, steps=(1, 2, 5, 10)).tick_values(when[0], when[-1]))
        rates = np.histogram(when, edges)[0] / np.diff(edges)
        places = np.repeat(x.at(edges if x.is_time else edges.clip(when[0], when[-1])), 2)
        axes.plot(places, np.r_[0, np.repeat(rates, 2), 0], color=colour(1))
        axes.set(xlabel=x.label, ylabel="Hit rate (1/s)", ylim=(0, None))
        for behind in loads(view, whole)[:1] if x.is_time else ():
            draw_load(view, whole, behind, drawing.right_axis(axes), GREY)
            axes.set(zorder=1, facecolor="none")
            drawing.explain(axes, "Hit rate", color=colour(1))
            drawing.explain(axes, behind.name, color=GREY)
        _mark_break(x, axes)
        drawing.clock_title(view, axes, whole)


def _duration(clock: Clock) -> float:
    return float(clock.when[-1] - clock.when[0]) if len(clock.when) else 0


def _mark_break(x: Along, axes: Axes) -> None:
    if x.is_time and np.isfinite(x.clock.break_s):
        axes.axvline(x.clock.break_s, color=INK, lw=0.6, ls=":")


def _legend(view: View, pairs: Sequence[Pair]) -> dict[int, str]:
    """Against a load, hits from the break on are not drawn."""
    rows = [view.counted_of(clock.rows) if load else clock.rows for clock, load in pairs]
    return view.legend(view.clusters_among(np.concatenate(rows)))


def painters_of(view: View, x: Along) -> dict[str, Callable[[Axes], None]]:
    """What draws each panel that this clock has data for."""
    clock, painters = x.clock, dict[str, Callable[[Axes], None]]()
    if x.is_time and len(clock.envelope):
        painters["signal"] = partial(_envelope, clock)
    for kind, load in zip(("load", "second input"), loads(view, clock) if x.is_time else (), strict=False):
        painters[kind] = partial(draw_load, view, clock, load)
    if len(view.known(clock.rows, "amplitude_db")):
        label = f"Amplitude ({view.amplitude_unit})".replace("relative", "rel.")
        painters["amplitude"] = partial(_points, view, x, "amplitude_db", label)
    if "segments" in view.summary and len(view.known(clock.rows, "event_count")):
        painters["events"] = partial(_points, view, x, "event_count", "Event count")
    if len(clock.rows):
        painters["hits"] = partial(totals.draw_counts, view, x)
    if totals.has_energy(view, clock):
        painters["energy"] = partial(totals.draw_energy, view, x)
    return painters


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


def draw_load(view: View, clock: Clock, load: Load, axes: Axes, tint: str = INK) -> None:
    when, values = load_curve(view, clock, load.column, with_gaps=True)
    kept = drawing.thin(values, drawing.ZOOMED_POINTS)
    axes.plot(when[kept], values[kept] * load.unit.per_si, color=tint)
    axes.set_ylabel(load.label)


def _points(view: View, x: Along, column: str, label: str, axes: Axes) -> None:
    drawing.scatter(axes, x.values, view.values(column, x.clock.rows), at(view.cluster, x.clock.rows))
    axes.set_ylabel(label)
