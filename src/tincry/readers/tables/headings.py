"""Which heading names which column, and in what unit."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

# Sizes in SI units by spelling; the first spelling is the SI unit. Fractions keep 300 ms exactly equal to 0.3 s.
Units = Mapping[str, Fraction]


def units_of(sizes: Mapping[str, str]) -> Units:
    return {unit_in(spelling): Fraction(size) for spellings, size in sizes.items() for spelling in spellings.split()}


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"(?:[^\W_]|%)+", unicodedata.normalize("NFKC", text).casefold()))


@lru_cache(maxsize=4096)
def key_of(text: str) -> str:
    """What is left of a heading without letter case, spaces and punctuation."""
    return "".join(words_of(text))


def unit_in(text: str) -> str:
    """A unit without its brackets.

    >>> unit_in("[in MS]"), unit_in("(in)"), unit_in("-")
    ('ms', 'in', '')
    """
    words = words_of(text)
    return " ".join(words[1:] if len(words) > 1 and words[0] == "in" else words)


SECONDS = units_of(
    {
        "s sec secs second seconds sek": "1",
        "ms msec millisecond milliseconds": "1e-3",
        "us µs usec µsec microsecond microseconds": "1e-6",
        "ns nsec": "1e-9",
        "min mins minute minutes": "60",
        "h hr hrs hour hours": "3600",
    }
)
METRES = units_of(
    {
        "m metre metres meter meters": "1",
        "cm centimetre centimetres centimeter centimeters": "1e-2",
        "mm millimetre millimetres millimeter millimeters": "1e-3",
        "um µm": "1e-6",
        "in inch inches": "0.0254",
        "ft foot feet": "0.3048",
    }
)
SQUARE_METRES = {f"{name}2": size**2 for name, size in METRES.items() if len(name) < 3}
PASCALS = units_of(
    {"pa": "1", "kpa": "1e3", "mpa n/mm2": "1e6", "gpa": "1e9", "psi": "6894.757293168", "ksi": "6894757.293168"}
)
HERTZ = units_of(
    {"hz": "1", "khz": "1e3", "mhz": "1e6"} | {"s/s sa/s": "1", "ks/s ksa/s ksps": "1e3", "ms/s msa/s msps": "1e6"}
)
VOLTS = units_of(
    {"v volt volts": "1", "mv mvolt millivolt millivolts": "1e-3", "uv µv uvolt µvolt microvolt microvolts": "1e-6"}
)
NEWTONS = units_of(
    {"n newton newtons": "1", "dan": "10", "kn": "1e3", "kgf": "9.80665", "lbf lb lbs": "4.4482216152605"}
    | {"kip kips": "4448.2216152605"}
)
STRAIN = units_of({"mm/mm m/m in/in": "1", "%": "1e-2", "mm/m": "1e-3", "µm/m um/m µε ue microstrain": "1e-6"})
# For a number that needs no unit.
PLAIN = units_of({"- count counts": "1"})


@dataclass(frozen=True, eq=False)
class Column:
    """A column to look for: text, unless it has `units` or holds `whole` numbers.

    `name` is tincry's name, which for a quantity ends in its SI unit. `also` are other headings for it, without a
    unit, the likeliest first. A `required` column must be there, but may have blank cells. One that goes `by_unit`
    is, under any other name, the heading that states one of its units.
    """

    name: str
    units: Units | None = None
    whole: bool = False
    required: bool = False
    also: tuple[str, ...] = ()
    by_unit: bool = False

    @property
    def stem(self) -> str:
        stem, _, unit = self.name.rpartition("_")
        return stem if stem and unit in (self.units or ()) else self.name


@dataclass(frozen=True)
class Heading:
    position: int
    # As `unit_in` gives it: empty where the heading states none, and not always a known one.
    unit: str


def headings_for(column: Column, cells: Sequence[str]) -> list[Heading]:
    """The cells that name the column best. More than one is a tie.

    >>> headings_for(Column("start_s", SECONDS), ["Start load", "START [ms]"])
    [Heading(position=1, unit='ms')]
    """
    return list(_headings_for(column, tuple(cells)))


@lru_cache(maxsize=4096)
def _headings_for(column: Column, cells: tuple[str, ...]) -> list[Heading]:
    for name in map(key_of, (column.stem, *column.also)):
        units = [_unit_after(name, cell, column.units) for cell in cells]
        if found := [Heading(position, unit) for position, unit in enumerate(units) if unit is not None]:
            return [each for each in found if cells[each.position] == column.name] or found
    own = map(_own_unit, cells if column.by_unit else ())
    return [Heading(position, unit) for position, unit in enumerate(own) if unit in (column.units or ())]


_OF_THE_SET_UP = {"width", "thickness", "diameter", "length", "span", "preload", "breite", "dicke", "vorkraft"}


def _own_unit(heading: str) -> str:
    """In brackets or alone. Without brackets, a last word of one letter or after a stroke may be anything."""
    _, *bracketed = re.split(r"[(\[{]", heading)
    words = words_of(heading)
    if {*words} & _OF_THE_SET_UP:
        return ""
    is_last_word = not bracketed and len(words) > 1 and len(words[-1]) > 1 and "/" not in heading
    return words[-1] if is_last_word else unit_in(bracketed[-1] if bracketed else heading)


def stated(columns: Sequence[Column], cells: Sequence[str]) -> list[Column]:
    """Those of the columns that one heading names, with a known unit."""
    matches = {column: headings_for(column, cells) for column in columns}
    return [each for each, found in matches.items() if len(found) == 1 and found[0].unit in (each.units or ())]


def _unit_after(name: str, heading: str, units: Units | None) -> str | None:
    """The unit that follows `name` in the heading, or None if the heading is another column's."""
    words = words_of(heading)
    if not words or not name.startswith(words[0]):
        return None
    if "".join(words) == name:
        return ""
    before, *bracketed = re.split(r"[(\[{]", heading)
    if bracketed and key_of(before) == name:
        unit = unit_in(bracketed[-1])
        return unit if units or not unit else None
    for count in (1, 2):
        unit = unit_in(" ".join(words[-count:]))
        if units and unit in units and "".join(words[:-count]) == name:
            return unit
    return None
