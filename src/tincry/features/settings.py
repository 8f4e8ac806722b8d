"""What models see."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat

from tincry.core.options import FeatureFunction
from tincry.core.settings import Auto, OneOf, Settings
from tincry.features.registry import FEATURE_SETS

SetName = Annotated[str | FeatureFunction, OneOf(tuple(FEATURE_SETS), own_has="__call__")]
CLASSIC_COLUMNS = (
    "rise_time_s", "counts", "energy_aj", "duration_s", "amplitude_db", "average_frequency_hz", "counts_to_peak",
)  # fmt: skip
Count = Annotated[int, Field(ge=1, le=30)]
Side = Annotated[int, Field(ge=1, le=64)]


class FeatureSettings(Settings):
    """What models see: named sets computed from the waveforms, and columns of the hit table."""

    sets: tuple[SetName, ...] | tuple[Literal["images"]] | Auto = "auto"
    """Feature sets. What is computed from each waveform. By default the spectrum, and for a classifier more."""
    columns: tuple[str, ...] = ()
    """Columns as features. Those of the hit table that models see too."""
    stored_columns: tuple[str, ...] = (*CLASSIC_COLUMNS, "centroid_frequency_hz", "peak_frequency_hz")
    """Features without waveforms. Such hits get those of these columns that their files have."""
    window_s: Annotated[PositiveFloat, Field(le=60)] | Auto = "auto"
    """Window (µs). So much of each waveform is used, from its onset."""
    span: Literal["onset", "record"] | Auto = "auto"
    """Part of the waveform. From the onset, or the whole record."""

    denoise: Literal["none", "emd", "eemd"] = "none"
    """Denoising. By empirical mode decomposition, or its ensemble."""
    keep_imfs: Count | Auto = "auto"
    """IMFs kept by denoising."""
    sifts: Annotated[int, Field(ge=0, le=999)] = 10
    """Sifts of an IMF. 0 sifts by the stopping rule."""
    eemd_trials: Annotated[int, Field(ge=1, le=10_000)] = 50
    """Trials of the ensemble."""
    eemd_noise: PositiveFloat = 0.2
    """Noise of the ensemble. Over the signal's deviation."""
    imfs: Count = 5
    """IMFs of the Hilbert-Huang features."""

    wavelet: str = "db4"
    """Discrete wavelet."""
    dwt_levels: Annotated[int, Field(ge=0, le=12)] = 8
    """Levels of the discrete wavelet."""
    packet_levels: Annotated[int, Field(ge=1, le=8)] = 5
    """Levels of the wavelet packets."""
    cwt_wavelet: Literal["morse", "morlet"] = "morse"
    """Wavelet of scalograms."""
    scalogram_size: tuple[Side, Side] = (16, 16)
    """Size of a scalogram. Its frequencies and its times."""
    image_size: Annotated[int, Field(ge=32, le=512)] = 128
    """Side of the CNN's images."""
    image_imfs: Annotated[int, Field(ge=0, le=12)] = 3
    """IMFs that get an image. With 0, the signal itself does."""
    low_hz: PositiveFloat | Auto = "auto"
    """Lowest frequency (kHz). Of scalograms and marginal spectra."""
    high_hz: PositiveFloat | Auto = "auto"
    """Highest frequency (kHz)."""

    @property
    def own_functions(self) -> list[FeatureFunction]:
        return [each for each in self.sets if callable(each)]

    @property
    def tied_to_rate(self) -> list[str]:
        """The sets that mean other frequencies at each sampling rate."""
        return [name for name, each in FEATURE_SETS.items() if name in self.sets and each.is_tied_to_rate]
