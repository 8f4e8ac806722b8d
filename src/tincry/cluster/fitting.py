"""`Clustering`: fitted, judged, and given to every hit."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tincry.cluster.choose import fit_clusters
from tincry.cluster.clusters import Clusters
from tincry.cluster.learnt import learnt_tables
from tincry.cluster.maps import feature_maps, search_tables
from tincry.cluster.methods.kmeans import KMeans
from tincry.cluster.path_record import path_record
from tincry.cluster.portraits import typical_signals
from tincry.cluster.sample import fit_space, sample_to_fit
from tincry.core.columns import COMPONENTS, LeftOut
from tincry.core.results import Findings, plain, stacked
from tincry.core.settings import name_of_choice
from tincry.core.summary import ClusteringEntry, Confound
from tincry.core.threads import one_thread
from tincry.core.words import counted
from tincry.evidence.familiarity import Familiarity, usual_distance
from tincry.evidence.verdict import by_cause, confounds_of, judged
from tincry.features.extraction import Features, describe
from tincry.hits.measuring import model_columns
from tincry.hits.table import Hits
from tincry.prepare.bands import band_frequencies
from tincry.prepare.projection import Projection
from tincry.prepare.space import Space, event_numbers

_FREQUENCIES = ("centroid_frequency_hz", "peak_frequency_hz", "average_frequency_hz")
# With no test held out, distances within this one understate those of the next.
_NEW_TEST_MARGIN = 1.5


@dataclass(frozen=True, eq=False, repr=False)
class Clustering:
    """Groups of like signals and the evidence for them, as `find_clusters` gives them.

    Attributes:
        hits: The hits, with `cluster`, `cluster_confidence` and `second_cluster`.
        summary: The entry `clustering` of `summary.json`.
        tables: The evidence, by the names of a run's `details`.
    """

    hits: Hits
    summary: ClusteringEntry
    tables: Mapping[str, pd.DataFrame]
    sample: Features
    clusters: Clusters

    @property
    def labels(self) -> pd.Series:
        """The cluster of each hit that has one, indexed by `hit_id`. They are numbered from 1, by rising frequency."""
        return self.hits.all["cluster"].dropna().astype("int64").rename_axis("hit_id")

    @property
    def verdict(self) -> str:
        """`clear`, `weak` or `none`. `summary["reasons"]` says why."""
        return self.summary["verdict"]

    @property
    def confounds(self) -> list[Confound]:
        """What else than the source tells clusters apart, such as the sensor or loudness, strongest first."""
        return self.summary["confounds"]

    @property
    def groups(self) -> pd.Series | None:
        """Each hit's cluster, unless the split is arbitrary."""
        return None if self.verdict == "none" else self.hits.all["cluster"]

    @property
    def findings(self) -> Findings:
        return Findings({"clustering": self.summary, "confounds": self.confounds}, self.tables)

    def __repr__(self) -> str:
        return f"<Clustering: k = {self.summary['k']}, {counted(len(self.labels), 'hit')}, verdict {self.verdict}>"


def clustered(features: Features, keeps_any_split: bool) -> Clustering:
    sample = sample_to_fit(features)
    hits, recipe = sample.hits, sample.hits.recipe
    hits.jobs.report("Clustering", 0, 3)
    # Many small fits: more threads only wait for each other, and would make sums depend on their number.
    with one_thread():
        space, rows = fit_space(sample, recipe.prepare, recipe.cluster.k)
        choice = fit_clusters(rows.values, recipe.cluster, recipe.seed, rows.keys)
        model, view = choice.model, view_of(space, rows.values)
        hits.jobs.report("Clustering", 1, 3)
        numbers = numbers_by_frequency(sample, model.labels_[rows.events], model.n_clusters)
        verdict, scores = judged(sample, space, model, rows, numbers)
        if verdict.word == "none" and not keeps_any_split:
            # An arbitrary split would be read as a finding wherever it showed.
            model, numbers, scores = KMeans(1, random_state=0).fit(rows.values), np.ones(1, int), scores.iloc[:0]
        path, path_tables = path_record(sample, space, rows, as_chosen(choice.model), numbers[model.labels_])
    hits.jobs.report("Clustering", 2, 3)
    familiarity = Familiarity().fit(rows.values)
    usual = _NEW_TEST_MARGIN * usual_distance(familiarity.distances())
    clusters = Clusters(space, as_chosen(model), view, numbers, familiarity, usual)
    hits, projection = clusters.assign(hits, features.table)
    if bands := list(band_frequencies(space.preparation_.names_).values()):
        hits = hits.deciding({"prepare.band_hz": [min(bands), max(bands)]})
    # The verdict measured the gap anew, on other random halves, and a report must give one figure for it.
    depths = choice.scores["separation"].mask(choice.scores["k"] == choice.model.n_clusters, verdict.separation.depth)
    basis, assigned = features.basis, hits.all["cluster"].value_counts()
    tables = {
        "projection": projection,
        "k_scores": choice.scores.assign(basis=basis, separation=depths),
        "null_scores": pd.DataFrame({"basis": basis, "score": verdict.null_scores}),
        "confound_scores": by_cause(scores).assign(basis=basis),
        "pair_scores": scores,
        **stacked(typical_signals(sample, rows, numbers[model.labels_], bands)),
        **stacked(feature_maps(sample, space, rows, numbers[model.labels_])),
        **search_tables([choice.model]),
        **path_tables,
        **learnt_tables(model, space, numbers),
    }
    hits.jobs.report("Clustering", 3, 3)
    summary = ClusteringEntry(
        k=len(assigned),
        k_given=choice.rule == "given",
        k_tried=choice.model.n_clusters,
        k_by=choice.rule,
        k_votes=choice.votes,
        clusters=sorted(assigned.index),
        verdict=verdict.word,
        reasons=verdict.reasons,
        confounds=confounds_of(scores),
        basis=basis,
        method=name_of_choice(recipe.cluster.method),
        features=describe(features.settings, space.preparation_.names_),
        fitted=len(sample.table),
        assigned=assigned.sum(),
        events_joined=int(np.sum(np.bincount(event_numbers(features.keys, recipe.prepare.join_sensors)) > 1)),
        mixed=hits.all["second_cluster"].count(),
        silhouette=choice.scores.set_index("k")["silhouette"].get(model.n_clusters, np.nan),
        separation=verdict.separation.depth,
        split_score=verdict.separation.best,
        null_p=verdict.null_p,
        stability=verdict.stability,
        explained_variance=view.shares_[: len(COMPONENTS)].tolist(),
        path=path,
    )
    hits = hits.deciding({"cluster.k": summary["k"]} if recipe.cluster.k == "auto" else {})
    return Clustering(by_event(hits), plain(summary), tables, sample, clusters)


def as_chosen(model: Any) -> Any:
    """Of a search, the clusterer that it found."""
    return getattr(model, "chosen_", model)


def view_of(space: Space, rows: np.ndarray) -> Projection:
    """The components to draw the hits on. Rows that are components already keep them, and their shares of the whole."""
    view = Projection(len(COMPONENTS)).fit(rows)
    if space.projection_:
        view.axes_, view.shares_ = np.eye(rows.shape[1])[: len(view.axes_)], space.projection_.shares_
    return view


def numbers_by_frequency(sample: Features, labels: np.ndarray, count: int) -> np.ndarray:
    """Each label's number, from the lowest median frequency up."""
    hits = sample.hits.all.loc[sample.table.index]
    known = model_columns(hits, [name for name in _FREQUENCIES if name in hits]).dropna(axis=1, how="all")
    frequency = (sample.table if known.columns.empty else known).iloc[:, 0]
    ranks = frequency.groupby(labels).median().reindex(range(count)).rank(method="first", na_option="bottom")
    return ranks.to_numpy(int)


def by_event(hits: Hits) -> Hits:
    """A hit that lacks the features takes the cluster of its event, if that has one. The others are left out."""
    table, columns = hits.all, ["cluster", "cluster_confidence", "second_cluster"]
    lacking = table.index[table["left_out"].isna() & table["cluster"].isna()]
    if len(lacking) and "event_id" in table and hits.recipe.prepare.join_sensors:
        of_event = table[columns].groupby(table["event_id"]).first().reindex(table["event_id"].loc[lacking])
        hits = hits.assigning(**{name: table[name].fillna(of_event[name].set_axis(lacking)) for name in columns})
    return hits.leaving_out(lacking[hits.all["cluster"].loc[lacking].isna()], LeftOut.NO_WAVEFORM)
