"""Moving each group's events by what its path has done to them."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.neighbors import NearestNeighbors

_MOST_REFERENCES = 5000
_SURE = 100.0


class GroupShifts(BaseEstimator):
    """A row moves as the nearest fitted row of its group did. In a group that was not fitted, as the nearest of any."""

    def fit(self, rows: np.ndarray, groups: np.ndarray, shifts: np.ndarray, margin: float) -> Self:
        """`margin` says how sure the shifts are: how many times as badly the next best would fit, at the least."""
        self.margin_ = min(margin, _SURE)
        drawn = np.random.default_rng(0).permutation(len(rows))[:_MOST_REFERENCES]
        self.references_, self.groups_ = rows[drawn].astype(np.float32), groups[drawn]
        self.shifts_, self.shift_numbers_ = np.unique(shifts[drawn], axis=0, return_inverse=True)
        return self

    def transform(self, rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
        moved = rows.astype(np.float64)
        for group in np.unique(groups):
            own, known = groups == group, self.groups_ == group
            known |= ~known.any()
            nearest = NearestNeighbors(n_neighbors=1, algorithm="brute").fit(self.references_[known])
            found = nearest.kneighbors(rows[own].astype(np.float32), return_distance=False)[:, 0]
            moved[own] += self.shifts_[self.shift_numbers_[known][found]]
        return moved
