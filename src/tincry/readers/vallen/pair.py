"""Vallen's pair of SQLite files: hits and parametrics in .pridb, waveforms in .tradb."""

import sqlite3
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from tincry.core.data import Dataset, Source, Waveforms
from tincry.core.errors import InputError, WaveformsAbsent
from tincry.core.words import counted
from tincry.readers.format import Folder, Format, Request, cut_short, damaged
from tincry.readers.vallen import sqlite
from tincry.readers.vallen.records import TICK_S, TradbWaveforms, read_records, recordings_of, stream_channels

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

    hits: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=KEYS, dtype=float))
    parametrics: pd.DataFrame | None = None
    # When each section began, on the test's clock and by the calendar.
    starts_s: np.ndarray = field(default_factory=lambda: np.empty(0))
    dates: list[str] = field(default_factory=list)


def _read_primary(path: Path) -> _Primary:
    cut = sqlite.is_cut(path)
    dates = []
    with sqlite.connect(path) as connection:
        rows = sqlite.read_numbers(connection, "view_ae_data", [*KEYS, *LEVELS, *VALUES, *INPUTS], cut=cut)
        with suppress(sqlite3.DatabaseError):
            query = "SELECT Data FROM view_ae_markers WHERE SetType = ? ORDER BY SetID"
            dates = [str(date) for (date,) in connection.execute(query, (DATE,))]
    rows = rows.assign(**dict.fromkeys(set(KEYS) - set(rows), np.nan))
    sound = rows[["SetID", "SetType", "Time"]].notna().all(axis=1) & ((rows["SetType"] != HIT) | (rows["Chan"] >= 0))
    if cut:
        rows = rows[sound.cummin()]
    if (cut and rows.empty) or not (cut or sound.all()):
        raise damaged(path, "its table of hits cannot be read")
    starts = rows["SetType"] == DATE
    rows["section"] = (starts.cumsum() - 1).clip(lower=0)
    inputs = [name for name in INPUTS if name in rows and rows[name].fillna(0).any()]
    curves = rows.loc[rows["SetType"] == PARAMETRIC, ["section", "Time", *inputs]]
    parametrics = curves[["section"]].assign(time_s=curves["Time"], **_inputs_in_volts(curves))
    return _Primary(
        hits=rows[rows["SetType"] == HIT].drop(columns=list(set(INPUTS) - set(inputs)), errors="ignore"),
        parametrics=parametrics if inputs and len(parametrics) else None,
        starts_s=rows.loc[starts, "Time"].to_numpy(),
        dates=dates,
    )


def _inputs_in_volts(rows: pd.DataFrame) -> dict[str, pd.Series]:
    return {f"{name.lower()}_v": rows[name] * 1e-3 for name in INPUTS if name in rows and rows[name].notna().any()}


def _hit_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows of either file under tincry's names and units."""
    hits = rows[["section", "Chan", "SetID"]].astype("int64").set_axis(["section", "channel", "record"], axis=1)
    hits["time_s"] = rows["Time"]
    status = rows["Status"].fillna(0).astype("int64")
    for name, bits in FLAG_BITS.items():
        hits[name] = status & bits != 0
    stored = rows.dropna(axis=1, how="all")
    for column, name in LEVELS.items():
        if column in stored:
            hits[name] = _decibels(rows[column])
    for column, (name, factor) in VALUES.items():
        if column in stored:
            hits[name] = rows[column] * factor
    return hits.assign(**_inputs_in_volts(rows), hit_id=rows.index).reset_index(drop=True)


def _pair(hits: pd.DataFrame, records: pd.DataFrame) -> pd.DataFrame:
    """The records that belong to hits, indexed like `hits`.

    TRAI restarts within files, so the channel must agree too and the hit must fall within the record.
    """
    keys = hits.loc[hits["TRAI"] > 0, ["TRAI", "Chan", "Time"]].rename(columns={"Time": "hit_time"})
    pairs = keys.reset_index(names="hit").merge(records, on=["TRAI", "Chan"])
    lag_s = pairs["hit_time"] - pairs["Time"]
    pairs["Pretrigger"] += (lag_s * pairs["SampleRate"]).round()
    inside = (lag_s.abs() < TICK_S) | pairs["Pretrigger"].between(0, pairs["Samples"] - 1)
    nearest_first = pairs.loc[lag_s[inside].abs().sort_values(kind="stable").index]
    return nearest_first.drop_duplicates("hit").drop_duplicates("SetID").set_index("hit").sort_index()


def _waveforms(path: Path, records: pd.DataFrame) -> Waveforms:
    waveforms = Waveforms.in_store(
        TradbWaveforms(path),
        records.index.to_numpy(),
        address=records["SetID"].to_numpy(),
        n_samples=records["Samples"].to_numpy(),
        rate_hz=records["SampleRate"].to_numpy(),
        pretrigger=records["Pretrigger"].to_numpy(),
        full_scale_v=records["full_scale_v"].to_numpy(),
    )
    return replace(waveforms, index=waveforms.index.assign(record_threshold_db=_decibels(records["Thr"])))


def _decibels(microvolts: pd.Series) -> pd.Series:
    return 20 * np.log10(microvolts.where(microvolts > 0))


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
            if records.empty and hits.empty:
                raise damaged(tradb, "it ends before its first waveform")
            warnings.append(cut_short(request.shown(tradb), counted(len(records), "waveform")))
        records["section"] = np.searchsorted(np.sort(primary.starts_s[1:]), records["Time"], "right")
        if streams := stream_channels(records):
            pieces = records["Chan"].isin(streams)
            recordings = list(recordings_of(tradb, records[pieces], request.name))
            details["Stream"] = f"{counted(int(pieces.sum()), 'record')}, joined"
            if slices := int(hits["Chan"].isin(streams).sum()):
                warnings.append(
                    f"{request.shown()} is a continuous stream. Its {slices:,} stored hits are slices "
                    "cut by the clock, not bursts, so they are not counted as hits."
                )
            hits, records = hits[~hits["Chan"].isin(streams)], records[~pieces]
        if hits.empty:
            hits = paired = records
            details |= {HIT_TABLE: "empty"} if len(records) else {}
        else:
            paired = _pair(hits, records)
            if unpaired := len(records) - len(paired):
                warnings.append(
                    f"{request.shown(tradb)} has {counted(unpaired, 'waveform')} without a hit in "
                    f"{request.shown(pridb)}, left out."
                )
        waveforms = _waveforms(tradb, paired)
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
