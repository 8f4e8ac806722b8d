"""The load of a running test, piece by piece: from the machine's growing file, or the recording's own inputs."""

import re
import time
import zlib
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, NamedTuple

import numpy as np
import pandas as pd

from tincry.core.columns import rows_by_clock
from tincry.core.data import Dataset, Source
from tincry.core.errors import InputError, TooFew
from tincry.core.jobs import Jobs
from tincry.core.parts import stamp_of
from tincry.hits.load.curves import with_loads
from tincry.hits.load.specimens import specimens_of
from tincry.hits.load.stress import add_stress
from tincry.hits.table import Hits
from tincry.readers.format import faults_of
from tincry.readers.growing import EXTREMES
from tincry.readers.side.load_curves import LoadCurve, read_load_curve
from tincry.readers.tables.cells import WORKBOOK_STARTS
from tincry.readers.text.decoding import head_of
from tincry.recipes.recipe import Recipe
from tincry.store.journal import ANY_CLOCK, Cursor, Journal, LoadCursor

# Of one step, so that the hits never wait long.
_MOST_BYTES = 2**18
# Read again with each piece, so that its numbers and times are understood as the earlier ones were.
_KNOWN_ROWS = 20
_CHECKED_BYTES, _SURE_DIGITS = 4096, 8


def recorded_curves(dataset: Dataset, cursor: Cursor, recipe: Recipe) -> pd.DataFrame | None:
    """What is new of the inputs that were sampled in time, named and scaled. `cursor` is moved on."""
    if dataset.parametrics is None:
        return None
    sampled, until, new = dataset.parametrics, cursor.setdefault("curves until", {}), []
    for (_, section), rows in rows_by_clock(sampled).items():
        times, before = sampled["time_s"].to_numpy()[rows], until.get(str(section), -np.inf)
        if times.max() > before and section != EXTREMES:
            new.append(rows[times >= before])
            until[str(section)] = float(times.max())
    if not new:
        return None
    # With the earlier rows, as only those show where an input was clipped.
    hits = Hits(Dataset().hits.reindex(columns=["source", "section"]), dataset, recipe, Jobs(1))
    specimens = specimens_of(dataset.sources, recipe.load, recipe.read.encoding).settings
    # An input that has not yet left zero is not there. The hits tell of one that never does.
    with suppress(InputError):
        return with_loads(hits, specimens, is_running=True).curves.iloc[np.concatenate(new)]
    until.clear()
    return None


class _Piece(NamedTuple):
    """Rows on the machine's clock, and the cursor after them."""

    curve: pd.DataFrame
    cursor: LoadCursor


class LoadFile:
    """Each look reads only the lines that are new. A file that was written anew, or a workbook, is read again."""

    def __init__(self, recipe: Recipe, journal: Journal) -> None:
        self.path, self._recipe, self._journal = Path(recipe.load.file), recipe, journal
        self._cursor = journal.facts().get("load", LoadCursor())
        self._stamp: object = None
        self._changed_at = time.monotonic()
        self._was_finished: bool | None = None
        self._faulty_at: int | None = None
        self._fault, self._moving = "", list[str]()
        self.has_more = False

    def look(self) -> bool:
        """Whether it has changed."""
        stamp = stamp_of(self.path) if self.path.is_file() else None
        if has_changed := stamp != self._stamp:
            self._stamp, self._changed_at, self.has_more = stamp, time.monotonic(), stamp is not None
        return has_changed

    def advance(self, final: bool) -> str:
        """Commit the next piece. Gives what is wrong with the file, if anything is."""
        is_finished = final or time.monotonic() - self._changed_at >= self._recipe.watch.finished_s
        if self._stamp and (self.has_more or is_finished != self._was_finished):
            self.has_more, self._was_finished = False, is_finished
            try:
                with faults_of(self.path), self.path.open("rb") as file:
                    self._take(file, is_finished)
                self._fault, self._faulty_at = "", None
            except TooFew:
                self._fault = ""
            except InputError as error:
                self._fault = str(error)
        if final and not (self._cursor or self._fault or self.has_more):
            return f"{self.path} {'has no rows yet' if self._stamp else 'does not exist'}, so the hits have no load."
        return self._fault

    def forget(self) -> None:
        if self._cursor:
            self._journal.commit({"load": {}}, anew="curves")
        self._cursor, self._was_finished, self.has_more = LoadCursor(), None, False

    def _take(self, file: BinaryIO, is_finished: bool) -> None:
        cursor, size = self._cursor, file.seek(0, 2)
        if cursor and (
            _checksum(file, cursor) != cursor["checksum"] or (cursor["is_in_a_line"] and size > cursor["end"])
        ):
            self._start_again([])
        if _bytes(file, 0, len(WORKBOOK_STARTS[0])) in WORKBOOK_STARTS:
            piece = None if self._cursor else self._workbook(size)
        else:
            piece = self._next_lines(file, size, is_finished)
        if piece is None:
            return
        if self._cursor and piece.cursor["columns"] != self._cursor["columns"]:
            # One has begun to move, and the earlier hits get its value too.
            self._start_again(piece.cursor["columns"])
            self._take(file, is_finished)
        else:
            self._commit(piece.curve, piece.cursor | {"checksum": _checksum(file, piece.cursor)})

    def _start_again(self, moving: list[str]) -> None:
        self._journal.commit({"load": {}}, anew="curves")
        self._cursor, self._moving, self._faulty_at = LoadCursor(), moving, None

    def _workbook(self, size: int) -> _Piece:
        curve = read_load_curve(self.path, self._recipe.read)
        last = LoadCursor(known_start=max(size - _CHECKED_BYTES, 0), end=size, is_in_a_line=True)
        return _Piece(curve.table, last | _about(curve))

    def _next_lines(self, file: BinaryIO, size: int, is_finished: bool) -> _Piece | None:
        cursor, unit = self._cursor, np.dtype(head_of(self.path, encoding=self._recipe.read.encoding).unit)
        headings, start, end = (
            _bytes(file, 0, cursor.get("headings_end", 0)),
            cursor.get("known_start", 0),
            cursor.get("end", 0),
        )
        content = _bytes(file, start, stop := min(size, end + _MOST_BYTES))
        starts = _line_starts(headings + content, unit)
        is_in_a_line = is_finished and stop == size and _looks_whole(headings + content, starts, unit)
        text = headings + content if is_in_a_line else (headings + content)[: starts[-1]]
        if start + len(text) - len(headings) <= end:
            return None
        curve, self.has_more = self._read(text, end), stop < size
        table = curve.table
        # Times of day count from the first row that was read.
        table = table.assign(time_s=table["time_s"] + (cursor["known_start_s"] - table["time_s"][0] if cursor else 0))
        first_known = max(len(table) - _KNOWN_ROWS, 0)
        after = LoadCursor(
            headings_end=int(starts[curve.lines[0] - 1]),
            known_start=start + int(starts[curve.lines[first_known] - 1]) - len(headings),
            known_start_s=float(table["time_s"][first_known]),
            known=len(table) - first_known,
            end=start + len(text) - len(headings),
            is_in_a_line=is_in_a_line,
        )
        return _Piece(table[cursor.get("known", 1) - 1 :], after | _about(curve))

    def _read(self, text: bytes, end: int) -> LoadCurve:
        with TemporaryDirectory() as folder:
            (part := Path(folder, self.path.name)).write_bytes(text)
            try:
                return read_load_curve(part, self._recipe.read, self._cursor.get("columns", self._moving))
            except TooFew:
                raise
            except InputError as error:
                fault = str(error).replace(str(part), str(self.path))
        if self._cursor and self._faulty_at == end:
            raise InputError(self._fault or fault)
        if self._cursor:
            # Once, the whole file, for the number of the faulty line.
            self._faulty_at = end
            read_load_curve(self.path, self._recipe.read)
        raise InputError(fault)

    def _commit(self, curve: pd.DataFrame, cursor: LoadCursor) -> None:
        settings, name = self._recipe.load, self.path.stem
        curve = curve.assign(time_s=curve["time_s"] + settings.offset_s, source=name).reset_index(drop=True)
        specimens = specimens_of([Source(name, "")], settings.model_copy(update={"names": ""}), "auto").settings
        # A strain from the displacement needs its zero, which only the whole curve shows.
        moved = curve.pop("displacement_m") if "displacement_m" in curve else None
        cursor["stress"], cursor["warnings"] = add_stress(curve[["source"]][:0], curve, specimens, has_peak=False)
        curve = curve if moved is None else curve.assign(displacement_m=moved)
        self._journal.commit({"load": cursor}, curves=curve.assign(source=ANY_CLOCK[0], section=ANY_CLOCK[1]))
        self._cursor = cursor


def _about(curve: LoadCurve) -> LoadCursor:
    return LoadCursor(columns=sorted(curve.table.columns), understood=curve.understood)


def _bytes(file: BinaryIO, start: int, stop: int) -> bytes:
    file.seek(start)
    return file.read(max(stop - start, 0))


def _checksum(file: BinaryIO, cursor: LoadCursor) -> int:
    """Of the first and the last bytes that were read."""
    end = cursor["end"]
    return zlib.crc32(_bytes(file, 0, min(end, _CHECKED_BYTES)) + _bytes(file, cursor["known_start"], end))


def _line_starts(text: bytes, unit: np.dtype) -> np.ndarray:
    """In bytes. The last is that of the line which has not ended.

    >>> _line_starts(b"a\\r\\nb\\rc\\nd", np.dtype("u1")).tolist()
    [0, 3, 5, 7]
    """
    letters = np.frombuffer(text, unit, len(text) // unit.itemsize)
    ends = (letters == ord("\n")) | ((letters == ord("\r")) & np.r_[letters[1:] != ord("\n"), True][: len(letters)])
    return np.r_[0, np.flatnonzero(ends) + 1] * unit.itemsize


def _looks_whole(text: bytes, starts: np.ndarray, unit: np.dtype) -> bool:
    """Whether a last line without an end is like the one before. Half a number would be a wrong load.

    >>> [_looks_whole(b"1.0,250\\n" + last, np.array([0, 8]), np.dtype("u1")) for last in (b"2.0,26", b"2.0,260")]
    [False, True]
    """
    if len(starts) < 2 or len(text) % unit.itemsize:
        return False
    before, last = (line.replace(b"\0", b"").strip() for line in (text[starts[-2] : starts[-1]], text[starts[-1] :]))
    numbers_before, numbers = re.findall(rb"\d+", before), re.findall(rb"\d+", last)
    if not numbers or len(numbers) != len(numbers_before) or before[-1:].isdigit() != last[-1:].isdigit():
        return False
    return len(numbers[-1]) >= min(len(numbers_before[-1]), _SURE_DIGITS)
