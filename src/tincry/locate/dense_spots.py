"""Places where events lie much closer together than around them.

Circles of many sizes are tried. Each is compared with the ring around it, so that neither the specimen's extent nor
an even density over all of it need be known. Distances are straight, which makes a seam no border.
"""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.special import bdtrc, rel_entr

from tincry.locate.surface import Surface
from tincry.locate.travel.part import Part

FEWEST_EVENTS, LEAST_CONTRAST = 10, 3
# The ring reaches to so many radii.
_RING = 3
# An edge that we do not know of empties about half of a ring, so chance is judged against twice the ring's density.
_EDGE_CONTRAST, _FALSE_ALARMS = 2, 0.05
# Radii, as shares of the specimen's size.
_SMALLEST, _LARGEST, _STEP = 1 / 500, 1 / 5, np.sqrt(2)
# For each radius, the fullest cells that are tried.
_MOST_TRIED = 500
# A larger circle takes the place of a smaller one if its evidence is so many times as strong.
_GAIN = 1.05
_SEEDS = 2000


class Spot(NamedTuple):
    """`members` are positions among the events. `radius_m` holds nine in ten of them."""

    centre: np.ndarray
    radius_m: float
    members: np.ndarray


class _Circle(NamedTuple):
    centre: np.ndarray
    radius_m: float
    evidence: float


class Ground:
    """Where events may lie: on a wall, or else within the box round the `known` points, less a part's holes."""

    def __init__(
        self, known: np.ndarray, dimensions: int, surface: Surface | None = None, rings: Sequence[np.ndarray] = ()
    ) -> None:
        self.surface, self.part = surface, Part(rings) if rings else None
        self.size_m = float(np.linalg.norm(np.ptp(known, axis=0)))
        # The user's own axes, unless the specimen lies aslant: whichever gives the smaller box.
        principal = np.linalg.eigh(np.cov(known.T))[1].T[::-1][:dimensions]
        own = np.eye(3)[np.argsort(-np.ptp(known, axis=0))[:dimensions]]
        is_own = np.ptp(known @ own.T, axis=0).prod() <= np.ptp(known @ principal.T, axis=0).prod()
        self._axes = own if is_own and np.sum(np.ptp(known, axis=0) > 1e-9) == dimensions else principal
        self._box = np.array(surface.reach_m(known))[:, None] if surface else self._along(known)
        self._box = np.array([self._box.min(axis=0), self._box.max(axis=0)])

    def _along(self, xyz: np.ndarray) -> np.ndarray:
        return self.surface.unrolled(xyz)[0][:, None] if self.surface else xyz @ self._axes.T

    def share(self, centres: np.ndarray, radius_m: float) -> np.ndarray:
        """Of the room in a circle and its ring together, the share that is the circle's."""
        return self._room(centres, radius_m) / self._room(centres, _RING * radius_m)

    def share_in_part(self, centres: np.ndarray, radius_m: float) -> np.ndarray:
        """Likewise, but slowly, and of the room within a part's outline. Without one it is 0."""
        if not self.part:
            return np.zeros(len(centres))
        # A sunflower's seeds cover a disc evenly, and line up with no edge.
        lengths = _RING * np.sqrt((np.arange(_SEEDS) + 0.5) / _SEEDS)
        seeds = lengths * np.exp(1j * np.pi * (3 - np.sqrt(5)) * np.arange(_SEEDS))
        places = centres[:, None, :2] + radius_m * np.c_[seeds.real, seeds.imag]
        held = self.part.holds(places.reshape(-1, 2)).reshape(-1, _SEEDS)
        return held[:, lengths <= 1].sum(axis=1) / held.sum(axis=1).clip(1)

    def _room(self, centres: np.ndarray, radius_m: float) -> np.ndarray:
        """But for a constant factor."""
        if self.surface and self.surface.kind == "sphere":
            return np.full(len(centres), min(radius_m, 2 * self.surface.radius_m) ** 2)
        along = self._along(centres)
        sides = (along + radius_m).clip(*self._box) - (along - radius_m).clip(*self._box)
        around = np.arcsin(min(radius_m / (2 * self.surface.radius_m), 1)) if self.surface else 1
        return sides.clip(1e-12).prod(axis=1) * around

    def onto(self, xyz: np.ndarray) -> np.ndarray:
        return self.surface.rolled(*self.surface.unrolled(xyz)) if self.surface else xyz


def dense_spots(xyz: np.ndarray, errors_m: np.ndarray, ground: Ground) -> list[Spot]:
    """The fullest first. An event speaks for a circle only if its error is no larger than the circle."""
    if len(xyz) < FEWEST_EVENTS:
        return []
    everyone, errors_m, circles = _tree(xyz), np.nan_to_num(errors_m), list[_Circle]()
    smallest = max(np.partition(errors_m, FEWEST_EVENTS - 1)[FEWEST_EVENTS - 1], _SMALLEST * ground.size_m)
    largest = _LARGEST * ground.size_m
    radii = largest / _STEP ** np.arange(np.log(largest / smallest) / np.log(_STEP))[::-1]
    for radius in radii:
        for circle in _dense_circles(everyone, errors_m <= radius, radius, ground, _FALSE_ALARMS / len(radii)):
            _admit(circle, circles)
    spots = []
    for members in _members(sorted(circles, key=lambda each: -each.evidence), everyone, errors_m):
        weights = 1 / errors_m[members].clip(max(np.median(errors_m[members]), 1e-9)) ** 2
        middle = np.average(xyz[members], axis=0, weights=weights)
        centre, gaps = ground.onto(middle[None])[0], np.linalg.norm(xyz[members] - middle, axis=1)
        # The middle of a ring, round a pipe or a hole, is no part of it.
        centre = xyz[members[gaps.argmin()]] if gaps.min() > np.median(gaps) / 2 else centre
        spots.append(Spot(centre, float(np.quantile(np.linalg.norm(xyz[members] - centre, axis=1), 0.9)), members))
    return sorted(spots, key=lambda spot: -len(spot.members))


def _tree(xyz: np.ndarray) -> KDTree:
    return KDTree(xyz, 32, balanced_tree=False)


def _dense_circles(
    everyone: KDTree, is_sure: np.ndarray, radius_m: float, ground: Ground, false_alarms: float
) -> Iterator[_Circle]:
    """Of one size, the clearest first."""
    centres, places = _peaks(everyone.data[is_sure], radius_m)
    near = everyone.query_ball_point(centres, radius_m, return_length=True)
    centres, near = centres[near >= FEWEST_EVENTS], near[near >= FEWEST_EVENTS]
    if not len(centres):
        return
    # Vague events count in the ring. Otherwise the middle of the array, where errors are small, would seem dense.
    around = everyone.query_ball_point(centres, _RING * radius_m, return_length=True) - near
    within = near - _tree(everyone.data[~is_sure]).query_ball_point(centres, radius_m, return_length=True)
    shares, level = ground.share(centres, radius_m), false_alarms / places
    likely = _evidence(within, around, shares, level) > 0
    shares[likely] = np.maximum(shares[likely], ground.share_in_part(centres[likely], radius_m))
    evidence = _evidence(within, around, shares, level)
    for each in sorted(np.flatnonzero(evidence), key=lambda each: -evidence[each]):
        yield _Circle(centres[each], radius_m, evidence[each])


def _evidence(within: np.ndarray, around: np.ndarray, shares: np.ndarray, level: float) -> np.ndarray:
    """The binomial log-likelihood ratio of each circle, or 0 if it is not dense at this level of significance."""
    total, by_chance = within + around, _EDGE_CONTRAST * shares / (_EDGE_CONTRAST * shares + 1 - shares)
    is_dense = (within >= FEWEST_EVENTS) & (within * (1 - shares) >= LEAST_CONTRAST * around * shares)
    is_dense &= bdtrc(within - 1, total, by_chance) < level
    return np.where(is_dense, rel_entr(within, total * by_chance) + rel_entr(around, total * (1 - by_chance)), 0)


def _cells(xyz: np.ndarray, side_m: float) -> tuple[np.ndarray, np.ndarray, KDTree]:
    """Each event's cell, each cell's number of events, and a tree of their middles."""
    cells = pd.factorize(((xyz - xyz.min(axis=0)) / side_m).astype(np.int64) @ [1, 1 << 20, 1 << 40])[0]
    counts = np.bincount(cells)
    return cells, counts, _tree(np.stack([np.bincount(cells, each) for each in xyz.T], axis=1) / counts[:, None])


def _peaks(xyz: np.ndarray, radius_m: float) -> tuple[np.ndarray, int]:
    """The fullest cells, each moved to the middle of the events near it; and how many cells have events."""
    _, counts, tree = _cells(xyz, radius_m)
    middles = tree.data
    fullest = np.argsort(-counts, kind="stable")[:_MOST_TRIED]
    centres = middles[fullest[counts[fullest] > 2]]
    # The tree answers with one past the last where it finds too few.
    padded, weights = np.vstack([middles, np.zeros(3)]), np.r_[counts, 0]
    for _ in range(2):
        near = tree.query(centres, 8, distance_upper_bound=radius_m)[1]
        centres = (padded[near] * weights[near, None]).sum(axis=1) / weights[near].sum(axis=1, keepdims=True)
    return centres, len(counts)


def _admit(new: _Circle, circles: list[_Circle]) -> None:
    """Small circles come first, and one grows only while it meets no other. So close neighbours stay apart."""
    gaps = np.linalg.norm(np.reshape([each.centre for each in circles], (-1, 3)) - new.centre, axis=1)
    met = np.flatnonzero(gaps < new.radius_m + np.array([each.radius_m for each in circles]))
    if not len(met):
        circles.append(new)
    elif len(met) == 1 and gaps[met[0]] < new.radius_m and new.evidence > _GAIN * circles[met[0]].evidence:
        circles[met[0]] = new


def _members(circles: list[_Circle], everyone: KDTree, errors_m: np.ndarray) -> list[np.ndarray]:
    """The events of each spot. A circle that lies mostly in an earlier spot adds to that."""
    owners, cells_of = np.full(len(errors_m), -1), cache(partial(_cells, everyone.data))
    for number, circle in enumerate(circles):
        within = np.array(everyone.query_ball_point(circle.centre, circle.radius_m))
        owner = int(np.bincount(owners[within] + 1).argmax()) - 1
        if owner < 0:
            cells, _, middles = cells_of(circle.radius_m / 2)
            is_reached = _reached(circle, len(within) / 2, middles, everyone)
            # An earlier spot on its way is the same crack, unless it is much denser.
            for earlier in np.setdiff1d(owners[is_reached[cells]], -1):
                there = everyone.query_ball_point(circles[earlier].centre, circle.radius_m, return_length=True)
                if there <= 2 * len(within):
                    owners[owners == earlier] = number
            owner, within = number, np.r_[within, np.flatnonzero(is_reached[cells])]
        owners[within[(owners[within] < 0) & (errors_m[within] <= _RING * circle.radius_m)]] = owner
    numbers, sizes = np.unique(owners[owners >= 0], return_counts=True)
    return [np.flatnonzero(owners == each) for each in numbers[sizes >= FEWEST_EVENTS]]


def _reached(circle: _Circle, fewest: float, middles: KDTree, everyone: KDTree) -> np.ndarray:
    """The cells to which the circle can slide while it holds so many events, as it can along a crack."""
    (is_tried, is_reached), front = np.zeros((2, middles.n), bool), circle.centre[None]
    while len(front):
        near = np.unique(np.concatenate(middles.query_ball_point(front, circle.radius_m))).astype(int)
        near = near[~is_tried[near]]
        is_tried[near] = True
        is_reached[near] = everyone.query_ball_point(middles.data[near], circle.radius_m, return_length=True) >= fewest
        front = middles.data[near[is_reached[near]]]
    return is_reached
