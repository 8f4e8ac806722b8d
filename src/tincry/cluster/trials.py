"""Other numbers of clusters for the same features. The clusters come at once, and their verdict on demand."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from tincry.cluster.choose import fit_given
from tincry.cluster.clusters import Clusters
from tincry.cluster.fitting import as_chosen, by_event, numbers_by_frequency, view_of
from tincry.cluster.path_record import path_record
from tincry.cluster.sample import check_distinct, fit_space, sample_to_fit
from tincry.core.results import Findings, plain
from tincry.core.summary import ClusteringEntry
from tincry.core.threads import one_thread
from tincry.evidence.familiarity import Familiarity
from tincry.evidence.verdict import by_cause, confounds_of, judged
from tincry.features.extraction import Features
from tincry.prepare.space import Rows, Space


@dataclass(frozen=True, eq=False)
class Trial:
    """`table` has each hit's `cluster` and `cluster_confidence`, as `find_clusters` gives them with this number."""

    table: pd.DataFrame
    sample: Features
    rows: Rows
    model: Any
    clusters: Clusters

    def evidence(self) -> Findings:
        """The part of a clustering's findings that its verdict is worded from. It takes seconds."""
        space, numbers = self.clusters.space, self.clusters.numbers
        with one_thread():
            verdict, scores = judged(self.sample, space, self.model, self.rows, numbers)
            path = path_record(self.sample, space, self.rows, self.clusters.clusterer, numbers[self.model.labels_])[0]
        entry = ClusteringEntry(
            verdict=verdict.word, reasons=verdict.reasons, confounds=confounds_of(scores), path=path
        )
        return Findings({"clustering": plain(entry)}, {"confound_scores": by_cause(scores), "pair_scores": scores})


class Trials:
    """The space is fitted once: only with very few hits does the number of clusters change those that it rests on."""

    def __init__(self, features: Features) -> None:
        self._features = features
        self._fitted: tuple[pd.Index, Space, Rows] | None = None

    def with_k(self, k: int) -> Trial:
        recipe = self._features.hits.recipe.changed({"cluster.k": k})
        sample = sample_to_fit(replace(self._features, hits=replace(self._features.hits, recipe=recipe)))
        with one_thread():
            if self._fitted is None or not self._fitted[0].equals(sample.table.index):
                self._fitted = sample.table.index, *fit_space(sample, recipe.prepare, k)
            _, space, rows = self._fitted
            check_distinct(rows, k)
            model = fit_given(rows.values, recipe.cluster, recipe.seed, rows.keys)
            numbers = numbers_by_frequency(sample, model.labels_[rows.events], model.n_clusters)
            clusters = Clusters(space, as_chosen(model), view_of(space, rows.values), numbers, Familiarity(), np.inf)
        hits = by_event(clusters.assign(sample.hits, self._features.table)[0])
        return Trial(hits.all[["cluster", "cluster_confidence"]], sample, rows, model, clusters)
