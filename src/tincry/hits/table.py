"""`Hits`: the table of hits, with all that later steps need of their recordings."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
import pandas as pd

from tincry.core.columns import CLOCK, LeftOut, event_ids
from tincry.core.data import NO_WAVEFORMS, Dataset, Waveforms
from tincry.core.errors import InputError, NotInTheRecipe
from tincry.core.jobs import Jobs
from tincry.core.results import Findings
from tincry.core.rows import columns_of, marks_of
from tincry.core.summary import Summary
from tincry.core.words import counted, listed
from tincry.hits.events import window_from_delays, with_clipped_hits_joined, with_events
from tincry.hits.filters import matches

if TYPE_CHECKING:
    from tincry.recipes.recipe import Recipe

_GROUPED_BY = (*CLOCK, "channel", "time_s", "duration_s", "pulser", "saturated", "selected")


class Grouping(NamedTuple):
    """Where the recipe has no window for events: this one, or without it the data's. See `with_events` on `partial`."""

    window_s: float | None = None
    partial: bool = False


@dataclass(frozen=True, eq=False)
class Step:
    """One call of a public step, with the recipe that it found and its result. No two calls are equal."""

    name: str
    recipe_before: "Recipe"
    result: Any = None


@dataclass(frozen=True, eq=False, repr=False)
class Hits:
    """The hits of one or more tests, as `find_hits` gives them. No step changes them: each gives new ones.

    Attributes:
        all: Every hit, also those that a filter removed. Its index is `hit_id`.
        recipe: The settings so far. The next step starts from them.
        warnings: What you should know of the steps so far.
    """

    all: pd.DataFrame
    dataset: Dataset
    recipe: "Recipe"
    jobs: Jobs
    warnings: tuple[str, ...] = ()
    # What the settings that are `auto` came to, by their keys.
    auto: Mapping[str, object] = field(default_factory=dict)
    findings: Findings = field(default_factory=Findings)
    # How many of the rows are segments of a stream; they come last. None where no stream was cut so.
    segments: int | None = None
    # The load and the other inputs against time, and the time of each clock's final break.
    curves: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=CLOCK))
    breaks: Mapping[tuple[str, int], float] = field(default_factory=dict)
    # None once the events have places, and must stay as they are.
    grouping: Grouping | None = field(default_factory=Grouping)
    found_window_s: float | None = None
    specimen_columns: tuple[str, ...] = ()
    # By source, where the table of specimens names them.
    sensor_files: Mapping[str, str] = field(default_factory=dict)
    result_columns: frozenset[str] = frozenset()
    own_columns: frozenset[str] = frozenset()
    # The public steps that led here, in their order.
    lineage: tuple[Step, ...] = ()

    @property
    def table(self) -> pd.DataFrame:
        """One row a hit, without those that a filter removed. To add a column, use `with_columns`."""
        kept = self.all["left_out"] != LeftOut.FILTERED
        return self.all.copy(deep=False) if kept.all() else self.all[kept]

    @property
    def waveforms(self) -> Waveforms:
        """Those of the hits in `table` that have one."""
        return self.all_waveforms.select(self.all.index[self.has_waveform & (self.all["left_out"] != LeftOut.FILTERED)])

    def where(self, filter: str) -> "Hits":
        """Keep the hits that pass a filter. A run still lists the others, with the reason in `left_out`.

        Args:
            filter: Conditions on the columns, in their units, such as `"amplitude_db > 40 and not after_break"`.
        """
        if not isinstance(filter, str):
            raise InputError(
                'where takes a filter as text, such as "amplitude_db > 50". To choose by values of your own, add them '
                'as a column: hits.with_columns(keep=values).where("keep").'
            )
        hits, earlier = self.filtered(filter).after(Step("where", self.recipe)), self.recipe.select.filter
        both = f"({earlier}) and ({filter})" if earlier.strip() and filter.strip() else filter or earlier
        added = self.result_columns | self.own_columns
        if self.grouping is None or any(re.search(rf"\b{re.escape(name)}\b", filter) for name in added):
            hits = hits.warned(
                NotInTheRecipe(
                    f"The filter {filter!r} came after other steps in Python, and a recipe filters first. "
                    "So recipe.toml does not repeat this run: keep your script."
                )
            )
        return replace(hits, recipe=self.recipe.changed({"select.filter": both}))

    def with_columns(self, **columns: Any) -> "Hits":
        """Add columns of your own: `hits.with_columns(cycle=numbers)`. A filter can then name them.

        To cluster by one, give `extract_features` `settings={"features.columns": ["cycle"]}`.

        Args:
            **columns: Each is one value, a value for each row of `table`, or a Series indexed by `hit_id`.
        """
        for name in columns.keys() & {"hit_id", *self.result_columns}:
            raise InputError(f"tincry writes the column {name!r} itself. Give yours another name.")
        hits = self.assigning(**{name: self._for_all_hits(name, values) for name, values in columns.items()})
        return replace(hits, own_columns=self.own_columns | {*columns}).after(Step("with_columns", self.recipe))

    def _for_all_hits(self, name: str, values: Any) -> pd.Series:
        table = self.table
        try:
            column = values if isinstance(values, pd.Series) else table.assign(**{name: values})[name]
            # One that is as long as the table, with other labels, counts its rows from 0.
            known = table.index if len(column) == len(table) else self.all.index
            if column.index.is_unique and column.index.isin(known).all():
                # True and False must stay so beside the gaps of the other hits.
                return column.astype("boolean") if column.dtype == bool and len(column) < len(self.all) else column
        except ValueError:
            pass
        raise InputError(
            f"{name!r} does not fit these hits. Give a list or an array with a value for each of the {len(table):,} "
            "rows of `table`, or a Series indexed by hit_id."
        )

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return f"<Hits: {counted(len(self), 'hit')} of {listed(source.name for source in self.dataset.sources)}>"

    @property
    def all_waveforms(self) -> Waveforms:
        return self.dataset.waveforms or NO_WAVEFORMS

    @property
    def has_waveform(self) -> np.ndarray:
        return marks_of(self.all.index, self.all_waveforms.index.index)

    @property
    def counted(self) -> pd.Series:
        """The hits that fits, shares and indices rest on: the specimen's, by default only before its break."""
        late = self.all.get("after_break", False) & self.recipe.cluster.before_break
        return self.all["selected"] & np.logical_not(late)

    @property
    def is_to_locate(self) -> bool:
        return self.recipe.locate.is_asked_for or bool(self.sensor_files)

    def after(self, step: Step) -> "Hits":
        return replace(self, lineage=(*self.lineage, step))

    def assigning(self, **columns: Any) -> "Hits":
        return replace(self, all=self.all.assign(**columns))

    def with_results(self, **columns: Any) -> "Hits":
        """An input's column that has the name of a result is kept under another."""
        table, notes = self.all.copy(deep=False), []
        for name in (name for name in columns if name in table and name not in self.result_columns):
            other = f"{name}_input"
            while other in table:
                other += "_input"
            notes.append(f"The input's column {name!r} is kept as {other!r}, since tincry writes its own.")
            table[other] = table.pop(name)
        return replace(
            self.warned(*notes), all=table.assign(**columns), result_columns=self.result_columns | {*columns}
        )

    def leaving_out(self, hit_ids: pd.Index, reason: LeftOut) -> "Hits":
        """Out of the next fit. The first reason stands."""
        if hit_ids.empty:
            return self
        reasons = self.all["left_out"]
        return self.assigning(left_out=reasons.mask(reasons.isna() & marks_of(reasons.index, hit_ids), reason.value))

    def deselecting(self, hit_ids: pd.Index, reason: LeftOut) -> "Hits":
        """Out of everything, as they are not the specimen's."""
        selected = self.all["selected"] & ~marks_of(self.all.index, hit_ids)
        return self.leaving_out(hit_ids, reason).assigning(selected=selected)

    def filtered(self, filter: str) -> "Hits":
        """Without the hits that fail, and with the events that the rest form."""
        if self.all.empty:
            return self
        hits = self.deselecting(self.all.index[~matches(self.all, filter)], LeftOut.FILTERED)
        if self.grouping is None or (hits.all["selected"] | hits.all["pulser"]).all():
            return hits
        return hits.regrouped(*self.grouping)

    def regrouped(self, window_s: float | None, partial: bool = False) -> "Hits":
        """Group the selected hits anew, as `Grouping` says. A file's own events stay."""
        if self.all.empty:
            return self
        table, given = self.all, self.recipe.events.window_s
        own = event_ids(self.dataset.hits).set_axis(table.index)
        keys = columns_of(table, _GROUPED_BY).assign(event_id=own)
        window_s = window_s if given == "auto" else given
        used_s = window_from_delays(keys) if window_s is None else window_s
        events = with_events(keys, used_s, partial)
        if window_s is None:
            events = with_clipped_hits_joined(keys, events)
        hits = self.assigning(event_id=events) if events.notna().any() or "event_id" in table else self
        if given == "auto" and events.count() > own.count():
            return replace(hits.deciding({"events.window_s": used_s}), found_window_s=used_s)
        return hits

    def warned(self, *warnings: str) -> "Hits":
        return replace(self, warnings=(*self.warnings, *warnings))

    def deciding(self, auto: Mapping[str, object]) -> "Hits":
        return replace(self, auto={**self.auto, **auto})

    def finding(self, entries: Summary, **tables: pd.DataFrame) -> "Hits":
        """Empty entries are left out."""
        known = cast(Summary, {key: each for key, each in entries.items() if each})
        return replace(self, findings=self.findings | Findings(known, tables))
