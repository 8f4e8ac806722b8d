"""Indices from the strength and the shape of the hits, in their order in time."""

import heapq
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import cumulative_trapezoid

from tincry.core.rows import blocks


def latest_count(count: ArrayLike, share: float, most: int, fewest: int) -> Any:
    latest = np.maximum(np.ceil(np.multiply(share, count) - 1e-9), np.minimum(fewest, count))
    return np.minimum(latest, most).astype(int)


def historic_index(
    strengths: ArrayLike, share: float = 0.2, most: int = 100, earlier: tuple[int, float] = (0, 0), fewest: int = 1
) -> np.ndarray:
    """Show when hits become stronger than before: the mean strength of the latest hits over the mean of all so far.

    Args:
        strengths: The signal strength or the energy of each hit, in any unit, in their order in time.
        share: The share (0 to 1) of the hits so far that count as the latest. Their number is rounded up.
        most: The most hits that count as the latest.
        earlier: The count and the sum of the strengths that came before those given. A value is then right only
            where `strengths` holds all the latest hits that it needs.
        fewest: The fewest hits that count as the latest, once there are so many.

    Returns:
        The index after each hit, without a unit. It is 1 while the strength stays the same.

    Examples:
        >>> from tincry.indices import historic_index
        >>> historic_index([1, 1, 1, 1, 6]).tolist()
        [1.0, 1.0, 1.0, 1.0, 3.0]
        >>> historic_index([6], earlier=(4, 4.0)).tolist()
        [3.0]
    """
    totals = np.r_[0, np.cumsum(np.asarray(strengths, float))]
    index = np.empty(len(totals) - 1)
    for rows in blocks(len(index)):
        places = np.arange(rows.start, rows.stop) + 1
        latest = np.minimum(latest_count(places + earlier[0], share, most, fewest), places)
        with np.errstate(invalid="ignore"):
            mean = (totals[places] + earlier[1]) / (places + earlier[0])
            index[rows] = (totals[places] - totals[places - latest]) / latest / mean
    return index


def severity(strengths: ArrayLike, count: int = 20) -> np.ndarray:
    """Show how strong the strongest hits have been: the mean of the greatest strengths so far.

    Args:
        strengths: The signal strength or the energy of each hit, in any unit, in their order in time.
        count: How many of the greatest are averaged.

    Returns:
        The severity after each hit, in the unit of `strengths`. NaN until there are `count` hits.

    Examples:
        >>> from tincry.indices import severity
        >>> severity([1, 5, 3, 2], count=2).tolist()
        [nan, 3.0, 4.0, 4.0]
    """
    values = np.asarray(strengths, float)
    gains = np.zeros(len(values))
    if len(values) >= count:
        greatest, gains[:count] = sorted(values[:count].tolist()), values[:count]
        for rows in blocks(len(values) - count):
            rivals = np.flatnonzero(values[count:][rows] > greatest[0]) + rows.start + count
            for place, value in zip(rivals.tolist(), values[rivals].tolist(), strict=True):
                if value > greatest[0]:
                    gains[place] = value - heapq.heapreplace(greatest, value)
    np.cumsum(gains, out=gains)
    gains[: count - 1] = np.nan
    return np.divide(gains, count, out=gains)


def sentry(
    times_s: ArrayLike, energies_aj: ArrayLike, curve_s: ArrayLike, loads_n: ArrayLike, displacements_m: ArrayLike
) -> np.ndarray:
    """Compare the work done on the specimen with the energy that it has emitted: the sentry function.

    Args:
        times_s: The rising times of the hits, in seconds.
        energies_aj: The energy of each hit, in attojoules (1e-18 J).
        curve_s: The rising times of the load curve, in seconds on the same clock.
        loads_n: The load at each time of the curve, in newtons.
        displacements_m: The displacement at each time of the curve, in metres.

    Returns:
        At each hit, ln(the work done / the AE energy so far), both in joules. NaN outside the curve, and where either
            is 0.

    Examples:
        The work is 1 J and the energy is 1 aJ, which gives ln(1e18).

        >>> from tincry.indices import sentry
        >>> sentry([10], [1], curve_s=[0, 10], loads_n=[0, 2000], displacements_m=[0, 0.001]).round(2).tolist()
        [41.45]
    """
    # A machine may count displacement against the load's direction.
    work = np.abs(cumulative_trapezoid(loads_n, displacements_m, initial=0))
    done = np.interp(np.asarray(times_s, float), np.asarray(curve_s, float), work, left=np.nan, right=np.nan)
    emitted = np.nancumsum(np.asarray(energies_aj, float)) * 1e-18
    known = (done > 0) & (emitted > 0)
    return np.log(np.divide(done, emitted, out=np.full(len(done), np.nan), where=known))


def is_tensile(
    ra_s_per_v: ArrayLike, average_frequency_hz: ArrayLike, slope: float, intercept_khz: float = 0
) -> np.ndarray:
    """Tell tensile cracks from shear cracks, by a line on the plot of average frequency against RA value.

    Args:
        ra_s_per_v: The RA value of each hit (rise time over amplitude), in seconds per volt.
        average_frequency_hz: The average frequency of each hit (counts over duration), in hertz.
        slope: The slope of the line, in kHz per ms/V. No slope holds for every test.
        intercept_khz: The height of the line at an RA value of 0, in kHz.

    Returns:
        True for each hit above the line, where average frequency (kHz) > `slope` × RA (ms/V) + `intercept_khz`.

    Examples:
        >>> from tincry.indices import is_tensile
        >>> is_tensile([0.001, 0.01], [200e3, 200e3], slope=50).tolist()
        [True, False]
    """
    return np.asarray(average_frequency_hz) / 1e3 > slope * np.asarray(ra_s_per_v) * 1e3 + intercept_khz
