"""`Arrivals`: when each event reached each sensor."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from tincry.core.columns import floats
from tincry.core.data import Waveforms
from tincry.core.errors import InputError
from tincry.hits.table import Hits

# The speed and the sensors' places err too, so only a pick that is this many times as vague as the median counts less.
_VAGUE, _LEAST_WEIGHT = 2, 0.1
# A threshold that is crossed later than this after the onset is crossed by another wave.
_SAME_WAVE_S = 5e-6


@dataclass(frozen=True)
class Arrivals:
    """Events × sensors, in the order of the layout. Times are small, and NaN where a sensor heard nothing."""

    times_s: np.ndarray
    # 1 for a time that is as sure as most, less for a vaguer one, and 0 for none.
    weights: np.ndarray

    @classmethod
    def of(cls, times_s: np.ndarray, errors_s: np.ndarray | None = None, usual_s: float = 0) -> Self:
        """With `errors_s`, times are weighed against the surest of their event. One that is NaN counts least.

        `usual_s` is the median error of the whole test, if these are only some of its events.
        """
        weights = np.isfinite(times_s).astype(float)
        if errors_s is not None and (usual_s or np.isfinite(errors_s).any()):
            trust = ((_VAGUE * (usual_s or np.nanmedian(errors_s)) / errors_s) ** 2).clip(_LEAST_WEIGHT, 1)
            weights *= np.nan_to_num(trust, nan=_LEAST_WEIGHT)
            weights /= weights.max(axis=1, keepdims=True, initial=_LEAST_WEIGHT)
        return cls(times_s, weights)

    def __len__(self) -> int:
        return len(self.times_s)

    def __getitem__(self, events: np.ndarray | slice) -> "Arrivals":
        return Arrivals(self.times_s[events], self.weights[events])

    @property
    def hits(self) -> np.ndarray:
        return np.count_nonzero(self.weights, axis=1)

    def spread(self, least_hits: int, count: int) -> np.ndarray:
        """Up to `count` of the events with so many hits, from all through the test."""
        events = np.flatnonzero(self.hits >= least_hits)
        return events if len(events) <= count else events[np.arange(count) * len(events) // count]

    def stretched(self, factors: float | np.ndarray) -> "Arrivals":
        """Against one model, times that are so many times as long fit as a speed that is so many times as high.

        With several factors, all events come once for each, so that one search serves them all.
        """
        own = np.atleast_1d(factors)
        return Arrivals(np.concatenate(own[:, None, None] * self.times_s), np.tile(self.weights, (len(own), 1)))

    def without(self, dropped: np.ndarray) -> "Arrivals":
        return Arrivals(np.where(dropped, np.nan, self.times_s), np.where(dropped, 0, self.weights))


def clocks_of(hits: Hits, trusts_time: bool = False) -> dict[str, pd.Series]:
    """Each hit's arrival by its threshold crossing and by its waveform, as far as the input has them.

    `trusts_time` takes `time_s` for the crossing, though no event shows that the sensors trigger apart.
    """
    table, settings, clocks = hits.all, hits.recipe.locate, {}
    wanted = settings.arrival
    if "time_s" in table and (trusts_time or (table.groupby("event_id")["time_s"].nunique() > 1).any()):
        clocks["threshold"] = table["time_s"]
    if "arrival_s" in table:
        clocks["onset"] = clock_of("onset", table, hits.all_waveforms)
        if "threshold" in clocks and (wanted == "mean" or settings.positions or settings.calibration):
            # The two err in different ways, so their mean often beats both. Known breaks show whether it does.
            clocks["mean"] = clock_of("mean", table, hits.all_waveforms)
    if not (clocks := {name: times for name, times in clocks.items() if wanted in ("auto", name)}):
        raise InputError(f"These hits cannot be located: they have no arrival times (locate.arrival is {wanted}).")
    return clocks


def clock_of(kind: str, table: pd.DataFrame, waveforms: Waveforms) -> pd.Series:
    """Each hit's arrival by one kind of time. `table` is indexed by `hit_id`."""
    if kind == "threshold":
        return table["time_s"]
    index = waveforms.index.reindex(columns=["pretrigger", "rate_hz"])
    lead = (index["pretrigger"] / index["rate_hz"]).reindex(table.index).fillna(0)
    # A record that missed the first wave still times the strong one.
    picks = table["arrival_s"].where(table["arrival_s"] > 0, floats(table, "onset_s"))
    onsets = (picks - lead).fillna(0) + np.nan_to_num(floats(table, "time_s"))
    return onsets if kind == "onset" else onsets + (table["time_s"] - onsets).clip(upper=_SAME_WAVE_S) / 2


def arrivals_of(
    hits: Hits, channels: np.ndarray, times: pd.Series, is_weighted: bool = False
) -> tuple[Arrivals, pd.Index]:
    """Each event's first hit on each of these channels, and the events' numbers."""
    cells = cells_of(hits, channels, times)
    return cells.arrivals(hits, times, is_weighted), cells.event_ids


class Cells(NamedTuple):
    """Events × sensors: the position of each one's first hit in the table of hits, or -1."""

    rows: np.ndarray
    event_ids: pd.Index

    def of(self, column: np.ndarray) -> np.ndarray:
        return np.where(self.rows >= 0, column[self.rows], np.nan)

    def arrivals(self, hits: Hits, times: pd.Series, is_weighted: bool = False, usual_s: float = 0) -> Arrivals:
        own = self.of(times.to_numpy(float))
        errors_s = self.of(floats(hits.all, "arrival_error_s")) if is_weighted else None
        return Arrivals.of(own - np.nanmin(own, axis=1, keepdims=True), errors_s, usual_s)


def usable_hits(hits: Hits, channels: np.ndarray, times: pd.Series) -> pd.Series:
    return hits.all["selected"] & hits.all["event_id"].notna() & hits.all["channel"].isin(channels) & times.notna()


def is_guarded(hits: Hits, channels: np.ndarray, times: pd.Series) -> pd.Series:
    """For each hit, whether a guard heard its event first. Guards are all sensors but these `channels`."""
    table = hits.all
    if not (on_guard := table["selected"] & ~table["channel"].isin(channels)).any():
        return on_guard
    firsts = times.where(table["selected"]).groupby(table["event_id"]).transform("min")
    return table["event_id"].isin(table["event_id"][on_guard & (times == firsts)].dropna()).astype(bool)


def cells_of(hits: Hits, channels: np.ndarray, times: pd.Series) -> Cells:
    """An event from past a guard keeps one hit only, so that it has no say in the speed or in how well times fit."""
    if not (usable := usable_hits(hits, channels, times)).any():
        raise InputError("No hit is left to locate. Check the filter.")
    table = hits.all.loc[usable, ["event_id", "channel"]].astype("int64").assign(time=times, row=np.flatnonzero(usable))
    table = first_hits(table)
    return cells_in(table[~(is_guarded(hits, channels, times)[table.index] & table["event_id"].duplicated())], channels)


def first_hits(table: pd.DataFrame) -> pd.DataFrame:
    """Of each `event_id` on each `channel`, in the order of their `time`."""
    return table.sort_values(["event_id", "time"]).drop_duplicates(["event_id", "channel"])


def cells_in(table: pd.DataFrame, channels: np.ndarray) -> Cells:
    """From `first_hits`, each with its `row`."""
    events, event_ids = pd.factorize(table["event_id"])
    rows = np.full((len(event_ids), len(channels)), -1)
    rows[events, np.searchsorted(channels, table["channel"])] = table["row"]
    return Cells(rows, event_ids)
