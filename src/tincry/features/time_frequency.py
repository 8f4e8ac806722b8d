"""The feature sets `wavelet-packet`, `hilbert-huang` and `scalogram`. None depends on loudness."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tincry import dsp
from tincry.dsp.hilbert import share
from tincry.features.batch import Batch, decomposed

if TYPE_CHECKING:
    from tincry.features.settings import FeatureSettings

_MARGINAL_BANDS = 16
_LOWEST_CYCLES = 2
# Pixels 60 dB under the mean are noise.
_PIXEL_FLOOR = 1e-3


def band_of(settings: "FeatureSettings") -> tuple[float, float]:
    high = float(settings.high_hz)
    return min(
        _LOWEST_CYCLES / float(settings.window_s), high / 4
    ) if settings.low_hz == "auto" else settings.low_hz, high


def wavelet_packet(batch: Batch) -> pd.DataFrame:
    """Each packet band's share of the energy."""
    bands, edges = dsp.packet_bands(batch.samples, batch.rate_hz, batch.settings.wavelet, batch.settings.packet_levels)
    energies = (bands**2).sum(axis=2)
    return pd.DataFrame(_shares(energies), columns=_band_names("packet", edges))


def hilbert_huang(batch: Batch) -> pd.DataFrame:
    """Each IMF's mean frequency and share of the energy, and the shares of the marginal spectrum."""
    settings = batch.settings
    modes = decomposed(batch.samples, settings, settings.imfs)
    energy, _, frequency = dsp.imf_measures(modes, batch.rate_hz)
    edges = np.geomspace(*band_of(settings), _MARGINAL_BANDS + 1)
    names = [
        f"imf{number}_{what}" for what in ("frequency_hz", "energy_share") for number in range(1, settings.imfs + 1)
    ]
    values = [frequency, _shares(energy), _shares(dsp.marginal_spectrum(modes, batch.rate_hz, edges))]
    return pd.DataFrame(np.hstack(values), columns=names + _band_names("marginal", edges))


def scalogram(batch: Batch) -> pd.DataFrame:
    """The logarithm of each pixel over the image's mean."""
    images, hz = images_of(batch.samples, batch.rate_hz, batch.settings, batch.settings.scalogram_size)
    pixels = images.reshape(len(images), -1)
    names = [f"scalogram_{row:.6g}_hz_{column + 1}" for row in hz for column in range(images.shape[2])]
    return pd.DataFrame(np.log(_shares(pixels) * pixels.shape[1] + _PIXEL_FLOOR), columns=names)


def images_of(
    samples: np.ndarray, rate_hz: float, settings: "FeatureSettings", size: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    low, high = band_of(settings)
    return dsp.scalogram(samples, rate_hz, size, low_hz=low, high_hz=high, wavelet=settings.cwt_wavelet, jobs=1)


def _shares(values: np.ndarray) -> np.ndarray:
    return share(values, values.sum(axis=1, keepdims=True))


def _band_names(prefix: str, edges: np.ndarray) -> list[str]:
    return [f"{prefix}_{low:.7g}_{high:.7g}_hz" for low, high in pairwise(edges)]
