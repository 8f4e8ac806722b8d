"""The candidates of `compare` side by side, and the mistakes of the best."""

import numpy as np
import pandas as pd

from tincry.core.columns import floats
from tincry.evidence.matching import CANDIDATE
from tincry.plot import drawing
from tincry.plot.classes import Classes, by_label, scaled_features
from tincry.plot.drawing import Canvas
from tincry.plot.feature_profiles import draw_profiles
from tincry.plot.matrices import draw_confusion, heatmap
from tincry.plot.public import needed, page_of, public, require
from tincry.plot.style import GREY, INK
from tincry.series.terms import SCORES, candidate_name
from tincry.series.view import NO_CLUSTER, View

__all__ = ["agreement", "comparison", "confused_profiles", "confusion", "f1_by_class"]
AGAINST_LABELS = ("accuracy", "balanced_accuracy", "ari")
_MAIN_CONFUSIONS, _FEWEST_CONFUSED = 2, 3


def candidate_names(table: pd.DataFrame) -> list[str]:
    return [f"{place}. {candidate_name(name)}" for place, name in enumerate(table["candidate"], 1)]


@public
def comparison(view: View, ax: Canvas) -> None:
    """The candidates' scores: their means, and each seed's or fold's."""
    table, runs = needed(view, "comparison"), view.detail("comparison_runs")
    scores = [key for key in AGAINST_LABELS if key in table] or ["stability", "silhouette"]
    [row] = drawing.panels(ax, [max(0.8, 0.2 * len(table))], len(scores))
    seeds = runs.merge(table[CANDIDATE].assign(place=np.arange(len(table))))
    drawing.label_rows(row[0], candidate_names(table), row[1:])
    for key, axes in zip(scores, row, strict=True):
        axes.plot(floats(seeds, key), floats(seeds, "place"), ls="", marker="|", color=GREY, ms=7)
        axes.plot(floats(table, key), np.arange(len(table)), ls="", marker="o", color=INK, ms=4, mew=0)
        axes.set(xlabel=SCORES[key], xlim=(min(-0.03, axes.get_xlim()[0]), 1.03))
        axes.grid(axis="y", lw=0.2)


@public
def f1_by_class(view: View, ax: Canvas) -> None:
    """Each candidate's mean F1 for each class, from 0 to 1."""
    table = needed(view, "comparison")
    require(classes := [name for name in table.columns if name.startswith("f1:") and f"{name} sd" in table], "labels")
    f1 = (
        table[classes].set_axis(candidate_names(table)).set_axis([name.removeprefix("f1:") for name in classes], axis=1)
    )
    heatmap(ax, f1, "F1").set_xlabel(view.summary["comparison"]["label"] or "Label")


@public
def agreement(view: View, ax: Canvas) -> None:
    """The adjusted Rand index between the candidates' clusters."""
    pairs, order = (
        needed(view, "agreement").set_index("candidate"),
        list((table := view.detail("comparison"))["candidate"]),
    )
    pairs = pairs.loc[order, order].set_axis(candidate_names(table)).set_axis(range(1, len(order) + 1), axis=1)
    heatmap(ax, pairs, "ARI").set_xlabel("Candidate")


@public
def confusion(view: View, ax: Canvas) -> None:
    """How many hits of each label got each prediction."""
    draw_confusion(ax, needed(view, "confusion"), view.classes)


def main_mistakes(view: View) -> list[tuple[str, str, int]]:
    """The label, what it was taken for, and how many of the sampled hits."""
    if view.detail("feature_sample").empty or not {"label", "predicted"} <= set(view.run.hits.columns):
        return []
    pairs = view.run.hits[["label", "predicted"]].iloc[scaled_features(view)[0]].dropna()
    mistakes = pairs[pairs["label"] != pairs["predicted"]].value_counts().reset_index()
    return list(mistakes[mistakes["count"] >= _FEWEST_CONFUSED][:_MAIN_CONFUSIONS].itertuples(index=False, name=None))


@public
def confused_profiles(view: View, ax: Canvas, *, page: int = 0) -> None:
    """For one of the commonest mistakes: the median features of those hits, beside the rightly placed ones."""
    label, taken_for, _ = page_of(main_mistakes(view), page, "common mistakes")
    rows, features = scaled_features(view)
    hits, colours = view.run.hits.iloc[rows], {name: key for key, name in by_label(view, rows).names.items()}
    keys, names = np.full(len(rows), -1), {}
    kinds = (
        (colours.get(label, 1), label, label),
        (colours.get(taken_for, 2), taken_for, taken_for),
        (NO_CLUSTER, label, taken_for),
    )
    for key, truth, guess in kinds:
        if (own := ((hits["label"] == truth) & (hits["predicted"] == guess)).to_numpy()).any():
            keys[own], names[key] = key, f"{truth}, placed right" if truth == guess else f"{truth}, taken for {guess}"
    draw_profiles(features[keys >= 0], Classes("label", keys[keys >= 0], names), view.frequency_unit, ax)
