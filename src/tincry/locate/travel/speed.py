"""Wave speed by direction."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import least_squares

from tincry.dsp.compiled import fused_step, kernel

_DIRECTIONS = 12


@dataclass(frozen=True)
class SpeedLaw:
    """An elliptical wavefront, as in wood, and in a plane four lobes on it, as in a cross-ply laminate."""

    metric: np.ndarray
    lobes: np.ndarray

    @classmethod
    def of(cls, speed_m_per_s: float | Sequence[float]) -> "SpeedLaw":
        """From one speed, or from speeds in equal steps over half a turn.

        >>> SpeedLaw.of([5000, 1500]).speeds(4).round().tolist()
        [5000.0, 2032.0, 1500.0, 2032.0]
        """
        slowness = 1 / np.atleast_1d(np.asarray(speed_m_per_s, float))
        if len(slowness) <= 2:
            return cls(np.diag(slowness[[0, -1, -1]] ** 2), np.zeros(2))
        steps, scale = _directions(len(slowness)), slowness.mean()
        terms = np.zeros(4 if len(slowness) == 4 else min(len(slowness), 5))
        fitted = least_squares(
            lambda each: law_of(each, scale, 2).times(steps) / slowness - 1, terms, loss="soft_l1", bounds=(-3, 3)
        )
        return law_of(fitted.x, scale, 2)

    def times(self, offsets: np.ndarray) -> np.ndarray:
        """Along vectors of one to three numbers each, in the last axis."""
        axes = [*np.moveaxis(offsets, -1, 0), *[np.zeros(offsets.shape[:-1])] * 2]
        return self.along(*axes[:3])[0]

    def between(self, points: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The times, points × others, and their slopes along each axis."""
        return self.along(*(points[:, axis, None] - others[:, axis] for axis in range(3)))

    def along(self, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        found = _times(*(np.ravel(each).astype(float, copy=False) for each in (x, y, z)), self.metric, self.lobes)
        return found[0].reshape(x.shape), found[1:].reshape(3, *x.shape)

    def speeds(self, count: int = _DIRECTIONS) -> np.ndarray:
        return 1 / self.times(_directions(count))

    @cached_property
    def slowest(self) -> float:
        return float(min(self.speeds().min(), 1 / np.sqrt(np.linalg.eigvalsh(self.metric).max())))


@fused_step
def ray(x: float, y: float, z: float, metric: np.ndarray, lobes: np.ndarray) -> tuple[float, float, float, float]:
    """The time along a vector, √(dᵀ M d) (1 + a cos 4θ + b sin 4θ), and its gradient."""
    mx = metric[0, 0] * x + metric[0, 1] * y + metric[0, 2] * z
    my = metric[1, 0] * x + metric[1, 1] * y + metric[1, 2] * z
    mz = metric[2, 0] * x + metric[2, 1] * y + metric[2, 2] * z
    plain, inverse = np.sqrt(x * mx + y * my + z * mz + 1e-60), 1 / (x * x + y * y + 1e-30)
    cos2, sin2 = (x * x - y * y) * inverse, 2 * x * y * inverse
    cos4, sin4 = cos2 * cos2 - sin2 * sin2, 2 * sin2 * cos2
    factor = 1 + lobes[0] * cos4 + lobes[1] * sin4
    along, turning = factor / plain, 4 * plain * (lobes[1] * cos4 - lobes[0] * sin4) * inverse
    return plain * factor, mx * along - y * turning, my * along + x * turning, mz * along


@kernel
def _times(x: np.ndarray, y: np.ndarray, z: np.ndarray, metric: np.ndarray, lobes: np.ndarray) -> np.ndarray:
    found = np.empty((4, len(x)))
    times, by_x, by_y, by_z = found[0], found[1], found[2], found[3]
    for i in range(len(x)):
        times[i], by_x[i], by_y[i], by_z[i] = ray(x[i], y[i], z[i], metric, lobes)
    return found


def _directions(count: int) -> np.ndarray:
    angles = np.arange(count) * np.pi / count
    return np.c_[np.cos(angles), np.sin(angles)]


def law_of(terms: np.ndarray, slowness: float, dimensions: int) -> SpeedLaw:
    """The terms are the size, the ellipse's other entries and the lobes. A root keeps the metric positive."""
    size, squeeze, shear, first, second, depth = np.append(terms, np.zeros(6 - len(terms)))
    root, lobes = np.diag(np.exp([squeeze, -squeeze, depth])), np.zeros(2)
    root[0, 1] = shear
    if dimensions == 3:
        root[:2, 2] = first, second
    else:
        root[2, 2], lobes = np.exp(-abs(squeeze)), np.tanh([first, second]) / 2
    return SpeedLaw(root.T @ root * (slowness * np.exp(size)) ** 2, lobes)
