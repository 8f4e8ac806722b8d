"""The usual indices of a partition."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.metrics import euclidean_distances

from tincry.prepare.projection import leading_components

SCORED_ROWS = 1500
_GAP_REFERENCES, _GAP_ROWS = 5, 500
_MIXTURE_COMPONENTS = 5


class Compactness:
    """Scores partitions of the same rows, whose distances are worked out once for all of them."""

    def __init__(self, rows: np.ndarray) -> None:
        self._rows = rows - rows.mean(axis=0, dtype=float)
        self._distances = euclidean_distances(self._rows)

    def of(self, labels: np.ndarray) -> dict[str, float]:
        """The silhouette and Calinski-Harabasz (higher is better) and Davies-Bouldin (lower is better)."""
        _, own, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        rows, count = self._rows, len(sizes)
        if not 1 < count < len(rows):
            return dict.fromkeys(("silhouette", "davies_bouldin", "calinski_harabasz"), np.nan)
        members = np.eye(count)[own]
        centres = members.T @ rows / sizes[:, None]
        squares = np.square(rows - centres[own]).sum(axis=1)
        spreads, apart = np.sqrt(squares) @ members / sizes, cdist(centres, centres)
        overlaps = (spreads[:, None] + spreads) / np.where(apart > 0, apart, np.inf)
        between, within = sizes @ np.square(centres).sum(axis=1), squares.sum()
        return {
            "silhouette": _silhouette(self._distances @ members, own, sizes),
            "davies_bouldin": float(overlaps.max(axis=1).mean()),
            "calinski_harabasz": float(between * (len(rows) - count) / (within * (count - 1))) if within else 1.0,
        }


def _silhouette(sums: np.ndarray, own: np.ndarray, sizes: np.ndarray) -> float:
    """`sums` has each row's total distance to each cluster. A row alone in its cluster scores 0."""
    is_own = np.arange(len(sizes)) == own[:, None]
    inner, outer = sums[is_own] / np.maximum(sizes[own] - 1, 1), np.where(is_own, np.inf, sums / sizes).min(axis=1)
    larger = np.maximum(inner, outer)
    return float(np.divide(outer - inner, larger, out=np.zeros(len(own)), where=(sizes[own] > 1) & (larger > 0)).mean())


def gap(rows: np.ndarray, labels: np.ndarray, seed: int, kmeans: Any) -> dict[str, float]:
    """The gap statistic and its error, against uniform boxes along the principal axes (Tibshirani et al.)."""
    points, random, count = leading_components(rows), np.random.default_rng(seed), len(np.unique(labels))
    size = min(len(rows), _GAP_ROWS)
    boxes = (random.uniform(points.min(0), points.max(0), (size, points.shape[1])) for _ in range(_GAP_REFERENCES))
    expected = [_log_dispersion(box, kmeans(count, restarts=1, random_state=seed).fit_predict(box)) for box in boxes]
    error = np.std(expected) * np.sqrt(1 + 1 / _GAP_REFERENCES)
    return {"gap": float(np.mean(expected) - _log_dispersion(points, labels)), "gap_error": float(error)}


def information(rows: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    """AIC and BIC (lower is better) of a Gaussian for each cluster, on the first five principal components."""
    points = leading_components(rows, _MIXTURE_COMPONENTS)
    count, size = points.shape
    ridge, densities = np.diag(1e-3 * points.var(axis=0) + 1e-12), []
    for cluster in np.unique(labels):
        own = points[labels == cluster]
        gaussian = multivariate_normal(own.mean(axis=0), np.cov(own.T, ddof=0) + ridge, allow_singular=True)
        densities.append(gaussian.logpdf(points) + np.log(len(own) / count))
    deviance = -2 * float(logsumexp(densities, axis=0).sum())
    parameters = len(densities) * (1 + size + size * (size + 1) / 2) - 1
    return {"aic": deviance + 2 * parameters, "bic": deviance + np.log(count) * parameters}


def _log_dispersion(points: np.ndarray, labels: np.ndarray) -> float:
    within = sum(points[labels == each].var(axis=0).sum() * np.sum(labels == each) for each in np.unique(labels))
    return float(np.log(within / len(points) + 1e-300))
