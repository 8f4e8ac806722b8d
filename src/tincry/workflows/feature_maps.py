"""What the report needs to show the features: a sample of them, their correlations, and maps."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import silhouette_samples

from tincry.dsp.axes import leading_components
from tincry.evidence.indices import SCORED_ROWS
from tincry.prepare import Projection, Space
from tincry.workflows.pools import Pool
from tincry.workflows.study import Study

_LOADED_COMPONENTS = 4
_MAPPED_COMPONENTS = 30
_MOST_CORRELATED = 300


def add_maps(study: Study, pool: Pool, space: Space, rows: np.ndarray, units: np.ndarray, clusters: np.ndarray) -> None:
    """`rows` and `clusters` are those of the fit, and `units` gives each fitted hit's row."""
    seed, table = study.recipe.seed, pool.to_fit[0]
    drawn = np.sort(np.random.default_rng(seed).permutation(len(rows))[:SCORED_ROWS])
    fitted, rows, clusters = rows, rows[drawn], clusters[drawn]
    # An event is shown by its first hit, with the features of all its hits averaged.
    hit_ids = table.index[np.unique(units, return_index=True)[1][drawn]]
    features = pd.DataFrame(space.preparation_.transform(table), columns=space.preparation_.names_)
    features = features.groupby(units).mean().iloc[drawn].reset_index(drop=True)
    defined = 1 < len(np.unique(clusters)) < len(rows)
    sample = {
        "hit_id": hit_ids,
        "cluster": clusters,
        "silhouette": silhouette_samples(rows, clusters) if defined else np.nan,
    }
    study.details["feature_sample"] = features.assign(hit_id=hit_ids)[["hit_id", *features]]
    if study.recipe.figures == "all" and len(rows) >= 10:
        _add_components(study, features, space, space.projection_ or Projection(_LOADED_COMPONENTS).fit(fitted))
        points = leading_components(rows, _MAPPED_COMPONENTS)
        sample["tsne1"], sample["tsne2"] = _tsne(points, seed).T
        study.details["som"] = _som(points, clusters, seed)
    study.details["sample"] = pd.DataFrame(sample)


def add_search(study: Study, model: Any) -> None:
    """The course of a search for the kernel, if the clusterer made one."""
    if hasattr(model, "history_") and model.random_state not in set(
        study.details.get("coa_kernels", {}).get("seed", [])
    ):
        seed, history = model.random_state, model.history_
        found = {name: getattr(model, f"{name}_") for name in ("kernel", "sigma", "degree", "offset", "fitness")}
        study.add_detail(
            "coa_convergence", pd.DataFrame({"seed": seed, "iteration": range(len(history)), "fitness": history})
        )
        study.add_detail("coa_kernels", pd.DataFrame([{"seed": seed, **found}]))


def _add_components(study: Study, features: pd.DataFrame, space: Space, components: Projection) -> None:
    """Of the components that the hits are drawn on. Where sensors stand side by side, a feature has a row for each."""
    axes, shares = components.axes_[:_LOADED_COMPONENTS], components.shares_
    blocks = axes.reshape(len(axes), -1, features.shape[1])
    channels = space.joiner_.channels_ if blocks.shape[1] > 1 else [pd.NA]
    study.details["pca_variance"] = pd.DataFrame({"component": np.arange(1, len(shares) + 1), "share": shares})
    for channel, block in zip(channels, blocks.swapaxes(0, 1), strict=True):
        loadings = {f"pc{number}": axis for number, axis in enumerate(block, start=1)}
        table = pd.DataFrame({"feature": features.columns, "channel": channel, **loadings})
        study.add_detail("pca_loadings", table.astype({"channel": "Int64"}))
    study.details["correlations"] = features.iloc[:, :_MOST_CORRELATED].corr().rename_axis("feature").reset_index()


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
