"""Events from hit times, for files that have none of their own."""

from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from tincry.core.columns import (
    FURTHER_PLACE_COLUMNS,
    PLACE_COLUMNS,
    SOURCE_LEVELS,
    LeftOut,
    event_ids,
    flags,
    floats,
    rows_by_clock,
)
from tincry.core.rows import at, in_order_of, is_rising, rows_at
from tincry.dsp.compiled import kernel
from tincry.readers.aewin.events import PLACES

# Time enough for 40 cm at 2,000 m/s, which covers laboratory specimens.
USUAL_WINDOW_S = 200e-6
# Up to 25.6 ms, or 40 m in water.
_WINDOWS_S = USUAL_WINDOW_S * 2.0 ** np.arange(9)
# Past the longest delay, a wider window joins this many times fewer hits, and fewer by so many standard errors.
_EDGE_FALL, _EDGE_SCORE = 4, 2.5
_MOST_HITS = 200_000


class _Timed(NamedTuple):
    """The hits that are to be grouped, by clock and time. `rows` are their positions."""

    rows: np.ndarray
    clocks: np.ndarray
    times: np.ndarray
    channels: np.ndarray


def with_events(hits: pd.DataFrame, window_s: float, partial: bool = False) -> pd.Series:
    """The `event_id` of every hit: the file's own, or else by time where several channels were recording.

    An event opens with a hit, and takes the first hit of each other channel within `window_s` of it. Hits that are not
    `selected` join none. `partial` hits are only some of a recording's, which may have more channels than they show.
    """
    events = event_ids(hits)
    if "time_s" in hits and len((timed := _timed(hits, partial)).rows):
        first_free = int(events.max()) + 1 if events.notna().any() else 0
        events.iloc[timed.rows] = first_free + _group(*timed[1:], window_s)
    return events


def window_from_delays(hits: pd.DataFrame) -> float:
    """The usual window, doubled as often as it takes to hold the delays between the sensors.

    No wave takes longer than from one sensor to the farthest, so the hits that each doubling joins end at an edge.
    Hits that merely follow each other closely have no such edge.
    """
    if "time_s" not in hits:
        return USUAL_WINDOW_S
    clocks, times, channels = (each[-_MOST_HITS:] for each in _timed(hits, False)[1:])
    by_channel = np.lexsort((channels, clocks))
    pauses = np.diff(times[by_channel])[(np.diff(channels[by_channel]) == 0) & (np.diff(clocks[by_channel]) == 0)]
    if not len(pauses):
        return USUAL_WINDOW_S
    late = np.array([_late_hits(clocks, times, channels, each) for each in _WINDOWS_S])
    within, beyond, windows = late[:-1], late[1:], _WINDOWS_S[:-1]
    is_edge = (within >= _EDGE_FALL * beyond) & (within - beyond > _EDGE_SCORE * np.sqrt(within + beyond))
    # A window near the pause between one channel's hits runs out of hits to join, which is no edge.
    return float(windows[is_edge & (windows <= np.median(pauses) / 4)].max(initial=USUAL_WINDOW_S))


def _late_hits(clocks: np.ndarray, times: np.ndarray, channels: np.ndarray, window_s: float) -> int:
    """How many join their event in the second half of this window."""
    events = _group(clocks, times, channels, window_s)
    opened = np.full(events.max() + 1, np.inf)
    np.minimum.at(opened, events, times)
    return int(np.sum(times - opened[events] > window_s / 2))


def with_clipped_hits_joined(hits: pd.DataFrame, events: pd.Series) -> pd.Series:
    """A clipped hit that is still going on when another sensor is clipped joins that one's event.

    A precursor opens the hit on one sensor, so the hits of a fracture may begin milliseconds apart.
    """
    if not {"time_s", "duration_s"} <= set(hits) or not hits["saturated"].any():
        return events
    events, timed = events.copy(), _timed(hits, False)
    clipped = hits["saturated"].to_numpy(bool)[timed.rows]
    rows, clocks, times, channels = (each[clipped] for each in timed)
    own, ends = events.iloc[rows].to_numpy(np.int64, copy=True), times + hits["duration_s"].iloc[rows].to_numpy(float)
    alone = ~pd.Series(own).duplicated(keep=False).to_numpy()
    overlaps = alone[:-1] & (np.diff(clocks) == 0) & (np.diff(channels) != 0) & (times[1:] < ends[:-1])
    for place in np.flatnonzero(overlaps)[::-1]:
        own[place] = own[place + 1]
    events.iloc[rows] = own
    return events


def _timed(hits: pd.DataFrame, partial: bool) -> _Timed:
    times, channels = floats(hits, "time_s"), hits["channel"].to_numpy(np.int64)
    groupable = ~np.isnan(times) & ~flags(hits, "pulser") & flags(hits, "selected", missing=True)
    has_event, clocks = event_ids(hits).notna().to_numpy(), list[np.ndarray]()
    for _, of_source in groupby(rows_by_clock(hits).items(), lambda clock: clock[0][0]):
        sections = [rows for _, rows in of_source]
        is_single = len({extreme(at(channels, rows)) for rows in sections for extreme in (np.min, np.max)}) == 1
        if (partial or not is_single) and not any(at(has_event, rows).any() for rows in sections):
            clocks += [_by_time(at(rows, at(groupable, rows)), times, channels) for rows in sections]
    rows = np.concatenate([np.empty(0, np.int64), *clocks])
    numbers = np.repeat(np.arange(len(clocks)), [len(each) for each in clocks])
    return _Timed(rows, numbers, times[rows], pd.factorize(channels[rows], sort=True)[0])


def _by_time(rows: np.ndarray, times: np.ndarray, channels: np.ndarray) -> np.ndarray:
    """Hits of one moment go by their channel. Most files have them so already."""
    times, channels = at(times, rows), at(channels, rows)
    is_sorted = is_rising(times) and not ((times[1:] == times[:-1]) & (channels[1:] < channels[:-1])).any()
    return rows if is_sorted else rows[np.lexsort((channels, times))]


@kernel
def _group(clocks: np.ndarray, times: np.ndarray, channels: np.ndarray, window_s: float) -> np.ndarray:
    events = np.empty(times.size, np.int64)
    latest_event = np.full(channels.max() + 1 if channels.size else 0, -1)
    count, opener, event = 0, 0, -1
    for i in range(times.size):
        if i == 0 or clocks[i] != clocks[opener] or times[i] - times[opener] > window_s:
            opener, event, count = i, count, count + 1
        if latest_event[channels[i]] == event:
            # A channel that triggers twice must not close the event on the sensors still to come.
            events[i], count = count, count + 1
        else:
            events[i] = latest_event[channels[i]] = event
    return events


def loudest_of_each_event(hits: pd.DataFrame) -> pd.DataFrame:
    """In their own order, with the hits that have no event."""
    return hits[are_loudest(hits, np.arange(len(hits)))]


def are_loudest(hits: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
    """Which of these rows is the first loudest of its event among them, or has no event."""
    if "event_id" not in hits:
        return np.ones(len(rows), bool)
    events = pd.factorize(rows_at(hits["event_id"], rows))[0]
    return _first_greatest(events, np.nan_to_num(floats(hits, "amplitude_db", rows), nan=-np.inf))


def _first_greatest(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each of the group -1 counts too."""
    greatest, first = np.full(groups.max(initial=0) + 2, -np.inf), np.full(groups.max(initial=0) + 2, len(groups))
    np.maximum.at(greatest, groups, values)
    rivals = np.flatnonzero(values == greatest[groups])
    np.minimum.at(first, groups[rivals], rivals)
    marks = groups < 0
    marks[first[: groups.max(initial=-1) + 1]] = True
    return marks


def source_levels(hits: pd.DataFrame) -> pd.DataFrame:
    """Each event's, by `event_id`: the median of its unclipped hits. If all are clipped, the greatest comes nearest."""
    levels, events = hits[[name for name in SOURCE_LEVELS if name in hits]], hits["event_id"]
    return levels.mask(hits["saturated"], axis=0).groupby(events).median().fillna(levels.groupby(events).max())


def event_table(hits: pd.DataFrame, shared: list[str]) -> pd.DataFrame | None:
    """A row for each event, with its first hit's time and channel, and the `shared` columns that its hits have."""
    if "event_id" not in hits or hits["event_id"].isna().all():
        return None
    first = [
        name for name in ("source", "section", "time_s", "channel", "load_n", "stress_pa", *shared) if name in hits
    ]
    totals = {name: how for name, how in (("amplitude_db", "max"), ("energy_aj", "sum")) if name in hits}
    rows = np.flatnonzero(hits["event_id"].notna())
    rows = in_order_of(floats(hits, "time_s"), rows) if "time_s" in hits else rows
    numbers, names = pd.factorize(hits["event_id"].iloc[rows], sort=True)
    key = pd.CategoricalIndex(pd.Categorical.from_codes(numbers, pd.RangeIndex(len(names))))
    # A column at a time, so that the hits are never copied whole.
    columns = {
        name: rows_at(hits[name], rows).groupby(key, observed=False).agg(how).array
        for name, how in (dict.fromkeys(first, "first") | totals).items()
    }
    events = pd.DataFrame(columns | {"hits": np.bincount(numbers)}, names.rename("event_id"), copy=False)
    if hits.columns.isin(SOURCE_LEVELS).any():
        events = events.join(source_levels(hits))
    if "time_s" not in hits:
        events = events.drop(columns="channel")
    return events.rename(columns={"channel": "first_channel"}).reset_index()


_SHARED = ["after_break", "cluster", "cluster_confidence", "mechanism", "label", "predicted", "confidence"]


def events_of(hits: pd.DataFrame) -> pd.DataFrame | None:
    """Those of a run."""
    if "event_id" not in hits:
        return None
    shared = [*_SHARED, *PLACE_COLUMNS, *FURTHER_PLACE_COLUMNS, *PLACES]
    return event_table(hits.assign(event_id=hits["event_id"].mask(hits["left_out"] == LeftOut.FILTERED)), shared)
