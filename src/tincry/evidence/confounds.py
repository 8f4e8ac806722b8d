"""Could something dull, alone, explain the groups?"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.stats import entropy
from sklearn.metrics import adjusted_mutual_info_score

_CATEGORIES = ("channel", "source", "folder")
# For two equal groups and a measured quantity, this is an area under the ROC curve of about 0.87.
_EXPLAINS = 0.35
_MOST_ROWS = 10_000
_LEAST_ENTROPY = 0.2


def confound_scores(hits: pd.DataFrame, groups: np.ndarray, columns: Iterable[str]) -> pd.DataFrame:
    """For each column that varies: the information it shares with the groups, and how well it alone predicts them.

    `score` is the adjusted mutual information over the lesser entropy, so two sensors that split each of several
    mechanisms in two score 1. `accuracy` leaves each hit out in turn; `baseline` always guesses the largest group.
    """
    rows, kept = [], np.random.default_rng(0).permutation(len(hits))[:_MOST_ROWS]
    codes = pd.factorize(np.asarray(groups)[kept])[0]
    for name in (name for name in columns if name in hits):
        column = hits[name].iloc[kept]
        known = column.notna().to_numpy()
        if 2 * known.sum() <= len(known) or len(np.unique(codes[known])) < 2:
            continue
        bins, own = _bins(column[known]), codes[known]
        if entropy(np.bincount(bins)) >= _LEAST_ENTROPY and bins.max() < len(bins) // 2:
            score = max(adjusted_mutual_info_score(own, bins, average_method="min"), 0)
            baseline = np.bincount(own).max() / len(own)
            rows.append((name, score, max(_accuracy(bins, own), baseline), baseline, score >= _EXPLAINS))
    return pd.DataFrame(rows, columns=["by", "score", "accuracy", "baseline", "explains"]).astype({"explains": bool})


def explaining(scores: pd.DataFrame) -> list[dict]:
    """The rows of `confound_scores` that explain the groups, strongest first."""
    found = scores[scores["explains"]].sort_values("score", ascending=False, kind="stable")
    return found.drop(columns="explains").to_dict("records")


def _bins(column: pd.Series) -> np.ndarray:
    if column.name in _CATEGORIES or not pd.api.types.is_numeric_dtype(column):
        return pd.factorize(column)[0]
    count = int(np.clip(len(column) // 12, 3, 30))
    return pd.factorize(((column.rank() - 0.5) * count // len(column)).to_numpy())[0]


def _accuracy(bins: np.ndarray, groups: np.ndarray) -> float:
    table = np.zeros((bins.max() + 1, groups.max() + 1))
    np.add.at(table, (bins, groups), 1)
    others = table[bins] - np.eye(table.shape[1])[groups]
    return float(np.mean(others.argmax(axis=1) == groups))
