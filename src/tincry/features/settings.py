"""What models see, and what `auto` comes to."""

import math
from typing import Annotated, Literal

from pydantic import Field, PositiveFloat

from tincry.core.options import FeatureFunction
from tincry.core.settings import Auto, OneOf, Settings
from tincry.features.registry import FEATURE_SETS
from tincry.features.spectrum import choose_window
from tincry.features.time_frequency import choose_top

SetName = Annotated[str | FeatureFunction, OneOf(tuple(FEATURE_SETS), own_has="__call__")]
CLASSIC_COLUMNS = (
    "rise_time_s", "counts", "energy_aj", "duration_s", "amplitude_db", "average_frequency_hz", "counts_to_peak",
)  # fmt: skip
Count = Annotated[int, Field(ge=1, le=30)]
Side = Annotated[int, Field(ge=1, le=64)]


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

    @property
    def own_functions(self) -> list[FeatureFunction]:
        return [each for each in self.sets if callable(each)]

    @property
    def tied_to_rate(self) -> list[str]:
        """The sets that mean other frequencies at each sampling rate."""
        return [name for name, each in FEATURE_SETS.items() if name in self.sets and each.is_tied_to_rate]


def resolved(
    settings: FeatureSettings,
    centroid_hz: float,
    lowest_rate_hz: float,
    segments: bool,
    supervised: bool = False,
    record_s: float = math.inf,
) -> FeatureSettings:
    """The settings for signals of this typical frequency. Segments have no onset, so they are used whole."""
    window = choose_window(centroid_hz, lowest_rate_hz, record_s) if settings.window_s == "auto" else settings.window_s
    values = {
        "sets": usual_sets(segments, supervised),
        "window_s": window,
        "high_hz": choose_top(window, lowest_rate_hz),
        "span": "record" if segments else "onset",
    }
    return settings.model_copy(update={key: value for key, value in values.items() if getattr(settings, key) == "auto"})


def usual_sets(segments: bool, supervised: bool) -> tuple[str, ...]:
    """Labels tell a classifier which details in time matter. Without them, those mostly say where the source was."""
    return ("spectrum", "dwt-shape" if segments else "scalogram") if supervised else ("spectrum",)
