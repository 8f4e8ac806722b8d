"""Events placed, with a radius for each, or marked with the reason why not."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from scipy.optimize import minimize_scalar

from tincry.locate.layout import Layout
from tincry.locate.solver import solve
from tincry.locate.speed import SpeedLaw, in_three

LOCATED, TOO_FEW, AMBIGUOUS, IMPOSSIBLE = "located", "too few hits", "ambiguous", "impossible"
# Cells an axis, and nodes an axis within each, by the number of dimensions.
_GRID = {1: (3, 16), 2: (3, 5), 3: (2, 4)}
# Residuals past this share of the time across the array are no timing error, but another wave or another source.
WORST_RESIDUAL = 0.04
# The timing error where no event has a hit to spare, likewise.
_ASSUMED_ERROR = 0.015
_APART = 0.05
# The pooled timing error counts as this many of an event's own spare hits.
_POOLED_WEIGHT = 8
_SPEED_EVENTS = 200
# The speed and the sensors' places err too, so only a pick that is this many times as vague as the median counts less.
_VAGUE, _LEAST_WEIGHT = 2, 0.1


@dataclass(frozen=True)
class Arrivals:
    """A hit each, sorted by event. `events` count from 0, `sensors` are places in the layout, times are small."""

    events: np.ndarray
    sensors: np.ndarray
    times_s: np.ndarray
    # 1 for a time that is as sure as most, and less for a vaguer one.
    weights: np.ndarray

    def where(self, kept: np.ndarray) -> "Arrivals":
        return Arrivals(self.events[kept], self.sensors[kept], self.times_s[kept], self.weights[kept])

    def of_at_least(self, hits: int) -> "Arrivals":
        return self.where(np.bincount(self.events)[self.events] >= hits)


class Fit(NamedTuple):
    events: np.ndarray
    hits: np.ndarray
    places: np.ndarray
    costs: np.ndarray
    normals: np.ndarray
    rivals: np.ndarray
    residuals: np.ndarray


def weights_of(errors_s: np.ndarray, events: np.ndarray) -> np.ndarray:
    """Against the surest hit of each event. An error that is NaN gives the least weight."""
    errors = pd.Series(errors_s)
    weights = ((_VAGUE * errors.median() / errors) ** 2).clip(_LEAST_WEIGHT, 1).fillna(_LEAST_WEIGHT)
    return (weights / weights.groupby(events).transform("max")).to_numpy(copy=True)


def fit(arrivals: Arrivals, layout: Layout, law: SpeedLaw, margin: float) -> Fit:
    events, starts, hits = np.unique(arrivals.events, return_index=True, return_counts=True)
    bounds, (cells, each) = layout.bounds(margin), _GRID[layout.dimensions]
    corners, within = (np.array(list(product(range(count), repeat=layout.dimensions))) for count in (cells, each))
    nodes = np.array(
        [in_three(bounds[0] + (corner + (within + 0.5) / each) / cells * np.ptp(bounds, axis=0)) for corner in corners]
    )
    hit_arrays = np.r_[starts, len(arrivals.events)], arrivals.sensors, arrivals.times_s, arrivals.weights
    places, costs, normals, rivals, residuals = solve(
        *hit_arrays, in_three(layout.places), law.metric, law.lobes, in_three(bounds), nodes, _APART * layout.span_m
    )
    used = slice(layout.dimensions)
    return Fit(events, hits, places[:, used], costs, normals[:, used, used], rivals, residuals)


def locate(
    arrivals: Arrivals, layout: Layout, law: SpeedLaw, margin: float = 0.3, timing_error_s: float | None = None
) -> tuple[pd.DataFrame, float]:
    """A row an event with `location`, `x_m`, `y_m`, `z_m`, `error_m` and `residual_s`; and the timing error."""
    table = pd.DataFrame({"location": TOO_FEW}, np.unique(arrivals.events))
    needed, crossing_s = layout.dimensions + 1, layout.span_m / law.speeds().mean()
    worst_s = max(WORST_RESIDUAL * crossing_s, 3 * (timing_error_s or 0))
    found = _fit_without_late_hits(arrivals.of_at_least(needed), layout, law, margin, worst_s)
    spare = found.hits - needed
    residual_s = np.sqrt(found.costs / np.maximum(spare, 1))
    checked = (spare > 0) & (residual_s <= worst_s)
    pooled = timing_error_s or _ASSUMED_ERROR * crossing_s
    if timing_error_s is None and spare[checked].sum() >= 10:
        pooled = float(np.sqrt(np.median(found.costs[checked] / stats.chi2.median(spare[checked]))))
        pooled = max(pooled, 1e-4 * crossing_s)
    variances = (_POOLED_WEIGHT * pooled**2 + found.costs) / (_POOLED_WEIGHT + spare)
    error_m = _radius(found.normals, variances, _POOLED_WEIGHT + spare)
    bounds, edge = layout.bounds(margin), 1e-4 * layout.span_m
    outside = ((found.places <= bounds[0] + edge) | (found.places >= bounds[1] - edge)).any(axis=1)
    impossible = (residual_s > worst_s) | (outside & (layout.dimensions > 1))
    impossible |= _skips_nearer_sensors(arrivals, found, layout, law, worst_s)
    ambiguous = outside | (found.rivals - found.costs < 4 * variances) | ~(error_m < layout.span_m / 2)
    location = np.select([impossible, ambiguous], [IMPOSSIBLE, AMBIGUOUS], LOCATED)
    placed = pd.DataFrame(layout.outward(found.places), found.events, ["x_m", "y_m", "z_m"]).assign(error_m=error_m)
    table.loc[found.events, "location"] = location
    table = table.join(placed[location == LOCATED])
    return table.assign(residual_s=pd.Series(np.sqrt(found.costs / found.hits), found.events)), pooled


def typical_residual(arrivals: Arrivals, layout: Layout, law: SpeedLaw, margin: float, spare: int = 1) -> float:
    """The median residual of the events with most hits, or NaN if too few have `spare` hits to spare."""
    sizes = np.bincount(arrivals.events)
    fullest = np.argsort(-sizes, kind="stable")[:_SPEED_EVENTS]
    fullest = fullest[sizes[fullest] >= max(layout.dimensions + 1 + spare, sizes.max(initial=0) - 1)]
    if len(fullest) < 3:
        return np.nan
    found = fit(arrivals.where(np.isin(arrivals.events, fullest)), layout, law, margin)
    return float(np.median(np.sqrt(found.costs / found.hits)))


def estimate_speed(arrivals: Arrivals, layout: Layout, margin: float) -> float | None:
    """The one speed that fits the events best, if it fits them much better than half or twice that does."""

    def misfit(log_speed: float) -> float:
        return typical_residual(arrivals, layout, SpeedLaw.of(np.exp(log_speed)), margin, min(layout.dimensions, 2))

    grid = np.linspace(np.log(200), np.log(15_000), 40)
    scan = np.array([misfit(each) for each in grid])
    if np.isnan(scan).any() or not 0 < (best := int(scan.argmin())) < len(grid) - 1:
        return None
    found = minimize_scalar(misfit, bounds=grid[[best - 1, best + 1]], options={"xatol": 1e-4})
    distinct = min(misfit(found.x + step) for step in np.log([0.5, 2])) > 2 * found.fun
    return float(np.exp(found.x)) if distinct else None


def _fit_without_late_hits(arrivals: Arrivals, layout: Layout, law: SpeedLaw, margin: float, worst_s: float) -> Fit:
    """A far sensor may trigger on a slower wave. Up to two such hits go, while two are left to spare."""
    found = fit(arrivals, layout, law, margin)
    for _ in range(2):
        spare = found.hits - layout.dimensions - 1
        suspect = (spare >= 3) & (found.costs > spare * (worst_s / 2) ** 2)
        if not suspect.any():
            break
        latest = pd.Series(found.residuals).groupby(arrivals.events).idxmax().to_numpy()
        arrivals = arrivals.where(~np.isin(np.arange(len(arrivals.events)), latest[suspect]))
        again = fit(arrivals.where(np.repeat(suspect, found.hits - suspect)), layout, law, margin)
        residuals = np.zeros(len(arrivals.events))
        residuals[np.repeat(suspect, found.hits - suspect)] = again.residuals
        for old, new in zip(found[:-1], again[:-1], strict=True):
            old[suspect] = new
        found = found._replace(residuals=residuals)
    return found


def _skips_nearer_sensors(arrivals: Arrivals, found: Fit, layout: Layout, law: SpeedLaw, slack_s: float) -> np.ndarray:
    """With no hit to spare, any times fit some place. It is false if working sensors nearer to it stayed silent."""
    bare = np.flatnonzero(found.hits == layout.dimensions + 1)
    own, count = arrivals.where(np.isin(arrivals.events, found.events[bare])), len(layout.places)
    heard = np.zeros((len(bare), count), bool)
    heard[np.searchsorted(found.events[bare], own.events), own.sensors] = True
    offsets = found.places[bare, None] - layout.places
    times = law.times(offsets.reshape(-1, layout.dimensions)).reshape(len(bare), count)
    silent = ~heard & (np.bincount(arrivals.sensors, minlength=count) > 0)
    skips = np.zeros(len(found.events), bool)
    skips[bare] = (silent & (times < np.where(heard, times, 0).max(axis=1, initial=0)[:, None] - slack_s)).any(axis=1)
    return skips


def _radius(normals: np.ndarray, variances: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    """The radius that holds 90% of the error ellipse, by Satterthwaite's approximation and with σ uncertain."""
    spreads = variances[:, None] / np.maximum(np.linalg.eigvalsh(normals), 1e-40)
    total = spreads.sum(axis=1)
    # Rounded, there are only a few hundred quantiles to work out.
    pairs, which = np.unique(np.round(total**2 / (spreads**2).sum(axis=1), 1) + 1j * freedom, return_inverse=True)
    return np.sqrt(total * stats.f.ppf(0.9, pairs.real, pairs.imag)[which])
