"""The speed, and each sensor's delay and place, by robust least squares under a weak prior."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tincry.locate.attenuation.regression import deviation
from tincry.locate.calibration.breaks import centred
from tincry.locate.travel.delayed import Delayed
from tincry.locate.travel.model import TravelModel
from tincry.locate.travel.speed import SpeedLaw, law_of
from tincry.locate.travel.straight import Straight

# The prior: a sensor is usually off by a part of its own width, or by what a tape measure errs, and late by this.
_OFF_M, _OFF_SHARE, _LATE_S, _PRIOR_VOTES = 2e-3, 0.003, 1e-6, 2
# A residual or a parameter of so many deviations counts half. Thus one sensor may be far off.
_HALF_WEIGHT = 4
_MOST_STEPS, _LONGEST_STEP, _ENOUGH, _NUDGE = 30, 0.3, 0.01, 1e-4
# No time is taken as surer than this share of the time across the array.
FINEST = 1e-4
# The terms of a speed by direction, by the number of dimensions, and how many times each takes.
_TERMS, _TIMES_PER_TERM = {1: (), 2: (5, 3), 3: (6,)}, 3


class Freedom(NamedTuple):
    """What is fitted. A speed has no `terms` if it was given, one if it is the same all round, and else more."""

    terms: int
    delays: bool = False
    places: bool = False


@dataclass(frozen=True, eq=False)
class Fitted:
    """`residuals_s` are positions × sensors, and `slopes` are those of the model's times by each parameter."""

    geometry: TravelModel
    law: SpeedLaw
    delays_s: np.ndarray
    shifts_m: np.ndarray
    residuals_s: np.ndarray
    slopes: np.ndarray
    weights: np.ndarray
    normal: np.ndarray
    freedom: Freedom
    # By how much a time of weight 1 errs.
    spread_s: float

    @cached_property
    def model(self) -> Delayed:
        return adjusted(self.geometry, self.law, self.delays_s, self.shifts_m)

    @cached_property
    def steps_without(self) -> np.ndarray:
        """Positions × parameters: how the fit changes if that position is left out, by one step of Newton's method."""
        steps = np.empty((len(self.slopes), len(self.normal)))
        for row, (slopes, weights) in enumerate(zip(self.slopes, self.weights, strict=True)):
            pull = slopes.T * weights
            steps[row] = -np.linalg.solve(self.normal - pull @ slopes, pull @ np.nan_to_num(self.residuals_s[row]))
        return steps

    @property
    def changes_s(self) -> np.ndarray:
        """Positions × sensors: how the model's times from a position change if it is left out."""
        return np.einsum("psk,pk->ps", self.slopes, self.steps_without)


def adjusted(geometry: TravelModel, law: SpeedLaw, delays_s: np.ndarray, shifts_m: np.ndarray) -> Delayed:
    base = (geometry.with_sensors_at(geometry.layout.places + shifts_m) if shifts_m.any() else geometry).at_speed(law)
    return Delayed(base.layout, law, base, geometry, delays_s)


class Rays:
    """The paths from some points, for any speed and any places of the sensors."""

    def __init__(self, geometry: TravelModel, points: np.ndarray) -> None:
        self.geometry, self.points, self._plain, self._stretch = geometry, points, geometry, np.ones(1)
        if geometry.rings:
            # Paths round holes take long to find anew, so straight ones of their length stand in for them.
            self._plain = Straight(geometry.layout, geometry.law)
            lengths = (each.travel(points).times_s.clip(1e-6) for each in (geometry, self._plain))
            self._stretch = np.divide(*lengths)[..., None]
        self.offsets = self.moved(np.zeros(geometry.layout.places.shape))

    def moved(self, shifts_m: np.ndarray) -> np.ndarray:
        return self._plain.with_sensors_at(self.geometry.layout.places + shifts_m).paths(self.points) * self._stretch


def slowness_of(rays: Rays, times_s: np.ndarray) -> float:
    """The one that fits best, in s/m. It is not positive where far sensors hear first, or all are as far."""
    heard = np.isfinite(times_s)
    lengths, delays = (centred(each, heard)[heard] for each in (np.linalg.norm(rays.offsets, axis=2), times_s))
    usable = np.abs(lengths) > max(0.2 * np.abs(lengths).max(), 1e-3 * rays.geometry.span_m)
    return float(np.median(delays[usable] / lengths[usable])) if usable.any() else 0.0


def direction_terms(rays: Rays, times_s: np.ndarray) -> int:
    """As many as the geometry has and the times can tell, or 0."""
    free = np.isfinite(times_s).sum() - len(times_s)
    return next((each for each in _TERMS[rays.offsets.shape[2]] if free >= _TIMES_PER_TERM * each), 0)


def speed_fit(rays: Rays, times_s: np.ndarray, trust: np.ndarray) -> Fitted | None:
    """The speed alone, by direction if the times tell that. None if they tell no speed."""
    if (slowness := slowness_of(rays, times_s)) <= 0:
        return None
    return fit(rays, times_s, trust, SpeedLaw.of(1 / slowness), Freedom(direction_terms(rays, times_s) or 1))


def fit(rays: Rays, times_s: np.ndarray, trust: np.ndarray, start: SpeedLaw, freedom: Freedom) -> Fitted:
    """Gauss-Newton with Cauchy's weights. The parameters are in units of their priors."""
    geometry, heard, slowness = rays.geometry, np.isfinite(times_s), 1 / start.speeds().mean()
    count, axes = geometry.layout.places.shape
    off_m, own = max(_OFF_M, _OFF_SHARE * geometry.span_m), np.eye(count)
    cuts = np.cumsum([freedom.terms, count * freedom.delays, count * axes * freedom.places])

    def law_at(terms: np.ndarray) -> SpeedLaw:
        return law_of(terms, slowness, rays.offsets.shape[2]) if len(terms) else start

    values, weights = np.zeros(cuts[-1]), trust
    widths, placing = np.ones(cuts[-1]), slice(cuts[1], None)
    for _ in range(_MOST_STEPS):
        terms, late, off = np.split(values, cuts[:2])
        law, delays = law_at(terms), late * _LATE_S if freedom.delays else np.zeros(count)
        shifts = off.reshape(axes, count).T * off_m if freedom.places else np.zeros((count, axes))
        offsets = rays.moved(shifts) if freedom.places else rays.offsets
        times = law.times(offsets)
        columns = [(law_at(terms + each).times(offsets) - times)[..., None] for each in _NUDGE * np.eye(len(terms))]
        if freedom.delays:
            columns.append(np.broadcast_to(own * _NUDGE * _LATE_S, (*times.shape, count)))
        for axis in np.eye(axes)[: axes * freedom.places]:
            columns.append((law.times(rays.moved(shifts + _NUDGE * off_m * axis)) - times)[..., None] * own)
        residuals = centred(times_s - times - delays, weights)
        spread = max(deviation((residuals * np.sqrt(trust))[heard]), FINEST * geometry.span_m * slowness)
        weights = np.nan_to_num(trust / (1 + trust * (residuals / (_HALF_WEIGHT * spread)) ** 2))
        residuals = centred(residuals, weights)
        slopes = centred(np.concatenate([np.empty((*times.shape, 0)), *columns], axis=2), weights) / _NUDGE
        priors = spread**2 / (widths**2 + (values / _HALF_WEIGHT) ** 2)
        flat = slopes.reshape(times.size, -1)
        pulls = flat.T * weights.ravel()
        normal = pulls @ flat + np.diag(priors)
        step = np.linalg.solve(normal, pulls @ np.nan_to_num(residuals).ravel() - priors * values)
        if np.abs(flat @ step).max() < _ENOUGH * spread:
            break
        if freedom.places:
            # How far sensors are usually off is learnt too, by MacKay's rule, with a few votes for the prior.
            told = (1 - priors * np.diag(np.linalg.inv(normal)))[placing].sum()
            squares = (priors * (widths * (values + step) / spread) ** 2)[placing].sum()
            widths[placing] = np.sqrt((squares + _PRIOR_VOTES) / (told + _PRIOR_VOTES))
        values = values + step / max(1, np.abs(step[: freedom.terms]).max(initial=0) / _LONGEST_STEP)
    return Fitted(geometry, law, delays, shifts, residuals, slopes, weights, normal, freedom, spread)
