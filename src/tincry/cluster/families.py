"""The same kinds of source in groups whose paths differ, such as places or mountings.

Taking off each group's mean would assume the same mix everywhere. Instead each group is parted at its own plain gaps,
into families, and those are matched across the groups.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from tincry.cluster.methods.spectral import Spectral
from tincry.cluster.settings import LEAST_PER_CLUSTER
from tincry.evidence.separation import separation
from tincry.prepare.joining import means_by
from tincry.prepare.shifts import GroupShifts

_MOST_FAMILIES, _MOST_STARTS, _ROUNDS = 6, 10, 10
# A family that would have to move this many times as far as is usual is a kind of its own.
_TOO_FAR = 3


def group_shifts(rows: np.ndarray, groups: np.ndarray, seed: int) -> GroupShifts:
    """The steps that take each family to the centre of its kind."""
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    families = [_families(rows[own], seed) for own in members]
    scatter = [rows[own] - means_by(labels, rows[own])[labels] for own, labels in zip(members, families, strict=True)]
    whitener = _whitener(np.vstack(scatter))
    points = [rows[own] @ whitener for own in members]
    centres = list(map(means_by, families, points))
    most = max(map(len, centres))
    parted = [each for each in centres if len(each) > 1 or most == 1]
    starts = [each for each in parted if len(each) == most][:_MOST_STARTS]
    kinds = min((_kinds(parted, start) for start in starts), key=lambda found: found[1])[0]
    steps = [
        kinds[_match(each, kinds)] - each if len(each) > 1 else _common_step(own, kinds)[None]
        for own, each in zip(points, centres, strict=True)
    ]
    reach, shifts = _TOO_FAR * np.median(np.linalg.norm(np.vstack(steps), axis=1)), np.zeros_like(rows)
    for own, labels, step in zip(members, families, steps, strict=True):
        is_near = np.linalg.norm(step, axis=1, keepdims=True) <= reach
        shifts[own] = np.linalg.solve(whitener.T, (step * is_near).T).T[labels]
    return GroupShifts().fit(rows, groups, shifts, min(_margin(each, kinds) for each in centres))


def _families(rows: np.ndarray, seed: int) -> np.ndarray:
    """The most clusters that all have a plain gap between them."""
    for count in range(min(_MOST_FAMILIES, len(np.unique(rows, axis=0)) // LEAST_PER_CLUSTER), 1, -1):
        labels = Spectral(count, random_state=seed).fit(rows).labels_
        if separation(rows, labels, seed).all_apart:
            return np.unique(labels, return_inverse=True)[1]
    return np.zeros(len(rows), int)


def _whitener(scatter: np.ndarray) -> np.ndarray:
    """For distances that count for less along the ways in which one family's own rows differ."""
    variances, axes = np.linalg.eigh(scatter.T @ scatter / len(scatter))
    return axes / np.sqrt(variances + (variances.mean() or 1))


def _kinds(centres: list[np.ndarray], kinds: np.ndarray) -> tuple[np.ndarray, float]:
    """The centres of the kinds, refined from those of one group's families, and how badly all groups fit them."""
    for _ in range(_ROUNDS):
        matches = np.concatenate([_match(each, kinds) for each in centres])
        kinds = means_by(matches, np.vstack(centres))
    return kinds, sum(_misfit(each - kinds[_match(each, kinds)]) for each in centres)


def _match(families: np.ndarray, kinds: np.ndarray, barred: tuple[int, int] | None = None) -> np.ndarray:
    """Each family's kind, no two the same."""
    offset = np.zeros(kinds.shape[1])
    for _ in range(3):
        costs = cdist(families - offset, kinds, "sqeuclidean")
        if barred:
            costs[barred] = np.inf
        match = linear_sum_assignment(costs)[1]
        offset = _offset(families - kinds[match])
    return match


def _offset(departures: np.ndarray) -> np.ndarray:
    """A group may be offset as a whole, though a smaller offset is likelier."""
    return departures.sum(axis=0) / (len(departures) + 1)


def _misfit(departures: np.ndarray) -> float:
    offset = _offset(departures)
    return float(np.sum((departures - offset) ** 2) + offset @ offset)


def _margin(families: np.ndarray, kinds: np.ndarray) -> float:
    """How many times as badly the next best match fits."""
    if len(kinds) == 1:
        return np.inf
    best = _match(families, kinds)
    others = (_match(families, kinds, barred) for barred in enumerate(best.tolist()))
    return min(_misfit(families - kinds[each]) for each in others) / (_misfit(families - kinds[best]) + 1e-12)


def _common_step(rows: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """For a group without a gap, which may still hold several kinds: one step that brings its rows nearest to them."""
    step = np.zeros(rows.shape[1])
    for _ in range(_ROUNDS):
        step = (kinds[cdist(rows + step, kinds, "sqeuclidean").argmin(axis=1)] - rows).mean(axis=0)
    return step
