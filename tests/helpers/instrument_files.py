"""Small Vallen and Mistras files for tests."""

import io
import sqlite3
import struct
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import soundfile

RATE_HZ = 2_000_000
PRETRIGGER = 100


@dataclass
class Hit:
    """`volts` is at the sensor. The stored values are worked out from it."""

    time_s: float
    channel: int
    volts: np.ndarray
    has_waveform: bool = True
    status: int = 0
    pretrigger: int = PRETRIGGER

    @property
    def peak_v(self):
        return float(np.abs(self.volts).max())

    @property
    def duration_s(self):
        return (len(self.volts) - self.pretrigger - 1) / RATE_HZ

    @property
    def rise_time_s(self):
        return max(int(np.abs(self.volts).argmax()) - self.pretrigger, 0) / RATE_HZ

    @property
    def energy_aj(self):
        return float(np.sum(self.volts[self.pretrigger :] ** 2)) / RATE_HZ * 1e14


def some_hits(count=12, seed=0, start_s=1.0, samples=512):
    """Decaying bursts of 1 to 20 mV on two channels."""
    rng = np.random.default_rng(seed)
    after = np.maximum(np.arange(samples) - PRETRIGGER, 0) / RATE_HZ
    hits = []
    for number in range(count):
        burst = np.exp(-after / 40e-6) * np.sin(2 * np.pi * rng.uniform(1e5, 4e5) * after)
        hits.append(Hit(start_s + number / 4, 1 + number % 2, rng.uniform(1e-3, 2e-2) * burst))
    return hits


# Vallen

VALLEN_STEP_V = 3e-6
PRIDB = """
CREATE TABLE ae_data (SetID INTEGER PRIMARY KEY, SetType INT, Time INT, Chan INT, Status INT, Thr REAL,
    Amp REAL, RiseT REAL, Dur REAL, Eny REAL, SS REAL, RMS REAL, Counts INT, TRAI INT, PA0 REAL, PA1 REAL);
CREATE TABLE ae_markers (SetID INT, Data TEXT);
CREATE VIEW view_ae_data AS SELECT SetID, SetType, Time * 1E-7 AS Time, Chan, Status, Thr, Amp, RiseT, Dur,
    Eny, SS, RMS, Counts, TRAI, PA0, PA1 FROM ae_data;
CREATE VIEW view_ae_markers AS SELECT m.*, SetType FROM ae_markers m JOIN ae_data USING (SetID);
"""
TRADB = f"""
CREATE TABLE tr_data (SetID INTEGER PRIMARY KEY, Time INT, TRAI INT, Status INT, Chan INT, Pretrigger INT,
    SampleRate INT, Samples INT, DataFormat INT, Data BLOB);
CREATE VIEW view_tr_data AS SELECT SetID, Time * 1E-7 AS Time, TRAI, Status, Chan, Pretrigger, 100.0 AS Thr,
    SampleRate, Samples, DataFormat, {VALLEN_STEP_V * 1e3} AS TR_mV, Data FROM tr_data;
"""


def write_vallen(path, *sections, load=(), flac=False, wal=False):
    """Write `path` (.pridb) and, if any hit has a waveform, its .tradb. `load` holds (seconds, volts).

    Each section is a list of hits. TRAI starts again in each.
    """
    rows, records = [], []
    for hits in sections:
        rows.append({"SetType": 5, "Time": round(hits[0].time_s * 1e7) - 1 if rows else 0})
        for trai, hit in enumerate(hits, start=1):
            keys = {"Time": round(hit.time_s * 1e7), "Chan": hit.channel, "Status": hit.status, "TRAI": trai}
            values = {"Amp": hit.peak_v * 1e6, "RiseT": hit.rise_time_s * 1e6, "Dur": hit.duration_s * 1e6}
            fixed = {"SetType": 2, "Thr": 100, "SS": 5, "RMS": 4, "Counts": 7}
            rows.append(keys | values | fixed | {"Eny": hit.energy_aj})
            if hit.has_waveform:
                shape = {"Pretrigger": hit.pretrigger, "SampleRate": RATE_HZ, "Samples": len(hit.volts)}
                records.append(keys | shape | {"DataFormat": 2 * flac, "Data": _blob(hit.volts, flac)})
    rows += [{"SetType": 1, "Time": round(time * 1e7), "PA0": volts * 1e3, "PA1": 0} for time, volts in load]
    dates = "INSERT INTO ae_markers SELECT SetID, '2024-05-06 07:08:09' FROM ae_data WHERE SetType = 5"
    _write_database(path, PRIDB, "ae_data", rows, wal, dates)
    if records:
        tradb = path.with_suffix(".TRADB" if path.suffix.isupper() else ".tradb")
        _write_database(tradb, TRADB, "tr_data", records, wal)
    return path


def _blob(volts, flac):
    counts = np.round(volts / VALLEN_STEP_V).astype("<i2")
    if not flac:
        return counts.tobytes()
    packed = io.BytesIO()
    soundfile.write(packed, counts, 1, format="FLAC")
    return packed.getvalue()


def _write_database(path, schema, table, rows, wal, last=""):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"PRAGMA synchronous = OFF; PRAGMA journal_mode = {'WAL' if wal else 'OFF'};")
        database.executescript(schema)
        for row in rows:
            marks = ", ".join("?" * len(row))
            database.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", list(row.values()))
        database.execute(last)
        database.commit()


# Mistras

DTA_FEATURES = (1, 3, 5, 6, 21)
DTA_DATE = "Mon May  6 07:08:09 2024"


def message(*parts):
    body = b"".join(bytes([part]) if isinstance(part, int) else part for part in parts)
    return struct.pack("<H", len(body)) + body


def _ticks(time_s):
    return round(time_s * 4e6).to_bytes(6, "little")


def dta_opening(features=DTA_FEATURES, gains_db=None, date=DTA_DATE, delay=-PRETRIGGER, continued=False, rate=RATE_HZ):
    """Everything before the first hit, with one parametric input. `gains_db` is by channel."""
    setup = [message(5, len(features), *features, 1), message(6, 0, 1, 1), message(22, 0, 45)]
    setup += [message(20, *each) for each in ({1: 40, 2: 40} if gains_db is None else gains_db).items()]
    setup.append(message(173, 42, bytes(7), struct.pack("<BH2xH4xhHH", 0, 1, rate // 1000, delay, 10, 45)))
    opening = message(41, 0, b"\0\0Test rig\0") + (message(99, f"{date}\n\0".encode()) if date else b"")
    opening += message(42, 0, b"\x67\0", *setup)
    return message(8, bytes(8), opening) if continued else opening + message(128, _ticks(0))


def dta_hit(hit, features=DTA_FEATURES, gain_db=40, kind=1):
    """A hit's messages, with 1.25 V on the parametric input. Features without a value get three bytes."""
    values = {
        1: struct.pack("<H", int(hit.rise_time_s * 1e6)),
        3: struct.pack("<H", 7),
        5: struct.pack("<I", int(hit.duration_s * 1e6)),
        6: int(20 * np.log10(hit.peak_v / 1e-6)),
        17: struct.pack("<H", 50),
        21: struct.pack("<f", hit.energy_aj / 9.31e-4),
    }
    place = (_ticks(hit.time_s), hit.channel)
    stored = message(kind, *place, *(values.get(each, b"\1\2\3") for each in features), 1, b"\0\x10")
    counts = np.round(hit.volts * 10 ** (gain_db / 20) * 32768 / 10).clip(-32768, 32767).astype("<i2")
    return (message(173, kind, *place, 0, counts.tobytes()) if hit.has_waveform else b"") + stored


def write_dta(path, hits, *, load=(), features=DTA_FEATURES, true_gain_db=40, kind=1, **opening):
    """`load` holds (seconds, volts). `true_gain_db` scales the samples, whatever gain the set-up states."""
    curve = [message(2, _ticks(time), 1, struct.pack("<h", round(volts * 3276.8))) for time, volts in load]
    stored = [dta_hit(hit, features, true_gain_db, kind) for hit in hits]
    path.write_bytes(b"".join([dta_opening(features, **opening), *curve, *stored]))
    return path
