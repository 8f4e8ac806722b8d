"""The small tables that users bring beside their recordings: labels, stages, sensors, specimens."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from tincry.core.errors import InputError
from tincry.readers.tables.cells import frame_of, open_cells, without_surplus
from tincry.readers.tables.headings import METRES, SECONDS, Column, Heading, unit_in
from tincry.readers.tables.raw_tables import RawTable, as_text, converted, find_columns, name_rows

__all__ = ["METRES", "SECONDS", "Column", "SideTable", "name_of", "name_rows", "read_side_table"]

SideTable: TypeAlias = str | Path | pd.DataFrame
MOST_CELLS = 10_000_000


def read_side_table(
    table: SideTable, wanted: Sequence[Column], *, others: bool = True, encoding: str = "auto"
) -> pd.DataFrame:
    """The `wanted` columns that the table has, in SI units under tincry's names, and its `others` as they are.

    Blank cells are missing. The index is the line of a text file, or the row of a workbook or DataFrame, from 1.

    >>> read_side_table(pd.DataFrame({"X (cm)": ["2,5"]}), [Column("x_m", METRES)])["x_m"].tolist()
    [0.025]
    """
    return side_columns(raw_table(table, wanted, encoding), wanted, others)


def side_columns(raw: RawTable, wanted: Sequence[Column], others: bool = True) -> pd.DataFrame:
    found = find_columns(raw, wanted)
    used = [heading.position for heading in found.values()]
    kept = [at for at, heading in enumerate(raw.headings) if at in used or (others and heading)]
    cells = without_surplus(raw.cells, raw.separator, raw.origin)[kept]
    cells, found = _with_units_row(cells[(cells.notna() & cells.ne("")).any(axis=1)], found, raw.origin)
    if cells.empty:
        raise InputError(f"{raw.origin} has no rows below its headings. Fill it in, and save it.")
    return converted(replace(raw, cells=cells), found)


def raw_table(table: SideTable, wanted: Sequence[Column], encoding: str, keeps_text: bool = True) -> RawTable:
    origin = name_of(table)
    if isinstance(table, pd.DataFrame):
        return RawTable.of(table, origin)
    with open_cells(Path(table), wanted, None, encoding, keeps_text) as cells:
        headings = as_text(pd.Series(cells.headings, dtype="str")).fillna("").tolist()
        return RawTable(origin, headings, frame_of(cells, origin, MOST_CELLS), cells.separator)


def name_of(table: SideTable) -> str:
    """The table's name in a message."""
    if isinstance(table, pd.DataFrame):
        return "The table"
    if not isinstance(table, str | os.PathLike):
        raise InputError(f"A {type(table).__name__} cannot be read as a table. Give a path or a DataFrame.")
    return str(table)


def _with_units_row(
    raw: pd.DataFrame, found: dict[Column, Heading], origin: str
) -> tuple[pd.DataFrame, dict[Column, Heading]]:
    """Move a first row that holds only units from the table to the headings."""
    if raw.empty:
        return raw, found
    units = {column: unit_in(as_text(raw[each.position][:1]).fillna("").iloc[0]) for column, each in found.items()}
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
