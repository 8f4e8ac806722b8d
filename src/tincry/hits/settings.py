"""How hits are detected, measured, grouped, given their load and chosen."""

from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, field_validator

from tincry.core.settings import Auto, Settings

Span = Annotated[float, Field(gt=0, le=60)]
SpanOrZero = Annotated[float, Field(ge=0, le=60)]


class DetectSettings(Settings):
    """Detection in continuous recordings. The threshold and PDT also serve waveforms whose file states none."""

    threshold_db: Annotated[float, Field(ge=-200, le=300)] | Auto = "auto"
    noise_deviations: PositiveFloat = 7.5
    # The baseline follows hum and drift, and an automatic threshold the noise.
    floating: bool = True
    bandpass_hz: tuple[NonNegativeFloat, ...] = ()
    # Filter stored hits and detect them again in their waveforms. By default, if there is a band.
    stored_hits: bool | Auto = "auto"
    pdt_s: Span | Auto = "auto"
    hdt_s: Span | Auto = "auto"
    hlt_s: SpanOrZero | Auto = "auto"
    pretrigger_s: SpanOrZero | Auto = "auto"
    max_duration_s: Span | Auto = "auto"

    @property
    def acts_on_stored_hits(self) -> bool:
        return bool(self.bandpass_hz) if self.stored_hits == "auto" else self.stored_hits

    @field_validator("bandpass_hz")
    @classmethod
    def _two_rising_edges(cls, edges: tuple[float, ...]) -> tuple[float, ...]:
        if edges and (len(edges) != 2 or edges[0] >= edges[1]):
            raise ValueError("give two rising frequencies in hertz, such as [20e3, 400e3], or [] for no filter.")
        return edges


class SegmentSettings(Settings):
    """With a length, continuous recordings are cut into segments in place of hits."""

    length_s: SpanOrZero = 0
    count_window_s: Span = 0.002


class SelectSettings(Settings):
    """Which hits are analysed. The others stay in the table."""

    filter: str = ""
    pulser: bool = False


class EventSettings(Settings):
    # Hits on other channels within this time of an event's first hit belong to it.
    window_s: Annotated[float, Field(ge=0, le=60)] | Auto = "auto"


class Parametric(Settings):
    """A parametric input as `scale` × its value + `offset`, under a `name` that ends in the unit."""

    name: Annotated[str, Field(min_length=1)] = "load_n"
    scale: float = 1.0
    offset: float = 0.0


class LoadSettings(Settings):
    file: str = ""
    # Added to the load file's times to give AE times.
    offset_s: float | Auto = "auto"
    # A table with a row for each source.
    specimens: str = ""
    # By the input's name, such as pa0 or para1.
    parametrics: dict[str, Parametric] = {}  # noqa: RUF012 (pydantic copies defaults)


class HitFeatureSettings(Settings):
    """The columns that every hit with a waveform gets."""

    weight: Literal["power", "magnitude"] = "power"
    band_edges_hz: Annotated[tuple[NonNegativeFloat, ...], Field(min_length=2, max_length=101)] = (
        0, 150e3, 300e3, 450e3, 600e3, 900e3, 1200e3,
    )  # fmt: skip
    rolloff: Annotated[float, Field(gt=0, le=1)] = 0.95
    remove_offset: bool = True

    @field_validator("band_edges_hz")
    @classmethod
    def _edges_rise(cls, edges: tuple[float, ...]) -> tuple[float, ...]:
        if any(low >= high for low, high in pairwise(edges)):
            raise ValueError("the edges must rise.")
        return edges
