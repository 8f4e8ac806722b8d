"""`Locator`: places single events again as their test did, with onsets that the user has set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from tincry.core.columns import XYZ, floats
from tincry.core.location_summary import LocationEntry
from tincry.locate.arrivals import Arrivals, Cells
from tincry.locate.calibration.saved import model_of
from tincry.locate.damage.consensus import Timing
from tincry.locate.damage.diagnosis import unconfirmed
from tincry.locate.placing import Basis, Placing, placing
from tincry.locate.settings import LocateSettings
from tincry.locate.travel.model import TravelModel
from tincry.locate.travel.shapes import geometry_of
from tincry.locate.travel.speed import SpeedLaw


@dataclass(frozen=True, eq=False)
class Locator:
    """It learns nothing from the corrections, so each moves only its own event. `found` is the test's entry."""

    model: TravelModel
    found: LocationEntry
    settings: LocateSettings

    @classmethod
    def of_run(
        cls, found: LocationEntry, sensors: pd.DataFrame, rings: Sequence[np.ndarray], settings: LocateSettings
    ) -> Self:
        """From what a run has stored of one layout. No file is read."""
        placed, basis = sensors[~sensors["guard"]], found["basis"]
        geometry = geometry_of(placed["channel"].to_numpy(), placed[XYZ].to_numpy(float), settings, rings=rings)
        if "calibration" in found:
            return cls(model_of(found["calibration"], geometry), found, settings)
        return cls(geometry.at_speed(SpeedLaw(np.array(basis["metric"]), np.array(basis["lobes"]))), found, settings)

    def placing(self, hits: pd.DataFrame, cells: Cells, times: pd.Series, corrections: pd.DataFrame) -> Placing:
        """Of the events of `cells`. Each correction has its `row` among `hits`, and `onset_s` or `left_out`.

        An onset that was set is as sure as any, and is never taken for a stray. Times count from each event's first.
        """
        kept, own = self.found["basis"], corrections.drop_duplicates("row", keep="last").set_index("row")
        is_set, is_out = (np.isin(cells.rows, own.index[each]) for each in (own["onset_s"].notna(), own["left_out"]))
        onsets_s = own["onset_s"].reindex(cells.rows.ravel()).to_numpy(float).reshape(cells.rows.shape)
        picked = cells.of(times.to_numpy(float))
        times_s = np.where(is_set, np.nan_to_num(cells.of(floats(hits, "time_s"))) + onsets_s, picked)
        times_s = np.where(is_out, np.nan, times_s - np.nanmin(picked, axis=1, keepdims=True))
        usual_s = kept["pick_error_s"]
        errors_s = np.where(is_set, usual_s, cells.of(floats(hits, "arrival_error_s"))) if usual_s else None
        arrivals = Arrivals.of(times_s, errors_s, usual_s)
        # A sensor whose hit is left out was not silent.
        basis = basis_of(self.found, self.model)
        basis = basis._replace(is_working=basis.is_working & ~is_out)
        found = placing(arrivals, self.model, self.settings.given_error_s, basis=basis, is_sure=is_set & ~is_out)
        # Onsets mend weak hits, but not a wrong speed or wrong sensors.
        if (misfit := self.found.get("misfit")) and misfit["cause"] != "weak hits":
            return found._replace(table=unconfirmed(found.table, arrivals, self.model, misfit))
        return found

    def predicted_s(self, used: Arrivals, points: np.ndarray) -> np.ndarray:
        """When each sensor should hear an event at each point, on the clock of its times. NaN without a point."""
        if not np.isfinite(points).all():
            return np.full(used.times_s.shape, np.nan)
        travels_s = self.model.travel(points).times_s
        return travels_s + np.average(np.nan_to_num(used.times_s) - travels_s, 1, used.weights, keepdims=True)


def basis_of(found: LocationEntry, model: TravelModel) -> Basis:
    kept = found["basis"]
    is_working = ~np.isin(model.layout.channels, kept["silent_channels"])
    return Basis(Timing(kept["sifting_error_s"], kept["slowing"]), found["timing_error_s"], is_working)


def basis_entry(basis: Basis, model: TravelModel, pick_error_s: float) -> LocationEntry:
    """All that a `Locator` needs beside the sensors and a calibration. `pick_error_s` is 0 if no time is weighted."""
    return LocationEntry(
        timing_error_s=basis.pooled_s,
        basis={
            "metric": model.law.metric.tolist(),
            "lobes": model.law.lobes.tolist(),
            "sifting_error_s": basis.sifting.error_s,
            "slowing": basis.sifting.slowing,
            "pick_error_s": pick_error_s,
            "silent_channels": model.layout.channels[~basis.is_working].tolist(),
        },
    )
