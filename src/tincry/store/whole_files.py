"""Small files that are written often: a crash leaves the old one or the new one."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from tincry.core.errors import InputError

_RETRIES_S = (0.01, 0.05, 0.2, 0.5, 1, 1)


def write_whole(path: Path, content: str | bytes) -> None:
    draft = path.with_name(f".{path.name}.{uuid4().hex[:8]}")
    try:
        with draft.open("wb") as file:
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        patiently(draft.replace, path)
    except OSError as error:
        advice = "Close any program that has it open, such as Excel, and check the free space."
        raise InputError(f"{path} cannot be saved: {error.strerror or error}. {advice}") from None
    finally:
        draft.unlink(missing_ok=True)


def patiently(move: Callable[[Path], object], target: Path) -> None:
    """Windows refuses while anyone reads a file, and virus scanners and indexers hold new ones for a moment."""
    for wait_s in _RETRIES_S:
        with suppress(PermissionError):
            move(target)
            return
        time.sleep(wait_s)
    move(target)
