"""From the paths that a user names to sources: folders are searched, companions joined and names given."""

import json
import os
import stat
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from tincry.core.errors import Fault, InputError, Skipped
from tincry.core.folders import is_study
from tincry.core.words import counted
from tincry.readers.format import Folder, Format, faults_of
from tincry.readers.formats import READABLE, format_of, is_named_as_recording, refusal
from tincry.readers.settings import ReadSettings
from tincry.readers.side.load_curves import is_load_curve, load_file_beside
from tincry.readers.side.sensors import is_about_places
from tincry.readers.tables.files import TABLE, TABLE_SUFFIXES

MOST_LISTED = 30
SIDE_SUFFIXES = (*TABLE_SUFFIXES, ".vaex")


@dataclass(frozen=True)
class Found:
    """`chosen` are those of the files that the user named, or that lie in a named folder."""

    format: Format
    files: tuple[Path, ...]
    chosen: frozenset[Path]
    load_file: Path | None

    @property
    def title(self) -> Path:
        return self.format.title(self.files)


def find(
    paths: Sequence[Path], settings: ReadSettings, specimens: str = "", known: Sequence[Found] = ()
) -> tuple[list[Found], list[str], dict[str, str]]:
    """The sources at these paths, each once; warnings of what was skipped; and the faults of what should be read.

    The table of `specimens` may lie among them. The `known` sources are taken as they are, unless a file joins one.
    """
    # Unlike resolve(), this keeps the names that the user sees where there are links.
    named = {path: files_at(path) for path in (Path(os.path.abspath(each.expanduser())) for each in paths)}  # noqa: PTH100
    chosen = {file for files in named.values() for file in files}
    found: list[Found] = []
    taken: set[Path] = set()
    skipped: dict[Path, str] = {}
    folder_at = cache(partial(Folder, chosen=chosen))
    resolved = cache(Path.resolve)

    def take(file: Path) -> bool:
        if resolved(file) in taken:
            return True
        if kind := format_of(file, settings):
            parts = kind.parts(file, folder_at(file.parent))
            title = kind.title(parts)
            load_file = load_file_beside(title, folder_at(title.parent), settings, parts)
            found.append(Found(kind, parts, frozenset(chosen.intersection(parts)), load_file))
            taken.update(map(resolved, parts))
        return kind is not None

    faults: dict[Path, InputError] = {}
    beside = {Path(specimens).resolve()} if specimens else set()
    passed = {file for each in known for file in each.files}
    for path, files in named.items():
        for file in (file for file in files if file not in passed):
            try:
                with faults_of(file, Exception):
                    if take(file):
                        continue
                    if file == path or is_named_as_recording(file):
                        raise refusal(file, settings)
                    skipped[file.resolve()] = f"{path.name}/{file.relative_to(path).as_posix()}"
                    if file.suffix.lower() in SIDE_SUFFIXES and (
                        is_load_curve(file, settings) or is_about_places(file)
                    ):
                        beside.add(file.resolve())
            except InputError as error:
                faults[file] = error
        if path.is_dir() and all(resolved(file) in skipped for file in files):
            faults[path] = _nothing_in(path, [file.relative_to(path).as_posix() for file in files])
    joined = {file for each in found for file in each.files}
    found[:0] = [each for each in known if joined.isdisjoint(each.files)]
    taken.update(each.load_file.resolve() for each in found if each.load_file)
    names = [name for file, name in skipped.items() if file not in taken and file not in beside]
    note = f"Skipped {counted(len(names), 'file')} that tincry does not read: {_listed(names)}."
    warnings: list[str] = [Skipped(note)] if names else []
    exports = _exports_among(found, named)
    if exports:
        listed = _listed([each.files[0].name for each in exports])
        warnings.append(f"Skipped {listed}: each is a table beside a recording of its name. Name one to read it.")
    unread: dict[str, str] = {
        str(path): Fault.of(error, [path]) for path, error in faults.items() if path.resolve() not in taken
    }
    return [each for each in found if each not in exports], warnings, unread


def files_at(path: Path) -> list[Path]:
    with faults_of(path):
        if path.is_dir():
            return list(_files_in(path, set()))
        if not path.is_file():
            raise InputError(f"{path} does not exist, or is not a file or folder. Check the path.")
    return [path]


def _exports_among(found: list[Found], named: Collection[Path]) -> list[Found]:
    """An instrument's file and its exported table hold the same hits, rounded differently."""
    recordings = {str(each.title.with_suffix("")).lower() for each in found if each.format is not TABLE}
    tables = [each for each in found if each.format is TABLE and each.files[0] not in named]
    return [each for each in tables if str(each.title.with_suffix("")).lower() in recordings]


def _files_in(folder: Path, visited: set[Path]) -> Iterator[Path]:
    if folder.resolve() in visited or is_run(folder) or is_study(folder):
        return
    visited.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if is_hidden(path):
            continue
        if path.is_dir():
            yield from _files_in(path, visited)
        elif path.is_file():
            yield path


def is_hidden(path: Path) -> bool:
    if path.name.startswith("."):
        return True
    return bool(getattr(path.lstat(), "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN)


def is_run(folder: Path) -> bool:
    if not (folder / "hits.parquet").is_file():
        return False
    try:
        summary = json.loads((folder / "summary.json").read_bytes())
    except (OSError, ValueError):
        return False
    return isinstance(summary, dict) and "format_version" in summary


def _nothing_in(folder: Path, names: list[str]) -> InputError:
    if is_run(folder):
        return InputError(f"{folder} holds the results of a run. Name the recordings that it was made from.")
    if is_study(folder):
        return InputError(f"{folder} is a study of the app. Name the recordings themselves.")
    content = f"only {_listed(names)}" if names else "no files"
    return InputError(f"{folder} has nothing to read: it holds {content}. {READABLE}; name a folder with some.")


def _listed(names: list[str]) -> str:
    rest = f" and {len(names) - MOST_LISTED:,} more" if len(names) > MOST_LISTED else ""
    return ", ".join(names[:MOST_LISTED]) + rest


def shortest_names(paths: Sequence[Path]) -> list[str]:
    """For each file, as little of its path as tells it from the others, in any letter case.

    >>> shortest_names([Path("a/x.npz"), Path("b/x.npz"), Path("b/y.npz"), Path("b/y.wav"), Path("b/z.wav")])
    ['a/x', 'b/x', 'y.npz', 'y.wav', 'z']
    """
    stems = Counter(str(path.with_suffix("")).lower() for path in paths)
    whole = [path if stems[str(path.with_suffix("")).lower()] > 1 else path.with_suffix("") for path in paths]
    parts = [[part.strip("/\\:") for part in path.parts] for path in whole]
    ends = Counter("/".join(each[start:]).lower() for each in parts for start in range(len(each)))
    names = []
    for each in parts:
        choices = ["/".join(each[start:]) for start in reversed(range(len(each)))]
        names.append(next((name for name in choices if ends[name.lower()] == 1), choices[-1]))
    return names
