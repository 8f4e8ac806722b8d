"""The hits of one event on one clock, in µs from its first trigger, and its place with the user's corrections."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tincry.app.event.maps import EventMap
from tincry.app.explore.portrait import short
from tincry.core.columns import XYZ, floats
from tincry.core.data import NO_WAVEFORMS, Waveforms
from tincry.core.errors import InputError
from tincry.locate.arrivals import cells_in, clock_of, first_hits
from tincry.locate.locator import Locator
from tincry.locate.placing import LOCATED, Placing
from tincry.plot.drawing import thin
from tincry.store.signals import Signals

_US = 1e6
_STRETCHES = 600


@dataclass(frozen=True, eq=False)
class Event:
    """`hits` are indexed by `hit_id`, and `rows` are their positions in the run. Without sensors there is no `map`."""

    hits: pd.DataFrame
    rows: np.ndarray
    signals: Signals
    map: EventMap | None

    @cached_property
    def _read(self) -> tuple[Waveforms, str]:
        try:
            return self.signals.of(self.hits), ""
        except InputError as error:
            return NO_WAVEFORMS, str(error)

    @cached_property
    def _samples(self) -> dict[int, np.ndarray]:
        return dict(zip(self._read[0].index.index, self._read[0], strict=True))

    @cached_property
    def arrival(self) -> str:
        """The kind of time that the run went by."""
        own = "onset" if "arrival_s" in self.hits else "threshold"
        return self.map.found.get("arrival", own) if self.map else own

    @cached_property
    def _triggers_s(self) -> np.ndarray:
        return np.nan_to_num(floats(self.hits, "time_s"))

    @cached_property
    def _times(self) -> pd.Series:
        return clock_of(self.arrival, self.hits.assign(time_s=floats(self.hits, "time_s")), self._read[0])

    def _shown(self, times_s: np.ndarray) -> np.ndarray:
        return (times_s - self._triggers_s.min()) * _US

    @cached_property
    def obstacle(self) -> str:
        """Why its onsets cannot be corrected, if they cannot."""
        if self.map is None:
            return "This run has no sensor positions, so its events have no places."
        found, first = self.map.found, self.hits.iloc[0]
        obstacles = {
            "This run gives each event a zone only.": found["kind"] == "zone",
            "This run places events by their signals, and not by their onsets.": found.get("learned"),
            "An earlier tincry made this run. Run it again to correct onsets.": "basis" not in found,
            "A guard sensor heard this event first, so it has no place.": self.place_in_run["location"] == "guard",
            "This recording does not fit the calibration.": first["source"] in found.get("misfit_sources", ()),
            "Its onsets come from its waveforms, which are not found.": self.arrival != "threshold" and self._read[1],
            "These hits take no part in location.": not self._is_usable.any(),
        }
        return next((text for text, holds in obstacles.items() if holds), "")

    @cached_property
    def _is_usable(self) -> pd.Series:
        sensors = self.map.sensors if self.map else pd.DataFrame({"channel": [], "guard": False})
        is_heard = self.hits["channel"].isin(sensors["channel"][~sensors["guard"]]) & self._times.notna()
        return is_heard & self.hits["selected"] & np.isfinite(floats(self.hits, "event_id"))

    @cached_property
    def _timing_hits(self) -> pd.DataFrame:
        """Those that location goes by, each with its `row` among this event's."""
        table = self.hits.reindex(columns=["event_id", "channel"]).assign(time=self._times, row=range(len(self.hits)))
        return first_hits(table[self._is_usable])

    @cached_property
    def place_in_run(self) -> pd.Series:
        return self.hits.reindex(columns=["location", *XYZ, "error_m", "family"]).astype({"location": "str"}).iloc[0]

    def lanes(self) -> list[dict[str, object]]:
        """A hit each, in the order of the onsets that tincry found."""
        table = pd.DataFrame(
            {
                "row": self.rows,
                "channel": self.hits["channel"],
                "amplitude_db": floats(self.hits, "amplitude_db"),
                "trigger_us": self._shown(self._triggers_s),
                "onset_us": self._shown(floats(self._times.to_frame("time"), "time")),
                "has_waveform": self.hits.index.isin(self._samples),
                "is_movable": self.hits.index.isin([] if self.obstacle else self._timing_hits.index),
            }
        )
        return [
            {str(key): each for key, each in lane.items()} for lane in table.sort_values("onset_us").to_dict("records")
        ]

    def waves(self, span_us: tuple[float, float]) -> dict[str, object]:
        """By row, over this span and no further, each as a share of its peak there."""
        index, lines, ends = self._read[0].index, {}, list[float]()
        for row, hit_id, trigger_us in zip(self.rows, self.hits.index, self._shown(self._triggers_s), strict=True):
            if hit_id in self._samples:
                signal, step_us = self._samples[hit_id], _US / index["rate_hz"][hit_id]
                start_us = trigger_us - np.nan_to_num(index["pretrigger"][hit_id]) * step_us
                first, last = ((np.array(span_us) - start_us) / step_us + [0, 2]).clip(0, len(signal)).astype(int)
                part, ends = signal[first:last], [*ends, start_us, start_us + len(signal) * step_us]
                kept, peak = thin(part, _STRETCHES), np.abs(part).max(initial=0) or 1
                lines[str(row)] = {"x": short(start_us + (first + kept) * step_us, 7), "y": short(part[kept] / peak)}
        return {"lines": lines, "whole_us": [min(ends), max(ends)] if ends else None, "problem": self._read[1]}

    def placed(self, corrections: pd.DataFrame) -> dict[str, object]:
        """Each correction has a `row` of the run, `onset_s` and `left_out`."""
        if self.obstacle or not self.map:
            raise InputError(self.obstacle)
        locator, own = self.map.locator, corrections.assign(row=pd.Index(self.rows).get_indexer(corrections["row"]))
        cells, own = cells_in(self._timing_hits, locator.model.layout.channels), own[own["row"] >= 0]
        found = locator.placing(self.hits, cells, self._times, own)
        place, point = found.table.iloc[0], found.points
        if own.empty and self._is_placed_with_others:
            place = self.place_in_run
            point = locator.model.inward(place[XYZ].to_numpy(float)[None]) if place["location"] == LOCATED else point
        is_located = place["location"] == LOCATED == self.place_in_run["location"]
        return {
            "place": self.map.place(place["location"], locator.model.outward(point)[0], place["error_m"]),
            "moved_mm": 1e3 * np.linalg.norm((place[XYZ] - self.place_in_run[XYZ]).to_numpy(float))
            if is_located
            else None,
            "hits": self._fit_of_hits(locator, found, point, cells.rows[0]),
        }

    @property
    def _is_placed_with_others(self) -> bool:
        """Against like events, or with the timing error of those that are as strong."""
        cause = self.map.found.get("misfit", {}).get("cause") if self.map else None
        return pd.notna(self.place_in_run["family"]) or cause == "weak hits"

    def _fit_of_hits(self, locator: Locator, found: Placing, point: np.ndarray, cells: np.ndarray) -> dict[str, object]:
        """By row: when the wave should arrive from this point, and whether the place rests on the hit."""
        predicted_s = locator.predicted_s(found.used, point)[0] + self._timing_hits["time"].min()
        roles = np.select([found.used.weights[0] > 0, found.is_slow[0]], ["used", "slow"], "stray")
        return {
            str(self.rows[cell]): {"predicted_us": predicted_us, "role": role}
            for cell, predicted_us, role in zip(cells, self._shown(predicted_s), roles.tolist(), strict=True)
            if cell >= 0
        }
