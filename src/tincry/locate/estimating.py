"""The wave speed from the events themselves, where they reach more sensors than their places need."""

import numpy as np
from scipy.optimize import minimize_scalar

from tincry.locate.arrivals import Arrivals
from tincry.locate.damage.sifting import LEAST_SPARE
from tincry.locate.placing import LOCATED, placing
from tincry.locate.solver import solve
from tincry.locate.travel.model import TravelModel
from tincry.locate.travel.speed import SpeedLaw

_EVENTS, _TRIMMED_EVENTS, _TRIMS = 200, 40, 3
_SPEEDS, _NEARBY = np.geomspace(200, 15_000, 40), np.geomspace(0.9, 1 / 0.9, 9)
# Residuals under this share of the time across the array come from a speed that is nearly right.
SOUND = 0.004
_NEARLY_ALL = 0.9


def typical_residual(arrivals: Arrivals, model: TravelModel, spare: int = 1) -> float:
    """The median residual of the events with most hits, or NaN if too few have `spare` hits to spare."""
    return float(_typical_residuals(arrivals, model, spare, np.ones(1))[0])


def _typical_residuals(arrivals: Arrivals, model: TravelModel, spare: int, factors: np.ndarray) -> np.ndarray:
    """With the times stretched by each factor."""
    if len(fullest := _fullest(arrivals, model.dimensions + 1 + spare)) < 3:
        return np.full(len(factors), np.nan)
    every = fullest.stretched(factors)
    return np.median(np.sqrt(solve(every, model).costs / every.hits).reshape(len(factors), -1), axis=1)


def _fullest(arrivals: Arrivals, least: int) -> Arrivals:
    sizes = arrivals.hits
    rows = np.argsort(-sizes, kind="stable")[:_EVENTS]
    return arrivals[rows[sizes[rows] >= max(least, sizes.max(initial=0) - 1)]]


def estimate_speed(arrivals: Arrivals, geometry: TravelModel) -> float | None:
    """The one speed that fits the events best, if it fits them much better than half or twice that does."""
    fullest = _fullest(arrivals, 0)
    speed = _best_speed(fullest, geometry, _SPEEDS)
    if fullest.hits.max(initial=0) <= geometry.dimensions + 1 + LEAST_SPARE:
        return speed
    model = geometry.at_speed(SpeedLaw.of(speed or 1))
    is_near = speed and typical_residual(fullest, model) < SOUND * model.crossing_s
    if is_near and (placing(fullest, model).used.hits == fullest.hits).mean() > _NEARLY_ALL:
        return speed
    return _from_sound_hits(fullest, geometry, speed if is_near else _despite_late_hits(fullest, geometry)) or speed


def _despite_late_hits(arrivals: Arrivals, geometry: TravelModel) -> float:
    """A rough speed, from the hits that are least late."""

    def best_of(speeds: np.ndarray) -> float:
        misfits = _trimmed_misfits(arrivals[:_TRIMMED_EVENTS].stretched(speeds), geometry)
        return float(speeds[np.quantile(misfits.reshape(len(speeds), -1), 0.25, axis=1).argmin()])

    return best_of(best_of(_SPEEDS) * _NEARBY)


def _from_sound_hits(arrivals: Arrivals, geometry: TravelModel, speed: float | None) -> float | None:
    """A rough speed tells which hits are sound, and those give a better one. Most events must fit it."""
    for _ in range(2):
        if not speed:
            return None
        found = placing(arrivals, geometry.at_speed(SpeedLaw.of(speed)))
        if (is_located := (found.table["location"] == LOCATED).to_numpy()).mean() < 0.5:
            return None
        speed = _best_speed(found.used[is_located], geometry, speed * _NEARBY[::2] ** 2)
    return speed


def _trimmed_misfits(paths: Arrivals, geometry: TravelModel) -> np.ndarray:
    """Each event's residual, as a share of its delays, without about the latest third of its hits."""
    for _ in range(_TRIMS):
        residuals, spare = solve(paths, geometry).residuals, paths.hits - geometry.dimensions - 1
        count = np.minimum(-(-paths.hits // 10), spare - LEAST_SPARE)
        paths = paths.without(np.argsort(np.argsort(-residuals, axis=1), axis=1) < count[:, None])
    spread = np.nanstd(paths.times_s, axis=1) + 1e-12
    return np.sqrt(solve(paths, geometry).costs / paths.hits) / spread


def _best_speed(arrivals: Arrivals, geometry: TravelModel, speeds: np.ndarray) -> float | None:
    def misfits(log_speeds: np.ndarray) -> np.ndarray:
        own = np.exp(np.atleast_1d(log_speeds))
        return _typical_residuals(arrivals, geometry, min(geometry.dimensions, 2), own) / own

    scan = misfits(grid := np.log(speeds))
    if np.isnan(scan).any() or not 0 < (best := int(scan.argmin())) < len(grid) - 1:
        return None
    found = minimize_scalar(lambda each: misfits(each)[0], bounds=grid[[best - 1, best + 1]], options={"xatol": 1e-4})
    distinct = misfits(found.x + np.log([0.5, 2])).min() > 2 * found.fun
    return float(np.exp(found.x)) if distinct else None
