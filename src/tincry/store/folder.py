"""The run folder: built beside its target and swapped in whole."""

import glob
import json
import os
import shutil
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from uuid import uuid4

import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from tincry.core.errors import InputError
from tincry.core.interrupts import stop_if_asked
from tincry.core.jobs import Jobs
from tincry.core.results import RunTables, plain
from tincry.core.rows import blocks
from tincry.core.summary import Summary
from tincry.store.spreadsheet import as_arrow, csv_pieces
from tincry.store.vtk import write_vtk
from tincry.store.whole_files import patiently

FORMAT_VERSION = 1
JOURNAL_FILE = "journal.sqlite"
_ROWS_IN_A_GROUP, _ROWS_TRIED = 2**20, 20_000
_ABANDONED_S = 6 * 3600
# summary.json is written last, so a later file was edited. In a copy of a run, it may be a little later anyway.
_COPYING_S = 5
_TO_EDIT = ("tables/", "methods.txt")
# Files that a desktop drops into any folder that it shows.
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
_STORABLE = {
    "empty", "string", "boolean", "integer", "floating", "mixed-integer-float", "integer-na", "decimal", "bytes",
    "datetime64", "datetime", "date", "time", "timedelta64", "timedelta",
}  # fmt: skip


def write_run(
    run: RunTables, folder: Path, write_rest: Callable[[], None] = lambda: None, jobs: Jobs | None = None
) -> None:
    """The hits and events are written on the other cores while this one does the rest."""
    tables = {
        name: as_arrow(table.astype({column: "str" for column in table if not _is_storable(table[column])}))
        for name, table in (("hits", run.hits), ("events", run.events))
        if table is not None
    }
    write_vtk(run, folder)
    with (jobs := jobs or Jobs(1)).meanwhile(_writing(tables, folder, jobs)):
        _write_details(run, folder)
        write_rest()
    _write_summary(run.summary, _files_in(folder), folder)


def _writing(tables: Mapping[str, pa.Table], folder: Path, jobs: Jobs) -> Generator[object, None, None]:
    """A piece at each step."""
    for name, table in tables.items():
        with (folder / f"{name}.csv").open("wb") as file:
            yield from map(file.write, csv_pieces(table, jobs))
        with (
            (folder / f"{name}.parquet").open("wb") as file,
            ParquetWriter(file, table.schema, use_dictionary=_repeating(table)) as parquet,
        ):
            yield from (parquet.write_table(table[rows]) for rows in blocks(len(table), _ROWS_IN_A_GROUP))


def _repeating(table: pa.Table) -> list[str]:
    """The columns that a dictionary of their values makes smaller. Trying one on the others is a third of the work."""
    top = table[:_ROWS_TRIED]
    floats = {name for name in top.column_names if pa.types.is_floating(top[name].type)}
    return [name for name in top.column_names if name not in floats or 2 * len(top[name].unique()) < len(top)]


def _is_storable(column: pd.Series) -> bool:
    """A user's column may hold anything, such as the intervals of `pd.cut`, or text among numbers."""
    values = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
    return pd.api.types.infer_dtype(values) in _STORABLE


def write_facts(run: RunTables, folder: Path) -> None:
    """All but the hits and events. `summary.json` comes last, as it lists every file as tincry's own."""
    _write_details(run, folder)
    _write_summary(run.summary, _files_in(folder), folder)


def _write_details(run: RunTables, folder: Path) -> None:
    (folder / "details").mkdir(exist_ok=True)
    for name, table in run.details.items():
        table.to_parquet(folder / "details" / f"{name}.parquet", index=False)
    (folder / "recipe.toml").write_text(run.recipe, encoding="utf-8")


def _write_summary(summary: Summary, files: set[str], folder: Path) -> None:
    entries = {"format_version": FORMAT_VERSION, **summary, "files": sorted(files)}
    text = json.dumps(plain(entries), indent=2, ensure_ascii=False)
    (folder / "summary.json").write_text(text, encoding="utf-8")


def read_run(folder: Path) -> RunTables:
    _recover(folder.resolve())
    summary = stored_summary(folder)
    if summary is None:
        raise InputError(f"{folder} is not a tincry run. Name the folder that `tincry analyze` wrote.")
    if summary["format_version"] > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a newer tincry. Upgrade tincry to open it.")
    try:
        events = folder / "events.parquet"
        return RunTables(
            hits=pd.read_parquet(folder / "hits.parquet"),
            summary=summary,
            recipe=(folder / "recipe.toml").read_text(encoding="utf-8"),
            details={path.stem: pd.read_parquet(path) for path in sorted(folder.glob("details/*.parquet"))},
            events=pd.read_parquet(events) if events.exists() else None,
        )
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"The run {folder} is damaged ({error}). Run the analysis again.") from None


def check_target(target: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a target whose replacement would lose anything but an earlier run."""
    _recover(target.resolve())
    if not target.exists():
        return
    if not target.is_dir():
        raise InputError(f"{target} is a file. Choose a folder with --out.")
    if (target / JOURNAL_FILE).exists():
        raise InputError(f"{target} belongs to `tincry watch`. Choose another folder with --out.")
    if any(path.resolve().is_relative_to(target.resolve()) for path in inputs):
        raise InputError(f"{target} holds an input of this run. Choose another folder with --out.")
    if stored_summary(target) is None and any(path.name not in _LITTER for path in target.iterdir()):
        raise InputError(f"{target} is not empty and is not a tincry run. Choose another folder with --out.")
    if Path.cwd().is_relative_to(target.resolve()):
        raise InputError(f"{target} is the folder that you are working in. Choose another with --out.")


def _recover(target: Path) -> None:
    """Undo what a killed run left: the earlier run moved aside, or its own half-written folder."""
    for left in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 8}.[no][el][wd]"):
        with suppress(OSError):
            if left.suffix == ".old" and not target.exists():
                left.rename(target)
            elif time.time() - left.stat().st_mtime > _ABANDONED_S:
                shutil.rmtree(left)


@dataclass
class Staged:
    """`folder` is where to write. `kept_as` is set if the target was in use, and the run got another name."""

    folder: Path
    kept_as: Path | None = None


@contextmanager
def staged(target: Path) -> Iterator[Staged]:
    """A new folder that takes the place of `target` only if the block succeeds."""
    check_target(target)
    target = target.resolve()
    new, old = _beside(target, "new"), _beside(target, "old")
    try:
        new.mkdir(parents=True)
        yield (stage := Staged(new))
        check_target(target)
        try:
            _swap_in(new, target, old)
        except PermissionError:
            # On Windows a folder cannot be renamed while a spreadsheet has one of its files open.
            names = (target.with_name(f"{target.name}-{number}") for number in count(2))
            stage.kept_as = next(each for each in names if not each.exists())
            patiently(new.rename, stage.kept_as)
    except OSError as error:
        raise InputError(f"{_cannot_write(target, error)}, or choose another folder with --out.") from None
    finally:
        shutil.rmtree(new, ignore_errors=True)


@dataclass
class Draft:
    """`folder` is where to write. `held` lists the files that a program had open, and that stayed as they were."""

    folder: Path
    held: list[str] = field(default_factory=list)


@contextmanager
def replacing_files(target: Path, summary: Summary) -> Iterator[Draft]:
    """A new folder whose files replace their namesakes in the run `target`, each whole, if the block succeeds.

    The run then gets this `summary`, unless a file was held. What a user saved or edited is kept under another name.
    """
    draft = Draft(_beside(target.resolve(), "new"))
    try:
        draft.folder.mkdir()
        yield draft
        if not (stored := stored_summary(target)) or stored["provenance"] != summary["provenance"]:
            raise InputError(f"{target} was replaced by another run meanwhile. Open it again.")
        own, names = set(stored.get("files", [])), _files_in(draft.folder)
        for name in sorted(names):
            (path := target / name).parent.mkdir(exist_ok=True)
            try:
                if path.exists() and (name not in own or _is_edited(target, name)):
                    shutil.copy2(path, unused_name(path))
                (draft.folder / name).replace(path)
            except PermissionError:
                draft.held.append(name)
        _write_summary(stored if draft.held else summary, own | names.difference(draft.held), draft.folder)
        (draft.folder / "summary.json").replace(target / "summary.json")
    except OSError as error:
        raise InputError(f"{_cannot_write(target, error)}.") from None
    finally:
        shutil.rmtree(draft.folder, ignore_errors=True)


def _beside(target: Path, end: str) -> Path:
    """A name that `_recover` knows."""
    return target.with_name(f".{target.name}.{uuid4().hex[:8]}.{end}")


def _cannot_write(target: Path, error: OSError) -> str:
    return (
        f"Cannot write {target}: {error.strerror or error}. Close any program that has one of its files open and "
        "check the free space"
    )


def _swap_in(new: Path, target: Path, old: Path) -> None:
    if target.exists():
        _carry_over_users_files(target, new)
    stop_if_asked()
    if target.exists():
        patiently(target.rename, old)
    try:
        patiently(new.rename, target)
    except BaseException:
        if old.exists():
            patiently(old.rename, target)
        raise
    shutil.rmtree(old, ignore_errors=True)


def _carry_over_users_files(old: Path, new: Path) -> None:
    """Notes and workbooks that a user saved into a run outlive it, and so do edits to its tables and methods."""
    for name in _users_files(old):
        kept = unused_name(new / name)
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(old / name, kept, follow_symlinks=False)


def _users_files(run: Path) -> list[str]:
    own = {*(stored_summary(run) or {}).get("files", []), "summary.json"}
    names = sorted(_files_in(run))
    return [name for name in names if name not in own or (name.startswith(_TO_EDIT) and _is_edited(run, name))]


def delete_run(run: Path) -> None:
    """One that holds files of the user's is refused."""
    if kept := [name for name in _users_files(run) if Path(name).name not in _LITTER]:
        raise InputError(f"{run} holds files that you saved or edited, such as {kept[0]}. Move them out first.")
    if run.exists():
        # Where a file is in use, this fails before anything is lost.
        patiently(run.rename, gone := _beside(run, "new"))
        shutil.rmtree(gone, ignore_errors=True)


def _is_edited(run: Path, name: str) -> bool:
    return (run / name).lstat().st_mtime > (run / "summary.json").stat().st_mtime + _COPYING_S


def unused_name(path: Path) -> Path:
    """For a user's file."""
    while path.exists():
        path = path.with_name(f"{path.stem} (yours){path.suffix}")
    return path


def _files_in(folder: Path) -> set[str]:
    found = (Path(root, name) for root, folders, files in os.walk(folder) for name in files + folders)
    return {path.relative_to(folder).as_posix() for path in found if path.is_symlink() or not path.is_dir()}


def stored_summary(folder: Path) -> Summary | None:
    try:
        summary = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
        is_run = isinstance(summary["format_version"], int) and "tincry" in summary["provenance"]["versions"]
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return summary if is_run else None
