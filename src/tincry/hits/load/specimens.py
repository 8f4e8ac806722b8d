"""The table that describes a series: each source's load file, offset, time span and columns of the user's own."""

from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath

import pandas as pd

from tincry.core.errors import InputError
from tincry.hits.table import Hits
from tincry.readers.side.source_names import match_sources
from tincry.readers.side.tables import read_side_table
from tincry.readers.tables.headings import SECONDS, Column
from tincry.readers.tables.raw_tables import name_rows

_COLUMNS = (
    Column("source", required=True, also=("recording", "file", "file name", "specimen")),
    Column("load_file", also=("load curve", "load path", "curve", "load")),
    Column("load_offset_s", SECONDS, also=("offset", "time offset", "clock offset")),
    Column("start_s", SECONDS, also=("start time", "t start", "from")),
    Column("end_s", SECONDS, also=("end time", "t end", "stop", "stop time", "to")),
)
_OWN = [each.name for each in _COLUMNS[1:]]


def with_specimens(hits: Hits) -> tuple[Hits, pd.DataFrame]:
    """The hits with the user's columns, and the table: indexed by source, with every column of `_OWN`."""
    path, names = hits.recipe.load.specimens, [source.name for source in hits.dataset.sources]
    if not path:
        return hits, pd.DataFrame(index=names, columns=_OWN)
    table = read_side_table(path, _COLUMNS, encoding=hits.recipe.read.encoding)
    if "load_file" in table and not table["load_file"].str.contains(".", regex=False).any():
        # Such as tension or bending: the user's own column.
        table = table.rename(columns={"load_file": "load"}) if table["load_file"].count() else table
    table["source"] = match_sources(table["source"], hits.dataset.sources, path)
    if (unknown := table["source"].isna()).all():
        raise InputError(f"No source in {path} is among the inputs ({', '.join(names[:5])}). Check its names.")
    if unknown.any():
        hits = hits.warned(f"{path}, {name_rows(table.index[unknown])}: no such source is among the inputs.")
    if (twice := ~unknown & table["source"].duplicated(keep=False)).any():
        raise InputError(f"{path}, {name_rows(table.index[twice])} name the same source. Keep one row for each.")
    table = table[~unknown].reindex(columns=list(dict.fromkeys([*table, *_OWN])))
    if (backwards := table["end_s"] <= table["start_s"]).any():
        raise InputError(f"{path}, {name_rows(table.index[backwards])}: the end is not after the start. Correct it.")
    table["load_file"] = table["load_file"].map(partial(_beside, Path(path)), na_action="ignore")
    table = table.set_index("source").reindex(names)
    users = table.drop(columns=_OWN)
    columns = {
        f"specimen_{name}" if name in hits.all else name: hits.all["source"].map(users[name]).astype("str")
        for name in (users.columns if len(hits.all) else ())
    }
    hits = replace(hits, all=hits.all.assign(**columns), specimen_columns=tuple(columns))
    return hits.finding({}, specimens=users.rename_axis("source").reset_index()), table


def _beside(table: Path, name: str) -> str:
    return str(table.parent / PureWindowsPath(name).as_posix())


def outside_their_span(hits: pd.DataFrame, specimens: pd.DataFrame) -> pd.Index:
    if "time_s" not in hits:
        return hits.index[:0]
    start, end = (hits["source"].map(specimens[name].astype(float)) for name in ("start_s", "end_s"))
    return hits.index[(hits["time_s"] < start) | (hits["time_s"] > end)]
