"""Locate a study's events from their arrival times."""

from typing import Any

import numpy as np
import pandas as pd

from tincry.errors import InputError
from tincry.locate import Arrivals, Layout, SpeedLaw, locate
from tincry.locate.calibration import calibrated
from tincry.locate.events import IMPOSSIBLE, estimate_speed, typical_residual
from tincry.readers.sensors import XYZ
from tincry.report.words import listed
from tincry.workflows.gather import group_events
from tincry.workflows.sensors import Sensors, known_positions, sensors_of
from tincry.workflows.study import Study

PLACE_COLUMNS = ["location", "zone", *XYZ, "error_m", "residual_s"]
# Until the speed is known, events are grouped as if it were this. A hit may then come this much late.
_SLOW_M_PER_S, _LATENESS = 1000, 1.5


def locate_events(study: Study) -> None:
    """Give the hits their event's place and their `distance_m` from it."""
    settings = study.recipe.locate
    if not settings.sensors:
        if settings.positions or settings.speed_m_per_s != "auto":
            raise InputError("A speed or known positions are of use only with the sensors' positions. Add --sensors.")
        return
    sensors = sensors_of(study)
    if study.hits.empty:
        return
    layout, hits = sensors.layout, study.hits
    group_events(study, layout.span_m / _SLOW_M_PER_S)
    if "event_id" not in hits:
        raise InputError("These hits cannot be located: that takes times or events, and hits on two sensors or more.")
    found: dict[str, Any] = {"kind": "zone"}
    table = pd.DataFrame({"location": "zone only"}, hits["event_id"].dropna().unique().astype("int64"))
    clock = _clocks(study)
    if not settings.zones_only:
        name, law, origin, strangers = _clock_and_speed(study, sensors, clock)
        group_events(study, _LATENESS * layout.span_m / law.slowest)
        arrivals, event_ids = _arrivals(study, layout, clock[name].mask(hits["source"].isin(strangers)))
        error_s = None if settings.timing_error_s == "auto" else settings.timing_error_s
        table, error_s = locate(arrivals, layout, law, settings.margin, error_s)
        unplaced = hits.loc[hits["source"].isin(strangers), "event_id"].dropna().unique().astype("int64")
        table = table.set_axis(event_ids).reindex(event_ids.append(pd.Index(unplaced)))
        table.loc[unplaced, "location"] = IMPOSSIBLE
        speeds = law.speeds().round() if layout.dimensions == 2 else 1 / law.times(np.eye(layout.dimensions))
        speeds = speeds[:1] if np.ptp(speeds) < 2 else speeds
        found = {
            "kind": layout.kind,
            "speeds_m_per_s": speeds,
            "speed_from": origin,
            "arrival": name,
            "timing_error_s": error_s,
            "misfit_sources": strangers,
        }
    table = _with_zones(study, sensors, table, next(iter(clock.values())))
    set_places(study, sensors, table)
    study.findings["location"] = found | {"events": table["location"].value_counts().to_dict()}
    if settings.positions and not settings.zones_only:
        study.findings["location"] |= errors_against(study, known_positions(study), table)


def set_places(study: Study, sensors: Sensors, table: pd.DataFrame) -> None:
    """`table` is indexed by `event_id`."""
    study.make_room_for(*PLACE_COLUMNS, "distance_m")
    hits = study.hits
    own = table.reindex(index=hits["event_id"].to_numpy(float, na_value=np.nan), columns=PLACE_COLUMNS).set_axis(
        hits.index
    )
    hits[PLACE_COLUMNS] = own.astype({"zone": "Int64"})
    hits["distance_m"] = sensors.distances(hits["channel"], own)


def errors_against(study: Study, known: pd.DataFrame, table: pd.DataFrame) -> dict[str, float]:
    placed = table.reindex(known.index)
    errors = pd.Series(np.linalg.norm(placed[XYZ] - known, axis=1), known.index).dropna()
    study.details["known_positions"] = known.assign(miss_m=errors).reset_index()
    covered = (errors <= placed["error_m"].loc[errors.index]).mean()
    misses = {"median_miss_m": errors.median(), "miss_90_m": errors.quantile(0.9), "within_error": covered}
    return {"known": len(known), "known_placed": len(errors)} | misses


def _clocks(study: Study) -> dict[str, pd.Series]:
    """Each hit's arrival by its threshold crossing and by its onset, as far as the input has them."""
    hits, wanted, clocks = study.hits, study.recipe.locate.arrival, {}
    if "time_s" in hits and (hits.groupby("event_id")["time_s"].nunique() > 1).any():
        clocks["threshold"] = hits["time_s"]
    if "onset_s" in hits:
        index = study.waveforms.index
        lead = (index["pretrigger"].fillna(0) / index["rate_hz"]).reindex(hits.index)
        clocks["onset"] = hits.get("time_s", pd.Series(0.0, hits.index)).fillna(0) + (hits["onset_s"] - lead).fillna(0)
    if not (clocks := {name: times for name, times in clocks.items() if wanted in ("auto", name)}):
        raise InputError(f"These hits cannot be located: they have no arrival times (locate.arrival is {wanted}).")
    return clocks


def _arrivals(study: Study, layout: Layout, times: pd.Series) -> tuple[Arrivals, pd.Index]:
    hits = study.hits
    usable = hits["selected"] & hits["event_id"].notna() & hits["channel"].isin(layout.channels) & times.notna()
    table = hits.loc[usable, ["event_id", "channel"]].astype("int64").assign(time=times)
    table = table.sort_values(["event_id", "time"]).drop_duplicates(["event_id", "channel"])
    events, event_ids = pd.factorize(table["event_id"])
    delays = table["time"] - table.groupby("event_id")["time"].transform("first")
    return Arrivals(
        events, np.searchsorted(layout.channels, table["channel"]), delays.to_numpy(float, copy=True)
    ), event_ids


def _clock_and_speed(
    study: Study, sensors: Sensors, clocks: dict[str, pd.Series]
) -> tuple[str, SpeedLaw, str, list[str]]:
    """The kind of arrival time that fits best, its speed, where that came from, and the recordings that defy it."""
    settings, layout, options = study.recipe.locate, sensors.layout, []
    if isinstance(settings.speed_m_per_s, tuple) and layout.dimensions != 2:
        raise InputError(
            f"Speeds by direction need sensors in a plane, and these span a {layout.kind}. Give one speed."
        )
    known = known_positions(study) if settings.positions else None
    strangers: dict[str, list[str]] = {}
    law: SpeedLaw | None
    for name, times in clocks.items():
        arrivals, event_ids = _arrivals(study, layout, times)
        if settings.speed_m_per_s != "auto":
            law, origin = SpeedLaw.of(settings.speed_m_per_s), "given"
        elif known is not None:
            sources = study.hits.groupby("event_id")["source"].first().loc[event_ids].to_numpy()
            law, strangers[name] = calibrated(arrivals, layout, known.reindex(event_ids).to_numpy(), sources)
            origin = "calibrated"
        elif sensors.speed_m_per_s:
            law, origin = SpeedLaw.of(sensors.speed_m_per_s), "sensor file"
        else:
            speed = estimate_speed(arrivals, layout, settings.margin)
            law, origin = SpeedLaw.of(speed) if speed else None, "estimated"
        if law:
            # Where nothing can be checked, the onset is the better guess.
            residual = np.nan_to_num(typical_residual(arrivals, layout, law, settings.margin), nan=name != "onset")
            options.append((residual, name, law, origin))
    if not options:
        how = "calibrated from these breaks" if known is not None else "estimated: too few events reach enough sensors"
        raise InputError(
            f"The wave speed cannot be {how}. Give it with --speed, calibrate it with --positions, "
            "or ask for zones with --set locate.zones_only=true."
        )
    _, name, law, origin = min(options)
    if strangers.get(name):
        study.warnings.append(
            f"The known breaks of {listed(strangers[name], 10)} do not fit these sensors and the speed of the others, "
            "so they were left out of the calibration and their events are not placed. Are they of another specimen?"
        )
    return name, law, origin, strangers.get(name, [])


def _with_zones(study: Study, sensors: Sensors, table: pd.DataFrame, times: pd.Series) -> pd.DataFrame:
    """An event's zone is the sensor that heard it first. If that is a guard, it came from outside the specimen."""
    hits = study.hits
    ordered = hits.loc[hits["selected"], ["event_id", "channel"]].loc[
        times[hits["selected"]].sort_values(kind="stable").index
    ]
    zones = ordered.groupby("event_id")["channel"].first()
    table = table.reindex(zones.index.astype("int64")).assign(zone=zones)
    guards = sensors.table.index[sensors.table["guard"]]
    guarded = table["zone"].isin(guards)
    table.loc[guarded, table.columns != "zone"] = np.nan
    table.loc[guarded, "location"] = "guard"
    outside = hits["event_id"].isin(table.index[guarded]) | hits["channel"].isin(guards)
    study.leave_out(hits.index[outside], "heard by a guard")
    hits["selected"] &= ~outside
    return table
