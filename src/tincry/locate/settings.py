"""How events are located."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from tincry.core.settings import Auto, PathText, Settings

# Slower than any plate wave, or faster than any solid: most likely another unit.
Speed = Annotated[float, Field(ge=50, le=30_000)]


class LocateSettings(Settings):
    sensors: PathText = ""
    """Table of sensors. Their channel, x, y and z, or a Vallen .vaex. Without it nothing is located."""
    positions: PathText = ""
    """Breaks at known positions. A table of source, time, x and y, to calibrate with or to learn from."""
    model: Literal["speed", "direction", "delays", "places", "map"] | Auto = "auto"
    """What is calibrated. By default, the model that does best on positions left out."""
    calibration: PathText = ""
    """Earlier calibration. A run that was made with known positions, whose calibration serves for this test."""
    speed_m_per_s: Speed | Annotated[tuple[Speed, ...], Field(min_length=2, max_length=180)] | Auto = "auto"
    """Wave speed (m/s). One, or several in equal steps of direction over half a turn, starting along x."""
    slow_speed_m_per_s: Speed | Auto = "auto"
    """Speed of a slower mode (m/s). Some hits trigger on it. By default tincry looks for one."""
    relative: bool = False
    """Relative location. Events with like waveforms are placed against each other by cross-correlation."""
    shape: Literal["straight", "cylinder", "sphere"] | Auto = "auto"
    """Shape.
    Rays go straight, or along the wall on which the sensors lie. By default straight, unless times deny it."""
    diameter_mm: PositiveFloat | Auto = "auto"
    """Diameter of the wall (mm)."""
    axis: Literal["x", "y", "z"] | Auto = "auto"
    """Axis of the cylinder."""
    ends_mm: tuple[float, ...] = ()
    """Ends of the cylinder (mm). The two places along its axis where its wall ends."""
    caps: Literal["none", "flat", "domed"] = "none"
    """Caps. What closes the cylinder at its ends."""
    cap_depth_mm: PositiveFloat | Auto = "auto"
    """Depth of a domed cap (mm)."""
    outline: PathText = ""
    """Outline. A table of the corners and holes of a flat part."""
    zones_only: bool = False
    """Zones only. Each event is given its first sensor, and no place."""
    arrival: Literal["threshold", "onset", "mean"] | Auto = "auto"
    """Arrival time. The threshold's crossing, the waveform's onset, or their mean."""
    onsets: PathText = ""
    """Corrected onsets. A table of the onsets that you have set, and of hits to leave out of their events' places."""
    timing_error_s: PositiveFloat | Auto = "auto"
    """Timing error (µs)."""
    margin: Annotated[float, Field(ge=0, le=10)] = 0.3
    """Margin. How far past the sensors a source may lie, as a share of their span."""
    spreading: Annotated[float, Field(ge=0, le=1)] | Auto = "auto"
    """Spreading. Amplitudes fall as distance to the minus this, before any loss. By default 1 in a volume, else 0.5."""
    task: Literal["coordinates", "close-far"] = "coordinates"
    """What a model learns from positions."""
    close_m: PositiveFloat | Auto = "auto"
    """Border of close and far (mm)."""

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
    def given_error_s(self) -> float | None:
        return None if self.timing_error_s == "auto" else self.timing_error_s

    @property
    def radius_m(self) -> float | None:
        return None if self.diameter_mm == "auto" else self.diameter_mm / 2e3

    @property
    def is_asked_for(self) -> bool:
        return bool(self.sensors or self.positions or self.calibration or self.speed_m_per_s != "auto")
