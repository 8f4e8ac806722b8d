"""A mixture of Gaussians, by expectation-maximisation.

Not scikit-learn's: with ten starts that takes 6 times as long on 20,000 rows, and 15 to 25 times on the 400 of a
verdict's thirty refits (the benchmark `fits`).
"""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from tincry.cluster.methods.base import SoftClusterer, check_choice
from tincry.cluster.methods.kmeans import best_centres
from tincry.cluster.methods.lloyd import MAX_PASSES
from tincry.cluster.methods.pairs import as_columns, distances_between, products
from tincry.cluster.settings import Covariance
from tincry.dsp.compiled import kernel

# This share of each feature's variance is added to every cluster's, so that copies of a row have a finite density.
_RIDGE = 1e-6


class GaussianMixture(SoftClusterer):
    """Find clusters shaped like ellipsoids, by fitting a Gaussian to each. It needs many more rows than features.

    As in scikit-learn, `fit` takes a table of hits × features, scaled alike. Then `predict` gives the cluster of any
    row, and `predict_proba` its membership (0 to 1) of each cluster. Memberships are posterior probabilities.

    Args:
        n_clusters: The number of clusters.
        covariance: Their shape: `"full"`, `"tied"` (one for all clusters), `"diagonal"` or `"spherical"`.
        restarts: It starts from the best of this many runs of k-means.
        tolerance: It stops when `log_likelihood_` gains less than this.
        random_state: A whole number, to get the same result each time.

    Attributes:
        labels_: After `fit`, the cluster of each row, counted from 0.
        means_: Clusters × features, in the features' units.
        weights_: Each cluster's share of the rows.
        log_likelihood_: The mean log likelihood of a row.

    Examples:
        >>> from tincry.cluster import GaussianMixture
        >>> fitted = GaussianMixture(n_clusters=2, random_state=0).fit([[0], [2], [10], [12]])
        >>> sorted(fitted.means_.round(1).tolist()), fitted.weights_.round(2).tolist()
        ([[1.0], [11.0]], [0.5, 0.5])
    """

    def __init__(
        self,
        n_clusters: int = 2,
        covariance: Covariance = "full",
        restarts: int = 10,
        tolerance: float = 1e-3,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.covariance = covariance
        self.restarts = restarts
        self.tolerance = tolerance
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        check_choice("covariance", self.covariance, Covariance)
        rows = self._training_rows(X)
        _, centres = best_centres(rows, self.n_clusters, self.restarts, self.random_state)
        memberships = as_columns(np.eye(self.n_clusters)[distances_between(centres, rows).argmin(axis=0)])
        refit = partial(self._refitted, rows, ridge_for(rows))
        self.labels_, self.log_likelihood_ = converged(refit, memberships, self.tolerance, MAX_PASSES)
        return self

    def _refitted(self, rows: np.ndarray, ridge: np.ndarray, memberships: np.ndarray) -> np.ndarray:
        self._maximise(rows, memberships + 1e-15, ridge)
        return self._logits(rows)

    def _maximise(self, rows: np.ndarray, memberships: np.ndarray, ridge: np.ndarray) -> None:
        shares = memberships / memberships.sum(axis=1, keepdims=True)
        self.weights_ = memberships.sum(axis=1) / memberships.sum()
        self.means_ = products(shares, rows)
        weighted = ((rows - mean) * np.sqrt(share)[:, None] for mean, share in zip(self.means_, shares, strict=True))
        covariances = np.array([products(as_columns(part), part) for part in weighted]) + ridge
        self.whiteners_ = np.array([_whitener(one) for one in self._constrained(covariances)])

    def _constrained(self, covariances: np.ndarray) -> np.ndarray:
        identity = np.eye(covariances.shape[1])
        match self.covariance:
            case "full":
                return covariances
            case "tied":
                return np.array([np.average(covariances, axis=0, weights=self.weights_)] * self.n_clusters)
            case "diagonal":
                return covariances * identity
            case "spherical":
                return np.trace(covariances, axis1=1, axis2=2)[:, None, None] / len(identity) * identity

    def _logits(self, rows: np.ndarray) -> np.ndarray:
        columns = as_columns(rows)
        distances = [
            (products(whitener, columns - mean[:, None]) ** 2).sum(axis=0)
            for mean, whitener in zip(self.means_, self.whiteners_, strict=True)
        ]
        heights = np.log(self.whiteners_.diagonal(axis1=1, axis2=2) / np.sqrt(2 * np.pi)).sum(axis=1)
        return (np.log(self.weights_) + heights)[:, None] - np.array(distances) / 2


def converged(
    refit: Callable[[np.ndarray], np.ndarray], memberships: np.ndarray, tolerance: float, passes: int
) -> tuple[np.ndarray, float]:
    """Each row's cluster and the mean log likelihood, once that stops rising. `refit` turns memberships into logits."""
    likelihood = -np.inf
    for _ in range(passes):
        logits = refit(memberships)
        likelihoods = np.logaddexp.reduce(logits, axis=0)
        memberships = np.exp(logits - likelihoods)
        previous, likelihood = likelihood, float(likelihoods.mean())
        if likelihood - previous < tolerance:
            break
    return logits.argmax(axis=0), likelihood


def ridge_for(rows: np.ndarray) -> np.ndarray:
    variances = np.where(np.ptp(rows, axis=0) > 0, rows.var(axis=0), 0)
    return _RIDGE * np.diag(np.where(variances > 0, variances, variances.max() or 1))


@kernel
def _whitener(covariance: np.ndarray) -> np.ndarray:
    """The inverse of the Cholesky factor. LAPACK's last digits would depend on the number of threads."""
    size = len(covariance)
    left, whitener = covariance.copy(), np.eye(size)
    for i in range(size):
        for below in range(i + 1, size):
            factor = left[below, i] / left[i, i]
            for j in range(size):
                left[below, j] -= factor * left[i, j]
                whitener[below, j] -= factor * whitener[i, j]
        for j in range(size):
            whitener[i, j] /= np.sqrt(left[i, i])
    return whitener
