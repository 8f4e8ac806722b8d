"""The Felicity and calm ratios of a test that loads and unloads."""

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.signal import find_peaks

# A cycle rises and falls by a share of its own height, and by a smaller one of the whole range: over the noise.
_OWN_SWING, _LEAST_SWING = 0.1, 0.02
# Within this share of a swing from its top or bottom, the load is being held.
_HOLD = 0.02


def load_cycles(times_s: ArrayLike, curve_s: ArrayLike, loads: ArrayLike, onset_hits: int = 5) -> pd.DataFrame:
    """A row for each cycle, from one least load to the next. Compression counts by its magnitude.

    `felicity` is the load at a loading's `onset_hits`-th hit over the highest load of the cycles before, and `calm`
    the hits while unloading over those while loading.
    """
    times, curve_s, loads = np.sort(np.asarray(times_s, float)), np.asarray(curve_s, float), np.asarray(loads, float)
    loads = loads if loads.max() >= -loads.min() else -loads
    peaks, swings = _peaks(loads)
    lows = np.array([start + loads[start : stop + 1].argmin() for start, stop in pairwise([0, *peaks, len(loads) - 1])])
    moments = [_phases(loads, *each) for each in zip(lows[:-1], peaks, lows[1:], strict=True)]
    starts, turns, ends = np.array(moments, int).reshape(-1, 3).T
    began, turned, ended = (np.searchsorted(times, curve_s[each], "right") for each in (starts, turns, ends))
    loading, unloading = turned - began, ended - turned
    onsets = np.where(
        loading >= onset_hits, np.r_[times, np.nan][np.minimum(began + onset_hits - 1, len(times))], np.nan
    )
    table = pd.DataFrame({"cycle": np.arange(1, len(peaks) + 1), "start_s": curve_s[starts], "peak_load": loads[peaks]})
    table = table.assign(onset_load=np.interp(onsets, curve_s, loads), loading_hits=loading, unloading_hits=unloading)
    unloads = (loads[peaks] - loads[lows[1:]] >= swings) & (loading > 0)
    return table.assign(
        felicity=table["onset_load"] / table["peak_load"].cummax().shift(),
        calm=np.divide(unloading, loading, out=np.full(len(peaks), np.nan), where=unloads),
    )


def _peaks(loads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Their places, and the least swing that counts at each."""
    # Closed at the end, so that a last loading that is never undone counts too.
    closed = np.r_[loads, loads.min()]
    swings = np.maximum(_OWN_SWING * (closed - loads.min()), _LEAST_SWING * np.ptp(loads))
    if len(peaks := find_peaks(closed, prominence=swings)[0]):
        # Peaks of equal height do not shade each other, so a ripple on a hold would count as many.
        dips = np.minimum.reduceat(loads, peaks)[:-1]
        peaks = peaks[
            np.r_[
                True, dips <= np.minimum(loads[peaks[:-1]] - swings[peaks[:-1]], loads[peaks[1:]] - swings[peaks[1:]])
            ]
        ]
    return peaks, swings[peaks]


def _phases(loads: np.ndarray, low: int, peak: int, next_low: int) -> tuple[int, int, int]:
    """Where the load leaves its rest, where it leaves the hold at its peak, and where it comes to rest again."""
    rise, fall = loads[low : peak + 1], loads[peak : next_low + 1]
    start = low + np.flatnonzero(rise <= rise[0] + _HOLD * (rise[-1] - rise[0]))[-1]
    turn = peak + np.flatnonzero(fall >= fall[0] - _HOLD * (rise[-1] - rise[0]))[-1]
    return start, turn, max(turn, peak + np.flatnonzero(fall <= fall[-1] + _HOLD * (fall[0] - fall[-1]))[0])
