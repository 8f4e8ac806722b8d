"""The table that describes a series: each source's load file, offset, time span and columns of the user's own."""

from pathlib import Path, PureWindowsPath

import pandas as pd

from tincry.errors import InputError
from tincry.readers.side_tables import SECONDS, Column, name_rows, read_side_table
from tincry.readers.source_names import match_sources
from tincry.workflows.study import Study

_COLUMNS = (
    Column("source", required=True, also=("recording", "file", "file name", "specimen")),
    Column("load_file", also=("load curve", "load path", "curve", "load")),
    Column("load_offset_s", SECONDS, also=("offset", "time offset", "clock offset")),
    Column("start_s", SECONDS, also=("start time", "t start", "from")),
    Column("end_s", SECONDS, also=("end time", "t end", "stop", "stop time", "to")),
)
OWN = [each.name for each in _COLUMNS[1:]]


def read_specimens(study: Study) -> pd.DataFrame:
    """Indexed by source, with every column of `OWN`. The user's columns are given to the hits."""
    path, names = study.recipe.load.specimens, [source.name for source in study.dataset.sources]
    if not path:
        return pd.DataFrame(index=names, columns=OWN)
    table = read_side_table(path, _COLUMNS, encoding=study.recipe.read.encoding)
    if "load_file" in table and not table["load_file"].str.contains(".", regex=False).any():
        # Such as tension or bending: the user's own column.
        table = table.rename(columns={"load_file": "load"}) if table["load_file"].count() else table
    table["source"] = match_sources(table["source"], study.dataset.sources, path)
    if (unknown := table["source"].isna()).all():
        raise InputError(f"No source in {path} is among the inputs ({', '.join(names[:5])}). Check its names.")
    if unknown.any():
        study.warnings.append(f"{path}, {name_rows(table.index[unknown])}: no such source is among the inputs.")
    if (twice := ~unknown & table["source"].duplicated(keep=False)).any():
        raise InputError(f"{path}, {name_rows(table.index[twice])} name the same source. Keep one row for each.")
    table = table[~unknown].reindex(columns=list(dict.fromkeys([*table, *OWN])))
    if (backwards := table["end_s"] <= table["start_s"]).any():
        raise InputError(f"{path}, {name_rows(table.index[backwards])}: the end is not after the start. Correct it.")
    table["load_file"] = table["load_file"].map(lambda name: _beside(Path(path), name), na_action="ignore")
    table = table.set_index("source").reindex(names)
    users = table.drop(columns=OWN)
    study.details["specimens"] = users.rename_axis("source").reset_index()
    for name in users if len(study.hits) else ():
        column = f"specimen_{name}" if name in study.hits else name
        study.hits[column] = study.hits["source"].map(users[name]).astype("str")
    return table


def _beside(table: Path, name: str) -> str:
    return str(table.parent / PureWindowsPath(name).as_posix())


def outside_their_span(study: Study, specimens: pd.DataFrame) -> pd.Index:
    hits = study.hits
    if "time_s" not in hits:
        return hits.index[:0]
    start, end = (hits["source"].map(specimens[name].astype(float)) for name in ("start_s", "end_s"))
    return hits.index[(hits["time_s"] < start) | (hits["time_s"] > end)]
