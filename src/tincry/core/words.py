"""Numbers, units and lists as a reader wants them."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

MISSING = "–"


class Unit(NamedTuple):
    """A unit to show, and how many of it make the SI unit that tables hold."""

    name: str
    per_si: float

    def show(self, value: float) -> str:
        return f"{number(value * self.per_si)} {self.name}".strip()


def unit_for(size: float, *units: Unit) -> Unit:
    """The first of `units` in which `size` is at least 1, else the last. An unknown size takes the first."""
    return next((unit for unit in units if not size * unit.per_si < 1), units[-1])


def time_unit(size_s: float) -> Unit:
    """Microseconds, as the field has it, until they run to five digits."""
    return unit_for(size_s / 10, Unit("s", 1), Unit("ms", 1e3), Unit("µs", 1e6))


def frequency_unit(size_hz: float) -> Unit:
    return unit_for(size_hz, Unit("kHz", 1e-3), Unit("Hz", 1))


def volt_unit(volts: np.ndarray) -> Unit:
    return unit_for(np.nanmax(np.abs(volts), initial=0), Unit("V", 1), Unit("mV", 1e3), Unit("µV", 1e6))


def number(value: float | None, digits: int = 3) -> str:
    """Significant digits, with the whole part in full up to a million.

    >>> [number(each) for each in (0.012345, 5, 999.7, 12345.6, 2.5e9, float("nan"))]
    ['0.0123', '5', '1,000', '12,346', '2.5 × 10⁹', '–']
    """
    if value is None or not math.isfinite(value):
        return MISSING
    if value and not 1e-4 <= abs(value) < 1e6:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        return f"{float(mantissa):g} × {power_of_ten(int(exponent))}"
    if abs(value) >= 10 ** (digits - 1):
        return f"{value:,.0f}"
    return f"{value + 0.0:.{digits}g}"


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def percent(share: float) -> str:
    """A share that is never rounded to none or to all.

    >>> [percent(each) for each in (0, 0.005, 0.456, 0.999, 1)]
    ['0%', '<1%', '46%', '>99%', '100%']
    """
    if np.isnan(share):
        return MISSING
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def listed(items: Iterable[object], most: int = 4) -> str:
    """
    >>> listed("abc"), listed("abcdef", most=2)
    ('a, b and c', 'a, b and 4 more')
    """
    names = [str(item) for item in items]
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def noted(text: str, notes: Mapping[str, object]) -> str:
    """The text, followed by those of the notes that apply.

    >>> noted("Two hits.", {"One is clipped.": True, "One is a pulse.": False})
    'Two hits. One is clipped.'
    """
    return " ".join([text, *(note for note, applies in notes.items() if applies)])


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]
