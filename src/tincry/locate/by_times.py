"""From hits and a travel model to the table of events: the order of placing, untangling and doubting."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tincry.core.columns import XYZ, floats, median
from tincry.core.errors import InputError
from tincry.core.location_summary import LocationEntry
from tincry.hits.table import Hits
from tincry.locate.arrivals import Arrivals, Cells, cells_of, is_guarded, usable_hits
from tincry.locate.choosing import Choice
from tincry.locate.damage.diagnosis import better_speed, diagnosed, unconfirmed
from tincry.locate.damage.relative import MOST_EVENTS, by_likeness
from tincry.locate.damage.rough import rough_places
from tincry.locate.damage.sifting import LEAST_SPARE
from tincry.locate.damage.untangling import untangled
from tincry.locate.locator import Locator, basis_entry, basis_of
from tincry.locate.onsets import corrected_events
from tincry.locate.placing import IMPOSSIBLE, LOCATED, Placing, placing, slowing_of
from tincry.locate.travel.model import TravelModel

# A hit may come this much late: by the fast mode, and by a slower one whose speed is known.
_LATENESS, _SLOW_LATENESS = 1.5, 1.1
# It takes so many events to doubt a sensor or the speed.
_LEAST_EVENTS = 10


class Placed(NamedTuple):
    """`table` is indexed by the `event_id` of `hits`, which were grouped anew."""

    hits: Hits
    table: pd.DataFrame
    entry: LocationEntry
    details: dict[str, pd.DataFrame]


class _Try(NamedTuple):
    cells: Cells
    arrivals: Arrivals
    found: Placing


def placed_by_times(hits: Hits, times: pd.Series, choice: Choice) -> Placed:
    model, given_s = choice.model, hits.recipe.locate.given_error_s
    is_stranger = hits.all["source"].isin(choice.strangers)
    before = _fullest_events(hits, model)
    hits, (cells, arrivals, found), entry = _grouped_and_placed(hits, times.mask(is_stranger), choice)
    if before >= _LEAST_EVENTS and _fullest_events(hits, model) < before / 2:
        hits = hits.warned(
            "The hits of most events lie further apart than the wave needs to cross the array, so they were taken as "
            "separate events. Is the speed too high, or are the sensors further apart than their file says?"
        )
    amplitudes, details = cells.of(floats(hits.all, "amplitude_db")), dict[str, pd.DataFrame]()
    over_threshold = amplitudes - cells.of(floats(hits.all, "threshold_db"))
    if diagnosis := diagnosed(arrivals, found.table, model, given_s, over_threshold):
        table, entry["misfit"], details = diagnosis
    else:
        entry |= _about_hits(arrivals, found, model)
        table = found.table
        if choice.origin in ("given", "sensor file") and (
            speed := better_speed(found.used, model, found.timing.error_s)
        ):
            hits = hits.warned(
                f"The arrival times fit about {round(speed, -1):,.0f} m/s far better than the speed that was given, so "
                "the places may be off by more than their errors. Check the speed and the sensors' positions."
            )
        if hits.recipe.locate.relative:
            hits, table, entry = _with_families(hits, by_likeness(hits, cells, times, found, model), table, entry)
        unclipped = np.where(hits.all["saturated"].to_numpy(bool)[cells.rows], np.nan, amplitudes)
        if len(rough := rough_places(arrivals, found, model, unclipped)):
            table = table.join(rough)
    pick_error_s = median(cells.of(floats(hits.all, "arrival_error_s"))) if choice.arrival == "onset" else 0
    entry |= basis_entry(found.basis, model, float(np.nan_to_num(pick_error_s)))
    hits, corrected, counts = corrected_events(hits, cells, times, Locator(model, entry, hits.recipe.locate))
    if len(corrected):
        table, entry = pd.concat([table.drop(index=corrected.index), corrected]).sort_index(), entry | counts
    if len(errors_m := table.get("rough_error_m", pd.Series()).dropna()):
        entry |= {"rough_events": len(errors_m), "rough_error_m": errors_m.median()}
    unplaced = pd.Index(hits.all["event_id"][is_stranger].dropna().unique().astype("int64"))
    table = table.set_axis(cells.event_ids).reindex(cells.event_ids.append(unplaced))
    table.loc[unplaced, "location"] = IMPOSSIBLE
    return Placed(hits, table, entry, details)


def placed_as_learnt(
    hits: Hits, times: pd.Series, model: TravelModel, learnt: LocationEntry
) -> tuple[Hits, pd.DataFrame]:
    """By the entry of the test's earlier events, so that no place depends on which others come with it."""
    choice = Choice(learnt["arrival"], model, learnt["speed_from"], [])
    hits, (cells, arrivals, found), _ = _grouped_and_placed(hits, times, choice, learnt)
    table = unconfirmed(found.table, arrivals, model, learnt["misfit"]) if "misfit" in learnt else found.table
    return hits, table.set_axis(cells.event_ids)


def window_of(model: TravelModel, slowing: float) -> float:
    """Within which the hits of one event come."""
    across_s = model.span_m / model.law.slowest
    return max(_LATENESS * across_s, _SLOW_LATENESS * slowing * across_s)


def _fullest_events(hits: Hits, model: TravelModel) -> int:
    """How many have a hit to spare, or else a hit on every sensor."""
    sizes = hits.all["event_id"][hits.all["selected"]].value_counts()
    return int((sizes >= min(model.dimensions + 2, len(model.sensors))).sum())


def _grouped_and_placed(
    hits: Hits, times: pd.Series, choice: Choice, learnt: LocationEntry | None = None
) -> tuple[Hits, _Try, LocationEntry]:
    model, given_s, slow = choice.model, hits.recipe.locate.given_error_s, hits.recipe.locate.slow_speed_m_per_s
    channels, speed = model.layout.channels, model.law.speeds().mean()
    basis, usual_s = (basis_of(learnt, model), learnt["basis"]["pick_error_s"]) if learnt else (None, 0)
    slowing = basis.sifting.slowing if basis else None if slow == "auto" else speed / slow
    is_partial = bool(hits.grouping and hits.grouping.partial)

    def arrivals_in(own: Hits) -> tuple[Cells, Arrivals]:
        cells = cells_of(own, channels, times)
        return cells, cells.arrivals(own, times, choice.arrival == "onset", usual_s)

    if slow != "auto" and slow >= speed:
        raise InputError(f"locate.slow_speed_m_per_s is {slow:,.0f}, and must be under the speed of {speed:,.0f} m/s.")
    hits, entry = hits.regrouped(window_s := window_of(model, 1), is_partial), LocationEntry()
    cells, arrivals = arrivals_in(hits)
    if (slowing := slowing or slowing_of(arrivals, model, given_s)) > 1:
        hits = hits.regrouped(window_s := window_of(model, slowing), is_partial)
        cells, arrivals = arrivals_in(hits)
        entry["slow_speed_m_per_s"] = speed / slowing
    found = placing(arrivals, model, given_s, slowing, basis)
    if len(channels) > model.dimensions + LEAST_SPARE and "time_s" in hits.all:
        is_borne_out = (found.table["location"] == LOCATED).to_numpy() & (found.used.hits > model.dimensions + 1)
        explained = cells.rows[is_borne_out[:, None] & ((found.used.weights > 0) | found.is_slow)]
        usable = usable_hits(hits, channels, times) & ~is_guarded(hits, channels, times)
        is_explained = np.bincount(explained, minlength=len(times)) > 0
        hits, count = untangled(hits, times.where(usable), is_explained, model, found.timing, window_s)
        if count:
            (cells, arrivals), entry["untangled_events"] = arrivals_in(hits), count
            found = placing(arrivals, model, given_s, slowing, basis)
    return hits, _Try(cells, arrivals, found), entry


def _about_hits(arrivals: Arrivals, found: Placing, model: TravelModel) -> LocationEntry:
    """Those that the located events did without."""
    is_located = (found.table["location"] == LOCATED).to_numpy()
    heard, is_slow = arrivals.weights[is_located] > 0, found.is_slow[is_located]
    strays = (heard & (found.used.weights[is_located] == 0) & ~is_slow).sum(axis=0)
    is_doubtful = (strays > heard.sum(axis=0) / 2) & (strays >= _LEAST_EVENTS)
    entry = LocationEntry(slow_hits=is_slow.sum(), stray_hits=strays.sum()) if strays.any() or is_slow.any() else {}
    return entry | ({"doubtful_channels": model.layout.channels[is_doubtful].tolist()} if is_doubtful.any() else {})


def _with_families(
    hits: Hits, moved: pd.DataFrame, table: pd.DataFrame, entry: LocationEntry
) -> tuple[Hits, pd.DataFrame, LocationEntry]:
    if moved.empty:
        note = "locate.relative changed nothing: no two located events lie close and have like waveforms."
        return hits.warned(note), table, entry
    if (table["location"] == LOCATED).sum() > MOST_EVENTS:
        hits = hits.warned(f"locate.relative compares only the {MOST_EVENTS:,} events that were placed best.")
    table = table.assign(family=moved["family"].astype("Int64"))
    table.loc[moved.index, XYZ] = moved[XYZ]
    return hits, table, entry | {"families": moved["family"].max(), "family_events": len(moved)}
