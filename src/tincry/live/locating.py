"""The places of a watch's events.

The kind of arrival time, the timing error and a slower mode come from the events themselves. So the first hits are
placed anew, all together, whenever more come. What they show is then kept in the journal, and serves for the rest.
"""

import json
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from tincry.core.columns import CLOCK, LeftOut, floats
from tincry.core.data import Dataset
from tincry.core.errors import InputError
from tincry.core.results import plain
from tincry.core.words import listed
from tincry.hits.table import Hits
from tincry.live.alerts import Alert, kept_warnings
from tincry.locate.arrivals import clock_of
from tincry.locate.calibration.saved import read_calibration
from tincry.locate.running import PLACED_COLUMNS, SoFar, given_model, longest_window_s, placed_later, placed_so_far
from tincry.locate.sensors import Sensors, laid_out
from tincry.readers.side.sensors import read_sensors
from tincry.recipes.recipe import Recipe
from tincry.report.sentences.misfit import likely_cause
from tincry.store.journal import Journal, LocationFacts

# The first hits are so many, and hold so many events that can be placed. At most, they are so many.
_EARLY_HITS, _EARLY_EVENTS, _MOST_EARLY_HITS = 3000, 100, 10_000
_NEEDED = [
    *CLOCK, "channel", "time_s", "event_id", "selected", "left_out", "pulser", "saturated", "amplitude_db",
    "threshold_db", "arrival_error_s",
]  # fmt: skip
_REVISED = ["event_id", "selected", "left_out"]


class Placed(NamedTuple):
    """`earlier` are all rows of the journal, where they were placed anew. They share event numbers with `hits`."""

    hits: Hits
    earlier: pd.DataFrame | None
    facts: LocationFacts
    alerts: list[Alert]


def sensors_in(recipe: Recipe) -> Sensors:
    path, encoding = recipe.locate.sensors, recipe.read.encoding
    return laid_out(*read_sensors(path, encoding), path, recipe.locate, encoding)


class Locator:
    def __init__(self, recipe: Recipe, journal: Journal) -> None:
        settings, sensors = recipe.locate, sensors_in(recipe)
        self._journal, self._sensors = journal, sensors
        self._model = given_model(sensors, settings)
        self.window_s = longest_window_s(sensors, self._model, settings)
        calibration = read_calibration(settings.calibration, sensors)[0] if settings.calibration and self._model else {}
        tables = _stored(sensors.tables)
        layout = json.dumps([tables, sensors.speed_m_per_s, calibration.get("metric"), calibration.get("sensors")])
        if (begun := journal.facts().get("location")) is None:
            entry = {"kind": self._model.kind if self._model else "zone"}
            journal.commit({"location": {"layout": layout, "tables": tables, "entry": entry}})
        elif begun["layout"] != layout:
            raise InputError(
                f"{settings.sensors}, the outline or the calibration has changed since this watch began, so its "
                "places would not agree. Start a new watch, with another --out."
            )

    def placed(self, hits: Hits) -> Placed:
        """Nothing is kept until the caller commits it."""
        facts = self._journal.facts()["location"]
        if facts.get("is_settled"):
            return self._later(hits, facts)
        earlier = next((each.to_pandas() for each in self._journal.chunks(0, self._journal.last_chunk())), None)
        table, count = _needed(hits), 0 if earlier is None else len(earlier)
        if earlier is not None:
            before = _needed_again(earlier, facts["early"])
            table = pd.concat([before, table.assign(event_id=table["event_id"] + count)], ignore_index=True)
        try:
            found = placed_so_far(self._as_hits(table, hits), self._sensors, self._model)
        except InputError as error:
            # A test that is under way must still be watched.
            if not count:
                raise
            found = placed_so_far(self._as_hits(table, hits), self._sensors, None)
            found = found._replace(hits=found.hits.warned(f"The events are not located. {error}"))
        new = self._facts_after(facts, found, table, is_last=len(table) >= _MOST_EARLY_HITS)
        places = _places(found.hits)
        if earlier is not None:
            earlier = earlier.assign(**{name: places[name][:count] for name in places.columns})
        return Placed(_with(hits, places[count:]), earlier, new, _doubts(facts, new))

    def _later(self, hits: Hits, facts: LocationFacts) -> Placed:
        table, entry = _needed(hits), facts["entry"]
        if "basis" not in entry and entry["kind"] != "zone":
            # All the first hits came alone, and showed nothing.
            found = placed_so_far(self._as_hits(table, hits), self._sensors, self._model)
            new = self._facts_after(facts, found, table, is_last=True)
            return Placed(_with(hits, _places(found.hits)), None, new, _doubts(facts, new))
        if entry.get("arrival") != "threshold" and "onset_s" not in table:
            # Hits without a waveform keep their own time, as they do among others.
            table = table.assign(onset_s=0.0)
        model = self._model if "basis" in entry else None
        placed = placed_later(self._as_hits(table, hits), self._sensors, model, entry)
        new = facts | LocationFacts(warnings=kept_warnings([*facts["warnings"], *placed.warnings]))
        return Placed(_with(hits, _places(placed)), None, new, _doubts(facts, new))

    def _as_hits(self, table: pd.DataFrame, like: Hits) -> Hits:
        """Without waveforms. An `onset_s` without an `arrival_s` counts from the hit's time."""
        own = table[["event_id"]].where(table["has_own_event"])
        table = table.assign(arrival_s=np.nan) if "onset_s" in table else table
        hits = Hits(table, Dataset(own), like.recipe, like.jobs)
        is_unknown = table["selected"] & ~table["channel"].isin(self._sensors.table.index)
        if is_unknown.any():
            hits = hits.warned(
                f"{like.recipe.locate.sensors} has no position for channel "
                f"{listed(sorted(table['channel'][is_unknown].unique()), 16)}, whose hits are not used for the places."
            )
        return hits.assigning(selected=table["selected"] & ~is_unknown, is_unknown=is_unknown)

    def _facts_after(self, facts: LocationFacts, found: SoFar, table: pd.DataFrame, is_last: bool) -> LocationFacts:
        entry, wall = found.entry, self._sensors.geometry.wall
        doubts = [likely_cause(entry["misfit"])] if "misfit" in entry else []
        new = LocationFacts(
            layout=facts["layout"],
            tables=_stored(self._sensors.tables | found.details),
            entry=plain(entry | {"wall": wall} if wall else entry),
            warnings=list(dict.fromkeys([*found.hits.warnings, *doubts])),
        )
        has_enough = len(table) >= _EARLY_HITS and (self._model is None or found.sound_events >= _EARLY_EVENTS)
        if (has_enough and not doubts) or is_last:
            new["is_settled"] = True
        else:
            new["early"] = {
                name: floats(table, name).tolist() for name in ("onset_s", "has_own_event") if name in table
            }
        return new


def _stored(tables: dict[str, pd.DataFrame]) -> dict[str, dict[str, list[object]]]:
    return {name: {str(column): own.tolist() for column, own in table.items()} for name, table in tables.items()}


def _needed(hits: Hits) -> pd.DataFrame:
    table = hits.all[[name for name in _NEEDED if name in hits.all]]
    own = hits.dataset.hits.reindex(columns=["event_id"])["event_id"].astype("Int64")
    table = table.assign(event_id=own.array, has_own_event=own.notna().to_numpy())
    if "arrival_s" in hits.all:
        table = table.assign(onset_s=clock_of("onset", hits.all.assign(time_s=0.0), hits.all_waveforms))
    return table.reset_index(drop=True)


def _needed_again(rows: pd.DataFrame, early: dict[str, list[float]]) -> pd.DataFrame:
    """As they were before they were placed."""
    table = rows[[name for name in _NEEDED if name in rows]].assign(**early)
    is_guarded = table["left_out"] == LeftOut.GUARDED
    table = table.assign(selected=table["selected"] | is_guarded, left_out=table["left_out"].mask(is_guarded))
    return table.astype({"has_own_event": bool, "event_id": "Int64"})


def _places(hits: Hits) -> pd.DataFrame:
    table = hits.all.assign(selected=hits.all["selected"] | hits.all["is_unknown"])
    return table[[*_REVISED, *PLACED_COLUMNS]].astype({"location": "str", "left_out": "str"})


def _with(hits: Hits, places: pd.DataFrame) -> Hits:
    places = places.set_axis(hits.all.index)
    hits = replace(hits.assigning(**{name: places[name] for name in _REVISED}), grouping=None)
    return hits.with_results(**{name: places[name] for name in PLACED_COLUMNS})


def _doubts(before: LocationFacts, now: LocationFacts) -> list[Alert]:
    """When the first comes. Their figures change with every event."""
    is_first = not before.get("warnings")
    return [{"alert": "location", "reason": each} for each in now["warnings"] if is_first]
