"""From the paths that a user names to sources: folders are searched, companions joined and names given."""

import json
import os
import stat
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tincry.errors import InputError
from tincry.readers.format import Folder, Format, counted, faults_of
from tincry.readers.formats import READABLE, format_of, refusal

MOST_LISTED = 30


@dataclass(frozen=True)
class Found:
    format: Format
    files: tuple[Path, ...]


def find(paths: Sequence[Path]) -> tuple[list[Found], list[str]]:
    """The sources at these paths, each once, and a warning if files were skipped."""
    found: list[Found] = []
    taken: set[Path] = set()
    skipped: dict[Path, str] = {}
    folder_at = cache(Folder)

    def take(file: Path) -> bool:
        if file.resolve() in taken:
            return True
        if known := format_of(file):
            found.append(Found(known, known.parts(file, folder_at(file.parent))))
            taken.update(part.resolve() for part in found[-1].files)
        return known is not None

    for named in paths:
        # Unlike resolve(), this keeps the names that the user sees where there are links.
        path = Path(os.path.abspath(named.expanduser()))  # noqa: PTH100
        with faults_of(path):
            if path.is_dir():
                files = list(_files_in(path, set()))
                unknown = {file: file.relative_to(path).as_posix() for file in files if not take(file)}
                if len(unknown) == len(files):
                    raise _nothing_in(path, list(unknown.values()))
                skipped |= {file.resolve(): f"{path.name}/{name}" for file, name in unknown.items()}
            elif not path.is_file():
                raise InputError(f"{path} does not exist, or is not a file or folder. Check the path.")
            elif not take(path):
                raise refusal(path)
    names = [name for file, name in skipped.items() if file not in taken]
    warning = f"Skipped {counted(len(names), 'file')} that tincry does not read: {_listed(names)}."
    return found, [warning] if names else []


def _files_in(folder: Path, visited: set[Path]) -> Iterator[Path]:
    if folder.resolve() in visited or _is_run(folder):
        return
    visited.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if _is_hidden(path):
            continue
        if path.is_dir():
            yield from _files_in(path, visited)
        elif path.is_file():
            yield path


def _is_hidden(path: Path) -> bool:
    if path.name.startswith("."):
        return True
    return bool(getattr(path.lstat(), "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN)


def _is_run(folder: Path) -> bool:
    if not (folder / "hits.parquet").is_file():
        return False
    try:
        summary = json.loads((folder / "summary.json").read_bytes())
    except (OSError, ValueError):
        return False
    return isinstance(summary, dict) and "format_version" in summary


def _nothing_in(folder: Path, names: list[str]) -> InputError:
    if _is_run(folder):
        return InputError(f"{folder} holds the results of a run. Name the recordings that it was made from.")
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
