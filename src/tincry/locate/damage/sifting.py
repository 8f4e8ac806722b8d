"""Events freed of their slow and stray hits, and what that takes: the timing error, and the slower mode's speed."""

from typing import NamedTuple

import numpy as np
from scipy import special

from tincry.locate.arrivals import Arrivals
from tincry.locate.damage.consensus import FAST, SLOW, STRAY, Timing, consensus
from tincry.locate.solver import Fit, solve
from tincry.locate.travel.model import TravelModel

# With fewer hits to spare, leaving one out makes nearly any times fit.
LEAST_SPARE = 2
# The share of sound events whose residuals look suspect.
_FALSE_ALARMS = 1e-3
# Residuals up to this share of the time across the array may be the model's fault, which no hit should pay for.
_MODEL_ERROR = 0.02
# An unrelated hit agrees if it falls in a span of so many timing errors. Such luck may explain this share of events.
_AGREEING_ERRORS, _SELDOM = 8, 0.1
SAMPLE, _ROUNDS, _SETTLED = 300, 5, 0.15
# A slower mode takes between so many times as long. So many late hits, and such a share, must agree on it so closely.
SLOWINGS, _LEAST_SLOW_HITS, _LEAST_SLOW_SHARE, _CLOSELY = (1.15, 6), 8, 0.3, 1.06


class Sifted(NamedTuple):
    used: Arrivals
    fit: Fit
    is_slow: np.ndarray


def sifted(
    arrivals: Arrivals, fit: Fit, model: TravelModel, timing: Timing, is_sure: np.ndarray | None = None
) -> Sifted:
    """Events that fit badly are fitted anew, to the hits that agree. Slow hits bear a place out, but do not move it."""
    needed, (dropped, is_slow) = model.dimensions + 1, np.zeros((2, *arrivals.weights.shape), bool)
    spare = arrivals.hits - needed
    limits = special.chdtri(np.arange(spare.max(initial=0) + 1), _FALSE_ALARMS)[spare]
    limits *= np.maximum(timing.error_s**2, model.timing_variance(fit.points))
    if timing.slowing == 1:
        limits = np.maximum(limits, spare * (_MODEL_ERROR * model.crossing_s) ** 2)
    if not len(events := np.flatnonzero((spare >= LEAST_SPARE) & (fit.costs > limits))):
        return Sifted(arrivals, fit, is_slow)
    own = arrivals[events]
    sensors = np.broadcast_to(np.arange(len(model.sensors)), own.weights.shape)
    kinds, has_rival = consensus(own.times_s, own.weights, sensors, model, timing)
    holds = is_beyond_chance(own.hits, (kinds == FAST).sum(axis=1), (kinds != STRAY).sum(axis=1), model, timing)
    events, kinds, has_rival = events[holds], kinds[holds], has_rival[holds]
    if is_sure is not None:
        kinds[is_sure[events]] = FAST
    dropped[events], is_slow[events] = kinds != FAST, kinds == SLOW
    used, fit = arrivals.without(dropped), Fit(*map(np.copy, fit))
    for old, new in zip(fit, solve(used[events], model), strict=True):
        old[events] = new
    fit.rivals[events[has_rival]] = fit.costs[events[has_rival]]
    return Sifted(used, fit, is_slow)


def is_beyond_chance(
    hits: np.ndarray, fast: np.ndarray, agreeing: np.ndarray, model: TravelModel, timing: Timing
) -> np.ndarray:
    """Whether so many of these hits would seldom agree on a place if their times had nothing to do with each other."""
    spare, choices = agreeing - model.dimensions - 1, special.comb(hits, agreeing) * special.comb(agreeing, fast)
    by_chance = choices * min(_AGREEING_ERRORS * timing.error_s / model.crossing_s, 1) ** spare.clip(0)
    return (fast > model.dimensions + 1) & (spare >= LEAST_SPARE) & (by_chance < _SELDOM)


def timing_of(
    arrivals: Arrivals,
    fit: Fit,
    model: TravelModel,
    worst_s: float,
    error_s: float | None = None,
    slowing: float | None = None,
) -> Timing:
    """What is not given comes from a sample of the events, which is sifted until its timing error settles."""
    needed = model.dimensions + 1

    def usual_error_s(costs: np.ndarray, spare: np.ndarray) -> float:
        fits = costs <= spare * worst_s**2
        return min(pooled_error_s(costs[fits], spare[fits], model) if fits.any() else np.inf, worst_s / 2)

    events = arrivals.spread(needed + LEAST_SPARE, SAMPLE)
    arrivals, fit = arrivals[events], fit.of(events)
    if (arrivals.hits - needed).sum() < 10:
        return Timing(error_s or worst_s / 4, slowing or 1.0)
    timing = Timing(error_s or usual_error_s(fit.costs, arrivals.hits - needed), slowing or 1.0)
    for _ in range(_ROUNDS):
        used, found, _ = sifted(arrivals, fit, model, before := timing)
        timing = Timing(
            error_s or usual_error_s(found.costs, used.hits - needed),
            slowing or _slowing(arrivals, used, found, model),
        )
        if abs(timing.error_s / before.error_s - 1) < _SETTLED and abs(timing.slowing / before.slowing - 1) < 0.01:
            break
    return timing


def pooled_error_s(costs: np.ndarray, spare: np.ndarray, model: TravelModel) -> float:
    """The timing error of which these squared residuals are typical."""
    usual = special.chdtri(np.arange(spare.max() + 1), 0.5)[spare]
    return max(float(np.sqrt(np.median(costs / usual))), 1e-4 * model.crossing_s)


def _slowing(arrivals: Arrivals, used: Arrivals, fit: Fit, model: TravelModel) -> float:
    """Hits of a slower mode are late in proportion to their paths, and on more than one sensor. Strays are not."""
    travels = model.travel(fit.points).times_s
    origins = np.nanmean(used.times_s - travels, axis=1, keepdims=True)
    ratios = (arrivals.times_s - origins) / np.maximum(travels, 1e-12)
    is_late = (used.weights == 0) & (ratios > SLOWINGS[0]) & (ratios < SLOWINGS[1])
    order = np.argsort(ratios[is_late])
    ratios, sensors = ratios[is_late][order], np.nonzero(is_late)[1][order]
    sizes = np.searchsorted(ratios, ratios * _CLOSELY) - np.arange(len(ratios))
    if sizes.max(initial=0) < max(_LEAST_SLOW_HITS, _LEAST_SLOW_SHARE * len(ratios)):
        return 1.0
    densest = slice(sizes.argmax(), sizes.argmax() + sizes.max())
    return float(np.median(ratios[densest])) if np.bincount(sensors[densest]).max() < 0.7 * sizes.max() else 1.0
