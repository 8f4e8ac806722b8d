"""A table of the report as a spreadsheet wants it: numbers as numbers, one in each cell."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from tincry.core.words import MISSING
from tincry.report.blocks import Cell, Table

_PLAIN_FIGURE = re.compile(r"([-+]?\d+(?:,\d{3})*(?:\.\d+)?)(%?)")
_Column: TypeAlias = np.ndarray | pd.api.extensions.ExtensionArray


def as_numbers(table: Table) -> pd.DataFrame:
    """A cell such as `12 ± 3` takes two columns, and words among figures, such as `too few`, one of their own.

    >>> rows = [["007", Cell.with_spread(1.25, 0.5, "SE")], ["A", "too few"]]
    >>> as_numbers(Table("", ["Test", "b"], rows))
      Test     b  b SE   b note
    0  007  1.25   0.5      NaN
    1    A   NaN   NaN  too few
    """
    columns: dict[str, _Column] = {}
    for place, heading in enumerate(table.header):
        for name, column in _columns([row[place] for row in table.rows], place >= table.text_columns):
            name = f"{heading} {name}".strip()
            # A user's column may be named like one of ours.
            while name in columns:
                name += "'"
            columns[name] = column
    return pd.DataFrame(columns)


def _columns(cells: Sequence[str], are_figures: bool) -> Iterator[tuple[str, _Column]]:
    """By what follows the heading."""
    found = [_numbers(cell, are_figures) for cell in cells]
    names = list(dict.fromkeys(name for own in found for name in own))
    for name in names:
        values = np.array([own.get(name, np.nan) for own in found], float)
        # The first column stays if it is empty, as it does in the report.
        if (is_known := np.isfinite(values)).any() or name == names[0]:
            yield str(name), np.where(is_known, values, np.nan)
    words = [None if own or cell == MISSING else str(cell) for cell, own in zip(cells, found, strict=True)]
    if not names or any(words):
        yield "note" if names else "", pd.array(words, dtype="str")


def _numbers(cell: str, is_figure: bool) -> Mapping[str, float]:
    if isinstance(cell, Cell):
        return cell.numbers
    # A figure that a section gave as text has only the digits that it shows.
    if is_figure and (plain := _PLAIN_FIGURE.fullmatch(cell.replace("−", "-"))):
        return {"(%)" if plain[2] else "": float(plain[1].replace(",", ""))}
    return {}
