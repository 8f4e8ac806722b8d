"""Spectral clustering with a local scale, after "Self-Tuning Spectral Clustering" (Zelnik-Manor and Perona)."""

from functools import lru_cache
from typing import Any, Self

import numpy as np
import scipy.linalg
import scipy.sparse
from numpy.typing import ArrayLike
from scipy.sparse.linalg import LinearOperator, eigsh
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from tincry.cluster.methods.kmeans import KMeans
from tincry.cluster.methods.neighbours import nearest_landmarks

# Every point is tied this weakly to all others, so that a few outliers never pass for a cluster.
_BACKGROUND = 0.01
_ANCHORS = 24
_DENSE_UP_TO = 500
_ROWS_AT_A_TIME = 50_000


class Spectral(ClusterMixin, BaseEstimator):
    """Find clusters that may be long or curved, by cutting the graph of nearest neighbours where it is thinnest.

    As in scikit-learn, `fit` takes a table of hits × features, scaled alike. Then `predict` gives the cluster of any
    row, and `predict_proba` its membership (0 to 1) of each cluster.

    Args:
        n_clusters: The number of clusters.
        neighbours: How many nearest rows each row is tied to. With few rows, fewer are used.
        max_landmarks: The graph holds at most this many distinct rows. Every row takes the vote of the nearest ones.
        random_state: A whole number, to get the same result each time.

    Attributes:
        labels_: After `fit`, the cluster of each row, counted from 0.
        landmarks_: The rows in the graph.

    Examples:
        >>> from tincry.cluster import Spectral
        >>> rows = [[0], [1], [2], [100], [101], [102]]
        >>> a, b, c, d, e, f = Spectral(n_clusters=2, random_state=0).fit(rows).labels_.tolist()
        >>> a == b == c != d == e == f
        True
    """

    def __init__(
        self, n_clusters: int = 2, neighbours: int = 10, max_landmarks: int = 3000, random_state: Any = None
    ) -> None:
        self.n_clusters = n_clusters
        self.neighbours = neighbours
        self.max_landmarks = max_landmarks
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        rows = validate_data(self, X, dtype=np.float64, ensure_min_samples=max(self.n_clusters, 2))
        random = check_random_state(self.random_state)
        sample = rows if len(rows) <= self.max_landmarks else rows[random.permutation(len(rows))[: self.max_landmarks]]
        # Copies of one row would be each other's only neighbours.
        self.landmarks_ = np.unique(sample, axis=0)
        count = len(self.landmarks_)
        self.neighbours_ = max(min(self.neighbours, count // (2 * self.n_clusters)), 1)
        if count <= self.n_clusters:
            self.scales_, self.landmark_labels_ = np.ones(count), np.arange(count)
        else:
            embedding = _leading_eigenvectors(
                self._graph(), _far_ties(self.landmarks_, random), self.n_clusters, random
            )
            embedding /= np.linalg.norm(embedding, axis=1, keepdims=True) + 1e-300
            self.landmark_labels_ = KMeans(self.n_clusters, restarts=5, random_state=random).fit_predict(embedding)
        if len(rows) <= self.max_landmarks:
            self.labels_ = self._votes_of(*_neighbours_for_fit(self.landmarks_, rows, self.neighbours_)).argmax(axis=1)
        else:
            self.labels_ = self._votes(rows).argmax(axis=1)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self._votes(validate_data(self, X, dtype=[np.float64, np.float32], reset=False))

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)

    def _graph(self) -> scipy.sparse.csr_array:
        count = len(self.landmarks_)
        distances, nearest = _neighbours_for_fit(self.landmarks_, None, self.neighbours_)
        self.scales_ = distances[:, (self.neighbours_ * 7 - 1) // 10] + 1e-12
        weights = np.exp(-(distances**2) / (self.scales_[:, None] * self.scales_[nearest]))
        starts = np.arange(count + 1) * self.neighbours_
        graph = scipy.sparse.csr_array((weights.ravel(), nearest.ravel(), starts), shape=(count, count))
        return graph + graph.T

    def _votes(self, rows: np.ndarray) -> np.ndarray:
        parts = (rows[start : start + _ROWS_AT_A_TIME] for start in range(0, len(rows), _ROWS_AT_A_TIME))
        return np.vstack(
            [self._votes_of(*nearest_landmarks(self.landmarks_, each, self.neighbours_)) for each in parts]
        )

    def _votes_of(self, distances: np.ndarray, nearest: np.ndarray) -> np.ndarray:
        exponents = distances**2 / ((distances[:, -1:] + 1e-12) * self.scales_[nearest])
        weights = np.exp(exponents.min(axis=1, keepdims=True) - exponents)
        votes = np.einsum("ij,ijk->ik", weights, np.eye(self.n_clusters)[self.landmark_labels_[nearest]])
        return votes / votes.sum(axis=1, keepdims=True)


def _neighbours_for_fit(landmarks: np.ndarray, rows: np.ndarray | None, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The search is most of a fit, and the same for each number of clusters and each seed, so the latest is kept."""
    distances, nearest = _searched(
        landmarks.tobytes(), None if rows is None else rows.tobytes(), landmarks.shape[1], count
    )
    return distances.copy(), nearest.copy()


@lru_cache(2)
def _searched(landmarks: bytes, rows: bytes | None, width: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    own = None if rows is None else np.frombuffer(rows).reshape(-1, width)
    return nearest_landmarks(np.frombuffer(landmarks).reshape(-1, width), own, count)


def _far_ties(points: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """T such that T Tᵀ ties every point to all others with a total weight of 1, and to nearer ones more.

    Without it, a graph in more pieces than there are clusters would join them at random.
    """
    anchors = points[random.permutation(len(points))[:_ANCHORS]]
    nearness = (
        softmax(-cdist(points, anchors, "sqeuclidean") / points.var(axis=0).sum(), axis=1) + 1 / len(anchors)
    ) / 2
    return nearness / np.sqrt(nearness.sum(axis=0))


def _leading_eigenvectors(
    graph: scipy.sparse.csr_array, ties: np.ndarray, count: int, random: np.random.RandomState
) -> np.ndarray:
    size = graph.shape[0]
    scale = 1 / np.sqrt(graph.sum(axis=1) + _BACKGROUND)
    normalised = scipy.sparse.csr_array(graph * scale[:, None] * scale)
    ties = ties * scale[:, None] * np.sqrt(_BACKGROUND)
    if size <= _DENSE_UP_TO:
        return scipy.linalg.eigh(normalised.toarray() + ties @ ties.T, subset_by_index=(size - count, size - 1))[1]
    operator = LinearOperator((size, size), lambda vector: normalised @ vector + ties @ (vector @ ties), dtype=float)
    return eigsh(operator, count, which="LA", v0=random.uniform(-1, 1, size), ncv=2 * count + 40, tol=1e-8)[1]
