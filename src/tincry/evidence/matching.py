"""Clusters against known labels."""

import numpy as np
import pandas as pd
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


def confusion(labels: np.ndarray, predicted: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"label": labels, "predicted": predicted}).value_counts(sort=False).reset_index()


def paired_p(first: np.ndarray, second: np.ndarray) -> float:
    """Wilcoxon's signed-rank test, two-sided. Equal scores give 1."""
    differences = np.round(np.asarray(first) - np.asarray(second), 12)
    differences = differences[differences != 0]
    return (
        float(wilcoxon(differences, method="exact" if len(differences) < 50 else "approx").pvalue)
        if differences.size
        else 1.0
    )
