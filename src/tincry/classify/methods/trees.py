"""Extremely randomised trees, kept as flat arrays."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import ExtraTreeClassifier
from sklearn.utils import check_random_state

from tincry.classify.methods.base import ArrayClassifier
from tincry.dsp.compiled import checked_kernel

# Leaves grow with the data, so that a tree has at most about this many.
_MOST_LEAVES = 2000


class Trees(ArrayClassifier):
    def __init__(self, trees: int = 100, random_state: Any = None) -> None:
        self.trees = trees
        self.random_state = random_state

    def _learn(self, rows: np.ndarray, codes: np.ndarray) -> None:
        # The trees of scikit-learn's forest, which on a few hundred rows spends longer on each than it takes to grow.
        tree = ExtraTreeClassifier(min_samples_leaf=len(rows) // _MOST_LEAVES + 1, random_state=np.random.RandomState())
        random, rows, trees = check_random_state(self.random_state), np.asfortranarray(rows, np.float32), []
        with config_context(skip_parameter_validation=True, assume_finite=True):
            for _ in range(self.trees):
                tree.random_state.seed(random.randint(np.iinfo(np.int32).max))
                trees.append(tree.fit(rows, codes, check_input=False).tree_)
        self.roots_ = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        self.steps_ = np.vstack([np.c_[tree.children_left, tree.children_right] for tree in trees]).astype(np.int32)
        self.features_ = np.concatenate([tree.feature for tree in trees]).astype(np.int32)
        self.thresholds_ = np.concatenate([tree.threshold for tree in trees])
        self.shares_ = np.vstack([tree.value[:, 0] for tree in trees]).astype(np.float32)

    def _arrays(self) -> tuple[np.ndarray, ...]:
        return self.roots_, self.steps_, self.features_, self.thresholds_, self.shares_

    def _probabilities(self, rows: np.ndarray) -> np.ndarray:
        votes = _walk(np.ascontiguousarray(rows, np.float32), *self._arrays())
        return votes / votes.sum(axis=1, keepdims=True)

    def probabilities_with_each_replaced(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        rows, others = (np.ascontiguousarray(each, np.float32) for each in (rows, others))
        votes = (_walk(rows, *self._arrays()) + _changes_of_votes(rows, others, *self._arrays())).clip(0)
        return votes / votes.sum(axis=2, keepdims=True)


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


@checked_kernel
def _changes_of_votes(
    rows: np.ndarray,
    others: np.ndarray,
    roots: np.ndarray,
    steps: np.ndarray,
    features: np.ndarray,
    thresholds: np.ndarray,
    shares: np.ndarray,
) -> np.ndarray:
    """Columns × rows × classes. Of hundreds of features, only the ten or so on a row's path can change its leaf."""
    changes, path = np.zeros((rows.shape[1], len(rows), shares.shape[1])), np.empty(len(steps), np.int64)
    last_walk, walk = np.zeros(rows.shape[1], np.int64), 0
    for root in roots:
        for row in range(len(rows)):
            leaf, depth, walk = root, 0, walk + 1
            while steps[leaf, 0] > 0:
                path[depth], depth = features[leaf], depth + 1
                leaf = root + steps[leaf, int(rows[row, features[leaf]] > thresholds[leaf])]
            for replaced in path[:depth]:
                # A path may test a feature twice.
                if last_walk[replaced] == walk:
                    continue
                node, last_walk[replaced] = root, walk
                while steps[node, 0] > 0:
                    value = others[row, replaced] if features[node] == replaced else rows[row, features[node]]
                    node = root + steps[node, int(value > thresholds[node])]
                for label in range(shares.shape[1]):
                    changes[replaced, row, label] += np.float64(shares[node, label]) - shares[leaf, label]
    return changes
