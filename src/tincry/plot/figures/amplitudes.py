"""The hits' amplitudes."""

import math

import numpy as np

from tincry.core.rows import at
from tincry.plot import drawing
from tincry.plot.drawing import Canvas
from tincry.plot.public import public, require
from tincry.plot.style import INK, colour
from tincry.series.view import NO_CLUSTER, View

__all__ = ["amplitude_distribution", "amplitude_duration"]
_MOST_BINS = 60


@public
def amplitude_distribution(view: View, ax: Canvas) -> None:
    """The distribution of peak amplitudes (dB), and the number of hits at or above each."""
    require(len(rows := view.known(view.rows, "amplitude_db")), "amplitudes")
    amplitudes, clusters = view.values("amplitude_db", rows), at(view.cluster, rows)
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
    return at(rows, (view.values("duration_s", rows) > 0) & ("segments" not in view.summary))


@public
def amplitude_duration(view: View, ax: Canvas) -> None:
    """Each hit's amplitude (dB) against its duration."""
    require(len(rows := lasting_rows(view)), "durations")
    axes = drawing.hit_points(view, ax, 2.0, rows, ("duration_s", view.duration_unit), "Duration")
    drawing.log_scale(axes, "x")
