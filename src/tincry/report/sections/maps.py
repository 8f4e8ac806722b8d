"""The hits in three principal components, by t-SNE and on a self-organising map, where the run asked for them."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tincry.report import drawing
from tincry.report.blocks import Block, Plot
from tincry.report.classes import by_cluster, by_label
from tincry.report.style import INK, colour, marker
from tincry.report.view import NO_CLUSTER, View, floats


def blocks(view: View) -> Iterator[Block]:
    sample, projection = view.detail("sample"), view.detail("projection")
    if len(view.detail("pca_variance")) and len(sample) and not np.isnan(floats(projection, "pc3")).all():
        scores = projection[projection["hit_id"].isin(sample["hit_id"])]
        rows = view.rows_of(scores)
        caption = f"{len(rows):,} hits on three principal components, by {by_label(view, rows).kind}, from two sides."
        if misplaced := int(np.sum(view.column("misplaced")[rows] == 1)):
            caption += f" Rings mark the {misplaced:,} whose cluster does not match their label."
        yield Plot("pca-3d", caption, partial(_in_three_dimensions, view, rows, scores))
    if not np.isnan(floats(sample, "tsne1")).all():
        caption = (
            "The hits by t-SNE, which keeps neighbours together. The sizes of its islands and the gaps between "
            "them mean nothing, and it can draw islands in a single population."
        )
        yield Plot("tsne", caption, partial(_tsne, view, sample))
    if len(som := view.detail("som")):
        caption = (
            "The U-matrix of a self-organising map. Dark ridges part groups of like signals. Each marker shows "
            "the commonest cluster in its cell, and is larger for more hits."
        )
        yield Plot("som", caption, partial(_u_matrix, view, som))


def _in_three_dimensions(view: View, rows: np.ndarray, scores: pd.DataFrame, figure: Figure) -> None:
    classes, points = by_label(view, rows), scores[["pc1", "pc2", "pc3"]].to_numpy(float)
    [row] = drawing.panels(figure, [2.8], 2, legend=classes.names)
    for flat, azimuth in zip(row, (-60, 120), strict=True):
        axes = figure.add_axes(flat.get_position().translated(-0.05, 0), projection="3d", azim=azimuth, elev=22)
        flat.remove()
        for key in classes.names:
            axes.plot(*points[classes.keys == key].T, ls="", marker=marker(key), color=colour(key), ms=2.5, mew=0)
        axes.plot(*points[view.column("misplaced")[rows] == 1].T, ls="", marker="o", mfc="none", mec=INK, ms=4, mew=0.4)
        for place, axis in enumerate((axes.xaxis, axes.yaxis, axes.zaxis)):
            axis.set_label_text(f"Component {place + 1}")
            axis.set_major_locator(MaxNLocator(4))
            axis.labelpad = -4
        axes.tick_params(pad=-2)


def _tsne(view: View, sample: pd.DataFrame, figure: Figure) -> None:
    rows = view.rows_of(sample)
    colourings = list({each.kind: each for each in (by_cluster(view, rows), by_label(view, rows))}.values())
    [row] = drawing.panels(figure, [2.7], len(colourings), legend=colourings[0].names, title_lines=1)
    for classes, axes in zip(colourings, row, strict=True):
        drawing.scatter(axes, floats(sample, "tsne1"), floats(sample, "tsne2"), classes.keys)
        axes.set(xticks=[], yticks=[], xlabel="t-SNE 1", title=f"By {classes.kind}")
        axes.set_aspect("equal", "datalim")
        axes.set_ylabel("t-SNE 2")
        axes.yaxis.set_label_coords(-0.02, 0.5)
        if classes.kind == "label":
            # Room above the points, so that the legend hides none.
            height = np.ptp(floats(sample, "tsne2"))
            axes.update_datalim([(0, sample["tsne2"].max() + 0.07 * height * (1 + -(-len(classes.names) // 3)))])
            axes.legend(
                *drawing.legend_entries(classes.names), loc="upper center", ncols=3, fontsize=6.5, handlelength=1
            )


def _u_matrix(view: View, som: pd.DataFrame, figure: Figure) -> None:
    filled = som[som["cluster"] != NO_CLUSTER]
    [[axes]] = drawing.panels(figure, [3.0], legend=view.legend(filled["cluster"]))
    cells = axes.imshow(som.pivot(index="row", columns="column", values="distance"), cmap="Greys", interpolation="none")
    largest = (0.8 * 3.0 * 72 / som["row"].nunique()) ** 2 / 2
    for cluster, own in filled.groupby("cluster"):
        column, row = (own[name] - som[name].min() for name in ("column", "row"))
        sizes, key = largest * (0.15 + 0.85 * own["hits"] / som["hits"].max()), int(cluster)
        axes.scatter(column, row, sizes, colour(key), marker=marker(key), edgecolors="white", linewidths=0.3)
    axes.set_axis_off()
    drawing.colour_bar(axes, cells, "Distance to neighbouring cells")
