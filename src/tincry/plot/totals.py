"""Running totals of hits and of energy, as several figures draw them."""

import numpy as np
from matplotlib.axes import Axes

from tincry.core.columns import without_gaps
from tincry.core.errors import InputError
from tincry.plot import drawing
from tincry.plot.abscissa import Along
from tincry.plot.public import require
from tincry.plot.style import INK
from tincry.series.view import Clock, View


def has_energy(view: View, clock: Clock) -> bool:
    return bool((view.values("energy_aj", clock.rows) > 0).any())


def clocks_with(view: View, of: str) -> list[Clock]:
    """Those that have a total `of` hits, or of energy."""
    if of not in ("hits", "energy"):
        raise InputError(f"of = {of!r} should be 'hits' or 'energy'.")
    clocks = [clock for clock in view.clocks if (len(clock.rows) if of == "hits" else has_energy(view, clock))]
    require(clocks, "hits" if of == "hits" else "energies")
    return clocks


def running(view: View, x: Along, of: str) -> tuple[np.ndarray, np.ndarray]:
    """The positions among the clock's hits that draw the total, and its values there."""
    kept = drawing.thin_rising(x.clock.when)
    if of == "hits":
        return np.r_[0, kept], np.r_[0, kept + 1]
    total = np.cumsum(without_gaps(view.values("energy_aj", x.clock.rows)))
    kept = kept[total[kept] > 0]
    return kept, total[kept]


def label_total(view: View, axes: Axes, of: str) -> None:
    """Once it is drawn. Energy is logarithmic, as a final break would hide all that came before."""
    if of == "hits":
        axes.set_ylabel("Cumulative hits")
        drawing.whole_numbers(axes.yaxis)
    else:
        axes.set_ylabel(f"Σ energy ({view.energy_unit})")
        drawing.log_scale(axes, "y")


def draw_energy(view: View, x: Along, axes: Axes, tint: str = INK) -> None:
    kept, total = running(view, x, "energy")
    axes.plot(x.values[kept], total, color=tint, drawstyle=x.drawstyle, marker="o", markevery=[-1], ms=3, mew=0)
    label_total(view, axes, "energy")


def draw_counts(view: View, x: Along, axes: Axes) -> None:
    """Of each cluster, or of all hits where there are no clusters."""
    clock = x.clock
    clusters, starts = view.cluster[clock.rows], view.detail("starts", clock)
    for cluster in view.clusters_among(clock.rows):
        places = np.flatnonzero(clusters == cluster)
        kept = drawing.thin_rising(clock.when[places])
        drawing.cluster_line(axes, x.values[places[np.r_[0, kept]]], np.r_[0, kept + 1], cluster, x.drawstyle)
        own = starts["start_place"][starts["cluster"] == cluster].dropna().astype(int) - 1 if len(starts) else ()
        for start in own:
            drawing.open_marker(axes, x.values[start], int(np.searchsorted(places, start)) + 1, cluster)
    label_total(view, axes, "hits")
