"""Names and values in the hit table that several steps must agree on."""

import re
import unicodedata
from collections.abc import Iterator
from enum import StrEnum
from typing import Any, cast

import numpy as np
import pandas as pd

from tincry.core.rows import as_slice, columns_of

# Times compare only within one section of one source.
CLOCK = ["source", "section"]
XYZ = ["x_m", "y_m", "z_m"]
# Of the table `projection`.
COMPONENTS = ["pc1", "pc2", "pc3"]
PLACE_COLUMNS = ["location", "zone", *XYZ, "error_m", "residual_s"]
ROUGH_COLUMNS = ["rough_by", "rough_x_m", "rough_y_m", "rough_z_m", "rough_error_m"]
# A run has these only if some event does.
FURTHER_PLACE_COLUMNS = [*ROUGH_COLUMNS, "family"]
SOURCE_LEVELS = ["source_amplitude_db", "source_energy_aj"]
MOST_CLASSES = 50
# Fewer values than this are fetched from a long column of text one by one, which spares Arrow a copy of it.
_MANY_RUNS = 1000
# In `label_origin`: whether a label was set on the hit, or came with the name of its cluster.
ON_HIT, FROM_CLUSTER = "hit", "cluster"


class LeftOut(StrEnum):
    """The values of `left_out`. Runs store them, so they stay as they are."""

    PULSE = "sensor-test pulse"
    OUTSIDE_SPAN = "outside the specimen's time span"
    EXCLUDED = "of an excluded specimen"
    FILTERED = "removed by the filter"
    GUARDED = "heard by a guard"
    UNDETECTED = "not detected again"
    SILENT = "silent waveform"
    NO_WAVEFORM = "no waveform"
    NO_FEATURES = "lacks the features"
    NOT_FOR_THE_MODEL = "lacks the model's features"
    TOO_FEW = "too few to cluster"
    NOISE = "noise to the clusterer"
    NO_LABEL = "no label"
    NO_GROUP = "no group"
    NOT_DRAWN = "not among the 200,000 drawn for training"


INPUT = re.compile(r"(pa(?:ra)?\d+)(_v)?")


def floats(table: pd.DataFrame, column: str, rows: np.ndarray | None = None) -> np.ndarray:
    """A column as floats, with NaN for whatever is missing or infinite, the whole column included.

    A user's text under the name of a quantity, such as the `strain` of a plant, is no such column.
    With the positions of some `rows`, no others are looked at.
    """
    if column not in table or isinstance((own := table[column]).dtype, pd.StringDtype):
        return np.broadcast_to(np.nan, len(table if rows is None else rows))
    if rows is not None:
        own = pd.Series(own.array[as_slice(rows)], copy=False)
    values = own.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values


def without_gaps(values: np.ndarray) -> np.ndarray:
    """With 0 for NaN. They are copied only if there is one."""
    return np.where(gaps, 0, values) if (gaps := np.isnan(values)).any() else values


def flags(table: pd.DataFrame, column: str, missing: bool = False) -> np.ndarray:
    """A column of True and False, with `missing` for whatever is, the whole column included."""
    if column not in table:
        return np.full(len(table), missing)
    return table[column].to_numpy(bool) if table[column].dtype == bool else table[column].fillna(missing).to_numpy(bool)


def event_ids(hits: pd.DataFrame) -> pd.Series:
    """All missing, where there is no such column."""
    if "event_id" in hits:
        return hits["event_id"].astype("Int64")
    return pd.Series(
        pd.arrays.IntegerArray(np.zeros(len(hits), np.int64), np.ones(len(hits), bool)), hits.index, copy=False
    )


def loading_column(table: pd.DataFrame) -> str:
    """The load, or the stress where a specimen has only that."""
    has_load, has_stress = (name in table and table[name].notna().any() for name in ("load_n", "stress_pa"))
    return "stress_pa" if has_stress and not has_load else "load_n"


def in_one_spelling(labels: pd.Series, noun: str) -> tuple[pd.Series, list[str]]:
    """Labels that differ only in letter case or spacing take their commonest spelling. With a warning for each."""
    alike: dict[str, list[str]] = {}
    for spelling in labels.value_counts(sort=False).sort_values(ascending=False, kind="stable").index:
        alike.setdefault(" ".join(unicodedata.normalize("NFC", spelling).casefold().split()), []).append(spelling)
    notes = [
        f"The label {commonest!r} is also spelt {', '.join(map(repr, others))}. They count as one {noun}."
        for commonest, *others in alike.values()
        if others
    ]
    return labels.map({each: spellings[0] for spellings in alike.values() for each in spellings}), notes


def median(values: np.ndarray) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known, overwrite_input=True)) if len(known) else np.nan


def rows_by_source(table: pd.DataFrame) -> dict[str, np.ndarray]:
    return {source: rows for (source, _), rows in rows_by_clock(columns_of(table, ["source"])).items()}


def rows_by_clock(table: pd.DataFrame) -> dict[tuple[str, int], np.ndarray]:
    """The positions of each source and section. Its rows nearly always stand together, so their ends are sought."""
    if table.empty:
        return {}
    sources = table["source"].array
    sections = table["section"].fillna(0).to_numpy(np.int64) if "section" in table else np.zeros(len(table), np.int64)
    firsts = np.r_[
        0, np.flatnonzero(np.asarray(sources[1:] != sources[:-1], bool) | (sections[1:] != sections[:-1])) + 1
    ]
    names = [sources[first] for first in firsts] if len(firsts) < _MANY_RUNS else sources[firsts]
    runs = pd.DataFrame({"source": names, "section": sections[firsts]}).groupby(CLOCK, observed=True).indices
    ends, found = np.r_[firsts[1:], len(table)], {}
    for (source, section), own in sorted(cast(dict[tuple[str, int], np.ndarray], runs).items()):
        found[str(source), int(section)] = _ranges(firsts[own], ends[own])
    return found


def _ranges(starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """
    >>> _ranges(np.array([0, 7]), np.array([2, 10])).tolist()
    [0, 1, 7, 8, 9]
    """
    if len(starts) == 1:
        return np.arange(starts[0], stops[0])
    ends = np.cumsum(stops - starts)
    return np.arange(ends[-1]) + np.repeat(stops - ends, stops - starts)


def tally(values: pd.Series) -> dict[str, int]:
    """How often each value stands there, the commonest first."""
    return {str(value): times for value, times in values.value_counts().items()}


def first_marked(marks: pd.Series) -> int:
    """The index of the first that is true, or of the greatest."""
    return int(marks.index[int(marks.argmax())])


def records(table: pd.DataFrame) -> Iterator[Any]:
    """The rows, with the columns as attributes."""
    return table.itertuples()
