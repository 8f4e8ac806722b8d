"""Rows of a long table, taken without copying it. At ten million hits, each column of numbers is 80 MB."""

import warnings
from collections.abc import Iterable, Iterator
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

Table = TypeVar("Table", pd.DataFrame, pd.Series)

# Few enough for a step's temporary arrays to stay in the processor's cache.
BLOCK_ROWS = 2**16

# Columns are kept apart on purpose. From a hundred on, pandas would advise joining them each time that one is added.
warnings.filterwarnings("ignore", "DataFrame is highly fragmented", module=r"tincry\.")


def blocks(count: int, size: int = BLOCK_ROWS) -> Iterator[slice]:
    """
    >>> list(blocks(5, 3))
    [slice(0, 3, None), slice(3, 5, None)]
    """
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def as_slice(rows: np.ndarray) -> slice | np.ndarray:
    """Positions or marks. Those of rows that follow each other become a slice, which gives a view and no copy.

    >>> as_slice(np.array([2, 3, 4])), as_slice(np.array([False, True, True])), as_slice(np.array([2, 4]))
    (slice(2, 5, None), slice(1, 3, None), array([2, 4]))
    """
    if not len(rows):
        return slice(0, 0)
    if rows.dtype == bool:
        span = slice(first := int(rows.argmax()), first + int(np.count_nonzero(rows)))
        return span if rows[span].all() else rows
    is_unbroken = rows[-1] - rows[0] == len(rows) - 1 and rows[0] >= 0 and is_rising(rows, strictly=True)
    return slice(int(rows[0]), int(rows[-1]) + 1) if is_unbroken else rows


def at(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`values[rows]`, to be read and never changed."""
    return values[as_slice(rows)]


def rows_at(table: Table, rows: np.ndarray) -> Table:
    """`table.iloc[rows]`, for positions or marks."""
    if isinstance(span := as_slice(rows), slice):
        return table.iloc[span]
    if rows.dtype == bool:
        return table.iloc[rows]
    # Arrow joins all the pieces of a column of text before it takes from them.
    return table.iloc[(first := rows.min()) : rows.max() + 1].iloc[rows - first]


def with_ids(table: Table, hit_ids: pd.Index) -> Table:
    """`table.loc[hit_ids]`."""
    if isinstance(hit_ids, pd.RangeIndex) and hit_ids.step == 1 and table.index.equals(pd.RangeIndex(len(table))):
        span = table.iloc[hit_ids.start : hit_ids.stop]
        if span.index.equals(hit_ids):
            return span
    return table if hit_ids.equals(table.index) else table.loc[hit_ids]


def ids_where(index: pd.Index, marks: np.ndarray) -> pd.Index:
    """`index[marks]`."""
    return index[as_slice(marks)]


def marks_of(index: pd.Index, hit_ids: pd.Index) -> np.ndarray:
    """`index.isin(hit_ids)`, without a table of hashes where `index` counts from 0."""
    if not index.equals(pd.RangeIndex(len(index))):
        return index.isin(hit_ids)
    marks = np.zeros(len(index), bool)
    for rows in blocks(len(hit_ids)):
        known = hit_ids[rows].to_numpy(np.int64)
        marks[known[(known >= 0) & (known < len(index))]] = True
    return marks


def columns_of(table: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """Those of these columns that it has. `table[names]` would copy the ones that pandas stores together."""
    return pd.DataFrame({name: table[name] for name in names if name in table}, table.index, copy=False)


def with_first(table: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    return columns_of(table, dict.fromkeys([*names, *table.columns]))


def is_rising(values: np.ndarray, strictly: bool = False) -> bool:
    """False if a NaN stands among others."""
    return bool((values[1:] > values[:-1] if strictly else values[1:] >= values[:-1]).all())


def in_order_of(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`rows` by their rising `values`. Equal ones keep their order, and NaN comes last."""
    own = at(values, rows)
    return rows if is_rising(own) else rows[np.argsort(own, kind="stable")]


def repeated(text: str | None, index: pd.Index) -> pd.Series:
    """A column of one text, or of none. It is one block over and over, so it takes no more memory than that."""
    block = pa.repeat(pa.scalar(text, pa.large_string()), min(len(index), BLOCK_ROWS))
    pieces = [block[: each.stop - each.start] for each in blocks(len(index))]
    return pd.Series(pd.array(pa.chunked_array(pieces, block.type), "str"), index, copy=False)


def zeros(index: pd.Index, dtype: type = np.int64) -> pd.Series:
    """The system gives them memory only once they are written to."""
    return pd.Series(np.zeros(len(index), dtype), index, copy=False)
