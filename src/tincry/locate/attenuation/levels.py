"""The levels of hits in decibels, and the limits within which they can be trusted."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from tincry.core.columns import floats
from tincry.hits.table import Hits

# Nearer the threshold, a hit's span leaves out much of its energy.
_OVER_THRESHOLD_DB, _OVER_NOISE_DB, _UNDER_CEILING_DB = 6, 20, 1
_SLOW_WAVE_M_PER_S = 1000
# A band with less of the power holds mostly what leaks from the others.
_LEAST_SHARE = 0.01


class Level(NamedTuple):
    """One measure of each hit, and for a band the noise in it. Both may have any zero."""

    measure: str
    decibels: np.ndarray
    noise_db: np.ndarray | None = None
    low_hz: float = np.nan
    high_hz: float = np.nan


def power_db(values: np.ndarray) -> np.ndarray:
    return 10 * np.log10(np.where(values > 0, values, np.nan))


def with_limits(table: pd.DataFrame) -> pd.DataFrame:
    """Adds `heard_db`, under which a hit goes missing, and the trusted amplitudes from `floor_db` to `ceiling_db`."""
    amplitude, channels = table["amplitude_db"].astype(float), table["channel"]
    # A filter may have cut higher than the threshold.
    weakest, threshold = amplitude.min(), floats(table, "threshold_db")
    floor = np.fmax(np.nan_to_num(threshold, nan=weakest) + _OVER_THRESHOLD_DB, weakest)
    # Without waveforms, clipped hits carry no flag. They are then the loudest.
    clipped = amplitude.where(table["saturated"]).groupby(channels).transform("median")
    return table.assign(
        heard_db=np.fmax(threshold, weakest),
        floor_db=np.fmax(floor, amplitude - floats(table, "snr_db") + _OVER_NOISE_DB),
        ceiling_db=clipped.fillna(amplitude.groupby(channels).transform("max")) - _UNDER_CEILING_DB,
    )


def further_levels(hits: Hits, table: pd.DataFrame) -> Iterator[Level]:
    """Those besides the amplitude, for some rows of the hits."""
    if "energy_aj" in table:
        yield Level("energy", power_db(floats(table, "energy_aj")))
    if "rms_v" not in table or hits.recipe.measure.weight != "power":
        return
    # Whole records, and only long ones: a window that ends before the slow wave comes would take that for loss.
    length_s = floats(table, "record_length_s")
    is_whole = length_s - floats(table, "onset_s") >= floats(table, "distance_m") / _SLOW_WAVE_M_PER_S
    energy = np.where(is_whole, floats(table, "rms_v") ** 2 * length_s, np.nan)
    noise_v = floats(table, "rms_v") * floats(table, "crest_factor") / 10 ** (floats(table, "snr_db") / 20)
    noise_per_hz = noise_v**2 * length_s * 2 / floats(hits.all_waveforms.index.reindex(table.index), "rate_hz")
    for name in table.columns:
        if (band := re.fullmatch(r"partial_power_([\d.]+)_([\d.]+)_khz", name)) and table[name].mean() >= _LEAST_SHARE:
            low, high = (float(each) * 1e3 for each in band.groups())
            yield Level(
                "band", power_db(energy * floats(table, name)), power_db(noise_per_hz * (high - low)), low, high
            )
