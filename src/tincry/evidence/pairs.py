"""Does something other than the source tell two clusters apart? An overall score would hide one such pair."""

from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from tincry.core.interrupts import stop_if_asked

# For a measured quantity this is an area under the ROC curve of about 0.85.
TELLS_APART = 0.75
_LEAST_EVENTS, _NEIGHBOURS, _STANDARD_ERRORS = 5, 10, 2
# Only a cluster that is this many times as common at a value wins it.
_MAJORITY = 2


class Cause(NamedTuple):
    """A row of `values` for each event, NaN where unknown. Values within `resolution` count as the same.

    A cause without a resolution is a category. Several causes may share a name, and then the best counts.
    """

    name: str
    values: np.ndarray
    resolution: float | None = 0


def pair_scores(causes: Iterable[Cause], clusters: np.ndarray) -> pd.DataFrame:
    """For each cause and pair of clusters: the mean of the shares of the two that it alone puts right."""
    rows = []
    for name, values, resolution in causes:
        stop_if_asked()
        values = values.reshape(len(clusters), -1)
        known = np.isfinite(values).all(axis=1)
        if len(np.unique(values[known], axis=0)) < 2:
            continue
        for first, second in combinations(np.unique(clusters), 2):
            sides = [values[known & (clusters == each)] for each in (first, second)]
            if min(map(len, sides)) >= _LEAST_EVENTS:
                accuracy, error = _accuracy(sides, resolution), np.sqrt(sum(1 / len(each) for each in sides)) / 4
                rows.append(
                    (name, first, second, accuracy, accuracy >= max(TELLS_APART, 0.5 + _STANDARD_ERRORS * error))
                )
    table = pd.DataFrame(rows, columns=["by", "first", "second", "accuracy", "explains"]).astype({"explains": bool})
    best = table.sort_values(["explains", "accuracy"], ascending=False, kind="stable")
    return best.drop_duplicates(["by", "first", "second"]).sort_index().reset_index(drop=True)


def _accuracy(sides: list[np.ndarray], resolution: float | None) -> float:
    """Each event in turn is left out, and goes to the cluster that is commoner among the events like it."""
    trees, everything = [KDTree(each) for each in sides], KDTree(np.vstack(sides))
    neighbours, shares = int(np.clip(min(map(len, sides)) // 2, 3, _NEIGHBOURS)), []
    for own, other in (trees, trees[::-1]):
        reach = 0.0
        if resolution is not None:
            reach = np.maximum(everything.query(own.data, [neighbours + 1])[0][:, 0] * (1 + 1e-9), resolution)
        alike = (own.query_ball_point(own.data, reach, return_length=True) - 1) / (own.n - 1)
        unlike = other.query_ball_point(own.data, reach, return_length=True) / other.n
        shares.append(np.mean(1 + (alike >= _MAJORITY * unlike).astype(int) - (unlike >= _MAJORITY * alike)) / 2)
    return max(float(np.mean(shares)), 0.5)
