"""Sensors that stand in each other's places, as when two cables were mixed up."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from tincry.locate.calibration.breaks import Breaks, centred
from tincry.locate.calibration.fitting import Rays, speed_fit
from tincry.locate.travel.model import TravelModel

_FEWEST_POSITIONS, _SAMPLED_POSITIONS = 3, 200
# A swapped sensor misses by this share of the time across the array, and so many times less in its right place.
_GROSS, _BETTER = 0.02, 3


def true_places(breaks: Breaks, geometry: TravelModel) -> np.ndarray:
    """For each sensor, the number of the one at whose listed place it stands: its own, unless it was swapped."""
    listed = np.arange(len(geometry.sensors))
    if breaks.count < _FEWEST_POSITIONS:
        return listed
    times, weights = breaks.times_s[:_SAMPLED_POSITIONS], breaks.weights[:_SAMPLED_POSITIONS]
    rays = Rays(geometry, breaks.places[:_SAMPLED_POSITIONS])
    guesses, before = [np.linalg.norm(rays.offsets, axis=2)], np.full(len(listed), np.inf)
    if as_listed := speed_fit(rays, times, weights):
        guesses.append(as_listed.law.times(rays.offsets))
        before = _typical(as_listed.residuals_s)
    for guess in guesses:
        order = _matched(times, guess)
        by_place = np.argsort(order)
        if (order == listed).all() or not (fitted := speed_fit(rays, times[:, by_place], weights[:, by_place])):
            continue
        after, gross_s = _typical(fitted.residuals_s)[order], _GROSS * geometry.span_m / fitted.law.slowest
        # Sensors go back together: a pair, or a longer ring.
        rings = connected_components(coo_array((np.ones(len(order)), (listed, order)), (len(order),) * 2))[1]
        was, now = (np.bincount(rings, each)[rings] / np.bincount(rings)[rings] for each in (before, after))
        is_real = (order != listed) & (was > np.maximum(gross_s, _BETTER * now))
        if is_real.any() and after.sum() < before.sum() and (as_listed or after.max() < gross_s):
            return np.where(is_real, order, listed)
    return listed


def _typical(misses: np.ndarray) -> np.ndarray:
    """The median size down each column, or 0 for an empty one."""
    return np.ma.median(np.ma.masked_invalid(np.abs(misses)), axis=0).filled(0)


def _matched(times_s: np.ndarray, foretold: np.ndarray) -> np.ndarray:
    """The mean and the spread of a break's times do not depend on which sensor is which."""
    heard = np.isfinite(times_s)
    times, foretold = centred(times_s, heard), centred(foretold, heard)
    foretold = foretold * times[heard].std() / max(foretold[heard].std(), 1e-30)
    costs = _typical(times[:, :, None] - foretold[:, None])
    # In doubt, and if it heard nothing, a sensor stays where it is.
    return linear_sum_assignment(costs - 0.1 * times[heard].std() * np.eye(len(costs)))[1]
