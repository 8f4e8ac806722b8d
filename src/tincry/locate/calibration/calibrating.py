"""The calibration of a test: made from its breaks at known positions, or taken from an earlier run."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from tincry.core.columns import XYZ
from tincry.core.errors import InputError
from tincry.core.location_summary import CalibrationEntry, TrialEntry
from tincry.core.words import listed
from tincry.hits.table import Hits
from tincry.locate.arrivals import arrivals_of
from tincry.locate.attenuation.correcting import loss_at_known, spreading_of
from tincry.locate.calibration import saved
from tincry.locate.calibration.breaks import Breaks
from tincry.locate.calibration.comparing import FEWEST_POSITIONS, MAP, Trial, best, trials
from tincry.locate.calibration.coupling import weak_sensors
from tincry.locate.calibration.doubts import UNEXPLAINED, doubts, doubts_of_saved
from tincry.locate.calibration.drift import drift_of
from tincry.locate.calibration.strangers import misfitting_sources
from tincry.locate.calibration.swaps import true_places
from tincry.locate.sensors import Sensors, known_positions, listed_breaks
from tincry.locate.slips import refuse_positions_unit
from tincry.locate.travel.model import TravelModel
from tincry.locate.travel.shapes import geometry_of
from tincry.locate.travel.speed import SpeedLaw

# Another kind of arrival time takes over only if its gain is real.
_LIKELIEST_FIRST = ("mean", "onset", "threshold")


class Calibration(NamedTuple):
    """`sensors` are in their true order. `left_out` has each break's place without its position, by its first hit."""

    model: TravelModel
    entry: CalibrationEntry
    sensors: Sensors
    strangers: list[str]
    # The table of known positions, if there is one.
    listed: pd.DataFrame | None
    left_out: pd.DataFrame | None = None


class _Known(NamedTuple):
    """The breaks by one kind of arrival time, with each one's event and recording."""

    breaks: Breaks
    event_ids: pd.Index
    sources: np.ndarray

    def without(self, sources: list[str]) -> "_Known":
        kept = ~np.isin(self.sources, sources)
        return _Known(self.breaks[kept], self.event_ids[kept], self.sources[kept])


class _Attempt(NamedTuple):
    arrival: str
    known: _Known
    strangers: list[str]
    trials: list[Trial]
    chosen: Trial


def calibrated(hits: Hits, sensors: Sensors, clocks: dict[str, pd.Series]) -> tuple[Hits, Calibration]:
    hits, positions = known_positions(hits, table := listed_breaks(hits))
    refuse_positions_unit(positions, sensors.geometry, hits.recipe.locate.positions)
    knowns = {name: _known(hits, sensors.geometry, positions, times, name) for name, times in clocks.items()}
    knowns = {name: known for name, known in knowns.items() if len(known.event_ids)}
    if not knowns:
        raise InputError("No break at a known position was heard by two sensors. Check the times of the positions.")
    hits, sensors, swaps = _unswapped(hits, sensors, next(iter(knowns.values())).breaks)
    attempts = [each for name, known in knowns.items() if (each := _attempt(hits, sensors.geometry, name, known))]
    if not attempts:
        raise InputError(
            "The wave speed cannot be calibrated from these breaks: far sensors do not hear them later than near ones. "
            "Check the positions and the order of the channels, list more breaks, or give the speed with --speed."
        )
    attempts.sort(key=lambda each: (-len(each.known.event_ids), _LIKELIEST_FIRST.index(each.arrival)))
    chosen = best([each.chosen for each in attempts if each.known.event_ids.equals(attempts[0].known.event_ids)])
    found = next(each for each in attempts if each.chosen is chosen)
    known = found.known
    # A map knows its own error, and of a given speed alone nothing was fitted.
    if chosen.name != MAP and any(chosen.fitted.freedom):
        chosen = chosen._replace(model=replace(chosen.model, drift=drift_of(chosen.fitted, known.breaks)))
    entry = saved.entry_of(chosen.model, sensors) | CalibrationEntry(
        model=chosen.name,
        is_set=hits.recipe.locate.model != "auto",
        arrival=found.arrival,
        positions=known.breaks.count,
        breaks=len(known.event_ids),
        trials=[_scores(each.name, each.placed) for each in found.trials],
    )
    for sensor in entry["sensors"]:
        if sensor["channel"] in swaps:
            sensor["place_of"] = swaps[sensor["channel"]]
    hits = _with_coupling(hits, sensors, known, chosen.model, entry)
    hits = hits.warned(*doubts(known.breaks, chosen, entry, hits.recipe.locate))
    firsts = hits.all.index.to_series().groupby(hits.all["event_id"].where(hits.all["selected"])).first()
    left_out = chosen.placed.set_axis(firsts.loc[known.event_ids].to_numpy())
    return hits, Calibration(chosen.model, entry, sensors, found.strangers, table, left_out)


def applied(hits: Hits, sensors: Sensors, clocks: dict[str, pd.Series]) -> tuple[Hits, Calibration]:
    """Breaks at known positions then only check it."""
    run = hits.recipe.locate.calibration
    entry, model = saved.read_calibration(run, sensors)
    entry["run"] = run
    if (arrival := entry["arrival"]) not in clocks:
        raise InputError(
            f"The calibration in {run} is for {arrival} times, which this test does not give. "
            f"Make it again with --set locate.arrival={next(iter(clocks))}."
        )
    if (table := listed_breaks(hits) if hits.recipe.locate.positions else None) is not None:
        hits, positions = known_positions(hits, table)
        breaks, _, sources = _known(hits, model, positions, clocks[arrival], arrival)
        if same := [each for each in saved.made_on(run, hits.findings.entries["sources"]) if each in sources]:
            hits = hits.warned(
                f"The calibration in {run} was made on {listed(same)}, so the misses there are too good. "
                "Check it on new breaks."
            )
        misses = breaks.placed(breaks.arrivals, model)["miss_m"]
        hits = hits.warned(*doubts_of_saved(misses, entry))
    return hits, Calibration(model, entry, sensors, [], table)


def _known(hits: Hits, geometry: TravelModel, positions: pd.DataFrame, times: pd.Series, arrival: str) -> _Known:
    arrivals, event_ids = arrivals_of(hits, geometry.layout.channels, times, arrival == "onset")
    rows = event_ids.isin(positions.index) & (arrivals.hits > 1)
    xyz, event_ids = positions.loc[event_ids[rows]].to_numpy(float), event_ids[rows]
    points = geometry.onto(geometry.inward(xyz)) if geometry.wall else geometry.inward(xyz)
    sources = hits.all.groupby("event_id")["source"].first().loc[event_ids].to_numpy(str)
    return _Known(Breaks(arrivals[rows], xyz, points), event_ids, sources)


def _attempt(hits: Hits, geometry: TravelModel, arrival: str, known: _Known) -> _Attempt | None:
    settings = hits.recipe.locate
    given = None if settings.speed_m_per_s == "auto" else SpeedLaw.of(settings.speed_m_per_s)
    timing_error_s = settings.given_error_s
    tried = list(trials(known.breaks, geometry, given, timing_error_s))
    strangers = [] if given else misfitting_sources(known.breaks, geometry, known.sources)
    if strangers and tried:
        # Breaks behind a hole fit no one speed either, but a map explains them.
        is_explained = pd.Series(best(tried).placed["miss_m"].to_numpy() <= UNEXPLAINED * geometry.span_m)
        strangers = [name for name in strangers if is_explained[known.sources == name].mean() <= 0.5]
    if strangers:
        tried = list(trials((known := known.without(strangers)).breaks, geometry, given, timing_error_s))
    if not tried:
        return None
    if settings.model == "auto":
        return _Attempt(arrival, known, strangers, tried, best(tried))
    if chosen := next((each for each in tried if each.name == settings.model), None):
        return _Attempt(arrival, known, strangers, tried, chosen)
    if known.breaks.count < (fewest := FEWEST_POSITIONS[settings.model]):
        cause = f"it takes breaks at {fewest} positions, and these are at {known.breaks.count}"
    else:
        cause = "the speed was given, this shape has none by direction, or the breaks are too alike to tell it"
    raise InputError(f"The model {settings.model!r} cannot be calibrated: {cause}. Leave locate.model at auto.")


def _scores(name: str, placed: pd.DataFrame) -> TrialEntry:
    misses = placed["miss_m"].dropna()
    return TrialEntry(
        model=name, placed=len(misses), median_miss_m=misses.median(), miss_90_m=float(misses.quantile(0.9))
    )


def _unswapped(hits: Hits, sensors: Sensors, breaks: Breaks) -> tuple[Hits, Sensors, dict[int, int]]:
    """With each swapped channel, and the one at whose listed place it stands."""
    channels = sensors.layout.channels
    places = channels[true_places(breaks, sensors.geometry)]
    if not (swaps := {int(own): int(other) for own, other in zip(channels, places, strict=True) if own != other}):
        return hits, sensors, swaps
    table, xyz = sensors.table.copy(), sensors.table.loc[places, XYZ].to_numpy(float)
    table.loc[channels, XYZ] = xyz
    geometry = geometry_of(channels, xyz, hits.recipe.locate, hits.recipe.read.encoding)
    where = listed((f"channel {own} stands where the sensor file has {other}" for own, other in swaps.items()), 16)
    hits = hits.warned(
        f"Channels {listed(swaps, 16)} are swapped: by the known breaks, {where}. Events were placed with them in "
        "their true places. Put the sensor file right before you use it for another test."
    )
    return hits, replace(sensors, table=table, geometry=geometry), swaps


def _with_coupling(hits: Hits, sensors: Sensors, known: _Known, model: TravelModel, entry: CalibrationEntry) -> Hits:
    """Puts the loss, the gains and the weak sensors into `entry`."""
    loss = loss_at_known(hits, sensors, pd.DataFrame(known.breaks.xyz, known.event_ids, XYZ))
    if not loss.no_loss:
        entry.update({"loss_db_per_m": loss.db_per_m, "loss_error_db_per_m": loss.error_db_per_m})
        entry["spreading"] = spreading_of(hits, sensors)
    travel_s = model.travel(known.breaks.points).times_s
    weak = weak_sensors(hits, known.event_ids, sensors.layout.channels, travel_s, loss.gains)
    for each in entry["sensors"]:
        if (channel := each["channel"]) in loss.gains.index:
            each["gain_db"], each["gain_error_db"] = loss.gains.loc[channel].to_numpy()
        if channel in weak:
            each["is_weak"] = True
            hits = hits.warned(
                f"Channel {channel} seems badly coupled: it {weak[channel]}. "
                "Check its couplant, cable and preamplifier."
            )
    return hits
