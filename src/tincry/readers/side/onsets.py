"""The onsets that a user has set, and the hits that are to stay out of their events' places."""

from pathlib import Path

import pandas as pd

from tincry.core.errors import InputError
from tincry.readers.side.tables import SECONDS, Column, name_rows, read_side_table

KEY = ["source", "channel", "record"]
_COLUMNS = [
    Column("source", required=True, also=("file",)),
    Column("channel", whole=True, required=True, also=("ch", "chan", "sensor")),
    Column("record", whole=True, required=True),
    Column("time_s", SECONDS),
    Column("onset_s", SECONDS),
    Column("left_out"),
]
_YES, _NO = {"yes", "y", "true", "1", "x"}, {"no", "n", "false", "0", ""}
# No hit's wave arrives so long from its trigger: such a value is a time of the test, or in another unit.
FARTHEST_S = 0.1


def read_onsets(path: str | Path, encoding: str = "auto") -> pd.DataFrame:
    """`source`, `channel`, `record` and `time_s` of each hit, its `onset_s` after that time, and `left_out`."""
    table = read_side_table(path, _COLUMNS, others=False, encoding=encoding)
    if "onset_s" not in table and "left_out" not in table:
        raise InputError(f"{path} has neither a column onset_us nor a column left_out. Add one.")
    table = table.reindex(columns=[each.name for each in _COLUMNS])
    words = table["left_out"].astype("str").fillna("").str.strip().str.lower()
    faults = {
        "the source, the channel or the record is missing. Fill it in": table[KEY].isna().any(axis=1),
        "the same hit stands twice. Keep one row": table.duplicated(KEY, keep=False),
        "write yes or no under left_out": ~words.isin(_YES | _NO),
        f"the onset lies over {FARTHEST_S} s from its hit. Count it from the hit's time, and check its unit": (
            table["onset_s"].abs() > FARTHEST_S
        ),
    }
    for advice, is_faulty in faults.items():
        if is_faulty.any():
            raise InputError(f"{path}, {name_rows(table.index[is_faulty])}: {advice}.")
    return table.assign(left_out=words.isin(_YES))
