"""The table of specimens: what it sets for each source, and the user's own columns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import pandas as pd

from tincry.core.data import Source
from tincry.core.errors import InputError
from tincry.readers.side.source_names import match_sources
from tincry.readers.side.tables import raw_table, side_columns
from tincry.readers.tables.files import TABLE_SUFFIXES
from tincry.readers.tables.headings import (
    METRES,
    NEWTONS,
    PLAIN,
    SECONDS,
    SQUARE_METRES,
    Column,
    Heading,
    headings_for,
    key_of,
    unit_in,
)
from tincry.readers.tables.hit_headings import DECIBELS, stem_of
from tincry.readers.tables.raw_tables import RawTable, as_text, converted, name_rows

_SOURCE = Column(
    "source", required=True, also=("recording", "file", "file name", "specimen", "specimen id", "sample", "name")
)
_TIMING = (
    Column("load_file", also=("load curve", "load path", "curve", "load")),
    Column("load_offset_s", SECONDS, also=("offset", "time offset", "clock offset")),
    Column("start_s", SECONDS, also=("start time", "t start", "from")),
    Column("end_s", SECONDS, also=("end time", "t end", "stop", "stop time", "to")),
)
SIZES = (
    Column("width_m", METRES, also=("specimen width", "breite")),
    Column("thickness_m", METRES, also=("specimen thickness", "dicke")),
    Column("height_m", METRES, also=("depth", "höhe")),
    Column("diameter_m", METRES, also=("specimen diameter", "durchmesser")),
    Column("area_m2", SQUARE_METRES, also=("cross section", "cross-sectional area", "section area", "querschnitt")),
    Column("gauge_length_m", METRES, also=("gage length", "messlänge")),
    Column("span_m", METRES, also=("support span", "outer span", "span length", "stützweite")),
    Column("inner_span_m", METRES, also=("load span", "loading span")),
)
SOUGHT = (_SOURCE, *_TIMING, *SIZES)
_GAIN = Column("gain_db", DECIBELS, also=("preamplifier gain", "preamp gain"))
_EXCLUDE = Column("exclude", also=("excluded",))
_SENSORS = Column("sensors", also=("sensor file", "sensors file", "sensor layout"))
_KIND_HEADINGS = ("test", "test type", "type of test", "kind of test", "test method", "loading", "load", "mode", "type")
_OF_AN_INPUT = re.compile(r"(pa(?:ra)?\d+)v?(scale|offset|name)")
# A scale is in the unit of the input's name, unless it states one, as in kN/V.
_OF_SCALES = {**PLAIN, **NEWTONS, **METRES}

_NO = {"no", "n", "false", "0", "00", "nein", "falsch", "non", "faux", "none", "na", "ok", "keep", "include", ""}
_YES = {"yes", "y", "true", "1", "10", "x", "ja", "wahr", "oui", "vrai", "exclude", "excluded"}
# The first that fits counts, since a splitting tensile test is no tension.
_KINDS = {
    "other": r"shear|torsion|split|brazil|compact|peel|indent|cantilever|^(dcb|enf|mmb|ilss|ct)$",
    "third-point bending": r"third(point|pt)",
    "three-point bending": r"(3|three|drei)(point|pt|punkt|pb)|^3p$|^tpb$",
    "four-point bending": r"(4|four|vier)(point|pt|punkt|pb)|^4p$",
    "bending": r"bend|flexur|flexion|^flex$|bieg",
    "compression": r"compress|^druck|^ucs$",
    "tension": r"tensi|^zug|traction",
}
_NUMBER_AND_UNIT = r"^([-+−]?[\d.,' \xa0]*\d(?:[eE][-+]?\d+)?)\s*([^\W\d][^\s]*)?$"
# Under `load_file`, it sets aside the file that is named like the recording.
NO_LOAD_FILE = "none"
SETTINGS = [*(each.name for each in (*_TIMING, *SIZES, _GAIN, _EXCLUDE, _SENSORS)), "test"]


@dataclass(frozen=True)
class SpecimenTable:
    """`settings` and `labels` are indexed by the names of all sources.

    `settings` has the columns of `SETTINGS` in SI units, and those such as `pa0_scale` that the table has. A size that
    is written but cannot be used is 0. `exclude` is the reason, which may be empty, and else missing.
    `labels` has every column but those of the timing, as text. `understood` names the setting of each heading.
    """

    settings: pd.DataFrame
    labels: pd.DataFrame
    understood: Mapping[str, str]
    notes: tuple[str, ...] = ()

    def given(self, setting: str) -> dict[str, Any]:
        """By the sources that have it."""
        return {str(source): value for source, value in self.settings[setting].dropna().items()}

    @classmethod
    def blank(cls, names: Sequence[str]) -> "SpecimenTable":
        return cls(pd.DataFrame(np.nan, list(names), SETTINGS), pd.DataFrame(index=list(names)), {})


def kind_of_test(text: str) -> str | None:
    """
    >>> [kind_of_test(each) for each in ("Tensile", "3-pt bend", "splitting tension", "T1")]
    ['tension', 'three-point bending', 'other', None]
    """
    return next((kind for kind, pattern in _KINDS.items() if re.search(pattern, key_of(text))), None)


def read_specimens(path: str, sources: Sequence[Source], encoding: str = "auto") -> SpecimenTable:
    return specimens_in(raw_table(path, SOUGHT, encoding), sources)


def specimens_in(raw: RawTable, sources: Sequence[Source]) -> SpecimenTable:
    path = raw.origin
    table = side_columns(raw, [_SOURCE, *_TIMING])
    if "load_file" in table and not table["load_file"].str.contains(".", regex=False).any():
        # Such as tension or bending: the user's own column.
        has_words = table["load_file"].dropna().str.lower().ne(NO_LOAD_FILE).any()
        table = table.rename(columns={"load_file": "load"}) if has_words else table
    units = _units_row(raw)
    table, notes = _of_the_sources(table.drop(index=units.name, errors="ignore"), sources, path)
    timing = table.reindex(columns=[each.name for each in _TIMING])
    if (backwards := timing["end_s"] <= timing["start_s"]).any():
        raise InputError(f"{path}, {name_rows(table.index[backwards])}: the end is not after the start. Correct it.")
    labels = table.drop(columns=["source", *timing.columns], errors="ignore")
    numbers, understood, unusable = _numbers(replace(raw, cells=raw.cells.loc[table.index]), units)
    is_off = timing["load_file"].map(lambda name: str(name).lower()).eq(NO_LOAD_FILE) & timing["load_file"].notna()
    files = _beside(path, timing["load_file"])
    settings = timing.join(numbers).assign(load_file=files.mask(is_off, NO_LOAD_FILE) if is_off.any() else files)
    for heading, name, values in _words(labels, path):
        settings[name], understood[heading] = values, name
    settings = settings.reindex(columns=list(dict.fromkeys([*SETTINGS, *settings])))
    names = [source.name for source in sources]
    settings, labels = (each.set_axis(pd.Index(table["source"])).reindex(names) for each in (settings, labels))
    return SpecimenTable(settings, labels, understood, (*notes, *unusable))


def _units_row(raw: RawTable) -> pd.Series:
    """The first row, if it has no source and no number. Its name is its place in the table."""
    first = as_text(raw.cells.iloc[0, : len(raw.headings)].astype(object)).fillna("")
    source = first.iloc[headings_for(_SOURCE, raw.headings)[0].position]
    is_units = not key_of(source) and not first.str.match(r"[-+]?\d").any()
    return first.map(unit_in).rename(raw.cells.index[0]) if is_units else pd.Series("", first.index, name=-1)


def _of_the_sources(table: pd.DataFrame, sources: Sequence[Source], path: str) -> tuple[pd.DataFrame, list[str]]:
    table = table.assign(source=match_sources(table["source"], sources, path))
    if (unknown := table["source"].isna()).all():
        names = ", ".join(source.name for source in sources[:5])
        raise InputError(f"No source in {path} is among the inputs ({names}). Check its names.")
    if (twice := ~unknown & table["source"].duplicated(keep=False)).any():
        raise InputError(f"{path}, {name_rows(table.index[twice])} name the same source. Keep one row for each.")
    note = f"{path}, {name_rows(table.index[unknown])}: no such source is among the inputs."
    return table[~unknown], [note] if unknown.any() else []


def _beside(table: str, names: pd.Series) -> pd.Series:
    return names.map(lambda name: str(Path(table).parent / PureWindowsPath(name).as_posix()), na_action="ignore")


def _words(labels: pd.DataFrame, path: str) -> Iterator[tuple[str, str, pd.Series]]:
    """The heading, the setting and the values of each column of words that sets something."""
    headings = list(labels.columns)
    for heading in (headings[each.position] for each in headings_for(_EXCLUDE, headings)[:1]):
        keys = labels[heading].map(key_of, na_action="ignore")
        # A tick or a star has no letters, and a dash is no mark.
        is_out = labels[heading].str.strip("-–—").str.len().gt(0) & (keys.eq("") | ~keys.isin(_NO))
        yield heading, "exclude", labels[heading].mask(keys.isin({*_YES, ""}), "").where(is_out)
    for heading in (headings[each.position] for each in headings_for(_SENSORS, headings)[:1]):
        # Else it is the user's own column, such as the sensors' make.
        if labels[heading].str.lower().str.endswith((*TABLE_SUFFIXES, ".vaex")).any():
            yield heading, "sensors", _beside(path, labels[heading])
    for heading in (each for name in _KIND_HEADINGS for each in headings if key_of(each) == key_of(name)):
        if (kinds := labels[heading].map(kind_of_test, na_action="ignore")).count():
            yield heading, "test", kinds.astype(object).where(kinds.notna() & kinds.ne("other"), labels[heading])
            break
    for heading in headings:
        if (found := _OF_AN_INPUT.fullmatch(key_of(heading))) and found[2] == "name":
            yield heading, f"{found[1]}_name", labels[heading]


def _numbers(raw: RawTable, units: pd.Series) -> tuple[pd.DataFrame, dict[str, str], list[str]]:
    """The sizes, gains and scales; the setting of each heading; and why some cannot be used.

    Such a column is a label too, and may be meant as no more. So a size that is no length is no error.
    """
    found, cells, unusable, notes = {}, {}, {}, []
    for column, heading in _numeric_columns(raw.headings):
        at, text = heading.position, as_text(raw.cells[heading.position])
        parts = text.str.extract(_NUMBER_AND_UNIT)
        if not (parts[0].count() or (column in SIZES and text.str.match(r"\d").any())):
            continue
        if column in SIZES:
            parts.loc[_has_stray_unit(parts[1], heading.unit or units[at], column)] = None
        written = {*filter(None, [heading.unit or units[at], *parts[1].dropna().map(unit_in)])}
        sizes = {(column.units or {}).get(each) for each in written or [""]}
        if column.units is not _OF_SCALES and (len(sizes) != 1 or None in sizes):
            example = "dB" if column is _GAIN else "mm²" if column.units is SQUARE_METRES else "mm"
            cause = "several units" if len(sizes) > 1 else "no unit that tincry knows"
            notes.append(
                f"{raw.origin}: the column {raw.headings[at]!r} states {cause}, so it serves only as a label. "
                f"Give one unit, in its heading: '{column.stem} ({example})'."
            )
            if column in SIZES:
                unusable[column.name] = text.notna()
            continue
        if (odd := parts[0].isna() & text.str.contains(r"\d")).any():
            fault = f"{raw.origin}, {name_rows(text.index[odd])}: write one number under {raw.headings[at]!r}."
            if column not in SIZES:
                raise InputError(fault)
            notes.append(fault)
            unusable[column.name] = odd
        found[column] = Heading(at, min(written, default="").removesuffix(" v"))
        # A workbook's numbers stay numbers, whatever the decimal mark of its text.
        is_text = raw.cells[at].map(lambda cell: isinstance(cell, str))
        cells[at] = parts[0].astype(object).where(is_text | parts[0].isna(), raw.cells[at])
    numbers = converted(replace(raw, cells=pd.DataFrame(cells, raw.cells.index)), found)
    for name, rows in unusable.items():
        numbers[name] = numbers.reindex(columns=[name])[name].mask(rows, 0)
    return numbers, {raw.headings[each.position]: column.name for column, each in found.items()}, notes


def _has_stray_unit(written: pd.Series, stated: str, column: Column) -> pd.Series:
    """The cells whose unit is not the heading's. Under a bare heading, those whose unit is none, if others have one."""
    known = column.units or {}
    sizes = written.astype(object).map(lambda unit: known.get(unit_in(unit)), na_action="ignore")
    is_stray = ~sizes.isin([known[stated]]) if stated and stated in known else sizes.isna() & bool(sizes.count())
    return written.notna() & is_stray


def _numeric_columns(headings: Sequence[str]) -> Iterator[tuple[Column, Heading]]:
    for column in (*SIZES, _GAIN):
        for each in headings_for(column, headings)[:1]:
            # A bare `depth` or `height` is most often something else.
            if each.unit or column.name != "height_m":
                yield column, each
    for at, heading in enumerate(headings):
        if (found := _OF_AN_INPUT.fullmatch(stem_of(heading))) and found[2] != "name":
            unit = unit_in("".join(re.findall(r"[(\[].*", heading)))
            yield Column(f"{found[1]}_{found[2]}", _OF_SCALES), Heading(at, unit)
