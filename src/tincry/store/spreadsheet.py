"""Tables as CSV that a spreadsheet opens safely."""

from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

# A spreadsheet runs a cell that starts with one of these as a formula; an apostrophe keeps it text.
_FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"
_ROWS_AT_A_TIME = 100_000


def write_csv(table: pd.DataFrame, target: Path | BinaryIO, header: bool = True) -> None:
    """UTF-8 with a byte-order mark, without which Excel garbles µ and accents."""
    if isinstance(target, Path):
        with target.open("wb") as file:
            return write_csv(table, file)
    target.write("\ufeff".encode() * header)
    names = _as_text(pa.array(map(str, table.columns), pa.string())).to_pylist()
    for start in range(0, max(len(table), 1), _ROWS_AT_A_TIME):
        part = pa.Table.from_pandas(table.iloc[start : start + _ROWS_AT_A_TIME], preserve_index=False)
        part = pa.table([_as_text(column) for column in part.columns], names=names)
        pyarrow.csv.write_csv(part, target, pyarrow.csv.WriteOptions(include_header=header and not start))


def _as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        return pc.replace_substring_regex(column, _FORMULA_START, r"'\1")
    return column
