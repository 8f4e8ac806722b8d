"""The feature set `spectrum`: the power in narrow bands just after the onset, and that of the noise before it.

A window of fixed length keeps a hit's loudness, which sets its duration, out of its spectrum.
"""

from functools import lru_cache

import numpy as np
import pandas as pd
import scipy.fft
from scipy.signal.windows import hann, tukey

from tincry.features.batch import Batch
from tincry.features.settings import FeatureSettings

# Band edges in cycles per window: for 100 µs, 25 kHz wide from 20 to 1,620 kHz.
_EDGES = 2 + 2.5 * np.arange(65)
_USUAL_WINDOW_S = 100e-6
_LEAST_WINDOW_SAMPLES = 50
_LEAST_CYCLES, _MOST_CYCLES = 3, 60
_LEAST_NOISE_SAMPLES = 24


def choose_window(centroid_hz: float, rate_hz: float) -> float:
    """100 µs, doubled or halved until it holds 3 to 60 cycles of the typical frequency and at least 50 samples.

    >>> choose_window(150e3, 5e6), choose_window(5e3, 44_100)
    (0.0001, 0.0016)
    """
    window = _USUAL_WINDOW_S
    while window * centroid_hz > _MOST_CYCLES:
        window /= 2
    while 0 < window * centroid_hz < _LEAST_CYCLES or round(window * rate_hz) < _LEAST_WINDOW_SAMPLES:
        window *= 2
    return window


def spectrum(batch: Batch, settings: FeatureSettings) -> pd.DataFrame:
    """Columns `band_<Hz>_hz` and `noise_<Hz>_hz` in µV², for the bands below half the rate."""
    window_s = float(settings.window_s)
    length = max(round(window_s * batch.rate_hz), 8)
    lead = length // 20
    # The first arrival carries most of what tells sources apart, so the taper rises fast and falls slowly.
    taper = np.r_[tukey(length, 0.1)[: length // 2], hann(length)[length // 2 :]].astype(np.float32)
    taper *= np.float32(1e6 / np.linalg.norm(taper))
    edges = _EDGES[window_s * batch.rate_hz / 2 >= _EDGES] / window_s
    powers = [
        _band_powers(windows, edges / batch.rate_hz)
        for windows in (batch.windows(length, lead) * taper, _noise_windows(batch, length, lead))
    ]
    centres = (edges[:-1] + edges[1:]) / 2
    return pd.DataFrame(
        np.hstack(powers), columns=[f"{kind}_{hz:.7g}_hz" for kind in ("band", "noise") for hz in centres]
    )


def _noise_windows(batch: Batch, length: int, lead: int) -> np.ndarray:
    windows = np.zeros((len(batch.signals), length), np.float32)
    for window, signal, onset in zip(windows, batch.signals, batch.onsets.tolist(), strict=True):
        quiet = signal[: min(max(onset - lead, 0), length)]
        if len(quiet) >= _LEAST_NOISE_SAMPLES:
            window[: len(quiet)] = (quiet - quiet.sum() / len(quiet)) * _noise_taper(len(quiet))
        else:
            window[:] = np.nan
    return windows


@lru_cache(maxsize=1024)
def _noise_taper(length: int) -> np.ndarray:
    taper = np.hanning(length)
    return (taper * 1e6 / np.linalg.norm(taper)).astype(np.float32)


def _band_powers(windows: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """`edges` are in cycles per sample. Padding puts ten lines into each band."""
    size = 4 * windows.shape[1]
    if len(edges) < 2:
        return np.empty((len(windows), 0), np.float32)
    lines = np.rint(edges * size).astype(int)
    transform = scipy.fft.rfft(windows, size, axis=1)[:, : lines[-1]]
    return np.add.reduceat(transform.real**2 + transform.imag**2, lines[:-1], axis=1) * np.float32(2 / size)
