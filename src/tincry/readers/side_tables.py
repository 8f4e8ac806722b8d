"""The small tables that users bring beside their recordings: labels, stages, sensors, specimens."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from tincry.errors import InputError
from tincry.readers.cells import Cells, open_cells
from tincry.readers.headings import METRES, SECONDS, Column, Heading, headings_for, unit_in
from tincry.readers.numbers import read_numbers

__all__ = ["METRES", "SECONDS", "Column", "SideTable", "name_of", "name_rows", "read_side_table"]

SideTable: TypeAlias = str | Path | pd.DataFrame
MOST_CELLS = 10_000_000
# The apostrophe with which tincry's own CSV files keep text from running as a formula.
_FORMULA_GUARD = r"^'(\s*[=+\-@]|[\t\r])"
_ROWS_NAMED = 5


def read_side_table(table: SideTable, wanted: Sequence[Column], *, others: bool = True) -> pd.DataFrame:
    """The `wanted` columns that the table has, in SI units under tincry's names, and its `others` as they are.

    Blank cells are missing. The index is the line of a text file, or the row of a workbook or DataFrame, from 1.

    >>> read_side_table(pd.DataFrame({"X (cm)": ["2,5"]}), [Column("x_m", METRES)])["x_m"].tolist()
    [0.025]
    """
    origin, separator = name_of(table), None
    if isinstance(table, pd.DataFrame):
        frame = table.reset_index(drop=not any(table.index.names) or any(name in table for name in table.index.names))
        headings = [str(name).strip() for name in frame.columns]
        found = _find(headings, wanted, origin)
        raw = frame.set_axis(range(len(headings)), axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))
        raw = raw[_kept(headings, found, others)].dropna(how="all")
    else:
        with open_cells(Path(table), wanted) as cells:
            headings, separator = cells.headings, cells.separator
            found = _find(headings, wanted, origin)
            raw = _collect(cells, _kept(headings, found, others), origin)
    raw, found = _with_units_row(raw, found, origin)
    if raw.empty:
        raise InputError(f"{origin} has no rows below its headings. Fill it in, and save it.")
    # Spreadsheets write semicolons where the decimal mark is a comma, and there 1.234 is over a thousand.
    result = _converted(raw, found, headings, origin, point_is_decimal=separator != ";")
    for position in raw.columns.difference([heading.position for heading in found.values()]):
        name = headings[position]
        while name in result:
            name += "_input"
        result[name] = raw[position] if isinstance(table, pd.DataFrame) else _as_text(raw[position])
    return result


def name_of(table: SideTable) -> str:
    """The table's name in a message."""
    if isinstance(table, pd.DataFrame):
        return "The table"
    if not isinstance(table, str | os.PathLike):
        raise InputError(f"A {type(table).__name__} cannot be read as a table. Give a path or a DataFrame.")
    return str(table)


def name_rows(index: pd.Index) -> str:
    """Some rows of a side table in a message.

    >>> name_rows(pd.Index([2, 5], name="line"))
    'lines 2, 5'
    """
    more = f" and {len(index) - _ROWS_NAMED:,} more" if len(index) > _ROWS_NAMED else ""
    return f"{index.name}{'s' * (len(index) > 1)} {', '.join(map(str, index[:_ROWS_NAMED]))}{more}"


def _find(headings: list[str], wanted: Sequence[Column], origin: str) -> dict[Column, Heading]:
    found = {}
    for column in wanted:
        matches = headings_for(column, headings)
        if len(matches) > 1:
            first, second = (headings[each.position] for each in matches[:2])
            raise InputError(f"{origin}: both {first!r} and {second!r} could be {column.name}. Rename one of them.")
        if matches:
            found[column] = matches[0]
        elif column.required:
            shown = ", ".join(repr(each[:40]) for each in headings[:12] if each) + ", ..." * (len(headings) > 12)
            required = ", ".join(each.name for each in wanted if each.required)
            raise InputError(
                f"{origin} has no column {column.name!r}; its headings are {shown}. "
                f"It needs a row of headings with {required}."
            )
    return found


def _kept(headings: list[str], found: dict[Column, Heading], others: bool) -> list[int]:
    positions = {heading.position for heading in found.values()}
    return [at for at, heading in enumerate(headings) if at in positions or (others and heading)]


def _collect(cells: Cells, kept: list[int], origin: str) -> pd.DataFrame:
    """The kept columns, without empty rows, comments and repeats of the headings."""
    width, rows = len(cells.headings), {}
    for number, row in cells.rows:
        if cells.separator and _is_comment(row):
            continue
        if cells.separator and any(cell.strip() for cell in row[width:]):
            raise InputError(
                f"{origin}, line {number} has {len(row)} cells under {width} headings. Give each column a "
                f"heading, and put quotation marks around a cell that holds the separator {cells.separator!r}."
            )
        values = [_unpadded(row[at]) if at < len(row) else "" for at in kept]
        repeats = all(value == cells.headings[at] for at, value in zip(kept, values, strict=True))
        if any(value != "" for value in values) and not repeats:
            rows[number] = values
        if len(rows) * len(kept) > MOST_CELLS:
            raise InputError(f"{origin} has over {MOST_CELLS:,} cells to read. Remove the rows that are not needed.")
    index = pd.Index(list(rows), "int64", name="line" if cells.separator else "row")
    return pd.DataFrame(list(rows.values()), index, kept, dtype=object)


def _unpadded(cell: Any) -> Any:
    return cell.strip() if isinstance(cell, str) else cell


def _is_comment(row: Sequence[Any]) -> bool:
    """`# checked` is a comment, and `#1` or `# 1` is a name."""
    return bool(row) and re.match(r"#($| [^0-9])", row[0]) is not None


def _with_units_row(
    raw: pd.DataFrame, found: dict[Column, Heading], origin: str
) -> tuple[pd.DataFrame, dict[Column, Heading]]:
    """Move a first row that holds only units from the table to the headings."""
    if raw.empty:
        return raw, found
    units = {column: unit_in(_as_text(raw[each.position][:1]).fillna("").iloc[0]) for column, each in found.items()}
    quantities = [column for column in found if column.units]
    stated = [column for column in quantities if units[column] in (column.units or ())]
    if not stated or any(units[column][:1].isdigit() for column in quantities):
        return raw, found
    for column in stated:
        sizes, above = column.units or {}, found[column].unit
        if above and sizes.get(above) != sizes[units[column]]:
            raise InputError(
                f"{origin}: {column.stem} is in {above} by its heading and in {units[column]} by "
                f"{name_rows(raw.index[:1])}. Correct one of them."
            )
    return raw.iloc[1:], found | {column: Heading(found[column].position, units[column]) for column in stated}


def _converted(
    raw: pd.DataFrame, found: dict[Column, Heading], headings: list[str], origin: str, point_is_decimal: bool
) -> pd.DataFrame:
    def place(row: int) -> str:
        return f"{origin}, {raw.index.name} {row}"

    numeric = {headings[each.position]: raw[each.position] for key, each in found.items() if key.units or key.whole}
    numbers = read_numbers(pd.DataFrame(numeric, raw.index), place, point_is_decimal)
    result = pd.DataFrame(index=raw.index)
    for column, each in found.items():
        heading = headings[each.position]
        if column.units:
            if each.unit not in column.units:
                raise InputError(
                    f"{origin}: the heading {heading!r} states no unit that tincry knows, so the size of "
                    f"{numbers[heading].iloc[0]:g} in {name_rows(raw.index[:1])} is unknown. Write it as "
                    f"'{column.stem} ({next(iter(column.units))})', or with another of: {_spellings(column)}."
                )
            size = column.units[each.unit]
            result[column.name] = numbers[heading] * size.numerator / size.denominator
        elif column.whole:
            if (wrong := (numbers[heading] % 1 > 0) | (numbers[heading].abs() > 2**53)).any():
                row = wrong.idxmax()
                raise InputError(
                    f"{place(row)}: {numbers[heading][row]:g} under {heading!r} must be a whole number of up to "
                    "15 digits. Correct it."
                )
            result[column.name] = numbers[heading].astype("Int64")
        else:
            result[column.name] = _as_text(raw[each.position])
    return result


def _spellings(column: Column) -> str:
    first_by_size = {size: spelling for spelling, size in reversed(list((column.units or {}).items()))}
    return ", ".join(first_by_size[size] for size in sorted(first_by_size))


def _as_text(cells: pd.Series) -> pd.Series:
    """A workbook stores the label 20 as the number 20.0, which is "20" again here."""
    written = [f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in cells.tolist()]
    text = pd.Series(written, cells.index, "str").str.replace(_FORMULA_GUARD, r"\1", regex=True).str.strip()
    return text.where(cells.notna() & (text != ""))
