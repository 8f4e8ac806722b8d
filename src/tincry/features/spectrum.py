"""The feature set `spectrum`: the power in narrow bands just after the onset, and that of the noise before it.

A window of fixed length keeps a hit's loudness, which sets its duration, out of its spectrum.
"""

from functools import lru_cache

import numpy as np
import pandas as pd
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from tincry.features.batch import Batch
from tincry.features.tapers import tukey

# Band edges in cycles per window: for 100 µs, 25 kHz wide from 20 to 1,620 kHz.
_EDGES = 2 + 2.5 * np.arange(65)
_LEAST_NOISE_SAMPLES = 24


def spectrum(batch: Batch) -> pd.DataFrame:
    """Columns `band_<Hz>_hz` and `noise_<Hz>_hz` in µV², for the bands below half the rate."""
    window_s = float(batch.settings.window_s)
    edges = _EDGES[window_s * batch.rate_hz / 2 >= _EDGES] / window_s
    powers = (_over_record if batch.settings.span == "record" else _at_onset)(batch, edges / batch.rate_hz)
    centres = (edges[:-1] + edges[1:]) / 2
    return pd.DataFrame(
        np.hstack(powers), columns=[f"{kind}_{hz:.7g}_hz" for kind in ("band", "noise") for hz in centres]
    )


def _at_onset(batch: Batch, edges: np.ndarray) -> list[np.ndarray]:
    length = batch.window
    # The first arrival carries most of what tells sources apart, so the taper rises fast and falls slowly.
    taper = np.r_[tukey(length, 0.1)[: length // 2], np.hanning(length)[length // 2 :]].astype(np.float32)
    taper *= np.float32(1e6 / np.linalg.norm(taper))
    return [_band_powers(windows, edges) for windows in (batch.windows(length) * taper, _noise_windows(batch))]


def _over_record(batch: Batch, edges: np.ndarray) -> list[np.ndarray]:
    """The mean over half-overlapping windows. Nothing in a whole record is known to be noise."""
    length, samples = batch.window, batch.samples - batch.samples.mean(axis=1, keepdims=True)
    padded = np.pad(samples.astype(np.float32), ((0, 0), (0, max(length - samples.shape[1], 0))))
    frames = sliding_window_view(padded, length, axis=1)[:, :: length // 2]
    powers = np.array([_band_powers(each * _hann_taper(length), edges).mean(axis=0) for each in frames])
    return [powers, np.full_like(powers, np.nan)]


def _noise_windows(batch: Batch) -> np.ndarray:
    length, lead = batch.window, batch.lead
    windows = np.zeros((len(batch.signals), length), np.float32)
    for window, signal, onset in zip(windows, batch.signals, batch.onsets.tolist(), strict=True):
        quiet = signal[: min(max(onset - lead, 0), length)]
        if len(quiet) >= _LEAST_NOISE_SAMPLES:
            window[: len(quiet)] = (quiet - quiet.sum() / len(quiet)) * _hann_taper(len(quiet))
        else:
            window[:] = np.nan
    return windows


@lru_cache(maxsize=1024)
def _hann_taper(length: int) -> np.ndarray:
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
