"""The candidates of `tincry compare` side by side, and the mistakes of the best."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tincry.report import drawing
from tincry.report.blocks import Block, Plot, Table
from tincry.report.classes import Classes, by_label, scaled_features
from tincry.report.matrices import confusion_plot, heatmap
from tincry.report.profiles import draw_profiles, profile_note
from tincry.report.ranking import repeat, repeats
from tincry.report.style import GREY, INK
from tincry.report.terms import SCORES, candidate_name, score_text
from tincry.report.view import NO_CLUSTER, View, floats
from tincry.report.words import number

_MAIN_CONFUSIONS, _FEWEST_CONFUSED = 2, 3
_AGAINST_LABELS = ("accuracy", "balanced_accuracy", "ari")
_IDENTITY = ["features", "pca", "method"]


def blocks(view: View) -> Iterator[Block]:
    table = view.detail("comparison")
    if table.empty:
        return
    about = view.summary["comparison"]
    yield _table(view, table)
    scores = [key for key in _AGAINST_LABELS if key in table] or ["stability", "silhouette"]
    caption = f"The candidates' scores. Dark dots are means, and grey ticks single {repeat(view)}s."
    yield Plot("comparison", caption, partial(_scores, table, view.detail("comparison_runs"), scores))
    names = _names(table)
    if classes := [name for name in table if name.startswith("f1:") and f"{name} sd" in table]:
        f1 = table[classes].set_axis(names).set_axis([name.removeprefix("f1:") for name in classes], axis=1)
        caption = "Mean F1 by class: 1 where all hits of a class were given to it, and no others."
        yield Plot("f1-by-class", caption, partial(_cells, f1, "F1", about.get("label") or "Label"))
    if len(agreement := view.detail("agreement")) > 1:
        order = list(table["candidate"])
        pairs = agreement.set_index("candidate").loc[order, order].set_axis(names)
        caption = "Agreement between the candidates: the ARI is 1 for the same clusters, and 0 for chance."
        numbered = pairs.set_axis(range(1, len(order) + 1), axis=1)
        yield Plot("agreement", caption, partial(_cells, numbered, "ARI", "Candidate"))
    if len(confusion := view.detail("confusion")) and not view.evaluation:
        caption = (
            f"The confusion matrix of “{candidate_name(about['shown'])}” with seed {about['shown_seed']}, "
            "the run nearest its mean. Each cluster predicts the label that it was matched to."
        )
        yield confusion_plot("confusion", caption, confusion)
        yield from _confusions(view)


def _names(table: pd.DataFrame) -> list[str]:
    return [f"{place}. {candidate_name(name)}" for place, name in enumerate(table["candidate"], 1)]


def _table(view: View, table: pd.DataFrame) -> Table:
    columns = {"Candidate": _names(table)}
    labelled = "accuracy" in table
    for key in (*_AGAINST_LABELS, "silhouette") if labelled else SCORES:
        if key in table:
            pairs = zip(floats(table, key), floats(table, f"{key} sd"), strict=True)
            columns[SCORES[key]] = [_with_deviation(mean, deviation, "accuracy" in key) for mean, deviation in pairs]
    caption = f"The candidates, best first: mean ± standard deviation over {repeats(view)}."
    if labelled:
        columns["p against the best"] = ["< 0.001" if p < 0.001 else number(p, 2) for p in floats(table, "p_value")]
        caption += (
            " All are scored on the same held-out hits. Balanced accuracy counts each class alike."
            if view.evaluation
            else " Accuracy matches each cluster to one label. The adjusted Rand index (ARI) is 1 for a perfect match "
            "and 0 for chance."
        ) + " p is from the Wilcoxon test on accuracy."
    else:
        caption += " Lower is better for Davies-Bouldin, higher for the rest."
    if table["features"].nunique() > 1 and not view.evaluation:
        caption += f" {'Silhouettes' if labelled else 'The last three'} compare only within one feature set."
    return Table(caption, list(columns), list(zip(*columns.values(), strict=True)))


def _with_deviation(mean: float, deviation: float, as_percent: bool) -> str:
    values = [mean] if np.isnan(deviation) else [mean, deviation]
    large = abs(mean) >= 100
    texts = [f"{100 * each:.1f}" if as_percent else f"{each:,.0f}" if large else score_text(each) for each in values]
    return "\u00a0±\u00a0".join(texts) + "%" * as_percent


def _scores(table: pd.DataFrame, runs: pd.DataFrame, scores: list[str], figure: Figure) -> None:
    [row] = drawing.panels(figure, [max(0.8, 0.2 * len(table))], len(scores))
    seeds = runs.merge(table[_IDENTITY].assign(place=np.arange(len(table)))) if len(runs) else runs
    drawing.name_rows(row[0], _names(table), row[1:])
    for key, axes in zip(scores, row, strict=True):
        axes.plot(floats(seeds, key), floats(seeds, "place"), ls="", marker="|", color=GREY, ms=7)
        axes.plot(floats(table, key), np.arange(len(table)), ls="", marker="o", color=INK, ms=4, mew=0)
        axes.set(xlabel=SCORES[key], xlim=(min(-0.03, axes.get_xlim()[0]), 1.03))
        axes.grid(axis="y", lw=0.2)


def _cells(table: pd.DataFrame, quantity: str, across: str, figure: Figure) -> None:
    heatmap(figure, table, quantity).set_xlabel(across)


def _confusions(view: View) -> Iterator[Plot]:
    """For the commonest mistakes: the mistaken hits beside the rightly placed hits of both labels."""
    if view.detail("feature_sample").empty or "predicted" not in view.run.hits:
        return
    rows, features = scaled_features(view)
    pairs = view.run.hits[["label", "predicted"]].iloc[rows].astype("string")
    labels, predicted = (pairs[name].to_numpy(object, na_value=None) for name in pairs)
    mistakes = pairs[labels != predicted].value_counts()
    colours = {name: key for key, name in by_label(view, rows).names.items()}
    for index, (label, taken_for) in enumerate(mistakes[mistakes >= _FEWEST_CONFUSED].index[:_MAIN_CONFUSIONS]):
        keys, names = np.full(len(rows), -1), {}
        for key, truth, guess in (
            (colours.get(label, 1), label, label),
            (colours.get(taken_for, 2), taken_for, taken_for),
            (NO_CLUSTER, label, taken_for),
        ):
            if (own := (labels == truth) & (predicted == guess)).any():
                keys[own], names[key] = (
                    key,
                    f"{truth}, placed right" if truth == guess else f"{truth}, taken for {guess}",
                )
        caption = (
            f"Median features of the {mistakes[label, taken_for]:,} sampled hits of “{label}” that were taken for "
            f"“{taken_for}”, beside any rightly placed hits of both.{profile_note(features) * (not index)}"
        )
        classes = Classes("label", keys[keys >= 0], names)
        draw = partial(draw_profiles, features[keys >= 0], classes, view.frequency_unit)
        yield Plot(drawing.numbered("confused-profiles", index), caption, draw)
