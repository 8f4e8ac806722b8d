"""`Clusters`: what a clustering has learnt, and how it sorts any hits."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from tincry.core.columns import COMPONENTS, LeftOut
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

    def assign(self, hits: Hits, table: pd.DataFrame) -> tuple[Hits, pd.DataFrame]:
        """Give every hit of `table` its cluster and confidence. Returns their places in the view too."""
        ranked, shares = np.zeros((len(table), 2), np.int64), np.zeros((len(table), 2))
        places = np.zeros((len(table), len(COMPONENTS)), np.float32)
        for positions, rows in self.space.in_batches(table, keys_of(hits, table.index)):
            memberships = np.pad(rows.memberships(self.clusterer), ((0, 0), (0, 1)))
            order = np.argsort(-memberships, axis=1, kind="stable")[:, :2]
            ranked[positions] = np.r_[self.numbers, 0][order][rows.events]
            shares[positions] = np.take_along_axis(memberships, order, 1)[rows.events]
            places[positions, : len(self.view.axes_)] = self.view.transform(rows.values)[rows.events]
        is_member, confidence = shares[:, 0] > 0, pd.Series(shares[:, 0], table.index)
        hits = hits.with_results(
            cluster=pd.Series(ranked[:, 0], table.index, "Int64")[is_member],
            cluster_confidence=confidence[is_member & getattr(self.clusterer, "has_confidence", True)],
            second_cluster=pd.Series(ranked[:, 1], table.index, "Int64")[shares[:, 1] >= _SECOND_SHARE],
        )
        projection = pd.DataFrame(places, columns=COMPONENTS).assign(hit_id=table.index)
        return hits.leaving_out(table.index[~is_member], LeftOut.NOISE), projection


def without_clusters(hits: Hits, reason: str) -> Hits:
    """The columns of a clustering, empty, and the reason in the summary."""
    kinds = {"cluster": "Int64", "cluster_confidence": "float64", "second_cluster": "Int64"}
    hits = hits.with_results(**{name: pd.Series(index=hits.all.index, dtype=kind) for name, kind in kinds.items()})
    hits = usable_hits(hits, hits.recipe.features)[0]
    return hits.leaving_out(hits.all.index, LeftOut.TOO_FEW).finding({"not_clustered": reason})
