"""Clusterers, features and PCA side by side, on the same hits and seeds."""

from copy import copy
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from tincry.cluster.choose import fit_clusters
from tincry.cluster.fitting import Clustering, clustered
from tincry.cluster.maps import search_tables
from tincry.cluster.methods.gmmseq import untimed
from tincry.cluster.sample import FITTED_ROWS, fit_space, sample_to_fit
from tincry.cluster.settings import ClusterSettings, make_clusterer
from tincry.core.columns import MOST_CLASSES
from tincry.core.errors import InputError
from tincry.core.results import Findings
from tincry.core.summary import ComparisonEntry
from tincry.core.threads import one_thread
from tincry.evidence.matching import CANDIDATE, adjusted_rand, confusion, label_scores, matched_labels, summarise
from tincry.evidence.resampling import stability
from tincry.evidence.validity import SCORED_ROWS, Compactness
from tincry.features.choosing import features_to_compare
from tincry.features.extraction import Features, features_of, keys_of
from tincry.hits.table import Hits
from tincry.prepare.space import Rows, fit_with_keys


@dataclass(frozen=True)
class _Spaces:
    """What the fits of one choice of features and PCA share."""

    fitted: Rows
    scored: Rows
    # Of the rows that are `drawn` from the scored. It is without PCA, so that silhouettes with and without it compare.
    compactness: Compactness
    drawn: np.ndarray


def compare_clusterers(hits: Hits, label: str | None) -> tuple[Clustering, Findings]:
    """The candidate that is shown, and the comparison. `label` names the hits' labels, if they have some."""
    hits, choices, hit_ids = features_to_compare(hits, supervised=False)
    hits = _with_possible_methods(hits, hit_ids)
    known, is_k_given = (
        hit_ids[hits.all["label"].loc[hit_ids].notna()] if label else hit_ids,
        hits.recipe.cluster.k != "auto",
    )
    if label:
        if not 2 <= (classes := hits.all["label"].loc[known].nunique()) <= MOST_CLASSES:
            raise InputError(f"The column {label!r} has {classes} different labels. It takes 2 to {MOST_CLASSES}.")
        hits = hits if is_k_given else _with_k(hits, classes)
    scored = hit_ids[np.sort(np.random.default_rng(0).permutation(hit_ids.get_indexer(known))[: 5 * FITTED_ROWS])]
    features, spaces = {}, dict[tuple[str, int], _Spaces]()
    with one_thread():
        for name, settings in choices.items():
            features[name] = features_of(hits, hit_ids, settings)
            hits = (sample := sample_to_fit(features[name])).hits
            spaces |= {(name, pca): _spaces(features[name], sample, pca, scored) for pca in hits.recipe.compare.pca}
        if hits.recipe.cluster.k == "auto":
            # One k for all, as indices of different k do not compare.
            first = next(iter(spaces.values())).fitted
            hits = _with_k(
                hits, fit_clusters(first.values, hits.recipe.cluster, hits.recipe.seed, first.keys).model.n_clusters
            )
        runs, partitions, searches = _race(hits, spaces, hits.all["label"].loc[scored].to_numpy(str) if label else None)
    score = "accuracy" if label else "stability"
    table = summarise(runs, score, tested=bool(label))
    typical = [_nearest_the_mean(runs, row, score) for _, row in table.iterrows()]
    agreement = [[adjusted_rand(partitions[a], partitions[b]) for b in typical] for a in typical]
    # Without labels nothing makes a candidate right, so the first of the grid, the recipe's own, is shown.
    place = 0 if label else int((table[CANDIDATE] == runs[CANDIDATE].iloc[0]).all(axis=1).argmax())
    shown, seeds = runs.iloc[typical[place]], hits.recipe.compare.seeds
    # Once more as the shown run did, now with the evidence and the figures.
    changes = {"cluster.method": shown["method"], "prepare.pca": int(shown["pca"]), "seed": int(shown["seed"])}
    hits = replace(hits, recipe=hits.recipe.changed(changes))
    clustering = clustered(replace(features[shown["features"]], hits=hits), keeps_any_split=is_k_given or bool(label))
    tables = {"comparison_runs": runs, "comparison": table, **search_tables(searches)}
    tables["agreement"] = pd.DataFrame(agreement, table["candidate"], table["candidate"].tolist()).reset_index()
    if label:
        hits, tables["confusion"] = _against_labels(clustering.hits)
        clustering = replace(clustering, hits=hits)
    entry = ComparisonEntry(
        task="cluster", label=label, seeds=seeds, shown=table["candidate"].iloc[place], shown_seed=shown["seed"]
    )
    return replace(clustering, summary=clustering.summary | {"k_given": is_k_given}), Findings(
        {"comparison": entry}, tables
    )


def _with_possible_methods(hits: Hits, hit_ids: pd.Index) -> Hits:
    """If it is the only method, GMMSEQ stays, and gives its own refusal."""
    methods = hits.recipe.compare.methods
    others = [method for method in methods if method != "gmmseq"]
    if not (0 < len(others) < len(methods) and (lacking := untimed(keys_of(hits, hit_ids)))):
        return hits
    hits = hits.warned(f"GMMSEQ was passed over, as it needs each hit's time, and {lacking:,} of these hits have none.")
    return replace(hits, recipe=hits.recipe.changed({"compare.methods": others}))


def _with_k(hits: Hits, k: int) -> Hits:
    return replace(hits.deciding({"cluster.k": k}), recipe=hits.recipe.changed({"cluster.k": k}))


def _spaces(features: Features, sample: Features, pca: int, scored: pd.Index) -> _Spaces:
    recipe, part = sample.hits.recipe, (features.table.loc[scored], features.keys.loc[scored])
    space, fitted = fit_space(sample, recipe.prepare.model_copy(update={"pca": pca}), recipe.cluster.k)
    plain_space = copy(space)
    plain_space.projection_ = None
    plain = plain_space.transform(*part).values
    drawn = np.random.default_rng(0).permutation(len(plain))[:SCORED_ROWS]
    return _Spaces(fitted, space.transform(*part), Compactness(plain[drawn]), drawn)


def _race(
    hits: Hits, spaces: dict[tuple[str, int], _Spaces], labels: np.ndarray | None
) -> tuple[pd.DataFrame, list[np.ndarray], list[Any]]:
    """Each fit's scores and clusters, and the models of the first features with the last PCA."""
    recipe, grid = hits.recipe, hits.recipe.compare
    contenders = list(product(spaces, dict.fromkeys(grid.methods), range(recipe.seed, recipe.seed + grid.seeds)))
    tasks = [
        (spaces[key], recipe.cluster.model_copy(update={"method": method}), seed, labels)
        for key, method, seed in contenders
    ]
    records, partitions, models = [], [], []
    for (key, method, seed), (scores, clusters, model) in zip(
        contenders, hits.jobs.map(_fit, tasks, "Comparing"), strict=True
    ):
        records.append(dict(zip([*CANDIDATE, "seed"], [*key, method, seed], strict=True)) | scores)
        partitions.append(clusters[:: len(clusters) // 5000 + 1])
        if key == (next(iter(spaces))[0], grid.pca[-1]):
            models.append(model)
    return pd.DataFrame(records), partitions, models


def _fit(
    spaces: _Spaces, settings: ClusterSettings, seed: int, labels: np.ndarray | None
) -> tuple[dict[str, float], np.ndarray, Any]:
    fitted, scored = spaces.fitted, spaces.scored
    model = fit_with_keys(make_clusterer(settings, int(settings.k), seed), fitted.values, fitted.keys)
    clusters = scored.memberships(model).argmax(axis=1)
    scores = {"k": model.n_clusters} | spaces.compactness.of(clusters[spaces.drawn])
    if labels is None:
        scores["stability"] = stability(model, fitted.values, model.labels_, seed, fitted.keys, rounds=1)
    else:
        scores |= label_scores(labels, clusters[scored.events])
    return scores, clusters[scored.events], model


def _nearest_the_mean(runs: pd.DataFrame, candidate: pd.Series, score: str) -> int:
    own = runs.loc[(runs[CANDIDATE] == candidate[CANDIDATE]).all(axis=1), score]
    return int((own - own.mean()).abs().idxmin())


def _against_labels(hits: Hits) -> tuple[Hits, pd.DataFrame]:
    """Each cluster predicts the label that it is matched to. Returns the confusion too."""
    both = hits.all[["label", "cluster"]].dropna()
    names = matched_labels(both["label"].to_numpy(str), both["cluster"].to_numpy(int))
    predicted = hits.all["cluster"].map(names, na_action="ignore").astype("str")
    misplaced = hits.all.index.isin(both.index) & (predicted != hits.all["label"])
    return hits.with_results(predicted=predicted, misplaced=misplaced), confusion(
        both["label"], predicted.loc[both.index]
    )
