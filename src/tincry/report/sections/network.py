"""The CNN: how its training went, what it sees, and what in an image decides."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tincry.report import drawing
from tincry.report.blocks import Block, Plot, Table
from tincry.report.matrices import confusion_plot
from tincry.report.style import GREY, INK, colour
from tincry.report.view import View
from tincry.report.words import number

_ACROSS = 3


def blocks(view: View) -> Iterator[Block]:
    if not len(history := view.detail("cnn_history")):
        return
    caption = "Training, in the first fold; the dotted line is the epoch that was kept."
    yield Plot("cnn-training", caption, partial(_curves, history))
    if len(grid := view.detail("cnn_grid")):
        rows = [
            [str(row.settings), number(row.validation_loss), f"{row.validation_accuracy:.1%}"]
            for row in grid.itertuples()
        ]
        yield Table("The grid search, best first.", ["Settings", "Validation loss", "Validation accuracy"], rows)
    caption = "The confusion matrix on the validation part, which chose the epoch and so flatters a little."
    yield confusion_plot("validation-confusion", caption, view.detail("validation_confusion"), view.classes)
    caption = "What the network sees: one held-out hit of each class. Yellow is the peak, dark blue 60 dB below it."
    yield Plot("cnn-images", caption, partial(_images, view, ["label", "part"], view.detail("cnn_images")))
    caption = (
        "What decided: darkening a red patch turns the network away from the right class, and a blue one towards it. "
        "Each map is the mean over some held-out hits, on its own scale."
    )
    yield Plot("cnn-saliency", caption, partial(_images, view, ["label"], view.detail("cnn_saliency")))
    caption = (
        "Each image's centroid and mean intensity. Test images that lie apart from the training images are "
        "unlike what the network has learnt."
    )
    yield Plot("cnn-centroids", caption, partial(_centroids, view.detail("cnn_centroids")))


def _curves(history: pd.DataFrame, figure: Figure) -> None:
    [row] = drawing.panels(figure, [1.6], 2)
    for axes, (score, label, scale) in zip(row, (("loss", "Loss", 1), ("accuracy", "Accuracy (%)", 100)), strict=True):
        axes.plot(history["epoch"], scale * history[score], color=GREY, ls="--", label="Training")
        axes.plot(history["epoch"], scale * history[f"validation_{score}"], color=colour(1), label="Validation")
        for epoch in history["epoch"][history["kept"]]:
            axes.axvline(epoch, color=INK, ls=":", lw=0.8)
        axes.set(xlabel="Epoch", ylabel=label)
        drawing.whole_numbers(axes.xaxis)
    row[0].legend(handletextpad=0.6)


def _images(view: View, keys: list[str], table: pd.DataFrame, figure: Figure) -> None:
    images = list(table.groupby(keys, sort=False))
    for (names, cells), axes in zip(images, drawing.gallery(figure, len(images), _ACROSS, 1.3), strict=True):
        image = cells.pivot(index="frequency_hz", columns="time_s", values="value")
        reach = np.abs(image.to_numpy()).max() or 1
        shades = ("cividis", 0, 1) if "part" in keys else ("RdBu_r", -reach, reach)
        drawing.time_frequency(view, axes, image, *shades)
        drawing.title(axes, ", ".join(map(str, names)).removesuffix(", signal"))


def _centroids(table: pd.DataFrame, figure: Figure) -> None:
    [row] = drawing.panels(figure, [1.8], 2, legend={0: "Training", 1: "Test"})
    for axes, (column, label) in zip(row, (("y", "Centroid y (pixels)"), ("intensity", "Mean intensity")), strict=True):
        drawing.scatter(axes, table["x"].to_numpy(), table[column].to_numpy(), (table["part"] == "test").to_numpy(int))
        axes.set(xlabel="Centroid x (pixels)", ylabel=label)
