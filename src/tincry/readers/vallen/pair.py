"""Vallen's pair of SQLite files: hits and parametrics in .pridb, waveforms in .tradb."""

import sqlite3
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from tincry.core.data import Dataset, Source, Waveforms
from tincry.core.errors import InputError, WaveformsAbsent
from tincry.core.words import counted
from tincry.readers.format import Folder, Format, Request, cut_short, damaged
from tincry.readers.vallen import sqlite
from tincry.readers.vallen.records import (
    TICK_S,
    TradbWaveforms,
    full_scale_v,
    read_records,
    recordings_of,
    stream_channels,
)

TABLES = {".pridb": "ae_data", ".tradb": "tr_data"}
HIT_TABLE = "Hit table"
# Values of SetType. A date is written whenever recording starts.
PARAMETRIC, HIT, DATE = 1, 2, 5
# Bits of Status, as in vallenae's HitFlags.
FLAG_BITS = {"saturated": 1 << 4, "truncated": 1 << 0, "pulser": 1 << 6 | 1 << 11}
# Columns in microvolts that become decibels, and those that need a factor. One eu is one aJ.
LEVELS = {"Amp": "amplitude_db", "Thr": "threshold_db"}
VALUES = {
    "RiseT": ("rise_time_s", 1e-6),
    "Dur": ("duration_s", 1e-6),
    "Counts": ("counts", 1),
    "Eny": ("energy_aj", 1),
    "SS": ("signal_strength_vs", 1e-9),
    "RMS": ("noise_rms_v", 1e-6),
}
# In millivolts.
INPUTS = [f"PA{number}" for number in range(8)]
KEYS = ["SetID", "SetType", "Time", "Chan", "Status", "TRAI"]
# Rows are NumPy's structured arrays, since pandas takes longer over each step than a test takes to read.
FIELDS = [*KEYS, *LEVELS, *VALUES, *INPUTS, "section"]


def _role(path: Path) -> str | None:
    """Which file of a pair this is. Only a database too damaged to tell goes by its name."""
    try:
        with sqlite.connect(path) as connection:
            if roles := [role for role, table in TABLES.items() if sqlite.columns_of(connection, table)]:
                return roles[0]
            if not sqlite.is_cut(path):
                return None
    except InputError:
        pass
    return path.suffix.lower() if path.suffix.lower() in TABLES else None


def _recognise(path: Path, head: bytes) -> bool:
    return head.startswith(sqlite.MAGIC) and _role(path) is not None


def _parts(path: Path, folder: Folder) -> tuple[Path, ...]:
    role = _role(path)
    other = ".tradb" if role == ".pridb" else ".pridb"
    partners = [
        each
        for each in folder.starting_with(path.stem + other)
        if each.stem.lower() == path.stem.lower() and each != path and each.stat().st_size and _role(each) == other
    ]
    pair = (path, *sorted(partners, key=lambda each: each.stem != path.stem)[:1])
    return pair if role == ".pridb" else pair[::-1]


@dataclass
class _Primary:
    """The content of a .pridb file, under Vallen's column names."""

    hits: np.ndarray = field(default_factory=lambda: np.empty(0, [(name, float) for name in FIELDS]))
    parametrics: pd.DataFrame | None = None
    # When each section began, on the test's clock and by the calendar.
    starts_s: np.ndarray = field(default_factory=lambda: np.empty(0))
    dates: list[str] = field(default_factory=list)


def _read_primary(path: Path) -> _Primary:
    cut = sqlite.is_cut(path)
    dates = []
    with sqlite.connect(path) as connection:
        rows = sqlite.read_numbers(connection, "view_ae_data", FIELDS, cut=cut)
        with suppress(sqlite3.DatabaseError):
            query = "SELECT Data FROM view_ae_markers WHERE SetType = ? ORDER BY SetID"
            dates = [str(date) for (date,) in connection.execute(query, (DATE,))]
    sound = sqlite.are_known(rows, ["SetID", "SetType", "Time"]) & ((rows["SetType"] != HIT) | (rows["Chan"] >= 0))
    if cut:
        rows = rows[np.logical_and.accumulate(sound)]
    if (cut and not len(rows)) or not (cut or sound.all()):
        raise damaged(path, "its table of hits cannot be read")
    starts = rows["SetType"] == DATE
    rows["section"] = np.maximum(starts.cumsum() - 1, 0)
    # An input that is zero throughout was not connected.
    idle = [name for name in INPUTS if not (np.abs(rows[name]) > 0).any()]
    for name in idle:
        rows[name] = np.nan
    curves, parametrics = rows[rows["SetType"] == PARAMETRIC], None
    if idle != INPUTS and len(curves):
        keys = {"section": curves["section"].astype(np.int64), "time_s": curves["Time"]}
        parametrics = pd.DataFrame(keys | _inputs_in_volts(curves))
    return _Primary(rows[rows["SetType"] == HIT], parametrics, rows["Time"][starts], dates)


def _is_stored(rows: np.ndarray, name: str) -> bool:
    return name in (rows.dtype.names or ()) and not np.isnan(rows[name]).all()


def _inputs_in_volts(rows: np.ndarray) -> dict[str, np.ndarray]:
    return {f"{name.lower()}_v": rows[name] * 1e-3 for name in INPUTS if _is_stored(rows, name)}


def _hit_table(rows: np.ndarray) -> pd.DataFrame:
    """Rows of either file under tincry's names and units. A hit's position is its `hit_id`."""
    keys = {"section": "section", "channel": "Chan", "record": "SetID"}
    hits = {name: rows[column].astype(np.int64) for name, column in keys.items()} | {"time_s": rows["Time"]}
    status = np.nan_to_num(rows["Status"]).astype(np.int64)
    hits |= {name: status & bits != 0 for name, bits in FLAG_BITS.items()}
    hits |= {name: _decibels(rows[column]) for column, name in LEVELS.items() if _is_stored(rows, column)}
    hits |= {name: rows[column] * factor for column, (name, factor) in VALUES.items() if _is_stored(rows, column)}
    return pd.DataFrame(hits | _inputs_in_volts(rows) | {"hit_id": np.arange(len(rows))})


def _pair(hits: np.ndarray, records: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the hits that have a record, rising, and those records with pre-triggers up to their hits.

    TRAI restarts within files, so the channel must agree too and the hit must fall within the record.
    """
    hit_ids, chosen = _alike(hits, records)
    pairs = records[chosen]
    lag_s = hits["Time"][hit_ids] - pairs["Time"]
    pairs["Pretrigger"] += (lag_s * pairs["SampleRate"]).round()
    inside = (np.abs(lag_s) < TICK_S) | ((pairs["Pretrigger"] >= 0) & (pairs["Pretrigger"] <= pairs["Samples"] - 1))
    nearest_first = np.flatnonzero(inside)[np.argsort(np.abs(lag_s[inside]), kind="stable")]
    for owners in (hit_ids, pairs["SetID"]):
        nearest_first = nearest_first[np.sort(np.unique(owners[nearest_first], return_index=True)[1])]
    kept = np.sort(nearest_first)
    return hit_ids[kept], pairs[kept]


def _alike(hits: np.ndarray, records: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of every hit and record that share their TRAI and channel, in the order of the hits."""
    hit_ids = np.flatnonzero(hits["TRAI"] > 0)
    # Complex numbers sort by one part and then by the other.
    own, recorded = (rows["TRAI"] + 1j * rows["Chan"] for rows in (hits, records))
    order = np.argsort(recorded, kind="stable")
    firsts, ends = (recorded[order].searchsorted(own[hit_ids], side) for side in ("left", "right"))
    counts = ends - firsts
    return hit_ids.repeat(counts), order[(ends - counts.cumsum()).repeat(counts) + np.arange(counts.sum())]


def _waveforms(path: Path, hit_ids: np.ndarray, records: np.ndarray) -> Waveforms:
    waveforms = Waveforms.in_store(
        TradbWaveforms(path),
        hit_ids,
        address=records["SetID"],
        n_samples=records["Samples"],
        rate_hz=records["SampleRate"],
        pretrigger=records["Pretrigger"],
        full_scale_v=full_scale_v(records),
    )
    waveforms.index["record_threshold_db"] = _decibels(records["Thr"])
    return waveforms


def _decibels(microvolts: np.ndarray) -> np.ndarray:
    return 20 * np.log10(np.where(microvolts > 0, microvolts, np.nan))


def _read(request: Request) -> Dataset:
    files = {_role(path): path for path in request.files}
    pridb, tradb = files.get(".pridb"), files.get(".tradb")
    primary = _read_primary(pridb) if pridb else _Primary()
    hits, waveforms, recordings = primary.hits, None, []
    details = {"Started": ", ".join(primary.dates)} if primary.dates else {}
    warnings = request.gain_not_used("a Vallen file already holds volts at the sensor")
    if pridb and sqlite.is_cut(pridb):
        warnings.append(cut_short(request.shown(pridb), counted(len(hits), "hit")))
    for path in filter(sqlite.has_unread_log, request.files):
        warnings.append(
            f"{request.shown(path)} was not closed, and its last rows in {path.name}-wal were not read; "
            "open and close it once in Vallen's software."
        )

    if tradb:
        records = read_records(tradb)
        if sqlite.is_cut(tradb):
            if not len(records) and not len(hits):
                raise damaged(tradb, "it ends before its first waveform")
            warnings.append(cut_short(request.shown(tradb), counted(len(records), "waveform")))
        records["section"] = np.searchsorted(np.sort(primary.starts_s[1:]), records["Time"], "right")
        if streams := stream_channels(records):
            pieces = np.isin(records["Chan"], streams)
            recordings = list(recordings_of(tradb, records[pieces], request.name))
            details["Stream"] = f"{counted(int(pieces.sum()), 'record')}, joined"
            if slices := int(np.isin(hits["Chan"], streams).sum()):
                warnings.append(
                    f"{request.shown()} is a continuous stream. Its {slices:,} stored hits are slices "
                    "cut by the clock, not bursts, so they are not counted as hits."
                )
            hits, records = hits[~np.isin(hits["Chan"], streams)], records[~pieces]
        if not len(hits):
            hits, hit_ids, paired = records, np.arange(len(records)), records
            details |= {HIT_TABLE: "empty"} if len(records) else {}
        else:
            hit_ids, paired = _pair(hits, records)
            if unpaired := len(records) - len(paired):
                warnings.append(
                    f"{request.shown(tradb)} has {counted(unpaired, 'waveform')} without a hit in "
                    f"{request.shown(pridb)}, left out."
                )
        waveforms = _waveforms(tradb, hit_ids, paired)
    elif (hits["TRAI"] > 0).any():
        lacks = "has no readable .tradb file beside it"
        warnings.append(WaveformsAbsent(f"{request.shown()} {lacks}, so its hits have no waveforms."))
    if not pridb:
        details[HIT_TABLE] = "none, as no .pridb file lies beside it"

    return Dataset(
        hits=_hit_table(hits),
        waveforms=waveforms,
        recordings=tuple(recordings),
        parametrics=primary.parametrics,
        sources=(Source(request.name, FORMAT.name, request.files, details=details),),
        warnings=tuple(warnings),
    )


FORMAT = Format("Vallen", tuple(TABLES), _recognise, _read, _parts)
