"""What `watch` has done so far. New rows, their alerts and the place reached are committed together or not at all."""

import json
import math
import sqlite3
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal, TypedDict

import numpy as np
import pandas as pd
import pyarrow as pa

from tincry.core.columns import CLOCK, floats, rows_by_clock
from tincry.core.errors import InputError
from tincry.core.jobs import Jobs
from tincry.core.location_summary import LocationEntry
from tincry.core.summary import ModelEntry, SourceEntry, StressEntry
from tincry.hits.load.curves import interpolate
from tincry.store.folder import JOURNAL_FILE, unused_name
from tincry.store.spreadsheet import write_csv

_VALUES = ["channel", "time_s", "amplitude_db", "duration_s", "energy_aj"]
_TAIL_BYTES = 1024
# A shorter piece of a curve is joined with the next.
_SHORT_CURVE_BYTES = 2**15
_LOCK_FILE = ".watching"
# The clock of a testing machine's curve, which serves every section.
ANY_CLOCK = ("", 0)
# A load may come later than its hit, so the rows get theirs from `curves` whenever they are read. `lacking` says which
# chunks went into hits.csv without, and at which byte. Older journals gain the tables, empty, as they are opened.
# `seen_at` is made from the chunks when it is needed. It is in the order of time, so that only its last pages change.
_TABLES = """
PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
CREATE TABLE IF NOT EXISTS chunks (id INTEGER PRIMARY KEY, rows INTEGER, data BLOB);
CREATE TABLE IF NOT EXISTS alerts (id INTEGER PRIMARY KEY, line TEXT);
CREATE TABLE IF NOT EXISTS seen_at (second INTEGER, digest INTEGER, source TEXT, PRIMARY KEY (second, digest))
    WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS curves (
    id INTEGER PRIMARY KEY, source TEXT, section INTEGER, first_s REAL, last_s REAL, data BLOB
);
CREATE INDEX IF NOT EXISTS curves_by_time ON curves (last_s, first_s, source, section);
CREATE TABLE IF NOT EXISTS lacking (
    chunk INTEGER, source TEXT, section INTEGER, last_s REAL, byte INTEGER, PRIMARY KEY (chunk, source, section)
);
CREATE INDEX IF NOT EXISTS lacking_by_time ON lacking (last_s);
"""


# The keys below are stored.
class StreamCursor(TypedDict, total=False):
    """One channel: the detector's states in its current stretch, and the rows that are cut but still `pending`."""

    stretch: int
    section: int | None
    levels: list[float]
    floating: dict[str, int]
    state: list[int]
    filter: list[list[float]] | None
    pending: list[int | list[int]]
    thresholds: list[float]
    released: int
    is_cut: bool
    mark: tuple[int, list[float]] | None
    # Counted as a `record` is. No earlier sample will be read again.
    needed: int
    # So many samples are all the same, and show no noise level.
    silent: int


Cursor = TypedDict("Cursor", {
    "name": str, "about": SourceEntry, "finished": list[int], "no waveforms": bool, "done": dict[str, int],
    "each done": list[str], "last hit": list[float], "streams": dict[str, StreamCursor], "memory": dict[str, object],
    "curves until": dict[str, float],
}, total=False)  # fmt: skip


class LoadCursor(TypedDict, total=False):
    """How far the load file has been read, in bytes. Each part is read with the headings and some `known` rows."""

    headings_end: int
    known_start: int
    known_start_s: float
    known: int
    end: int
    checksum: int
    is_in_a_line: bool
    columns: list[str]
    understood: str
    stress: list[StressEntry]
    warnings: list[str]


class LocationFacts(TypedDict, total=False):
    """Until it `is_settled`, all rows are in the first chunk, and `early` has what else placing them takes."""

    layout: str
    tables: dict[str, dict[str, list[Any]]]
    entry: LocationEntry
    warnings: list[str]
    early: dict[str, list[float]]
    is_settled: bool


class Pulse(TypedDict):
    """By the computer's clock: when the watch last looked, saw the recording change, and found hits."""

    at: float
    changed_at: float
    hits_at: float
    backlog_s: float


class Facts(TypedDict, total=False):
    recipe: str
    model: ModelEntry | None
    faults: dict[str, str]
    totals: dict[str, int]
    warnings: list[str]
    load: LoadCursor
    location: LocationFacts
    pulse: Pulse
    curve_columns: list[str]
    # How often each table was emptied.
    revisions: dict[str, int]


class Journal:
    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self._folder, self._connection = folder, connection

    def facts(self) -> Facts:
        return self._named("name NOT LIKE 'source %'")

    def cursors(self) -> dict[str, Cursor]:
        """How far each source has been analysed."""
        return self._named("name LIKE 'source %'")

    def _named(self, condition: str) -> Any:
        rows = self._connection.execute(f"SELECT name, value FROM facts WHERE {condition} ORDER BY rowid")
        return {name: json.loads(value) for name, value in rows}

    def _fact(self, name: str, default: Any) -> Any:
        found = self._connection.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchall()
        return json.loads(found[0][0]) if found else default

    def _set(self, facts: Mapping[str, object]) -> None:
        self._connection.executemany(
            "REPLACE INTO facts VALUES (?, ?)", [(key, json.dumps(facts[key])) for key in facts]
        )

    def commit(
        self,
        facts: Mapping[str, object],
        rows: pd.DataFrame | None = None,
        alerts: Sequence[str] = (),
        curves: pd.DataFrame | None = None,
        anew: Literal["chunks", "curves"] | None = None,
    ) -> None:
        """A clock's `curves` begin with the last row of its earlier ones. The table `anew` is emptied first."""
        with self._connection as connection:
            if anew:
                connection.execute(f"DELETE FROM {anew}")
                revisions = self._fact("revisions", {})
                self._set({"revisions": revisions | {anew: revisions.get(anew, 0) + 1}, "csv rewound": [0, 0]})
                self._set({"curve_columns": []} if anew == "curves" else {"seen until": 0})
            if curves is not None:
                for clock, own in rows_by_clock(curves).items():
                    self._add_curve(clock, curves.iloc[own].drop(columns=CLOCK))
            if rows is not None and len(rows):
                connection.execute("INSERT INTO chunks (rows, data) VALUES (?, ?)", (len(rows), _packed(rows)))
            connection.executemany("INSERT INTO alerts (line) VALUES (?)", [(line,) for line in alerts])
            self._set(facts)

    def _add_curve(self, clock: tuple[str, int], curve: pd.DataFrame) -> None:
        if {"load_n", "stress_pa"} & set(curve.columns):
            self._rewind_csv(clock, curve["time_s"].min())
        self._set({"curve_columns": sorted({*self._fact("curve_columns", []), *curve.columns.drop("time_s")})})
        query = "SELECT id, source, section, data FROM curves ORDER BY id DESC LIMIT 1"
        last, *last_clock, data = self._connection.execute(query).fetchone() or (0, None, b"")
        if tuple(last_clock) == clock and len(data) < _SHORT_CURVE_BYTES:
            # Under a new number, so that whoever follows the journal sees it.
            curve = pd.concat([_unpacked(data).to_pandas(), curve[1:] if clock == ANY_CLOCK else curve])
            self._connection.execute("DELETE FROM curves WHERE id = ?", (last,))
        row = (last + 1, *clock, *curve["time_s"].agg(["min", "max"]), _packed(curve))
        self._connection.execute("INSERT INTO curves VALUES (?, ?, ?, ?, ?, ?)", row)

    def _rewind_csv(self, clock: tuple[str, int], from_s: float) -> None:
        query = """SELECT chunk - 1, byte FROM lacking INDEXED BY lacking_by_time
            WHERE last_s >= ? AND (? OR (source, section) = (?, ?)) ORDER BY chunk LIMIT 1"""
        marks = [list(each) for each in self._connection.execute(query, (from_s, clock == ANY_CLOCK, *clock))]
        if clock == ANY_CLOCK and not self._fact("curve_columns", []):
            # The machine's load takes the place of any other.
            marks = [[0, 0]]
        if marks:
            self._set({"csv rewound": min(marks[0], self._fact("csv rewound", None) or marks[0])})

    def curves(self, after: int = 0) -> Iterator[tuple[int, tuple[str, int], pd.DataFrame]]:
        """Each piece with its number and clock."""
        query = "SELECT id, source, section, data FROM curves WHERE id > ? ORDER BY id LIMIT 1"
        while found := self._connection.execute(query, (after,)).fetchall():
            [(after, source, section, data)] = found
            yield after, (source, section), _unpacked(data).to_pandas()

    def curves_of(self, hits: pd.DataFrame, is_whole: bool = False) -> pd.DataFrame:
        """Those of these hits' clocks: whole, or the pieces that span the hits."""
        query = """SELECT data FROM curves INDEXED BY curves_by_time
            WHERE last_s >= ? AND first_s <= ? AND (source, section) IN (VALUES (?, ?), (?, ?)) ORDER BY id"""
        pieces, times = [], floats(hits, "time_s")
        for (source, section), rows in rows_by_clock(hits).items():
            span = (-math.inf, math.inf) if is_whole else (np.fmin.reduce(times[rows]), np.fmax.reduce(times[rows]))
            if found := self._connection.execute(query, (*span, source, section, *ANY_CLOCK)).fetchall():
                own = pa.concat_tables([_unpacked(data) for (data,) in found], promote_options="permissive").to_pandas()
                pieces.append(own[own.ne(own.shift()).any(axis=1)].assign(source=source, section=section))
        return pd.concat(pieces, ignore_index=True) if pieces else pd.DataFrame(columns=[*CLOCK, "time_s"])

    def with_loads(self, hits: pd.DataFrame) -> pd.DataFrame:
        """With the curves' values, as far as those have come. A machine's take the place of what the hits brought."""
        if not (names := self._fact("curve_columns", [])):
            return hits
        hits = hits.assign(**{name: np.nan for name in names if name not in hits or self._fact("load", None)})
        interpolate(hits, self.curves_of(hits).reindex(columns=[*CLOCK, "time_s", *names]))
        # An input that was clipped.
        return hits.assign(**{name: floats(hits, name) for name in names})

    def forget(self) -> None:
        """Start afresh. Only for a journal without rows."""
        self._connection.executescript("DELETE FROM facts WHERE name NOT IN ('csv', 'revisions'); DELETE FROM alerts;")
        self.commit({}, anew="curves")

    @contextmanager
    def at_one_moment(self) -> Iterator[None]:
        """What is read within this does not change meanwhile. Keep it short: the log cannot be folded back."""
        with self._connection:
            self._connection.execute("BEGIN")
            yield

    def repeats(self, hits: pd.DataFrame) -> np.ndarray:
        """Marks one source's hits that another has brought already, equal in channel, time and three measurements."""
        self._note_seen()
        query = """SELECT key FROM json_each(:digests) WHERE EXISTS (
            SELECT 1 FROM seen_at WHERE source != :source
            AND second = json_extract(value, '$[0]') AND digest = json_extract(value, '$[1]')
        )"""
        source, digests = hits["source"].iloc[0], _digests(hits)
        known = self._connection.execute(query, {"source": source, "digests": json.dumps(digests.to_numpy().tolist())})
        return hits.index.isin(digests.index[[row for (row,) in known]])

    def _note_seen(self) -> None:
        with self._connection as connection:
            for chunk in self.chunks(self._fact("seen until", 0), last := self.last_chunk()):
                rows = chunk.select([name for name in ("source", *_VALUES) if name in chunk.column_names]).to_pandas()
                seen = _digests(rows).join(rows["source"]).sort_values(["second", "digest"])
                columns = (column.tolist() for _, column in seen.items())
                connection.executemany("INSERT OR IGNORE INTO seen_at VALUES (?, ?, ?)", zip(*columns, strict=True))
            self._set({"seen until": last})

    def alerts(self, skipped: int = 0) -> Iterator[str]:
        query = "SELECT line FROM alerts WHERE id > ? ORDER BY id"
        return (line for (line,) in self._connection.execute(query, (skipped,)))

    @property
    def version(self) -> tuple[object, ...]:
        """Changes when there is more to report."""
        last_curve = self._connection.execute("SELECT max(id) FROM curves").fetchone()[0]
        return self.last_chunk(), last_curve, self._fact("revisions", {}), self._fact("faults", {})

    def last_chunk(self) -> int:
        return self._connection.execute("SELECT coalesce(max(id), 0) FROM chunks").fetchone()[0]

    def chunk_before(self, rows: int, last: int) -> int:
        """The one after which the chunks up to the `last` hold so many rows, or else 0."""
        query = "SELECT id, rows FROM chunks WHERE id <= ? ORDER BY id DESC"
        with closing(self._connection.execute(query, (last,))) as latest:
            for number, count in latest:
                if (rows := rows - count) <= 0:
                    return number - 1
        return 0

    def chunks(self, after: int, last: int) -> Iterator[pa.Table]:
        """One query each: a reader that lingers would keep the log from being folded back."""
        for number in range(after + 1, last + 1):
            [(data,)] = self._connection.execute("SELECT data FROM chunks WHERE id = ?", (number,)).fetchall()
            yield _unpacked(data)

    def append_csv(self, columns: Sequence[str], jobs: Jobs, most_s: float = math.inf) -> None:
        """Bring hits.csv up to date, or work on it for so long. While a spreadsheet has it locked, the rows wait.

        It is written again from the first row that has since got its load or another place.
        """
        (done, size, tail), rewound = self._fact("csv", [0, 0, 0]), self._fact("csv rewound", None)
        last, path, until = self.last_chunk(), self._folder / "hits.csv", time.monotonic() + most_s
        if size and done == last and not rewound and most_s < math.inf:
            return
        lacking = []
        try:
            if path.exists() and size and _tail_of(path, size) != tail:
                # The user has saved changes into it.
                path.rename(unused_name(path))
            done, size = min([done, size], rewound or [done, size]) if path.exists() else (0, 0)
            with path.open("ab") as file:
                if rewound or not size:
                    with self._connection:
                        self._connection.execute("DELETE FROM lacking WHERE chunk > ?", (done,))
                        self._set({"csv": [done, size, _tail_of(path, size)], "csv rewound": None})
                file.truncate(size)
                file.seek(size)
                if not size:
                    write_csv(pd.DataFrame(columns=list(columns)), file)
                for chunk in self.chunks(done, last):
                    done, rows = done + 1, self.with_loads(chunk.to_pandas())
                    lacking += [(done, *clock, last_s, file.tell()) for clock, last_s in _last_without_load(rows)]
                    write_csv(rows.reindex(columns=list(columns)), file, header=False, jobs=jobs)
                    if time.monotonic() > until:
                        break
        except PermissionError:
            return
        with self._connection:
            self._connection.executemany("REPLACE INTO lacking VALUES (?, ?, ?, ?, ?)", lacking)
            self._set({"csv": [done, size := path.stat().st_size, _tail_of(path, size)]})


def _last_without_load(hits: pd.DataFrame) -> Iterator[tuple[tuple[str, int], float]]:
    times = floats(hits, "time_s")
    lacks = np.isnan(floats(hits, "load_n")) & np.isnan(floats(hits, "stress_pa")) & ~np.isnan(times)
    return ((clock, times[lacks][rows].max()) for clock, rows in rows_by_clock(hits.loc[lacks, CLOCK]).items())


def _digests(hits: pd.DataFrame) -> pd.DataFrame:
    values = hits.reindex(columns=_VALUES).astype(float).dropna()
    digests = pd.util.hash_pandas_object(values, index=False)
    return pd.DataFrame({"second": values["time_s"].clip(-(2**53), 2**53), "digest": digests}).astype("int64")


def _tail_of(path: Path, size: int) -> int:
    """A checksum of the last bytes before `size`."""
    with path.open("rb") as file:
        file.seek(max(size - _TAIL_BYTES, 0))
        return zlib.crc32(file.read(min(size, _TAIL_BYTES)))


def _unpacked(data: bytes) -> pa.Table:
    return pa.ipc.open_stream(data).read_all()


def _packed(rows: pd.DataFrame) -> bytes:
    table, sink = pa.Table.from_pandas(rows, preserve_index=False).replace_schema_metadata(), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


@contextmanager
def open_journal(folder: Path) -> Iterator[Journal]:
    try:
        with closing(sqlite3.connect(folder / JOURNAL_FILE, timeout=30)) as connection:
            connection.executescript(_TABLES)
            yield Journal(folder, connection)
    except (sqlite3.Error, OSError) as error:
        raise InputError(f"Cannot write {folder}: {error}. Check the free space, and start again to go on.") from None


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """SQLite's lock works on every system, and ends with its process."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # It waits out a look by `is_watched`.
        lock = sqlite3.connect(folder / _LOCK_FILE, timeout=0.5)
    except (sqlite3.Error, OSError) as error:
        raise InputError(f"Cannot write {folder}: {error}. Choose another folder with --out.") from None
    with closing(lock):
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            raise InputError(f"Another `tincry watch` is writing {folder}. Stop it, or choose another --out.") from None
        yield


def is_watched(folder: Path) -> bool:
    """Whether a `sole_writer` in another process holds the folder."""
    try:
        with closing(sqlite3.connect(folder / _LOCK_FILE, timeout=0)) as lock:
            lock.execute("PRAGMA schema_version")
    except sqlite3.OperationalError as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False
