"""One test that was saved as a file for each sensor: `beam_ch1`, `beam_ch4`."""

import re
from collections.abc import Callable
from pathlib import Path

from tincry.readers.format import Folder

SENSOR_FILE = re.compile(r"(?i)(?P<title>.*?)[ _-]*(?<![a-z])(?:ch|channel|sensor)[ _-]?(?P<channel>\d{1,3})")


def files_by_channel(
    path: Path, folder: Folder, is_alike: Callable[[Path], bool], naming: re.Pattern[str] = SENSOR_FILE
) -> tuple[Path, ...]:
    """The chosen files whose names differ from this one's only in their numbers, in the order of those."""
    if not (named := naming.fullmatch(path.stem)):
        return (path,)
    chosen = [each for each in folder.starting_with(named["title"]) if each in folder.chosen]
    parts = {each: naming.fullmatch(each.stem) for each in chosen if each.suffix.lower() == path.suffix.lower()}
    numbers = {
        each: [*map(int, own.groups()[1:])]
        for each, own in parts.items()
        if own and own["title"].lower() == named["title"].lower()
    }
    return tuple(sorted((each for each in numbers if each == path or is_alike(each)), key=numbers.__getitem__))


def channel_of(path: Path) -> int:
    return int(re.findall(r"\d{1,3}", path.stem)[-1])


def shared_title(path: Path, naming: re.Pattern[str] = SENSOR_FILE) -> Path:
    named = naming.fullmatch(path.stem)
    return path.with_name((named["title"] or path.parent.name) + path.suffix) if named else path
