"""A cylinder with a cap on each end. Its axis is the third of the layout."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from tincry.core.location_summary import WallEntry
from tincry.dsp.compiled import kernel
from tincry.locate.layout import Layout
from tincry.locate.travel.grids import Grid
from tincry.locate.travel.model import Travel, TravelModel
from tincry.locate.travel.speed import SpeedLaw

_AROUND, _ALONG = 360, 400
# A flat cap is taken as a dome this deep, as a share of the radius.
_FLAT = 1e-4


class Hull(NamedTuple):
    """A place on it is its way along a meridian, from 0 at the lower pole, and its angle round the axis.

    Each cap is a part of a sphere, and rises `depth_m` beyond its end of the wall.
    """

    radius_m: float
    ends_m: tuple[float, float]
    depth_m: float

    @property
    def dome_m(self) -> float:
        """The radius of a cap's sphere."""
        depth = max(self.depth_m, _FLAT * self.radius_m)
        return (self.radius_m**2 + depth**2) / (2 * depth)

    @property
    def marks(self) -> np.ndarray:
        """The ways to the lower rim, the upper rim and the upper pole."""
        cap = self.dome_m * np.arcsin(min(self.radius_m / self.dome_m, 1))
        return np.cumsum([cap, self.ends_m[1] - self.ends_m[0], cap])

    def meridian(self, ways: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The distance from the axis, the height, and the angle by which the meridian rises."""
        (lower, upper, pole), dome = self.marks, self.dome_m
        tilts, signs = np.minimum(np.minimum(ways, pole - ways), lower) / dome, np.where(ways > lower, 1, -1)
        heights = self.ends_m[0] + (ways - lower).clip(0, upper - lower)
        heights = heights + signs * dome * (np.cos(tilts) - np.cos(lower / dome))
        rises = np.where(ways < lower, tilts, np.where(ways > upper, np.pi - tilts, np.pi / 2))
        return dome * np.sin(tilts), heights, rises

    def points(self, ways: np.ndarray, angles: np.ndarray) -> np.ndarray:
        widths, heights, _ = self.meridian(ways)
        return np.c_[widths * np.cos(angles), widths * np.sin(angles), heights]

    def tangents(self, ways: np.ndarray, angles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The directions along the meridian and around the axis, a row for each place."""
        rises, cos, sin = self.meridian(ways)[2], np.cos(angles), np.sin(angles)
        return np.c_[np.cos(rises) * cos, np.cos(rises) * sin, np.sin(rises)], np.c_[-sin, cos, np.zeros(len(ways))]

    def places(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The nearest to each point."""
        (lower, upper, pole), dome = self.marks, self.dome_m
        widths, heights = np.hypot(points[:, 0], points[:, 1]), points[:, 2]
        beyond = np.maximum(self.ends_m[0] - heights, heights - self.ends_m[1])
        inward = dome * np.cos(lower / dome)
        from_pole = np.minimum(dome * np.arctan2(widths, np.maximum(beyond + inward, 0)), lower)
        on_cap = np.where(heights > np.mean(self.ends_m), pole - from_pole, from_pole)
        on_wall = (lower + heights - self.ends_m[0]).clip(lower, upper)
        gaps = [np.hypot(*np.subtract(self.meridian(each)[:2], (widths, heights))) for each in (on_cap, on_wall)]
        return np.where(gaps[0] < gaps[1], on_cap, on_wall), np.arctan2(points[:, 1], points[:, 0])

    def direct(self, ways: np.ndarray, way: float, turns: np.ndarray) -> np.ndarray:
        """Ways × turns: the path to the place at `way` that stays on the wall or on one cap. Infinite if none does."""
        (lower, upper, _), turns = self.marks, np.abs((turns + np.pi) % (2 * np.pi) - np.pi)
        (widths, heights, _), (width, height, _) = self.meridian(ways[:, None]), self.meridian(np.array(way))
        chords = np.sqrt((widths - width) ** 2 + 4 * widths * width * np.sin(turns / 2) ** 2 + (heights - height) ** 2)
        low, high = np.minimum(ways, way)[:, None], np.maximum(ways, way)[:, None]
        over_cap = 2 * self.dome_m * np.arcsin((chords / (2 * self.dome_m)).clip(0, 1))
        over_wall = np.hypot(high - low, self.radius_m * turns)
        return np.minimum(
            np.where((high <= lower) | (low >= upper), over_cap, np.inf),
            np.where((low >= lower) & (high <= upper), over_wall, np.inf),
        )

    def shortest(self, ways: np.ndarray, way: float, angle: float) -> np.ndarray:
        """Ways × angles from -π on: the shortest path to one place, which may cross either rim or both."""
        turns, rims = 2 * np.pi * np.arange(_AROUND) / _AROUND, self.marks[:2]
        to_rims = self.direct(rims, way, turns - np.pi - angle)
        for _ in range(2):
            to_rims = np.min([_via(self.direct(rims, rim, turns), to_rims[at]) for at, rim in enumerate(rims)], axis=0)
        crossing = (_via(self.direct(ways, rim, turns), to_rims[at]) for at, rim in enumerate(rims))
        return np.min([self.direct(ways, way, turns - np.pi - angle), *crossing], axis=0)


@kernel
def _via(to_rim: np.ndarray, from_rim: np.ndarray) -> np.ndarray:
    """The least sum over the rim's places. `to_rim` goes by the turn between the two."""
    found, twice = np.full(to_rim.shape, np.inf), np.concatenate((from_rim, from_rim))
    for way in range(len(to_rim)):
        for turn in range(len(from_rim)):
            leg, onward, best = to_rim[way, turn], twice[turn:], found[way]
            if leg < np.inf:
                for angle in range(len(best)):
                    best[angle] = min(best[angle], leg + onward[angle])
    return found


@dataclass(frozen=True, eq=False)
class Vessel(TravelModel):
    """Waves take the shortest path, at one speed. `detours` are how much longer that is than the straight line."""

    hull: Hull
    detours: Grid

    kind = "cylinder"

    @classmethod
    def of(cls, layout: Layout, law: SpeedLaw, hull: Hull) -> Self:
        low, high = np.array([0, -np.pi]), np.array([hull.marks[2], np.pi])
        ways, points = np.linspace(0, high[0], _ALONG), hull.points(*Grid.nodes(low, high, (_ALONG, _AROUND + 1)).T)
        paths = np.stack([hull.shortest(ways, *each) for each in zip(*hull.places(layout.places), strict=True)], axis=2)
        paths = np.concatenate([paths, paths[:, :1]], axis=1)
        chords = SpeedLaw.of(1).between(points, layout.places)[0].reshape(paths.shape)
        return cls(layout, law, hull, Grid(low, high, paths - chords))

    @property
    def wall(self) -> WallEntry:
        return self._wall_of(self.hull.radius_m) | WallEntry(
            ends_m=list(self.hull.ends_m), cap_depth_m=self.hull.depth_m
        )

    def travel(self, points: np.ndarray) -> Travel:
        ways, angles = self.hull.places(points)
        widths = self.hull.meridian(ways)[0]
        chords, slopes = SpeedLaw.of(1).between(points, self.sensors)
        detours, by_way, by_angle = self.detours.at(np.c_[ways, angles])
        along, around = (np.ascontiguousarray(each.T)[..., None] for each in self.hull.tangents(ways, angles))
        by_way += (slopes * along).sum(axis=0)
        by_arc = (slopes * around).sum(axis=0) + by_angle / np.maximum(widths, 1e-9)[:, None]
        return Travel((chords + detours) / self.law.slowest, (by_way * along + by_arc * around) / self.law.slowest)

    def onto(self, points: np.ndarray) -> np.ndarray:
        return self.hull.points(*self.hull.places(points))

    def nodes(self, count: int) -> np.ndarray:
        """Rings at even steps, each with as many as its length takes."""
        length = self.hull.marks[2]
        step = np.sqrt(2 * np.pi * self.hull.meridian(np.linspace(0, length, 100))[0].mean() * length / count)
        ways = np.linspace(0, length, 2 * round(length / step) + 1)[1::2]
        counts = np.round(2 * np.pi * self.hull.meridian(ways)[0] / step).clip(3).astype(int)
        angles = np.concatenate([2 * np.pi * np.arange(each) / each for each in counts])
        return self.hull.points(np.repeat(ways, counts), angles)
