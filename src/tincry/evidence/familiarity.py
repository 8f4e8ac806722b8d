"""How far a row lies from those that a model learnt from."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.neighbors import NearestNeighbors

_MOST_REFERENCES = 1500
_NEIGHBOURS = 5
_USUAL_QUANTILE = 0.99
_SAME = 0.01


class Familiarity(BaseEstimator):
    def fit(self, rows: np.ndarray) -> Self:
        self.references_ = rows[np.random.default_rng(0).permutation(len(rows))[:_MOST_REFERENCES]].astype(np.float32)
        return self

    def is_reference(self, rows: np.ndarray) -> np.ndarray:
        """Whether each row is one of the references, but for rounding."""
        index = NearestNeighbors(n_neighbors=1, algorithm="brute").fit(self.references_.astype(np.float64))
        return index.kneighbors(rows.astype(np.float64))[0][:, 0] <= _SAME * np.median(self.distances())

    def distances(self, rows: np.ndarray | None = None) -> np.ndarray:
        """The mean distance to the five nearest references. Without rows, that of each reference from the others."""
        count = max(min(_NEIGHBOURS, len(self.references_) - 1), 1)
        index = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(self.references_.astype(np.float64))
        return index.kneighbors(None if rows is None else rows.astype(np.float64))[0].mean(axis=1)


def usual_distance(held_out_distances: np.ndarray) -> float:
    """Beyond this a row is unfamiliar: 99 in 100 held-out rows lay nearer."""
    return float(np.quantile(held_out_distances, _USUAL_QUANTILE))
