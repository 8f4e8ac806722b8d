"""Small files that are written often: a crash leaves the old one or the new one."""

import os
import time
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from tincry.core.errors import InputError

_RETRIES_S = (0.01, 0.05, 0.2, 0.5, 1)


def write_whole(path: Path, content: str | bytes) -> None:
    draft = path.with_name(f".{path.name}.{uuid4().hex[:8]}")
    try:
        with draft.open("wb") as file:
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, path)
    except OSError as error:
        advice = "Close any program that has it open, such as Excel, and check the free space."
        raise InputError(f"{path} cannot be saved: {error.strerror or error}. {advice}") from None
    finally:
        draft.unlink(missing_ok=True)


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while anyone reads the file."""
    for wait_s in _RETRIES_S:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(wait_s)
    draft.replace(path)
