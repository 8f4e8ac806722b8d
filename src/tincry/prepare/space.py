"""The space in which a model works: features prepared, sensors joined, and principal components."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import has_fit_parameter

from tincry.core.columns import floats
from tincry.core.rows import at, in_order_of, rows_at
from tincry.prepare.bands import band_frequencies
from tincry.prepare.joining import SensorJoiner, sharing_channels
from tincry.prepare.path import PathFilter
from tincry.prepare.preparation import Preparation
from tincry.prepare.projection import Projection
from tincry.prepare.shifts import GroupShifts

_HITS_AT_A_TIME = 30_000
ShiftsOf = Callable[[np.ndarray, np.ndarray], GroupShifts]


def event_numbers(hits: pd.DataFrame, joined: bool = True) -> np.ndarray:
    """A number for each hit, counting from 0, that the hits of one event share. A lone hit is an event."""
    if not joined or "event_id" not in hits:
        return np.arange(len(hits))
    events, alone = hits["event_id"].to_numpy(np.int64, copy=True, na_value=0), np.flatnonzero(hits["event_id"].isna())
    events[alone] = -1 - alone
    return pd.factorize(events)[0]


def at_most_of_each(groups: pd.Series, most: int) -> pd.Series:
    """A fixed random draw of so many entries with each value, sorted by their index."""
    shuffled = groups.sample(frac=1, random_state=0)
    return shuffled[shuffled.groupby(shuffled).cumcount() < most].sort_index()


def fit_with_keys(model: Any, rows: np.ndarray, keys: pd.DataFrame | None) -> Any:
    """A clusterer whose `fit` takes `keys` gets each row's time, place and so on, there and when it predicts."""
    return model.fit(rows, keys=keys) if has_fit_parameter(model, "keys") else model.fit(rows)


def _path_groups(keys: pd.DataFrame, events: np.ndarray) -> np.ndarray:
    """That of each event's first hit."""
    firsts = np.unique(events, return_index=True)[1]
    return keys["path_group"].to_numpy(str)[firsts] if "path_group" in keys else np.full(len(firsts), "")


@dataclass(frozen=True, eq=False)
class Rows:
    """Hits in a space. `values` has a row for each event, and `events` gives each hit's row.

    Where sensors were compared to find the path, the key `uncompared` marks the events that only one of them heard.
    """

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
    """Takes a feature table and those hits' `event_id`, `channel` and `saturated`. See `PrepareSettings`.

    `without_path` joins the sensors by a `PathFilter`, where they share enough events.
    """

    shifts_: GroupShifts | None = None

    def __init__(
        self,
        log: bool = True,
        max_correlation: float = 1,
        scale: str = "standard",
        join_sensors: bool = True,
        pca: Any = 0,
        whiten: bool = False,
        without_path: bool = False,
    ) -> None:
        self.log = log
        self.max_correlation = max_correlation
        self.scale = scale
        self.join_sensors = join_sensors
        self.pca = pca
        self.whiten = whiten
        self.without_path = without_path

    def fit(self, table: pd.DataFrame, keys: pd.DataFrame, shifts_of: ShiftsOf | None = None) -> Self:
        """`shifts_of` gives the steps that even out the groups in the key `path_group`."""
        self.preparation_ = Preparation(self.log, self.max_correlation, self.scale).fit(table)
        prepared, events = self.preparation_.transform(table), event_numbers(keys, self.join_sensors)
        channels, self.projection_, self.shifts_ = keys["channel"].to_numpy(np.int64), None, None
        if self.without_path and len(sharing_channels(events, channels)[0]):
            bands = len(band_frequencies(self.preparation_.names_))
            self.joiner_ = PathFilter(bands).fit(prepared, events, channels, floats(keys, "amplitude_db"))
        else:
            self.joiner_ = SensorJoiner().fit(prepared, events, channels)
        if shifts_of:
            self.shifts_ = shifts_of(self.transform(table, keys).values, _path_groups(keys, events))
        if self.pca or self.whiten:
            components = None if self.pca in (0, "all") else self.pca
            self.projection_ = Projection(components, self.whiten).fit(self.transform(table, keys).values)
        return self

    @property
    def path_filter(self) -> PathFilter | None:
        """If sensors were compared to take the path out."""
        return self.joiner_ if isinstance(self.joiner_, PathFilter) else None

    def transform(self, table: pd.DataFrame, keys: pd.DataFrame) -> Rows:
        events, clipped = event_numbers(keys, self.join_sensors), keys["saturated"].to_numpy(bool)
        # A clipped hit speaks for its event only if no other does.
        used = ~clipped | (np.bincount(events, ~clipped)[events] == 0)
        prepared = self.preparation_.transform(table)[used]
        rows = self.joiner_.transform(prepared, events[used], keys["channel"].to_numpy(np.int64)[used])
        if self.path_filter:
            keys = keys.assign(uncompared=np.bincount(events, used)[events] == 1)
        if self.shifts_:
            rows = self.shifts_.transform(rows, _path_groups(keys, events))
        return Rows(self.projection_.transform(rows) if self.projection_ else rows.astype(np.float64), events, keys)

    def batches(self, keys: pd.DataFrame) -> list[np.ndarray]:
        """The positions of some whole events' hits, few enough to `transform` in bounded memory."""
        events = event_numbers(keys, self.join_sensors)
        order = in_order_of(events, np.arange(len(events)))
        events = at(events, order)
        return np.split(order, np.unique(np.searchsorted(events, events[::_HITS_AT_A_TIME]))[1:])

    def rows_of(self, table: pd.DataFrame, keys: pd.DataFrame, positions: np.ndarray) -> Rows:
        return self.transform(rows_at(table, positions), rows_at(keys, positions))

    def in_batches(self, table: pd.DataFrame, keys: pd.DataFrame) -> Iterator[tuple[np.ndarray, Rows]]:
        return ((positions, self.rows_of(table, keys, positions)) for positions in self.batches(keys))
