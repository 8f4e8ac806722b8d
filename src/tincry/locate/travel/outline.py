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
from tincry.locate.travel.part import Part
from tincry.locate.travel.speed import ray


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

    @cached_property
    def stops(self) -> np.ndarray:
        """The sensors, and then the corners."""
        return np.vstack([in_three(self.part.within(self.sensors)), self.part.corners])

    @cached_property
    def from_sensors(self) -> np.ndarray:
        """The least time to each of the `stops`."""
        legs = np.where(self.part.sees(self.stops, self.stops), self.law.between(self.stops, self.stops)[0], np.inf)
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
        shape, nodes, places, sees_corners = self.part.mesh
        is_seen = np.hstack([self.part.sees(places, self.stops[: len(self.sensors)]), sees_corners])
        onward = np.ascontiguousarray(self.from_sensors.T)
        times = _quickest(places, self.stops, np.ascontiguousarray(is_seen), onward, self.law.metric, self.law.lobes)
        detours, is_reached = times - self.law.between(places, self.sensors)[0], np.isfinite(times).all(axis=1)
        if not is_reached.all():
            detours[~is_reached] = detours[is_reached][KDTree(nodes[is_reached]).query(nodes[~is_reached])[1]]
        return Grid(self.part.low, self.part.high, detours.reshape(*shape, -1))

    @cached_property
    def _around(self) -> np.ndarray:
        """A little past the outline, so that a source outside it shows as such."""
        reach = 0.1 * np.max(self.part.high - self.part.low)
        return in_three(np.array([self.part.low - reach, self.part.high + reach]))

    def onto(self, points: np.ndarray) -> np.ndarray:
        return points.clip(*self._around)

    def nodes(self, count: int) -> np.ndarray:
        nodes = grid_in(self.part.low, self.part.high, round(count / max(self.part.filled_share, 0.01)))
        return in_three(nodes[self.part.holds(nodes)])

    def off_the_map_m(self, points: np.ndarray) -> np.ndarray:
        return np.linalg.norm(self.part.within(points) - points[:, :2], axis=1)


@kernel
def _quickest(
    places: np.ndarray,
    stops: np.ndarray,
    is_seen: np.ndarray,
    onward: np.ndarray,
    metric: np.ndarray,
    lobes: np.ndarray,
) -> np.ndarray:
    """Places × sensors: the least time by way of a stop that is seen. `onward` has the times from the stops."""
    times = np.full((len(places), onward.shape[1]), np.inf)
    for place in range(len(places)):
        for stop in range(len(stops)):
            if is_seen[place, stop]:
                x, y = places[place, 0] - stops[stop, 0], places[place, 1] - stops[stop, 1]
                leg = ray(x, y, 0.0, metric, lobes)[0]
                for sensor in range(onward.shape[1]):
                    times[place, sensor] = min(times[place, sensor], leg + onward[stop, sensor])
    return times
