"""Predictions against labels: the usual scores, an interval, and calibration."""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.metrics import precision_recall_fscore_support

from tincry.core.results import as_entries
from tincry.core.summary import EvaluationEntry, Worst
from tincry.evidence.matching import confusion

_WORST = 3
_SCORES = ("precision", "recall", "f1")


def class_scores(labels: np.ndarray, predicted: np.ndarray) -> pd.DataFrame:
    classes = np.unique(labels)
    *scores, counts = precision_recall_fscore_support(labels, predicted, labels=classes, zero_division=0)
    return pd.DataFrame({"label": classes, "hits": counts, **dict(zip(_SCORES, scores, strict=True))})


def overall_scores(
    labels: np.ndarray, predicted: np.ndarray, groups: np.ndarray, events: np.ndarray
) -> EvaluationEntry:
    table, right = class_scores(labels, predicted), labels == predicted
    scores = table[list(_SCORES)]
    return {
        "accuracy": right.mean(),
        "interval": accuracy_interval(right, groups, len(np.unique(events))),
        "balanced_accuracy": table["recall"].mean(),
        "chance": table["hits"].max() / len(labels),
        "hits": len(labels),
        "averages": {
            "micro": dict.fromkeys(_SCORES, right.mean()),
            "macro": scores.mean().to_dict(),
            "weighted": (table["hits"] @ scores / len(labels)).to_dict(),
        },
    }


def accuracy_interval(right: np.ndarray, groups: np.ndarray, events: int) -> tuple[float, float]:
    """95%: Wilson's over the events, widened to Student's over the groups, as hits of one group fail together."""
    accuracy = right.mean()
    low, high = stats.binomtest(round(accuracy * events), events).proportion_ci(method="wilson")
    residuals = pd.Series(right - accuracy).groupby(groups).sum().to_numpy() / len(right)
    count = len(residuals)
    reach = stats.t.ppf(0.975, count - 1) * np.sqrt(np.sum(residuals**2) * count / (count - 1)) if count > 1 else 0
    return float(max(min(low, accuracy - reach), 0)), float(min(max(high, accuracy + reach), 1))


def fit_temperature(scores: np.ndarray, codes: np.ndarray) -> float:
    """The divisor of held-out log probabilities that makes them truthful.

    One imagined mistake among the hits keeps a flawless test from claiming certainty.
    """
    doubt = 1 / (len(codes) + 2)
    targets = np.where(np.eye(scores.shape[1], dtype=bool)[codes], 1 - doubt, doubt / (scores.shape[1] - 1))
    best = minimize_scalar(lambda log: -np.sum(targets * log_softmax(scores / np.exp(log), axis=1)), bounds=(-4, 8))
    return float(np.exp(best.x))


def calibration(right: np.ndarray, confidence: np.ndarray) -> tuple[pd.DataFrame, float]:
    """Accuracy in bins of confidence a tenth wide, and the mean gap between the two."""
    bins = pd.DataFrame({"confidence": confidence, "accuracy": right}).groupby(
        np.minimum(confidence * 10, 9).astype(int)
    )
    table = bins.mean().assign(hits=bins.size()).reset_index(drop=True)
    return table, float(np.average((table["confidence"] - table["accuracy"]).abs(), weights=table["hits"]))


def prediction_scores(
    hits: pd.DataFrame, groups: np.ndarray, events: np.ndarray, group: str | None = None
) -> tuple[EvaluationEntry, dict[str, pd.DataFrame]]:
    """Of hits that have `label`, `predicted` and `confidence`."""
    labels, predicted = hits["label"].to_numpy(str), hits["predicted"].to_numpy(str)
    bins, error = calibration(labels == predicted, hits["confidence"].to_numpy())
    right = pd.Series(labels == predicted, hits.index)
    worst = {name: _worst(right, hits[name]) for name in dict.fromkeys(("source", group or "source", "label"))}
    tables = {
        "calibration": bins,
        "confusion": confusion(labels, predicted),
        "class_scores": class_scores(labels, predicted),
    }
    return overall_scores(labels, predicted, groups, events) | {"calibration_error": error, "worst": worst}, tables


def _worst(right: pd.Series, groups: pd.Series) -> list[Worst]:
    """The groups that do worst, of those under the mean."""
    table = right.groupby(groups.astype("str").rename("name")).agg(accuracy="mean", hits="size").reset_index()
    return as_entries(table[table["accuracy"] < right.mean()].nsmallest(_WORST, "accuracy"), Worst)
