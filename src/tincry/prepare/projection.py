"""Principal components, kept as plain arrays."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data


class Projection(TransformerMixin, BaseEstimator):
    """The first `components` principal components (None: all that vary), with unit variance if `whiten`."""

    def __init__(self, components: int | None = None, whiten: bool = False) -> None:
        self.components = components
        self.whiten = whiten

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        rows = validate_data(self, X, dtype=np.float64)
        self.centre_, axes, variances = principal_axes(rows)
        self.shares_ = variances / (variances.sum() or 1)
        self.axes_, kept = axes[: self.components], variances[: self.components]
        self.spread_ = np.sqrt(np.where(kept > 0, kept, 1)) if self.whiten else np.ones(len(kept))
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return (validate_data(self, X, dtype=np.float64, reset=False) - self.centre_) @ self.axes_.T / self.spread_


def principal_axes(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The centre, the axes along which the rows vary (at least one, widest first) and the variance along each."""
    centre = rows.mean(axis=0, dtype=np.float64)
    # Not scikit-learn's PCA: a verdict takes a hundred of these, and on their 400 rows that is 2.5 to 7 times as slow.
    variances, axes = np.linalg.eigh((rows - centre).T @ (rows - centre) / max(len(rows) - 1, 1))
    count = max(int(np.sum(variances > 1e-10 * variances[-1])), 1)
    variances, axes = variances[::-1][:count].clip(0), axes.T[::-1][:count]
    # The sign of an axis is arbitrary, and would mirror figures from one machine to the next.
    return centre, axes * np.sign(axes[np.arange(count), np.abs(axes).argmax(axis=1)])[:, None], variances


def leading_components(rows: np.ndarray, most: int | None = None) -> np.ndarray:
    centre, axes, _ = principal_axes(rows)
    return (rows - centre) @ axes[:most].T
