"""Clusterers, features and PCA side by side, on the same hits and seeds."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from tincry.cluster import ClusterSettings, fit_clusters, make_clusterer
from tincry.errors import InputError
from tincry.evidence.indices import SCORED_ROWS, compactness
from tincry.evidence.matching import confusion, label_scores, matched_labels
from tincry.evidence.ranking import CANDIDATE, summarise
from tincry.evidence.resampling import stability
from tincry.prepare import Space
from tincry.workflows.clustering import add_cluster_columns, cluster_pool, finish_clustering, fit_space
from tincry.workflows.examples import MOST_CLASSES
from tincry.workflows.feature_maps import add_search
from tincry.workflows.pools import FITTED_ROWS, Pool, feature_choices, pool_of
from tincry.workflows.study import Study


@dataclass(frozen=True)
class _Arena:
    """What the fits of one choice of features and PCA share."""

    fitted_rows: np.ndarray
    # The rows of the hits that are scored, and each hit's row.
    rows: np.ndarray
    units: np.ndarray
    # Without PCA, so that silhouettes with and without it compare.
    plain_rows: np.ndarray


def compare_clusterers(study: Study, label: str | None) -> None:
    choices, hit_ids = feature_choices(study)
    known = hit_ids[study.hits["label"].loc[hit_ids].notna()] if label else hit_ids
    if label:
        _take_k_from_labels(study, study.hits["label"].loc[known], label)
    pools = {name: pool_of(study, hit_ids, features) for name, features in choices.items()}
    scored = np.sort(np.random.default_rng(0).permutation(hit_ids.get_indexer(known))[: 5 * FITTED_ROWS])
    labels = study.hits["label"].loc[hit_ids[scored]].to_numpy(str) if label else None
    with threadpool_limits(1):
        runs, partitions = _race(study, pools, scored, labels)
    table = summarise(runs, "accuracy" if label else "stability", tested=bool(label))
    typical = [_nearest_the_mean(runs, row, "accuracy" if label else "stability") for _, row in table.iterrows()]
    agreement = [[adjusted_rand_score(partitions[a], partitions[b]) for b in typical] for a in typical]
    study.details["agreement"] = pd.DataFrame(agreement, table["candidate"], table["candidate"].tolist()).reset_index()
    study.details |= {"comparison_runs": runs, "comparison": table}
    # Without labels nothing makes a candidate right, so the first of the grid, the recipe's own, is shown.
    place = 0 if label else int((table[CANDIDATE] == runs.loc[0, CANDIDATE]).all(axis=1).argmax())
    shown = runs.loc[typical[place]]
    _show(study, pools[shown["features"]], shown, label)
    study.findings["comparison"] = {
        "task": "cluster",
        "label": label,
        "seeds": study.recipe.compare.seeds,
        "shown": table["candidate"].iloc[place],
        "shown_seed": shown["seed"],
    }


def _take_k_from_labels(study: Study, labels: pd.Series, column: str) -> None:
    if not 2 <= labels.nunique() <= MOST_CLASSES:
        raise InputError(
            f"The column {column!r} has {labels.nunique()} different labels. It takes 2 to {MOST_CLASSES}."
        )
    if study.recipe.cluster.k == "auto":
        study.auto["cluster.k"] = labels.nunique()
        study.recipe = study.recipe.changed({"cluster.k": labels.nunique()})


def _race(
    study: Study, pools: dict[str, Pool], scored: np.ndarray, labels: np.ndarray | None
) -> tuple[pd.DataFrame, list[np.ndarray]]:
    recipe, grid = study.recipe, study.recipe.compare
    arenas = {
        (name, pca): _arena(study, pools[name], pca, scored) for name, pca in product(pools, dict.fromkeys(grid.pca))
    }
    if recipe.cluster.k == "auto":
        # One k for all, as indices of different k do not compare.
        k = study.auto["cluster.k"] = fit_clusters(
            next(iter(arenas.values())).fitted_rows, recipe.cluster, recipe.seed
        ).model.n_clusters
        recipe = study.recipe = recipe.changed({"cluster.k": k})
    entries = list(product(arenas, dict.fromkeys(grid.methods), range(recipe.seed, recipe.seed + grid.seeds)))
    tasks = [
        (arenas[key], recipe.cluster.model_copy(update={"method": method}), seed, labels)
        for key, method, seed in entries
    ]
    records, partitions = [], []
    for (key, method, seed), (scores, clusters, model) in zip(
        entries, study.jobs.map(_fit, tasks, "Comparing"), strict=True
    ):
        records.append(dict(zip([*CANDIDATE, "seed"], [*key, method, seed], strict=True)) | scores)
        partitions.append(clusters[:: len(clusters) // 5000 + 1])
        if key == (next(iter(pools)), grid.pca[-1]):
            add_search(study, model)
    return pd.DataFrame(records), partitions


def _arena(study: Study, pool: Pool, pca: int, scored: np.ndarray) -> _Arena:
    settings, part = study.recipe.prepare.model_dump(), (pool.table.iloc[scored], pool.keys.iloc[scored])
    space, fitted_rows, _ = fit_space(pool, settings | {"pca": pca}, study.recipe.cluster.k)
    plain = Space(**settings).set_params(pca=0, whiten=False).fit(*pool.to_fit)
    return _Arena(fitted_rows, *space.transform(*part), plain.transform(*part)[0])


def _fit(
    arena: _Arena, settings: ClusterSettings, seed: int, labels: np.ndarray | None
) -> tuple[dict[str, float], np.ndarray, Any]:
    model = make_clusterer(settings, int(settings.k), seed).fit(arena.fitted_rows)
    clusters, sample = model.predict(arena.rows), np.random.default_rng(0).permutation(len(arena.rows))[:SCORED_ROWS]
    scores = {"k": model.n_clusters} | compactness(arena.plain_rows[sample], clusters[sample])
    if labels is None:
        scores["stability"] = stability(model, arena.fitted_rows, model.labels_, seed, rounds=1)
    else:
        scores |= label_scores(labels, clusters[arena.units])
    return scores, clusters[arena.units], model


def _nearest_the_mean(runs: pd.DataFrame, candidate: pd.Series, score: str) -> int:
    own = runs.loc[(runs[CANDIDATE] == candidate[CANDIDATE]).all(axis=1), score]
    return int((own - own.mean()).abs().idxmin())


def _show(study: Study, pool: Pool, shown: pd.Series, label: str | None) -> None:
    """Cluster once more as the shown run did, now with the evidence and the figures."""
    changes = {"cluster.method": shown["method"], "prepare.pca": int(shown["pca"]), "seed": int(shown["seed"])}
    study.recipe = study.recipe.changed(changes)
    add_cluster_columns(study)
    k_given = "cluster.k" not in study.auto
    found, parts = cluster_pool(study, pool, k_given or bool(label))
    study.findings["clustering"] = found | {"k_given": k_given}
    finish_clustering(study, pool, parts)
    if label:
        study.make_room_for("predicted", "misplaced")
        hits = study.hits
        both = hits[["label", "cluster"]].dropna()
        names = matched_labels(both["label"].to_numpy(str), both["cluster"].to_numpy(int))
        hits["predicted"] = hits["cluster"].map(names, na_action="ignore").astype("str")
        hits["misplaced"] = hits.index.isin(both.index) & (hits["predicted"] != hits["label"])
        study.details["confusion"] = confusion(both["label"], hits["predicted"].loc[both.index])
