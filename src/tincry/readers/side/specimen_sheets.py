"""The table of specimens as a sheet to edit: text by source, under one heading and in one unit for each setting."""

from collections.abc import Sequence
from io import StringIO
from pathlib import Path

import pandas as pd

from tincry.core.data import Source
from tincry.core.errors import InputError
from tincry.readers.side.source_names import match_sources
from tincry.readers.side.specimens import SIZES, SOUGHT, SpecimenTable, specimens_in
from tincry.readers.side.tables import MOST_CELLS, raw_table
from tincry.readers.tables.cells import frame_of, in_text
from tincry.readers.tables.headings import Column, headings_for, key_of
from tincry.readers.tables.raw_tables import RawTable, as_text
from tincry.readers.text.decoding import rows_of

PASTED = "The pasted table"
_SOURCE = SOUGHT[0]
# By setting: its heading, and how many of that unit make one of SI.
_IN_MILLIMETRES = {
    each.name: (each.name.replace("_m2", "_mm2"), 1e6) if each.name == "area_m2" else (f"{each.name}m", 1e3)
    for each in SIZES
}


def sheet_of(table: SpecimenTable) -> pd.DataFrame:
    """What the table sets, and the user's own columns. Blank cells are missing."""
    columns = {}
    for name, values in table.settings.items():
        heading, factor = _IN_MILLIMETRES.get(str(name), (str(name), 1))
        # A size without a unit stays the user's own column.
        if name in table.understood.values() or (values.count() and name not in _IN_MILLIMETRES):
            is_number = pd.api.types.is_float_dtype(values)
            columns[heading] = (values * factor).map("{:.12g}".format, na_action="ignore") if is_number else values
    for written, name in table.understood.items():
        if name in _IN_MILLIMETRES:
            # A size that cannot be used stays as it was typed, to be mended.
            heading = _IN_MILLIMETRES[name][0]
            columns[heading] = columns[heading].mask(table.settings[name].eq(0), table.labels[written])
    if "exclude" in columns:
        columns["exclude"] = columns["exclude"].replace("", "yes")
    own = table.labels.drop(columns=[*table.understood, *columns], errors="ignore")
    return pd.DataFrame(columns, table.settings.index).join(own).astype("str")


def sheet_as_written(path: Path, sources: Sequence[Source]) -> pd.DataFrame:
    """Cell for cell, so that a cell which is wrong can be mended. Rows of other sources come last."""
    raw = raw_table(path, SOUGHT, "auto")
    cells = pd.DataFrame({heading: as_text(raw.cells[at]) for at, heading in enumerate(raw.headings) if heading})
    if not (found := headings_for(_SOURCE, list(cells.columns))):
        raise InputError(f"{path} has no column that names the recordings. Give it one with the heading source.")
    written = cells.pop(cells.columns[found[0].position])
    names = match_sources(written, sources, str(path)).fillna(written)
    cells = cells.set_axis(pd.Index(names))[(names.notna() & ~names.duplicated()).to_numpy()]
    return cells.reindex(list(dict.fromkeys([*(source.name for source in sources), *cells.index])))


def pasted_sheet(
    text: str, sources: Sequence[Source], headings: Sequence[str], corner: tuple[int, int]
) -> tuple[pd.DataFrame, tuple[str, ...]] | None:
    """The rows and columns that a block from a spreadsheet names, with notes. None if it names neither.

    What it does not name is counted from the `corner`: a place among the `sources`, and one among the `headings`.
    """
    text = text.replace("\r\n", "\n").rstrip("\n")
    if not text.strip() or not (raw := _whole(text) or _completed(text, sources, headings, corner)):
        return None
    table = specimens_in(raw, sources)
    without_unit = [name for name in _IN_MILLIMETRES if name not in table.understood.values()]
    if table.settings[without_unit].eq(0).any(axis=None):
        causes = [note for note in table.notes if "no such source" not in note]
        raise InputError(" ".join([*causes, "Nothing was pasted."]))
    named = match_sources(as_text(raw.cells[headings_for(_SOURCE, raw.headings)[0].position]), sources, PASTED)
    spellings = {key_of(heading): heading for heading in headings}
    sheet = sheet_of(table).loc[named.dropna()]
    return sheet.rename(columns=lambda heading: spellings.get(key_of(heading)) or heading), table.notes


def _whole(text: str) -> RawTable | None:
    """A block that is a table of specimens as it stands."""
    try:
        cells = in_text(StringIO(text), Path(PASTED), SOUGHT)
    except InputError:
        return None
    if "\n" not in text or len(cells.headings) < 2 or not headings_for(_SOURCE, cells.headings):
        return None
    return RawTable(PASTED, cells.headings, frame_of(cells, PASTED, MOST_CELLS), cells.separator)


def _completed(
    text: str, sources: Sequence[Source], headings: Sequence[str], corner: tuple[int, int]
) -> RawTable | None:
    """A block that has only its headings, or only its names, is given the other."""
    *rows, _ = (dict(enumerate(map(str.strip, row))) for _, row in rows_of(StringIO(text), "\t", Path(PASTED), 1))
    block = pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="line")).fillna("").astype("str")
    first = block.iloc[0].tolist()
    are_names = match_sources(block[0], sources, PASTED).notna() & (block.shape[1] > 1)
    # Recordings may be called 1, 2, 3, and so may thicknesses.
    has_names = are_names.mean() >= 0.5 and not block[0][are_names].str.fullmatch(r"[\d.,]+").all()
    known = [*SOUGHT[1:], *map(Column, filter(key_of, headings))]
    has_headings = len(block) > 1 and any(first) and any(headings_for(column, first) for column in known)
    if has_names and not are_names.iloc[0] and not any(cell[:1].isdigit() for cell in first):
        has_headings = True
    if has_headings:
        block = block.iloc[1:]
    if has_names:
        titles = first[1:] if has_headings else list(headings[corner[1] :][: block.shape[1] - 1])
        block = block.iloc[:, : len(titles) + 1]
    elif has_headings:
        titles, names = first, [source.name for source in sources][corner[0] :]
        if len(block) > len(names):
            raise InputError(
                f"{PASTED} has {len(block)} rows, and there is room for {len(names)}. Copy their names too."
            )
        block.insert(0, "source", names[: len(block)])
    else:
        return None
    return RawTable(
        PASTED, ["source", *titles], block.assign(surplus="").set_axis(range(len(titles) + 2), axis=1), "\t"
    )
