"""Each cluster's typical waveform and spectrum."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tincry.report import drawing
from tincry.report.blocks import Block, Plot
from tincry.report.style import colour
from tincry.report.view import View, floats
from tincry.report.words import time_unit, volt_unit

_ROWS = 7
_MOST_CLUSTERS = 21
_CAPTION = "The hit nearest each cluster's centre, on its own vertical scale."
_SPECTRA = " Right: each band's share of the power, as the median over the cluster's hits with the middle half shaded."


def blocks(view: View) -> Iterator[Block]:
    waveforms = view.detail("typical_waveforms")
    if waveforms.empty:
        return
    clusters = sorted(int(cluster) for cluster in waveforms["cluster"].unique())
    if len(clusters) > _MOST_CLUSTERS:
        yield f"The first {_MOST_CLUSTERS} of {len(clusters)} clusters are shown; details/ holds them all."
    caption = _CAPTION + _SPECTRA * (len(view.detail("typical_spectra")) > 0)
    if view.is_one_population:
        caption = caption.replace("each cluster's centre", "the centre of them all").replace("the cluster's", "the")
    for index, group in enumerate(drawing.in_groups(clusters[:_MOST_CLUSTERS], _ROWS)):
        yield Plot(drawing.numbered("typical-signals", index), caption, partial(_draw, view, group))


def _draw(view: View, clusters: Sequence[int], figure: Figure) -> None:
    waveforms, spectra = view.detail("typical_waveforms"), view.detail("typical_spectra")
    times = floats(waveforms, "time_s")
    unit = time_unit(np.ptp(times))
    grid = drawing.panels(figure, [0.85] * len(clusters), 2 if len(spectra) else 1, gap=0.3, title_lines=1)
    for cluster, row in zip(clusters, grid, strict=True):
        own = waveforms[waveforms["cluster"] == cluster]
        volts = floats(own, "volts")
        kept, scale = drawing.thin(volts), volt_unit(volts)
        when = floats(own, "time_s")[kept] * unit.per_si
        row[0].plot(when, volts[kept] * scale.per_si, color=colour(cluster), lw=0.6)
        row[0].update_datalim([(times.min() * unit.per_si, 0), (times.max() * unit.per_si, 0)])
        name = drawing.shortened(view.name(cluster), 60)
        row[0].set(title=f"{name}, hit_id {own['hit_id'].iloc[0]}", ylabel=f"Signal ({scale.name})")
        if len(spectra):
            _spectrum(view, spectra[spectra["cluster"] == cluster], cluster, row[1])
        for axes in row:
            axes.tick_params(labelbottom=row is grid[-1])
    labels = (
        f"Time{' from onset' * ('segments' not in view.summary)} ({unit.name})",
        f"Frequency ({view.frequency_unit.name})",
    )
    for axes, label in zip(grid[-1], labels, strict=False):
        axes.set_xlabel(label)


def _spectrum(view: View, table: pd.DataFrame, cluster: int, axes: Axes) -> None:
    frequency = floats(table, "frequency_hz") * view.frequency_unit.per_si
    low, middle, high = (100 * floats(table, column) for column in ("low", "median", "high"))
    axes.fill_between(frequency, low, high, color=colour(cluster), alpha=0.25, lw=0)
    axes.plot(frequency, middle, color=colour(cluster))
    axes.set(ylabel="Power (%)", ylim=(0, None))
