"""The space in which a model works: features prepared, sensors joined, and principal components."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import has_fit_parameter

from tincry.prepare.joining import SensorJoiner
from tincry.prepare.preparation import Preparation
from tincry.prepare.projection import Projection

_HITS_AT_A_TIME = 30_000


def event_numbers(hits: pd.DataFrame, joined: bool = True) -> np.ndarray:
    """A number for each hit, counting from 0, that the hits of one event share. A lone hit is an event."""
    alone = -1 - np.arange(len(hits))
    if not joined or "event_id" not in hits:
        return -1 - alone
    return pd.factorize(np.where(hits["event_id"].isna(), alone, hits["event_id"].fillna(0).to_numpy(np.int64)))[0]


def at_most_of_each(groups: pd.Series, most: int) -> pd.Series:
    """A fixed random draw of so many entries with each value, sorted by their index."""
    shuffled = groups.sample(frac=1, random_state=0)
    return shuffled[shuffled.groupby(shuffled).cumcount() < most].sort_index()


def fit_with_keys(model: Any, rows: np.ndarray, keys: pd.DataFrame | None) -> Any:
    """A clusterer whose `fit` takes `keys` gets each row's time, place and so on, there and when it predicts."""
    return model.fit(rows, keys=keys) if has_fit_parameter(model, "keys") else model.fit(rows)


@dataclass(frozen=True, eq=False)
class Rows:
    """Hits in a space. `values` has a row for each event, and `events` gives each hit's row."""

    values: np.ndarray
    events: np.ndarray
    hit_keys: pd.DataFrame

    @property
    def keys(self) -> pd.DataFrame:
        """Those of each row's first hit."""
        return self.hit_keys.iloc[np.unique(self.events, return_index=True)[1]].reset_index(drop=True)

    def memberships(self, model: Any) -> np.ndarray:
        """Of each row in each cluster."""
        return model.predict_proba(self.values, **({"keys": self.keys} if has_fit_parameter(model, "keys") else {}))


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

    def fit(self, table: pd.DataFrame, keys: pd.DataFrame) -> Self:
        self.preparation_ = Preparation(self.log, self.max_correlation, self.scale).fit(table)
        prepared, events = self.preparation_.transform(table), event_numbers(keys, self.join_sensors)
        self.joiner_ = SensorJoiner().fit(prepared, events, keys["channel"].to_numpy(np.int64))
        self.projection_ = None
        if self.pca or self.whiten:
            components = None if self.pca in (0, "all") else self.pca
            self.projection_ = Projection(components, self.whiten).fit(self.transform(table, keys).values)
        return self

    def transform(self, table: pd.DataFrame, keys: pd.DataFrame) -> Rows:
        events, clipped = event_numbers(keys, self.join_sensors), keys["saturated"].to_numpy(bool)
        # A clipped hit speaks for its event only if no other does.
        used = ~clipped | (np.bincount(events, ~clipped)[events] == 0)
        prepared = self.preparation_.transform(table)[used]
        rows = self.joiner_.transform(prepared, events[used], keys["channel"].to_numpy(np.int64)[used])
        return Rows(self.projection_.transform(rows) if self.projection_ else rows.astype(np.float64), events, keys)

    def in_batches(self, table: pd.DataFrame, keys: pd.DataFrame) -> Iterator[tuple[np.ndarray, Rows]]:
        """`transform` in bounded memory: the positions of some whole events' hits, and their rows."""
        events = event_numbers(keys, self.join_sensors)
        order = np.argsort(events, kind="stable")
        edges = np.unique(np.searchsorted(events[order], events[order][::_HITS_AT_A_TIME]))
        for positions in np.split(order, edges[1:]):
            yield positions, self.transform(table.iloc[positions], keys.iloc[positions])
