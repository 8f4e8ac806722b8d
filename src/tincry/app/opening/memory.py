"""The answers given in any study, to be offered again for files of the same kind. No result depends on them."""

import json
from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import Any

from tincry.core.needs import Meaning
from tincry.store.whole_files import write_whole

# Hidden, as the folder may be an input.
_FILE = ".tincry-answers.json"
_writing = Lock()


def key_of_table(meanings: Sequence[Meaning]) -> str:
    return "|".join(["read.columns", *(each.heading.casefold() for each in meanings)])


def recalled(folder: Path) -> dict[str, Any]:
    """By each question's key, the `study` in which it was last answered, and the `answer`."""
    try:
        answers = json.loads((folder / _FILE).read_bytes())
    except (OSError, ValueError):
        return {}
    return answers if isinstance(answers, dict) else {}


def remember(folder: Path, key: str, study: str, answer: dict[str, Any]) -> None:
    with _writing:
        answers = recalled(folder)
        answers[key] = {"study": study, "answer": answers.get(key, {}).get("answer", {}) | answer}
        write_whole(folder / _FILE, json.dumps(answers, indent=2))
