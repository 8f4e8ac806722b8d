"""The sampled hits' scaled features, and the classes that figures colour them by."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tincry.plot.public import needed
from tincry.series.view import NO_CLUSTER, View

# More labels than this are measurements or names, not classes.
_MOST_LABELS = 20


@dataclass(frozen=True)
class Classes:
    """`keys` gives each hit a number that picks its colour and marker, and `names` the legend."""

    kind: str
    keys: np.ndarray
    names: dict[int, str]


def scaled_features(view: View) -> tuple[np.ndarray, pd.DataFrame]:
    """The sampled hits' rows in the hit table, and their features."""
    table = needed(view, "feature_sample")
    return view.rows_of(table), table.drop(columns="hit_id")


def by_cluster(view: View, rows: np.ndarray) -> Classes:
    return Classes("cluster", view.cluster[rows], view.legend(view.clusters_among(rows)))


def by_label(view: View, rows: np.ndarray) -> Classes:
    """By cluster where there are no labels. A label takes the colour of its commonest cluster if that is free."""
    labels = view.run.hits["label"].iloc[rows] if "label" in view.run.hits else pd.Series()
    if not 1 < labels.nunique() <= _MOST_LABELS:
        return by_cluster(view, rows)
    codes, names = pd.factorize(labels, sort=True)
    keys, legend = np.full(len(rows), NO_CLUSTER), {NO_CLUSTER: "No label"}
    for code, name in enumerate(names):
        commonest = np.argsort(-np.bincount(view.cluster[rows][codes == code], minlength=len(names) + 1), kind="stable")
        key = next(int(each) for each in commonest if each not in legend)
        keys[codes == code], legend[key] = key, str(name)
    return Classes("label", keys, {key: name for key, name in legend.items() if key in keys})


def most_different(features: pd.DataFrame, keys: np.ndarray, most: int) -> list[str]:
    """The features whose ranks differ most between the classes, in the table's order."""
    between = features.rank().groupby(keys).transform("mean").var().fillna(0)
    chosen = between.nlargest(most).index
    return [name for name in features.columns if name in chosen]
