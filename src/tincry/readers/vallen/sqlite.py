"""SQLite files, read without writing anything beside them, and as far as they go when cut short."""

import os
import shutil
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from urllib.parse import quote

import numpy as np

from tincry.readers.format import faults_of

MAGIC = b"SQLite format 3\0"
ROWS_AT_ONCE = 2**15
_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")
_COPYING = Lock()


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    # Even a read-only connection makes -wal and -shm files, unless the file is called immutable. Where a
    # writer has made them already, the newest rows are in them.
    live = all(_beside(path, end).exists() for end in ("-wal", "-shm"))
    named, path = path, _committed(path)
    location = quote(os.fsencode(path.as_posix() if path.as_posix().startswith("/") else f"/{path.as_posix()}"))
    uri = f"file://{location}?mode=ro&immutable={int(not live)}"
    with faults_of(named, sqlite3.Error, ValueError), closing(sqlite3.connect(uri, uri=True)) as connection:
        connection.text_factory = lambda text: text.decode("utf-8", "replace")
        # Without this, SQLite refuses all of a file that is shorter than its header says.
        connection.execute("PRAGMA writable_schema = ON")
        yield connection


def _beside(path: Path, end: str) -> Path:
    return path.with_name(path.name + end)


def _has_open_transaction(path: Path) -> bool:
    try:
        with _beside(path, "-journal").open("rb") as journal:
            return journal.read(len(_JOURNAL_MAGIC)) == _JOURNAL_MAGIC
    except FileNotFoundError:
        return False


def _committed(path: Path) -> Path:
    """The file, or while a transaction is open in it, a copy as it was before that. A lock would stall the writer."""
    if not _has_open_transaction(path):
        return path
    with faults_of(path, sqlite3.Error), _COPYING:
        return Path(_rolled_back(path, change_marks(path)).name, "copy")


@lru_cache(maxsize=4)
def _rolled_back(path: Path, marks: tuple[int, ...]) -> TemporaryDirectory[str]:
    folder = TemporaryDirectory(prefix="tincry-", ignore_cleanup_errors=True)
    copy = shutil.copyfile(path, Path(folder.name, "copy"))
    # The journal second, so that it holds every page that had been changed. If it has gone, they were committed.
    try:
        shutil.copyfile(_beside(path, "-journal"), _beside(copy, "-journal"))
    except FileNotFoundError:
        shutil.copyfile(path, copy)
    with closing(sqlite3.connect(copy)) as connection:
        connection.execute("PRAGMA schema_version")
    return folder


def change_marks(path: Path) -> tuple[int, ...]:
    """Numbers that change with every transaction. A log that is used again keeps its size, and on Windows its time."""
    marks: list[int] = []
    for end, length in (("", 100), ("-journal", 28), ("-wal", 32), ("-shm", 48)):
        with suppress(FileNotFoundError), _beside(path, end).open("rb") as file:
            marks += [zlib.crc32(file.read(length)), file.seek(0, os.SEEK_END)]
    return tuple(marks)


def has_unread_log(path: Path) -> bool:
    """Whether rows wait in a write-ahead log that cannot be read without making a file."""
    log = _beside(path, "-wal")
    return log.is_file() and log.stat().st_size > 0 and not _beside(path, "-shm").exists()


def is_cut(path: Path) -> bool:
    path = _committed(path)
    with path.open("rb") as file:
        header = file.read(32)
    page_bytes = int.from_bytes(header[16:18])
    return path.stat().st_size < int.from_bytes(header[28:32]) * (2**16 if page_bytes == 1 else page_bytes)


def columns_of(connection: sqlite3.Connection, table: str) -> list[str]:
    return [name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", (table,))]


def read_numbers(
    connection: sqlite3.Connection, table: str, columns: Sequence[str], *, cut: bool, last: np.void | None = None
) -> np.ndarray:
    """Rows with a field for each column, NaN where it is NULL or absent. In a cut file, the rows before the cut.

    With the `last` row of an earlier call, they are those after it.
    """
    present = columns_of(connection, table)
    if not present:
        raise ValueError(f"it has no table {table}")
    names = [name for name in columns if name in present]
    blocks = []
    rows: list[tuple[float, ...]] = []
    try:
        onwards = "" if last is None else f"WHERE SetID >= {last['SetID']:.0f}"
        cursor = connection.execute(f"SELECT {', '.join(names)} FROM {table} {onwards}")
        # Unlike fetchmany, extend keeps the rows that came before an error.
        while True:
            rows.extend(islice(cursor, ROWS_AT_ONCE))
            if not rows:
                break
            blocks.append(np.array(rows, float))
            rows = []
    except sqlite3.DatabaseError:
        if not cut:
            raise
    blocks.append(np.array(rows, float).reshape(-1, len(names)))
    numbers = np.full((sum(map(len, blocks)), len(columns)), np.nan)
    numbers[:, [columns.index(name) for name in names]] = np.concatenate(blocks)
    if last is not None:
        if not np.array_equal(numbers[:1], [last.tolist()], equal_nan=True):
            raise ValueError("it was written anew")
        numbers = numbers[1:]
    return numbers.view([(name, float) for name in columns])[:, 0]


def are_known(rows: np.ndarray, names: Sequence[str]) -> np.ndarray:
    return ~np.logical_or.reduce([np.isnan(rows[name]) for name in names])
