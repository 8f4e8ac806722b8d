"""Columns in the units that the field reads."""

import re

from tincry.report.terms import feature_name
from tincry.report.words import Unit

_NAMES = {
    "time_s": ("Time", Unit("s", 1)),
    "hit_id": ("Hit number", Unit("", 1)),
    "event_id": ("Event number", Unit("", 1)),
    "ra_value_s_per_v": ("RA", Unit("ms/V", 1e3)),
    "strain": ("Strain", Unit("%", 100)),
}
_NAMES |= {f"pc{n}": (f"PCA {n}", Unit("", 1)) for n in (1, 2, 3)}
_NAMES |= {f"ld{n}": (f"LDA {n}", Unit("", 1)) for n in (1, 2)}
_NAMES |= {f"tsne{n}": (f"t-SNE {n}", Unit("", 1)) for n in (1, 2)}
_NAMES |= {f"{axis}_m": (axis, Unit("mm", 1e3)) for axis in "xyz"}
_UNITS = {
    "s": Unit("µs", 1e6),
    "hz": Unit("kHz", 1e-3),
    "hz2": Unit("kHz²", 1e-6),
    "m": Unit("mm", 1e3),
    "v": Unit("mV", 1e3),
    "vs": Unit("pVs", 1e12),
    "db": Unit("dB", 1),
    "aj": Unit("aJ", 1),
    "n": Unit("N", 1),
    "rad": Unit("rad", 1),
}


def shown(column: str) -> tuple[str, float]:
    """A column's title, and the factor that gives its values in the title's unit.

    >>> shown("rise_time_s"), shown("Lay-up")
    (('Rise time (µs)', 1000000.0), ('Lay-up', 1))
    """
    found = re.fullmatch(r"(.+)_([a-z]+2?)(_recomputed)?", column)
    name, unit = feature_name(column) if column.islower() else column, Unit("", 1)
    if column in _NAMES:
        name, unit = _NAMES[column]
    elif found and found[2] in _UNITS:
        name, unit = feature_name(found[1]), _UNITS[found[2]]
    name += ", recomputed" * column.endswith("_recomputed")
    return f"{name} ({unit.name})" if unit.name else name, unit.per_si
