"""Extremely randomised trees, kept as flat arrays."""

from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier

from tincry.classify.methods.base import ArrayClassifier
from tincry.dsp.compiled import checked_kernel

# Leaves grow with the data, so that a tree has at most about this many.
_MOST_LEAVES = 2000


class Trees(ArrayClassifier):
    def __init__(self, trees: int = 100, random_state: Any = None) -> None:
        self.trees = trees
        self.random_state = random_state

    def _learn(self, rows: np.ndarray, codes: np.ndarray) -> None:
        leaf = len(rows) // _MOST_LEAVES + 1
        forest = ExtraTreesClassifier(self.trees, min_samples_leaf=leaf, random_state=self.random_state).fit(
            rows, codes
        )
        trees = [each.tree_ for each in forest.estimators_]
        self.roots_ = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        self.steps_ = np.vstack([np.c_[tree.children_left, tree.children_right] for tree in trees]).astype(np.int32)
        self.features_ = np.concatenate([tree.feature for tree in trees]).astype(np.int32)
        self.thresholds_ = np.concatenate([tree.threshold for tree in trees])
        self.shares_ = np.vstack([tree.value[:, 0] for tree in trees]).astype(np.float32)

    def _probabilities(self, rows: np.ndarray) -> np.ndarray:
        arrays = self.roots_, self.steps_, self.features_, self.thresholds_, self.shares_
        votes = _walk(np.ascontiguousarray(rows, np.float32), *arrays)
        return votes / votes.sum(axis=1, keepdims=True)


@checked_kernel
def _walk(
    rows: np.ndarray,
    roots: np.ndarray,
    steps: np.ndarray,
    features: np.ndarray,
    thresholds: np.ndarray,
    shares: np.ndarray,
) -> np.ndarray:
    votes = np.zeros((len(rows), shares.shape[1]))
    for root in roots:
        for row in range(len(rows)):
            node = root
            # A child always follows its parent, so even a false file cannot make this loop for ever.
            while steps[node, 0] > node - root and steps[node, 1] > node - root:
                node = root + steps[node, int(rows[row, features[node]] > thresholds[node])]
            for label in range(shares.shape[1]):
                votes[row, label] += shares[node, label]
    return votes
