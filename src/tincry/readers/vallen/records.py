"""The records of a Vallen .tradb file: bursts, or the pieces of a continuous stream."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from tincry.core.data import Recording
from tincry.readers.format import damaged, faults_of
from tincry.readers.vallen import sqlite

REQUIRED = ["SetID", "Time", "Chan", "Pretrigger", "SampleRate", "Samples", "TR_mV"]
RECORD_FIELDS = [*REQUIRED, "TRAI", "Status", "Thr", "section"]
# Vallen's clocks count in these steps.
TICK_S = 1e-7
FULL_SCALE_COUNTS = 2**15
# Values of DataFormat.
PLAIN, FLAC = 0, 2


def read_records(path: Path, last: np.void | None = None) -> np.ndarray:
    """A row for each record after the `last`, without its samples. Its `section` is left to be filled in."""
    cut = sqlite.is_cut(path)
    with sqlite.connect(path) as connection:
        records = sqlite.read_numbers(connection, "view_tr_data", RECORD_FIELDS, cut=cut, last=last)
        sound = sqlite.are_known(records, REQUIRED) & (records["SampleRate"] > 0)
        if cut:
            records = records[np.logical_and.accumulate(sound)]
            # The samples of the last record that can be listed may reach over the cut.
            while len(records) and not _can_read(connection, int(records["SetID"][-1])):
                records = records[:-1]
            records = records[:-1]
        elif not sound.all():
            raise ValueError("a waveform has no time, rate or scale")
    return records[records["Samples"] > 0]


def full_scale_v(records: np.ndarray) -> np.ndarray:
    return records["TR_mV"] * 1e-3 * FULL_SCALE_COUNTS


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
        query = (
            "SELECT SetID, Data, DataFormat, TR_mV FROM view_tr_data WHERE SetID IN (SELECT value FROM json_each(?))"
        )
        with (
            sqlite.connect(self.path) as connection,
            faults_of(self.path, RuntimeError, TypeError, MemoryError),
        ):
            rows = connection.execute(query, (json.dumps(addresses.tolist()),))
            found = {set_id: _volts(*record) for set_id, *record in rows}
        for address, length in zip(addresses.tolist(), lengths.tolist(), strict=True):
            if address not in found or found[address].shape != (length,):
                raise damaged(self.path, f"waveform {address} is not as long as it says")
        return [found[address] for address in addresses.tolist()]


def _volts(blob: bytes, data_format: int, step_mv: float) -> np.ndarray:
    counts = None
    if data_format == PLAIN:
        counts = np.frombuffer(blob, "<i2")
    elif data_format == FLAC and isinstance(blob, bytes):
        from tincry.readers.vallen.flac import decoded

        counts = decoded(blob)
    if counts is None:
        from vallenae.io.compression import decode_data_blob

        counts = decode_data_blob(blob, data_format, step_mv, raw=True)
    return np.multiply(counts, 1e-3 * step_mv, dtype=np.float32)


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


def _by_channel(records: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each channel's records in the order of their times."""
    for channel in np.unique(records["Chan"]):
        rows = records[records["Chan"] == channel]
        yield int(channel), rows[np.argsort(rows["Time"], kind="stable")]


def stream_channels(records: np.ndarray) -> list[int]:
    """Channels recorded by the clock: no record has a pre-trigger, and most begin where another ends."""
    untriggered = records[~np.isin(records["Chan"], records["Chan"][records["Pretrigger"] != 0])]
    return [channel for channel, rows in _by_channel(untriggered) if _follows(rows).sum() >= len(rows) / 2]


def _follows(rows: np.ndarray) -> np.ndarray:
    """Whether each record but the first begins where the one before it ends, with the same settings."""
    before, rows = rows[:-1], rows[1:]
    gap_s = rows["Time"] - before["Time"] - before["Samples"] / before["SampleRate"]
    alike = (rows["SampleRate"] == before["SampleRate"]) & (rows["TR_mV"] == before["TR_mV"])
    return alike & (np.abs(gap_s) < np.maximum(0.5 / rows["SampleRate"], 1.01 * TICK_S))


class Origin(NamedTuple):
    """Of the stretch that a channel's first record belongs to: its start, and its samples that were forgotten."""

    start_s: float
    first_sample: int
    forgotten: int


def recordings_of(path: Path, records: np.ndarray, source: str, origins: Mapping[int, Origin]) -> Iterator[Recording]:
    """A recording for each unbroken stretch of each channel."""
    for channel, rows in _by_channel(records):
        origin = origins.get(channel, Origin(float(rows["Time"][0]), 0, 0))
        first_sample = origin.first_sample
        stretches = np.split(rows, np.flatnonzero(~_follows(rows) | (np.diff(rows["section"]) != 0)) + 1)
        for number, stretch in enumerate(stretches):
            edges = np.r_[0 if number else origin.forgotten, stretch["Samples"].astype(np.int64)].cumsum()
            first = stretch[0]
            yield Recording(
                source,
                TradbSignal(TradbWaveforms(path), stretch["SetID"].astype(np.int64), edges),
                rate_hz=float(first["SampleRate"]),
                n_samples=int(edges[-1]),
                channels=(channel,),
                start_s=float(first["Time"]) if number else origin.start_s,
                section=int(first["section"]),
                first_sample=first_sample,
                full_scale_v=float(full_scale_v(first)),
            )
            first_sample += int(edges[-1])


def records_before(recordings: Sequence[Recording], samples: Mapping[int, int]) -> tuple[list[int], dict[int, Origin]]:
    """The addresses of the records that end before each channel's sample, and the origins of those that follow."""
    addresses, origins = [], dict[int, Origin]()
    for each in recordings:
        signal, [channel] = cast(TradbSignal, each.store), each.channels
        count = np.searchsorted(each.first_sample + signal.edges[1:], samples.get(channel, 0))
        addresses += signal.addresses[:count].tolist()
        if count < len(signal.addresses):
            origins.setdefault(channel, Origin(each.start_s, each.first_sample, int(signal.edges[count])))
    return addresses, origins
