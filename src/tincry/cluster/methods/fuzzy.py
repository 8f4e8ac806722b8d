"""Fuzzy c-means."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from tincry.cluster.methods.kmeans import NearestCentre, best_centres
from tincry.cluster.methods.lloyd import MAX_PASSES
from tincry.cluster.methods.pairs import as_columns, products, squared_distances
from tincry.core.errors import InputError
from tincry.core.settings import Auto

_TOLERANCE = 1e-5
_TINY = 1e-300


class FuzzyCMeans(NearestCentre):
    """Find round clusters that overlap: every row pulls on every centre by its membership.

    As in scikit-learn, `fit` takes a table of hits × features, scaled alike. Then `predict` gives the cluster of any
    row, and `predict_proba` its membership (0 to 1) of each cluster.

    Args:
        n_clusters: The number of clusters.
        fuzzifier: Above 1. A greater one shares rows more evenly. `"auto"` is 2, or less where that could let all
            centres fall onto the mean.
        restarts: It starts from the best of this many runs of k-means.
        random_state: A whole number, to get the same result each time.

    Attributes:
        labels_: After `fit`, the cluster of each row, counted from 0.
        cluster_centers_: Clusters × features, in the features' units.
        fuzzifier_: The fuzzifier that was used.

    Examples:
        >>> from tincry.cluster import FuzzyCMeans
        >>> fitted = FuzzyCMeans(n_clusters=2, random_state=0).fit([[0], [2], [10], [12]])
        >>> sorted(fitted.cluster_centers_.round(1).tolist())
        [[1.0], [11.0]]
    """

    def __init__(
        self, n_clusters: int = 2, fuzzifier: float | Auto = "auto", restarts: int = 10, random_state: Any = None
    ) -> None:
        self.n_clusters = n_clusters
        self.fuzzifier = fuzzifier
        self.restarts = restarts
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        rows = self._training_rows(X)
        self.fuzzifier_ = _safe_fuzzifier(rows) if self.fuzzifier == "auto" else float(self.fuzzifier)
        if self.fuzzifier_ <= 1:
            raise InputError(f"fuzzifier = {self.fuzzifier} should be greater than 1.")
        _, centres = best_centres(rows, self.n_clusters, self.restarts, self.random_state)
        columns, previous = as_columns(rows), np.zeros(1)
        for _ in range(MAX_PASSES):
            memberships = _fuzzy_memberships(squared_distances(centres, columns, 1.0), self.fuzzifier_)
            if np.abs(memberships - previous).max() < _TOLERANCE:
                break
            weights, previous = memberships**self.fuzzifier_ + _TINY, memberships
            centres = products(weights / weights.sum(axis=1, keepdims=True), rows)
        self._keep_centres(rows, centres)
        return self


def _fuzzy_memberships(distances: np.ndarray, fuzzifier: float) -> np.ndarray:
    # Ratios to the nearest centre cannot overflow, and a row on a centre belongs wholly to it.
    closeness = ((distances.min(axis=0) + _TINY) / (distances + _TINY)) ** (1 / (fuzzifier - 1))
    return closeness / closeness.sum(axis=0)


def _safe_fuzzifier(rows: np.ndarray) -> float:
    """2, or less where that would let all centres fall onto the mean, as it does with many features.

    The mean attracts them once m > 1 / (1 - 2 λ), where λ is the largest eigenvalue of the mean outer product of the
    rows' directions from it. This goes half way from 1 to that limit.
    """
    centred = rows - rows.mean(axis=0)
    directions = centred / (np.linalg.norm(centred, axis=1, keepdims=True) + _TINY)
    largest = np.linalg.eigvalsh(products(as_columns(directions), directions) / len(rows))[-1]
    return 2.0 if largest >= 1 / 3 else max(round(float(1 + largest / (1 - 2 * largest)), 3), 1.001)
