"""This computer's folders, for the dialog that chooses files. A browser tells a page no paths of its own."""

import os
import re
import string
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from tincry.app.desk import Desk
from tincry.core.errors import InputError
from tincry.core.settings import Settings
from tincry.readers.finding import is_hidden
from tincry.store.study import studies_in

MOST_SHOWN = 1000
_MOST_LISTED = 200_000
_MOST_RECENT = 4


class Listing(Settings):
    """Files must have one of the `endings`, if there are any, and all names must hold `containing`."""

    path: Path
    endings: tuple[str, ...] = ()
    containing: str = ""


class Typed(Settings):
    text: str
    folder: Path


def places(desk: Desk, _: Settings) -> list[dict[str, Any]]:
    """Where to begin. The first is the best guess."""
    home = Path.home()
    named = [(each.name or str(each), each, "Used lately") for each in _used_lately(desk)]
    usual = {"Started in": Path.cwd(), "Home": home, "tincry's studies": desk.folder}
    usual |= {name: home / name for name in ("Desktop", "Documents", "Downloads")}
    named += [(title, path, "Places") for title, path in usual.items() if path.is_dir()]
    named += [(str(drive), drive, "This computer") for drive in _drives()]
    return [{"title": title, "path": path, "group": group} for title, path, group in named]


def _used_lately(desk: Desk) -> list[Path]:
    folders: list[Path] = []
    for study in sorted(studies_in(desk.folder), key=lambda each: -each.folder.stat().st_mtime):
        with suppress(InputError):
            folders += [each.parent for each in study.inputs[-1:] if not each.is_relative_to(study.folder)]
    return list(islice(filter(os.path.isdir, dict.fromkeys(folders)), _MOST_RECENT))


def _drives() -> list[Path]:
    if os.name != "nt":
        return [Path("/")]
    # Asking a network drive that is away takes many seconds, so each is asked only where Python cannot list them.
    tried = (f"{letter}:\\" for letter in string.ascii_uppercase)
    return list(map(Path, os.listdrives() if hasattr(os, "listdrives") else filter(os.path.isdir, tried)))


def folder(desk: Desk, question: Listing) -> dict[str, Any]:
    """Folders come first. Past `MOST_SHOWN`, they are only counted."""
    try:
        with os.scandir(question.path) as scan:
            entries = list(islice(scan, _MOST_LISTED))
    except OSError as error:
        raise InputError(f"{question.path} cannot be opened: {error.strerror}. Choose another folder.") from None
    endings = tuple(each.lower() for each in question.endings) or ""
    named = [each for each in entries if question.containing.lower() in each.name.lower() and each.name[0] != "."]
    fitting = [each for each in named if each.name.lower().endswith(endings) or _is_folder(each)]
    fitting.sort(key=lambda each: (not _is_folder(each), _in_natural_order(each.name)))
    return {
        "path": question.path,
        "trail": [
            {"name": each.name or str(each), "path": each} for each in (*question.path.parents[::-1], question.path)
        ],
        "entries": list(filter(None, map(_facts_of, fitting[:MOST_SHOWN]))),
        "more": max(len(fitting) - MOST_SHOWN, 0),
        "of_other_kinds": len(named) - len(fitting),
    }


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def _in_natural_order(name: str) -> list[Any]:
    """Test 2 comes before test 10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split("([0-9]+)", name.lower()))]


def _facts_of(entry: os.DirEntry[str]) -> dict[str, Any] | None:
    """None for what is hidden, a link to nowhere, or a name that is no text."""
    try:
        entry.path.encode()
        status = entry.stat()
        if is_hidden(Path(entry.path)):
            return None
    except (OSError, UnicodeError):
        return None
    facts = {"name": entry.name, "path": entry.path, "is_folder": _is_folder(entry)}
    return facts | {"bytes": status.st_size, "changed": status.st_mtime}


def typed(desk: Desk, question: Typed) -> list[dict[str, Any]]:
    """What a typed or pasted text names. Windows' "Copy as path" puts each of several paths in quotes."""
    text = question.text.strip()
    texts = re.findall('"([^"]+)"', text) if text.startswith('"') else [text]
    paths = [_path_of(each, question.folder) for each in texts or [text]]
    return [{"path": each, "folder": each.parent, "is_folder": each.is_dir()} for each in paths]


def _path_of(text: str, start: Path) -> Path:
    if text.startswith("file://"):
        text = url2pathname(urlsplit(text).path)
    if os.name == "nt" and re.fullmatch("[A-Za-z]:", text):
        text += "\\"
    for each in (text, text.strip("\"'")):
        # Unlike resolve(), this keeps the names that the user sees where there are links.
        path = os.path.abspath(start / os.path.expanduser(os.path.expandvars(each)))  # noqa: PTH100, PTH111
        if os.path.exists(path):  # noqa: PTH110 (it never raises)
            return Path(path)
    raise InputError(f"There is no file or folder {path}. Check the spelling, or find it in the list.")


ANSWERS = (places, folder, typed)
