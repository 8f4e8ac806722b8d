"""What a clustering saw: a sample of the features, their correlations, and maps."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import silhouette_samples

from tincry.core.results import stacked
from tincry.evidence.validity import SCORED_ROWS
from tincry.features.extraction import Features
from tincry.prepare.projection import Projection, leading_components
from tincry.prepare.space import Rows, Space

_LOADED_COMPONENTS = 4
_MAPPED_COMPONENTS = 30
_MOST_CORRELATED = 300


def feature_maps(
    sample: Features, space: Space, rows: Rows, clusters: np.ndarray
) -> Iterator[tuple[str, pd.DataFrame]]:
    """`rows` and `clusters` are those of the fit."""
    recipe, table = sample.hits.recipe, sample.table
    drawn = np.sort(np.random.default_rng(recipe.seed).permutation(len(clusters))[:SCORED_ROWS])
    values, clusters = rows.values[drawn], clusters[drawn]
    # An event is shown by its first hit, with the features of all its hits averaged.
    hit_ids = table.index[np.unique(rows.events, return_index=True)[1][drawn]]
    features = pd.DataFrame(space.preparation_.transform(table), columns=space.preparation_.names_)
    features = features.groupby(rows.events).mean().iloc[drawn].reset_index(drop=True)
    silhouettes = silhouette_samples(values, clusters) if 1 < len(np.unique(clusters)) < len(values) else np.nan
    shown = pd.DataFrame({"hit_id": hit_ids, "cluster": clusters, "silhouette": silhouettes})
    yield "feature_sample", features.assign(hit_id=hit_ids)[["hit_id", *features.columns]]
    if recipe.figures == "all" and len(values) >= 10:
        yield from _components(features, space, space.projection_ or Projection(_LOADED_COMPONENTS).fit(rows.values))
        points = leading_components(values, _MAPPED_COMPONENTS)
        shown[["tsne1", "tsne2"]] = _tsne(points, recipe.seed)
        yield "som", _som(points, clusters, recipe.seed)
    yield "sample", shown


def search_tables(models: Iterable[Any]) -> dict[str, pd.DataFrame]:
    """The course of each search for a kernel, of the clusterers that made one."""
    pieces = []
    for model in (each for each in models if hasattr(each, "history_")):
        steps = {"iteration": range(len(model.history_)), "fitness": model.history_}
        found = {name: [getattr(model, f"{name}_")] for name in ("kernel", "sigma", "degree", "offset", "fitness")}
        for name, columns in (("coa_convergence", steps), ("coa_kernels", found)):
            pieces.append((name, pd.DataFrame({"seed": model.random_state, **columns})))
    return stacked(pieces)


def _components(features: pd.DataFrame, space: Space, components: Projection) -> Iterator[tuple[str, pd.DataFrame]]:
    """Those that the hits are drawn on. Where sensors stand side by side, a feature has a row for each."""
    axes, shares = components.axes_[:_LOADED_COMPONENTS], components.shares_
    blocks = axes.reshape(len(axes), -1, features.shape[1])
    channels = space.joiner_.channels_ if blocks.shape[1] > 1 else [pd.NA]
    yield "pca_variance", pd.DataFrame({"component": np.arange(1, len(shares) + 1), "share": shares})
    for channel, block in zip(channels, blocks.swapaxes(0, 1), strict=True):
        loadings = {f"pc{number}": axis for number, axis in enumerate(block, start=1)}
        table = pd.DataFrame({"feature": features.columns, "channel": channel, **loadings})
        yield "pca_loadings", table.astype({"channel": "Int64"})
    yield "correlations", features.iloc[:, :_MOST_CORRELATED].corr().rename_axis("feature").reset_index()


def _tsne(points: np.ndarray, seed: int) -> np.ndarray:
    from sklearn.manifold import TSNE

    start = "pca" if points.shape[1] > 1 else "random"
    return TSNE(perplexity=min(30, (len(points) - 1) / 3), max_iter=500, init=start, random_state=seed).fit_transform(
        points
    )


def _som(points: np.ndarray, clusters: np.ndarray, seed: int) -> pd.DataFrame:
    """A self-organising map, only to draw with: the clusters come from the hits themselves."""
    from minisom import MiniSom

    side = int(np.sqrt(5 * np.sqrt(len(points)))) + 1
    som = MiniSom(
        side, side, points.shape[1], sigma=side / 3, random_seed=seed, sigma_decay_function="linear_decay_to_one"
    )
    som.random_weights_init(points)
    som.train(points, 5000, random_order=True)
    cells = pd.Series(clusters).groupby([np.ravel_multi_index(som.winner(point), (side, side)) for point in points])
    table = pd.DataFrame({"hits": cells.size(), "cluster": cells.agg(lambda own: own.mode()[0])})
    table = table.reindex(range(side * side), fill_value=0)
    return table.assign(row=table.index // side, column=table.index % side, distance=som.distance_map("mean").ravel())
