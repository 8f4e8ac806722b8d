"""How hits are detected and chosen."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, field_validator

from tincry.settings import Auto, Settings

Span = Annotated[float, Field(gt=0, le=60)]
SpanOrZero = Annotated[float, Field(ge=0, le=60)]


class DetectSettings(Settings):
    """Detection in continuous recordings. The threshold and PDT also serve waveforms whose file states none."""

    threshold_db: Annotated[float, Field(ge=-200, le=300)] | Auto = "auto"
    noise_deviations: PositiveFloat = 7.5
    # The baseline follows hum and drift, and an automatic threshold the noise.
    floating: bool = True
    bandpass_hz: tuple[NonNegativeFloat, ...] = ()
    pdt_s: Span | Auto = "auto"
    hdt_s: Span | Auto = "auto"
    hlt_s: SpanOrZero | Auto = "auto"
    pretrigger_s: SpanOrZero | Auto = "auto"
    max_duration_s: Span | Auto = "auto"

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
