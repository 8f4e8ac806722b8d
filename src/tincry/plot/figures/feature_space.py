"""The features that were clustered, and maps of the hits among them. Most need the setting `figures = "all"`."""

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from tincry.core.columns import COMPONENTS, floats
from tincry.core.quantities import feature_name
from tincry.plot import drawing
from tincry.plot.classes import by_cluster, by_label, most_different, scaled_features
from tincry.plot.drawing import Canvas
from tincry.plot.feature_profiles import draw_profiles, split_bands
from tincry.plot.matrices import heatmap
from tincry.plot.public import ACROSS, needed, public, require
from tincry.plot.style import GREY, INK, colour, marker
from tincry.series.view import NO_CLUSTER, View

__all__ = [
    "correlations",
    "distributions",
    "pca_3d",
    "pca_loadings",
    "pca_loadings_of_bands",
    "pca_variance",
    "profiles",
    "som",
    "tsne",
]
MOST_DISTRIBUTIONS, MOST_LOADINGS, _MOST_COMPONENTS = 9, 12, 15


@public
def profiles(view: View, ax: Canvas) -> None:
    """Each cluster's median features, scaled, with the middle half of its hits."""
    rows, features = scaled_features(view)
    draw_profiles(features, by_cluster(view, rows), view.frequency_unit, ax)


@public
def distributions(view: View, ax: Canvas) -> None:
    """The distributions of the scaled features that differ most, by label or by cluster."""
    rows, features = scaled_features(view)
    classes = by_label(view, rows)
    shown = most_different(features, classes.keys, MOST_DISTRIBUTIONS)
    for name, axes in zip(shown, drawing.gallery(ax, len(shown), ACROSS, 0.85, classes.names), strict=True):
        values = floats(features, name)
        edges = np.histogram_bin_edges(values[~np.isnan(values)], 24)
        for key in classes.names:
            own = values[classes.keys == key]
            axes.stairs(100 * np.histogram(own, edges)[0] / len(own), edges, color=colour(key), lw=1)
        axes.set(xlabel=drawing.shortened(feature_name(name), 30), ylabel="Hits (%)")


@public
def correlations(view: View, ax: Canvas) -> None:
    """The correlations between the features, from −1 to 1."""
    table = needed(view, "correlations").set_index("feature").rename(index=feature_name, columns=feature_name)
    heatmap(ax, table, "Correlation", signed=True)


@public
def pca_variance(view: View, ax: Canvas) -> None:
    """The share of the variance (%) in each principal component, and its running total."""
    shares = 100 * floats(needed(view, "pca_variance"), "share")[:_MOST_COMPONENTS]
    [[axes]], components = drawing.panels(ax, [1.3]), np.arange(1, len(shares) + 1)
    axes.bar(components, shares, color=GREY)
    axes.plot(components, shares.cumsum(), color=INK, marker="o", ms=3, mew=0)
    axes.set(xlabel="Component", ylabel="Variance (%)", xticks=components, ylim=(0, 104))


def loadings_by_sensor(view: View) -> tuple[dict[str, pd.DataFrame], dict[str, float], list[str]]:
    """Sensors that stand side by side in an event's row have weights of their own. Then as `split_bands`."""
    table = needed(view, "pca_loadings").set_index("feature").dropna(axis=1, how="all")
    sensors = (
        {f"sensor {each}": own.drop(columns="channel") for each, own in table.groupby("channel")}
        if "channel" in table
        else {"": table}
    )
    return sensors, *split_bands(list(table.index.unique()))


@public
def pca_loadings(view: View, ax: Canvas) -> None:
    """The weights of the heaviest features, other than bands of a spectrum, in the first principal components."""
    sensors, _, others = loadings_by_sensor(view)
    require(others, "loadings but those of bands")
    table = pd.concat(
        own.loc[others].set_axis([f"{feature_name(name)}, {sensor}".removesuffix(", ") for name in others])
        for sensor, own in sensors.items()
    )
    heaviest = table.abs().max(axis=1).nlargest(MOST_LOADINGS).index
    heatmap(ax, table[table.index.isin(heaviest)].rename(columns=str.upper), "Loading", signed=True)


@public
def pca_loadings_of_bands(view: View, ax: Canvas) -> None:
    """The weight of each band in the first principal components, against its frequency."""
    sensors, bands, _ = loadings_by_sensor(view)
    require(bands, "bands")
    weights, unit = [each.loc[list(bands)] for each in sensors.values()], view.frequency_unit
    [row], reach = drawing.panels(ax, [1.1], weights[0].shape[1]), 1.05 * np.abs(weights).max() or 1
    for place, (name, axes) in enumerate(zip(weights[0], row, strict=True)):
        axes.axhline(0, color=GREY, lw=0.5)
        for own, line in zip(weights, ("-", "--"), strict=False):
            axes.plot(np.array(list(bands.values())) * unit.per_si, own[name], color=INK, ls=line)
        axes.set(title=f"Component {place + 1}", xlabel=f"Frequency ({unit.name})", ylim=(-reach, reach))
        axes.set_ylabel("Loading")


@public
def pca_3d(view: View, ax: Canvas) -> None:
    """The hits on three principal components, from two sides. Rings mark those whose cluster is not their label's."""
    scores = needed(view, "projection")
    classes, points = by_label(view, rows := view.rows_of(scores)), scores[COMPONENTS].to_numpy(float)
    look = {"ls": "", "rasterized": drawing.are_many(points)}
    for flat, azimuth in zip(drawing.panels(ax, [2.8], 2, legend=classes.names)[0], (-60, 120), strict=True):
        axes = flat.figure.add_axes(flat.get_position(), projection="3d", azim=azimuth, elev=22)
        axes.set_axes_locator(lambda *_, flat=flat: flat.get_position())
        # Its labels must lie within the panel too.
        axes.set_box_aspect(None, zoom=0.85)
        flat.set_axis_off()
        for key in classes.names:
            axes.plot(*points[classes.keys == key].T, marker=marker(key), color=colour(key), ms=2.5, mew=0, **look)
        axes.plot(
            *points[view.column("misplaced")[rows] == 1].T, marker="o", mfc="none", mec=INK, ms=4, mew=0.4, **look
        )
        for place, axis in enumerate((axes.xaxis, axes.yaxis, axes.zaxis)):
            axis.set_label_text(f"Component {place + 1}")
            axis.set_major_locator(MaxNLocator(4))
            axis.labelpad = -4
        axes.tick_params(pad=-2)


@public
def tsne(view: View, ax: Canvas) -> None:
    """The hits by t-SNE, which keeps neighbours together."""
    require("tsne1" in (sample := view.detail("sample")), "t-SNE")
    rows = view.rows_of(sample)
    colourings = list({each.kind: each for each in (by_cluster(view, rows), by_label(view, rows))}.values())
    [row] = drawing.panels(ax, [2.7], len(colourings), legend=colourings[0].names)
    for classes, axes in zip(colourings, row, strict=True):
        drawing.scatter(axes, floats(sample, "tsne1"), floats(sample, "tsne2"), classes.keys)
        axes.set(xticks=[], yticks=[], xlabel="t-SNE 1", ylabel="t-SNE 2", title=f"By {classes.kind}")
        axes.set_aspect("equal", "datalim")
        if classes.kind == "label":
            axes.legend(*drawing.legend_entries(classes.names), fontsize="small")


@public
def som(view: View, ax: Canvas) -> None:
    """The U-matrix of a self-organising map, with the commonest cluster in each cell."""
    table = needed(view, "som")
    filled = table[table["cluster"] != NO_CLUSTER]
    [[axes]] = drawing.panels(ax, [3.0], legend=view.legend(filled["cluster"]))
    cells = axes.imshow(
        table.pivot(index="row", columns="column", values="distance"), cmap="Greys", interpolation="none"
    )
    largest = (0.8 * min(3.0, 0.7 * axes.figure.bbox.width / axes.figure.dpi) * 72 / table["row"].nunique()) ** 2 / 2
    for key in sorted(filled["cluster"].unique()):
        own = filled[filled["cluster"] == key]
        sizes = largest * (0.15 + 0.85 * own["hits"] / table["hits"].max())
        axes.scatter(
            own["column"], own["row"], sizes, colour(key), marker=marker(key), edgecolors="white", linewidths=0.3
        )
    axes.set_axis_off()
    drawing.colour_bar(axes, cells, "Distance to neighbouring cells")
