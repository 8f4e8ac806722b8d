"""Are the clusters real?"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tincry.evidence.resampling import NULL_ROUNDS, null_scores, stability
from tincry.evidence.separation import LEAST_SCORE, Separation, separation

STABLE = 0.8


@dataclass(frozen=True)
class Verdict:
    word: str
    reasons: list[str]
    separation: Separation
    stability: float
    null_scores: np.ndarray
    null_p: float


def judge(model: Any, rows: np.ndarray, labels: np.ndarray, seed: int) -> Verdict:
    """`clear`, `weak` or `none`, with the reasons. `labels` are the numbers that the reasons name."""
    found, nulls = separation(rows, labels, seed), null_scores(model, rows, seed)
    steady = stability(model, rows, labels, seed)
    null_p = (1 + np.sum(nulls >= found.best)) / (1 + NULL_ROUNDS)
    doubts = {
        "Clusters {} and {} have no plain gap between them.".format(*found.closest): not found.all_apart
        or found.worst <= nulls.max(),
        f"The clusters change when hits are left out (stability {steady:.2f}, where {STABLE} is wanted).": steady
        < STABLE,
    }
    reasons = [doubt for doubt, holds in doubts.items() if holds]
    if found.best < LEAST_SCORE or found.best <= nulls.max():
        word, reasons = "none", ["A single population of the same shape splits as well as these hits do."]
    elif reasons:
        word = "weak"
    else:
        word = "clear"
        reasons = [
            f"Every pair of clusters has a gap that none of {NULL_ROUNDS} single populations of the same shape showed.",
            f"The clusters stay when hits are left out (stability {steady:.2f}).",
        ]
    return Verdict(word, reasons, found, steady, nulls, float(null_p))
