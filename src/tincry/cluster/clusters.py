"""`Clusters`: what a clustering has learnt, and how it sorts any hits."""

from collections import deque
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from tincry.core.columns import COMPONENTS, LeftOut
from tincry.core.rows import at, marks_of, with_ids
from tincry.core.threads import one_thread
from tincry.evidence.familiarity import Familiarity
from tincry.features.choosing import usable_hits
from tincry.features.extraction import keys_of
from tincry.hits.table import Hits
from tincry.prepare.projection import Projection
from tincry.prepare.space import Space

# A hit lies between two clusters if the second has this much of its membership.
_SECOND_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Clusters:
    """`numbers` are those of the clusterer's labels, and `view` has the components to draw the hits on."""

    space: Space
    clusterer: Any
    view: Projection
    numbers: np.ndarray
    familiarity: Familiarity
    usual_distance: float

    def for_other_tests(self) -> Self:
        """Without what holds only on this test's clocks. File names cannot tell: the next test may have the same."""
        return replace(self, clusterer=getattr(self.clusterer, "timeless_", self.clusterer))

    def assess(self, table: pd.DataFrame, keys: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each hit's membership for each label, and whether it is unlike the hits that were fitted."""
        shares, distances = np.empty((len(table), len(self.numbers))), np.empty(len(table))
        for positions, rows in self.space.in_batches(table, keys):
            shares[positions] = rows.memberships(self.clusterer)[rows.events]
            distances[positions] = self.familiarity.distances(rows.values)[rows.events]
        return shares, distances > self.usual_distance

    def assign(self, hits: Hits, table: pd.DataFrame, assessed: np.ndarray | None = None) -> tuple[Hits, pd.DataFrame]:
        """Give every hit of `table` its cluster and confidence. Returns their places in the view too.

        `assessed` are the memberships from `assess`, if it has been asked already.
        """
        first, second = np.zeros(len(hits.all), np.int64), np.zeros(len(hits.all), np.int64)
        confidence, places = (
            np.full(len(hits.all), np.nan),
            np.zeros((len(table), len(COMPONENTS)), np.float32, order="F"),
        )
        keys, in_all = keys_of(hits, table.index), hits.all.index.get_indexer(table.index)

        def fill_in(positions: np.ndarray) -> None:
            rows = self.space.rows_of(table, keys, positions)
            memberships = rows.memberships(self.clusterer)[rows.events] if assessed is None else assessed[positions]
            memberships = np.pad(memberships, ((0, 0), (0, 1)))
            order = np.argsort(-memberships, axis=1, kind="stable")[:, :2]
            ranked = np.r_[self.numbers, 0][order]
            shares = np.take_along_axis(memberships, order, 1)
            own = at(in_all, positions)
            is_member, is_between = shares[:, 0] > 0, shares[:, 1] >= _SECOND_SHARE
            first[own[is_member]], second[own[is_between]] = ranked[is_member, 0], ranked[is_between, 1]
            if getattr(self.clusterer, "has_confidence", True):
                confidence[own[is_member]] = shares[is_member, 0]
            places[positions, : len(self.view.axes_)] = self.view.transform(rows.values)[rows.events]

        with one_thread():
            deque(hits.jobs.map(fill_in, [(positions,) for positions in self.space.batches(keys)]), 0)
        index, hit_ids = hits.all.index, with_ids(hits.all["hit_id"], table.index).reset_index(drop=True)
        hits = hits.with_results(
            cluster=_numbered(first, index),
            cluster_confidence=pd.Series(confidence, index, copy=False),
            second_cluster=_numbered(second, index),
        )
        projection = pd.DataFrame(places, columns=COMPONENTS, copy=False).assign(hit_id=hit_ids)
        return hits.leaving_out(index[(first == 0) & marks_of(index, table.index)], LeftOut.NOISE), projection


def _numbered(clusters: np.ndarray, index: pd.Index) -> pd.Series:
    """0 is no cluster."""
    return pd.Series(pd.arrays.IntegerArray(clusters, clusters == 0), index, copy=False)


def without_clusters(hits: Hits, reason: str) -> Hits:
    """The columns of a clustering, empty, and the reason in the summary."""
    kinds = {"cluster": "Int64", "cluster_confidence": "float64", "second_cluster": "Int64"}
    hits = hits.with_results(**{name: pd.Series(index=hits.all.index, dtype=kind) for name, kind in kinds.items()})
    hits = usable_hits(hits, hits.recipe.features)[0]
    return hits.leaving_out(hits.all.index, LeftOut.TOO_FEW).finding({"not_clustered": reason})
