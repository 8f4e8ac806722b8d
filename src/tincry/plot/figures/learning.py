"""What a classifier learnt, and whether its confidence can be believed."""

import numpy as np
import pandas as pd

from tincry.core.columns import floats
from tincry.core.quantities import feature_name
from tincry.plot import drawing
from tincry.plot.drawing import Canvas
from tincry.plot.matrices import draw_confusion
from tincry.plot.public import ACROSS, needed, public
from tincry.plot.style import GREY, INK, colour
from tincry.series.view import View

__all__ = [
    "calibration", "cnn_centroids", "cnn_images", "cnn_saliency", "cnn_training", "importances", "lda_projection",
    "learning_curve", "validation_confusion",
]  # fmt: skip
MOST_IMPORTANT, _BINS = 15, 40


@public
def learning_curve(view: View, ax: Canvas) -> None:
    """The accuracy (%) against the number of hits trained on, with one standard deviation between folds."""
    curve, [[axes]] = needed(view, "learning_curve"), drawing.panels(ax, [1.6])
    hits, held_out, spread = floats(curve, "hits"), floats(curve, "held_out_accuracy"), floats(curve, "held_out_sd")
    low, high = 100 * np.clip([held_out - spread, held_out + spread], 0, 1)
    axes.fill_between(hits, low, high, color=colour(1), alpha=0.15, lw=0)
    axes.plot(hits, 100 * held_out, color=colour(1), marker="o", ms=4, mew=0, label="Held-out hits")
    axes.plot(hits, 100 * floats(curve, "training_accuracy"), color=GREY, ls="--", label="The hits trained on")
    axes.set(xlabel="Hits trained on", ylabel="Accuracy (%)", ylim=(max(0, min(axes.get_ylim()[0], 90)), 100.5))
    axes.legend(loc="lower right", handletextpad=0.6)
    drawing.whole_numbers(axes.xaxis)


@public
def calibration(view: View, ax: Canvas) -> None:
    """How often the predictions were right (%), against their confidence (%)."""
    bins, [[axes]] = needed(view, "calibration"), drawing.panels(ax, [1.7])
    axes.plot([0, 100], [0, 100], color=GREY, lw=0.7, ls="--")
    sizes = 4 + 70 * np.sqrt(bins["hits"] / bins["hits"].max())
    axes.scatter(100 * floats(bins, "confidence"), 100 * floats(bins, "accuracy"), sizes, colour(1), clip_on=False)
    axes.set(xlabel="Confidence (%)", ylabel="Predictions right (%)", xlim=(0, 101), ylim=(0, 102))


@public
def lda_projection(view: View, ax: Canvas) -> None:
    """The hits by label, along the directions that part the classes best."""
    table = needed(view, "lda_projection")
    keys, first, is_flat = view.cluster[view.rows_of(table)], floats(table, "ld1"), "ld2" not in table
    [[axes]] = drawing.panels(ax, [1.5 if is_flat else 2.6], legend=view.legend(keys))
    if is_flat:
        edges = np.histogram_bin_edges(first, _BINS)
        for key in view.legend(keys):
            axes.stairs(np.histogram(first[keys == key], edges)[0], edges, fill=True, color=colour(key), alpha=0.6)
        drawing.whole_numbers(axes.yaxis)
    else:
        drawing.scatter(axes, first, floats(table, "ld2"), keys)
    axes.set(xlabel="Discriminant 1", ylabel="Hits" if is_flat else "Discriminant 2")


@public
def importances(view: View, ax: Canvas) -> None:
    """The rise in held-out log loss when each feature is shuffled."""
    table = needed(view, "importances").nlargest(MOST_IMPORTANT, "importance")
    [[axes]] = drawing.panels(ax, [max(0.8, 0.16 * len(table))])
    places, rise, spread = np.arange(len(table)), floats(table, "importance"), floats(table, "sd")
    axes.barh(places, rise, 0.7, color=colour(1))
    axes.hlines(places, rise - spread, rise + spread, color=INK, lw=0.7)
    drawing.label_rows(axes, [feature_name(name) for name in table["feature"]])
    axes.set_xlabel("Rise in log loss")


@public
def cnn_training(view: View, ax: Canvas) -> None:
    """The network's loss and accuracy (%) in each epoch of the first fold."""
    history, [row] = needed(view, "cnn_history"), drawing.panels(ax, [1.6], 2)
    for axes, (score, label, scale) in zip(row, (("loss", "Loss", 1), ("accuracy", "Accuracy (%)", 100)), strict=True):
        axes.plot(history["epoch"], scale * history[score], color=GREY, ls="--", label="Training")
        axes.plot(history["epoch"], scale * history[f"validation_{score}"], color=colour(1), label="Validation")
        for epoch in history["epoch"][history["kept"]]:
            axes.axvline(epoch, color=INK, ls=":", lw=0.8)
        axes.set(xlabel="Epoch", ylabel=label)
        drawing.whole_numbers(axes.xaxis)
    row[0].legend(handletextpad=0.6)


@public
def validation_confusion(view: View, ax: Canvas) -> None:
    """The network's confusion matrix on its validation hits."""
    draw_confusion(ax, needed(view, "validation_confusion"), view.classes)


@public
def cnn_images(view: View, ax: Canvas) -> None:
    """What the network sees of one held-out hit of each class, down to 60 dB under its peak."""
    _images(view, ["label", "part"], needed(view, "cnn_images"), ax)


@public
def cnn_saliency(view: View, ax: Canvas) -> None:
    """How far the log odds of the right class fall when each patch of an image is darkened."""
    _images(view, ["label"], needed(view, "cnn_saliency"), ax)


def _images(view: View, keys: list[str], table: pd.DataFrame, figure: Canvas) -> None:
    images = list(table.groupby(keys, sort=False))
    for (names, cells), axes in zip(images, drawing.gallery(figure, len(images), ACROSS, 1.3), strict=True):
        image = cells.pivot(index="frequency_hz", columns="time_s", values="value")
        reach = np.abs(image.to_numpy()).max() or 1
        shades = ("cividis", 0, 1) if "part" in keys else ("RdBu_r", -reach, reach)
        drawing.time_frequency(view, axes, image, *shades)
        drawing.title(axes, ", ".join(map(str, names)).removesuffix(", signal"))


@public
def cnn_centroids(view: View, ax: Canvas) -> None:
    """The centroid (pixels) and mean intensity of training and test images."""
    table, [row] = needed(view, "cnn_centroids"), drawing.panels(ax, [1.8], 2, legend={0: "Training", 1: "Test"})
    for axes, (column, label) in zip(row, (("y", "Centroid y (pixels)"), ("intensity", "Mean intensity")), strict=True):
        drawing.scatter(axes, table["x"].to_numpy(), table[column].to_numpy(), (table["part"] == "test").to_numpy(int))
        axes.set(xlabel="Centroid x (pixels)", ylabel=label)
