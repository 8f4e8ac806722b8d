"""Sensors, known breaks and outlines as the page has them: rows in millimetres."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from tincry.core.columns import XYZ
from tincry.core.data import Source
from tincry.core.errors import InputError
from tincry.readers.side.outlines import outline_table
from tincry.readers.side.sensors import places_in, read_positions, read_sensors
from tincry.readers.side.source_names import match_sources
from tincry.readers.tables.files import TABLE_SUFFIXES
from tincry.store.study import Study

# Each is opened to see its headings, and a folder of exported waveforms has thousands.
_MOST_OPENED, _LARGEST_BYTES = 60, 2**22
_LIKELY = ("sens", "pos", "layout", "coord", "break", "plb", ".vaex")


def in_mm(table: pd.DataFrame) -> pd.DataFrame:
    lengths = [name for name in table if str(name).endswith("_m")]
    return table.assign(**{f"{name}m": (table[name].astype(float) * 1e3).round(6) for name in lengths}).drop(
        columns=lengths
    )


def rows_of(table: pd.DataFrame) -> list[Any]:
    return in_mm(table).to_dict("records")


def sensor_rows(path: str, encoding: str) -> pd.DataFrame:
    return read_sensors(path, encoding)[0]


def break_rows(path: str, encoding: str, sources: Sequence[Source]) -> pd.DataFrame:
    """A recording that is none of the `sources` keeps its name."""
    table = read_positions(path, encoding)
    if "source" in table:
        table["source"] = match_sources(table["source"], sources, path).fillna(table["source"])
    else:
        table["source"] = sources[0].name if len(sources) == 1 else ""
    return table[["source", "time_s", *XYZ]].round({"time_s": 6})


def outline_rows(path: str, encoding: str) -> pd.DataFrame:
    """Corners without a name belong to the part above them."""
    table = outline_table(path, encoding)
    return table.assign(part=table["part"].fillna(table["part"].where(table["diameter_m"].isna()).ffill()))


def shown(path: str, study: Study, read: Callable[[str], pd.DataFrame]) -> dict[str, Any]:
    """A table that cannot be read must not hide the others."""
    about = {"file": path, "is_own": study.owns(path), "rows": []}
    try:
        return about | {"rows": rows_of(read(path)) if path else []}
    except InputError as error:
        return about | {"problem": by_name(str(error), [path])}


def by_name(text: str, paths: Iterable[str]) -> str:
    """With files' names in place of their whole paths."""
    for path in filter(None, paths):
        text = text.replace(path, Path(path).name)
    return text


def tables_beside(sources: Sequence[Source], encoding: str) -> dict[str, list[dict[str, Any]]]:
    """The tables of `sensors` and of `positions` in the recordings' folders."""
    recorded = {file for source in sources for file in source.files}
    files = [
        each
        for folder in dict.fromkeys(file.parent for file in sorted(recorded))
        for each in sorted(folder.iterdir())
        if each.suffix.lower() in (*TABLE_SUFFIXES, ".vaex") and each not in recorded
    ]
    files.sort(key=lambda each: not any(word in each.name.lower() for word in _LIKELY))
    found: dict[str, list[dict[str, Any]]] = {"sensors": [], "positions": []}
    for file in files[:_MOST_OPENED]:
        with suppress(InputError, OSError):
            if file.stat().st_size < _LARGEST_BYTES and (kind := places_in(file)):
                channels = sorted(sensor_rows(str(file), encoding)["channel"]) if kind == "sensors" else []
                found[kind].append({"file": file, "channels": channels})
    return found
