"""The Felicity and calm ratios of a test that loads and unloads."""

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.signal import find_peaks

# A cycle rises and falls by this share of the whole range. A hold within the second share of its peak is loading.
_LEAST_SWING, _HOLD = 0.1, 0.02


def load_cycles(times_s: ArrayLike, curve_s: ArrayLike, loads: ArrayLike, onset_hits: int = 5) -> pd.DataFrame:
    """A row for each cycle, from one least load to the next. Compression counts by its magnitude.

    `felicity` is the load at a loading's `onset_hits`-th hit over the highest load of the cycles before, and `calm`
    the hits while unloading over those while loading.
    """
    times, curve_s, loads = np.sort(np.asarray(times_s, float)), np.asarray(curve_s, float), np.asarray(loads, float)
    loads = loads if loads.max() >= -loads.min() else -loads
    # Closed at both ends, so that a last loading that is never undone counts too.
    swing = _LEAST_SWING * np.ptp(loads)
    peaks = find_peaks(np.r_[loads, loads.min()], prominence=swing)[0] if swing else np.empty(0, int)
    if len(peaks):
        # Peaks of equal height do not shade each other, so a ripple on a hold would count as many.
        dips = np.minimum.reduceat(loads, peaks)[:-1]
        peaks = peaks[np.r_[True, dips <= np.minimum(loads[peaks[:-1]], loads[peaks[1:]]) - swing]]
    bounds = pairwise([0, *peaks, len(loads) - 1])
    lows = np.array([stop - loads[start : stop + 1][::-1].argmin() for start, stop in bounds])
    near_peak = loads[peaks] - _HOLD * (loads[peaks] - loads[lows[:-1]])
    turns = np.array(
        [
            at + np.flatnonzero(loads[at : end + 1] >= near)[-1]
            for at, end, near in zip(peaks, lows[1:], near_peak, strict=True)
        ],
        int,
    )
    began, turned, ended = (np.searchsorted(times, curve_s[each], "right") for each in (lows[:-1], turns, lows[1:]))
    loading, unloading = turned - began, ended - turned
    onsets = np.where(
        loading >= onset_hits, np.r_[times, np.nan][np.minimum(began + onset_hits - 1, len(times))], np.nan
    )
    table = pd.DataFrame(
        {"cycle": np.arange(1, len(peaks) + 1), "start_s": curve_s[lows[:-1]], "peak_load": loads[peaks]}
    )
    table = table.assign(onset_load=np.interp(onsets, curve_s, loads), loading_hits=loading, unloading_hits=unloading)
    unloads = (loads[peaks] - loads[lows[1:]] >= swing) & (loading > 0)
    return table.assign(
        felicity=table["onset_load"] / table["peak_load"].cummax().shift(),
        calm=np.divide(unloading, loading, out=np.full(len(peaks), np.nan), where=unloads),
    )
