"""Numbers as people write them, with either decimal mark and with or without grouped thousands."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tincry.core.columns import first_marked
from tincry.core.errors import InputError
from tincry.core.rows import blocks

_NO_VALUE = ["", "-", "na", "n/a", "#n/a", "nan", "null", "none"]
_GROUPING_SPACE = "[ '’\u00a0\u2009\u202f]"  # noqa: RUF001
_MARKS_SWAPPED = bytes.maketrans(b".,", b",.")
_TOP_ROWS = 200


def read_numbers(
    cells: pd.DataFrame,
    place: Callable[[int], str],
    point_is_decimal: bool,
    optional: Mapping[Any, str] = MappingProxyType({}),
) -> pd.DataFrame:
    """The cells as floats, missing where blank. `place` names a row, given its index.

    An `optional` column is left out if it holds anything but numbers. Its heading stands beside its key.

    `1,234` is read as the table's other numbers show, and refused if they do not. So is `1.234`, except that it
    is a fraction where nothing speaks against it and `point_is_decimal`.

    >>> read_numbers(pd.DataFrame({"x": ["1,234", "0,5", "1.000,5"]}), str, True)["x"].tolist()
    [1.234, 0.5, 1000.5]
    """
    if (plain := _all_plain(cells, point_is_decimal, optional)) is not None:
        return plain
    # In a column that also has a word, tincry's own CSV files guard a minus sign with an apostrophe.
    texts = {name: _written(cells[name]).str.removeprefix("" if name in optional else "'") for name in cells}
    readings = {name: _readings(text) for name, text in texts.items()}
    for name in optional:
        if _has_words(texts[name], *readings[name]):
            del readings[name]
    has_points = any((point.notna() & comma.isna()).any() for point, comma in readings.values())
    has_commas = any((comma.notna() & point.isna()).any() for point, comma in readings.values())
    numbers = {}
    for name, (point, comma) in readings.items():
        text = texts[name]
        unclear = point.notna() & comma.notna() & (point != comma) & (has_points == has_commas)
        if point_is_decimal and not has_commas:
            unclear &= text.str.contains(",", regex=False)
        if unclear.any():
            row = first_marked(unclear)
            low, high = sorted([point[row], comma[row]], key=abs)
            raise InputError(
                f"{place(row)}: {text[row]!r} under {optional.get(name, name)!r} may mean {low:g} or {high:g}. "
                f"Write {high:g} if it is that, or else {text[row]}0."
            )
        values = comma.fillna(point) if has_commas else point.fillna(comma)
        numbers[name] = values.reindex(cells.index).fillna(_stored(cells[name]))
        wrong = ~_is_blank(cells[name][~np.isfinite(numbers[name])])
        if wrong.any() and name in optional:
            del numbers[name]
        elif wrong.any():
            row = first_marked(wrong)
            raise InputError(
                f"{place(row)}: {str(cells[name][row])[:60]!r} under {name!r} is not a number. "
                "Write a plain number, such as 90.5, with any unit in the heading."
            )
    return pd.DataFrame(numbers, cells.index)


def _has_words(text: pd.Series, point: pd.Series, comma: pd.Series) -> bool:
    return bool((point.isna() & comma.isna() & ~_is_blank(text)).any())


def _all_plain(cells: pd.DataFrame, point_is_decimal: bool, optional: Collection[Any]) -> pd.DataFrame | None:
    """The usual table, many times as fast: one decimal mark that is beyond doubt, and no thousands. Else None."""
    tops = {name: column.iloc[:_TOP_ROWS] for name, column in cells.items() if column.dtype == "str"}
    for name in tops.keys() & optional:
        text = _written(tops[name])
        if _has_words(text, *_readings(text)):
            del tops[name]
    if not (decimal := decimal_mark(tops.values(), point_is_decimal or not tops)):
        return None
    numbers = {}
    for name, column in cells.items():
        values: np.ndarray | None
        if column.dtype.kind in "iuf":
            values = column.to_numpy(float, copy=True, na_value=np.nan)
        elif name in tops:
            values = _cast(column, decimal)
        elif column.dtype == "str":
            continue
        else:
            return None
        if values is None or np.isinf(values).any():
            return None
        numbers[name] = values
    return pd.DataFrame(numbers, cells.index, copy=False)


def decimal_mark(columns: Iterable[pd.Series], point_is_decimal: bool) -> str:
    """The first that the top cells show beyond doubt, or none. It holds if all the numbers are plain with it."""
    cells = "\n".join(cell or "" for each in columns for cell in pa.array(each.iloc[:_TOP_ROWS]).to_pylist())
    # Before three digits, a mark may be that of thousands.
    shown = re.search(r"(?m)[.,](?![0-9]{3}$)", cells)
    return shown[0] if shown else "." if point_is_decimal else ""


def _cast(cells: pd.Series, decimal: str) -> np.ndarray | None:
    """None unless each cell is a plain number or blank."""
    numbers, column = np.empty(len(cells)), pa.chunked_array(pa.array(cells))
    for rows in blocks(len(cells)):
        text = column[rows].combine_chunks()
        if decimal == ",":
            *layout, letters = text.buffers()
            swapped = pa.py_buffer(bytes(letters or b"").translate(_MARKS_SWAPPED))
            text = pa.Array.from_buffers(text.type, len(text), [*layout, swapped], offset=text.offset)
        try:
            numbers[rows] = _floats_of_filled(text)
        except pa.ArrowInvalid:
            return None
    gaps = np.isnan(numbers)
    return None if gaps.any() and not _is_blank(cells[gaps]).all() else numbers


def _floats_of_filled(text: pa.Array) -> np.ndarray:
    if not pc.min(pc.binary_length(text)).as_py():
        text = pc.if_else(pc.equal(text, ""), None, text)
    return text.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _written(cells: pd.Series) -> pd.Series:
    """The cells that are text. A workbook or a DataFrame also has cells that are numbers already."""
    if cells.dtype.kind in "iuf":
        cells = cells.iloc[:0]
    elif cells.dtype != "str":
        cells = cells[np.array([isinstance(cell, str) for cell in cells.tolist()], bool)]
    return cells.astype("str").str.strip().str.replace("−", "-")


def _stored(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind in "iuf" or cells.dtype == "str":
        return pd.Series(np.nan if cells.dtype == "str" else cells, cells.index, "float64")
    kinds = int | float | np.integer | np.floating
    values = [cell if isinstance(cell, kinds) and not isinstance(cell, bool) else np.nan for cell in cells.tolist()]
    return pd.Series(values, cells.index, "float64")


def _is_blank(cells: pd.Series) -> pd.Series:
    return cells.isna() | cells.astype("str").str.strip().str.lower().isin(_NO_VALUE)


def _readings(text: pd.Series) -> tuple[pd.Series, pd.Series]:
    """With a decimal point, and with a decimal comma. An instrument's values repeat, and each is read once."""
    codes, distinct = pd.factorize(text, use_na_sentinel=False)
    point, comma = (pd.Series(_read(pd.Series(distinct), *marks)[codes], text.index) for marks in (".,", ",."))
    return point, comma


def _read(text: pd.Series, decimal: str, thousands: str) -> np.ndarray:
    """Missing where the text is no number with these marks."""
    group = f"(?:[{thousands}]|{_GROUPING_SPACE})"
    plain = rf"(?:[0-9]+[{decimal}]?[0-9]*|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?"
    grouped = rf"[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+(?:[{decimal}][0-9]*)?"
    numbers = np.full(len(text), np.nan)
    # Taking out the marks between thousands is slow, and few cells have any.
    is_plain = text.str.fullmatch(f"[+-]?{plain}").to_numpy(bool)
    numbers[is_plain] = _floats(text[is_plain], decimal)
    if not is_plain.all() and (is_grouped := ~is_plain & text.str.fullmatch(f"[+-]?{grouped}").to_numpy(bool)).any():
        numbers[is_grouped] = _floats(text[is_grouped].str.replace(group, "", regex=True), decimal)
    return numbers


def _floats(text: pd.Series, decimal: str) -> np.ndarray:
    with_points = text if decimal == "." else text.str.replace(decimal, ".")
    return pa.array(with_points, pa.large_string()).cast(pa.float64()).to_numpy(zero_copy_only=False)
