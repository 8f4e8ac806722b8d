"""k-means on the subset of the features that four indices vote for."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from tincry.cluster.methods.base import SoftClusterer
from tincry.cluster.methods.kmeans import KMeans, best_centres
from tincry.cluster.methods.pairs import distances_between
from tincry.cluster.methods.voting import partition_scores, rank_sums
from tincry.core.errors import InputError

_SEARCH_STARTS = 2
# The screen is the same for every k, so that a subset can vote for its k. Two groups would favour a single split.
_SCREENED_GROUPS, _SCREENED_ROWS = 3, 1000
# Those of a subset with fewer distinct rows than clusters: worse than any partition's.
_NO_PARTITION = (1e30, -1, -1, -1)


class SubsetVote(SoftClusterer):
    """Find round clusters that show in only a few features: k-means on the subset that four indices rank best.

    After "Pattern recognition approach to identify natural clusters of acoustic emission signals". The indices are
    Davies-Bouldin, Tou, the silhouette and Hubert's Γ. Each ranks the subsets, and the lowest sum of ranks wins.

    As in scikit-learn, `fit` takes a table of hits × features, scaled alike. Then `predict` gives the cluster of any
    row, and `predict_proba` its membership (0 to 1) of each cluster.

    Args:
        n_clusters: The number of clusters.
        pool: All subsets of this many features are tried: those that fall into groups best by themselves.
        smallest: The fewest features in a subset.
        restarts: The number of runs of k-means on the chosen features, of which the best is kept.
        max_search_rows: The search uses at most this many rows.
        random_state: A whole number, to get the same result each time.

    Attributes:
        labels_: After `fit`, the cluster of each row, counted from 0.
        columns_: The positions of the chosen features.
        kmeans_: The `KMeans` on those, fitted on all rows.
        subsets_: The positions of the features of each subset that was tried.
        scores_: Subsets × indices, in the order above.

    Examples:
        >>> import numpy as np
        >>> from tincry.cluster import SubsetVote
        >>> rows = np.random.default_rng(0).normal(size=(100, 20))
        >>> rows[:50, [3, 7]] += 8
        >>> SubsetVote(n_clusters=2, random_state=0).fit(rows).columns_
        [3, 7]
    """

    def __init__(
        self,
        n_clusters: int = 2,
        pool: int = 8,
        smallest: int = 2,
        restarts: int = 10,
        max_search_rows: int = 200,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.pool = pool
        self.smallest = smallest
        self.restarts = restarts
        self.max_search_rows = max_search_rows
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        if not 1 <= self.smallest <= self.pool:
            raise InputError(f"The smallest subset takes 1 to pool = {self.pool} features, not {self.smallest}.")
        rows, random = self._training_rows(X), check_random_state(self.random_state)
        shuffled = rows[random.permutation(len(rows))[: max(_SCREENED_ROWS, self.max_search_rows)]]
        screened = np.argsort([_unexplained(column, random) for column in shuffled.T], kind="stable")
        pool = sorted(screened[: self.pool].tolist())
        # The largest come first, and so win a tie: a feature is dropped only for a gain.
        sizes = range(len(pool), min(self.smallest, len(pool)) - 1, -1)
        self.subsets_ = [list(subset) for size in sizes for subset in combinations(pool, size)]
        sample = shuffled[: self.max_search_rows]
        self.scores_ = np.array([self._scores(sample.take(subset, axis=1), random) for subset in self.subsets_])
        self.columns_ = self.subsets_[rank_sums(self.scores_).argmin()]
        seed = int(random.randint(2**31 - 1))
        self.kmeans_ = KMeans(self.n_clusters, restarts=self.restarts, random_state=seed).fit(rows[:, self.columns_])
        self.labels_ = self.kmeans_.labels_
        return self

    def _scores(self, rows: np.ndarray, random: np.random.RandomState) -> ArrayLike:
        try:
            centres = best_centres(rows, self.n_clusters, _SEARCH_STARTS, random)[1]
        except InputError:
            return _NO_PARTITION
        return partition_scores(rows, distances_between(centres, rows).argmin(axis=0), self.n_clusters)

    def _logits(self, rows: np.ndarray) -> np.ndarray:
        return self.kmeans_._logits(rows.take(self.columns_, axis=1))


def voted_k(fitted: Sequence[SubsetVote]) -> int:
    """Each subset votes for its k, and then these winners are ranked. The fits differ only in k, which rises."""
    scores = np.array([each.scores_ for each in fitted])
    winners = rank_sums(scores).argmin(axis=0)
    return fitted[winners[rank_sums(scores[winners, np.arange(len(winners))]).argmin()]].n_clusters


def _unexplained(column: np.ndarray, random: np.random.RandomState) -> float:
    """The share of a feature's variance that k-means leaves, on it alone. It is low where there are groups."""
    if (levels := len(np.unique(column))) == 1:
        return 1.0
    left = best_centres(column[:, None].copy(), min(_SCREENED_GROUPS, levels), _SEARCH_STARTS, random)[0]
    return float(left / (column.var() * column.size))
