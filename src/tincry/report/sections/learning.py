"""What a classifier learnt from, and whether its confidence can be believed."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tincry.report import drawing
from tincry.report.blocks import Block, Plot
from tincry.report.style import GREY, INK, colour
from tincry.report.terms import feature_name
from tincry.report.view import View, floats

_MOST_FEATURES, _BINS = 15, 40


def blocks(view: View) -> Iterator[Block]:
    if len(curve := view.detail("learning_curve")):
        caption = (
            "The learning curve; the shade is one standard deviation between folds. If the held-out line still "
            "rises at its end, more hits would help. A gap that stays calls for more varied tests."
        )
        yield Plot("learning-curve", caption, partial(_learning_curve, curve))
    if len(bins := view.detail("calibration")):
        caption = (
            "Confidence against accuracy; larger dots hold more hits. Below the diagonal the "
            "model is too sure of itself."
        )
        if (error := view.evaluation.get("calibration_error")) is not None:
            caption += f" The mean gap is {100 * error:.1f} percentage points."
        yield Plot("calibration", caption, partial(_calibration, bins))
    if len(projection := view.detail("lda_projection")):
        caption = (
            f"{len(projection):,} hits by label, along the directions that part the classes best (LDA). These were "
            "fitted on the same hits, so the classes look further apart than new hits would."
        )
        yield Plot("lda-projection", caption, partial(_projection, view, projection))
    if len(importances := view.detail("importances")):
        shown = importances.nlargest(_MOST_FEATURES, "importance")
        caption = (
            "Which features matter: how much worse the held-out predictions get when one is shuffled, with one "
            "standard deviation. Features that say the same thing cover for each other, and so score low."
        )
        caption += f" These are the first {len(shown)} of {len(importances)}." * (len(shown) < len(importances))
        yield Plot("importances", caption, partial(_importances, shown))


def _learning_curve(curve: pd.DataFrame, figure: Figure) -> None:
    [[axes]] = drawing.panels(figure, [1.6])
    hits, held_out, spread = floats(curve, "hits"), floats(curve, "held_out_accuracy"), floats(curve, "held_out_sd")
    low, high = 100 * np.clip([held_out - spread, held_out + spread], 0, 1)
    axes.fill_between(hits, low, high, color=colour(1), alpha=0.15, lw=0)
    axes.plot(hits, 100 * held_out, color=colour(1), marker="o", ms=4, mew=0, label="Held-out hits")
    axes.plot(hits, 100 * floats(curve, "training_accuracy"), color=GREY, ls="--", label="The hits trained on")
    axes.set(xlabel="Hits trained on", ylabel="Accuracy (%)", ylim=(max(0, min(axes.get_ylim()[0], 90)), 100.5))
    axes.legend(loc="lower right", handletextpad=0.6)
    drawing.whole_numbers(axes.xaxis)


def _calibration(bins: pd.DataFrame, figure: Figure) -> None:
    [[axes]] = drawing.panels(figure, [1.7])
    hits = floats(bins, "hits")
    axes.plot([0, 100], [0, 100], color=GREY, lw=0.7, ls="--")
    sizes = 4 + 70 * np.sqrt(hits / hits.max())
    axes.scatter(100 * floats(bins, "confidence"), 100 * floats(bins, "accuracy"), sizes, colour(1), clip_on=False)
    axes.set(xlabel="Confidence (%)", ylabel="Predictions right (%)", xlim=(0, 101), ylim=(0, 102))


def _projection(view: View, table: pd.DataFrame, figure: Figure) -> None:
    keys, first, second = view.cluster[view.rows_of(table)], floats(table, "ld1"), floats(table, "ld2")
    flat = np.isnan(second).all()
    [[axes]] = drawing.panels(figure, [1.5 if flat else 2.6], legend=view.legend(keys))
    if flat:
        edges = np.histogram_bin_edges(first, _BINS)
        for key in view.legend(keys):
            axes.stairs(np.histogram(first[keys == key], edges)[0], edges, fill=True, color=colour(key), alpha=0.6)
        drawing.whole_numbers(axes.yaxis)
    else:
        drawing.scatter(axes, first, second, keys)
    axes.set(xlabel="Discriminant 1", ylabel="Hits" if flat else "Discriminant 2")


def _importances(table: pd.DataFrame, figure: Figure) -> None:
    [[axes]] = drawing.panels(figure, [max(0.8, 0.16 * len(table))])
    places, rise, spread = np.arange(len(table)), floats(table, "importance"), floats(table, "sd")
    axes.barh(places, rise, 0.7, color=colour(1))
    axes.hlines(places, rise - spread, rise + spread, color=INK, lw=0.7)
    drawing.name_rows(axes, [feature_name(name) for name in table["feature"]])
    axes.set_xlabel("Rise in log loss")
