"""How events are located."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat

from tincry.core.settings import Auto, Settings

# Slower than any plate wave, or faster than any solid: most likely another unit.
Speed = Annotated[float, Field(ge=50, le=30_000)]


class LocateSettings(Settings):
    # A table of channel, x, y and z, or a Vallen .vaex. Without it nothing is located.
    sensors: str = ""
    # A table of source, time_s, x and y: breaks at known positions, to calibrate with or to learn from.
    positions: str = ""
    # One speed, or speeds in equal steps of direction over half a turn, starting along x.
    speed_m_per_s: Speed | Annotated[tuple[Speed, ...], Field(min_length=2, max_length=180)] | Auto = "auto"
    zones_only: bool = False
    arrival: Literal["threshold", "onset"] | Auto = "auto"
    timing_error_s: PositiveFloat | Auto = "auto"
    # How far past the sensors a source may lie, as a share of their span.
    margin: Annotated[float, Field(ge=0, le=10)] = 0.3
    # Amplitudes fall as distance to the minus this, before any loss. `auto` is 1 in a volume, and else 0.5.
    spreading: Annotated[float, Field(ge=0, le=1)] | Auto = "auto"
    # What `train` learns from the positions, and the distance that parts close from far.
    task: Literal["coordinates", "close-far"] = "coordinates"
    close_m: PositiveFloat | Auto = "auto"

    @property
    def is_asked_for(self) -> bool:
        return bool(self.sensors or self.positions or self.speed_m_per_s != "auto")
