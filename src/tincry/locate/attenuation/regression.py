"""Straight-line fits to differences, of which those outside known limits were never seen."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_ndtr, ndtri

_STRAY_DEVIATIONS = 4
# Instruments store amplitudes no finer.
_LEAST_SCATTER_DB = 0.1


class Fit(NamedTuple):
    """`pulls` says how far each row moved each of the `coefficients`."""

    coefficients: np.ndarray
    pulls: np.ndarray

    def covariance(self, groups: np.ndarray) -> np.ndarray:
        """Of the coefficients, where the rows of a group may err together."""
        sums = np.column_stack([np.bincount(groups, each) for each in self.pulls.T])
        count = np.count_nonzero(sums.any(axis=1))
        return sums.T @ sums * count / max(count - 2, 1)


def residuals(design: np.ndarray, values: np.ndarray) -> np.ndarray:
    return values - design @ np.linalg.lstsq(design, values)[0]


def deviation(misses: np.ndarray) -> float:
    """The standard deviation about zero, by the median, which strays do not move."""
    return float(np.median(np.abs(misses)) / ndtri(0.75))


def is_typical(design: np.ndarray, values: np.ndarray) -> np.ndarray:
    """False for rows far off the line, such as those of a stray hit that was taken into an event."""
    misses = residuals(design, values)
    return np.abs(misses) <= _STRAY_DEVIATIONS * max(deviation(misses), _LEAST_SCATTER_DB)


def truncated_fit(design: np.ndarray, values: np.ndarray, low: np.ndarray, high: np.ndarray) -> Fit:
    """The likeliest line with normal scatter, given that a value is seen only between its `low` and `high`."""
    size = np.sqrt(np.mean(design**2, axis=0))
    scaled = design / size

    def likelihood(guess: np.ndarray) -> tuple[float, np.ndarray]:
        """Its logarithm, and each row's slopes of that. The last of `guess` is the logarithm of the scatter."""
        scatter = np.exp(guess[-1])
        miss, below, above = (np.array([values, low, high]) - scaled @ guess[:-1]) / scatter
        # Mirrored into the lower tail, where the normal distribution keeps its digits.
        near, far = log_ndtr(np.minimum(above, -below)), log_ndtr(np.minimum(below, -above))
        log_seen = near + np.log(-np.expm1(far - near))
        at_low, at_high = np.exp(-(np.array([below, above]) ** 2) / 2 - log_seen) / np.sqrt(2 * np.pi)
        by_line, by_scatter = (miss - at_low + at_high) / scatter, miss**2 - 1 - below * at_low + above * at_high
        return np.mean(-(miss**2) / 2 - guess[-1] - log_seen), np.column_stack([scaled * by_line[:, None], by_scatter])

    def cost(guess: np.ndarray) -> tuple[float, np.ndarray]:
        value, slopes = likelihood(guess)
        return -value, -slopes.mean(axis=0)

    start = np.r_[np.linalg.lstsq(scaled, values)[0], np.log(residuals(scaled, values).std() + _LEAST_SCATTER_DB)]
    bounds = [(-np.inf, np.inf)] * len(size) + [(np.log(_LEAST_SCATTER_DB), np.log(100))]
    best = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    step, slope = 1e-5, cost(best)[1]
    curvature = np.array([cost(best + each)[1] - slope for each in step * np.eye(len(best))]) / step
    pulls = likelihood(best)[1] @ np.linalg.pinv(curvature) / len(values)
    return Fit(best[:-1] / size, pulls[:, :-1] / size)


def following_fit(design: np.ndarray, values: np.ndarray, rows: np.ndarray, leading: np.ndarray, lead: Fit) -> Fit:
    """The line of some `rows` of `values`, which were seen only if `leading`, whose line is `lead`, was in its limits.

    Whatever those limits did to the values, they did through its misses, so these are fitted beside the line.
    """
    both = np.column_stack([design, leading - design @ lead.coefficients])[rows]
    inverse = np.linalg.pinv(both)
    found = inverse @ values[rows]
    pulls = found[-1] * lead.pulls
    pulls[rows] += (inverse * (values[rows] - both @ found)).T[:, :-1]
    return Fit(found[:-1], pulls)
