"""k-means with k-means++, maxmin or genetic starts."""

from operator import itemgetter
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from sklearn.utils import check_random_state

from tincry.cluster.methods.base import SoftClusterer, check_choice, scatter_between
from tincry.cluster.methods.lloyd import lloyd, seeded_labels
from tincry.cluster.methods.pairs import distances_between
from tincry.cluster.settings import Start

_GENERATIONS = 5
_MUTATION_CHANCE = 0.5

Solution = tuple[float, np.ndarray]  # the sum of squared distances, and the centres


class NearestCentre(SoftClusterer):
    """A clusterer that gives each row to its nearest centre."""

    def _keep_centres(self, rows: np.ndarray, centres: np.ndarray) -> None:
        distances = distances_between(centres, rows)
        self.cluster_centers_ = centres
        self.scatter_ = scatter_between(distances, distances_between(centres, centres))
        self.labels_ = distances.argmin(axis=0)

    def _logits(self, rows: np.ndarray) -> np.ndarray:
        return distances_between(self.cluster_centers_, rows) / (-2 * self.scatter_)


class KMeans(NearestCentre):
    """Find round clusters of like size: the centres with the least sum of squared distances to their rows.

    As in scikit-learn, `fit` takes a table of hits × features, scaled alike. Then `predict` gives the cluster of any
    row, and `predict_proba` its membership (0 to 1) of each cluster.

    Args:
        n_clusters: The number of clusters.
        start: How the first centres are chosen: `"k-means++"`, `"maxmin"` or `"genetic"`.
        restarts: The number of runs, of which the best is kept.
        random_state: A whole number, to get the same result each time.

    Attributes:
        labels_: After `fit`, the cluster of each row, counted from 0.
        cluster_centers_: Clusters × features, in the features' units.
        inertia_: The sum of the squared distances from the rows to their centres.

    Examples:
        >>> from tincry.cluster import KMeans
        >>> fitted = KMeans(n_clusters=2, random_state=0).fit([[0], [2], [10], [12]])
        >>> sorted(fitted.cluster_centers_.tolist()), round(fitted.inertia_, 3)
        ([[1.0], [11.0]], 4.0)
    """

    def __init__(
        self, n_clusters: int = 2, start: Start = "k-means++", restarts: int = 10, random_state: Any = None
    ) -> None:
        self.n_clusters = n_clusters
        self.start = start
        self.restarts = restarts
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        check_choice("start", self.start, Start)
        rows = self._training_rows(X)
        self.inertia_, centres = best_centres(rows, self.n_clusters, self.restarts, self.random_state, self.start)
        self._keep_centres(rows, centres)
        return self


def best_centres(rows: np.ndarray, k: int, restarts: int, seed: Any, start: Start = "k-means++") -> Solution:
    random = check_random_state(seed)
    solutions = [lloyd(rows, seeded_labels(rows, k, random, start == "maxmin"), k) for _ in range(restarts)]
    if start == "genetic":
        for _ in range(_GENERATIONS):
            solutions = _fittest(solutions + [_child(rows, solutions, random) for _ in range(restarts)], restarts)
    return min(solutions, key=itemgetter(0))


def _child(rows: np.ndarray, solutions: list[Solution], random: np.random.RandomState) -> Solution:
    """Takes each centre from either of two parents, may move one onto a random row, and runs k-means from there."""
    mother, father = (solutions[parent][1] for parent in random.randint(len(solutions), size=2))
    k = len(mother)
    partners = linear_sum_assignment(distances_between(mother, father))[1]
    centres = np.where(random.random_sample((k, 1)) < 0.5, mother, father[partners])
    if random.random_sample() < _MUTATION_CHANCE:
        centres[random.randint(k)] = rows[random.randint(len(rows))]
    return lloyd(rows, distances_between(centres, rows).argmin(axis=0), k)


def _fittest(solutions: list[Solution], count: int) -> list[Solution]:
    """The best that differ, since copies of one solution would crowd out the rest."""
    distinct = {f"{solution[0]:.9e}": solution for solution in solutions}
    return sorted(distinct.values(), key=itemgetter(0))[:count]
