"""Which heading names which column, and in what unit."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

# Sizes in SI units by spelling; the first spelling is the SI unit. Fractions keep 300 ms exactly equal to 0.3 s.
Units = Mapping[str, Fraction]


def _units(sizes: Mapping[str, str]) -> Units:
    return {_plain(spelling): Fraction(size) for spellings, size in sizes.items() for spelling in spellings.split()}


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _words(text: str) -> list[str]:
    return re.findall(r"(?:[^\W_]|%)+", _plain(text))


SECONDS = _units(
    {
        "s sec secs second seconds sek": "1",
        "ms msec millisecond milliseconds": "1e-3",
        "us µs usec µsec microsecond microseconds": "1e-6",
        "min mins minute minutes": "60",
        "h hr hrs hour hours": "3600",
    }
)
METRES = _units(
    {
        "m metre metres meter meters": "1",
        "cm centimetre centimetres centimeter centimeters": "1e-2",
        "mm millimetre millimetres millimeter millimeters": "1e-3",
        "um µm": "1e-6",
        "in inch inches": "0.0254",
        "ft foot feet": "0.3048",
    }
)


@dataclass(frozen=True, eq=False)
class Column:
    """A column to look for: text, unless it has `units` or holds `whole` numbers.

    `name` is tincry's name, which for a quantity ends in its SI unit. `also` are other headings for it, without a
    unit, the likeliest first. A `required` column must be there, but may have blank cells.
    """

    name: str
    units: Units | None = None
    whole: bool = False
    required: bool = False
    also: tuple[str, ...] = ()

    @property
    def stem(self) -> str:
        return self.name.rpartition("_")[0] if self.units else self.name


@dataclass(frozen=True)
class Heading:
    position: int
    # As `unit_in` gives it: empty where the heading states none, and not always a known one.
    unit: str


def unit_in(text: str) -> str:
    """A unit without its brackets.

    >>> unit_in("[in MS]"), unit_in("(in)"), unit_in("-")
    ('ms', 'in', '')
    """
    words = _words(text)
    return " ".join(words[1:] if len(words) > 1 and words[0] == "in" else words)


def headings_for(column: Column, cells: Sequence[str]) -> list[Heading]:
    """The cells that name the column best. More than one is a tie.

    >>> headings_for(Column("start_s", SECONDS), ["Start load", "START [ms]"])
    [Heading(position=1, unit='ms')]
    """
    for name in (column.stem, *column.also):
        units = [_unit_after("".join(_words(name)), cell, column.units) for cell in cells]
        if found := [Heading(position, unit) for position, unit in enumerate(units) if unit is not None]:
            return [each for each in found if cells[each.position] == column.name] or found
    return []


def _unit_after(name: str, heading: str, units: Units | None) -> str | None:
    """The unit that follows `name` in the heading, or None if the heading is another column's."""
    words = _words(heading)
    if not words or not name.startswith(words[0]):
        return None
    if "".join(words) == name:
        return ""
    before, *bracketed = re.split(r"[(\[{]", heading, maxsplit=1)
    if bracketed and "".join(_words(before)) == name:
        unit = unit_in(bracketed[0])
        return unit if units or not unit else None
    for count in (1, 2):
        unit = unit_in(" ".join(words[-count:]))
        if units and unit in units and "".join(words[:-count]) == name:
            return unit
    return None
