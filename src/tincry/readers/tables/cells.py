"""The headings and rows of a table, wherever they stand in a text file or a workbook."""

import csv
import io
import math
import re
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, compress, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from tincry.core.errors import InputError
from tincry.core.rows import repeated, rows_at
from tincry.readers.format import faults_of
from tincry.readers.tables.headings import Column, headings_for
from tincry.readers.text.decoding import encoding_of, is_utf_8, refuse_garbled, rows_of, separator_of, shapes_of, split
from tincry.readers.text.numbers import decimal_mark

MOST_BYTES = 500_000_000
_HEADINGS_WITHIN_ROWS, _FIRST_LINES = 1000, 32
_CELLS_AT_ONCE, _LETTERS_AT_ONCE = 500_000, 2**22
_PADDING = " \t\v\f\r\x1c\x1d\x1e\x1f"
_LONGEST_HEADINGS = 50_000
_ZIP, _OLD_EXCEL = WORKBOOK_STARTS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Cells:
    headings: list[str]
    # Each row below the headings, with its number in the file.
    rows: Iterable[tuple[int, Sequence[Any]]]
    # None for a workbook.
    separator: str | None = None


@dataclass(frozen=True)
class _TextRows:
    """The rows in `texts`, each of whole lines. They can be gone through once."""

    texts: Iterator[str]
    separator: str
    origin: Path
    first_line: int

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        lines = (line for text in self.texts for line in io.StringIO(text, newline=""))
        if self.separator == " ":
            lines = (line.strip(" \n") + "\n" for line in lines)
        return rows_of(lines, self.separator, self.origin, self.first_line)


@contextmanager
def open_cells(
    path: Path, wanted: Sequence[Column], most_bytes: int | None = None, encoding: str = "auto", keeps_text: bool = True
) -> Iterator[Cells]:
    """The table whose headings name most of the `wanted` columns. Where only numbers are kept, text may be garbled."""
    with faults_of(path, CalamineError, zipfile.BadZipFile, UnicodeError):
        _refuse_large(path, path.stat().st_size, most_bytes)
        with path.open("rb") as file:
            start = file.read(len(_ZIP))
        if start in (_ZIP, _OLD_EXCEL):
            yield _in_workbook(path, wanted, start == _ZIP)
        elif is_utf_8(path):
            with path.open(encoding="utf_8_sig") as lines:
                yield in_text(lines, path, wanted)
        else:
            content = path.read_bytes()
            with path.open(encoding=(found := encoding_of(content, path, encoding))) as lines:
                cells = in_text(lines, path, wanted)
                if keeps_text and encoding == "auto" and not found.startswith("utf"):
                    text = content.decode(found)
                    refuse_garbled(text[max(text.find(max(cells.headings, key=len)), 0) :], found, path)
                del content
                yield cells


def _refuse_large(path: Path, size: int, most_bytes: int | None = None) -> None:
    if size > (most_bytes := most_bytes or MOST_BYTES):
        raise InputError(
            f"{path} holds {size / 1e6:,.0f} MB, and such a table may hold {most_bytes / 1e6:,.0f} MB. "
            "Remove the columns and rows that are not needed."
        )


def in_text(lines: Iterator[str], path: Path, wanted: Sequence[Column]) -> Cells:
    top = list(islice(lines, _HEADINGS_WITHIN_ROWS))
    # Below its first lines a signal has no word to look for.
    has_later_words = (
        "".join(top[_FIRST_LINES:]).encode(errors="replace").translate(None, b'0123456789eE+-.,;|" \t\r\n')
    )
    shapes = shapes_of(top if has_later_words else top[:_FIRST_LINES])
    wordy = {shape for shape in set(shapes) if _is_wordy(_start_of(shape))}
    # Only the first line and wordy ones can be headings.
    numbers = {0, *compress(range(len(top)), map(wordy.__contains__, shapes))}
    starts = [_start_of(line) if number in numbers else "" for number, line in enumerate(top[: max(numbers) + 1])]
    separators = [separator_of(line) if line else "," for line in starts]
    rows = [
        _spaced(line, top[number + 1 : number + 50]) if separator == " " else split(line, separator)
        for number, (line, separator) in enumerate(zip(starts, separators, strict=True))
    ]
    at = _heading_row(rows, wanted)
    if at is None:
        raise _empty(path)
    return Cells(rows[at], _TextRows(_texts(top[at + 1 :], lines), separators[at], path, at + 2), separators[at])


def _texts(top: list[str], rest: Iterator[str]) -> Iterator[str]:
    """Many whole lines at a time."""
    if not isinstance(rest, io.TextIOBase):
        yield "".join([*top, *rest])
        return
    while text := "".join([*top, rest.read(_LETTERS_AT_ONCE), rest.readline()]):
        top = []
        yield text


def _start_of(line: str) -> str:
    return line[:_LONGEST_HEADINGS].removeprefix("# ")


def _is_wordy(line: str) -> bool:
    return sum(map(str.isalpha, line)) > sum(map(str.isdigit, line))


def _spaced(line: str, below: list[str]) -> list[str]:
    """Headings that are set apart by spaces, and may hold some: before a unit, and in AEwin's `SIG STRNGTH`."""
    wide = re.split(r"\s{2,}", line.strip())
    if len(wide) > 1 and len(wide) == max((len(each.split()) for each in below), default=0) and '"' not in line:
        return wide
    if '"' in line:
        return split(line.strip(), " ")
    return re.findall(r"(?i)(?:sig )?\S+(?: [(\[][^)\]]{1,20}[)\]])?", line)


def frame_of(cells: Cells, origin: str, most_cells: float = math.inf) -> pd.DataFrame:
    """The rows by their number, without padding, empty rows, comments and repeats of the headings.

    Columns are positions. The one past the last heading holds whatever a row has beyond them.
    """
    width, count = len(cells.headings), 0
    blocks: list[pd.DataFrame] = []
    for frame in _blocks(cells.rows, width, is_text=bool(cells.separator)):
        if not cells.separator:
            frame = frame.map(lambda cell: cell.strip() if isinstance(cell, str) else cell).astype(object)
        blocks.append(_without_filler(frame, cells))
        count += len(blocks[-1]) * width
        if count > most_cells:
            raise InputError(f"{origin} has over {most_cells:,} cells to read. Remove the rows that are not needed.")
    return pd.concat(blocks)


def frame_with_numbers(cells: Cells, choose: Callable[[pd.DataFrame], Collection[int]]) -> pd.DataFrame | None:
    """As `frame_of`, but the columns that `choose` picks by the top rows are numbers at once, as in a workbook.

    For a long text that is twice as fast, in a third of the memory. None unless all is plain. It uses up the `cells`.
    """
    rows, width = cells.rows, len(cells.headings)
    if not isinstance(rows, _TextRows):
        return None
    first = next(rows.texts, "")
    top = _split_plain("\n".join(first.split("\n", _HEADINGS_WITHIN_ROWS)[:-1]), rows.separator, width)
    if top is None or not (numeric := choose(top.iloc[:, :width])):
        return None
    if not (decimal := decimal_mark((top[at] for at in numeric), rows.separator != ";")):
        return None
    blocks, line = [], rows.first_line
    for text in chain([first], rows.texts):
        if (frame := _split_plain(text, rows.separator, width, numeric, decimal)) is None:
            return None
        frame = frame.set_axis(pd.RangeIndex(line, line := line + len(frame), name="line"))
        blocks.append(_without_filler(frame, cells).drop(columns=width))
    whole = pd.concat(blocks)
    whole[width] = repeated("", whole.index)
    return whole


def _without_filler(frame: pd.DataFrame, cells: Cells) -> pd.DataFrame:
    # `# checked` is a comment, and `#1` or `# 1` is a name.
    if cells.separator and frame[0].dtype == "str" and frame[0].str.startswith("#").any():
        frame = frame[~frame[0].str.match(r"#($| [^0-9])")]
    # Column by column, since a workbook's may mix numbers and text.
    is_filled, differs = np.zeros((2, len(frame)), bool)
    for (_, column), heading in zip(frame.items(), [*cells.headings, ""], strict=True):
        is_filled, differs = is_filled | ~is_empty(column), differs | column.ne(heading).to_numpy(bool)
        if (is_filled & differs).all():
            break
    return rows_at(frame, is_filled & differs)


def is_empty(column: pd.Series) -> np.ndarray:
    return (column.isna() if column.dtype.kind == "f" else column.eq("")).to_numpy(bool)


def _blocks(rows: Iterable[tuple[int, Sequence[Any]]], width: int, is_text: bool) -> Iterator[pd.DataFrame]:
    """At least one. Text is split by Arrow for as long as it is plain, and from there on row by row."""
    at_once, has_none, index_name = _CELLS_AT_ONCE // (width + 1) + 1, True, "line" if is_text else "row"
    while isinstance(rows, _TextRows) and (text := next(rows.texts, "")):
        if (frame := _split_plain(text, rows.separator, width)) is None:
            rows = replace(rows, texts=chain([text], rows.texts))
            break
        yield frame.set_axis(pd.RangeIndex(rows.first_line, rows.first_line + len(frame), name=index_name))
        rows, has_none = replace(rows, first_line=rows.first_line + len(frame)), False
    rest = (each for each in rows if len(each[1]))
    while (numbered := list(islice(rest, at_once))) or has_none:
        numbers, padded = [number for number, _ in numbered], [_fitted(row, width) for _, row in numbered]
        frame = pd.DataFrame(padded, pd.Index(numbers, dtype="int64", name=index_name), range(width + 1), object)
        yield _stripped(frame) if is_text else frame
        has_none = False


def _split_plain(
    text: str, separator: str, width: int, numeric: Collection[int] = (), decimal: str = "."
) -> pd.DataFrame | None:
    """None unless each line is one row of `width` cells or empty, and Arrow reads it as Python would."""
    if separator == " " or "\ufeff" in text or "\0" in text or ('"' in text and ' "' in text):
        return None
    content, names = (text if text.endswith("\n") else text + "\n").encode(), [str(at) for at in range(width)]
    kinds = {name: pa.float64() if at in numeric else pa.large_string() for at, name in enumerate(names)}
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(use_threads=False, column_names=names, block_size=len(content) + 1),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=kinds, null_values=[""], decimal_point=decimal, check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    ends = np.flatnonzero(np.frombuffer(content, np.uint8) == ord("\n"))
    # An open quotation mark takes in the end of its line.
    if (
        len(table) != len(ends)
        or "\n" in str(table[-1][-1].as_py())
        or np.diff(ends, prepend=0).max() > csv.field_size_limit()
    ):
        return None
    columns = {at: each.to_numpy() if at in numeric else pd.array(each, "str") for at, each in enumerate(table.columns)}
    frame = pd.DataFrame(columns | {width: repeated("", pd.RangeIndex(len(table)))}, copy=False)
    is_bare = text.isascii() and not any(each in text for each in _PADDING if each != separator or '"' in text)
    return frame if is_bare else _stripped(frame)


def _stripped(frame: pd.DataFrame) -> pd.DataFrame:
    columns = {at: each if each.dtype.kind == "f" else each.astype("str").str.strip() for at, each in frame.items()}
    return pd.DataFrame(columns, copy=False)


def _fitted(row: Sequence[Any], width: int) -> list[Any]:
    if len(row) <= width:
        return [*row, *[""] * (width + 1 - len(row))]
    return [*row[:width], " ".join(map(str, row[width:]))]


def without_surplus(frame: pd.DataFrame, separator: str | None, origin: str) -> pd.DataFrame:
    """Cells beyond the headings mean that a row's cells have slipped."""
    width = frame.shape[1] - 1
    if separator and (over := frame[width] != "").any():
        raise InputError(
            f"{origin}, line {over.idxmax()} has more cells than its {width} headings. Give each column a "
            f"heading, and put quotation marks around a cell that holds the separator {separator!r}."
        )
    return frame.iloc[:, :width]


def _in_workbook(path: Path, wanted: Sequence[Column], zipped: bool) -> Cells:
    if zipped:
        with zipfile.ZipFile(path) as archive:
            _refuse_large(path, sum(each.file_size for each in archive.infolist()))
    tables = {}
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        for sheet in (each for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible):
            rows = book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(skip_empty_area=False)
            top = [[str(cell).strip() for cell in row] for row in rows[:_HEADINGS_WITHIN_ROWS]]
            top = [row if any(map(_is_wordy, row)) else [] for row in top]
            if (at := _heading_row(top, wanted)) is not None:
                tables[sheet.name] = Cells(top[at], enumerate(rows[at + 1 :], at + 2))
    if not tables:
        raise _empty(path)
    fits = {name: _fit(tuple(cells.headings), tuple(wanted)) for name, cells in tables.items()}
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
    fits = [_fit(tuple(row), tuple(wanted)) if any(row) else (0, 0) for row in rows]
    if not any(max(fits)):
        return rows.index(max((row for row in rows if any(row)), key=len))
    best = rows.index(rows[max(range(len(rows)), key=lambda at: (fits[at], at))])
    # A row of units fits columns that go by their unit, and their names stand above it.
    above = next((at for at in reversed(range(best)) if any(rows[at])), best)
    is_units = not any(headings_for(replace(column, by_unit=False), rows[best]) for column in wanted)
    has_names = (
        is_units and all(len(cell) < 8 for cell in rows[best]) and len(rows[above]) >= sum(map(bool, rows[best]))
    )
    return above if has_names else best


@lru_cache(maxsize=256)
def _fit(cells: tuple[str, ...], wanted: tuple[Column, ...]) -> tuple[int, int]:
    found = [column for column in wanted if headings_for(column, cells)]
    return sum(column.required for column in found), len(found)


def _empty(path: Path) -> InputError:
    return InputError(f"{path} has no headings in its first {_HEADINGS_WITHIN_ROWS} rows. Fill it in, and save it.")
