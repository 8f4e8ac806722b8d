"""Features in, class scores out: everything that is learnt from labelled hits, so that a fold can refit it all."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import BaseEstimator, clone

from tincry.classify.methods.base import ArrayClassifier, with_each_replaced
from tincry.evidence.familiarity import Familiarity
from tincry.features.extraction import FeatureTable
from tincry.prepare.space import Space, event_numbers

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
        return self.space_.transform(table, keys).values

    def assess(self, table: pd.DataFrame, keys: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each hit's log probability of each class, and its distance from the training hits."""
        scores, distances = np.empty((len(table), self.count)), np.empty(len(table))
        for positions, rows in self.space_.in_batches(table, keys):
            scores[positions], distances[positions] = self.scores(rows.values), self.familiarity_.distances(rows.values)
        return scores, distances

    def scored(self, table: pd.DataFrame, keys: pd.DataFrame) -> np.ndarray:
        """`assess` without the distances, which take longer than most classifiers."""
        scores = np.empty((len(table), self.count))
        for positions, rows in self.space_.in_batches(table, keys):
            scores[positions] = self.scores(rows.values)
        return scores

    def scores(self, rows: np.ndarray) -> np.ndarray:
        probabilities = np.zeros((len(rows), self.count))
        if hasattr(self.classifier_, "predict_proba"):
            probabilities[:, self.classifier_.classes_] = self.classifier_.predict_proba(rows)
        else:
            probabilities[np.arange(len(rows)), self.classifier_.predict(rows)] = 1
        return np.log(probabilities + _LEAST_PROBABILITY)

    def scores_with_each_replaced(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Columns × rows × classes: `scores`, with one column at a time taken from the `others`."""
        if not isinstance(self.classifier_, ArrayClassifier):
            return with_each_replaced(rows, others, self.scores)
        probabilities = np.zeros((rows.shape[1], len(rows), self.count))
        probabilities[..., self.classifier_.classes_] = self.classifier_.probabilities_with_each_replaced(rows, others)
        return np.log(probabilities + _LEAST_PROBABILITY)


@dataclass(frozen=True, eq=False)
class Classifier:
    """What training has learnt: a `Pipeline` or a `CnnPipeline`, and how far its held-out hits said to trust it."""

    pipeline: Any
    temperature: float
    usual_distance: float

    def assess(self, table: FeatureTable, keys: pd.DataFrame, by_event: bool) -> tuple[np.ndarray, np.ndarray]:
        """Each hit's probability of each class, and whether it is unlike the hits that were learnt from."""
        scores, distances = (
            event_means(each, event_numbers(keys, by_event)) for each in self.pipeline.assess(table, keys)
        )
        return softmax(scores / self.temperature, axis=1), distances > self.usual_distance


def event_means(values: np.ndarray, events: np.ndarray) -> np.ndarray:
    return pd.DataFrame(values).groupby(events).transform("mean").to_numpy().reshape(values.shape)
