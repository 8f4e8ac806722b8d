"""Threshold detection as AE instruments do it. Causal: a block and a state in, hits and a state out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tincry.dsp.batch import as_batch, require_whole
from tincry.dsp.compiled import kernel, peak_of, plain_step, smallest_step

_STRIDE = 256
_NOISE_BLOCK = 1024


class Timing(NamedTuple):
    """In samples. A hit ends after `hdt` without a crossing, and the channel is then deaf for `hlt`."""

    hdt: int
    hlt: int
    max_duration: int


class DetectorState(NamedTuple):
    position: int = 0
    # The first and latest crossing of the open hit, or -1.
    first: int = -1
    last: int = -1
    armed_at: int = 0


def detect(
    block: np.ndarray,
    threshold: float,
    timing: Timing,
    state: DetectorState | None = None,
    baseline: float = 0,
) -> tuple[np.ndarray, DetectorState]:
    """The hits that end within `block`, as rows of (first crossing, last crossing, 1 if cut short).

    >>> signal = np.array([0, 0, 2, 0, -2, 0, 0, 0, 0, 3, 0, 0])
    >>> hits, state = detect(signal, 1.0, Timing(hdt=2, hlt=1, max_duration=100))
    >>> hits.tolist(), open_hit(state).tolist()
    ([[2, 4, 0]], [[9, 9, 1]])
    """
    samples = np.ascontiguousarray(block, np.float32)
    limits = np.float32(baseline - threshold), np.float32(baseline + threshold)
    hits, after = _scan(samples, *limits, *timing, *(state or DetectorState()))
    return hits, DetectorState(*after)


def open_hit(state: DetectorState) -> np.ndarray:
    """The hit, if any, that the end of the signal cuts short."""
    return np.array([[state.first, state.last, 1]] if state.first >= 0 else [], np.int64).reshape(-1, 3)


def count_events(signal: ArrayLike, threshold: float, window: int, baseline: float = 0) -> np.ndarray | int:
    """The number of consecutive windows of `window` samples in which the threshold is reached.

    >>> count_events([0, 3, 3, 0, 0, 0, -3], threshold=2, window=3)
    2
    """
    batch, single = as_batch(signal, np.float32)
    require_whole(window=window)
    starts = np.arange(0, batch.shape[1], window)
    highs, lows = np.maximum.reduceat(batch, starts, axis=1), np.minimum.reduceat(batch, starts, axis=1)
    counts = ((highs >= baseline + threshold) | (lows <= baseline - threshold)).sum(axis=1)
    return int(counts[0]) if single else counts


def noise_threshold(signal: np.ndarray, deviations: float) -> tuple[float, float]:
    """The baseline, and a threshold of so many noise deviations. Medians over short blocks ignore the bursts."""
    samples = np.require(signal, np.float32, ["C", "W"])
    size = max(min(_NOISE_BLOCK, samples.size // 16), min(samples.size, 16))
    blocks = samples[: samples.size // size * size].reshape(-1, size)
    baseline = float(np.median(blocks.mean(axis=1, dtype=np.float64)))
    # About the common baseline: hum that is slower than a block crosses the threshold too.
    deviation = np.median(np.sqrt(np.mean((blocks - baseline) ** 2, axis=1, dtype=np.float64)))
    # Noise below one count shows as rare single counts, and a computed signal may have none.
    least = _least_threshold(samples, np.float32(baseline))
    return baseline, float(max(deviations * deviation, least))


@kernel
def _least_threshold(samples: np.ndarray, baseline: np.float32) -> float:
    return max(1.5 * float(smallest_step(samples)), 1e-5 * float(peak_of(samples - baseline)))


@kernel
def _scan(
    block: np.ndarray,
    low: np.float32,
    high: np.float32,
    hdt: int,
    hlt: int,
    max_duration: int,
    position: int,
    first: int,
    last: int,
    armed_at: int,
) -> tuple[np.ndarray, tuple[int, int, int, int]]:
    hits = np.empty((block.size // (min(hdt, max_duration) + hlt + 1) + 2, 3), np.int64)
    count = 0
    end = position + block.size
    cursor = position
    while True:
        cursor = max(cursor, armed_at)
        crossing = position + _next_crossing(block, cursor - position, low, high)
        closes = min(last + hdt, first + max_duration) + 1
        if first >= 0 and closes <= crossing and closes < end:
            hits[count] = first, last, np.int64(max_duration < last - first + hdt)
            count += 1
            first, armed_at, cursor = -1, closes + hlt, crossing
        elif crossing < end:
            first = crossing if first < 0 else first
            last, cursor = crossing, crossing + 1
        else:
            return hits[:count].copy(), (end, first, last, armed_at)


@plain_step
def _next_crossing(block: np.ndarray, start: int, low: np.float32, high: np.float32) -> int:
    while start < block.size:
        for i in range(start, min(start + _STRIDE, block.size)):
            if block[i] >= high or block[i] <= low:
                return i
        start += _STRIDE
        # Most of a stream is quiet, and a test without an early exit runs on whole vectors.
        while start + _STRIDE <= block.size and not _any_outside(block[start : start + _STRIDE], low, high):
            start += _STRIDE
    return block.size


@plain_step
def _any_outside(samples: np.ndarray, low: np.float32, high: np.float32) -> bool:
    outside = np.int32(0)
    for i in range(_STRIDE):
        outside |= np.int32(samples[i] >= high) | np.int32(samples[i] <= low)
    return outside != 0
