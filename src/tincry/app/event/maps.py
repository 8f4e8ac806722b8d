"""A layout of sensors as the page draws it, in mm and degrees, and the places of events on it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tincry.core.columns import XYZ
from tincry.core.location_summary import LocationEntry
from tincry.core.quantities import quantity
from tincry.locate.locator import Locator
from tincry.locate.settings import LocateSettings
from tincry.series.places import Places


@dataclass(frozen=True, eq=False)
class EventMap:
    places: Places
    settings: LocateSettings

    @property
    def found(self) -> LocationEntry:
        return self.places.found

    @cached_property
    def sensors(self) -> pd.DataFrame:
        return self.places.table("sensors")

    @cached_property
    def locator(self) -> Locator:
        return Locator.of_run(self.found, self.sensors, self.places.rings, self.settings)

    def _shown(self, xyz: np.ndarray) -> list[np.ndarray]:
        """Along each axis."""
        return [values * quantity(name).unit.per_si for name, values in self.places.columns(xyz).items()]

    def drawing(self) -> dict[str, object]:
        sensors = self.sensors.dropna(subset="x_m")
        xyz = sensors[XYZ].to_numpy(float)
        return {
            "axes": [quantity(name).label for name in self.places.columns(xyz)],
            "is_flat": self.places.surface is None,
            "channels": sensors["channel"].to_numpy(),
            "sensors": self._shown(xyz),
            "rings": [1e3 * ring.T for ring in self.places.rings],
        }

    def place(self, location: str, xyz: np.ndarray, error_m: float) -> dict[str, object]:
        """`at` is where its times fit best, even if that is no place to trust. `reach` is the error along each axis."""
        if not np.isfinite(xyz).all():
            return {"location": location}
        columns, surface = self.places.columns(xyz[None]), self.places.surface
        per_m = dict.fromkeys(columns, 1e3)
        if surface:
            per_m |= {name: np.degrees(1 / surface.radius_m) for name in columns if name.endswith("_deg")}
        if "latitude_deg" in columns:
            per_m["longitude_deg"] /= np.cos(np.radians(columns["latitude_deg"][0]))
        at, reach = [each[0] for each in self._shown(xyz[None])], [error_m * each for each in per_m.values()]
        return {"location": location, "at": at, "reach": reach, "error_mm": 1e3 * error_m}
