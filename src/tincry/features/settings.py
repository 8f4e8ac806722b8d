"""What is measured on each waveform."""

from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, field_validator

from tincry.settings import Auto, Settings


class HitFeatureSettings(Settings):
    """The columns that every hit with a waveform gets."""

    weight: Literal["power", "magnitude"] = "power"
    band_edges_hz: Annotated[tuple[NonNegativeFloat, ...], Field(min_length=2, max_length=101)] = (
        0, 150e3, 300e3, 450e3, 600e3, 900e3, 1200e3,
    )  # fmt: skip
    rolloff: Annotated[float, Field(gt=0, le=1)] = 0.95

    @field_validator("band_edges_hz")
    @classmethod
    def _edges_rise(cls, edges: tuple[float, ...]) -> tuple[float, ...]:
        if any(low >= high for low, high in pairwise(edges)):
            raise ValueError("the edges must rise.")
        return edges
