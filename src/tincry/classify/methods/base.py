"""What the classifiers share: scikit-learn fits them, and plain arrays predict."""

from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

_VALUES_AT_A_TIME = 2**20


def with_each_replaced(rows: np.ndarray, others: np.ndarray, answer: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Columns × rows × classes: the `answer` for the rows, with one column at a time taken from the `others`."""
    columns = np.arange(width := rows.shape[1])
    blocks = np.array_split(columns, min(-(-width * rows.size // _VALUES_AT_A_TIME), width))
    versions = (np.where(columns == each[:, None, None], others, rows).reshape(-1, width) for each in blocks)
    return np.concatenate([answer(each) for each in versions]).reshape(width, len(rows), -1)


class ArrayClassifier(ClassifierMixin, BaseEstimator):
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has one class, and it takes two to train a classifier.")
        self._learn(rows, codes)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self._probabilities(validate_data(self, X, dtype=np.float64, reset=False))

    def predict(self, X: ArrayLike) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def probabilities_with_each_replaced(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        return with_each_replaced(rows, others, self._probabilities)

    def _learn(self, rows: np.ndarray, codes: np.ndarray) -> None:
        """Set the fitted arrays."""

    def _probabilities(self, rows: np.ndarray) -> np.ndarray:
        raise TypeError(f"{type(self).__name__} is only a base class.")
