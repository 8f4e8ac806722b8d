"""The headings and rows of a table, wherever they stand in a text file or a workbook."""

import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from tincry.errors import InputError
from tincry.readers.format import faults_of
from tincry.readers.headings import Column, headings_for
from tincry.readers.text import encoding_of, rows_of, separator_of, split

MOST_BYTES = 500_000_000
_HEADINGS_WITHIN_ROWS = 100
_LONGEST_HEADINGS = 50_000
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Cells:
    headings: list[str]
    # Each row below the headings, with its number in the file.
    rows: Iterable[tuple[int, Sequence[Any]]]
    # None for a workbook.
    separator: str | None = None


@contextmanager
def open_cells(path: Path, wanted: Sequence[Column]) -> Iterator[Cells]:
    """The table whose headings name most of the `wanted` columns."""
    with faults_of(path, CalamineError, zipfile.BadZipFile, UnicodeError):
        _refuse_large(path, path.stat().st_size)
        with path.open("rb") as file:
            start = file.read(len(_ZIP))
        if start in (_ZIP, _OLD_EXCEL):
            yield _in_workbook(path, wanted, start == _ZIP)
        else:
            with path.open(encoding=encoding_of(path.read_bytes(), path)) as lines:
                yield _in_text(lines, path, wanted)


def _refuse_large(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{path} holds {size / 1e6:,.0f} MB, and a side table may hold {MOST_BYTES / 1e6:,.0f} MB. "
            "Remove the columns and rows that are not needed."
        )


def _in_text(lines: Iterator[str], path: Path, wanted: Sequence[Column]) -> Cells:
    top = list(islice(lines, _HEADINGS_WITHIN_ROWS))
    starts = [line[:_LONGEST_HEADINGS].removeprefix("# ") for line in top]
    separators = [separator_of(line) for line in starts]
    rows = [split(line, separator) for line, separator in zip(starts, separators, strict=True)]
    at = _heading_row(rows, wanted)
    if at is None:
        raise _empty(path)
    return Cells(rows[at], rows_of(chain(top[at + 1 :], lines), separators[at], path, at + 2), separators[at])


def _in_workbook(path: Path, wanted: Sequence[Column], zipped: bool) -> Cells:
    if zipped:
        with zipfile.ZipFile(path) as archive:
            _refuse_large(path, sum(each.file_size for each in archive.infolist()))
    tables = {}
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        for sheet in (each for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible):
            rows = book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(skip_empty_area=False)
            top = [[str(cell).strip() for cell in row] for row in rows[:_HEADINGS_WITHIN_ROWS]]
            if (at := _heading_row(top, wanted)) is not None:
                tables[sheet.name] = Cells(top[at], enumerate(rows[at + 1 :], at + 2))
    if not tables:
        raise _empty(path)
    fits = {name: _fit(cells.headings, wanted) for name, cells in tables.items()}
    best, *others = (name for name in fits if fits[name] == max(fits.values()))
    if others and all(headings_for(column, tables[best].headings) for column in wanted if column.required):
        raise InputError(
            f"{path}: the sheets {best!r} and {others[0]!r} both hold such a table. Hide or remove all but one."
        )
    return tables[best]


def _heading_row(rows: list[list[str]], wanted: Sequence[Column]) -> int | None:
    """The last of the rows that fit best, since a title can name columns too. If none fits, the first widest."""
    if not any(map(any, rows)):
        return None
    fits = [_fit(row, wanted) for row in rows]
    if not any(max(fits)):
        return rows.index(max((row for row in rows if any(row)), key=len))
    return rows.index(rows[max(range(len(rows)), key=lambda at: (fits[at], at))])


def _fit(cells: list[str], wanted: Sequence[Column]) -> tuple[int, int]:
    found = [column for column in wanted if headings_for(column, cells)]
    return sum(column.required for column in found), len(found)


def _empty(path: Path) -> InputError:
    return InputError(f"{path} has no headings in its first {_HEADINGS_WITHIN_ROWS} rows. Fill it in, and save it.")
