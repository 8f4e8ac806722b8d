"""The columns that users bring, in a table or beside their waveforms, checked as hits."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tincry.core.data import Dataset
from tincry.core.errors import InputError
from tincry.core.rows import is_rising

FLAGS = ("saturated", "truncated", "pulser")
WHOLE_NUMBERS = ("section", "channel", "record")
MEASUREMENTS = (
    "amplitude_db",
    "threshold_db",
    "rise_time_s",
    "duration_s",
    "counts",
    "counts_to_peak",
    "energy_aj",
    "signal_strength_vs",
    "average_frequency_hz",
    "initiation_frequency_hz",
    "reverberation_frequency_hz",
    "centroid_frequency_hz",
    "peak_frequency_hz",
    "noise_rms_v",
    "asl_db",
    "mistras_energy",
)


def by_source(dataset: Dataset) -> list[Dataset]:
    """A dataset for each source that a hit table names."""
    [source], hits, parts = dataset.sources, dataset.hits, [dataset]
    if len(hits) and "source" in hits:
        groups = hits.drop(columns="source").groupby(hits["source"].astype("str").fillna(source.name))
        parts = [replace(dataset, hits=rows, sources=(replace(source, name=str(name)),)) for name, rows in groups]
    for part in parts:
        if len(part.hits) and not part.waveforms and _repeats_a_record(part.hits):
            raise InputError(f"{source.name}: two hits share a channel and a record. Rename the column 'record'.")
    return parts


def _repeats_a_record(hits: pd.DataFrame) -> bool:
    is_counted = is_rising(hits["record"].to_numpy(), strictly=True)
    return not is_counted and bool(hits.duplicated(["channel", "record"]).any())


def as_hits(columns: pd.DataFrame, origin: str) -> pd.DataFrame:
    """A user's columns as hits in the same order, with the columns that tincry relies on checked."""
    hits = columns.reset_index(drop=True)
    for name in hits:
        if name in FLAGS:
            hits[name] = _numbers(hits[name], origin).fillna(0).astype(bool)
        elif name in WHOLE_NUMBERS:
            hits[name] = _whole_numbers(hits[name], origin)
        elif name == "time_s" or name in MEASUREMENTS:
            hits[name] = _numbers(hits[name], origin)
        elif name == "event_id":
            hits[name] = _event_numbers(hits[name])
    positions = pd.Series(np.arange(len(hits)), copy=False)
    within = hits.groupby("source", dropna=False).cumcount() if "source" in hits else positions
    return hits.assign(hit_id=positions, channel=hits.get("channel", 1), record=hits.get("record", within))


def _numbers(column: pd.Series, origin: str) -> pd.Series:
    try:
        if column.dtype.kind in "mM":
            raise ValueError("it holds dates or time spans")
        numbers = column.astype("float64")
        if np.isinf(numbers.to_numpy()).any():
            raise ValueError("some are infinite")
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{origin}: the column {column.name!r} must hold numbers ({error}). Correct it or rename it."
        ) from None
    return numbers


def _whole_numbers(column: pd.Series, origin: str) -> pd.Series:
    if column.dtype.kind == "i" and not column.hasnans:
        return column.astype("int64")
    numbers = _numbers(column, origin)
    if (numbers != np.floor(numbers)).any():
        raise InputError(f"{origin}: the column {column.name!r} must hold whole numbers. Correct it or rename it.")
    return numbers.astype("int64")


def _event_numbers(column: pd.Series) -> pd.Series:
    """Names become numbers. A negative or missing number means no event."""
    if column.dtype.kind not in "iuf" or (column.dropna() % 1 != 0).any():
        column = pd.Series(pd.factorize(column)[0])
    numbers = column.astype("Int64")
    return numbers.mask(numbers < 0)
