"""Tables as the sheets of one Excel workbook."""

import math
import re
from collections.abc import Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from openpyxl import Workbook, load_workbook
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from tincry.report.tables.sheets import CONTENTS, Sheet

_MOST_ROWS = 2**20 - 1
# Of a column, in letters.
_NARROWEST, _WIDEST = 12, 90
_HEADING_FONT, _WRAPPED = Font(name="Calibri", size=11, bold=True), Alignment(wrap_text=True)
# XML cannot hold these. Excel reads `_x0001_` as that character, so such a text needs its underscore escaped too.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_workbook(sheets: Sequence[Sheet], path: Path) -> None:
    """The captions stand on the first sheet, so that every other begins with its headings."""
    cut = f" Its first {_MOST_ROWS:,} rows; the CSV file has all."
    captions = [(each.name, each.caption + (cut if len(each.table) > _MOST_ROWS else "")) for each in sheets]
    book = Workbook(write_only=True)
    book.properties.creator = "tincry"
    _fill(book.create_sheet(CONTENTS), pd.DataFrame(captions, columns=["Sheet", "What it holds"]))
    for sheet in sheets:
        _fill(book.create_sheet(sheet.name), sheet.table.head(_MOST_ROWS))
    book.save(path)


def rows_of_sheet(path: Path, name: str, most: int | None = None) -> list[tuple[Any, ...]]:
    """From its headings on. Unlike a CSV file, a sheet tells the text 007 from a number."""
    with closing(load_workbook(path, read_only=True, data_only=True)) as book:
        return list(islice(book[name].values, most))


def _fill(sheet: Any, table: pd.DataFrame) -> None:
    """Most tables are tiny, and each step of pandas would take longer than all their cells."""
    sheet.freeze_panes = "B2"
    for place, (heading, values) in enumerate(zip(table.columns, table.head(100).to_numpy(object).T, strict=True), 1):
        texts = [*str(heading).split(), *(each for each in values if isinstance(each, str))]
        width = max([_NARROWEST, *map(len, texts)])
        sheet.column_dimensions[get_column_letter(place)].width = min(width, _WIDEST) + 2
    headings = [_cell(sheet, str(heading)) for heading in table.columns]
    for heading in headings:
        heading.font, heading.alignment = _HEADING_FONT, _WRAPPED
    sheet.append(headings)
    formats = [_number_format(column) for _, column in table.items()]
    cells = table.astype(object).to_numpy()
    for row in np.where(pd.isna(cells), np.array(None), cells):
        sheet.append([_cell(sheet, *each) for each in zip(row, formats, strict=True)])


def _number_format(column: pd.Series) -> str:
    """A sheet shows three digits of a typical value, and keeps them all."""
    if column.dtype.kind != "f":
        return "General"
    sizes = np.abs(column.to_numpy(float, na_value=np.nan))
    sizes = sizes[sizes > 0]
    if np.isfinite(sizes).all() and (sizes % 1 == 0).all():
        return "General"
    typical = np.median(sizes)
    if not 1e-3 <= typical < 1e9:
        return "0.00E+00"
    return f"{0:.{max(0, 2 - math.floor(math.log10(typical)))}f}"


def _cell(sheet: Any, value: object, number_format: str = "General") -> Cell:
    if value is None or isinstance(value, int | float):
        cell = WriteOnlyCell(sheet, value if value is None or math.isfinite(value) else None)
        cell.number_format = number_format
        return cell
    cell = WriteOnlyCell(sheet, _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value)))
    if cell.data_type != "s":
        # It was taken for a formula or an error. The prefix keeps it text when the user edits it, too.
        cell.data_type, cell.quotePrefix = "s", True
    return cell
