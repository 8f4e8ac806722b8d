"""How events are located."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from tincry.core.settings import Auto, PathText, Settings

# Slower than any plate wave, or faster than any solid: most likely another unit.
Speed = Annotated[float, Field(ge=50, le=30_000)]


class LocateSettings(Settings):
    # A table of channel, x, y and z, or a Vallen .vaex. Without it nothing is located.
    sensors: PathText = ""
    # A table of source, time_s, x and y: breaks at known positions, to calibrate with or to learn from.
    positions: PathText = ""
    # What is calibrated on them. `auto` takes the model that does best on positions left out.
    model: Literal["speed", "direction", "delays", "places", "map"] | Auto = "auto"
    # A run that was made with positions, whose calibration serves for this test.
    calibration: PathText = ""
    # One speed, or speeds in equal steps of direction over half a turn, starting along x.
    speed_m_per_s: Speed | Annotated[tuple[Speed, ...], Field(min_length=2, max_length=180)] | Auto = "auto"
    # That of a slower mode, on which some hits trigger. `auto` looks for one.
    slow_speed_m_per_s: Speed | Auto = "auto"
    # Events with like waveforms are placed against each other by cross-correlation.
    relative: bool = False
    # Rays go straight, or along the wall on which the sensors lie. `auto` is straight, unless the times deny it.
    shape: Literal["straight", "cylinder", "sphere"] | Auto = "auto"
    diameter_mm: PositiveFloat | Auto = "auto"
    axis: Literal["x", "y", "z"] | Auto = "auto"
    # Where a cylinder's wall ends along its axis, and what closes it there.
    ends_mm: tuple[float, ...] = ()
    caps: Literal["none", "flat", "domed"] = "none"
    cap_depth_mm: PositiveFloat | Auto = "auto"
    # A table of the corners and holes of a flat part.
    outline: PathText = ""
    zones_only: bool = False
    arrival: Literal["threshold", "onset", "mean"] | Auto = "auto"
    timing_error_s: PositiveFloat | Auto = "auto"
    # How far past the sensors a source may lie, as a share of their span.
    margin: Annotated[float, Field(ge=0, le=10)] = 0.3
    # Amplitudes fall as distance to the minus this, before any loss. `auto` is 1 in a volume, and else 0.5.
    spreading: Annotated[float, Field(ge=0, le=1)] | Auto = "auto"
    # What `train` learns from the positions, and the distance that parts close from far.
    task: Literal["coordinates", "close-far"] = "coordinates"
    close_m: PositiveFloat | Auto = "auto"

    @model_validator(mode="after")
    def _one_geometry(self) -> Self:
        if self.ends_mm and (len(self.ends_mm) != 2 or self.ends_mm[0] >= self.ends_mm[1]):
            raise ValueError("ends_mm needs two rising places along the axis, such as [0, 1200].")
        if self.caps != "none" and not self.ends_mm:
            raise ValueError("caps need ends_mm: where the cylinder's wall ends along its axis, such as [0, 1200].")
        if self.ends_mm and self.shape != "cylinder":
            raise ValueError("ends_mm and caps are a cylinder's. Set shape to cylinder.")
        if self.diameter_mm != "auto" and not self.is_on_a_wall:
            raise ValueError("diameter_mm is a wall's. Set shape to cylinder or sphere.")
        if self.outline and self.is_on_a_wall:
            raise ValueError(f"an outline is of a flat part, and the shape is {self.shape}. Give one of the two.")
        return self

    @model_validator(mode="after")
    def _one_speed(self) -> Self:
        if self.calibration and self.speed_m_per_s != "auto":
            raise ValueError("a calibration brings its own speed. Give a calibration or a speed, not both.")
        return self

    @property
    def is_on_a_wall(self) -> bool:
        return self.shape not in ("auto", "straight")

    @property
    def radius_m(self) -> float | None:
        return None if self.diameter_mm == "auto" else self.diameter_mm / 2e3

    @property
    def is_asked_for(self) -> bool:
        return bool(self.sensors or self.positions or self.calibration or self.speed_m_per_s != "auto")
