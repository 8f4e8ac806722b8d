"""The Felicity and calm ratios of a test that loads and unloads."""

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.signal import find_peaks
from scipy.special import xlogy

# A cycle rises and falls by a share of its own height, and by a smaller one of the whole range: over the noise.
_OWN_SWING, _LEAST_SWING = 0.1, 0.02
# Within this share of a swing from its top or bottom, the load is being held.
_HOLD = 0.02
# A fall by less than half, this many times as fast as the load then returns, is a slip in the grips or a crack.
_SLIP_SPEED = 5
# The log likelihood ratio of a significant rise in the rate. A steady background passes it in about 1 loading of 300.
_SIGNIFICANT, _FEWEST_HITS = 8.0, 5


def load_cycles(
    times_s: ArrayLike, curve_s: ArrayLike, loads: ArrayLike, onset_hits: int | None = None
) -> pd.DataFrame:
    """Find the cycles of a test that loads and unloads, with the Felicity ratio and the calm ratio of each.

    A cycle runs from one least load to the next. Compression counts by its magnitude.

    Args:
        times_s: The time of each hit, in seconds.
        curve_s: The rising times of the load curve, in seconds on the same clock.
        loads: The load at each of those times, in any unit.
        onset_hits: Emission is renewed at this hit of a loading, counted from 1. By default, where it rises
            significantly over the background.

    Returns:
        A row for each cycle, with `cycle` (from 1), `start_s`, `peak_load`, `onset_load` (at which emission is
            renewed), `loading_hits`, `unloading_hits`, `felicity` and `calm`. `felicity` is `onset_load` over the
            highest load of the cycles before. `calm` is the hits in unloading over those in loading. What cannot be
            told is NaN.

    Examples:
        The first cycle reaches 100 N. In the second, emission begins at 80 N.

        >>> from tincry.indices import load_cycles
        >>> curve_s, loads = [0, 10, 20, 30, 40], [0, 100, 0, 200, 0]
        >>> cycles = load_cycles([5, 24, 28, 35], curve_s, loads, onset_hits=1)
        >>> cycles["felicity"].tolist(), cycles["calm"].tolist()
        ([nan, 0.8], [0.0, 0.5])
    """
    times, curve_s, loads = np.sort(np.asarray(times_s, float)), np.asarray(curve_s, float), np.asarray(loads, float)
    loads = loads if loads.max() >= -loads.min() else -loads
    peaks, swings = _peaks(loads)
    is_cycle = np.r_[~_slips(curve_s, loads, peaks), True][: len(peaks)]
    peaks, swings = peaks[is_cycle], swings[is_cycle]
    lows = np.array([start + loads[start : stop + 1].argmin() for start, stop in pairwise([0, *peaks, len(loads) - 1])])
    moments = [_phases(loads, *each) for each in zip(lows[:-1], peaks, lows[1:], strict=True)]
    starts, turns, ends = np.array(moments, int).reshape(-1, 3).T
    began, turned, ended = (np.searchsorted(times, curve_s[each], "right") for each in (starts, turns, ends))
    loading, unloading = turned - began, ended - turned
    onsets = np.full(len(peaks), np.nan)
    if onset_hits:
        onsets[loading >= onset_hits] = times[(began + onset_hits - 1)[loading >= onset_hits]]
    else:
        # The background is heard from the middle of the last unloading on, when its aftershocks have died down.
        quiet_s = np.r_[curve_s[0], (curve_s[turns] + curve_s[ends]) / 2]
        quiet = np.asarray(np.searchsorted(times, quiet_s))
        for cycle in np.flatnonzero(loading >= _FEWEST_HITS):
            own, earliest = times[quiet[cycle] : turned[cycle]], began[cycle] - quiet[cycle]
            onsets[cycle] = _renewed_emission(own, quiet_s[cycle], curve_s[turns[cycle]], earliest)
    table = pd.DataFrame({"cycle": np.arange(1, len(peaks) + 1), "start_s": curve_s[starts], "peak_load": loads[peaks]})
    table = table.assign(onset_load=np.interp(onsets, curve_s, loads), loading_hits=loading, unloading_hits=unloading)
    unloads = (loads[peaks] - loads[lows[1:]] >= swings) & (loading > 0)
    return table.assign(
        felicity=table["onset_load"] / table["peak_load"].cummax().shift(),
        calm=np.divide(unloading, loading, out=np.full(len(peaks), np.nan), where=unloads),
    )


def _renewed_emission(times: np.ndarray, start_s: float, end_s: float, earliest: int) -> float:
    """The hit, from the `earliest` on, at which the rate first steps up significantly. NaN if it does not."""
    onset_s, count = np.nan, len(times)
    # Emission that goes on rising has its greatest step late, so the time before each step is searched again.
    while len(before := np.arange(max(earliest, 0), count - _FEWEST_HITS + 1)):
        shares = np.clip((times[before] - start_s) / (end_s - start_s), 1e-9, 1 - 1e-9)
        ratios = xlogy(before, before / count / shares) + xlogy(count - before, (1 - before / count) / (1 - shares))
        ratios[before >= shares * count] = 0
        if ratios.max() < _SIGNIFICANT:
            break
        count = before[ratios.argmax()]
        onset_s = end_s = times[count]
    return onset_s


def _slips(curve_s: np.ndarray, loads: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """For each peak but the last, whether the load only slipped there."""
    slips = np.zeros(max(len(peaks) - 1, 0), bool)
    dips = np.minimum.reduceat(loads, peaks)[:-1] if len(peaks) else np.empty(0)
    for place in np.flatnonzero(dips > loads[peaks[:-1]] / 2):
        own, when = (each[peaks[place] : peaks[place + 1] + 1] for each in (loads, curve_s))
        low = own.argmin()
        # The middle half of each way, which leaves out any hold.
        levels = own[low] + np.array([0.25, 0.75]) * (min(own[0], own[-1]) - own[low])
        fall_s, rise_s = (
            np.ptp(np.interp(levels, np.maximum.accumulate(own[way]), when[way]))
            for way in (slice(low, None, -1), slice(low, None))
        )
        slips[place] = _SLIP_SPEED * fall_s < rise_s
    return slips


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
