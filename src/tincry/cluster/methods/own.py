"""A user's own clusterer, given what ours have: a count of clusters, labels from 0, and memberships for any row."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.metrics import pairwise_distances_argmin
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from tincry.core.errors import InputError
from tincry.core.settings import name_of_choice
from tincry.prepare.space import fit_with_keys


class OwnClusterer(BaseEstimator):
    """A copy of `estimator` is fitted, for `wanted` clusters or else for its own number.

    A row that it calls noise has no membership. In `labels_` it counts to the nearest cluster, so that the verdict
    sees no gap where the estimator has only thrown rows away.
    """

    def __init__(self, estimator: Any, wanted: int | None = None, random_state: Any = None) -> None:
        self.estimator = estimator
        self.wanted = wanted
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: Any = None, keys: pd.DataFrame | None = None) -> Self:
        self.fitted_ = clone(self.estimator, safe=False)
        last = self.fitted_[-1] if isinstance(self.fitted_, Pipeline) else self.fitted_
        if getattr(last, "random_state", 0) is None:
            last.random_state = self.random_state
        if self.wanted:
            if not (name := next((each for each in ("n_clusters", "n_components") if hasattr(last, each)), None)):
                raise InputError(f"{name_of_choice(last)} finds its own number of clusters. Leave `clusters` out.")
            setattr(last, name, self.wanted)
        fit_with_keys(self.fitted_, X, keys)
        self.rows_, self.found_ = (
            X,
            np.asarray(last.labels_ if hasattr(last, "labels_") else self._ask("predict", X, keys)),
        )
        is_member = self.found_ >= 0
        self.names_, codes = np.unique(self.found_[is_member], return_inverse=True)
        self.n_clusters = len(self.names_)
        self.labels_ = np.zeros(len(X), int)
        self.labels_[is_member] = codes
        if 0 < is_member.sum() < len(X):
            self.labels_[~is_member] = codes[pairwise_distances_argmin(X[~is_member], X[is_member])]
        return self

    @property
    def has_confidence(self) -> bool:
        return hasattr(self.estimator, "predict_proba")

    def predict_proba(self, X: np.ndarray, keys: pd.DataFrame | None = None) -> np.ndarray:
        if self.has_confidence:
            return self._ask("predict_proba", X, keys)[:, self.names_]
        if hasattr(self.fitted_, "predict"):
            return 1.0 * (self._ask("predict", X, keys)[:, None] == self.names_)
        return 1.0 * (self.found_[pairwise_distances_argmin(X, self.rows_), None] == self.names_)

    def _ask(self, method: str, rows: np.ndarray, keys: pd.DataFrame | None) -> np.ndarray:
        more = {"keys": keys} if has_fit_parameter(self.fitted_, "keys") else {}
        return np.asarray(getattr(self.fitted_, method)(rows, **more))
