"""A run as plots and the report read it: the specimen's hits, split by cluster and by clock."""

import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar, cast

import numpy as np
import pandas as pd

from tincry.core.columns import flags, floats, median, rows_by_clock
from tincry.core.results import RunTables
from tincry.core.rows import at, in_order_of, zeros
from tincry.core.summary import ClusteringEntry, EvaluationEntry, ModelEntry, SourceEntry
from tincry.core.words import Unit, frequency_unit, time_unit

Kept = TypeVar("Kept")
NO_CLUSTER = 0
_NO_ROWS = np.empty(0, np.int64)


@dataclass(frozen=True)
class Clock:
    """One section of one source. Times compare only within it."""

    source: str
    section: int
    name: str
    # Positions in the hit table of the specimen's hits, in time order, and their times or ordinal numbers.
    rows: np.ndarray
    when: np.ndarray
    timed: bool
    parametrics: pd.DataFrame
    envelope: pd.DataFrame
    # The time of the final break, NaN without one.
    break_s: float
    # With the hits that are not the specimen's.
    all_rows: np.ndarray


class View:
    """`rows` are the positions of the specimen's hits: all but pulses and what the user's filter removed.

    A classifier's `classes` take the place of clusters, numbered from 1: by label in training, else as predicted.
    """

    def __init__(self, run: RunTables) -> None:
        self.run, self.summary, self.details = run, run.summary, dict(run.details)
        self.sources = run.summary.get("sources", [])
        hit_ids = run.hits.get("hit_id", pd.Series()).to_numpy()
        # Then they are the positions, and those need no memory of their own.
        self._ids_count = hit_ids.dtype == np.int64 and np.array_equal(hit_ids, np.arange(len(run.hits)))
        self.every_row = hit_ids if self._ids_count else np.arange(len(run.hits))
        self.rows = at(self.every_row, flags(run.hits, "selected", missing=True))
        self.model, self.evaluation = (
            run.summary.get("model", ModelEntry()),
            run.summary.get("evaluation", EvaluationEntry()),
        )
        self.is_scored_on_training_hits = self.evaluation.get("split") == "training data"
        self.classes = self.model["classes"] if self.model.get("kind") == "classifier" else []
        self.noun, self.nouns = ("class", "classes") if self.classes else ("cluster", "clusters")
        self.clustering = run.summary.get("clustering", ClusteringEntry())
        self.clusters = self.clustering.get("clusters", [])
        # A run of format 1 may have further clusters, of its hits without a waveform, which do not compare with these.
        own = run.hits.get("cluster", zeros(run.hits.index)) if self.clusters else zeros(run.hits.index)
        self.cluster = own.where(own.isin(self.clusters), NO_CLUSTER).to_numpy(np.int16)
        self.is_arbitrary = self.clustering.get("verdict") == "none"
        # Those that are more than an arbitrary split, so that their course means something.
        self.supported = [] if self.is_arbitrary else self.clusters
        if self.classes:
            self.clusters = self.supported = list(range(1, len(self.classes) + 1))
            self.cluster = self.predicted if "prediction" in run.summary else self.keys_of(run.hits["label"])
        self.is_one_population = len(self.clusters) == 1 and not self.classes
        names = self.clustering.get("names", {}) | self.clustering.get("explorer_names", {})
        self._names = {int(key): name for key, name in names.items()}
        self._columns: dict[str, np.ndarray] = {}
        self._kept: dict[str, object] = {}
        # The hits that shares and starts rest on. The last stage of a test may well be its break.
        stops = self.summary.get("stops_at_break", False) and not self.model.get("staged")
        self.counted = ~(stops & flags(run.hits, "after_break"))

    def keys_of(self, labels: pd.Series) -> np.ndarray:
        """The numbers of the model's classes, `NO_CLUSTER` for any other label."""
        names = pd.Index([str(name) for name in self.model["classes"]])
        return names.get_indexer(pd.Index(labels.astype("string"))) + 1

    @cached_property
    def predicted(self) -> np.ndarray:
        """Each hit's class or cluster by the model."""
        return self.keys_of(self.run.hits["predicted"]) if self.classes else self.cluster

    @cached_property
    def filter(self) -> str:
        return str(tomllib.loads(self.run.recipe).get("select", {}).get("filter", ""))

    def column(self, name: str) -> np.ndarray:
        """The values of every hit, to be indexed by rows."""
        if name not in self._columns:
            self._columns[name] = floats(self.run.hits, name)
        return self._columns[name]

    def values(self, name: str, rows: np.ndarray) -> np.ndarray:
        """`column(name)[rows]`, to be read only. Of whole numbers and flags, no other rows are turned into floats."""
        return floats(self.run.hits, name, rows)

    def known(self, rows: np.ndarray, *columns: str) -> np.ndarray:
        """Those of `rows` that have a value in all of `columns`."""
        for column in columns:
            rows = at(rows, ~np.isnan(at(self.column(column), rows)))
        return rows

    def clusters_among(self, rows: np.ndarray) -> list[int]:
        """In order, with `NO_CLUSTER` first where some have none."""
        return sorted(pd.unique(at(self.cluster, rows)).tolist())

    def kept(self, what: str, make: Callable[[], Kept]) -> Kept:
        """What many figures or specimens ask for is made once."""
        if what not in self._kept:
            self._kept[what] = make()
        return cast(Kept, self._kept[what])

    def detail(self, name: str, clock: Clock | None = None) -> pd.DataFrame:
        """A table of the run, or one clock's rows of it. Empty if the run has none."""
        if (table := self.details.get(name)) is None:
            return pd.DataFrame()
        if clock and len(table):
            rows = self.kept(f"clocks of {name}", lambda: rows_by_clock(table))
            return table.iloc[rows.get((clock.source, clock.section), _NO_ROWS)]
        is_by_basis = "basis" in table and self.clustering and name != "specimens"
        return table[table["basis"] == self.clustering["basis"]] if is_by_basis else table

    def rows_of(self, table: pd.DataFrame) -> np.ndarray:
        """The positions in the hit table of a detail's `hit_id`."""
        hit_ids = pd.RangeIndex(len(self.every_row)) if self._ids_count else pd.Index(self.run.hits["hit_id"])
        return hit_ids.get_indexer(pd.Index(table["hit_id"], copy=False))

    def given_name(self, cluster: int) -> str | None:
        return self.classes[cluster - 1] if self.classes else self._names.get(cluster)

    def short_name(self, cluster: int) -> str:
        """`2`, or `2 (fibre break)` once it is named; a class has only its name."""
        if self.classes:
            return self.classes[cluster - 1]
        if self.is_one_population:
            return f"All ({self._names[cluster]})" if cluster in self._names else "All"
        return f"{cluster} ({self._names[cluster]})" if cluster in self._names else str(cluster)

    def name(self, cluster: int) -> str:
        if self.classes:
            return "No label" if cluster == NO_CLUSTER else self.short_name(cluster)
        if self.is_one_population:
            return "Left out" if cluster == NO_CLUSTER else self.short_name(cluster).replace("All", "One population", 1)
        return "No cluster" if cluster == NO_CLUSTER else f"Cluster {self.short_name(cluster)}"

    def legend(self, clusters: Iterable[int]) -> dict[int, str]:
        """Names in order, with `NO_CLUSTER` last; empty where there is nothing else."""
        ordered = sorted({int(each) for each in clusters}, key=lambda cluster: (cluster == NO_CLUSTER, cluster))
        is_needed = len(ordered) > 1 if self.is_one_population else any(ordered)
        return {cluster: self.name(cluster) for cluster in ordered} if is_needed else {}

    def members(self, cluster: int) -> np.ndarray:
        """Its counted rows."""
        return at(self.every_row, (self.cluster == cluster) & self.counted)

    def counted_of(self, rows: np.ndarray) -> np.ndarray:
        return at(rows, at(self.counted, rows))

    @cached_property
    def uncounted_hits(self) -> int:
        """How many come from the break on, and are in no share or start."""
        return len(self.rows) - len(self.counted_of(self.rows))

    @property
    def before_the_break(self) -> str:
        """What a sentence or caption on counted hits must add."""
        return " before the break" if self.uncounted_hits else ""

    @property
    def included(self) -> list[SourceEntry]:
        """The sources that the table of specimens does not exclude."""
        return [each for each in self.sources if each["name"] not in self.summary.get("excluded", {})]

    @cached_property
    def relative_sources(self) -> list[str]:
        return [source["name"] for source in self.sources if not source.get("calibrated", True)]

    @cached_property
    def amplitude_unit(self) -> str:
        return "dB, relative" if self.sources and len(self.relative_sources) == len(self.sources) else "dB"

    @cached_property
    def energy_unit(self) -> str:
        return "relative" if "relative" in self.amplitude_unit else "aJ"

    @cached_property
    def duration_unit(self) -> Unit:
        return time_unit(np.nan_to_num(median(self.column("duration_s"))))

    @cached_property
    def frequency_unit(self) -> Unit:
        return frequency_unit(median(self.column("centroid_frequency_hz")))

    @cached_property
    def clocks(self) -> list[Clock]:
        """Every clock that has hits, a stream or an input, in the order of the sources."""
        tables = (self.run.hits, self.detail("parametrics"), self.detail("envelope"))
        hits, curves, envelopes = (rows_by_clock(table) for table in tables)
        order = {source["name"]: place for place, source in enumerate(self.sources)}
        kept = {key for key in (*hits, *curves, *envelopes) if key[0] not in self.summary.get("excluded", {})}
        keys = sorted(kept, key=lambda key: (order.get(key[0], len(order)), key))
        sections = pd.Series([source for source, _ in keys]).value_counts()
        breaks = {(each["source"], each["section"]): each["time_s"] for each in self.summary.get("breaks", [])}
        clocks, selected = [], flags(self.run.hits, "selected", missing=True)
        for key in keys:
            source, section = key
            name = f"{source}, section {section}" if sections[source] > 1 else source
            every = at(self.every_row, hits.pop(key, _NO_ROWS))
            rows, when, timed = self._in_time_order(at(every, at(selected, every)))
            parametrics = tables[1].iloc[curves.get(key, _NO_ROWS)]
            envelope = tables[2].iloc[envelopes.get(key, _NO_ROWS)]
            clocks.append(
                Clock(
                    source,
                    section,
                    name,
                    rows,
                    when,
                    timed,
                    parametrics,
                    envelope,
                    breaks.get(key, np.nan),
                    every,
                )
            )
        return clocks

    def _in_time_order(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, bool]:
        timed = self.known(rows, "time_s")
        if len(rows) and not len(timed):
            return rows, np.arange(1.0, len(rows) + 1), False
        timed = in_order_of(self.column("time_s"), timed)
        return timed, at(self.column("time_s"), timed), True
