"""What a user may say that a heading is, and that answer as an entry of `read.columns`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from tincry.core.errors import InputError
from tincry.core.needs import Meaning
from tincry.core.quantities import quantity
from tincry.readers.tables import hit_headings as known
from tincry.readers.tables.headings import SECONDS, STRAIN, VOLTS, Column, Units, key_of, unit_in, words_of
from tincry.readers.tables.raw_tables import RawTable

SIGNAL = "channel "
# Of the many spellings that are read, those that are offered.
_SPELLINGS = (
    "s ms µs ns min h dB V mV µV Hz kHz MHz N kN daN kgf lbf kip Pa kPa MPa GPa psi ksi m cm mm µm in ft "
    "% mm/mm mm/m µm/m aJ fJ pJ nJ J V²s Vs µVs nVs pVs"
)
_OF_THE_LOAD = (known.LOAD, known.STRESS, *known.DEFORMATIONS)
_INPUTS = ("para1_v", "para2_v")
_TITLES = {"source": "Specimen", "asl_db": "ASL", "mistras_energy": "Mistras energy", "energy_aj": "Absolute energy"}
_LIKE = {
    known.LOAD: ("load", "force", "kraft", "last", "carga", "fuerza", "forza", "carico", "charge", "sila", "siła"),
    known.TIME: ("time", "zeit", "tiempo", "temps", "tempo", "czas", "tijd"),
}


@dataclass(frozen=True)
class Choice:
    """`units` is empty for a column that needs none. `stem` is the heading under which the readers know it."""

    column: str
    title: str
    group: str
    stem: str
    units: tuple[str, ...]


def choices_for(meanings: Sequence[Meaning], is_curve: bool) -> list[Choice]:
    """A table without any measure of a hit may also be a signal."""
    columns, has = _columns(meanings), {each.column for each in meanings}
    groups = {"Time": [known.TIME.name], "Loading": [each.name for each in _OF_THE_LOAD]}
    if not is_curve:
        groups["Loading"] += _INPUTS
        groups["Hit"] = ["channel", *(each.name for each in known.FEATURES), "source"]
    if not is_curve and has.isdisjoint(each.name for each in known.FEATURES):
        groups["Signal"] = [name for name in columns if name.startswith(SIGNAL)]
    groups["Other"] = sorted(has.difference([""], *groups.values()))
    return [_choice(name, columns[name], group) for group, names in groups.items() for name in names]


def _columns(meanings: Sequence[Meaning]) -> dict[str, Column]:
    columns = {each.name: each for each in (*known.KEYS, *known.FEATURES, *known.EXTRAS, known.STRESS)}
    for name in (*(f"{SIGNAL}{number + 1}" for number in range(len(meanings))), *(each.column for each in meanings)):
        # The others are the times of a table with a row for each event.
        is_signal = name.startswith(SIGNAL)
        columns.setdefault(name, Column(name, VOLTS if is_signal else SECONDS))
    return columns


def _choice(name: str, column: Column, group: str) -> Choice:
    title = f"Signal of {name}" if group == "Signal" else _TITLES.get(name, quantity(name).name)
    title = f"Parametric input {name[-3]}" if name in _INPUTS else title
    return Choice(name, title, group, column.stem, _offered(column.units or {}))


def _offered(sizes: Units) -> tuple[str, ...]:
    # A strain's `in/in` is known by its last word.
    spellings = (each for each in _SPELLINGS.split() if each != "in" or sizes is not STRAIN)
    return tuple(each for each in spellings if unit_in(each) in sizes)


def offered_unit(meaning: Meaning) -> str:
    """Its unit as `Choice.units` spells it, or nothing."""
    sizes = _columns([meaning])[meaning.column].units or {}
    if not meaning.column or meaning.unit not in sizes:
        return ""
    alike = [each for each in _offered(sizes) if sizes[unit_in(each)] == sizes[meaning.unit]]
    # 1 dB and 1 V are both of the size 1.
    return next((each for each in alike if (unit_in(each) in VOLTS) == (meaning.unit in VOLTS)), "")


def look_alikes(meanings: Sequence[Meaning]) -> dict[str, str]:
    """The column that each unused heading may be: it holds numbers, and is named like a load or a time that lacks."""
    found: dict[str, str] = {}
    for column, stems in _LIKE.items():
        if all(each.column != column.name for each in meanings):
            unused = (each for each in meanings if not each.column and _are_numbers(each.values))
            named = (each for each in unused if any(word.startswith(stems) for word in words_of(each.heading)))
            found |= {each.heading: column.name for each in list(named)[:1]}
    return found


def _are_numbers(values: Sequence[str]) -> bool:
    return len(set(values)) > 1 and all(each.lstrip("+-−.,")[:1].isdigit() for each in values)


def renaming(
    before: Mapping[str, str], meanings: Sequence[Meaning], answers: Mapping[str, tuple[str, str]], is_curve: bool
) -> dict[str, str]:
    """`read.columns` with the `answers`: a column, or none, and its unit, by heading."""
    choices = {each.column: each for each in choices_for(meanings, is_curve)}
    renamed = {old: new for old, new in before.items() if key_of(old) not in map(key_of, answers)}
    for meaning in (each for each in meanings if each.heading in answers):
        heading, (column, unit) = meaning.heading, answers[meaning.heading]
        if not column:
            is_own = not meaning.column and key_of(heading) not in map(key_of, before)
            renamed[heading] = heading if is_own else _set_aside(meaning, meanings)
        elif column not in choices or unit not in (choices[column].units or [""]):
            raise InputError(f"Choose what {heading!r} holds, and its unit.")
        else:
            renamed[heading] = f"{choices[column].stem} ({unit or '-'})"
    # An entry for `Time` would also rename `Time (s)`.
    others = RawTable("", [each.heading for each in meanings if each.heading not in answers], pd.DataFrame())
    pairs = zip(others.headings, others.renamed(before).headings, others.renamed(renamed).headings, strict=True)
    return renamed | {heading: old for heading, old, new in pairs if old != new}


def _set_aside(meaning: Meaning, meanings: Sequence[Meaning]) -> str:
    """A name that no reader knows. Any word of a signal's heading may make it one."""
    if any(each.column.startswith(SIGNAL) for each in meanings):
        return "unused"
    return "_".join([*words_of(meaning.heading), "input"])
