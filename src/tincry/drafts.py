"""A folder in which files are written whole, before they are moved into place."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4


@contextmanager
def draft_folder(parent: Path, prefix: str) -> Iterator[Path]:
    """Not one of `tempfile`: on Windows, files that are moved out of those stay unreadable to all but their owner."""
    draft = parent / f"{prefix}{uuid4().hex[:8]}"
    draft.mkdir()
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)
