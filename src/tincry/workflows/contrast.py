"""How two finished runs differ."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tincry.core.columns import floats
from tincry.core.results import RunTables
from tincry.evidence.matching import label_scores

_KEY = ["source", "channel", "record", "time_s"]
_PLACE = ("x_m", "y_m", "z_m")


@dataclass(frozen=True)
class Contrast:
    """Of the hits that both have. `crossing` counts them by their cluster or class in the first and in the second.

    `agreement` is the share that falls alike once the groups are paired, and `moved_m` the median step between places.
    """

    shared: int
    crossing: pd.DataFrame | None = None
    agreement: float | None = None
    ari: float | None = None
    placed: int = 0
    moved_m: float | None = None


def contrast(first: RunTables, second: RunTables) -> Contrast:
    keys = [name for name in _KEY if name in first.hits and name in second.hits]
    rows = _rows_by(first, keys).merge(_rows_by(second, keys), on=keys)
    both = first.hits.iloc[rows["row_x"]], second.hits.iloc[rows["row_y"]]
    steps = np.array([floats(both[0], axis) - floats(both[1], axis) for axis in _PLACE])
    moved = np.sqrt(np.nansum(steps**2, axis=0))[~np.isnan(steps).all(axis=0)]
    placed, moved_m = len(moved), float(np.median(moved)) if len(moved) else None
    groups = pd.DataFrame({side: _groups_of(each) for side, each in enumerate(both)}).dropna()
    if groups.empty:
        return Contrast(len(rows), placed=placed, moved_m=moved_m)
    scores = label_scores(groups[0].to_numpy(str), groups[1].to_numpy(str))
    return Contrast(len(rows), pd.crosstab(groups[0], groups[1]), scores["accuracy"], scores["ari"], placed, moved_m)


def _rows_by(run: RunTables, keys: list[str]) -> pd.DataFrame:
    """Hits that their keys do not tell apart cannot be paired."""
    table = run.hits[keys].astype({"source": "str"}).assign(row=np.arange(len(run.hits)))
    return table.drop_duplicates(keys, keep=False)


def _groups_of(hits: pd.DataFrame) -> pd.Series:
    column = "predicted" if "predicted" in hits else "cluster"
    return hits.reindex(columns=[column])[column].reset_index(drop=True).convert_dtypes()
