"""k-means in the space of a kernel, where clusters need not be round."""

from operator import itemgetter
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from tincry.cluster.methods.base import SoftClusterer, check_choice, scatter_between
from tincry.cluster.methods.kernels import Kernel, KernelName, automatic_sigma, nystrom
from tincry.cluster.methods.lloyd import kernel_lloyd, lloyd, seeded_labels
from tincry.cluster.methods.pairs import as_columns, products
from tincry.core.errors import InputError
from tincry.core.settings import Auto


class KernelKMeans(SoftClusterer):
    """Find clusters with curved boundaries, by k-means in the space of a kernel (a measure of likeness).

    As in scikit-learn, `fit` takes a table of hits × features, scaled alike. Then `predict` gives the cluster of any
    row, and `predict_proba` its membership (0 to 1) of each cluster.

    Args:
        n_clusters: The number of clusters.
        kernel: `"rbf"` is exp(−|x − y|² / 2σ²), `"polynomial"` is (x·y + offset)^degree, and `"linear"` is x·y.
        sigma: σ of `"rbf"`, in the features' unit. `"auto"` is half the median distance between unlike rows.
        degree: The degree of `"polynomial"`, 1 or more.
        offset: The offset of `"polynomial"`, 0 or more.
        restarts: The number of runs, of which the best is kept.
        exact_up_to: It is exact for up to this many rows. Above that, it works on Nyström features.
        max_landmarks: The most rows that those features are made from.
        random_state: A whole number, to get the same result each time.

    Attributes:
        labels_: After `fit`, the cluster of each row, counted from 0.
        sigma_: The σ that was given or chosen.
        inertia_: The sum of the squared distances from the rows to their centres, in the kernel's space.
        landmarks_: The rows that the centres are made from.
        weights_: Clusters × landmarks. Exact or not, a centre is a sum of the mapped `landmarks_` with these weights.
        norms_: The centres' squared lengths, but for a constant.

    Examples:
        >>> from tincry.cluster import KernelKMeans
        >>> a, b, c, d = KernelKMeans(n_clusters=2, random_state=0).fit([[0], [2], [10], [12]]).labels_.tolist()
        >>> a == b != c == d
        True
    """

    def __init__(
        self,
        n_clusters: int = 2,
        kernel: KernelName = "rbf",
        sigma: float | Auto = "auto",
        degree: int = 2,
        offset: float = 1.0,
        restarts: int = 10,
        exact_up_to: int = 3000,
        max_landmarks: int = 300,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.kernel = kernel
        self.sigma = sigma
        self.degree = degree
        self.offset = offset
        self.restarts = restarts
        self.exact_up_to = exact_up_to
        self.max_landmarks = max_landmarks
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        check_choice("kernel", self.kernel, KernelName)
        rows = self._training_rows(X)
        random = check_random_state(self.random_state)
        starts = starting_labels(rows, self.n_clusters, self.restarts, random)
        self.sigma_ = automatic_sigma(rows, random) if self.sigma == "auto" else float(self.sigma)
        if self.sigma_ <= 0 or self.degree < 1 or self.offset < 0:
            raise InputError("A kernel needs a sigma above 0, a degree of 1 or more and an offset of 0 or more.")
        # A shift leaves the linear kernel's clusters alone, and saves its precision far from zero.
        self.origin_ = rows.mean(axis=0) if self.kernel == "linear" else np.zeros(rows.shape[1])
        rows -= self.origin_
        exact = len(rows) <= self.exact_up_to
        overlaps, centre_overlaps = self._fit_exact(rows, starts) if exact else self._fit_nystrom(rows, starts, random)
        self.norms_ = centre_overlaps.diagonal().copy()
        distances = self.norms_[:, None] - 2 * overlaps
        self.scatter_ = scatter_between(distances, self.norms_[:, None] + self.norms_ - 2 * centre_overlaps)
        self.labels_ = distances.argmin(axis=0)
        return self

    def _fit_exact(self, rows: np.ndarray, starts: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Gives the centres' products with the rows, and with each other."""
        self.inertia_, labels, overlaps = best_partition(rows, self._kernel(), starts, self.n_clusters)
        members = labels == np.arange(self.n_clusters)[:, None]
        self.landmarks_, self.weights_ = rows, members / members.sum(axis=1, keepdims=True)
        return overlaps, products(self.weights_, as_columns(overlaps))

    def _fit_nystrom(
        self, rows: np.ndarray, starts: list[np.ndarray], random: np.random.RandomState
    ) -> tuple[np.ndarray, np.ndarray]:
        kernel = self._kernel()
        landmarks, features = nystrom(rows, kernel, self.max_landmarks, random)
        inertia, centres = min((lloyd(features, start, self.n_clusters) for start in starts), key=itemgetter(0))
        self.inertia_ = float(inertia + kernel.diagonal(rows).sum() - np.einsum("ij,ij->", features, features))
        self.landmarks_, self.weights_ = rows[landmarks], _solve_backwards(features[landmarks], centres)
        return as_columns(products(features, as_columns(centres))), products(centres, as_columns(centres))

    def _kernel(self) -> Kernel:
        return Kernel(self.kernel, self.sigma_, self.degree, self.offset)

    def _logits(self, rows: np.ndarray) -> np.ndarray:
        overlaps = products(self.weights_, self._kernel().between(self.landmarks_, as_columns(rows - self.origin_)))
        return (overlaps - self.norms_[:, None] / 2) / self.scatter_


def starting_labels(rows: np.ndarray, k: int, count: int, random: np.random.RandomState) -> list[np.ndarray]:
    """By turns the cells of k-means++ seeds, which suit compact clusters, and a shuffle, which favours no shape."""
    return [random.permutation(len(rows)) % k if turn % 2 else seeded_labels(rows, k, random) for turn in range(count)]


def best_partition(
    rows: np.ndarray, kernel: Kernel, starts: list[np.ndarray], k: int
) -> tuple[float, np.ndarray, np.ndarray]:
    """The best result of `kernel_lloyd` over the starts."""
    gram = kernel.matrix(rows)
    return min((kernel_lloyd(gram, start, k) for start in starts), key=itemgetter(0))


def _solve_backwards(triangle: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The weights for which weights @ triangle = centres, for a lower triangle."""
    weights = np.zeros_like(centres)
    for i in reversed(range(len(triangle))):
        weights[:, i] = (centres[:, i] - (weights * triangle[:, i]).sum(axis=1)) / triangle[i, i]
    return weights
