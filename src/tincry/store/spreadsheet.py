"""Tables as CSV that a spreadsheet opens safely."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tincry.core.jobs import Jobs
from tincry.core.rows import blocks

# A spreadsheet runs a cell that starts with one of these as a formula; an apostrophe keeps it text.
_FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"
_ROWS_AT_A_TIME = 10_000


def write_csv(table: pd.DataFrame, target: Path | BinaryIO, header: bool = True, jobs: Jobs | None = None) -> None:
    """UTF-8 with a byte-order mark, without which Excel garbles µ and accents."""
    if isinstance(target, Path):
        with target.open("wb") as file:
            return write_csv(table, file)
    target.writelines(csv_pieces(as_arrow(table), jobs or Jobs(1), header))


def as_arrow(table: pd.DataFrame) -> pa.Table:
    """Its numbers and texts stay where they are."""
    return pa.Table.from_pandas(table, preserve_index=False, nthreads=1)


def csv_pieces(table: pa.Table, jobs: Jobs, header: bool = True) -> Iterator[bytes]:
    """The file's content. Turning numbers into text is nearly all the work, and the `jobs` share it."""
    yield "\ufeff".encode() * header
    tasks = [(table[rows], header and not rows.start) for rows in blocks(max(len(table), 1), _ROWS_AT_A_TIME)]
    yield from jobs.map(_lines, tasks)


def _lines(table: pa.Table, header: bool) -> pa.Buffer:
    names = _as_text(pa.array(table.column_names, pa.string())).to_pylist()
    options, lines = pyarrow.csv.WriteOptions(include_header=header), pa.BufferOutputStream()
    pyarrow.csv.write_csv(pa.table([_as_text(column) for column in table.columns], names=names), lines, options)
    return lines.getvalue()


def _as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
    # Texts repeat, and hardly any needs it.
    if is_text and pc.any(pc.match_substring_regex(column.unique(), _FORMULA_START)).as_py():
        return pc.replace_substring_regex(column, _FORMULA_START, r"'\1")
    return column
