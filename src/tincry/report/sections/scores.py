"""How well a classifier did on hits that it had not seen."""

from collections.abc import Iterator

import pandas as pd

from tincry.report.blocks import Block, Table
from tincry.report.matrices import confusion_plot
from tincry.report.sections.evidence import confound_table
from tincry.report.view import View

_SCORES = ("precision", "recall", "f1")
_MEANS = {"micro": "Micro mean (all hits pooled)", "macro": "Macro mean (classes alike)", "weighted": "Weighted mean"}


def blocks(view: View) -> Iterator[Block]:
    if not view.evaluation or view.is_scored_on_training_hits:
        return
    if len(scores := view.detail("class_scores")):
        yield _by_class(view, scores)
    if len(confusion := view.detail("confusion")):
        yield confusion_plot("confusion", "The confusion matrix.", confusion, view.classes)
    if len(folds := view.detail("fold_scores")) > 1:
        rows = [
            [str(row.fold), str(row.held_out), f"{row.hits:,}", f"{row.accuracy:.1%}"] for row in folds.itertuples()
        ]
        caption = "Each fold is tested with a model that was trained without it. The worst shows what may happen."
        yield Table(caption, ["Fold", "Held out", "Hits", "Accuracy"], rows, text_columns=2)
    if len(checks := view.detail("confound_scores")):
        yield confound_table(view, checks)


def _by_class(view: View, scores: pd.DataFrame) -> Table:
    scores = scores.iloc[view.keys_of(scores["label"]).argsort(kind="stable")]
    keys = view.keys_of(scores["label"]).tolist()
    rows = [
        [str(row["label"]), f"{row['hits']:,}", *(f"{row[key]:.3f}" for key in _SCORES)]
        for row in scores.to_dict("records")
    ]
    rows += [
        [name, f"{view.evaluation['hits']:,}", *(f"{view.evaluation['averages'][mean][key]:.3f}" for key in _SCORES)]
        for mean, name in _MEANS.items()
    ]
    caption = (
        "Scores by class. Precision is the share of a class's predictions that are right, recall the share of its "
        "hits that were found, and F1 their harmonic mean. Balanced accuracy is "
        f"{view.evaluation['balanced_accuracy']:.1%}."
    )
    return Table(caption, ["Class", "Hits", "Precision", "Recall", "F1"], rows, clusters=keys + [0] * len(_MEANS))
