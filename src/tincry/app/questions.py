"""What most questions of the page begin with."""

from pathlib import Path

from tincry.core.settings import Settings


class AboutStudy(Settings):
    """By the name of its folder."""

    study: str


class AboutRun(Settings):
    run: Path
