"""A few of a test's events: enough to try a layout on, and the loud ones among which its known breaks are."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tincry.core.columns import floats
from tincry.core.errors import InputError
from tincry.hits.events import event_table
from tincry.hits.table import Hits
from tincry.locate.sensors import TIME_TOLERANCE_S, listed_breaks

_STRETCHES = 30


def only(hits: Hits, rows: np.ndarray) -> Hits:
    return replace(hits, all=hits.all[rows], dataset=replace(hits.dataset, hits=hits.dataset.hits[rows]))


def sample_of(hits: Hits, count: int) -> Hits:
    """About `count` hits from all through the test, and all those about its known breaks.

    They come in unbroken stretches, as a layout may group them into other events than they have now.
    """
    table = hits.all
    if len(selected := np.flatnonzero(table["selected"])) <= count:
        return hits
    rows = np.zeros(len(table), bool)
    for stretch in np.array_split(selected, _STRETCHES):
        rows[stretch[: count // _STRETCHES]] = True
    if hits.recipe.locate.positions:
        rows |= _about_breaks(table, listed_breaks(hits))
    if "event_id" in table:
        rows |= table["event_id"].isin(table["event_id"][rows].dropna()).to_numpy(bool)
    return only(hits, rows)


def _about_breaks(table: pd.DataFrame, breaks: pd.DataFrame) -> np.ndarray:
    times, is_near = floats(table, "time_s"), np.zeros(len(table), bool)
    for source, own in breaks.groupby("source"):
        rows, listed = np.flatnonzero(table["source"] == source), np.sort(own["time_s"].to_numpy())
        first, last = (listed.searchsorted(times[rows] + each) for each in (-TIME_TOLERANCE_S, TIME_TOLERANCE_S))
        is_near[rows] = last > first
    return is_near


def loud_events(hits: Hits, source: str, count: int) -> pd.DataFrame:
    """By time, a recording's `count` loudest events on two sensors or more, each the loudest within half a second."""
    events = event_table(hits.all[hits.all["selected"] & (hits.all["source"] == source)], [])
    if events is None or "time_s" not in events:
        raise InputError(f"{source} has no events with times. A break must reach two sensors or more.")
    events = events.assign(amplitude_db=floats(events, "amplitude_db"))[events["hits"] > 1].dropna(subset="time_s")
    events = events.sort_values(["amplitude_db", "hits", "time_s"], ascending=[False, False, True])
    times, is_free, chosen = events["time_s"].to_numpy(), np.ones(len(events), bool), list[int]()
    while is_free.any() and len(chosen) < count:
        chosen.append(int(is_free.argmax()))
        is_free &= np.abs(times - times[chosen[-1]]) > TIME_TOLERANCE_S
    return events.iloc[chosen].sort_values("time_s")[["time_s", "amplitude_db", "hits", "first_channel"]]
