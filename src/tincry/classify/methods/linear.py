"""Linear discriminant analysis and logistic regression."""

import numpy as np
import scipy.linalg
from scipy.special import softmax
from sklearn.covariance import ledoit_wolf_shrinkage, shrunk_covariance
from sklearn.linear_model import LogisticRegression

from tincry.classify.methods.base import ArrayClassifier


class _Linear(ArrayClassifier):
    weights_: np.ndarray
    biases_: np.ndarray

    def _probabilities(self, rows: np.ndarray) -> np.ndarray:
        return softmax(rows @ self.weights_.T + self.biases_, axis=1)


class Lda(_Linear):
    """Gaussian classes with one covariance, shrunk by `shrinkage` (`auto`: after Ledoit and Wolf).

    Not scikit-learn's, which is 2.3 to 3 times as slow (the benchmark `fits`), and whose discriminants fail where
    nothing varies within the classes.
    """

    def __init__(self, shrinkage: float | str = "auto") -> None:
        self.shrinkage = shrinkage

    def _learn(self, rows: np.ndarray, codes: np.ndarray) -> None:
        means, within, shares = _scatter(rows, codes, self.shrinkage)
        self.weights_ = np.linalg.solve(within, means.T).T
        self.biases_ = np.log(shares) - np.sum(self.weights_ * means, axis=1) / 2


class Logistic(_Linear):
    """Multinomial logistic regression with an L2 penalty."""

    def __init__(self, penalty: float = 10.0) -> None:
        self.penalty = penalty

    def _learn(self, rows: np.ndarray, codes: np.ndarray) -> None:
        fitted = LogisticRegression(C=1 / self.penalty, max_iter=5000, tol=1e-3).fit(rows, codes)
        # With two classes scikit-learn keeps only the second's weights.
        first = len(self.classes_) - len(fitted.intercept_)
        self.weights_, self.biases_ = np.pad(fitted.coef_, ((first, 0), (0, 0))), np.pad(fitted.intercept_, (first, 0))


def discriminants(rows: np.ndarray, codes: np.ndarray, count: int = 2) -> np.ndarray:
    """The rows on Fisher's first discriminants: at most one fewer than there are classes."""
    means, within, shares = _scatter(rows, codes, "auto")
    centred = means - shares @ means
    axes = scipy.linalg.eigh(centred.T * shares @ centred, within)[1][:, ::-1][:, : min(count, len(means) - 1)]
    return (rows - shares @ means) @ axes


def _scatter(rows: np.ndarray, codes: np.ndarray, shrinkage: float | str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The classes' means, their common covariance and their shares."""
    means = np.array([rows[codes == code].mean(axis=0) for code in range(codes.max() + 1)])
    offsets = means[codes]
    np.subtract(rows, offsets, out=offsets)
    amount = ledoit_wolf_shrinkage(offsets, assume_centered=True) if shrinkage == "auto" else shrinkage
    within = shrunk_covariance(offsets.T @ offsets / len(rows), amount)
    del offsets
    # Features that repeat each other would leave it singular.
    return means, within + np.diag(1e-9 * rows.var(axis=0) + 1e-30), np.bincount(codes) / len(codes)
