"""From a table's cells to columns under tincry's names, in SI units."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tincry.core.columns import first_marked
from tincry.core.errors import AnswerNeeded, InputError
from tincry.core.needs import Meaning, Need
from tincry.readers.tables.headings import (
    HERTZ,
    METRES,
    NEWTONS,
    PASCALS,
    SECONDS,
    VOLTS,
    Column,
    Heading,
    headings_for,
    key_of,
    unit_in,
    words_of,
)
from tincry.readers.text.numbers import read_numbers

# The apostrophe with which tincry's own CSV files keep text from running as a formula.
_FORMULA_GUARD = r"^'(\s*[=+\-@]|[\t\r])"
_LONG_FRACTION = re.compile(r"([.,]0*[0-9]{7})[0-9]+")
_ROWS_NAMED, _VALUES_SHOWN = 5, 4


@dataclass(frozen=True)
class RawTable:
    """`cells` is as `frame_of` gives it. `typed` cells come from a DataFrame, and keep their types."""

    origin: str
    headings: list[str]
    cells: pd.DataFrame
    separator: str | None = None
    typed: bool = False
    # The headings before they were renamed.
    written: list[str] | None = None

    @classmethod
    def of(cls, table: pd.DataFrame, origin: str) -> "RawTable":
        frame = table.reset_index(drop=not any(table.index.names) or any(name in table for name in table.index.names))
        cells = frame.set_axis(range(frame.shape[1]), axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))
        cells[frame.shape[1]] = False
        return cls(origin, [str(name).strip() for name in frame.columns], cells, typed=True)

    def with_units_in_headings(self) -> "RawTable":
        """A first row without numbers that names a unit is moved up, in brackets."""
        if self.cells.empty:
            return self
        first = as_text(self.cells.iloc[0, : len(self.headings)].astype(object)).fillna("")
        units = [unit_in(cell) for cell in first]
        if any(unit[:1].isdigit() for unit in units) or not {*units} & {*SECONDS, *HERTZ, *VOLTS, *NEWTONS, "db", "aj"}:
            return self
        headings = [
            f"{heading} ({cell.strip('()[] ')})" if unit and words_of(heading)[1:][-1:] != (unit,) else heading
            for heading, cell, unit in zip(self.headings, first, units, strict=True)
        ]
        return replace(self, headings=headings, cells=self.cells.iloc[1:])

    def renamed(self, names: Mapping[str, str]) -> "RawTable":
        """Headings are matched in any letter case, with or without their unit.

        One list serves every table, so an entry for `Time` leaves `Time (min)` of another table its own unit.

        >>> table = RawTable("", ["TIME", "Time (min)", "Time (ticks)"], pd.DataFrame())
        >>> table.renamed({"Time": "time (s)"}).headings
        ['time (s)', 'time (min)', 'time (s)']
        """
        by_key, headings = {key_of(old): new for old, new in names.items()}, []
        for old in self.headings:
            bare, bracket, unit = old.replace("[", "(").partition("(")
            new = by_key.get(key_of(old), by_key.get(key_of(bare), old))
            keeps_unit = bracket and new != old and not {"(", "[", "_"} & set(new)
            stem, _, given = new.replace("[", "(").partition("(")
            if key_of(old) not in by_key and new != old and _are_alike(unit, given):
                new, keeps_unit = stem.strip(), True
            headings.append(f"{new} ({unit}" if keeps_unit else new)
        return replace(self, headings=headings, written=self.written or self.headings)


def _are_alike(*units: str) -> bool:
    return any({*map(unit_in, units)} <= kind.keys() for kind in (SECONDS, NEWTONS, METRES, PASCALS, HERTZ, VOLTS))


def meanings_of(raw: RawTable, wanted: Iterable[Column], carries: bool = False) -> tuple[Meaning, ...]:
    """What each heading is among the `wanted` columns. A table that `carries` keeps the others as they are."""
    rows = np.unique(np.linspace(0, len(raw.cells) - 1, min(_VALUES_SHOWN, len(raw.cells))).astype(int))
    some, found = raw.cells.iloc[rows], dict[int, dict[str, Any]]()
    for column in wanted:
        for each in (matches := headings_for(column, raw.headings)):
            is_unsure = len(matches) > 1 or bool(column.units and each.unit not in column.units)
            found.setdefault(each.position, {"column": column.name, "unit": each.unit, "is_unsure": is_unsure})
    return tuple(
        Meaning(heading, _shown(some[at]) if at in some else (), **found.get(at, {"is_carried": carries}))
        for at, heading in enumerate(raw.written or raw.headings)
        if raw.headings[at]
    )


def _shown(cells: pd.Series) -> tuple[str, ...]:
    texts = (f"{cell:.7g}" if isinstance(cell, float) else str(cell) for cell in cells.tolist())
    return tuple(_LONG_FRACTION.sub(r"\1", text)[:24] for text in texts if text)


def need_of(raw: RawTable, wanted: Iterable[Column]) -> Need:
    return Need("read.columns", Path(raw.origin), meanings=meanings_of(raw, wanted))


def name_rows(index: pd.Index) -> str:
    """Some rows of a side table in a message.

    >>> name_rows(pd.Index([2, 5], name="line"))
    'lines 2, 5'
    """
    more = f" and {len(index) - _ROWS_NAMED:,} more" if len(index) > _ROWS_NAMED else ""
    return f"{index.name}{'s' * (len(index) > 1)} {', '.join(map(str, index[:_ROWS_NAMED]))}{more}"


def find_columns(raw: RawTable, wanted: Sequence[Column]) -> dict[Column, Heading]:
    headings, origin, found = raw.headings, raw.origin, {}
    for column in wanted:
        matches = headings_for(column, headings)
        if len(matches) > 1:
            first, second = (headings[each.position] for each in matches[:2])
            message = f"{origin}: both {first!r} and {second!r} could be {column.name}. Rename one of them."
            raise AnswerNeeded(message, need_of(raw, wanted))
        if matches:
            found[column] = matches[0]
        elif column.required:
            shown = ", ".join(repr(each[:40]) for each in headings[:12] if each) + ", ..." * (len(headings) > 12)
            required = ", ".join(each.name for each in wanted if each.required)
            raise AnswerNeeded(
                f"{origin} has no column {column.name!r}; its headings are {shown}. "
                f"It needs a row of headings with {required}.",
                need_of(raw, wanted),
            )
    return found


def converted(
    raw: RawTable, found: Mapping[Column, Heading], maybe_numbers: Collection[int] = (), can_rename: bool = False
) -> pd.DataFrame:
    """The `found` columns, then the other cells under their headings: as text, unless among `maybe_numbers`."""
    cells, headings = raw.cells, raw.headings

    def place(row: int) -> str:
        return f"{raw.origin}, {cells.index.name} {row}"

    for column, each in found.items():
        if column.units and each.unit not in column.units:
            example = "".join(
                f"{cell[:20]} in {name_rows(cells.index[:1])}" for cell in as_text(cells[each.position][:1]).dropna()
            )
            spelled = f"{column.stem} ({next(iter(column.units))})"
            mapping = f' Or map it, and leave the file: --set "read.columns.{headings[each.position]}={spelled}".'
            raise AnswerNeeded(
                f"{raw.origin}: the heading {headings[each.position]!r} states no unit that tincry knows, so the size "
                f"of {example or 'its values'} is unknown. Write it as '{spelled}', "
                f"or with another of: {_spellings(column)}.{mapping * can_rename}",
                need_of(raw, found),
            )
    numeric = {headings[each.position]: cells[each.position] for key, each in found.items() if key.units or key.whole}
    optional = {at: headings[at] for at in maybe_numbers}
    columns = numeric | {at: cells[at] for at in optional}
    # Spreadsheets write semicolons where the decimal mark is a comma, and there 1.234 is over a thousand.
    numbers = read_numbers(pd.DataFrame(columns, cells.index, copy=False), place, raw.separator != ";", optional)
    result = {}
    for column, each in found.items():
        heading = headings[each.position]
        if column.units:
            size = column.units[each.unit]
            values = numbers[heading]
            result[column.name] = values if size == 1 else values * float(size.numerator) / float(size.denominator)
        elif column.whole:
            if (wrong := (numbers[heading] > np.floor(numbers[heading])) | (numbers[heading].abs() > 2**53)).any():
                row = first_marked(wrong)
                raise InputError(
                    f"{place(row)}: {numbers[heading][row]:g} under {heading!r} must be a whole number of up to "
                    "15 digits. Correct it."
                )
            result[column.name] = numbers[heading].astype("Int64")
        else:
            result[column.name] = as_text(cells[each.position])
    for at in other_positions(cells, found):
        name = headings[at]
        while name in result:
            name += "_input"
        result[name] = numbers[at] if at in numbers else cells[at].copy() if raw.typed else as_text(cells[at])
    return pd.DataFrame(result, cells.index, copy=False)


def other_positions(cells: pd.DataFrame, found: Mapping[Column, Heading]) -> list[Any]:
    """Those of the columns that were not recognised."""
    return cells.columns.difference([heading.position for heading in found.values()]).tolist()


def _spellings(column: Column) -> str:
    first_by_size = {size: spelling for spelling, size in reversed(list((column.units or {}).items()))}
    return ", ".join(first_by_size[size] for size in sorted(first_by_size))


def as_text(cells: pd.Series) -> pd.Series:
    """A workbook stores the label 20 as the number 20.0, which is "20" again here."""
    written: Any = cells
    if cells.dtype != "str":
        written = [f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in cells.tolist()]
    text = pd.Series(written, cells.index, "str")
    # The replacement runs in Python, cell by cell.
    if text.str.contains("'", regex=False).any():
        text = text.str.replace(_FORMULA_GUARD, r"\1", regex=True)
    text = text.str.strip()
    return text if (is_filled := cells.notna() & (text != "")).all() else text.where(is_filled)
