"""Small signals with known content."""

import numpy as np


def burst(frequency_hz, rate_hz=2e6, length=1024, onset=200, peak=1e-3, decay_s=40e-6):
    time = (np.arange(length) - onset).clip(0) / rate_hz
    shape = (1 - np.exp(-time / 2e-6)) * np.exp(-time / decay_s) * np.sin(2 * np.pi * frequency_hz * time)
    return peak * shape / np.abs(shape).max()


def two_tones(count=60, seed=0, rate_hz=2e6, length=1024):
    """The .npz layout with bursts near 100 and 300 kHz, of every loudness."""
    random = np.random.default_rng(seed)
    kinds = np.arange(count) % 2
    frequencies = np.where(kinds, 300e3, 100e3) * random.normal(1, 0.02, count)
    peaks = 10 ** random.uniform(-3.3, -2, count)
    waveforms = [burst(hz, rate_hz, length, peak=peak) for hz, peak in zip(frequencies, peaks, strict=True)]
    return {
        "waveforms": np.array(waveforms) + random.normal(0, 3e-6, (count, length)),
        "rate_hz": rate_hz,
        "kind": np.where(kinds, "high", "low"),
        "time_s": np.arange(count) * 0.5 + random.uniform(0, 0.1, count),
    }
