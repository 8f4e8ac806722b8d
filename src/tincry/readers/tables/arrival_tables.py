"""Tables of arrival times as researchers write them: a row a hit with its event, or a row an event."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from tincry.core.errors import InputError
from tincry.core.needs import Meaning
from tincry.readers.tables import hit_headings as known
from tincry.readers.tables.cells import without_surplus
from tincry.readers.tables.headings import SECONDS, VOLTS, Column, headings_for, key_of, words_of
from tincry.readers.tables.raw_tables import RawTable, as_text, converted, find_columns, meanings_of, other_positions

_EVENT = Column("event", also=("event no", "event nr", "event number", "event id"))
_SENSOR = Column("sensor", also=("sensor no", "sensor nr", "sensor number", "sensor id"))
_ARRIVAL = Column("arrival", SECONDS, also=("toa", "time of arrival", "t", "dt", "delay", "pick"))
_OF_A_SENSOR = re.compile(r"(?:t|dt|time|toa|arrival|arrival time) ?(?:(?:ch|channel|sensor) ?)?(\d{1,3})(?= |$)")
# All that helps to find the row of headings.
SOUGHT = (_EVENT, _SENSOR, _ARRIVAL, *(Column(f"t{number}", SECONDS) for number in range(1, 5)))


def is_by_event(headings: list[str]) -> bool:
    """A time for each of several sensors. A signal may have those too, but each beside its own values."""
    times = _sensor_columns(headings)
    others = [words_of(each) for each in headings if each and not _OF_A_SENSOR.match(" ".join(words_of(each)))]
    has_values = any(words[-1:] and words[-1] in VOLTS for words in others)
    is_numbered = sum(any(word[-1].isdigit() for word in words) and "db" not in words for words in others) >= len(times)
    has_channel = bool(headings_for(known.KEYS[1], headings))
    return len(times) > 1 and not (has_values or is_numbered or has_channel)


def with_usual_headings(raw: RawTable) -> RawTable:
    """Beside a column of events, `sensor` is the channel, and `arrival` or the like the time."""
    headings = list(raw.headings)
    if headings_for(_EVENT, headings) and not is_by_event(headings):
        for usual, other, name in ((known.KEYS[1], _SENSOR, "channel"), (known.TIME, _ARRIVAL, "time")):
            if not headings_for(usual, headings) and len(found := headings_for(other, headings)) == 1:
                headings[found[0].position] = f"{name} ({found[0].unit})" if found[0].unit else name
    return replace(raw, headings=headings)


def by_hit(raw: RawTable) -> RawTable:
    """Any table as one with a row a hit. A blank cell is a sensor that heard nothing."""
    if not is_by_event(raw.headings):
        return with_usual_headings(raw)
    raw = replace(raw, cells=without_surplus(raw.cells, raw.separator, raw.origin))
    raw, sensors = (
        replace(raw, cells=raw.cells[[at for at, each in enumerate(raw.headings) if each]]),
        _sensor_columns(raw.headings),
    )
    found = find_columns(raw, [*sensors.values(), known.TIME])
    numeric = [] if raw.typed else other_positions(raw.cells, found)
    table = converted(raw, found, numeric).reset_index(drop=True)
    times = np.column_stack([table.pop(each.name).to_numpy(float) for each in sensors.values()])
    if "time_s" in table:
        # The sensors' times count from the event's, unless they lie nearer to that than to zero.
        starts = table.pop("time_s").to_numpy(float)[:, None]
        times += starts * (np.nansum(np.abs(times - starts)) > np.nansum(np.abs(times)))
    events, columns = np.nonzero(np.isfinite(times))
    if not len(events):
        raise InputError(f"{raw.origin} has a column of times for each sensor, but no time in any.")
    table = table.drop(columns=[name for name in table.columns if key_of(name) == "eventid"]).iloc[events]
    table = table.assign(event_id=events, channel=np.array(list(sensors))[columns], time_s=times[events, columns])
    return RawTable.of(table.reset_index(drop=True), raw.origin)


def meanings_by_event(raw: RawTable) -> tuple[Meaning, ...]:
    return meanings_of(raw, [*_sensor_columns(raw.headings).values(), known.TIME], carries=True)


def _sensor_columns(headings: list[str]) -> dict[int, Column]:
    matches = (_OF_A_SENSOR.match(" ".join(words_of(each))) for each in headings)
    columns = {int(each[1]): Column(f"{each[0]}_s", SECONDS) for each in matches if each}
    return {number: column for number, column in columns.items() if headings_for(column, headings)}


def with_listed_events(hits: pd.DataFrame) -> pd.DataFrame:
    """A column `event` names the events, if most have several hits and hardly any has two on one channel."""
    found = headings_for(_EVENT, list(hits.columns))
    if "event_id" in hits or len(found) != 1 or not {"channel", "time_s"} <= set(hits):
        return hits
    names = as_text(hits.iloc[:, found[0].position])
    keys = hits.reindex(columns=["source", "section"]).assign(event=names)
    events = keys.groupby(list(keys.columns), dropna=False, sort=False).ngroup().where(names.notna())
    pairs = hits[["channel"]].assign(event=events).dropna()
    is_event = pairs["event"].duplicated(keep=False).mean() > 0.5 and pairs.duplicated().mean() < 0.1
    # Where each channel counts its own hits, those of one number lie far apart.
    is_brief = is_event and hits["time_s"].groupby(events).std().median() < 0.05
    return hits.assign(event_id=events) if is_brief else hits


def without_restarts(hits: pd.DataFrame, name: str) -> tuple[pd.DataFrame, list[str]]:
    """Events that all overlap have each their own zero. Such times are an `arrival_s`, and no time of the test."""
    if not {"event_id", "time_s"} <= set(hits) or "arrival_s" in hits or hits["event_id"].nunique() < 3:
        return hits, []
    times = hits["time_s"].groupby(hits["event_id"])
    starts, long_s = times.min().sort_values(), (times.max() - times.min()).quantile(0.9)
    if not (starts.max() - starts.min() < 10 * long_s and starts.diff().median() < long_s / 2):
        return hits, []
    note = f"The times of {name} count from each event's start, so they give places, but nothing against time."
    return hits.assign(arrival_s=hits["time_s"] - times.transform("min")).drop(columns="time_s"), [note]
