"""The testing machine's curve: time, load or stress, and perhaps displacement and strain."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from tincry.core.errors import AnswerNeeded, InputError, TooFew
from tincry.core.needs import Meaning
from tincry.readers.format import Folder
from tincry.readers.settings import ReadSettings
from tincry.readers.side.tables import SideTable, raw_table
from tincry.readers.tables.cells import without_surplus
from tincry.readers.tables.clock_times import CLOCK, CLOCK_UNIT, clock_seconds
from tincry.readers.tables.files import TABLE_SUFFIXES, headings_of
from tincry.readers.tables.headings import SECONDS, Column, Heading, headings_for, stated
from tincry.readers.tables.hit_headings import DEFORMATIONS, LOAD, STRESS
from tincry.readers.tables.raw_tables import as_text, converted, find_columns, meanings_of, name_rows

_TIME = Column(
    "time_s",
    SECONDS,
    required=True,
    also=("test time", "elapsed time", "total time", "running time", "zeit", "prüfzeit"),
    by_unit=True,
)
_LOAD = replace(LOAD, required=True, by_unit=True)
_DEFORMATIONS = (replace(DEFORMATIONS[0], by_unit=True), *DEFORMATIONS[1:])
_SOUGHT = (_TIME, _LOAD, STRESS, *_DEFORMATIONS)


@dataclass(frozen=True)
class LoadCurve:
    """`table` has `time_s` on the machine's own clock, `load_n` or `stress_pa` or both, and perhaps `displacement_m`
    and `strain`. `lines` says where each row stands in the file, from 1.
    """

    table: pd.DataFrame
    understood: str
    meanings: tuple[Meaning, ...] = ()
    lines: Sequence[int] = ()


def _sought(settings: ReadSettings) -> list[Column]:
    return [*_SOUGHT, *(Column(name, {}, required=True) for name in settings.columns)]


def read_load_curve(table: SideTable, settings: ReadSettings, moving: Collection[str] = ()) -> LoadCurve:
    """Of a part of a file, the columns that are `moving` elsewhere are kept though they rest here."""
    raw = raw_table(table, _sought(settings), settings.encoding, keeps_text=False).with_units_in_headings()
    written, raw = raw.headings, raw.renamed(settings.columns)
    stress = stated([STRESS], raw.headings)
    loads = [*stated([_LOAD], raw.headings), *stress] if stress else [_LOAD]
    try:
        found = find_columns(raw, [_TIME, *loads, *stated(_DEFORMATIONS, raw.headings)])
    except AnswerNeeded as error:
        raise AnswerNeeded(f'{error} Others can be mapped: --set "read.columns.HEADING=load".', error.need) from None
    columns = list(found)
    names = {each.position: column.name for column, each in found.items()}
    cells = without_surplus(_without_remarks(raw.cells, found[_TIME], found[loads[0]]), raw.separator, raw.origin)[
        list(names)
    ]
    times = as_text(cells[found[_TIME].position][:1]).dropna()
    seconds = None
    if len(times) and re.match(CLOCK, times.iloc[0]):
        seconds = clock_seconds(as_text(cells[at := found.pop(_TIME).position]), lambda row: f"{raw.origin}, row {row}")
        cells = cells.drop(columns=at)
    curve = converted(replace(raw, cells=cells), found, can_rename=True)
    curve = (curve if seconds is None else curve.assign(time_s=seconds - seconds.min())).dropna(
        subset=["time_s", loads[0].name]
    )
    if curve["time_s"].nunique() < 2:
        raise TooFew(f"{raw.origin} has fewer than two rows with a time and a load. Export it again.")
    if (back := curve["time_s"].diff() < 0).any():
        raise InputError(
            f"{raw.origin}, {name_rows(curve.index[back][:1])}: the time runs backwards. Keep one test in each file."
        )
    # A length that never changes is a size of the specimen. A machine that was told no size writes zeros.
    idle = [
        name for name in curve.columns.drop(["time_s", loads[0].name]) if name not in moving and _is_idle(curve[name])
    ]
    curve, names = curve.drop(columns=idle), {at: each for at, each in names.items() if each not in idle}
    meanings = meanings_of(raw, [each for each in columns if each.name not in idle])
    if seconds is not None:
        meanings = tuple(
            replace(each, unit=CLOCK_UNIT, is_unsure=False) if each.column == "time_s" else each for each in meanings
        )
    words = (f"{heading} → {names.get(at, 'not used')}" for at, heading in enumerate(written[:30]) if heading)
    return LoadCurve(curve.reset_index(drop=True), ", ".join(words), meanings, curve.index.tolist())


def _is_idle(values: pd.Series) -> bool:
    return values.nunique() < 2 if values.name == "displacement_m" else not values.fillna(0).any()


def _without_remarks(cells: pd.DataFrame, *needed: Heading) -> pd.DataFrame:
    """Rows that begin with a word and lack numbers: a closing remark, or a header between two blocks."""
    time, load = (as_text(cells[each.position]).str.contains("[0-9]") for each in needed)
    return cells[~as_text(cells[0]).str.match(r"[(\[]?[A-Za-z]") | (time & load)]


def curve_headings(path: Path, settings: ReadSettings) -> list[str]:
    return headings_of(path, _sought(settings), settings.encoding).renamed(settings.columns).headings


def is_load_curve(path: Path, settings: ReadSettings) -> bool:
    headings = curve_headings(path, settings)
    return bool((headings_for(_LOAD, headings) or stated([STRESS], headings)) and headings_for(_TIME, headings))


def load_file_beside(title: Path, folder: Folder, settings: ReadSettings, own: Collection[Path] = ()) -> Path | None:
    """`test.csv` or `test_load.csv` for the source `test`. None if that is one of its `own` files."""
    files = [each for end in ("", "_load", "-load", " load") for each in folder.named(title.stem + end, TABLE_SUFFIXES)]
    if all(each in own for each in files):
        return None
    found = next((each for each in files if is_load_curve(each, settings)), None)
    return None if found in own else found
