"""Places in a test that is still running: its first events all together, and the later ones by what those showed."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from tincry.core.columns import PLACE_COLUMNS
from tincry.core.errors import InputError
from tincry.core.location_summary import LocationEntry
from tincry.hits.table import Grouping, Hits
from tincry.locate.arrivals import clocks_of, is_guarded, usable_hits
from tincry.locate.by_times import placed_as_learnt, placed_by_times, window_of
from tincry.locate.calibration.saved import read_calibration
from tincry.locate.choosing import chosen_model
from tincry.locate.damage.sifting import SLOWINGS
from tincry.locate.location import SLOW_M_PER_S, about_the_model, with_places, with_zones
from tincry.locate.placing import TOO_FEW
from tincry.locate.sensors import Sensors
from tincry.locate.settings import LocateSettings
from tincry.locate.slips import refuse_directions
from tincry.locate.travel.model import TravelModel
from tincry.locate.travel.speed import SpeedLaw

PLACED_COLUMNS = [*PLACE_COLUMNS, "distance_m"]
# The entries that count nothing, and so still hold when more events have come.
_LASTING = {
    "kind", "speeds_m_per_s", "speed_from", "arrival", "misfit_sources", "calibration", "timing_error_s", "misfit",
    "slow_speed_m_per_s", "doubtful_channels", "basis",
}  # fmt: skip


class SoFar(NamedTuple):
    """`sound_events` reached enough sensors for a place."""

    hits: Hits
    entry: LocationEntry
    details: dict[str, pd.DataFrame]
    sound_events: int = 0


def given_model(sensors: Sensors, settings: LocateSettings) -> TravelModel | None:
    """None for zones. A speed from a few events would give wrong places that look sound, so none is estimated."""
    if settings.zones_only:
        return None
    refuse_directions(settings, sensors.geometry)
    if settings.calibration:
        return read_calibration(settings.calibration, sensors)[1]
    if not (speed := sensors.speed_m_per_s if settings.speed_m_per_s == "auto" else settings.speed_m_per_s):
        raise InputError(
            "The wave speed cannot be estimated while a test runs. Give it with --speed, or give --calibration, the "
            "run of your pencil-lead breaks."
        )
    return sensors.geometry.at_speed(SpeedLaw.of(speed))


def longest_window_s(sensors: Sensors, model: TravelModel | None, settings: LocateSettings) -> float:
    """Whatever slower mode the events turn out to show."""
    if model is None:
        return sensors.geometry.span_m / SLOW_M_PER_S
    slow = settings.slow_speed_m_per_s
    return window_of(model, SLOWINGS[1] if slow == "auto" else model.law.speeds().mean() / slow)


def placed_so_far(hits: Hits, sensors: Sensors, model: TravelModel | None) -> SoFar:
    """As if the test had ended with these hits."""
    hits = _grouped(hits, sensors)
    if model is None or not hits.all["event_id"][hits.all["selected"]].dropna().duplicated().any():
        return SoFar(_zoned(hits, sensors, model), LocationEntry(kind=model.kind if model else "zone"), {})
    clocks = clocks_of(hits)
    hits, choice = chosen_model(hits, sensors, clocks)
    hits, table, entry, details = placed_by_times(hits, times := clocks[choice.arrival], choice)
    entry = about_the_model(choice) | entry
    for key in entry.keys() - _LASTING:
        del entry[key]  # type: ignore[misc]
    hits = _with_table(hits, sensors, table, clocks, times)
    return SoFar(hits, entry, details, int((table["location"] != TOO_FEW).sum()))


def placed_later(hits: Hits, sensors: Sensors, model: TravelModel | None, learnt: LocationEntry) -> Hits:
    """By the entry of the first events. If those left their places in doubt, so do these."""
    hits = _grouped(hits, sensors)
    if model is None or hits.all["event_id"].isna().all():
        return _zoned(hits, sensors, model)
    clocks = clocks_of(hits, trusts_time=True)
    if (times := clocks.get(learnt["arrival"])) is None or not usable_hits(hits, sensors.layout.channels, times).any():
        return _zoned(hits, sensors, model)
    hits, table = placed_as_learnt(hits, times, model, learnt)
    return _with_table(hits, sensors, table, clocks, times)


def _grouped(hits: Hits, sensors: Sensors) -> Hits:
    grouping = Grouping(sensors.geometry.span_m / SLOW_M_PER_S, partial=True)
    return replace(hits, grouping=grouping).regrouped(*grouping)


def _zoned(hits: Hits, sensors: Sensors, model: TravelModel | None) -> Hits:
    events = hits.all["event_id"].dropna().unique().astype("int64")
    table = pd.DataFrame({"location": TOO_FEW if model else "zone only"}, events)
    if table.empty:
        return with_places(hits, sensors, table, {}, None).hits
    clocks = clocks_of(hits, trusts_time=True)
    return _with_table(hits, sensors, table, clocks, next(iter(clocks.values())))


def _with_table(
    hits: Hits, sensors: Sensors, table: pd.DataFrame, clocks: dict[str, pd.Series], times: pd.Series
) -> Hits:
    past_a_guard = is_guarded(hits, sensors.layout.channels, times)
    hits, table = with_zones(hits, sensors, table, next(iter(clocks.values())), past_a_guard)
    return with_places(hits, sensors, table, {}, None).hits
