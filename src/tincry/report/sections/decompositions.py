"""Each cluster's typical scalogram, and the IMFs and DWT bands of one typical signal."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tincry.report import drawing
from tincry.report.blocks import Block, Plot, Table
from tincry.report.style import GREY, INK, colour
from tincry.report.view import View, floats
from tincry.report.words import number, percent, time_unit, volt_unit

_ACROSS, _MOST_CLUSTERS, _MOST_PARTS = 3, 12, 13
_RANGE_DB = 40


def blocks(view: View) -> Iterator[Block]:
    if len(scalograms := view.detail("typical_scalograms")):
        each = (
            "the median of the hits nearest its centre"
            if scalograms["hits"].max() > 1
            else "the hit nearest its centre"
        )
        caption = (
            f"The wavelet scalogram of each cluster: {each}. Yellow is the peak, dark blue {_RANGE_DB} dB below it."
        )
        clusters = sorted(scalograms["cluster"].unique())[:_MOST_CLUSTERS]
        yield Plot("scalograms", caption, partial(_scalograms, view, clusters))
    if len(imfs := view.detail("imfs")):
        measures = view.detail("imf_measures")
        caption = f"The intrinsic mode functions (IMFs) of hit {imfs['hit_id'].iloc[0]}. Grey ones were not used."
        unused = [*measures["part"][~measures["kept"]], "residue"]
        yield Plot("imfs", caption, partial(_parts, imfs, {}, unused))
        yield _imf_table(view, measures)
    if len(bands := view.detail("dwt_bands")):
        unit = view.frequency_unit
        ranges = {
            row.part: f"{number(row.low_hz * unit.per_si)} to {unit.show(row.high_hz)}"
            for row in view.detail("dwt_edges").itertuples()
        }
        caption = f"The discrete wavelet bands of hit {bands['hit_id'].iloc[0]}: details (d) and the approximation (a)."
        yield Plot("dwt-bands", caption, partial(_parts, bands, ranges, []))


def _scalograms(view: View, clusters: Sequence[int], figure: Figure) -> None:
    table = view.detail("typical_scalograms")
    for cluster, axes in zip(clusters, drawing.gallery(figure, len(clusters), _ACROSS, 1.5), strict=True):
        image = table[table["cluster"] == cluster].pivot(index="frequency_hz", columns="time_s", values="magnitude")
        drawing.time_frequency(view, axes, 20 * np.log10(image.clip(lower=1e-6)), "cividis", -_RANGE_DB, 0)
        axes.set_title(drawing.shortened(view.name(cluster), 30))


def _parts(table: pd.DataFrame, notes: dict[str, str], unused: list[str], figure: Figure) -> None:
    names = list(table["part"].unique())[:_MOST_PARTS]
    unit, scale = time_unit(table["time_s"].max()), volt_unit(floats(table, "volts"))
    grid = drawing.panels(figure, [0.36] * len(names), gap=0.24, title_lines=1)
    for name, [axes] in zip(names, grid, strict=True):
        own = table[table["part"] == name]
        kept, tint = (
            drawing.thin(floats(own, "volts")),
            GREY if name in unused else INK if name == "signal" else colour(1),
        )
        axes.plot(
            floats(own, "time_s")[kept] * unit.per_si, floats(own, "volts")[kept] * scale.per_si, color=tint, lw=0.5
        )
        axes.set(title=f"{name}, {notes[name]}" if name in notes else name, ylabel=scale.name)
        _share_time(axes, table["time_s"].max() * unit.per_si, axes is grid[-1][0])
    grid[-1][0].set_xlabel(f"Time ({unit.name})")


def _share_time(axes: Axes, end: float, labelled: bool) -> None:
    axes.set_xlim(0, end or 1)
    axes.locator_params(axis="y", nbins=2)
    axes.tick_params(labelbottom=labelled)


def _imf_table(view: View, measures: pd.DataFrame) -> Table:
    unit = view.frequency_unit
    rows = [
        [
            row.part,
            "yes" if row.kept else "no",
            percent(row.energy_share),
            number(row.kurtosis),
            number(row.frequency_hz * unit.per_si),
        ]
        for row in measures.itertuples()
    ]
    header = ["IMF", "Used", "Share of energy", "Kurtosis", f"Mean frequency ({unit.name})"]
    return Table("The same IMFs in numbers. Kurtosis is 3 for steady noise, and higher for bursts.", header, rows, 2)
