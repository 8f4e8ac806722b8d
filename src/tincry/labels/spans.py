"""Labels from spans of time."""

import numpy as np
import pandas as pd

from tincry.core.errors import InputError
from tincry.labels.rows import LABEL_COLUMN, SOURCE_COLUMN, Labelling, described, labelled_rows, with_own_sources
from tincry.readers.side.tables import SideTable, name_of, read_side_table
from tincry.readers.tables.headings import SECONDS, Column
from tincry.readers.tables.raw_tables import name_rows

_SPANS = (
    Column("start_s", SECONDS, required=True, also=("start time", "time start", "t start", "begin", "from")),
    Column("end_s", SECONDS, required=True, also=("end time", "time end", "t end", "stop", "stop time", "to")),
    LABEL_COLUMN,
    SOURCE_COLUMN,
    Column("section", whole=True),
)


def from_spans(task: Labelling, stages: SideTable) -> pd.Series:
    origin = name_of(stages)
    written = labelled_rows(
        task, read_side_table(stages, _SPANS, others=False, encoding=task.hits.recipe.read.encoding), origin
    )
    clock = [name for name in ("source", "section") if name in written and written[name].notna().any()]
    _refuse_odd_spans(written, clock, origin)
    spans, times = with_own_sources(task, written, origin), _middles(task, origin)
    _warn_of_shared_spans(task, clock, origin)
    hits_of = _groups(task.hits.all[clock].assign(time_s=times), clock)
    holder = pd.Series(-1, task.hits.all.index)
    for key, group in _groups(spans.sort_values("start_s", kind="stable"), clock).items():
        _refuse_overlap(group, origin)
        if key in hits_of:
            time = hits_of[key]["time_s"]
            at = np.searchsorted(group["start_s"], time, side="right") - 1
            inside = (at >= 0) & (time.to_numpy() < group["end_s"].to_numpy()[at])
            holder.loc[time.index[inside]] = group.index[at[inside]]
    empty = written[~written.index.isin(holder)]
    if len(empty):
        cause = (
            f"{origin}: no hit lies in the spans in {name_rows(empty.index)}. The first has "
            f"{described(empty, [*clock, 'start_s', 'end_s'])}; the hits run from {times.min():g} to "
            f"{times.max():g} s and have, for example, {described(task.hits.all, ['source', 'section'])}."
        )
        if len(empty) == len(written):
            raise InputError(f"{cause} Check the names and units, and count times from the start of the recording.")
        task.warnings.append(cause)
    return holder.map(spans["label"])


def _groups(table: pd.DataFrame, clock: list[str]) -> dict[tuple, pd.DataFrame]:
    return dict(iter(table.groupby(clock, observed=True))) if clock else {(): table}


def _refuse_odd_spans(spans: pd.DataFrame, clock: list[str], origin: str) -> None:
    for name in ("start_s", "end_s", *clock):
        if (blank := spans.index[spans[name].isna()]).size:
            raise InputError(f"{origin}, {name_rows(blank)}: {name} is blank. Fill it in for every span.")
    if len(backwards := spans[spans["end_s"] <= spans["start_s"]]):
        raise InputError(
            f"{origin}, {name_rows(backwards.index)}: the end is before the start, or equal to it "
            f"({described(backwards, ['start_s', 'end_s'])}). Correct the times."
        )


def _refuse_overlap(spans: pd.DataFrame, origin: str) -> None:
    """The spans are sorted by their start. Times worked out in a spreadsheet can differ in their last digit."""
    starts, ends = spans["start_s"].to_numpy()[1:], spans["end_s"].to_numpy()[:-1]
    for at in np.flatnonzero((starts < ends) & ~np.isclose(starts, ends, rtol=1e-14, atol=0))[:1]:
        pair = spans.iloc[at : at + 2]
        first, second = (f"{span.label!r} ({span.start_s:.10g} to {span.end_s:.10g} s)" for span in pair.itertuples())
        raise InputError(
            f"{origin}, {name_rows(pair.index)}: the spans {first} and {second} overlap. "
            "End one where the next starts or, if they are of different recordings, name these in a column source."
        )


def _middles(task: Labelling, origin: str) -> pd.Series:
    """The time that decides each hit's span."""
    times = task.hits.all.get("time_s", pd.Series(np.nan, task.hits.all.index))
    if times.isna().all():
        raise InputError(
            f"{origin} gives spans of time, but these hits have no times (time_s). Use --label or --labels."
        )
    if untimed := times.isna().sum():
        task.warnings.append(f"{untimed:,} of the hits have no time, so {origin} gives them no label.")
    # Segments are numbered after any stored hits.
    is_segment = np.arange(len(times)) >= len(times) - (task.hits.segments or 0)
    return times + is_segment * task.hits.recipe.segment.length_s / 2


def _warn_of_shared_spans(task: Labelling, clock: list[str], origin: str) -> None:
    hits = task.hits.all
    if "source" not in clock and (count := hits["source"].nunique()) > 1:
        task.warnings.append(f"{origin} has no column source, so its spans apply to all {count:,} sources alike.")
    if "section" not in clock and hits.groupby("source", observed=True)["section"].nunique().max() > 1:
        task.warnings.append(f"{origin} has no column section, so its spans apply to every section of a recording.")
