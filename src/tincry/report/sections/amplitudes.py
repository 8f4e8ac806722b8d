"""The amplitude distribution, and amplitude against duration."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from tincry.report import drawing
from tincry.report.blocks import Block, Plot
from tincry.report.style import INK, colour
from tincry.report.view import NO_CLUSTER, View

_MOST_BINS = 60


def blocks(view: View) -> Iterator[Block]:
    rows = view.known(view.rows, "amplitude_db")
    if not len(rows):
        return
    pooled = " All recordings are pooled." if len(view.sources) > 1 else ""
    if 0 < len(view.relative_sources) < len(view.sources):
        pooled += " Some have only relative amplitudes, which do not compare with the rest."
    caption = "The distribution of peak amplitudes (left), and the number of hits at or above each (right)."
    yield Plot("amplitude-distribution", caption + pooled, partial(_distribution, view, rows))
    lasting = rows[view.column("duration_s")[rows] > 0]
    if len(lasting) and "segments" not in view.summary:
        caption = (
            "Amplitude against duration. Bursts usually form one rising band; long quiet hits often come "
            "from friction, and short loud ones from electrical noise."
        )
        caption += pooled + drawing.sample_note(len(lasting))
        yield Plot("amplitude-duration", caption, partial(_against_duration, view, lasting))


def _distribution(view: View, rows: np.ndarray, figure: Figure) -> None:
    amplitudes, clusters = view.column("amplitude_db")[rows], view.cluster[rows]
    # Whole decibels, centred on whole numbers: many instruments store no finer, and other bins would alias.
    low, high = math.floor(amplitudes.min() + 0.5), math.floor(amplitudes.max() + 0.5)
    width = math.ceil((high - low + 1) / _MOST_BINS)
    edges = np.arange(low, high + width + 1, width) - 0.5
    present = view.clusters_among(rows)
    [[bars, tail]] = drawing.panels(figure, [1.8], 2, legend=view.legend(present))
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


def _against_duration(view: View, rows: np.ndarray, figure: Figure) -> None:
    rows = rows[drawing.sample(view, rows)]
    [[axes]] = drawing.panels(figure, [2.0], legend=view.legend(view.clusters_among(rows)))
    unit = view.duration_unit
    durations = view.column("duration_s")[rows] * unit.per_si
    drawing.scatter(axes, durations, view.column("amplitude_db")[rows], view.cluster[rows])
    axes.set(xlabel=f"Duration ({unit.name})", ylabel=f"Amplitude ({view.amplitude_unit})")
    drawing.log_scale(axes, "x")
