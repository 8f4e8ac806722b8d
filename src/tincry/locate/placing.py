"""Events placed, with a radius for each, or marked with the reason why not."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtri

from tincry.core.columns import XYZ
from tincry.locate.arrivals import Arrivals
from tincry.locate.damage.consensus import Timing
from tincry.locate.damage.sifting import LEAST_SPARE, SAMPLE, pooled_error_s, sifted, timing_of
from tincry.locate.solver import solve
from tincry.locate.travel.model import TravelModel

LOCATED, TOO_FEW, AMBIGUOUS, IMPOSSIBLE, OUTSIDE = "located", "too few hits", "ambiguous", "impossible", "outside"
UNCONFIRMED = "unconfirmed"
# Residuals past this share of the time across the array are no timing error, but another wave or another source.
WORST_RESIDUAL = 0.04
# The timing error where no event has a hit to spare, likewise.
_ASSUMED_ERROR = 0.015
# The pooled timing error counts as this many of an event's own spare hits.
_POOLED_WEIGHT = 8


class Basis(NamedTuple):
    """What all events of a test show: the timing that hits are sifted by, the error left then, and who hears at all."""

    sifting: Timing
    pooled_s: float
    # For each sensor, or for each event and sensor.
    is_working: np.ndarray


class Placing(NamedTuple):
    """`table` has a row an event, with `location`, `x_m`, `y_m`, `z_m`, `error_m` and `residual_s`."""

    table: pd.DataFrame
    timing: Timing
    # In the model's frame, for every event that has enough hits.
    points: np.ndarray
    # The hits that the places rest on, and which of the others came by the slower mode.
    used: Arrivals
    is_slow: np.ndarray
    basis: Basis


def locate(arrivals: Arrivals, model: TravelModel, timing_error_s: float | None = None) -> tuple[pd.DataFrame, float]:
    """The table of a `Placing`, and the timing error."""
    found = placing(arrivals, model, timing_error_s)
    return found.table, found.timing.error_s


def worst_residual_s(model: TravelModel, timing_error_s: float | None = None) -> float:
    return max(WORST_RESIDUAL * model.crossing_s, 3 * (timing_error_s or 0))


def slowing_of(arrivals: Arrivals, model: TravelModel, timing_error_s: float | None = None) -> float:
    """How many times as long a slower mode takes, or 1 if the events show none."""
    some = arrivals[arrivals.spread(model.dimensions + 1 + LEAST_SPARE, SAMPLE)]
    return placing(some, model, timing_error_s).timing.slowing


def placing(
    arrivals: Arrivals,
    model: TravelModel,
    timing_error_s: float | None = None,
    slowing: float | None = None,
    basis: Basis | None = None,
    is_sure: np.ndarray | None = None,
) -> Placing:
    """The timing error and the `slowing` of the slower mode come from the events, unless they or a `basis` are given.

    The times that `is_sure` marks are never sifted out.
    """
    needed, is_working = model.dimensions + 1, basis.is_working if basis else arrivals.weights.sum(axis=0) > 0
    worst_s, events = worst_residual_s(model, timing_error_s), np.flatnonzero(arrivals.hits >= needed)
    found = solve(used := arrivals[events], model)
    timing = basis.sifting if basis else timing_of(used, found, model, worst_s, timing_error_s, slowing)
    used, found, is_slow = sifted(used, found, model, timing, None if is_sure is None else is_sure[events])
    spare = used.hits - needed
    residual_s = np.sqrt(found.costs / np.maximum(spare, 1))
    checked = (spare > 0) & (residual_s <= worst_s)
    pooled = timing_error_s or _ASSUMED_ERROR * model.crossing_s
    if basis:
        pooled = basis.pooled_s
    elif timing_error_s is None and spare[checked].sum() >= 10:
        pooled = pooled_error_s(found.costs[checked], spare[checked], model)
    variances = (_POOLED_WEIGHT * pooled**2 + found.costs) / (_POOLED_WEIGHT + spare)
    variances = np.maximum(variances, model.timing_variance(found.points))
    error_m = radii(found.normals, model.dimensions, variances, _POOLED_WEIGHT + spare)
    at_the_limit = model.at_the_limit(found.points)
    impossible = (residual_s > worst_s) | (at_the_limit & (model.dimensions > 1))
    could_hear = np.broadcast_to(is_working, arrivals.weights.shape)[events[spare == 0]]
    impossible[spare == 0] |= _skips_nearer_sensors(
        used[spare == 0], found.points[spare == 0], could_hear, model, worst_s
    )
    ambiguous = at_the_limit | (found.rivals - found.costs < 4 * variances) | ~(error_m < model.span_m / 2)
    outside = model.off_the_map_m(found.points) > 2 * error_m
    location = np.select([impossible, ambiguous, outside], [IMPOSSIBLE, AMBIGUOUS, OUTSIDE], LOCATED)
    marks, values = np.full(len(arrivals), TOO_FEW, object), np.full((5, len(arrivals)), np.nan)
    marks[events], values[4, events] = location, np.sqrt(found.costs / used.hits)
    values[:4, events] = np.where(location == LOCATED, [*model.outward(found.points).T, error_m], np.nan)
    table = pd.DataFrame(values.T, columns=[*XYZ, "error_m", "residual_s"])
    table.insert(0, "location", pd.Series(marks, dtype="str"))
    dropped, slow = np.zeros((2, *arrivals.weights.shape), bool)
    dropped[events], slow[events] = used.weights == 0, is_slow
    points = np.full((len(arrivals), 3), np.nan)
    points[events] = found.points
    basis = Basis(timing, pooled, is_working)
    return Placing(table, timing._replace(error_s=pooled), points, arrivals.without(dropped), slow, basis)


def _skips_nearer_sensors(
    arrivals: Arrivals, points: np.ndarray, is_working: np.ndarray, model: TravelModel, slack_s: float
) -> np.ndarray:
    """With no hit to spare, any times fit some place. It is false if working sensors nearer to it stayed silent."""
    heard, times = arrivals.weights > 0, model.travel(points).times_s
    farthest = np.where(heard, times, 0).max(axis=1, initial=0, keepdims=True)
    return (~heard & is_working & (times < farthest - slack_s)).any(axis=1)


def radii(normals: np.ndarray, dimensions: int, variances: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    """The radius that holds 90% of the error ellipse, by Satterthwaite's approximation and with σ uncertain."""
    spreads = variances[:, None] / np.maximum(np.linalg.eigvalsh(normals)[:, -dimensions:], 1e-40)
    total = spreads.sum(axis=1)
    # Rounded, there are only a few hundred quantiles to work out.
    which, pairs = pd.factorize(np.round(total**2 / (spreads**2).sum(axis=1), 1) + 1j * freedom)
    return np.sqrt(total * fdtri(pairs.real, pairs.imag, 0.9)[which])
