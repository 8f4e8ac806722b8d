"""What the classifiers share: scikit-learn fits them, and plain arrays predict."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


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

    def _learn(self, rows: np.ndarray, codes: np.ndarray) -> None:
        """Set the fitted arrays."""

    def _probabilities(self, rows: np.ndarray) -> np.ndarray:
        raise TypeError(f"{type(self).__name__} is only a base class.")
