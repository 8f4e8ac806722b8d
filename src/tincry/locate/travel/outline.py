"""A flat part with an outline and holes, round which waves must go."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.spatial import KDTree

from tincry.dsp.compiled import kernel
from tincry.locate.travel.grids import Grid
from tincry.locate.travel.model import Travel, TravelModel, grid_in, in_three

_GRID_NODES = 30_000
# Paths pass a corner at this distance, as a share of the part's size, so that they touch no edge.
_CLEARANCE = 1e-6


class Part:
    """`rings` are polygons in the plane: the outline first, and then the holes."""

    def __init__(self, rings: Sequence[np.ndarray]) -> None:
        self.rings = rings
        self._edges_by_ring = [np.c_[each, np.roll(each, -1, axis=0)] for each in rings]
        self.edges = np.concatenate(self._edges_by_ring)
        self.low, self.high = rings[0].min(axis=0), rings[0].max(axis=0)
        self.clearance = _CLEARANCE * float(np.max(self.high - self.low))

    def holds(self, places: np.ndarray) -> np.ndarray:
        """From within a ring, an odd number of its edges lies on the way out. A hole may cut the outline."""
        far = self.edges[:, :2].min(axis=0) - (self.high - self.low) * [0.6180339, 1.4142135]
        places = np.ascontiguousarray(places[:, :2])
        inside = np.array([_crossings(places, far[None], each)[:, 0] % 2 == 1 for each in self._edges_by_ring])
        return inside[0] & ~inside[1:].any(axis=0)

    def sees(self, places: np.ndarray, others: np.ndarray) -> np.ndarray:
        return _crossings(*(np.ascontiguousarray(each[:, :2]) for each in (places, others)), self.edges) == 0

    def within(self, places: np.ndarray) -> np.ndarray:
        """The nearest places in the material, clear of its edges."""
        places = places[:, :2].copy()
        starts, sides = self.edges[:, :2], self.edges[:, 2:] - self.edges[:, :2]
        turns = np.pi / 4 * np.arange(8) + 0.1
        steps = self.clearance * np.c_[np.cos(turns), np.sin(turns)]
        doubtful = np.flatnonzero(~(self.holds(places + steps[0]) & self.holds(places + steps[4])))
        for rows in np.array_split(doubtful, len(doubtful) * len(starts) // 1_000_000 + 1):
            offsets = places[rows, None] - starts
            feet = ((offsets * sides).sum(axis=2) / (sides**2).sum(axis=1)).clip(0, 1)[..., None] * sides
            nearest = (starts + feet)[np.arange(len(rows)), ((offsets - feet) ** 2).sum(axis=2).argmin(axis=1)]
            inward = np.array([self.holds(nearest + each) for each in steps]).T @ steps
            places[rows] = nearest + inward
        return places

    @cached_property
    def corners(self) -> np.ndarray:
        """Those that jut into the material, where paths bend."""
        found = []
        for ring in self.rings:
            sides = (np.roll(ring, shift, axis=0) - ring for shift in (1, -1))
            outward = -sum(each / np.linalg.norm(each, axis=1, keepdims=True) for each in sides)
            lengths = np.linalg.norm(outward, axis=1, keepdims=True)
            found.append((ring + self.clearance * outward / lengths.clip(1e-9))[lengths[:, 0] > 1e-9])
        corners = np.concatenate(found)
        return in_three(corners[self.holds(corners)])


@kernel
def _crossings(places: np.ndarray, others: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Places × others: how many edges the line between the two crosses."""
    counts = np.zeros((len(places), len(others)), np.int32)
    for place in range(len(places)):
        x, y = places[place]
        for other in range(len(others)):
            u, v = others[other]
            for edge in range(len(edges)):
                a, b, c, d = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
                parts_ends = ((u - x) * (b - y) > (v - y) * (a - x)) != ((u - x) * (d - y) > (v - y) * (c - x))
                parts_line = ((c - a) * (y - b) > (d - b) * (x - a)) != ((c - a) * (v - b) > (d - b) * (u - a))
                counts[place, other] += parts_ends and parts_line
    return counts


@dataclass(frozen=True, eq=False)
class Outline(TravelModel):
    """Waves take the quickest path within the part: straight, or from corner to corner."""

    part: Part

    kind, has_directions = "plane", True

    @property
    def rings(self) -> Sequence[np.ndarray]:
        return self.part.rings

    def travel(self, points: np.ndarray) -> Travel:
        times, slopes = self.law.between(points, self.sensors)
        detours = self._detours.at(points)
        slopes[:2] += detours[1:]
        return Travel(times + detours[0], slopes)

    def _legs(self, places: np.ndarray, others: np.ndarray) -> np.ndarray:
        return np.where(self.part.sees(places, others), self.law.between(places, others)[0], np.inf)

    @cached_property
    def stops(self) -> np.ndarray:
        """The sensors, and then the corners."""
        return np.vstack([in_three(self.part.within(self.sensors)), self.part.corners])

    @cached_property
    def from_sensors(self) -> np.ndarray:
        """The least time to each of the `stops`."""
        legs = self._legs(self.stops, self.stops)
        # SciPy takes a time near 0 for no path.
        return (
            shortest_path(legs / (scale := legs[np.isfinite(legs)].max() * 1e-6), indices=range(len(self.sensors)))
            * scale
        )

    @cached_property
    def _detours(self) -> Grid:
        """The time over that of a straight ray."""
        if not len(self.part.corners):
            # Nothing stands in the way, as on a plain rectangle.
            return Grid(self.part.low, self.part.high, np.zeros((2, 2, len(self.sensors))))
        first, second = Grid.shape_for(self.part.low, self.part.high, _GRID_NODES)
        nodes = in_three(Grid.nodes(self.part.low, self.part.high, (first, second)))
        places = in_three(self.part.within(nodes))
        legs = self._legs(places, self.stops)
        times = np.stack([(legs + each).min(axis=1) for each in self.from_sensors], axis=1)
        detours, is_reached = times - self.law.between(places, self.sensors)[0], np.isfinite(times).all(axis=1)
        detours = detours[is_reached][KDTree(nodes[is_reached]).query(nodes)[1]]
        return Grid(self.part.low, self.part.high, detours.reshape(first, second, -1))

    @cached_property
    def _around(self) -> np.ndarray:
        """A little past the outline, so that a source outside it shows as such."""
        reach = 0.1 * np.max(self.part.high - self.part.low)
        return in_three(np.array([self.part.low - reach, self.part.high + reach]))

    def onto(self, points: np.ndarray) -> np.ndarray:
        return points.clip(*self._around)

    def nodes(self, count: int) -> np.ndarray:
        share = self.part.holds(grid_in(self.part.low, self.part.high, _GRID_NODES)).mean()
        nodes = grid_in(self.part.low, self.part.high, round(count / max(share, 0.01)))
        return in_three(nodes[self.part.holds(nodes)])

    def off_the_map_m(self, points: np.ndarray) -> np.ndarray:
        return np.linalg.norm(self.part.within(points) - points[:, :2], axis=1)
