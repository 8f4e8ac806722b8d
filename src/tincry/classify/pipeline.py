"""Features in, class scores out: everything that is learnt from labelled hits, so that a fold can refit it all."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from tincry.evidence.familiarity import Familiarity
from tincry.prepare import Space

# No single hit may rule a class out for its whole event.
_LEAST_PROBABILITY = 1e-3
# More hits than this would not change the scaling, and would take several copies of the table.
_SCALING_HITS = 50_000


class Pipeline(BaseEstimator):
    """`codes` count the `count` classes from 0; a fold may lack some. `keys` are as `Space` takes them."""

    def __init__(self, space: Space, classifier: Any, count: int) -> None:
        self.space = space
        self.classifier = classifier
        self.count = count

    def fit(self, table: pd.DataFrame, keys: pd.DataFrame, codes: np.ndarray) -> Self:
        step = len(table) // _SCALING_HITS + 1
        drawn = np.sort(np.random.default_rng(0).permutation(len(table))[::step])
        self.space_ = clone(self.space).fit(table.take(drawn), keys.take(drawn))
        rows = self.rows(table, keys)
        self.classifier_ = clone(self.classifier).fit(rows, codes)
        self.familiarity_ = Familiarity().fit(rows)
        return self

    def rows(self, table: pd.DataFrame, keys: pd.DataFrame) -> np.ndarray:
        return self.space_.transform(table, keys)[0]

    def assess(self, table: pd.DataFrame, keys: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each hit's log probability of each class, and its distance from the training hits."""
        scores, distances = np.empty((len(table), self.count)), np.empty(len(table))
        for positions, rows, _ in self.space_.parts(table, keys):
            scores[positions], distances[positions] = self.scores(rows), self.familiarity_.distances(rows)
        return scores, distances

    def scores(self, rows: np.ndarray) -> np.ndarray:
        probabilities = np.zeros((len(rows), self.count))
        probabilities[:, self.classifier_.classes_] = self.classifier_.predict_proba(rows)
        return np.log(probabilities + _LEAST_PROBABILITY)
