"""The shape of a signal in five numbers, as the wood paper measures it."""

import numpy as np

from tincry.dsp.compiled import kernel, plain_step, summing_step
from tincry.dsp.vectors import get, put

SHAPE_MEASURES = ("entropy", "pp_crest_factor", "pp_impulse_factor", "pp_margin_factor", "waveform_factor")
ENTROPY_BINS = 64


@kernel
def measure_shapes(batch: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
    """`SHAPE_MEASURES` and then the mean magnitude of each row, given its extremes. A constant row gives zeros."""
    measures = np.zeros((len(batch), 6))
    for row in range(len(batch)):
        span = highs[row] - lows[row]
        if span > 0:
            rms, magnitude, root = _means(batch[row])
            entropy = _entropy(batch[row], lows[row], span)
            measures[row] = entropy, span / rms, span / magnitude, span / root**2, rms / magnitude, magnitude
    return measures


@summing_step
def _means(signal: np.ndarray) -> tuple[float, float, float]:
    squares = magnitudes = roots = 0.0
    for i in range(signal.size):
        squares += signal[i] * signal[i]
        magnitudes += abs(signal[i])
        roots += np.sqrt(abs(signal[i]))
    return np.sqrt(squares / signal.size), magnitudes / signal.size, roots / signal.size


@plain_step
def _entropy(signal: np.ndarray, low: float, span: float) -> float:
    counts, scale = np.zeros(ENTROPY_BINS, np.int64), min(ENTROPY_BINS / span, 1e300)
    for i in range(signal.size):
        at = min(np.int64((signal[i] - low) * scale), ENTROPY_BINS - 1)
        put(counts, at, get(counts, at) + 1)
    entropy = 0.0
    for count in counts:
        if count:
            entropy -= count / signal.size * np.log2(count / signal.size)
    return entropy
