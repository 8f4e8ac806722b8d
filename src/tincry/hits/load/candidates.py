"""Offsets between the two clocks that may be right, where none is certain. They are offered, and never used."""

from collections.abc import Iterator, Sequence

import numpy as np
import scipy

from tincry.core.words import listed
from tincry.hits.load.breaks import SUDDEN_S, sudden_falls

MOST_CANDIDATES = 3
_BINS = 200
# As shares: of the peak load, a fall that may be heard; of the test's length, offsets that are the same.
_LEAST_FALL, _SAME = 0.02, 0.01
_LEAST_INSIDE = 0.5


def candidate_offsets(
    times: np.ndarray, energies: np.ndarray, curve_s: np.ndarray, loads: np.ndarray, found: Sequence[tuple[float, str]]
) -> list[tuple[float, str]]:
    """Each with its reasons: first those that were `found`, then those with most reasons. `times` rise."""
    if not len(times):
        return list(found[:MOST_CANDIDATES])
    reasons: dict[float, list[str]] = {}
    reach = max(SUDDEN_S, _SAME * np.ptp(curve_s))
    for offset, reason in [*found, *_guesses(times, energies, curve_s, np.abs(loads))]:
        if np.mean((times - offset >= curve_s[0]) & (times - offset <= curve_s[-1] + reach)) >= _LEAST_INSIDE:
            reasons.setdefault(next((each for each in reasons if abs(each - offset) <= reach), offset), []).append(
                reason
            )
    ranked = sorted(reasons, key=lambda offset: (offset not in dict(found), -len(reasons[offset])))
    return [(float(offset), listed(reasons[offset])) for offset in ranked[:MOST_CANDIDATES]]


def _guesses(
    times: np.ndarray, energies: np.ndarray, curve_s: np.ndarray, loads: np.ndarray
) -> Iterator[tuple[float, str]]:
    """The more exact ones first."""
    least, falls = _LEAST_FALL * loads.max(), sudden_falls(curve_s, loads)
    if falls.max() > least and energies.any():
        within = (curve_s >= (start := curve_s[falls.argmax()])) & (curve_s <= start + SUDDEN_S)
        steepest = np.where(within[:-1], np.diff(loads), np.inf).argmin()
        yield times[energies.argmax()] - curve_s[steepest], "the strongest hit at the sharpest fall of the load"
    # A hit or two may follow the test, as the specimen is taken out.
    swarms = np.flatnonzero(times[2:] - times[:-2] <= SUDDEN_S)
    yield times[swarms[-1] + 2 if len(swarms) else -1] - curve_s[-1], "the last hits at the end of the curve"
    step = max(np.ptp(curve_s), np.ptp(times)) / _BINS
    falling = np.maximum(-np.diff(np.interp(np.arange(curve_s[0], curve_s[-1] + step, step), curve_s, loads)), 0)
    if falling.sum() > least:
        counts = np.bincount(((times - times[0]) / step).astype(int))
        lag = scipy.signal.correlation_lags(len(counts), len(falling))[
            scipy.signal.correlate(counts.astype(float), falling).argmax()
        ]
        yield times[0] - curve_s[0] + lag * step, "most hits while the load falls"
    yield 0.0, "both clocks started together"
