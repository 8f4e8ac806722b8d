"""Any structure, with delays that change from place to place as calibration breaks have shown them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.spatial import ConvexHull, KDTree
from scipy.spatial.distance import cdist

from tincry.dsp.compiled import kernel
from tincry.locate.travel.delayed import Delayed
from tincry.locate.travel.grids import Grid
from tincry.locate.travel.model import Travel, in_three

_GRID_NODES, _ERROR_NODES = 40_000, 4000
# In steps between the positions: the map holds this far past the outermost, and this far from the nearest.
_PAST_THE_EDGE, _WIDEST_GAP = 0.2, 2
_NUDGE_M = 1e-6
# A radius is widened because a few residuals tell a variance only roughly. The map's is known far better.
_WITHOUT_DOUBT = 0.85


class Field(NamedTuple):
    """A Gaussian process for each sensor: its delay is the sum of `weights_s` times the likeness to `points`."""

    points: np.ndarray
    # Points × sensors.
    weights_s: np.ndarray
    length_m: float
    # The variance of a time at a point, as a share of the field's.
    noise: float
    # The field's variance about each point, in s².
    variances: np.ndarray


def likeness(distances: np.ndarray, length_m: float) -> np.ndarray:
    """Matérn's of order 3/2, which allows for the kinks at the edge of a shadow."""
    scaled = distances / length_m
    return (1 + scaled) * np.exp(-scaled)


@kernel
def _summed(points: np.ndarray, centres: np.ndarray, weights: np.ndarray, length: float) -> np.ndarray:
    """4 × points × sensors: the field, and its slopes along each axis."""
    found = np.zeros((4, len(points), weights.shape[1]))
    for row in range(len(points)):
        value, by_x, by_y, by_z = found[0, row], found[1, row], found[2, row], found[3, row]
        for centre in range(len(centres)):
            x = points[row, 0] - centres[centre, 0]
            y = points[row, 1] - centres[centre, 1]
            z = points[row, 2] - centres[centre, 2]
            scaled = np.sqrt(x * x + y * y + z * z) / length
            decay = np.exp(-scaled)
            height, slope = (1 + scaled) * decay, -decay / length**2
            for sensor in range(len(value)):
                weight = weights[centre, sensor]
                value[sensor] += height * weight
                by_x[sensor] += slope * x * weight
                by_y[sensor] += slope * y * weight
                by_z[sensor] += slope * z * weight
    return found


@dataclass(frozen=True, eq=False)
class DelayMap(Delayed):
    field: Field

    def travel(self, points: np.ndarray) -> Travel:
        times, slopes = super().travel(points)
        if self.kind == "plane":
            found = self._grid.at(points)
        else:
            found = _summed(np.ascontiguousarray(points), self.field.points, self.field.weights_s, self.field.length_m)
        if self.wall:
            tangents = np.array([self.onto(points + _NUDGE_M * axis) - self.onto(points) for axis in np.eye(3)])
            found[1:] = np.einsum("apb,bps->aps", tangents / _NUDGE_M, found[1:])
        slopes[: len(found) - 1] += found[1:]
        return Travel(times + found[0], slopes)

    @cached_property
    def _grid(self) -> Grid:
        low, high = self.onto(np.array([[-np.inf] * 3, [np.inf] * 3]))[:, :2]
        first, second = Grid.shape_for(low, high, _GRID_NODES)
        field, rows = self.field, in_three(Grid.nodes(low, high, (first, second))).reshape(first, second, 3)
        values = [likeness(cdist(row, field.points), field.length_m) @ field.weights_s for row in rows]
        return Grid(low, high, np.array(values))

    def timing_variance(self, points: np.ndarray) -> np.ndarray:
        nodes, variances = self._variances
        return _WITHOUT_DOUBT * variances[nodes.query(points)[1]]

    @cached_property
    def _variances(self) -> tuple[KDTree, np.ndarray]:
        """At nodes within the map. They are least at the positions, and grow between them."""
        field, nodes = self.field, self.nodes(_ERROR_NODES)
        nodes = np.vstack([nodes[self._off_the_field_m(nodes) == 0], field.points])
        among = likeness(cdist(field.points, field.points), field.length_m) + field.noise * np.eye(len(field.points))
        told = solve_triangular(cholesky(among).T, likeness(cdist(field.points, nodes), field.length_m), lower=True)
        shares = 1 + field.noise - (told**2).sum(axis=0)
        return KDTree(nodes), shares * field.variances[self._positions.query(nodes)[1]]

    def off_the_map_m(self, points: np.ndarray) -> np.ndarray:
        return np.maximum(self.base.off_the_map_m(points), self._off_the_field_m(points))

    def _off_the_field_m(self, points: np.ndarray) -> np.ndarray:
        step = np.median(self._positions.query(self.field.points, [2 * self.dimensions + 1])[0])
        past = np.full(len(points), -np.inf)
        for side in self._sides:
            past = np.maximum(past, (points[:, : len(side) - 1] * side[:-1]).sum(axis=1) + side[-1])
        return np.maximum(past - _PAST_THE_EDGE * step, self._positions.query(points)[0] - _WIDEST_GAP * step).clip(0)

    @cached_property
    def _positions(self) -> KDTree:
        return KDTree(self.field.points)

    @cached_property
    def _sides(self) -> np.ndarray:
        """Of the positions' convex hull: each one's outward normal, and its offset."""
        places = self.field.points[:, : self.layout.dimensions]
        if self.dimensions == 1:
            return np.array([[1, -places.max()], [-1, places.min()]])
        # Joggled, as the positions may all lie in one line or plane.
        return np.unique(ConvexHull(places, qhull_options="QJ").equations.round(4), axis=0)
