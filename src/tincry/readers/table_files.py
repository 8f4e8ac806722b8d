"""Files that hold a hit table, and AEwin's waveform files, which may belong to one."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from tincry.data import Dataset, Source
from tincry.errors import InputError
from tincry.readers import aewin_waveforms
from tincry.readers.cells import WORKBOOK_STARTS, frame_of, in_text, open_cells
from tincry.readers.format import Folder, Format, Request, counted, faults_of
from tincry.readers.headings import Column
from tincry.readers.hit_headings import SOUGHT, is_about_hits
from tincry.readers.hit_tables import read_hit_table
from tincry.readers.raw_tables import RawTable
from tincry.readers.text import head_of

MOST_BYTES = 4_000_000_000
TABLE_SUFFIXES = (".csv", ".txt", ".tsv", ".dat", ".xlsx", ".xls", ".parquet")
_PARQUET = b"PAR1"


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def headings_of(path: Path, sought: Sequence[Column]) -> RawTable:
    """The headings with their units, from a file's top alone. There are none if it is no table."""
    try:
        if _start_of(path) == _PARQUET:
            with faults_of(path, pa.ArrowException, UnicodeError):
                return RawTable(str(path), pyarrow.parquet.read_schema(path).names, pd.DataFrame())
        if _start_of(path) in WORKBOOK_STARTS:
            with open_cells(path, sought) as cells:
                cells = replace(cells, rows=[row for _, row in zip(range(5), cells.rows, strict=False)])
        else:
            cells = in_text(iter(head_of(path).lines), path, sought)
            cells = replace(cells, rows=[row for _, row in zip(range(5), cells.rows, strict=False)])
        return RawTable(str(path), cells.headings, frame_of(cells, str(path))).with_units_in_headings()
    except InputError:
        return RawTable(str(path), [], pd.DataFrame())


def _sought(renamed: dict[str, str]) -> list[Column]:
    return [*SOUGHT, *(Column(name, {}) for name in renamed)]


def is_table(path: Path, renamed: dict[str, str] | None = None) -> bool:
    # A simulation's truth is no recording.
    if path.name == "truth.csv" and path.with_name("scenario.toml").exists():
        return False
    return is_about_hits(headings_of(path, _sought(renamed or {})).renamed(renamed or {}).headings)


def _table_parts(path: Path, folder: Folder) -> tuple[Path, ...]:
    beside = aewin_waveforms.waveforms_of(path.stem, folder)
    below = [each for each in path.parent.iterdir() if each.name.lower() == path.stem.lower() and each.is_dir()]
    return path, *(beside or (aewin_waveforms.waveforms_of(path.stem, Folder(below[0])) if below else ()))


def _waveform_parts(path: Path, folder: Folder) -> tuple[Path, ...]:
    """The chosen files of one test. All of them together join its table, which lies beside them or their folder."""
    if not (named := aewin_waveforms.NAME.fullmatch(path.stem)):
        return (path,)
    every = aewin_waveforms.waveforms_of(named["test"], folder)
    chosen = [each for each in every if each in folder.chosen] or [path]
    places = [folder, *[Folder(path.parent.parent)] * (path.parent.name.lower() == named["test"].lower())]
    tables = [each for place in places for each in place.named(named["test"], TABLE_SUFFIXES) if is_table(each)]
    return *(tables[:1] if chosen == every else ()), *chosen


def _read_table(path: Path, request: Request) -> Dataset:
    if _start_of(path) == _PARQUET:
        with faults_of(path, pa.ArrowException, ValueError, KeyError, TypeError):
            raw = RawTable.of(pd.read_parquet(path), str(path))
    else:
        with open_cells(path, _sought(request.settings.columns), MOST_BYTES) as cells:
            raw = RawTable(str(path), cells.headings, frame_of(cells, str(path)), cells.separator)
    return read_hit_table(raw, request)


def _read(request: Request) -> Dataset:
    first, *waveforms = request.files
    if aewin_waveforms.is_waveform(first):
        dataset, calibrated = aewin_waveforms.read_waveforms(request.files, request, None)
        return replace(dataset, sources=(Source(request.name, WAVEFORMS.name, request.files, calibrated),))
    table = _read_table(first, request)
    if not waveforms:
        return replace(table, warnings=(*table.warnings, *request.gain_not_used("it holds no samples")))
    try:
        dataset, calibrated = aewin_waveforms.read_waveforms(waveforms, request, table)
    except InputError as error:
        if first not in request.chosen:
            raise
        note = f"The {counted(len(waveforms), 'waveform file')} of {request.shown()} went unused. {error}"
        return replace(table, warnings=(*table.warnings, note))
    source = replace(table.sources[0], calibrated=calibrated)
    return replace(dataset, sources=(source,), warnings=table.warnings + dataset.warnings)


def _title(files: tuple[Path, ...]) -> Path:
    named = aewin_waveforms.NAME.fullmatch(files[0].stem)
    return files[0].with_stem(named["test"]) if named and aewin_waveforms.is_waveform(files[0]) else files[0]


TABLE = Format("Hit table", (".parquet",), lambda path, head: is_table(path), _read, _table_parts)
WAVEFORMS = Format(
    "AEwin waveforms", (), lambda path, head: aewin_waveforms.is_waveform(path), _read, _waveform_parts, title=_title
)
