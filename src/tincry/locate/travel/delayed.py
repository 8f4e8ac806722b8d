"""Any structure, with a delay at each sensor."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from tincry.core.location_summary import WallEntry
from tincry.locate.travel.model import Travel, TravelModel
from tincry.locate.travel.speed import SpeedLaw


@dataclass(frozen=True, eq=False)
class Drift:
    """By how much a calibration's times may be off about some points: little at its breaks, and more far from them."""

    points: np.ndarray
    errors_s: np.ndarray

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.points)


@dataclass(frozen=True, eq=False)
class Delayed(TravelModel):
    """All but the times are those of the `base`."""

    base: TravelModel
    # As the sensor file has it, at a speed of 1.
    geometry: TravelModel
    delays_s: np.ndarray
    # By how much times err at least, where a calibration has shown more than the residuals of an event do.
    least_error_s: float = field(default=0.0, kw_only=True)
    drift: Drift | None = field(default=None, kw_only=True)

    def travel(self, points: np.ndarray) -> Travel:
        times, slopes = self.base.travel(points)
        return Travel(times + self.delays_s, slopes)

    def timing_variance(self, points: np.ndarray) -> np.ndarray:
        if self.drift is None:
            return np.full(len(points), self.least_error_s**2)
        return self.drift.errors_s[self.drift.tree.query(points)[1]].clip(self.least_error_s) ** 2

    def at_speed(self, law: SpeedLaw) -> Self:
        return replace(self, law=law, base=self.base.at_speed(law))

    @cached_property
    def span_m(self) -> float:
        return self.geometry.span_m

    @property
    def kind(self) -> str:
        return self.base.kind

    @property
    def dimensions(self) -> int:
        return self.base.dimensions

    @property
    def has_directions(self) -> bool:
        return self.base.has_directions

    @property
    def wall(self) -> WallEntry:
        return self.base.wall

    @property
    def rings(self) -> Sequence[np.ndarray]:
        return self.base.rings

    def onto(self, points: np.ndarray) -> np.ndarray:
        return self.base.onto(points)

    def nodes(self, count: int) -> np.ndarray:
        return self.base.nodes(count)

    def at_the_limit(self, points: np.ndarray) -> np.ndarray:
        return self.base.at_the_limit(points)

    def off_the_map_m(self, points: np.ndarray) -> np.ndarray:
        return self.base.off_the_map_m(points)

    def paths(self, points: np.ndarray) -> np.ndarray:
        return self.base.paths(points)
