"""What `watch` has done so far. New rows, their alerts and the place reached are committed together or not at all."""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import pandas as pd
import pyarrow as pa

from tincry.core.errors import InputError
from tincry.core.summary import ModelEntry, SourceEntry
from tincry.store.folder import JOURNAL_FILE, unused_name
from tincry.store.spreadsheet import write_csv

_VALUES = ["channel", "time_s", "amplitude_db", "duration_s", "energy_aj"]
_TAIL_BYTES = 1024
_LOCK_FILE = ".watching"
_TABLES = """
PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
CREATE TABLE IF NOT EXISTS chunks (id INTEGER PRIMARY KEY, rows INTEGER, data BLOB);
CREATE TABLE IF NOT EXISTS alerts (id INTEGER PRIMARY KEY, line TEXT);
CREATE TABLE IF NOT EXISTS seen (digest INTEGER PRIMARY KEY, source TEXT);
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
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


Cursor = TypedDict("Cursor", {
    "name": str, "about": SourceEntry, "finished": list[int], "no waveforms": bool, "done": dict[str, int],
    "each done": list[str], "last hit": list[float], "streams": dict[str, StreamCursor], "memory": dict[str, object],
}, total=False)  # fmt: skip


class Facts(TypedDict, total=False):
    recipe: str
    model: ModelEntry | None
    faults: dict[str, str]
    totals: dict[str, int]
    warnings: list[str]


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

    def commit(self, facts: Mapping[str, object], rows: pd.DataFrame | None = None, alerts: Sequence[str] = ()) -> None:
        with self._connection as connection:
            if rows is not None and len(rows):
                connection.execute("INSERT INTO chunks (rows, data) VALUES (?, ?)", (len(rows), _packed(rows)))
                digests = _digests(rows)
                pairs = zip(digests.tolist(), rows["source"].loc[digests.index], strict=True)
                connection.executemany("INSERT OR IGNORE INTO seen VALUES (?, ?)", pairs)
            connection.executemany("INSERT INTO alerts (line) VALUES (?)", [(line,) for line in alerts])
            connection.executemany("REPLACE INTO facts VALUES (?, ?)", [(key, json.dumps(facts[key])) for key in facts])

    def forget(self) -> None:
        """Start afresh. Only for a journal without rows."""
        self._connection.executescript("DELETE FROM facts WHERE name != 'csv'; DELETE FROM alerts;")

    def repeats(self, hits: pd.DataFrame) -> np.ndarray:
        """Marks one source's hits that another has brought already, equal in channel, time and three measurements."""
        digests = _digests(hits)
        query = "SELECT digest FROM seen WHERE source != ? AND digest IN (SELECT value FROM json_each(?))"
        known = [
            each for (each,) in self._connection.execute(query, (hits["source"].iloc[0], json.dumps(digests.tolist())))
        ]
        return hits.index.isin(digests.index[digests.isin(known)])

    def alerts(self) -> Iterator[str]:
        return (line for (line,) in self._connection.execute("SELECT line FROM alerts ORDER BY id"))

    def last_chunk(self) -> int:
        return self._connection.execute("SELECT coalesce(max(id), 0) FROM chunks").fetchone()[0]

    def chunks(self, after: int, last: int) -> Iterator[pa.Table]:
        """One query each: a reader that lingers would keep the log from being folded back."""
        for number in range(after + 1, last + 1):
            [(data,)] = self._connection.execute("SELECT data FROM chunks WHERE id = ?", (number,)).fetchall()
            yield pa.ipc.open_stream(data).read_all()

    def append_csv(self, columns: Sequence[str]) -> None:
        """Bring hits.csv up to date. While a spreadsheet has it locked, the rows wait in the journal."""
        query = "SELECT coalesce(max(value), '[0, 0, 0]') FROM facts WHERE name = 'csv'"
        done, size, tail = json.loads(self._connection.execute(query).fetchall()[0][0])
        last, path = self.last_chunk(), self._folder / "hits.csv"
        try:
            if path.exists() and _tail_of(path, size) != tail:
                # The user has saved changes into it.
                path.rename(unused_name(path))
            done, size = (done, size) if path.exists() else (0, 0)
            if not size:
                self.commit({"csv": [0, 0, 0]})
            with path.open("ab") as file:
                file.truncate(size)
                if not size:
                    write_csv(pd.DataFrame(columns=list(columns)), file)
                for chunk in self.chunks(done, last):
                    write_csv(chunk.to_pandas().reindex(columns=columns), file, header=False)
        except PermissionError:
            return
        self.commit({"csv": [last, size := path.stat().st_size, _tail_of(path, size)]})


def _digests(hits: pd.DataFrame) -> pd.Series:
    values = hits.reindex(columns=_VALUES).astype(float).dropna()
    return pd.util.hash_pandas_object(values, index=False).astype("int64")


def _tail_of(path: Path, size: int) -> int:
    """A checksum of the last bytes before `size`."""
    with path.open("rb") as file:
        file.seek(max(size - _TAIL_BYTES, 0))
        return zlib.crc32(file.read(min(size, _TAIL_BYTES)))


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
