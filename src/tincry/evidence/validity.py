"""The usual indices of a partition."""

from typing import Any

import numpy as np
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn import metrics

from tincry.prepare.projection import leading_components

SCORED_ROWS = 1500
_GAP_REFERENCES, _GAP_ROWS = 5, 500
_MIXTURE_COMPONENTS = 5


def compactness(rows: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    """The silhouette and Calinski-Harabasz (higher is better) and Davies-Bouldin (lower is better)."""
    scorers = {
        "silhouette": metrics.silhouette_score,
        "davies_bouldin": metrics.davies_bouldin_score,
        "calinski_harabasz": metrics.calinski_harabasz_score,
    }
    defined = 1 < len(np.unique(labels)) < len(rows)
    return {name: float(score(rows, labels)) if defined else np.nan for name, score in scorers.items()}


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
