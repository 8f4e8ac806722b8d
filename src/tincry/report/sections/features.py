"""The features that were clustered: profiles, and on request distributions, correlations and principal components."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tincry.report import drawing
from tincry.report.blocks import Block, Plot
from tincry.report.classes import Classes, by_cluster, by_label, most_different, scaled_features
from tincry.report.matrices import heatmap
from tincry.report.profiles import draw_profiles, profile_note, split_bands
from tincry.report.style import GREY, INK, colour
from tincry.report.terms import feature_name
from tincry.report.view import View, floats

_ACROSS, _MOST_DISTRIBUTIONS, _MOST_COMPONENTS, _MOST_LOADINGS = 3, 9, 15, 12
_MORE = (
    "Run again with --set figures=all to add feature distributions, correlations, principal components, "
    "t-SNE and a self-organising map."
)


def blocks(view: View) -> Iterator[Block]:
    if view.detail("feature_sample").empty:
        return
    rows, features = scaled_features(view)
    caption = "Each cluster's median features, with the middle half of its hits." + profile_note(features)
    if not view.is_one_population:
        yield Plot("profiles", caption, partial(draw_profiles, features, by_cluster(view, rows), view.frequency_unit))
    if view.detail("correlations").empty:
        yield _MORE
        return
    classes = by_label(view, rows)
    shown = most_different(features, classes.keys, _MOST_DISTRIBUTIONS)
    caption = f"Distributions of the scaled features by {classes.kind}."
    if len(shown) < features.shape[1]:
        caption += f" These are the {len(shown)} of {features.shape[1]} that differ most."
    yield Plot("distributions", caption, partial(_distributions, features[shown], classes))
    caption = "Correlations between the features. Strongly correlated features say the same thing twice."
    yield Plot("correlations", caption, partial(_correlations, view.detail("correlations")))
    if len(view.detail("pca_variance")):
        caption = "The share of the variance in each principal component (bars), and its running total (line)."
        yield Plot("pca-variance", caption, partial(_variance, floats(view.detail("pca_variance"), "share")))
    if len(loadings := view.detail("pca_loadings")):
        yield from _loadings(view, loadings.set_index("feature").dropna(axis=1, how="all"))


def _distributions(features: pd.DataFrame, classes: Classes, figure: Figure) -> None:
    grid = drawing.panels(figure, [0.85] * -(-features.shape[1] // _ACROSS), _ACROSS, gap=0.48, legend=classes.names)
    places = [axes for row in grid for axes in row]
    for axes in places[features.shape[1] :]:
        axes.remove()
    for name, axes in zip(features, places, strict=False):
        values = floats(features, name)
        edges = np.histogram_bin_edges(values[~np.isnan(values)], 24)
        for key in classes.names:
            own = values[classes.keys == key]
            axes.stairs(100 * np.histogram(own, edges)[0] / len(own), edges, color=colour(key), lw=1)
        axes.set_xlabel(drawing.shortened(feature_name(name), 30))
    for row in grid:
        row[0].set_ylabel("Hits (%)")


def _correlations(table: pd.DataFrame, figure: Figure) -> None:
    table = table.set_index("feature").rename(index=feature_name, columns=feature_name)
    heatmap(figure, table, "Correlation", signed=True)


def _variance(shares: np.ndarray, figure: Figure) -> None:
    [[axes]] = drawing.panels(figure, [1.3])
    shares = 100 * shares[:_MOST_COMPONENTS]
    components = np.arange(1, len(shares) + 1)
    axes.bar(components, shares, color=GREY)
    axes.plot(components, shares.cumsum(), color=INK, marker="o", ms=3, mew=0)
    axes.set(xlabel="Component", ylabel="Variance (%)", xticks=components, ylim=(0, 104))


def _loadings(view: View, table: pd.DataFrame) -> Iterator[Plot]:
    bands, others = split_bands(list(table.index.unique()))
    # Sensors that stand side by side in an event's row have weights of their own.
    sensors = (
        {f"sensor {each}": own.drop(columns="channel") for each, own in table.groupby("channel")}
        if "channel" in table
        else {"": table}
    )
    if bands:
        caption = "Loadings: the weight of each band in the first principal components."
        caption += " The solid line is {}, and the dashed one {}.".format(*sensors) if len(sensors) == 2 else ""
        yield Plot("pca-loadings-of-bands", caption, partial(_band_loadings, view, list(sensors.values()), bands))
    if others:
        table = pd.concat(
            own.loc[others].set_axis([f"{feature_name(name)}, {sensor}".removesuffix(", ") for name in others])
            for sensor, own in sensors.items()
        )
        heaviest = table.abs().max(axis=1).nlargest(_MOST_LOADINGS).index
        named = table[table.index.isin(heaviest)].rename(columns=str.upper)
        caption = "Loadings: the weight of each feature in the first principal components."
        caption += f" These are the heaviest {len(named)} of {len(table)}." * (len(named) < len(table))

        def draw(figure: Figure) -> None:
            heatmap(figure, named, "Loading", signed=True)

        yield Plot("pca-loadings", caption, draw)


def _band_loadings(view: View, tables: list[pd.DataFrame], bands: dict[str, float], figure: Figure) -> None:
    [row] = drawing.panels(figure, [1.1], tables[0].shape[1], title_lines=1)
    frequency = np.array(list(bands.values())) * view.frequency_unit.per_si
    weights = [each.loc[list(bands)] for each in tables]
    reach = 1.05 * np.abs(weights).max() or 1
    for place, (name, axes) in enumerate(zip(weights[0], row, strict=True)):
        axes.axhline(0, color=GREY, lw=0.5)
        for own, line in zip(weights, ("-", "--"), strict=False):
            axes.plot(frequency, own[name], color=INK, ls=line)
        axes.set(title=f"Component {place + 1}", xlabel=f"Frequency ({view.frequency_unit.name})", ylim=(-reach, reach))
    row[0].set_ylabel("Loading")
