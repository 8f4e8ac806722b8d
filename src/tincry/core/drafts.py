"""Folders for work in the making."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from tincry.core.errors import InputError


@contextmanager
def draft_folder(parent: Path, prefix: str) -> Iterator[Path]:
    """Not one of `tempfile`: on Windows, files that are moved out of those stay unreadable to all but their owner."""
    draft = parent / f"{prefix}{uuid4().hex[:8]}"
    draft.mkdir()
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def workspace(out: str | Path | None) -> Iterator[Path]:
    """An empty or earlier folder that is removed on success. Without a run folder there is nothing to resume."""
    if out is None:
        with tempfile.TemporaryDirectory(prefix="tincry-") as folder:
            yield Path(folder)
        return
    target = Path(out).resolve()
    path = target.with_name(f".{target.name}.unfinished")
    try:
        path.mkdir(parents=True, exist_ok=True)
        yield path
    except OSError as error:
        raise InputError(f"Cannot write beside {target}: {error.strerror or error}. Check the free space.") from None
    except BaseException:
        if not any(path.iterdir()):
            path.rmdir()
        raise
    shutil.rmtree(path, ignore_errors=True)
