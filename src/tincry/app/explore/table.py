"""A run's hits with the user's labels: filtered, selected, ordered and counted."""

from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.path import Path as Outline

from tincry.app.explore.questions import Axis, Choice, HitQuestion, Labelling, Region
from tincry.core.columns import FROM_CLUSTER, ON_HIT, floats
from tincry.core.errors import InputError
from tincry.core.quantities import quantity
from tincry.store import Run
from tincry.store.given_labels import GivenLabels
from tincry.store.labels import KEY, Labels, labels_path

# The colouring by the user's own labels. No column of a run has this name.
YOURS = "your labels"
_COLOURINGS = ("cluster", "predicted", "mechanism", "label", "channel", "source")
_BY_CLUSTER = ("cluster", "predicted", "mechanism")
_MAPS = {"projection": ("pc1", "pc2", "pc3"), "sample": ("tsne1", "tsne2"), "lda_projection": ("ld1", "ld2")}
_MOST_GROUPS = 24


class HitTable:
    """Rows are positions in `hits`."""

    def __init__(self, run: Run, folder: Path) -> None:
        self.run, self.hits = run, run.hits
        self.labels = Labels(labels_path(folder))
        self._given, self._lock = GivenLabels(self.labels, run.hits), Lock()
        self._labelled: tuple[tuple[int, ...], pd.DataFrame] | None = None
        self._groups: dict[str, pd.Categorical[Any]] = {}
        self._inside: tuple[Region | None, np.ndarray] = None, np.empty(0, bool)
        self._orders: dict[str, np.ndarray] = {}
        self._extra = self._maps()

    def _maps(self) -> dict[str, np.ndarray]:
        """Two clusterings have their own axes, so only the first is drawn."""
        columns, second = {}, (self.run.summary.get("stored_clustering") or {}).get("clusters", [])
        for name, axes in _MAPS.items():
            table = self.run.details.get(name, pd.DataFrame())
            rows = pd.Index(self.hits["hit_id"]).get_indexer(table.get("hit_id", []))
            for axis in (axis for axis in axes if axis in table):
                columns[axis] = np.full(len(self.hits), np.nan)
                columns[axis][rows] = floats(table, axis)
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
    def shuffled(self) -> np.ndarray:
        """Samples are drawn in this order, so that every view shows the same hits as far as it can."""
        return np.random.default_rng(0).permutation(len(self.hits))

    def values(self, axis: Axis, rows: slice = slice(None)) -> np.ndarray:
        if axis.column not in self.numeric:
            raise InputError(f"There is no column {axis.column!r}.")
        values = self._extra[axis.column][rows] if axis.column in self._extra else floats(self.hits[rows], axis.column)
        values = values * quantity(axis.column).unit.per_si
        return np.log10(values, out=np.full(len(values), np.nan), where=values > 0) if axis.log else values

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

    def groups(self, colour: str) -> pd.Categorical:
        if colour == YOURS or colour not in self.colourings:
            return self.labelled["label"].array
        if colour not in self._groups:
            codes, names = pd.factorize(self.hits[colour], sort=True)
            self._groups[colour] = pd.Categorical.from_codes(codes, pd.Index([str(name) for name in names]))
        return self._groups[colour]

    def _in_group(self, colour: str, name: str) -> np.ndarray:
        """An empty name means the hits that are in no group."""
        groups = self.groups(colour)
        return groups.codes == (groups.categories.get_loc(name) if name in groups.categories else -2 + (not name))

    def filtered(self, choice: Choice) -> np.ndarray:
        marks = np.ones(len(self.hits), bool)
        for colour, name in (
            ("source", choice.source),
            ("channel", choice.channel),
            (self.colourings[0], choice.cluster),
        ):
            if name is not None:
                marks &= self._in_group(colour, str(name))
        for column, (low, high) in (("time_s", choice.time_s), ("amplitude_db", choice.amplitude_db)):
            if low is not None:
                marks &= floats(self.hits, column) >= low
            if high is not None:
                marks &= floats(self.hits, column) <= high
        return marks

    def selected(self, choice: Choice) -> np.ndarray | None:
        """Every hit in the region, drawn or not. None where nothing is selected."""
        if choice.group is not None:
            return self.filtered(choice) & self._in_group(choice.colour, choice.group)
        return None if choice.region is None else self.filtered(choice) & self._within(choice.region)

    def chosen(self, choice: Choice) -> np.ndarray:
        """The rows of the selection, or without one all that pass the filters."""
        selected = self.selected(choice)
        return np.flatnonzero(self.filtered(choice) if selected is None else selected)

    def _within(self, region: Region) -> np.ndarray:
        with self._lock:
            if self._inside[0] != region:
                corners, x, y = np.array(region.corners), self.values(region.x), self.values(region.y)
                (left, bottom), (right, top) = corners.min(axis=0), corners.max(axis=0)
                inside = (x >= left) & (x <= right) & (y >= bottom) & (y <= top)
                inside[inside] = Outline(corners).contains_points(np.c_[x[inside], y[inside]])
                self._inside = region, inside
            return self._inside[1]

    def legend(self, choice: Choice) -> list[dict[str, object]]:
        """The groups by their `code`. A cluster has a `name` if all of its hits but those labelled singly inherited it.

        After a rerun only some may have, and then it is named `partly`.
        """
        groups, labelled = self.groups(choice.colour), self.labelled
        counts = np.bincount(groups.codes[self.filtered(choice)] + 1, minlength=len(groups.categories) + 1)
        open_ = (labelled["label_origin"] != ON_HIT).to_numpy()
        inherited, names = labelled["label"].array.codes[open_], ["", *labelled["label"].cat.categories]
        legend = []
        for code in [*np.sort(np.argsort(-counts[1:], kind="stable")[:_MOST_GROUPS]), *[-1] * bool(counts[0])]:
            entry = {"code": code, "group": groups.categories[code] if code >= 0 else "", "count": counts[code + 1]}
            entry |= {"name": "", "partly": ""}
            if choice.colour == "cluster" and code >= 0:
                sizes = np.bincount(inherited[groups.codes[open_] == code] + 1, minlength=2)
                if sizes[commonest := sizes[1:].argmax() + 1]:
                    entry["name" if sizes[commonest] == sizes.sum() else "partly"] = names[commonest]
            legend.append(entry)
        return legend

    def stepped(self, question: HitQuestion) -> tuple[int | None, int | None, int]:
        """The row, its place in the selection if it is in it, and the selection's size."""
        rows, row = self.chosen(question.choice), question.row
        if row is not None:
            self._check(row)
        if question.order != "time":
            confidence = "confidence" if "confidence" in self.hits else "cluster_confidence"
            keys = (
                -floats(self.hits, "amplitude_db") if question.order == "amplitude" else floats(self.hits, confidence)
            )
            rows = self._sorted(question.order, keys, rows)
        places = np.flatnonzero(rows == row)
        if not len(rows) or (row is not None and not len(places) and not question.step):
            return row, None, len(rows)
        place = int(np.clip(places[0] + question.step, 0, len(rows) - 1)) if len(places) else 0
        return int(rows[place]), place, len(rows)

    def _sorted(self, name: str, keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if name not in self._orders:
            self._orders[name] = np.argsort(keys, kind="stable")
        marks = np.zeros(len(keys), bool)
        marks[rows] = True
        return self._orders[name][marks[self._orders[name]]]

    def _check(self, row: int) -> None:
        if not 0 <= row < len(self.hits):
            raise InputError(f"There is no hit {row}.")

    def label(self, labelling: Labelling) -> int:
        """Gives the number of these hits that now have the label."""
        if labelling.cluster is not None and "cluster" in self.colourings:
            rows, origin = np.flatnonzero(self._in_group("cluster", labelling.cluster)), FROM_CLUSTER
        elif labelling.row is not None:
            self._check(labelling.row)
            rows, origin = np.array([labelling.row]), ON_HIT
        elif (selected := self.selected(labelling.choice)) is not None:
            # Selecting a whole cluster to label it is naming it by another way. A part of one is the user's own choice.
            colour, group = labelling.choice.colour, labelling.choice.group
            by_cluster = (
                group is not None and colour in _BY_CLUSTER and (selected == self._in_group(colour, group)).all()
            )
            rows, origin = np.flatnonzero(selected), FROM_CLUSTER if by_cluster else ON_HIT
        else:
            raise InputError("Select some hits first.")
        if len(rows):
            keys = self.hits.reindex(columns=[*KEY, "time_s"]).iloc[rows]
            self.labels.add(keys, labelling.label, origin, labelling.tab)
        return int(self.labelled["label"].iloc[rows].astype("str").fillna("").eq(labelling.label).sum())

    def exported(self, rows: np.ndarray) -> pd.DataFrame:
        """With the user's labels as `label`. Those that the input had are kept as `label_input`."""
        hits, own = self.hits.iloc[rows], self.labelled.iloc[rows].astype("str")
        return pd.concat([hits.rename(columns={name: f"{name}_input" for name in own}), own], axis=1)
