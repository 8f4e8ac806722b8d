"""The space in which a model works: features prepared, sensors joined, and principal components."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from tincry.prepare.joining import SensorJoiner
from tincry.prepare.preparation import Preparation
from tincry.prepare.projection import Projection

_HITS_AT_A_TIME = 30_000


def units_of(hits: pd.DataFrame, joined: bool = True) -> np.ndarray:
    """A number for each hit, counting from 0, that the hits of one event share."""
    alone = -1 - np.arange(len(hits))
    if not joined or "event_id" not in hits:
        return -1 - alone
    return pd.factorize(np.where(hits["event_id"].isna(), alone, hits["event_id"].fillna(0).to_numpy(np.int64)))[0]


class Space(BaseEstimator):
    """Takes a feature table and those hits' `event_id`, `channel` and `saturated`. See `PrepareSettings`."""

    def __init__(
        self,
        log: bool = True,
        max_correlation: float = 1,
        scale: str = "standard",
        join_sensors: bool = True,
        pca: Any = 0,
        whiten: bool = False,
    ) -> None:
        self.log = log
        self.max_correlation = max_correlation
        self.scale = scale
        self.join_sensors = join_sensors
        self.pca = pca
        self.whiten = whiten

    def fit(self, table: pd.DataFrame, hits: pd.DataFrame) -> Self:
        self.preparation_ = Preparation(self.log, self.max_correlation, self.scale).fit(table)
        prepared, units = self.preparation_.transform(table), units_of(hits, self.join_sensors)
        self.joiner_ = SensorJoiner().fit(prepared, units, hits["channel"].to_numpy(np.int64))
        self.projection_ = None
        if self.pca or self.whiten:
            components = None if self.pca in (0, "all") else self.pca
            self.projection_ = Projection(components, self.whiten).fit(self.transform(table, hits)[0])
        return self

    def transform(self, table: pd.DataFrame, hits: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """A row for each event or lone hit, and each hit's row."""
        units, clipped = units_of(hits, self.join_sensors), hits["saturated"].to_numpy(bool)
        # A clipped hit speaks for its event only if no other does.
        used = ~clipped | (np.bincount(units, ~clipped)[units] == 0)
        prepared = self.preparation_.transform(table)[used]
        rows = self.joiner_.transform(prepared, units[used], hits["channel"].to_numpy(np.int64)[used])
        return self.projection_.transform(rows) if self.projection_ else rows.astype(np.float64), units

    def parts(self, table: pd.DataFrame, hits: pd.DataFrame) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """`transform` in bounded memory: the positions of some whole events' hits, their rows, and each one's row."""
        units = units_of(hits, self.join_sensors)
        order = np.argsort(units, kind="stable")
        edges = np.unique(np.searchsorted(units[order], units[order][::_HITS_AT_A_TIME]))
        for positions in np.split(order, edges[1:]):
            yield positions, *self.transform(table.iloc[positions], hits.iloc[positions])
