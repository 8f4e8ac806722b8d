"""Median features of groups of hits: bands against frequency, other features a row each."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tincry.core.quantities import band_hz, feature_name
from tincry.core.words import Unit, noted
from tincry.plot import drawing
from tincry.plot.classes import Classes, most_different
from tincry.plot.drawing import Canvas
from tincry.plot.style import GREY, colour, marker

_MOST_NAMED, _FEWEST_BANDS, _MOST_SHADED = 16, 4, 4


def split_bands(features: Sequence[str]) -> tuple[dict[str, float], list[str]]:
    """The bands with their frequencies, rising, and the other features."""
    bands = {name: hertz for name in features if (hertz := band_hz(name)) is not None}
    if len(bands) < _FEWEST_BANDS or len(set(bands.values())) < len(bands):
        bands = {}
    return dict(sorted(bands.items(), key=lambda band: band[1])), [name for name in features if name not in bands]


def profile_note(features: pd.DataFrame) -> str:
    """What a caption must say of `draw_profiles`."""
    others = len(split_bands(list(features.columns))[1])
    note = " Features are scaled as for clustering, so a profile shows how a group differs from the rest."
    return noted(
        note, {f"Of {others} named features, the {_MOST_NAMED} that differ most are shown.": others > _MOST_NAMED}
    )


def draw_profiles(features: pd.DataFrame, classes: Classes, unit: Unit, figure: Canvas) -> None:
    bands, others = split_bands(list(features.columns))
    named = most_different(features[others], classes.keys, _MOST_NAMED) if others else []
    heights = [1.7] * bool(bands) + [max(1.0, 0.2 * len(named))] * bool(named)
    grid = drawing.panels(figure, heights, gap=0.55, legend=classes.names)
    for place, key in enumerate(classes.names):
        quartiles = features[classes.keys == key].quantile([0.25, 0.5, 0.75])
        if bands:
            frequency = np.array(list(bands.values())) * unit.per_si
            _against_frequency(grid[0][0], frequency, quartiles[list(bands)], key, len(classes.names) <= _MOST_SHADED)
        if named:
            low, middle, high = quartiles[named].to_numpy()
            rows = np.arange(len(named)) + 0.6 * ((place + 0.5) / len(classes.names) - 0.5)
            grid[-1][0].hlines(rows, low, high, color=colour(key), lw=0.8, alpha=0.6)
            grid[-1][0].plot(middle, rows, ls="", marker=marker(key), color=colour(key), ms=4, mew=0)
    if bands:
        grid[0][0].set(xlabel=f"Frequency ({unit.name})", ylabel="Band, scaled")
    if named:
        drawing.label_rows(grid[-1][0], [feature_name(name) for name in named])
        grid[-1][0].hlines(np.arange(1, len(named)) - 0.5, *grid[-1][0].get_xlim(), color=GREY, lw=0.2)
        grid[-1][0].set_xlabel("Scaled value")


def _against_frequency(axes: Axes, frequency: np.ndarray, quartiles: pd.DataFrame, key: int, shaded: bool) -> None:
    low, middle, high = quartiles.to_numpy()
    if shaded:
        axes.fill_between(frequency, low, high, color=colour(key), alpha=0.15, lw=0)
    drawing.cluster_line(axes, frequency, middle, key, "default")
