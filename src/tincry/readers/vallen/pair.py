"""Vallen's pair of SQLite files: hits and parametrics in .pridb, waveforms in .tradb."""

import sqlite3
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from tincry.core.data import Dataset, Recording, Source, Waveforms
from tincry.core.errors import InputError, WaveformsAbsent
from tincry.core.rows import columns_of
from tincry.core.words import counted
from tincry.readers.format import Folder, Format, Request, cut_short, damaged
from tincry.readers.growing import Done, Pairing, appended, kept_curves, kept_of
from tincry.readers.vallen import sqlite
from tincry.readers.vallen.records import (
    RECORD_FIELDS,
    TICK_S,
    Origin,
    TradbWaveforms,
    full_scale_v,
    read_records,
    recordings_of,
    records_before,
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
    return _role_at(path, path.stat().st_mtime_ns, sqlite.change_marks(path))


@lru_cache(maxsize=256)
def _role_at(path: Path, modified: int, marks: tuple[int, ...]) -> str | None:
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


def _no_rows(names: list[str]) -> np.ndarray:
    return np.empty(0, [(name, float) for name in names])


@dataclass
class _Primary:
    """The content of a .pridb file, under Vallen's column names."""

    hits: np.ndarray = field(default_factory=lambda: _no_rows(FIELDS))
    curves: pd.DataFrame = field(default_factory=pd.DataFrame)
    # When each section began, on the test's clock and by the calendar.
    starts_s: np.ndarray = field(default_factory=lambda: np.empty(0))
    dates: list[str] = field(default_factory=list)
    # An input that is zero throughout was not connected.
    idle: list[str] = field(default_factory=INPUTS.copy)
    hit_count: int = 0
    _last: np.void | None = None

    def read_on(self, path: Path) -> None:
        cut = sqlite.is_cut(path)
        with sqlite.connect(path) as connection:
            rows = sqlite.read_numbers(connection, "view_ae_data", FIELDS, cut=cut, last=self._last)
            if (rows["SetType"] == DATE).any():
                with suppress(sqlite3.DatabaseError):
                    query = "SELECT Data FROM view_ae_markers WHERE SetType = ? ORDER BY SetID"
                    self.dates = [str(date) for (date,) in connection.execute(query, (DATE,))]
        sound = sqlite.are_known(rows, ["SetID", "SetType", "Time"]) & ((rows["SetType"] != HIT) | (rows["Chan"] >= 0))
        if cut:
            rows = rows[np.logical_and.accumulate(sound)]
        if (cut and not len(rows) and self._last is None) or not (cut or sound.all()):
            raise damaged(path, "its table of hits cannot be read")
        if len(rows):
            self._last = rows[-1].copy()
            self._add(rows)

    def _add(self, rows: np.ndarray) -> None:
        starts = rows["SetType"] == DATE
        rows["section"] = np.maximum(len(self.starts_s) + starts.cumsum() - 1, 0)
        self.starts_s = np.r_[self.starts_s, rows["Time"][starts]]
        self.idle = [name for name in self.idle if not (np.abs(rows[name]) > 0).any()]
        hits, curves = rows[rows["SetType"] == HIT], rows[rows["SetType"] == PARAMETRIC]
        self.hits, self.hit_count = np.concatenate([self.hits, hits]), self.hit_count + len(hits)
        if len(curves):
            keys = {"section": curves["section"].astype(np.int64), "time_s": curves["Time"]}
            self.curves = appended(self.curves, pd.DataFrame(keys | _inputs_in_volts(curves, [])))

    @property
    def parametrics(self) -> pd.DataFrame | None:
        if self.idle == INPUTS or self.curves.empty:
            return None
        idle = {_input_column(name) for name in self.idle}
        return columns_of(self.curves, [name for name in self.curves.columns if name not in idle])


def _is_stored(rows: np.ndarray, name: str) -> bool:
    return name in (rows.dtype.names or ()) and not np.isnan(rows[name]).all()


def _input_column(name: str) -> str:
    return f"{name.lower()}_v"


def _inputs_in_volts(rows: np.ndarray, idle: list[str]) -> dict[str, np.ndarray]:
    return {_input_column(name): rows[name] * 1e-3 for name in INPUTS if name not in idle and _is_stored(rows, name)}


def _hit_table(rows: np.ndarray, idle: list[str]) -> pd.DataFrame:
    """Rows of either file under tincry's names and units. A hit's position is its `hit_id`."""
    keys = {"section": "section", "channel": "Chan", "record": "SetID"}
    hits = {name: rows[column].astype(np.int64) for name, column in keys.items()} | {"time_s": rows["Time"].copy()}
    status = np.nan_to_num(rows["Status"]).astype(np.int64)
    hits |= {name: status & bits != 0 for name, bits in FLAG_BITS.items()}
    hits |= {name: _decibels(rows[column]) for column, name in LEVELS.items() if _is_stored(rows, column)}
    hits |= {name: rows[column] * factor for column, (name, factor) in VALUES.items() if _is_stored(rows, column)}
    return pd.DataFrame(hits | _inputs_in_volts(rows, idle) | {"hit_id": np.arange(len(rows))}, copy=False)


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


class _Pair:
    """A `Tail`."""

    def __init__(self) -> None:
        self._files: tuple[Path, ...] = ()
        self._primary, self._records = _Primary(), _no_rows(RECORD_FIELDS)
        self._last_record: np.void | None = None
        # The streams' records stay apart from those of bursts, as their pieces.
        self._pieces, self._origins = _no_rows(RECORD_FIELDS), dict[int, Origin]()
        self._recordings: tuple[Recording, ...] = ()
        # These count what was forgotten too.
        self._record_count = self._piece_count = self._slices = self._unpaired = 0

    def read(self, request: Request) -> Dataset:
        if self._files not in ((), request.files):
            raise damaged(request.origin, "one of its files has come or gone")
        self._files, files = request.files, {_role(path): path for path in request.files}
        pridb, tradb, primary = files.get(".pridb"), files.get(".tradb"), self._primary
        warnings = request.gain_not_used("a Vallen file already holds volts at the sensor")
        if pridb:
            primary.read_on(pridb)
            warnings += [cut_short(request.shown(pridb), counted(primary.hit_count, "hit"))] * sqlite.is_cut(pridb)
        for path in filter(sqlite.has_unread_log, request.files):
            warnings.append(
                f"{request.shown(path)} was not closed, and its last rows in {path.name}-wal were not read; "
                "open and close it once in Vallen's software."
            )
        hits, waveforms = primary.hits, None
        details = {"Started": ", ".join(primary.dates)} if primary.dates else {}
        if tradb:
            warnings += self._read_records(tradb, request)
            hits, records = primary.hits, self._records
            details |= {"Stream": f"{counted(self._piece_count, 'record')}, joined"} if self._piece_count else {}
            if not len(hits):
                hits, hit_ids, paired = records, np.arange(len(records)), records
                details |= {HIT_TABLE: "empty"} if len(records) else {}
            else:
                hit_ids, paired = _pair(hits, records)
                if unpaired := self._unpaired + len(records) - len(paired):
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
            hits=_hit_table(hits, primary.idle),
            waveforms=waveforms,
            recordings=self._recordings,
            parametrics=primary.parametrics,
            sources=(Source(request.name, FORMAT.name, request.files, details=details),),
            warnings=tuple(warnings),
        )

    def _read_records(self, tradb: Path, request: Request) -> list[str]:
        """Gives the warnings. A stream's records become recordings, and its stored hits go."""
        new, primary, warnings = read_records(tradb, self._last_record), self._primary, []
        self._last_record = new[-1].copy() if len(new) else self._last_record
        self._record_count += len(new)
        if sqlite.is_cut(tradb):
            if not self._record_count and not primary.hit_count:
                raise damaged(tradb, "it ends before its first waveform")
            warnings.append(cut_short(request.shown(tradb), counted(self._record_count, "waveform")))
        records = np.concatenate([self._records, new])
        streams = [*np.unique(self._pieces["Chan"]), *stream_channels(records)]
        if streams:
            is_piece, is_slice = (np.isin(each["Chan"], streams) for each in (records, primary.hits))
            self._piece_count, self._slices = (
                self._piece_count + int(is_piece.sum()),
                self._slices + int(is_slice.sum()),
            )
            self._pieces = np.concatenate([self._pieces, records[is_piece]])
            records, primary.hits = records[~is_piece], primary.hits[~is_slice]
        for each in (records, self._pieces):
            each["section"] = np.searchsorted(np.sort(primary.starts_s[1:]), each["Time"], "right")
        self._records = records
        self._recordings = tuple(recordings_of(tradb, self._pieces, request.name, self._origins))
        if self._slices:
            warnings.append(
                f"{request.shown()} is a continuous stream. Its {self._slices:,} stored hits are slices "
                "cut by the clock, not bursts, so they are not counted as hits."
            )
        return warnings

    def forget(self, done: Done) -> None:
        primary, hits, records = self._primary, self._primary.hits, self._records
        hit_ids, paired = _pair(hits, records)
        chosen = np.searchsorted(records["SetID"], paired["SetID"])
        kept = kept_of(Pairing(hits["Chan"], hits["SetID"], records["Chan"], hit_ids, chosen), done)
        addresses, self._origins = records_before(self._recordings, done.samples)
        self._pieces = self._pieces[~np.isin(self._pieces["SetID"], addresses)]
        primary.curves = kept_curves(primary.curves, done, np.r_[hits["Time"][kept.waiting], self._pieces["Time"]])
        primary.hits, self._records = hits[kept.hits], records[kept.waveforms]
        self._unpaired += kept.unpaired


FORMAT = Format("Vallen", tuple(TABLES), _recognise, lambda request: _Pair().read(request), _parts, tail=_Pair)
