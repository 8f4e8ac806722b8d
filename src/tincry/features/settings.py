"""What is measured on each waveform."""

from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, field_validator

from tincry.settings import Auto, Settings

SetName = Literal["spectrum", "wavelet-packet", "hilbert-huang", "scalogram", "dwt-shape", "statistics"]
CLASSIC_COLUMNS = (
    "rise_time_s", "counts", "energy_aj", "duration_s", "amplitude_db", "average_frequency_hz", "counts_to_peak",
)  # fmt: skip
Count = Annotated[int, Field(ge=1, le=30)]
Side = Annotated[int, Field(ge=1, le=64)]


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


class FeatureSettings(Settings):
    """What models see: named sets computed from the waveforms, and columns of the hit table."""

    sets: tuple[SetName, ...] | tuple[Literal["images"]] | Auto = "auto"
    columns: tuple[str, ...] = ()
    # For hits without a waveform: those of these columns that their files have.
    stored_columns: tuple[str, ...] = (*CLASSIC_COLUMNS, "centroid_frequency_hz", "peak_frequency_hz")
    window_s: Annotated[PositiveFloat, Field(le=60)] | Auto = "auto"
    span: Literal["onset", "record"] | Auto = "auto"

    denoise: Literal["none", "emd", "eemd"] = "none"
    keep_imfs: Count | Auto = "auto"
    # 0 sifts by the stopping rule.
    sifts: Annotated[int, Field(ge=0, le=999)] = 10
    eemd_trials: Annotated[int, Field(ge=1, le=10_000)] = 50
    eemd_noise: PositiveFloat = 0.2
    imfs: Count = 5

    wavelet: str = "db4"
    dwt_levels: Annotated[int, Field(ge=0, le=12)] = 8
    packet_levels: Annotated[int, Field(ge=1, le=8)] = 5
    cwt_wavelet: Literal["morse", "morlet"] = "morse"
    scalogram_size: tuple[Side, Side] = (16, 16)
    # For the CNN: the side of its images, and how many IMFs get one (0: the signal itself does).
    image_size: Annotated[int, Field(ge=32, le=512)] = 128
    image_imfs: Annotated[int, Field(ge=0, le=12)] = 3
    low_hz: PositiveFloat | Auto = "auto"
    high_hz: PositiveFloat | Auto = "auto"
