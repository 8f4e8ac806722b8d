"""A study's table of specimens, as the page edits it."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from threading import Lock

import pandas as pd

from tincry.core.data import Source
from tincry.core.errors import InputError
from tincry.readers.side.specimen_sheets import sheet_as_written, sheet_of
from tincry.readers.side.specimens import SOUGHT, read_specimens
from tincry.readers.side.tables import raw_table
from tincry.readers.tables.raw_tables import as_text
from tincry.store.study import Study

KEY = "load.specimens"
# The columns that set something, in their order.
TITLES = {
    "width_mm": "Width (mm)",
    "thickness_mm": "Thickness (mm)",
    "height_mm": "Height (mm)",
    "diameter_mm": "Diameter (mm)",
    "area_mm2": "Area (mm²)",
    "gauge_length_mm": "Gauge length (mm)",
    "span_mm": "Span (mm)",
    "inner_span_mm": "Inner span (mm)",
    "test": "Kind of test",
    "start_s": "Start (s)",
    "end_s": "End (s)",
    "load_offset_s": "Load offset (s)",
    "gain_db": "Gain (dB)",
    "load_file": "Load file",
    "sensors": "Sensor file",
    "exclude": "Exclude",
}
NUMBERS = [name for name in TITLES if name.endswith(("_mm", "_mm2", "_s", "_db"))]
_FILES = ["load_file", "sensors"]
_editing = Lock()


def is_own(study: Study) -> bool:
    """Else the table is a file of the user's, which is never written."""
    return study.owns(study.recipe.load.specimens)


def sheet_in(study: Study, sources: Sequence[Source]) -> pd.DataFrame:
    recipe = study.recipe
    if not (path := recipe.load.specimens):
        return pd.DataFrame(index=[source.name for source in sources])
    if is_own(study):
        return sheet_as_written(Path(path), sources)
    return sheet_of(read_specimens(path, sources, recipe.read.encoding))


def edit_sheet(
    study: Study,
    sources: Sequence[Source],
    cells: Mapping[str, Mapping[str, str]],
    reshaped: Callable[[pd.DataFrame], pd.DataFrame] = pd.DataFrame.copy,
) -> None:
    """Save it as the study's own. `cells` are by heading and then by source, and a blank one clears its place."""
    with _editing:
        sheet = reshaped(sheet_in(study, sources))
        for heading, texts in cells.items():
            sheet[heading] = pd.Series(texts, dtype="str").reindex(sheet.index).fillna(sheet.get(heading, ""))
        _save(study, sources, sheet)


def _save(study: Study, sources: Sequence[Source], sheet: pd.DataFrame) -> None:
    sheet = sheet.astype("str").replace("", None)
    settings = [name for name in TITLES if name in sheet and sheet[name].count()]
    sheet = sheet[[*settings, *(name for name in sheet if name not in TITLES)]].copy()
    if sheet.columns.empty:
        study.change({KEY: None})
        return
    for name in sheet.columns.intersection(NUMBERS):
        # As text, a negative number would get the apostrophe that guards against formulas.
        if (numbers := pd.to_numeric(sheet[name], errors="coerce")).count() == sheet[name].count():
            sheet[name] = numbers
    for name in sheet.columns.intersection(_FILES):
        for source in (each for each in sources if pd.notna(sheet[name].get(each.name))):
            sheet.loc[source.name, name] = _whole_path(str(sheet.loc[source.name, name]), source, study)
    study.save_table(KEY, sheet.rename_axis("source").reset_index())


def _whole_path(name: str, source: Source, study: Study) -> str:
    """Each run keeps a copy of the table in a folder of its own, from which a bare name would not be found."""
    if study.has_drawn(name):
        # It is copied along.
        return Path(name).name
    folders = [*(folder for file in source.files[:1] for folder in file.parents[:2]), study.folder]
    paths = (folder / PureWindowsPath(name).as_posix() for folder in folders)
    return next((str(path) for path in paths if path.is_file()), name)


def _texts_in(path: str) -> pd.DataFrame:
    """A table that a study has saved, by its lines. The first column names the recordings."""
    raw = raw_table(path, SOUGHT, "auto")
    return pd.DataFrame({heading: as_text(raw.cells[at]) for at, heading in enumerate(raw.headings) if heading})


def changed_cells(first: str, second: str) -> list[list[str]]:
    """For each cell in which two saved tables differ: what it is, and its two texts. Empty if they do not match up."""
    try:
        tables = [each.set_index("source") for each in map(_texts_in, (first, second)) if "source" in each]
    except InputError:
        # A table of the user's own may need their code page.
        return []
    if len(tables) < 2 or not all(each.index.is_unique for each in tables):
        return []
    before, after = (each.astype(object).fillna("none") for each in tables[0].align(tables[1]))
    return [
        [f"{TITLES.get(heading, heading)} of {name}", str(before.at[name, heading]), str(after.at[name, heading])]
        for heading in before.columns
        for name in before.index[before[heading].ne(after[heading])]
    ]


def in_the_grids_words(message: str, study: Study) -> str:
    """The reader speaks of a file, its lines and its headings."""

    def rows(found: re.Match[str]) -> str:
        by_line = _texts_in(study.recipe.load.specimens).iloc[:, 0].dropna().to_dict()
        return ", ".join(by_line.get(int(line), line) for line in found[1].split(", "))

    if is_own(study):
        path = re.escape(study.recipe.load.specimens)
        message = re.sub(path, "The table", re.sub(rf"{path}, lines? (\d+(?:, \d+)*)", rows, message))
    headings = "|".join(name for name in TITLES if "_" in name)
    return re.sub(rf"(?<![\w.])'?({headings})\b'?", lambda found: f"“{TITLES[found[1]]}”", message)
