"""Events from hit times, for files that have none of their own."""

import numpy as np
import pandas as pd

from tincry.dsp.compiled import kernel

# Time enough for 40 cm at 2,000 m/s, which covers laboratory specimens.
USUAL_WINDOW_S = 200e-6


def with_events(hits: pd.DataFrame, window_s: float, partial: bool = False) -> pd.Series:
    """The `event_id` of every hit: the file's own, or else by time where several channels were recording.

    An event opens with a hit, and takes the first hit of each other channel within `window_s` of it. `partial` hits
    are only some of a recording's, which may have more channels than they show.
    """
    events = hits["event_id"].astype("Int64") if "event_id" in hits else pd.Series(index=hits.index, dtype="Int64")
    if "time_s" not in hits:
        return events
    sources = hits["source"]
    several = hits["channel"].groupby(sources, observed=True).transform("nunique") > 1
    groupable = (several | partial) & hits["time_s"].notna()
    groupable &= events.isna().groupby(sources, observed=True).transform("all") & ~hits["pulser"]
    own = hits.loc[groupable, ["source", "section", "time_s", "channel"]]
    clocks, times = own.groupby(["source", "section"], observed=True).ngroup().to_numpy(), own["time_s"].to_numpy(float)
    channels = pd.factorize(own["channel"], sort=True)[0]
    order = np.lexsort((channels, times, clocks))
    first_free = int(events.max()) + 1 if events.notna().any() else 0
    events.loc[own.index[order]] = first_free + _group(clocks[order], times[order], channels[order], window_s)
    return events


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
    grouped = hits[hits["event_id"].notna()].sort_values("amplitude_db", ascending=False, kind="stable")
    return hits.drop(grouped.index[grouped["event_id"].duplicated()])


def event_table(hits: pd.DataFrame, shared: list[str]) -> pd.DataFrame | None:
    """A row for each event, with its first hit's time and channel, and the `shared` columns that its hits have."""
    if "event_id" not in hits or hits["event_id"].isna().all():
        return None
    first = [name for name in ("source", "section", "time_s", "channel", "load_n", *shared) if name in hits]
    totals = {name: how for name, how in (("amplitude_db", "max"), ("energy_aj", "sum")) if name in hits}
    table = hits[["event_id", *first, *totals]]
    groups = (table.sort_values("time_s", kind="stable") if "time_s" in hits else table).groupby("event_id")
    events = groups.agg(dict.fromkeys(first, "first") | totals).assign(hits=groups.size())
    if "time_s" not in hits:
        events = events.drop(columns="channel")
    return events.rename(columns={"channel": "first_channel"}).reset_index()
