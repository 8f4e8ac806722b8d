"""`TravelModel`: all that the solver knows of a structure."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial import KDTree

from tincry.core.location_summary import WallEntry
from tincry.locate.layout import Layout
from tincry.locate.travel.speed import SpeedLaw

# So many starting points cover a search, by its number of dimensions.
NODES = {1: 64, 2: 784, 3: 1331}
# A point within this share of the span from where a search ends lies there.
AT_THE_LIMIT = 1e-4


class Travel(NamedTuple):
    """`times_s` is points × sensors. `slopes` is 3 × points × sensors: how a time changes along the structure."""

    times_s: np.ndarray
    slopes: np.ndarray


@dataclass(frozen=True, eq=False)
class TravelModel(ABC):
    """A point is three numbers in the frame of `layout`, on a wall too, so that no seam or pole needs care."""

    layout: Layout
    law: SpeedLaw

    @property
    @abstractmethod
    def kind(self) -> str: ...

    @property
    def dimensions(self) -> int:
        """In how many directions a source is free to lie."""
        return 2

    @property
    def has_directions(self) -> bool:
        """Whether the speed may be given by direction."""
        return False

    @abstractmethod
    def travel(self, points: np.ndarray) -> Travel: ...

    @abstractmethod
    def onto(self, points: np.ndarray) -> np.ndarray:
        """The nearest points at which a source is sought."""

    @abstractmethod
    def nodes(self, count: int) -> np.ndarray:
        """About so many points, spread evenly over the search."""

    def at_the_limit(self, points: np.ndarray) -> np.ndarray:
        """Whether the search ends there, though the structure may go on."""
        return np.zeros(len(points), bool)

    def off_the_map_m(self, points: np.ndarray) -> np.ndarray:
        """How far each lies from where the model holds."""
        return np.zeros(len(points))

    def timing_variance(self, points: np.ndarray) -> np.ndarray:
        """The least by which a time from each errs, in s², where the model knows that."""
        return np.zeros(len(points))

    def paths(self, points: np.ndarray) -> np.ndarray:
        """Points × sensors × directions, in metres, to calibrate the speed on. A curved path has only its length."""
        return self.at_speed(SpeedLaw.of(1)).travel(points).times_s[..., None]

    @property
    def wall(self) -> WallEntry:
        """What a map needs to draw a curved wall."""
        return {}

    @property
    def rings(self) -> Sequence[np.ndarray]:
        """The x and y of a flat part's outline, and then of its holes."""
        return ()

    def _wall_of(self, radius_m: float) -> WallEntry:
        return WallEntry(origin_m=self.layout.origin.tolist(), axes=self.layout.axes.tolist(), radius_m=radius_m)

    def at_speed(self, law: SpeedLaw) -> Self:
        return replace(self, law=law)

    def with_sensors_at(self, places: np.ndarray) -> Self:
        """For small moves, in the frame of the layout. Sensors stay on a wall."""
        return replace(self, layout=replace(self.layout, places=self.onto(places) if self.wall else places))

    def inward(self, xyz: np.ndarray) -> np.ndarray:
        return in_three(self.layout.inward(xyz))

    def outward(self, points: np.ndarray) -> np.ndarray:
        return self.layout.outward(points[:, : self.layout.dimensions])

    @cached_property
    def sensors(self) -> np.ndarray:
        return in_three(self.layout.places)

    @cached_property
    def span_m(self) -> float:
        """The longest path between two sensors."""
        return float(np.linalg.norm(self.paths(self.sensors), axis=2).max())

    @property
    def crossing_s(self) -> float:
        return self.span_m / float(self.law.speeds().mean())

    @cached_property
    def search(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The starting points, each sensor's times from them, and each one's nearest neighbours."""
        nodes = self.nodes(NODES[self.dimensions])
        neighbours = KDTree(nodes).query(nodes, 2 * self.dimensions + 1)[1][:, 1:]
        return nodes, np.ascontiguousarray(self.travel(nodes).times_s.T), np.ascontiguousarray(neighbours)


def in_three(rows: np.ndarray) -> np.ndarray:
    points = np.zeros((len(rows), 3))
    points[:, : rows.shape[1]] = rows
    return points


def grid_in(low: np.ndarray, high: np.ndarray, count: int) -> np.ndarray:
    """The middles of about so many cells, as near to square as three or more along each side allow."""
    sides = high - low
    counts = np.round(sides / (sides.prod() / count) ** (1 / len(sides))).clip(3, count // 3 ** (len(sides) - 1))
    steps = [
        start + (np.arange(each) + 0.5) / each * side for start, side, each in zip(low, sides, counts, strict=True)
    ]
    return np.stack(np.meshgrid(*steps, indexing="ij"), axis=-1).reshape(-1, len(sides))
