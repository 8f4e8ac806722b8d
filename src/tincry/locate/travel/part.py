"""The shape of a flat part: what lies in it, and what can be seen from where. No speed or sensor plays a role."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tincry.dsp.compiled import kernel, plain_step
from tincry.locate.travel.grids import Grid
from tincry.locate.travel.model import grid_in, in_three

_GRID_NODES, _SECTORS = 30_000, 512
# Paths pass a corner at this distance, as a share of the part's size, so that they touch no edge.
_CLEARANCE = 1e-6


class Mesh(NamedTuple):
    """A grid over a part. `places` are the nearest to its `nodes` in the material."""

    shape: tuple[int, int]
    nodes: np.ndarray
    places: np.ndarray
    # Places × corners.
    sees_corners: np.ndarray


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
        inside = np.array([_crossings(places, far, each) % 2 == 1 for each in self._edges_by_ring])
        return inside[0] & ~inside[1:].any(axis=0)

    def sees(self, places: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Places × others: whether no edge lies between the two."""
        return _in_sight(*(np.ascontiguousarray(each[:, :2]) for each in (places, others)), self.edges).T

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

    @cached_property
    def filled_share(self) -> float:
        """Of the box round the outline."""
        return float(self.holds(grid_in(self.low, self.high, _GRID_NODES)).mean())

    @cached_property
    def mesh(self) -> Mesh:
        shape = Grid.shape_for(self.low, self.high, _GRID_NODES)
        places = in_three(self.within(nodes := Grid.nodes(self.low, self.high, shape)))
        return Mesh(shape, nodes, places, np.ascontiguousarray(self.sees(places, self.corners)))


@plain_step
def _crosses(x: float, y: float, u: float, v: float, edges: np.ndarray, edge: int) -> bool:
    """Whether the line from (x, y) to (u, v) does."""
    a, b, c, d = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
    parts_ends = ((u - x) * (b - y) > (v - y) * (a - x)) != ((u - x) * (d - y) > (v - y) * (c - x))
    parts_line = ((c - a) * (y - b) > (d - b) * (x - a)) != ((c - a) * (v - b) > (d - b) * (u - a))
    return parts_ends & parts_line


@kernel
def _crossings(places: np.ndarray, far: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """How many edges the line from each place to `far` crosses."""
    counts = np.zeros(len(places), np.int32)
    for place in range(len(places)):
        for edge in range(len(edges)):
            counts[place] += _crosses(places[place, 0], places[place, 1], far[0], far[1], edges, edge)
    return counts


@plain_step
def _sector(x: float, y: float) -> int:
    """Of a direction. Sectors follow each other anticlockwise, and need no arctangent as they may differ in width."""
    half_turn = 1 - x / (abs(x) + abs(y) + 1e-300)
    return int((half_turn if y >= 0 else 4 - half_turn) * (_SECTORS / 4)) % _SECTORS


@kernel
def _in_sight(places: np.ndarray, others: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Others × places. The edges are sorted by their direction from each other, so a place is tried against few."""
    is_seen = np.ones((len(others), len(places)), np.bool_)
    by_sector, sizes = np.empty((_SECTORS, len(edges)), np.int64), np.empty(_SECTORS, np.int64)
    for other in range(len(others)):
        u, v, sizes[:] = others[other, 0], others[other, 1], 0
        for edge in range(len(edges)):
            a, b, c, d = edges[edge, 0] - u, edges[edge, 1] - v, edges[edge, 2] - u, edges[edge, 3] - v
            first, last = (_sector(a, b), _sector(c, d)) if a * d > b * c else (_sector(c, d), _sector(a, b))
            # One more on either side allows for rounding.
            for step in range(min((last - first) % _SECTORS + 3, _SECTORS)):
                sector = (first - 1 + step) % _SECTORS
                by_sector[sector, sizes[sector]] = edge
                sizes[sector] += 1
        for place in range(len(places)):
            x, y = places[place, 0], places[place, 1]
            sector = _sector(x - u, y - v)
            for rank in range(sizes[sector]):
                if _crosses(x, y, u, v, edges, by_sector[sector, rank]):
                    is_seen[other, place] = False
                    break
    return is_seen
