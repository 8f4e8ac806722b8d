"""The spectra of hits and of the noise beside them, over which a band is chosen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.signal import periodogram

from tincry.core.data import to_db

WINDOW = 1024
_SHORTEST, _FEWEST_CYCLES = 32, 2
_SMOOTHING_OCTAVES = 1 / 12


class Spectra(NamedTuple):
    """In dB over 1 µV in a band of 1 kHz. None where there is nothing to take one of."""

    frequency_hz: np.ndarray
    hits_db: np.ndarray | None
    noise_db: np.ndarray | None

    @classmethod
    def of(cls, hits: Sequence[np.ndarray], noise: Sequence[np.ndarray], rate_hz: float) -> "Spectra":
        """From pieces of at most `WINDOW` samples."""
        return cls(np.fft.rfftfreq(WINDOW, 1 / rate_hz)[1:], _mean_db(hits, rate_hz), _mean_db(noise, rate_hz))


def spread(count: int, most: int) -> np.ndarray:
    """At most so many positions, evenly among `count`."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _mean_db(pieces: Sequence[np.ndarray], rate_hz: float) -> np.ndarray | None:
    """The mean of decibels, so that one loud hit does not stand for all."""
    sounding = [each.astype(float) for each in pieces if len(each) >= _SHORTEST and np.ptp(each)]
    if not sounding:
        return None
    densities = np.array([periodogram(each, rate_hz, "hann", WINDOW)[1][1:] for each in sounding])
    lines = np.arange(1, WINDOW // 2 + 1)
    are_near = np.abs(np.log2(lines / lines[:, None])) <= _SMOOTHING_OCTAVES / 2
    smoothed = densities @ are_near / are_near.sum(axis=0)
    levels = to_db(np.sqrt(1e3 * smoothed.clip(1e-40))).mean(axis=0)
    # A piece says nothing of waves that are about as long as itself.
    return np.where(lines * np.median([len(each) for each in sounding]) >= _FEWEST_CYCLES * WINDOW, levels, np.nan)
