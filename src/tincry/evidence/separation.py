"""Is there a gap between clusters? Compactness is no proof: any cloud can be cut into compact parts."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from tincry.dsp.axes import leading_components

_COMPONENTS = 30
_LEAST_MEMBERS = 4
_LEAST_LEVELS = 5


class Separation(NamedTuple):
    """`depth` is how much emptier the gap is than the smaller peak, 0 to 1. A score is that in standard errors.

    `depth` and `worst` belong to the least separated pair, and `best` to the best division of the clusters in two.
    """

    depth: float
    worst: float
    best: float


def separation(rows: np.ndarray, labels: np.ndarray, seed: int = 0) -> Separation:
    """Count the rows in equal windows at two clusters' centres and between them, along the line that parts them.

    In a cloud with one peak, of whatever shape, the window between never holds fewer than both of the others.
    """
    clusters, random = np.unique(labels), np.random.default_rng(seed)
    if len(clusters) < 2:
        return Separation(0, 0, 0)
    points = leading_components(_without_steps(rows, random), _COMPONENTS)
    members = [random.permutation(points[labels == cluster]) for cluster in clusters]
    gaps = {(a, b): _gap(members[a], members[b]) for a, b in combinations(range(len(clusters)), 2)}
    # Merge the least separated pairs first: the last merge crosses the best division.
    group, best = np.arange(len(clusters)), 0.0
    for (a, b), (_, score) in sorted(gaps.items(), key=lambda item: item[1][1]):
        if group[a] != group[b]:
            group[group == group[b]], best = group[a], score
    return Separation(min(depth for depth, _ in gaps.values()), min(score for _, score in gaps.values()), best)


def _gap(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    if min(len(first), len(second)) < _LEAST_MEMBERS:
        return 0, 0
    # Each half is placed on the line found from the other: in many dimensions a line can part any rows it has seen.
    halves = [(first[half::2], second[half::2]) for half in (0, 1)]
    placed = [_place(*halves[half], *halves[1 - half]) for half in (0, 1)]
    low, high = (np.concatenate([half[side] for half in placed]) for side in (0, 1))
    start, stop = np.median(low), np.median(high)
    if stop <= start:
        return 0, 0
    places = np.sort((np.r_[low, high] - start) / (stop - start))
    centres = np.linspace(0, 1, 13)
    counts = np.searchsorted(places, centres + 1 / 6) - np.searchsorted(places, centres - 1 / 6)
    peak, valley = min(counts[0], counts[-1]), counts[4:-4].min()
    return (1 - valley / peak, (peak - valley) / np.sqrt(peak + valley)) if peak > valley else (0, 0)


def _place(first: np.ndarray, second: np.ndarray, *others: np.ndarray) -> list[np.ndarray]:
    """`others` on the shrunken discriminant of two clusters, whose centres fall at 0 and 1."""
    spread = np.vstack([first - first.mean(axis=0), second - second.mean(axis=0)])
    covariance, size = spread.T @ spread / len(spread), spread.shape[1]
    ridge = max(0.1, 2 * size / len(spread)) * np.trace(covariance) / size + 1e-12
    step = second.mean(axis=0) - first.mean(axis=0)
    direction = np.linalg.solve(covariance + ridge * np.eye(size), step)
    return [(rows - first.mean(axis=0)) @ direction / (step @ direction or 1) for rows in others]


def _without_steps(rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Spread ties to their nearest level. Between one count and two lies a gap that says nothing of the source."""
    rows = rows.copy()
    for column in rows.T:
        levels, level_of, ties = np.unique(column, return_inverse=True, return_counts=True)
        if len(levels) >= _LEAST_LEVELS and ties.max() >= 5:
            below, above = np.diff(levels, prepend=-np.inf), np.diff(levels, append=np.inf)
            reach = np.minimum(below, above)
            low, high = (np.minimum(side, 2 * reach)[level_of] / 2 for side in (below, above))
            column += random.uniform(-low, high) * (ties[level_of] > 1)
    return rows
