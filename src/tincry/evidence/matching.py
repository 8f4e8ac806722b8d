"""Clusters against known labels, and candidates against each other."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from scipy.stats import wilcoxon

UNMATCHED = "(no label)"


# A comparison scores hundreds of small fits. Counting by hand is there some 90 times as fast as scikit-learn.
def _crossed(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values of each, and how often each two go together."""
    (rows, row_of), (columns, column_of) = (np.unique(each, return_inverse=True) for each in (first, second))
    counts = np.bincount(row_of * len(columns) + column_of, minlength=len(rows) * len(columns))
    return rows, columns, counts.reshape(len(rows), len(columns))


def adjusted_rand(first: np.ndarray, second: np.ndarray) -> float:
    """The adjusted Rand index of two partitions: 1 if they are the same, and about 0 by chance."""
    return _rand_of(_crossed(first, second)[2])


def _rand_of(counts: np.ndarray) -> float:
    # Python's integers, as these products overflow NumPy's.
    both, in_first, in_second, every = (
        int((each * (each - 1)).sum()) for each in (counts, counts.sum(1), counts.sum(0), counts.sum())
    )
    if both == in_first == in_second:
        return 1.0
    return 2 * (both * every - in_first * in_second) / ((in_first + in_second) * every - 2 * in_first * in_second)


def matched_labels(labels: np.ndarray, clusters: np.ndarray) -> dict[int, str]:
    """The label of each cluster in the one-to-one pairing that gets most hits right (the Hungarian method)."""
    numbers, classes, counts = _crossed(clusters, labels)
    rows, columns = linear_sum_assignment(counts, maximize=True)
    pairs = zip(numbers[rows].tolist(), classes[columns].tolist(), strict=True)
    return dict.fromkeys(numbers.tolist(), UNMATCHED) | dict(pairs)


def label_scores(labels: np.ndarray, clusters: np.ndarray) -> dict[str, float]:
    """Matched accuracy, ARI and the F1 of each label.

    >>> label_scores(np.array(list("aabb")), np.array([7, 7, 7, 3]))["accuracy"]
    0.75
    """
    _, classes, counts = _crossed(clusters, labels)
    rows, columns = linear_sum_assignment(counts, maximize=True)
    right, each_f1 = counts[rows, columns], np.zeros(len(classes))
    each_f1[columns] = 2 * right / (counts.sum(axis=1)[rows] + counts.sum(axis=0)[columns])
    overall = {"accuracy": float(right.sum() / len(labels)), "ari": _rand_of(counts)}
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
