"""`Location`: the events placed by their arrival times."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tincry.core.columns import FURTHER_PLACE_COLUMNS, PLACE_COLUMNS, XYZ, LeftOut, tally
from tincry.core.errors import InputError
from tincry.core.location_summary import LocationEntry
from tincry.core.results import Findings, plain
from tincry.core.words import listed
from tincry.hits.events import events_of
from tincry.hits.measuring import numbers
from tincry.hits.table import Hits
from tincry.locate.arrivals import clocks_of, is_guarded
from tincry.locate.attenuation.correcting import with_attenuation
from tincry.locate.by_times import placed_by_times
from tincry.locate.choosing import Choice, chosen_model
from tincry.locate.onsets import with_onsets_checked
from tincry.locate.planning import expected_of
from tincry.locate.sensors import Sensors, known_positions, sensors_of, sources_by_layout
from tincry.locate.several_layouts import joined, of_sources

# Until the speed is known, events are grouped as if it were this.
SLOW_M_PER_S = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Location:
    """Where the events were, as `locate_events` gives it.

    Attributes:
        hits: The hits, each with its event's `x_m`, `y_m`, `z_m` and `error_m`, and its `distance_m` from there.
            Where the attenuation can be told, they have `source_amplitude_db` and `source_energy_aj` too.
    """

    hits: Hits
    findings: Findings

    @property
    def events(self) -> pd.DataFrame:
        """One row an event. `location` says whether it was `located`, or why not."""
        table = events_of(self.hits.all)
        return pd.DataFrame(columns=["event_id", *PLACE_COLUMNS]) if table is None else table

    @property
    def summary(self) -> LocationEntry:
        """The entry `location` of `summary.json`: the wave speed, and how far the places hold."""
        return self.findings.entries.get("location", {})

    def __repr__(self) -> str:
        return f"<Location: {listed(f'{number:,} {kind}' for kind, number in self.summary.get('events', {}).items())}>"


def located(hits: Hits) -> Location:
    layouts = sources_by_layout(hits)
    if not any(layouts):
        raise InputError("Locating, a speed and known positions all need the sensors' positions. Add --sensors.")
    hits = with_onsets_checked(hits)
    if len(layouts) == 1:
        location, sensors, known = in_one_layout(hits)
        if hits.all.empty:
            return location
        return replace(
            location, hits=with_attenuation(location.hits, sensors, known, location.summary.get("calibration"))
        )
    if unplaced := layouts.pop("", None):
        hits = hits.warned(f"No sensors are given for {listed(unplaced, 6)}, whose events are not placed.")
    parts = []
    for sources in layouts.values():
        try:
            location = in_one_layout(of_sources(hits, sources))[0]
        except InputError as error:
            raise InputError(f"{listed(sources)}: {error}") from None
        parts.append((location.hits, location.findings))
    return Location(*joined(hits, parts))


def in_one_layout(hits: Hits) -> tuple[Location, Sensors, pd.DataFrame | None]:
    """With the sensors, and the known positions."""
    settings, sensors = hits.recipe.locate, sensors_of(hits)
    if hits.all.empty:
        return Location(hits, Findings({}, {"sensors": sensors.table.reset_index()})), sensors, None
    hits = hits.regrouped(sensors.geometry.span_m / SLOW_M_PER_S)
    if "event_id" not in hits.all:
        raise InputError("These hits cannot be located: that takes times or events, and hits on two sensors or more.")
    found, clocks, further = LocationEntry(kind="zone"), clocks_of(hits), Findings()
    table = pd.DataFrame({"location": "zone only"}, hits.all["event_id"].dropna().unique().astype("int64"))
    left_out, breaks, zone_times = None, None, next(iter(clocks.values()))
    times = zone_times
    if not settings.zones_only:
        hits, choice = chosen_model(hits, sensors, clocks)
        if choice.calibration:
            sensors, left_out = choice.calibration.sensors, choice.calibration.left_out
            breaks = choice.calibration.listed
        hits, table, found, details = placed_by_times(hits, times := clocks[choice.arrival], choice)
        found = about_the_model(choice) | found
        further = Findings({}, details) | expected_of(hits, choice.model, found["timing_error_s"])
    hits, table = with_zones(hits, sensors, table, zone_times, is_guarded(hits, sensors.layout.channels, times))
    found["events"] = tally(table["location"])
    hits, known = known_positions(hits, breaks) if breaks is not None else (hits, None)
    location = with_places(hits, sensors, table, found, known, left_out)
    return replace(location, findings=location.findings | further), sensors, known


def with_places(
    hits: Hits,
    sensors: Sensors,
    table: pd.DataFrame,
    found: LocationEntry,
    known: pd.DataFrame | None,
    left_out: pd.DataFrame | None = None,
) -> Location:
    """`table` and the `known` positions are indexed by `event_id`. Breaks are judged as `left_out` of a calibration."""
    columns = [*PLACE_COLUMNS, *(name for name in FURTHER_PLACE_COLUMNS if name in table)]
    earlier = hits.result_columns & {*FURTHER_PLACE_COLUMNS}
    hits = replace(hits, all=hits.all.drop(columns=list(earlier)), result_columns=hits.result_columns - earlier)
    own = table.reindex(index=numbers(hits.all["event_id"]), columns=columns).set_axis(hits.all.index)
    own = own.astype({"zone": "Int64"}).assign(distance_m=sensors.distances(hits.all["channel"], own))
    tables = sensors.tables
    if wall := sensors.geometry.wall:
        found = found | {"wall": wall}
    if known is not None:
        if left_out is not None:
            table = left_out.set_axis(hits.all["event_id"][left_out.index]).groupby(level=0).first()
        placed = table.reindex(known.index)
        misses = pd.Series(np.linalg.norm(placed[XYZ] - known, axis=1), known.index).dropna()
        tables["known_positions"] = known.assign(miss_m=misses).join(placed[XYZ].add_prefix("placed_")).reset_index()
        found = found | {"known": len(known), "known_placed": len(misses), "median_miss_m": misses.median()}
        found |= {
            "miss_90_m": float(misses.quantile(0.9)),
            "within_error": (misses <= placed["error_m"][misses.index]).mean(),
        }
    hits = replace(hits.with_results(**{name: own[name] for name in own.columns}), grouping=None)
    return Location(hits, Findings({"location": plain(found)}, tables))


def about_the_model(choice: Choice) -> LocationEntry:
    model = choice.model
    law = model.law
    speeds = law.speeds().round() if model.dimensions == 2 else 1 / law.times(np.eye(model.dimensions))
    entry: LocationEntry = {
        "kind": model.kind,
        "speeds_m_per_s": (speeds[:1] if np.ptp(speeds) < 2 else speeds).tolist(),
        "speed_from": choice.origin,
        "arrival": choice.arrival,
        "misfit_sources": choice.strangers,
    }
    if choice.calibration:
        entry["calibration"] = choice.calibration.entry
    return entry


def with_zones(
    hits: Hits, sensors: Sensors, table: pd.DataFrame, times: pd.Series, past_a_guard: pd.Series
) -> tuple[Hits, pd.DataFrame]:
    """An event's zone is the sensor that heard it first. If that is a guard, it came from outside the specimen.

    So did the hits that are `past_a_guard` by the kind of time that placed the events.
    """
    own, guards = hits.all[["event_id", "channel"]], sensors.table.index[sensors.table["guard"]]
    zones = own.loc[times[hits.all["selected"]].sort_values(kind="stable").index].groupby("event_id")["channel"].first()
    table = table.reindex(zones.index.astype("int64")).assign(zone=zones)
    guarded = table["zone"].isin(guards) | table.index.isin(own["event_id"][past_a_guard])
    table.loc[guarded, table.columns != "zone"] = np.nan
    table.loc[guarded, "location"] = "guard"
    outside = own["event_id"].isin(table.index[guarded]) | own["channel"].isin(guards)
    return hits.deselecting(own.index[outside], LeftOut.GUARDED), table
