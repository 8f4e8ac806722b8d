"""Files that grow between two looks of a watch."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd


def growing(path, content, pieces):
    """Cut anywhere, also within a record."""
    path.touch()

    def append(piece):
        with path.open("ab") as file:
            file.write(piece)

    cuts = [0, *np.sort(np.random.default_rng(0).integers(len(content), size=pieces)), len(content)]
    return [lambda at=at: append(content[cuts[at] : cuts[at + 1]]) for at in range(pieces + 1)]


def assert_same_hits(live, whole, columns, atol=1e-9):
    """And the same events, whatever their numbers."""
    keys = ["section", "channel", "record"]
    live, whole = (each.sort_values(keys, ignore_index=True) for each in (live, whole))
    pd.testing.assert_frame_equal(live[[*keys, *columns]], whole[[*keys, *columns]], rtol=1e-9, atol=atol)
    assert pd.factorize(live["event_id"])[0].tolist() == pd.factorize(whole["event_id"])[0].tolist()


def copy_rows(whole, part, last):
    """Make one of Vallen's files hold the rows of another up to this `SetID`."""
    table = {".pridb": "ae_data", ".tradb": "tr_data"}[part.suffix]
    if not part.exists():
        shutil.copyfile(whole, part)
    with closing(sqlite3.connect(part.as_uri(), uri=True)) as connection, connection:
        connection.execute("PRAGMA synchronous = OFF")
        connection.execute("ATTACH ? AS whole", (f"{whole.as_uri()}?immutable=1",))
        connection.execute(f"DELETE FROM main.{table} WHERE SetID > ?", (last,))
        new = f"SetID > (SELECT coalesce(max(SetID), 0) FROM main.{table}) AND SetID <= ?"
        connection.execute(f"INSERT INTO main.{table} SELECT * FROM whole.{table} WHERE {new}", (last,))
