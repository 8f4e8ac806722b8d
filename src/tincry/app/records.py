"""What a setup keeps of its command: its words, how it ended, and whether some tincry is at work on it."""

import json
import os
import re
import shlex
import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

from tincry.core.errors import InputError
from tincry.store.study import Setup
from tincry.store.whole_files import write_whole

RECORD_FILE, COMMAND_FILE = "task.json", "command.txt"
_CLAIM_FILE = ".at-work"


def command_line(arguments: Iterable[object]) -> str:
    """As it is typed on this computer."""
    words = ["tincry", *map(str, arguments)]
    if os.name != "nt":
        return shlex.join(words)
    # Windows' shells also read & | ^ ; and brackets outside quotes.
    return " ".join(word if word.replace("-", "").isalnum() else _quoted_for_windows(word) for word in words)


def _quoted_for_windows(word: str) -> str:
    """Backslashes count double before a quote."""
    return '"' + re.sub(r'(\\*)("|\Z)', lambda found: found[1] * 2 + '\\"' * bool(found[2]), word) + '"'


def keep_record(setup: Setup, record: dict[str, Any]) -> None:
    """Its `arguments` end with the run's folder."""
    write_whole(setup.folder / COMMAND_FILE, f"{command_line(record['arguments'])}\n")
    write_whole(setup.folder / RECORD_FILE, json.dumps(record, indent=2))


def record_of(setup: Setup) -> dict[str, Any]:
    """In a study that was moved or copied, the command is mended first: it would replace the run in the old place."""
    try:
        record = json.loads((setup.folder / RECORD_FILE).read_bytes())
        out = record["arguments"][-1]
    except (OSError, ValueError, LookupError, TypeError):
        return {"state": "interrupted"}
    if out != str(setup.run):
        moved = partial(_moved, old=PureWindowsPath(out), new=setup.run)
        record["arguments"] = list(map(moved, record["arguments"]))
        # A study that cannot be written can still be looked at.
        with suppress(InputError, OSError):
            setup.change_paths(moved)
            keep_record(setup, record)
    return dict(record)


def _moved(text: str, old: PureWindowsPath, new: Path) -> str:
    """`old` and `new` are the places of a run. Windows' paths take either slash."""
    if (path := PureWindowsPath(text)) == old:
        return str(new)
    is_inside = bool(old.parent.parts) and path.is_relative_to(old.parent)
    return str(new.parent.joinpath(*path.relative_to(old.parent).parts)) if is_inside else text


class Claim:
    """Tells a second app on the same folder that this one is at work. SQLite's lock ends with its process."""

    def __init__(self, setup: Setup) -> None:
        self._held = sqlite3.connect(setup.folder / _CLAIM_FILE, timeout=1, check_same_thread=False)
        # Some network drives have no locks.
        with suppress(sqlite3.Error):
            self._held.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")

    def release(self) -> None:
        self._held.close()


def is_claimed(setup: Setup) -> bool:
    if not (path := setup.folder / _CLAIM_FILE).exists():
        return False
    try:
        with closing(sqlite3.connect(path, timeout=0)) as connection:
            connection.execute("PRAGMA user_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False
