"""Indices from the strength and the shape of the hits, in their order in time."""

import heapq
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import cumulative_trapezoid


def latest_count(count: ArrayLike, share: float, most: int) -> Any:
    return np.minimum(np.ceil(np.multiply(share, count) - 1e-9), most).astype(int)


def historic_index(
    strengths: ArrayLike, share: float = 0.2, most: int = 100, earlier: tuple[int, float] = (0, 0)
) -> np.ndarray:
    """After each hit, the mean strength of the latest `share` of the hits, `most` at most, over the mean of all.

    >>> historic_index([1, 1, 1, 1, 6]).tolist()
    [1.0, 1.0, 1.0, 1.0, 3.0]
    """
    totals = np.r_[0, np.cumsum(np.asarray(strengths, float))]
    places = np.arange(1, len(totals))
    latest = np.minimum(latest_count(places + earlier[0], share, most), places)
    with np.errstate(invalid="ignore"):
        return (totals[1:] - totals[places - latest]) / latest / ((totals[1:] + earlier[1]) / (places + earlier[0]))


def severity(strengths: ArrayLike, count: int = 20) -> np.ndarray:
    """After each hit, the mean of the `count` greatest strengths so far. NaN until there are so many.

    >>> severity([1, 5, 3, 2], count=2).tolist()
    [nan, 3.0, 4.0, 4.0]
    """
    values = np.asarray(strengths, float)
    gains = np.zeros(len(values))
    if len(values) >= count:
        greatest, gains[:count] = sorted(values[:count].tolist()), values[:count]
        for place, value in enumerate(values[count:].tolist(), count):
            if value > greatest[0]:
                gains[place] = value - heapq.heapreplace(greatest, value)
    return np.where(np.arange(len(values)) < count - 1, np.nan, np.cumsum(gains) / count)


def sentry(
    times_s: ArrayLike, energies_aj: ArrayLike, curve_s: ArrayLike, loads_n: ArrayLike, displacements_m: ArrayLike
) -> np.ndarray:
    """At each hit, ln(the work done on the specimen / the AE energy so far), both in joules. NaN outside the curve."""
    # A machine may count displacement against the load's direction.
    work = np.abs(cumulative_trapezoid(loads_n, displacements_m, initial=0))
    done = np.interp(np.asarray(times_s, float), np.asarray(curve_s, float), work, left=np.nan, right=np.nan)
    emitted = np.nancumsum(np.asarray(energies_aj, float)) * 1e-18
    known = (done > 0) & (emitted > 0)
    return np.log(np.divide(done, emitted, out=np.full(len(done), np.nan), where=known))


def is_tensile(
    ra_s_per_v: ArrayLike, average_frequency_hz: ArrayLike, slope: float, intercept_khz: float = 0
) -> np.ndarray:
    """Whether a hit lies above the line: average frequency (kHz) > `slope` × RA (ms/V) + `intercept_khz`.

    >>> is_tensile([0.001, 0.01], [200e3, 200e3], slope=50).tolist()
    [True, False]
    """
    return np.asarray(average_frequency_hz) / 1e3 > slope * np.asarray(ra_s_per_v) * 1e3 + intercept_khz
