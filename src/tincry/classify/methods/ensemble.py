"""Trees and a logistic regression, which err on different hits."""

from typing import Any

import numpy as np

from tincry.classify.methods.base import ArrayClassifier
from tincry.classify.methods.linear import Logistic
from tincry.classify.methods.trees import Trees


class Ensemble(ArrayClassifier):
    """The mean of their probabilities. Trees follow any boundary; a line carries further beyond the training data."""

    def __init__(self, trees: int = 100, penalty: float = 10.0, random_state: Any = None) -> None:
        self.trees = trees
        self.penalty = penalty
        self.random_state = random_state

    def _learn(self, rows: np.ndarray, codes: np.ndarray) -> None:
        self.members_ = [Trees(self.trees, self.random_state).fit(rows, codes), Logistic(self.penalty).fit(rows, codes)]

    def _probabilities(self, rows: np.ndarray) -> np.ndarray:
        return np.mean([member.predict_proba(rows) for member in self.members_], axis=0)

    def probabilities_with_each_replaced(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        return np.mean([member.probabilities_with_each_replaced(rows, others) for member in self.members_], axis=0)
