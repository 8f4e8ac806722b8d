"""Principal components, kept as plain arrays."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from tincry.dsp.axes import principal_axes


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
