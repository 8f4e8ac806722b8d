"""Clusters against known labels, and candidates against each other."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from scipy.stats import wilcoxon
from sklearn.metrics import adjusted_rand_score, f1_score

UNMATCHED = "(no label)"


def matched_labels(labels: np.ndarray, clusters: np.ndarray) -> dict[int, str]:
    """The label of each cluster in the one-to-one pairing that gets most hits right (the Hungarian method)."""
    table = pd.crosstab(clusters, labels)
    rows, columns = linear_sum_assignment(table, maximize=True)
    return dict.fromkeys(table.index, UNMATCHED) | dict(zip(table.index[rows], table.columns[columns], strict=True))


def label_scores(labels: np.ndarray, clusters: np.ndarray) -> dict[str, float]:
    """Matched accuracy, ARI and the F1 of each label.

    >>> label_scores(np.array(list("aabb")), np.array([7, 7, 7, 3]))["accuracy"]
    0.75
    """
    predicted, classes = pd.Series(clusters).map(matched_labels(labels, clusters)).to_numpy(str), np.unique(labels)
    each_f1 = f1_score(labels, predicted, labels=classes, average=None, zero_division=0)
    overall = {"accuracy": float(np.mean(predicted == labels)), "ari": adjusted_rand_score(labels, clusters)}
    return overall | {f"f1:{name}": f1 for name, f1 in zip(classes, each_f1, strict=True)}


def confusion(labels: ArrayLike, predicted: ArrayLike) -> pd.DataFrame:
    return pd.DataFrame({"label": labels, "predicted": predicted}).value_counts(sort=False).reset_index()


def paired_p(first: ArrayLike, second: ArrayLike) -> float:
    """Wilcoxon's signed-rank test, two-sided. Equal scores give 1."""
    differences = np.round(np.asarray(first) - np.asarray(second), 12)
    differences = differences[differences != 0]
    return (
        float(wilcoxon(differences, method="exact" if len(differences) < 50 else "approx").pvalue)
        if differences.size
        else 1.0
    )


CANDIDATE = ["features", "pca", "method"]


def summarise(runs: pd.DataFrame, by: str, tested: bool) -> pd.DataFrame:
    """Each candidate's mean and deviation, best first, and the test of each against the best."""
    groups = runs.drop(columns=["seed", "k"], errors="ignore").groupby(CANDIDATE, sort=False)
    table = groups.mean().join(groups.std(ddof=0).add_suffix(" sd"))
    table = table.iloc[np.argsort(-table[by].round(9).to_numpy(), kind="stable")]
    if tested:
        scores = groups[by].agg(list).loc[table.index]
        table["p_value"] = [np.nan, *(paired_p(scores.iloc[0], each) for each in scores.iloc[1:])]
    names = [f"{method} on {features}" + f", PCA {pca}" * bool(pca) for features, pca, method in table.index]
    return table.reset_index().set_axis(pd.Index(names, name="candidate")).reset_index()
