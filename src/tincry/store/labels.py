"""The labels that a user gave in the explorer. They lie beside the run, so replacing it does not lose them."""

import io
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from tincry.core.columns import FROM_CLUSTER, ON_HIT
from tincry.core.errors import InputError
from tincry.core.folders import is_study

LABELS_FORMAT = 1
SUFFIX = ".labels"
KEY = ["source", "channel", "record"]
_TABLES = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT, tab TEXT, label TEXT, origin TEXT, hits BLOB, undone INTEGER DEFAULT 0
);
PRAGMA user_version = {LABELS_FORMAT};
COMMIT;
"""


def labels_path(run: Path) -> Path:
    """The runs of a study share theirs."""
    run = run.resolve()
    return run.with_name(("study" if is_study(run.parent) else run.name) + SUFFIX)


def copy_labels(run: Path, other: Path) -> None:
    if labels_path(run).exists():
        shutil.copy(labels_path(run), labels_path(other))


class Labels:
    """A list of steps, each giving some hits a label. No step is ever changed, so no writer can undo another's."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=20)) as connection, connection:
                version = connection.execute("PRAGMA user_version").fetchone()[0]
                if version > LABELS_FORMAT:
                    raise InputError(f"{self.path} was written by a newer tincry. Upgrade tincry to open it.")
                if not version:
                    connection.executescript(_TABLES)
                yield connection
        except InputError:
            raise
        except (sqlite3.Error, pa.ArrowException, OSError, ValueError, TypeError, KeyError) as error:
            raise InputError(
                f"The labels in {self.path} cannot be read or saved ({error}). Check that file and its folder."
            ) from None

    def add(self, hits: pd.DataFrame, label: str, origin: str, tab: str) -> None:
        """`hits` has `KEY` and `time_s`. An empty label takes away that of its origin, and any inherited one."""
        with self._opened() as connection:
            step = tab, label, origin, hits.to_parquet(index=False)
            connection.execute("INSERT INTO steps (tab, label, origin, hits) VALUES (?, ?, ?, ?)", step)

    def undo(self, tab: str) -> bool:
        """Take back this tab's latest step, if it has one."""
        latest = "SELECT max(id) FROM steps WHERE tab = ? AND NOT undone"
        with self._opened() as connection:
            return connection.execute(f"UPDATE steps SET undone = 1 WHERE id = ({latest})", (tab,)).rowcount > 0

    def take_from(self, other: "Labels") -> None:
        """Add the steps of `other` that these lack, and take back those that were taken back there."""
        if other.path == self.path or not other.path.exists():
            return
        step = "tab, label, origin, hits"
        with other._opened(), self._opened() as connection:
            connection.execute("ATTACH ? AS other", (str(other.path),))
            undone = f"SELECT id, {step} FROM other.steps WHERE undone"
            connection.execute(f"UPDATE main.steps SET undone = 1 WHERE (id, {step}) IN ({undone})")
            is_new = f"NOT undone AND ({step}) NOT IN (SELECT {step} FROM main.steps WHERE NOT undone)"
            connection.execute(
                f"INSERT INTO main.steps ({step}) SELECT {step} FROM other.steps WHERE {is_new} ORDER BY id"
            )

    def step_ids(self, origin: str | None = None) -> tuple[int, ...]:
        """Of the steps that stand: all, or those of one origin."""
        if not self.path.exists():
            return ()
        with self._opened() as connection:
            steps = connection.execute("SELECT id, origin FROM steps WHERE NOT undone ORDER BY id")
            return tuple(number for number, own in steps if origin in (None, own))

    def step(self, number: int) -> tuple[str, str, pd.DataFrame]:
        """Its label, its origin, and its hits."""
        with self._opened() as connection:
            query = "SELECT label, origin, hits FROM steps WHERE id = ?"
            label, origin, content = connection.execute(query, (number,)).fetchone()
            table = pyarrow.parquet.read_table(io.BytesIO(content)).replace_schema_metadata()
            table.validate(full=True)
            if not isinstance(label, str) or origin not in (ON_HIT, FROM_CLUSTER):
                raise ValueError(f"its step {number} is damaged")
            kinds = {"source": "str", "channel": "int64", "record": "int64", "time_s": "float64"}
            return label, origin, table.to_pandas()[list(kinds)].astype(kinds)
