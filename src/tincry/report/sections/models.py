"""A classifier: its scores on hits that it had not seen, its predictions, and what it learnt."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

import pandas as pd

from tincry import plot
from tincry.core.quantities import Quantity
from tincry.core.words import MISSING, listed, noted, number
from tincry.plot.figures.learning import MOST_IMPORTANT
from tincry.plot.figures.predicting import is_labelled, predicted_clocks, predicted_loads
from tincry.plot.public import in_pages
from tincry.report.blocks import Block, Cell, Plot, Table
from tincry.report.paging import paged
from tincry.report.sections.comparison import CELLS
from tincry.report.sections.evidence import confound_table
from tincry.series.loads import Load, loads
from tincry.series.view import NO_CLUSTER, Clock, View

_SCORES = ("precision", "recall", "f1")
_MEANS = {"micro": "Micro mean (all hits pooled)", "macro": "Macro mean (classes alike)", "weighted": "Weighted mean"}


def scores(view: View) -> Iterator[Block]:
    if not view.evaluation or view.is_scored_on_training_hits:
        return
    yield _by_class(view, view.detail("class_scores"))
    yield Plot(plot.confusion, f"The confusion matrix. {CELLS}")
    if len(folds := view.detail("fold_scores")) > 1:
        columns: dict[str, Iterable[str]] = {
            "Fold": map(Cell.whole, folds["fold"]),
            "Held out": folds["held_out"],
            "Hits": map(Cell.whole, folds["hits"]),
            "Accuracy": [Cell.share(each, 1) for each in folds["accuracy"]],
        }
        caption = "Each fold is tested with a model that was trained without it. The worst shows what may happen."
        yield Table.of(caption, columns, text_columns=2, name="folds")
    if len(checks := view.detail("confound_scores")):
        yield confound_table(view, checks)


def _by_class(view: View, scores: pd.DataFrame) -> Table:
    scores = scores.iloc[view.keys_of(scores["label"]).argsort(kind="stable")]
    keys = view.keys_of(scores["label"]).tolist()
    rows = [
        [str(row["label"]), Cell.whole(row["hits"]), *(_score(row[key]) for key in _SCORES)]
        for row in scores.to_dict("records")
    ]
    rows += [
        [
            name,
            Cell.whole(view.evaluation["hits"]),
            *(_score(view.evaluation["averages"][mean][key]) for key in _SCORES),
        ]
        for mean, name in _MEANS.items()
    ]
    caption = (
        "Scores by class. Precision is the share of a class's predictions that are right, recall the share of its "
        "hits that were found, and F1 their harmonic mean. Balanced accuracy is "
        f"{view.evaluation['balanced_accuracy']:.1%}."
    )
    header = ["Class", "Hits", "Precision", "Recall", "F1"]
    return Table(caption, header, rows, clusters=keys + [0] * len(_MEANS), name="class-scores")


def _score(score: float) -> Cell:
    return Cell(score, text=f"{score:.3f}")


def predictions(view: View) -> Iterator[Block]:
    yield from paged(plot.predictions, in_pages(predicted_clocks(view)), lambda clocks: _caption(view, clocks))
    caption = "The same hits against the load at their time, whether it was rising or falling."
    yield from paged(plot.predictions_against_load, in_pages(predicted_loads(view)), lambda _: caption)
    if len(view.detail("stages")):
        yield _span_table(view)


def _caption(view: View, clocks: Sequence[Clock]) -> str:
    against = listed(dict.fromkeys("time" if clock.timed else "hit order" for clock in clocks))
    spans = pd.concat([view.detail("stages", clock).reindex(columns=["other"]) for clock in clocks])
    notes = {
        "Colour is its label, so a point of another colour than its row is a mistake.": is_labelled(view),
        "Grey hits have no label, and are predicted by the finished model.": "prediction" not in view.summary
        and any((view.predicted[each.rows] > 0)[view.cluster[each.rows] == NO_CLUSTER].any() for each in clocks),
        "Black crosses are unfamiliar hits.": any((view.column("unfamiliar")[each.rows] == 1).any() for each in clocks),
        f"The bar is the {view.noun} that prevails.": len(spans),
        "It is split, and the panels shaded, in a transition, where two alternate.": spans["other"].count(),
    }
    result = "prediction" if "prediction" in view.summary else "held-out prediction"
    text = f"Each hit stands in the row of its {result}, against {against}."
    return noted(text, notes)


def _span_table(view: View) -> Table:
    rows, keys = [], []
    for clock in view.clocks:
        ends = view.detail("stage_loads", clock).to_dict("records")
        for span, at in zip_longest(view.detail("stages", clock).to_dict("records"), ends):
            name = span["label"] if pd.isna(span["other"]) else f"Transition: {span['label']} and {span['other']}"
            rows.append(
                [
                    name,
                    clock.name,
                    Cell(span["start_s"], 4),
                    Cell(span["end_s"], 4),
                    at and _between(loads(view, clock)[0], at["start"], at["end"]),
                ]
            )
            keys.append(view.classes.index(name) + 1 if name in view.classes else NO_CLUSTER)
    table = pd.DataFrame(rows, columns=["Prevailing", "Recording", "From (s)", "To (s)", "Load"], dtype=object)
    table = table.dropna(axis=1, how="all").fillna(MISSING).drop(columns=[] if len(view.clocks) > 1 else "Recording")
    caption = f"The {view.noun} that prevails in each span of time. In a transition, two alternate."
    return Table(
        caption, list(table.columns), table.to_numpy().tolist(), 1 + ("Recording" in table), keys, name="spans"
    )


def _between(load: Load, start: float, end: float) -> Cell:
    name = f"{load.name} " if load.is_input else ""
    ends = {"from": start * load.unit.per_si, "to": end * load.unit.per_si}
    text = f"{name}{number(ends['from'])} to {load.unit.show(end)}"
    return Cell.of(text, {Quantity(name + word, load.unit).label: value for word, value in ends.items()})


def learning(view: View) -> Iterator[Block]:
    if len(view.detail("learning_curve")):
        yield Plot(
            plot.learning_curve,
            "The learning curve; the shade is one standard deviation between folds. If the held-out line still "
            "rises at its end, more hits would help. A gap that stays calls for more varied tests.",
        )
    if len(view.detail("calibration")):
        yield Plot(
            plot.calibration,
            "Confidence against accuracy; larger dots hold more hits. Below the diagonal the model is too sure of "
            f"itself. The mean gap is {100 * view.evaluation['calibration_error']:.1f} percentage points.",
        )
    if hits := len(view.detail("lda_projection")):
        yield Plot(
            plot.lda_projection,
            f"{hits:,} hits by label, along the directions that part the classes best (LDA). These were "
            "fitted on the same hits, so the classes look further apart than new hits would.",
        )
    if features := len(view.detail("importances")):
        caption = (
            "Which features matter: how much worse the held-out predictions get when one is shuffled, with one "
            "standard deviation. Features that say the same thing cover for each other, and so score low."
        )
        yield Plot(
            plot.importances,
            noted(caption, {f"These are the first {MOST_IMPORTANT} of {features}.": features > MOST_IMPORTANT}),
        )


def network(view: View) -> Iterator[Block]:
    if view.detail("cnn_history").empty:
        return
    yield Plot(plot.cnn_training, "Training, in the first fold; the dotted line is the epoch that was kept.")
    if len(grid := view.detail("cnn_grid")):
        columns: dict[str, Iterable[str]] = {
            "Settings": grid["settings"],
            "Validation loss": map(Cell, grid["validation_loss"]),
            "Validation accuracy": [Cell.share(each, 1) for each in grid["validation_accuracy"]],
        }
        yield Table.of("The grid search, best first.", columns, name="grid-search")
    caption = "The confusion matrix on the validation part, which chose the epoch and so flatters a little."
    yield Plot(plot.validation_confusion, f"{caption} {CELLS}")
    caption = "What the network sees: one held-out hit of each class. Yellow is the peak, dark blue 60 dB below it."
    yield Plot(plot.cnn_images, caption)
    yield Plot(
        plot.cnn_saliency,
        "What decided: darkening a red patch turns the network away from the right class, and a blue one towards it. "
        "Each map is the mean over some held-out hits, on its own scale.",
    )
    yield Plot(
        plot.cnn_centroids,
        "Each image's centroid and mean intensity. Test images that lie apart from the training images are "
        "unlike what the network has learnt.",
    )
