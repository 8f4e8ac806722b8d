"""Kernel k-means whose kernel the coyote optimiser chooses."""

from collections.abc import Callable
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from tincry.cluster.coyote import coyote_minimise
from tincry.cluster.methods.base import SoftClusterer, check_choice
from tincry.cluster.methods.kernel_kmeans import KernelKMeans, best_partition, starting_labels
from tincry.cluster.methods.kernels import Kernel
from tincry.cluster.methods.pairs import distances_between
from tincry.cluster.settings import Criterion

# The kernel's code, then two parameters as shares of their ranges. Each code rounds from an equal stretch.
_BOUNDS = [(0.5, 3.5), (0, 1), (0, 1)]
_SIGMAS, _MAX_DEGREE, _MAX_OFFSET = (0.1, 10), 5, 2
# A uniform box has many partitions that are about equally good, so few starts find one.
REFERENCE_STARTS = 2
_CUT_NEIGHBOURS, _MODULARITY_NEIGHBOURS = 10, 30


class CoaKernelKMeans(SoftClusterer):
    """Find clusters as `KernelKMeans` does, with the kernel and its parameters chosen by the coyote optimiser.

    After "COA-Optimized Kernel K-Means Clustering for Identifying Acoustic Emission Signals Associated with Different
    Damage Types in RC Beams". The ranges searched suit features scaled to about 0 to 1.

    As in scikit-learn, `fit` takes a table of hits × features, scaled alike. Then `predict` gives the cluster of any
    row, and `predict_proba` its membership (0 to 1) of each cluster.

    Args:
        n_clusters: The number of clusters.
        packs: The number of packs of coyotes. Each coyote is one trial kernel.
        pack_size: The number of coyotes in a pack, 3 or more.
        iterations: The most iterations of the search.
        patience: It stops early after this many iterations without a gain.
        references: The number of sets of uniform random rows that `"gap"` compares with.
        criterion: The fitness. `"modularity"` asks for near neighbours to share a cluster more often than by chance,
            `"cut"` only for them to stay together, and the paper's `"gap"` for tight clusters.
        restarts: The number of runs for each kernel, of which the best is kept.
        max_search_rows: The search uses at most this many rows.
        random_state: A whole number, to get the same result each time.

    Attributes:
        labels_: After `fit`, the cluster of each row, counted from 0.
        chosen_: The `KernelKMeans` with the chosen kernel, fitted on all rows.
        kernel_: The name of that kernel: `"rbf"`, `"polynomial"` or `"linear"`.
        sigma_: Its σ, or None if it has no such parameter.
        degree_: Its degree, or None likewise.
        offset_: Its offset, or None likewise.
        fitness_: Its fitness. Higher is better.
        history_: The best fitness at the start and after each iteration.

    Examples:
        >>> from tincry.cluster import CoaKernelKMeans
        >>> search = CoaKernelKMeans(n_clusters=2, iterations=2, random_state=0)
        >>> a, b, c, d = search.fit([[0], [0.1], [0.9], [1]]).labels_.tolist()
        >>> a == b != c == d
        True
    """

    def __init__(
        self,
        n_clusters: int = 2,
        packs: int = 4,
        pack_size: int = 5,
        iterations: int = 20,
        patience: int = 20,
        references: int = 20,
        criterion: Criterion = "modularity",
        restarts: int = 10,
        max_search_rows: int = 500,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.packs = packs
        self.pack_size = pack_size
        self.iterations = iterations
        self.patience = patience
        self.references = references
        self.criterion = criterion
        self.restarts = restarts
        self.max_search_rows = max_search_rows
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        check_choice("criterion", self.criterion, Criterion)
        rows = self._training_rows(X)
        random = check_random_state(self.random_state)
        seed = int(random.randint(2**31 - 1))
        sample = rows[np.sort(random.permutation(len(rows))[: self.max_search_rows])]
        fitness = cache(self._fitness(sample, seed, random))
        best = coyote_minimise(
            lambda position: -fitness(_decode(position)),
            _BOUNDS,
            self.packs,
            self.pack_size,
            self.iterations,
            self.patience,
            random,
        )
        kernel = _decode(best.position)
        self.history_, self.fitness_, self.kernel_ = -best.history, -best.cost, kernel.name
        self.sigma_ = kernel.sigma if kernel.name == "rbf" else None
        self.degree_ = kernel.degree if kernel.name == "polynomial" else None
        self.offset_ = kernel.offset if kernel.name == "polynomial" else None
        self.chosen_ = KernelKMeans(self.n_clusters, *kernel, restarts=self.restarts, random_state=seed).fit(rows)
        self.labels_ = self.chosen_.labels_
        return self

    def _fitness(self, rows: np.ndarray, seed: int, random: np.random.RandomState) -> Callable[[Kernel], float]:
        """Every kernel meets the same reference sets and starts, or the search would chase their noise."""
        k = self.n_clusters
        # These are the starts of `chosen_` too, so the partition that wins is the one returned.
        starts = starting_labels(rows, k, self.restarts, check_random_state(seed))
        if self.criterion != "gap":
            nearest = np.argsort(distances_between(rows, rows), axis=1, kind="stable")
            score = _share_kept if self.criterion == "cut" else _modularity
            return lambda kernel: score(nearest, best_partition(rows, kernel, starts, k)[1])
        boxes = random.uniform(rows.min(axis=0), rows.max(axis=0), (self.references, *rows.shape))
        references = [(box, starting_labels(box, k, REFERENCE_STARTS, random)) for box in boxes]

        def gap(kernel: Kernel) -> float:
            expected = np.mean([_log_dispersion(box, kernel, box_starts, k) for box, box_starts in references])
            return float(expected - _log_dispersion(rows, kernel, starts, k))

        return gap

    def _logits(self, rows: np.ndarray) -> np.ndarray:
        return self.chosen_._logits(rows)


def _decode(position: np.ndarray) -> Kernel:
    code, first, second = map(float, position)
    if code < 1.5:
        # By ratios, since nine tenths of an even spread would be wide kernels that all act alike.
        return Kernel("rbf", sigma=float(f"{_SIGMAS[0] * (_SIGMAS[1] / _SIGMAS[0]) ** first:.3g}"))
    if code < 2.5:
        degree = min(1 + int(first * _MAX_DEGREE), _MAX_DEGREE)
        return Kernel("polynomial", degree=degree, offset=round(second * _MAX_OFFSET, 2))
    return Kernel("linear")


def _log_dispersion(rows: np.ndarray, kernel: Kernel, starts: list[np.ndarray], k: int) -> float:
    """Of the kernel's partition, but in the input space: in its own, a kernel could win by its scale alone."""
    labels = best_partition(rows, kernel, starts, k)[1]
    means = np.array([np.bincount(labels, column) for column in rows.T]) / np.bincount(labels)
    return float(np.log(((rows - means.T[labels]) ** 2).sum() + 1e-300))


def _share_kept(nearest: np.ndarray, labels: np.ndarray) -> float:
    """The share of a cluster's ties to near neighbours that stay inside it, as the mean over clusters."""
    kept = (labels[nearest[:, : _CUT_NEIGHBOURS + 1]] == labels[:, None]).mean(axis=1)
    return float(np.mean(np.bincount(labels, kept) / np.bincount(labels)))


def _modularity(nearest: np.ndarray, labels: np.ndarray) -> float:
    """The share of the ties to near neighbours that stay inside a cluster, less the share that would by chance.

    Without the second term, a kernel wins by cutting off a few outliers and leaving the rest whole.
    """
    k = labels.max() + 1
    # At most half of an average cluster, or the ties would have to leave it.
    count = min(_MODULARITY_NEIGHBOURS, max(len(labels) // (2 * k), 1))
    if not (ends := labels[nearest[:, 1 : count + 1]]).size:
        return 0.0
    shares = (np.bincount(labels) / labels.size + np.bincount(ends.ravel(), minlength=k) / ends.size) / 2
    return float(np.mean(ends == labels[:, None]) - np.sum(shares**2))
