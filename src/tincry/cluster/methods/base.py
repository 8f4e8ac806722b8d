"""What the clusterers share: checked input, and memberships in bounded memory."""

from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from tincry.core.errors import InputError, suggest

_ROWS_AT_A_TIME = 2048


class SoftClusterer(ClusterMixin, BaseEstimator):
    """A clusterer whose subclass gives `_logits`: log memberships as clusters x rows, but for a constant a row."""

    n_clusters: int

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=[np.float64, np.float32], reset=False)
        memberships = np.empty((len(rows), self.n_clusters))
        for start in range(0, len(rows), _ROWS_AT_A_TIME):
            part = slice(start, start + _ROWS_AT_A_TIME)
            memberships[part] = softmax(self._logits(rows[part].astype(np.float64, order="C")), axis=0).T
        return memberships

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)

    def _logits(self, rows: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _training_rows(self, X: ArrayLike) -> np.ndarray:
        if self.n_clusters < 1:
            raise InputError(f"n_clusters = {self.n_clusters} should be 1 or more.")
        # A writable copy, since Numba would compile again for a read-only array.
        is_plain = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size and np.isfinite(X).all()
        if is_plain and len(rows := np.array(X, order="C")) >= self.n_clusters:
            # The general check takes a quarter of a small fit's time.
            self.__dict__.pop("feature_names_in_", None)
            self.n_features_in_ = rows.shape[1]
            return rows
        return validate_data(self, X, dtype=np.float64, order="C", copy=True, ensure_min_samples=self.n_clusters)


def check_choice(name: str, value: str, choices: Any) -> None:
    """Refuses a value that the Literal `choices` lacks."""
    if value not in get_args(choices):
        raise InputError(f"There is no {name} {value!r}. {suggest(str(value), get_args(choices))}")


def scatter_between(distances: np.ndarray, separations: np.ndarray) -> float:
    """The variance of rows about their nearest centre, along the line to the second nearest.

    With it, exp(-d² / 2 variance) gives memberships that do not depend on how many features carry only noise.
    Both arguments are squared distances: centres x rows, which may lack a constant a row, and centres x centres.
    """
    if len(distances) < 2 or separations.max() <= 0:
        return 1.0
    each = np.arange(distances.shape[1])
    nearest, second = np.argsort(distances, axis=0)[:2]
    floor = 1e-9 * separations.max()
    apart = np.maximum(separations[nearest, second], floor)
    along = (distances[second, each] - distances[nearest, each] - apart) / (2 * np.sqrt(apart))
    return float(max(np.mean(along**2), floor))
