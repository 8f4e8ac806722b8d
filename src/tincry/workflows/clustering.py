"""Cluster the hits by the best features that most of them have, and weigh the evidence."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from tincry.cluster import fit_clusters
from tincry.cluster.kmeans import KMeans
from tincry.evidence.familiarity import Familiarity, usual_distance
from tincry.features import model_columns
from tincry.prepare import Projection, Space, band_frequencies, units_of
from tincry.workflows import feature_maps, portraits
from tincry.workflows.judging import by_cause, confounds_of, judged
from tincry.workflows.model import new_model, packed
from tincry.workflows.naming import name_clusters
from tincry.workflows.pools import Pool, TooFew, describe, pool_of, stored_features, usable_hits
from tincry.workflows.study import Study

_FREQUENCIES = ("centroid_frequency_hz", "peak_frequency_hz", "average_frequency_hz")
# A hit lies between two clusters if the second has this much of its membership.
_SECOND_SHARE = 0.25
# With no test held out, distances within this one understate those of the next.
_NEW_TEST_MARGIN = 1.5
_AXES = ["pc1", "pc2", "pc3"]


def cluster_hits(study: Study) -> None:
    """All by their waveforms or all by their stored features, as the two do not compare."""
    add_cluster_columns(study)
    try:
        if not (pool := _pool_to_cluster(study)):
            study.findings["not_clustered"] = _why_none(study.hits)
            return
        study.findings["clustering"], parts = cluster_pool(study, pool, study.recipe.cluster.k != "auto")
    except TooFew as reason:
        study.leave_out(study.hits.index, "too few to cluster")
        study.findings["not_clustered"] = str(reason)
        return
    _cluster_by_event(study)
    if study.recipe.cluster.k == "auto":
        study.auto["cluster.k"] = study.findings["clustering"]["k"]
    finish_clustering(study, pool, parts)


def _pool_to_cluster(study: Study) -> Pool | None:
    features = study.recipe.features
    able, lacking = usable_hits(study, features)
    if lacking.empty:
        return pool_of(study, able, features) if len(able) else None
    everything = able.union(lacking)
    if len(able) and (features.sets != "auto" or _most_recordings_have_waveforms(study, able, everything)):
        with suppress(TooFew):
            return pool_of(study, able, features)
    try:
        pool = pool_of(study, everything, stored_features(study, everything))
    except TooFew:
        if able.empty:
            raise
        return pool_of(study, able, features)
    if len(able):
        study.warnings.append(
            f"Only {len(able):,} of {len(everything):,} hits have a waveform, so all were clustered by their stored "
            'features. To cluster those alone, by their waveforms, add --filter "record_length_s > 0".'
        )
    return pool


def _most_recordings_have_waveforms(study: Study, able: pd.Index, everything: pd.Index) -> bool:
    """A recording has them if half of its events do. In a tie the events count."""
    hits = study.hits.loc[everything, study.hits.columns.intersection(["source", "event_id"])]
    events = hits.assign(able=everything.isin(able)).groupby(units_of(hits)).agg({"source": "first", "able": "any"})
    share = (events.groupby("source", observed=True)["able"].mean() >= 0.5).mean()
    return bool(share > 0.5 or (share == 0.5 and events["able"].mean() >= 0.5))


def finish_clustering(study: Study, pool: Pool, parts: dict[str, Any]) -> None:
    """Name the clusters, and keep the main clustering as the run's model."""
    name_clusters(study)
    found = study.findings["clustering"]
    names = found.get("names", {})
    classes = [names.get(number, f"cluster {number}") for number in range(1, len(parts["numbers"]) + 1)]
    about = {
        "kind": "clustering",
        "classes": classes,
        "names": names,
        "staged": False,
        "by_event": study.recipe.prepare.join_sensors,
    }
    about |= {key: found[key] for key in ("basis", "method", "features", "verdict", "reasons", "confounds", "k_given")}
    model = new_model(study, pool.features, pool.to_fit[0], about, parts)
    study.findings["confounds"], study.model = found["confounds"], packed(model, *pool.to_fit)


def supported_clusters(study: Study) -> pd.Series | None:
    """Each hit's cluster, unless the split is arbitrary."""
    return None if study.findings.get("clustering", {}).get("verdict") == "none" else study.hits["cluster"]


def add_cluster_columns(study: Study) -> None:
    for name, kind in (("cluster", "Int64"), ("cluster_confidence", "float64"), ("second_cluster", "Int64")):
        study.make_room_for(name)
        study.hits[name] = pd.Series(index=study.hits.index, dtype=kind)


def cluster_pool(study: Study, pool: Pool, k_given: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    """Fit, judge and assign. Returns the entry for `summary.json`, and the parts of a `Model`."""
    recipe = study.recipe
    study.jobs.report("Clustering", 0, 3)
    # Many small fits: more threads only wait for each other, and would make sums depend on their number.
    with threadpool_limits(1):
        space, rows, units = fit_space(pool, recipe.prepare.model_dump(), recipe.cluster.k)
        choice = fit_clusters(rows, recipe.cluster, recipe.seed)
        model, view = choice.model, _view_of(space, rows)
        study.jobs.report("Clustering", 1, 3)
        labels = pd.Series(model.labels_[units], pool.table.index[pool.fitted])
        numbers = _numbers_by_frequency(study, labels, pool.table, model.n_clusters)
        clusters = pd.Series(numbers[labels], labels.index)
        verdict, scores = judged(study, pool, space, model, rows, clusters, numbers)
        if verdict.word == "none" and not k_given:
            # An arbitrary split would be read as a finding wherever it showed.
            model, numbers, scores = KMeans(1, random_state=0).fit(rows), np.ones(1, int), scores.iloc[:0]
    study.jobs.report("Clustering", 2, 3)
    assign(study, pool.table, pool.keys, space, model, numbers, view)
    # The verdict measured the gap anew, on other random halves, and a report must give one figure for it.
    depths = choice.scores["separation"].mask(choice.scores["k"] == choice.model.n_clusters, verdict.separation.depth)
    study.add_detail("k_scores", choice.scores.assign(basis=pool.basis, separation=depths))
    study.add_detail("null_scores", pd.DataFrame({"basis": pool.basis, "score": verdict.null_scores}))
    study.add_detail("confound_scores", by_cause(scores).assign(basis=pool.basis))
    study.add_detail("pair_scores", scores)
    bands = list(band_frequencies(space.preparation_.names_).values())
    if bands:
        study.auto["prepare.band_hz"] = [min(bands), max(bands)]
    if pool.features.sets:
        of_hits = numbers[model.labels_[units]]
        portraits.add_typical_signals(study, pool.features, pool.to_fit[0], rows[units], of_hits, bands)
    feature_maps.add_maps(study, pool, space, rows, units, numbers[model.labels_])
    feature_maps.add_search(study, choice.model)
    study.jobs.report("Clustering", 3, 3)
    assigned = study.hits[["cluster", "second_cluster"]].loc[pool.table.index]
    familiarity = Familiarity().fit(rows)
    parts = {"space": space, "clusterer": getattr(model, "chosen_", model), "view": view, "numbers": numbers}
    parts |= {"familiarity": familiarity, "usual_distance": _NEW_TEST_MARGIN * usual_distance(familiarity.distances())}
    found = {
        "k": assigned["cluster"].nunique(),
        "k_given": k_given,
        "k_tried": choice.model.n_clusters,
        "k_by": choice.rule,
        "k_votes": choice.votes,
        "clusters": sorted(assigned["cluster"].unique()),
        "verdict": verdict.word,
        "reasons": verdict.reasons,
        "confounds": confounds_of(scores),
        "basis": pool.basis,
        "method": recipe.cluster.method,
        "features": describe(pool.features, space.preparation_.names_),
        "fitted": len(pool.fitted),
        "assigned": len(pool.table),
        "events_joined": np.sum(np.bincount(units_of(pool.keys, recipe.prepare.join_sensors)) > 1),
        "mixed": assigned["second_cluster"].count(),
        "silhouette": choice.scores.set_index("k")["silhouette"].get(model.n_clusters, np.nan),
        "separation": verdict.separation.depth,
        "split_score": verdict.separation.best,
        "null_p": verdict.null_p,
        "stability": verdict.stability,
        "explained_variance": view.shares_[: len(_AXES)],
    }
    return found, parts


def _view_of(space: Space, rows: np.ndarray) -> Projection:
    """The components to draw the hits on. Rows that are components already keep them, and their shares of the whole."""
    view = Projection(len(_AXES)).fit(rows)
    if space.projection_:
        view.axes_, view.shares_ = np.eye(rows.shape[1])[: len(view.axes_)], space.projection_.shares_
    return view


def fit_space(pool: Pool, settings: dict[str, Any], k: int | str) -> tuple[Space, np.ndarray, np.ndarray]:
    """The space, the fitted rows in it, and each fitted hit's row."""
    space = Space(**settings).fit(*pool.to_fit)
    rows, units = space.transform(*pool.to_fit)
    if (distinct := len(np.unique(rows, axis=0))) < max(k if isinstance(k, int) else 2, 2):
        raise TooFew(
            f"These hits have only {distinct} distinct set{'s' * (distinct > 1)} of features: too few to cluster."
        )
    return space, rows, units


def assign(
    study: Study,
    table: pd.DataFrame,
    keys: pd.DataFrame,
    space: Space,
    model: Any,
    numbers: np.ndarray,
    view: Projection,
) -> None:
    """Give every hit of `table` its cluster, its confidence and its place in the projection."""
    ranked, shares = np.zeros((len(table), 2), np.int64), np.zeros((len(table), 2))
    places = np.zeros((len(table), len(_AXES)), np.float32)
    for positions, rows, units in space.parts(table, keys):
        memberships = np.pad(model.predict_proba(rows), ((0, 0), (0, 1)))
        order = np.argsort(-memberships, axis=1, kind="stable")[:, :2]
        ranked[positions], shares[positions] = (
            np.r_[numbers, 0][order][units],
            np.take_along_axis(memberships, order, 1)[units],
        )
        places[positions, : len(view.axes_)] = view.transform(rows)[units]
    study.hits.loc[table.index, "cluster"] = ranked[:, 0]
    study.hits.loc[table.index, "cluster_confidence"] = shares[:, 0]
    between = shares[:, 1] >= _SECOND_SHARE
    study.hits.loc[table.index[between], "second_cluster"] = ranked[between, 1]
    study.add_detail("projection", pd.DataFrame(places, columns=_AXES).assign(hit_id=table.index))


def _why_none(hits: pd.DataFrame) -> str:
    if hits.empty:
        return "There are no hits, so there is nothing to cluster."
    return f"No hit is left to cluster ({', '.join(hits['left_out'].unique())})."


def _cluster_by_event(study: Study) -> None:
    """A hit that lacks the features takes the cluster of its event, if that has one. The others are left out."""
    hits, columns = study.hits, ["cluster", "cluster_confidence", "second_cluster"]
    lacking = hits.index[hits["left_out"].isna() & hits["cluster"].isna()]
    if len(lacking) and "event_id" in hits and study.recipe.prepare.join_sensors:
        of_event = hits[columns].groupby(hits["event_id"]).first().reindex(hits["event_id"].loc[lacking])
        for name in columns:
            hits[name] = hits[name].fillna(of_event[name].set_axis(lacking))
    study.leave_out(lacking[hits["cluster"].loc[lacking].isna()], "no waveform")


def _numbers_by_frequency(study: Study, labels: pd.Series, table: pd.DataFrame, count: int) -> np.ndarray:
    """Each label's number, from the lowest median frequency up."""
    known = model_columns(study.hits.loc[labels.index], [name for name in _FREQUENCIES if name in study.hits])
    known = known.dropna(axis=1, how="all")
    frequency = (table if known.columns.empty else known).iloc[:, 0].loc[labels.index]
    ranks = frequency.groupby(labels).median().reindex(range(count)).rank(method="first", na_option="bottom")
    return ranks.to_numpy(int)
