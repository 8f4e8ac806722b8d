"""The files by which tincry knows its own folders."""

from pathlib import Path

STUDY_FILE = "study.toml"


def is_study(folder: Path) -> bool:
    """A user's recipe may have the same name, but states no format."""
    try:
        return b"format_version" in (folder / STUDY_FILE).read_bytes()
    except OSError:
        # On Windows it cannot be read while it is being replaced.
        return (folder / STUDY_FILE).is_file()
