"""Files that hold a hit table, and AEwin's waveform files, which may belong to one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice, takewhile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from tincry.core.data import Dataset, Source, combine
from tincry.core.errors import Fault, InputError
from tincry.core.needs import Meaning
from tincry.core.words import counted
from tincry.readers.aewin import waveforms as aewin_waveforms
from tincry.readers.format import Folder, Format, Request, faults_of
from tincry.readers.settings import ReadSettings
from tincry.readers.tables import arrival_tables
from tincry.readers.tables.cells import WORKBOOK_STARTS, Cells, frame_of, frame_with_numbers, in_text, open_cells
from tincry.readers.tables.headings import Column, headings_for
from tincry.readers.tables.hit_headings import EXTRAS, FEATURES, KEYS, SOUGHT, is_about_hits, spelled_out
from tincry.readers.tables.hit_tables import numeric_positions, read_hit_table
from tincry.readers.tables.raw_tables import RawTable, as_text, meanings_of
from tincry.readers.text.decoding import head_of
from tincry.readers.text.sensor_files import SENSOR_FILE, channel_of, files_by_channel, shared_title

MOST_BYTES = 4_000_000_000
TABLE_SUFFIXES = (".csv", ".txt", ".tsv", ".dat", ".xlsx", ".xls", ".parquet")
_PARQUET = b"PAR1"
_TOP_ROWS, _LONG_BYTES = 5, 2**20
_LABEL = Column("label")
_NO_CELLS = pd.DataFrame()


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def _top_cells(path: Path, sought: Sequence[Column], encoding: str) -> Cells:
    """From a file's top alone. There are no headings if it is no table."""
    try:
        if (start := _start_of(path)) == _PARQUET:
            with faults_of(path, pa.ArrowException, UnicodeError):
                return Cells(pyarrow.parquet.read_schema(path).names, ())
        if start in WORKBOOK_STARTS:
            with open_cells(path, sought) as cells:
                return replace(cells, rows=list(islice(cells.rows, _TOP_ROWS)))
        cells = in_text(iter(head_of(path, encoding=encoding).lines), path, sought)
        return replace(cells, rows=list(islice(cells.rows, _TOP_ROWS)))
    except InputError:
        return Cells([], ())


def _as_table(cells: Cells, origin: str) -> RawTable:
    return RawTable(origin, cells.headings, frame_of(cells, origin)).with_units_in_headings()


def headings_of(path: Path, sought: Sequence[Column], encoding: str = "auto") -> RawTable:
    """The headings with their units, and no cells."""
    cells = _top_cells(path, sought, encoding)

    # Without its numbers, which are no units, the top is the same in all the files of a folder.
    words = takewhile(lambda row: not _opens_with_number(row, cells.headings), (row for _, row in cells.rows))
    headings = _with_units(tuple(cells.headings), tuple(map(tuple, words)), cells.separator)
    return RawTable(str(path), list(headings), _NO_CELLS)


def _opens_with_number(row: Sequence[object], headings: list[str]) -> bool:
    """A repeat of the headings does not count."""
    first = str(row[0]).strip() if row and headings else ""
    return bool(re.match("[-+.,]*[0-9]", first)) and first != headings[0]


@lru_cache(maxsize=64)
def _with_units(headings: tuple[str, ...], rows: tuple[tuple[object, ...], ...], separator: str | None) -> list[str]:
    if not any(map(any, rows)):
        return list(headings)
    return _as_table(Cells(list(headings), enumerate(rows), separator), "").headings


def _top_table(path: Path, settings: ReadSettings) -> RawTable:
    cells = _top_cells(path, _sought(settings.columns), settings.encoding)
    return _as_table(cells, str(path)).renamed(settings.columns)


def _sought(renamed: dict[str, str]) -> list[Column]:
    return [*SOUGHT, *arrival_tables.SOUGHT, *(Column(name, {}) for name in renamed)]


def is_table(path: Path, settings: ReadSettings | None = None) -> bool:
    # A simulation's truth is no recording.
    if path.name == "truth.csv" and path.with_name("scenario.toml").exists():
        return False
    settings = settings or ReadSettings()
    top = headings_of(path, _sought(settings.columns), settings.encoding).renamed(settings.columns)
    if is_about_hits(top.headings) or arrival_tables.is_by_event(top.headings):
        return True
    # The headings alone rule most files out.
    return _lists_arrivals(top) and _lists_arrivals(_top_table(path, settings))


def guessed_meanings(path: Path, settings: ReadSettings) -> tuple[Meaning, ...]:
    """For a table that is not known as any kind: the headings that a hit table would have. None if it is no table."""
    top = _top_table(path, settings)
    meanings = meanings_of(replace(top, headings=spelled_out(top.headings)), [*KEYS, *FEATURES, *EXTRAS])
    has_numbers = sum(any(re.match("[-+]?[.,]?[0-9]", value) for value in each.values) for each in meanings)
    return meanings if has_numbers else ()


def _lists_arrivals(top: RawTable) -> bool:
    """Times and channels alone. A signal may be headed so too, but its values are no channel numbers."""
    top = arrival_tables.with_usual_headings(top)
    times, channels, labels = (headings_for(each, top.headings) for each in (*KEYS[:2], _LABEL))
    if not (times and channels) or labels:
        return False
    numbers = as_text(top.cells[channels[0].position]).fillna("") if len(top.cells) else pd.Series(dtype="str")
    return bool(numbers.str.fullmatch(r"(?i)(ch(annel|an)? ?)?[1-9]?[0-9]([.,]0)?|[12][0-9]{2}").all())


def _table_parts(path: Path, folder: Folder) -> tuple[Path, ...]:
    if len(channels := files_by_channel(path, folder, is_table)) > 1:
        return channels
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
    # Arrow would keep for itself the memory that it is done with.
    raw, pool = _raw_table(path, request), pa.default_memory_pool()
    pool.release_unused()
    dataset = read_hit_table(raw, request)
    del raw
    pool.release_unused()
    return dataset


def _parquet(path: Path) -> pd.DataFrame:
    """Arrow lets go of each column as it hands it over. Its other threads would each keep memory."""
    table = pyarrow.parquet.read_table(path, pre_buffer=False, use_threads=False)
    return table.to_pandas(split_blocks=True, self_destruct=True, use_threads=False)


def _raw_table(path: Path, request: Request) -> RawTable:
    if _start_of(path) == _PARQUET:
        with faults_of(path, pa.ArrowException, ValueError, KeyError, TypeError):
            return RawTable.of(_parquet(path), str(path))
    settings = request.settings
    opened = partial(open_cells, path, _sought(settings.columns), MOST_BYTES, settings.encoding)
    if path.stat().st_size > _LONG_BYTES and _start_of(path) not in WORKBOOK_STARTS:
        with opened() as cells:
            empty = RawTable(str(path), cells.headings, _NO_CELLS, cells.separator)
            frame = frame_with_numbers(
                cells, lambda top: numeric_positions(replace(empty, cells=top).renamed(settings.columns))
            )
        if frame is not None:
            return replace(empty, cells=frame)
    with opened() as cells:
        return RawTable(str(path), cells.headings, frame_of(cells, str(path)), cells.separator)


def _read(request: Request) -> Dataset:
    first, *waveforms = request.files
    if aewin_waveforms.is_waveform(first):
        dataset, calibrated = aewin_waveforms.read_waveforms(request.files, request, None)
        return replace(dataset, sources=(Source(request.name, WAVEFORMS.name, request.files, calibrated),))
    if _is_by_channel(request.files):
        table, waveforms = _joined(request), []
    else:
        table = _read_table(first, request)
    if not waveforms:
        return replace(table, warnings=(*table.warnings, *request.gain_not_used("it holds no samples")))
    try:
        dataset, calibrated = aewin_waveforms.read_waveforms(waveforms, request, table)
    except InputError as error:
        if first not in request.chosen:
            raise
        unused = f"The {counted(len(waveforms), 'waveform file')} of {request.shown()} went unused. "
        note = Fault.of(error, waveforms, unused)
        return replace(table, warnings=(*table.warnings, note))
    source = replace(table.sources[0], calibrated=calibrated)
    return replace(dataset, sources=(source,), warnings=table.warnings + dataset.warnings)


def _is_by_channel(files: tuple[Path, ...]) -> bool:
    return len(files) > 1 and all(SENSOR_FILE.fullmatch(each.stem) for each in files)


def _joined(request: Request) -> Dataset:
    """One test's tables, each of one channel. Their names tell the channels unless their columns do."""
    tables = [_read_table(path, replace(request, files=(path,))) for path in request.files]
    stated = [number for each in tables for number in each.hits["channel"].unique()]
    if len(set(stated)) < len(stated) or stated == [1]:
        pairs = zip(tables, request.files, strict=True)
        tables = [replace(each, hits=each.hits.assign(channel=channel_of(path))) for each, path in pairs]
    # Each file counts its own events, if any.
    joined = combine(tables)
    hits = joined.hits.rename(columns={"event_id": "event_id_input"})
    return replace(joined, hits=hits, sources=(replace(tables[0].sources[0], files=request.files),))


def _title(files: tuple[Path, ...]) -> Path:
    if _is_by_channel(files):
        return shared_title(files[0])
    named = aewin_waveforms.NAME.fullmatch(files[0].stem)
    return files[0].with_stem(named["test"]) if named and aewin_waveforms.is_waveform(files[0]) else files[0]


TABLE = Format("Hit table", (".parquet",), lambda path, head: is_table(path), _read, _table_parts, title=_title)
WAVEFORMS = Format(
    "AEwin waveforms", (), lambda path, head: aewin_waveforms.is_waveform(path), _read, _waveform_parts, title=_title
)
