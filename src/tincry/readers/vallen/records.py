"""The records of a Vallen .tradb file: bursts, or the pieces of a continuous stream."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tincry.core.data import Recording
from tincry.readers.format import damaged, faults_of
from tincry.readers.vallen import sqlite

REQUIRED = ["SetID", "Time", "Chan", "Pretrigger", "SampleRate", "Samples", "TR_mV"]
# Vallen's clocks count in these steps.
TICK_S = 1e-7
FULL_SCALE_COUNTS = 2**15


def read_records(path: Path) -> pd.DataFrame:
    """A row for each record, without its samples."""
    cut = sqlite.is_cut(path)
    with sqlite.connect(path) as connection:
        columns = [*REQUIRED, "TRAI", "Status", "Thr"]
        records = sqlite.read_numbers(connection, "view_tr_data", columns, cut=cut).reindex(columns=columns)
        sound = records[REQUIRED].notna().all(axis=1) & (records["SampleRate"] > 0)
        if cut:
            records = records[sound.cummin()]
            # The samples of the last record that can be listed may reach over the cut.
            while len(records) and not _can_read(connection, int(records["SetID"].iloc[-1])):
                records = records.iloc[:-1]
            records = records.iloc[:-1]
        elif not sound.all():
            raise ValueError("a waveform has no time, rate or scale")
    records = records[records["Samples"] > 0]
    return records.assign(full_scale_v=records["TR_mV"] * 1e-3 * FULL_SCALE_COUNTS)


def _can_read(connection: sqlite3.Connection, set_id: int) -> bool:
    try:
        return bool(connection.execute("SELECT Data FROM tr_data WHERE SetID = ?", (set_id,)).fetchone())
    except sqlite3.DatabaseError:
        return False


@dataclass(frozen=True)
class TradbWaveforms:
    """Addresses are values of `SetID`."""

    path: Path

    def read(self, addresses: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
        from vallenae.io.compression import decode_data_blob

        query = (
            "SELECT SetID, Data, DataFormat, TR_mV FROM view_tr_data WHERE SetID IN (SELECT value FROM json_each(?))"
        )
        with (
            sqlite.connect(self.path) as connection,
            faults_of(self.path, RuntimeError, TypeError, MemoryError),
        ):
            rows = connection.execute(query, (json.dumps(addresses.tolist()),))
            found = {set_id: decode_data_blob(*record) for set_id, *record in rows}
        for address, length in zip(addresses, lengths, strict=True):
            if address not in found or found[address].shape != (length,):
                raise damaged(self.path, f"waveform {address} is not as long as it says")
        return [found[address] for address in addresses]


@dataclass(frozen=True, eq=False)
class TradbSignal:
    """Records that follow each other without a gap. Record `i` holds samples `edges[i]` to `edges[i + 1]`."""

    records: TradbWaveforms
    addresses: np.ndarray
    edges: np.ndarray

    def read(self, column: int, start: int, stop: int) -> np.ndarray:
        first, last = np.searchsorted(self.edges, start, "right") - 1, np.searchsorted(self.edges, stop)
        pieces = self.records.read(self.addresses[first:last], np.diff(self.edges[first : last + 1]))
        return np.concatenate(pieces)[start - self.edges[first] : stop - self.edges[first]]


def stream_channels(records: pd.DataFrame) -> list[int]:
    """Channels recorded by the clock: no record has a pre-trigger, and most begin where another ends."""
    return [
        int(rows["Chan"].iloc[0])
        for _, rows in records.groupby("Chan")
        if (rows["Pretrigger"] == 0).all() and _follows(rows.sort_values("Time")).sum() >= len(rows) / 2
    ]


def _follows(rows: pd.DataFrame) -> pd.Series:
    """Whether each record begins where the one before it ends, with the same settings."""
    before = rows.shift()
    gap_s = rows["Time"] - before["Time"] - before["Samples"] / before["SampleRate"]
    alike = (rows[["SampleRate", "TR_mV"]] == before[["SampleRate", "TR_mV"]]).all(axis=1)
    return alike & (gap_s.abs() < np.maximum(0.5 / rows["SampleRate"], 1.01 * TICK_S))


def recordings_of(path: Path, records: pd.DataFrame, source: str) -> Iterator[Recording]:
    """A recording for each unbroken stretch of each channel. `records` has a `section` column."""
    for _, unsorted in records.groupby("Chan"):
        rows = unsorted.sort_values(["section", "Time"])
        first_sample = 0
        for _, stretch in rows.groupby((~_follows(rows) | (rows["section"].diff() != 0)).cumsum()):
            edges = np.concatenate([[0], stretch["Samples"].to_numpy(np.int64).cumsum()])
            first = stretch.iloc[0]
            yield Recording(
                source,
                TradbSignal(TradbWaveforms(path), stretch["SetID"].to_numpy(np.int64), edges),
                rate_hz=float(first["SampleRate"]),
                n_samples=int(edges[-1]),
                channels=(int(first["Chan"]),),
                start_s=float(first["Time"]),
                section=int(first["section"]),
                first_sample=first_sample,
                full_scale_v=float(first["full_scale_v"]),
            )
            first_sample += int(edges[-1])
