"""A run's hits with the user's labels: filtered, selected, ordered and counted."""

from functools import cached_property, lru_cache, reduce
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd

from tincry.app.explore.previews import Previews
from tincry.app.explore.questions import Axis, Choice, Colouring, Filters, Group, Labelling, Region, Step
from tincry.core.columns import FROM_CLUSTER, ON_HIT, LeftOut, floats
from tincry.core.errors import InputError
from tincry.core.outlines import logarithms, within
from tincry.core.quantities import quantity
from tincry.store import Run
from tincry.store.given_labels import GivenLabels
from tincry.store.labels import KEY, Labels, labels_path
from tincry.store.signals import Signals

# The colouring by the user's own labels. No column of a run has this name.
YOURS = "your labels"
_COLOURINGS = ("cluster", "predicted", "mechanism", "label", "channel", "source")
_BY_CLUSTER = ("cluster", "predicted", "mechanism")
_MAPS = {"projection": ("pc1", "pc2", "pc3"), "sample": ("tsne1", "tsne2"), "lda_projection": ("ld1", "ld2")}
_MOST_GROUPS = 24


class HitTable:
    """Rows are positions in `hits`. What a selection does not change is kept, so its arrays must not be written to."""

    def __init__(self, run: Run, folder: Path, signals: Signals | None = None) -> None:
        self.run, self.hits = run, run.hits
        self.labels, self.previews = Labels(labels_path(folder)), Previews(run, signals or Signals(run))
        self._given, self._lock, self._region_lock = GivenLabels(self.labels, run.hits), Lock(), Lock()
        self._labelled: tuple[tuple[int, ...], pd.DataFrame] | None = None
        self._extra = self._maps()
        self.values, self.filtered = lru_cache(12)(self._values), lru_cache(4)(self._filtered)
        self._in_region, self._ranking = lru_cache(16)(self._region), lru_cache(2)(self._ranked)
        self._fixed_groups, self._legend_at = lru_cache(12)(self._groups), lru_cache(4)(self._legend)

    def _maps(self) -> dict[str, np.ndarray]:
        """Two clusterings have their own axes, so only the first is drawn."""
        columns, second = {}, (self.run.summary.get("stored_clustering") or {}).get("clusters", [])
        for name, axes in _MAPS.items():
            table = self.run.details.get(name, pd.DataFrame())
            rows = pd.Index(self.hits["hit_id"]).get_indexer(table.get("hit_id", []))
            for axis in (axis for axis in axes if axis in table):
                columns[axis] = np.full(len(self.hits), np.nan)
                columns[axis][rows] = floats(table, axis)
                if second:
                    columns[axis][np.isin(floats(self.hits, "cluster"), second)] = np.nan
        return columns

    @cached_property
    def numeric(self) -> list[str]:
        own = [str(name) for name, column in self.hits.items() if column.dtype.kind in "iuf" and column.notna().any()]
        return list(dict.fromkeys([*own, *self._extra]))

    @cached_property
    def colourings(self) -> list[str]:
        own = [name for name in _COLOURINGS if name in self.hits and self.hits[name].notna().any()]
        found = self.run.summary.get("clustering") or {}
        if found.get("k") == 1 or (found.get("verdict") == "none" and not found.get("k_given") and "label" not in own):
            own = [name for name in own if name not in _BY_CLUSTER]
        return [*own[:1], YOURS, *own[1:]]

    @cached_property
    def removed(self) -> np.ndarray:
        """By the run's own filter."""
        return (self.hits.reindex(columns=["left_out"])["left_out"] == LeftOut.FILTERED.value).to_numpy(bool)

    @cached_property
    def shuffled(self) -> np.ndarray:
        """Samples are drawn in this order, so that every view shows the same hits as far as it can."""
        return np.random.default_rng(0).permutation(len(self.hits))

    def _values(self, axis: Axis) -> np.ndarray:
        if axis.column not in self.numeric:
            raise InputError(f"There is no column {axis.column!r}.")
        values = self._extra[axis.column] if axis.column in self._extra else floats(self.hits, axis.column)
        values = values * quantity(axis.column).unit.per_si
        return logarithms(values) if axis.log else values

    @property
    def labelled(self) -> pd.DataFrame:
        """As the file has it now, which another server may have changed."""
        with self._lock:
            step_ids = self.labels.step_ids()
            if self._labelled is None or self._labelled[0] != step_ids:
                self._labelled = step_ids, self._given.table(step_ids)
            return self._labelled[1]

    @property
    def unmatched_labels(self) -> int:
        return self._given.unmatched

    def _clustered(self, k: int | None) -> pd.DataFrame:
        return self.previews.trial(k).table if k else self.hits

    def groups(self, by: Colouring) -> pd.Categorical:
        if not by.k and (by.colour == YOURS or by.colour not in self.colourings):
            return self.labelled["label"].array
        return self._fixed_groups("cluster" if by.k else by.colour, by.k)

    def _groups(self, column: str, k: int | None) -> "pd.Categorical[Any]":
        codes, names = pd.factorize(self._clustered(k)[column], sort=True)
        return pd.Categorical.from_codes(codes, pd.Index([str(name) for name in names]))

    def members(self, part: Region | Group) -> np.ndarray:
        """Every hit in it, drawn or not."""
        if isinstance(part, Region):
            # The plots and the open hit ask for a new one at the same time.
            with self._region_lock:
                return self._in_region(part)
        groups = self.groups(part)
        if part.name in groups.categories:
            return groups.codes == groups.categories.get_loc(part.name)
        return np.zeros(len(groups), bool) if part.name else groups.codes < 0

    def _region(self, region: Region) -> np.ndarray:
        corners, x, y = np.array(region.corners), self.values(region.x), self.values(region.y)
        if len(corners) > 2:
            return within(x, y, corners)
        (left, bottom), (right, top) = corners.min(axis=0), corners.max(axis=0)
        return (x >= left) & (x <= right) & (y >= bottom) & (y <= top)

    def groups_among(self, filters: Filters) -> list[Group]:
        named = ("source", filters.source), ("channel", filters.channel), (self.colourings[0], filters.cluster)
        return [Group(colour=colour, name=str(name)) for colour, name in named if name is not None]

    def _filtered(self, filters: Filters) -> np.ndarray:
        marks = np.ones(len(self.hits), bool) if filters.removed else ~self.removed
        for group in self.groups_among(filters):
            marks &= self.members(group)
        for column, (low, high) in filters.spans.items():
            if low is not None:
                marks &= floats(self.hits, column) >= low
            if high is not None:
                marks &= floats(self.hits, column) <= high
        return marks

    def chosen(self, choice: Choice) -> np.ndarray:
        """Marks the selection, or without one all hits that pass the filters."""
        shown = self.filtered(choice.filters)
        return shown & reduce(np.logical_or, map(self.members, choice.selection)) if choice.selection else shown

    def legend(self, choice: Choice) -> list[dict[str, object]]:
        """The groups by their `code`. A cluster has a `name` if all of its hits but those labelled singly inherited it.

        After a rerun only some may have, and then it is named `partly`.
        """
        return self._legend_at(choice.model_copy(update={"selection": ()}), self.labels.step_ids())

    def _legend(self, choice: Choice, _steps: tuple[int, ...]) -> list[dict[str, object]]:
        groups, labelled = self.groups(choice), self.labelled
        counts = np.bincount(groups.codes[self.filtered(choice.filters)] + 1, minlength=len(groups.categories) + 1)
        open_ = (labelled["label_origin"] != ON_HIT).to_numpy()
        inherited, names = labelled["label"].array.codes, ["", *labelled["label"].cat.categories]
        legend = []
        for code in [*np.sort(np.argsort(-counts[1:], kind="stable")[:_MOST_GROUPS]), *[-1] * bool(counts[0])]:
            entry = {"code": code, "group": groups.categories[code] if code >= 0 else "", "count": counts[code + 1]}
            entry |= {"name": "", "partly": ""}
            if choice.colour == "cluster" and not choice.k and code >= 0 and len(names) > 1:
                sizes = np.bincount(inherited[open_ & (groups.codes == code)] + 1, minlength=2)
                if sizes[commonest := sizes[1:].argmax() + 1]:
                    entry["name" if sizes[commonest] == sizes.sum() else "partly"] = names[commonest]
            legend.append(entry)
        return legend

    def stepped(self, question: Step) -> tuple[int | None, int | None, int]:
        """The row, its place in the selection if it is in it, and the selection's size.

        A hit may have left the selection by its new label, and then a step leads on from where it stood.
        """
        chosen, row = self.chosen(question.choice), question.row
        in_order, ranks = self._ranking(question.order, question.choice.k)
        own_ranks = np.flatnonzero(chosen[in_order])
        place = 0
        if row is not None:
            self._check(row)
            place = (
                int(np.searchsorted(own_ranks, ranks[row])) + question.step - (question.step > 0 and not chosen[row])
            )
        if not len(own_ranks) or (row is not None and not chosen[row] and not question.step):
            return row, None, len(own_ranks)
        place = min(max(place, 0), len(own_ranks) - 1)
        return int(in_order[own_ranks[place]]), place, len(own_ranks)

    def _ranked(self, order: str, k: int | None) -> tuple[np.ndarray, np.ndarray]:
        """The rows in this order, and each row's place in it."""
        in_order, table = np.arange(len(self.hits)), self._clustered(k)
        if order != "time":
            confidence = "confidence" if "confidence" in table else "cluster_confidence"
            keys = -floats(self.hits, "amplitude_db") if order == "amplitude" else floats(table, confidence)
            in_order = np.argsort(keys, kind="stable")
        ranks = np.empty_like(in_order)
        ranks[in_order] = np.arange(len(in_order))
        return in_order, ranks

    def _check(self, row: int) -> None:
        if not 0 <= row < len(self.hits):
            raise InputError(f"There is no hit {row}.")

    def label(self, labelling: Labelling) -> int:
        """Gives the number of these hits that now have the label."""
        rows, origin = self._to_label(labelling)
        if len(rows):
            keys = self.hits.reindex(columns=[*KEY, "time_s"]).iloc[rows]
            self.labels.add(keys, labelling.label, origin, labelling.tab)
        return int(self.labelled["label"].iloc[rows].astype("str").fillna("").eq(labelling.label).sum())

    def _to_label(self, labelling: Labelling) -> tuple[np.ndarray, str]:
        choice = labelling.choice
        groups = [each for each in choice.selection if isinstance(each, Group)]
        if labelling.row is not None:
            self._check(labelling.row)
            return np.array([labelling.row]), ON_HIT
        if any(each.k for each in groups) or (choice.k and labelling.cluster is not None):
            raise InputError("These clusters are only a preview. Keep them as a run, and name them there.")
        if labelling.cluster is not None and "cluster" in self.colourings:
            return np.flatnonzero(self.members(Group(colour="cluster", name=labelling.cluster))), FROM_CLUSTER
        if not choice.selection:
            raise InputError("Select some hits first.")
        # Selecting whole clusters to label them is naming them by another way. A part of one is the user's own choice.
        chosen, clusters = self.chosen(choice), [self.members(each) for each in groups if each.colour in _BY_CLUSTER]
        is_whole = clusters and (chosen == reduce(np.logical_or, clusters)).all()
        return np.flatnonzero(chosen), FROM_CLUSTER if is_whole else ON_HIT

    def exported(self, rows: np.ndarray, k: int | None = None) -> pd.DataFrame:
        """With the user's labels as `label`. Those that the input had are kept as `label_input`."""
        hits, own = self.hits.iloc[rows], self.labelled.iloc[rows].astype("str")
        table = pd.concat([hits.rename(columns={name: f"{name}_input" for name in own}), own], axis=1)
        return table.assign(**{f"preview_cluster_of_{k}": self._clustered(k)["cluster"].array[rows]}) if k else table
