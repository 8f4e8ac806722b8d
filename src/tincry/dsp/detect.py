"""Threshold detection as AE instruments do it. Causal: a block and a state in, hits and a state out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tincry.dsp.batch import as_batch, require_whole
from tincry.dsp.compiled import kernel, plain_step

_STRIDE = 256


class Timing(NamedTuple):
    """The times that tell `detect` where a hit ends. All are in samples.

    Attributes:
        hdt: The hit definition time. A hit ends after this long without a crossing of the threshold.
        hlt: The hit lockout time. The channel is deaf for this long after a hit.
        max_duration: A hit is cut short at this length.

    Examples:
        200 µs, 400 µs and 10 ms at 2 MHz:

        >>> from tincry.dsp import Timing
        >>> Timing(hdt=400, hlt=800, max_duration=20_000).hdt / 2e6
        0.0002
    """

    hdt: int
    hlt: int
    max_duration: int


class DetectorState(NamedTuple):
    """What `detect` remembers from one block to the next. Samples are counted from the start of the first block.

    Attributes:
        position: The number of samples seen so far.
        first: The sample of the first crossing of the hit that has not ended yet, or -1 if there is none.
        last: The sample of that hit's latest crossing. It has no meaning while `first` is -1.
        armed_at: The first sample at which a new hit may start.

    Examples:
        One hit that lies across two blocks:

        >>> import numpy as np
        >>> from tincry.dsp import Timing, detect
        >>> timing = Timing(hdt=2, hlt=1, max_duration=100)
        >>> hits, state = detect(np.array([0, 0, 2]), 1.0, timing)
        >>> state
        DetectorState(position=3, first=2, last=2, armed_at=0)
        >>> hits, state = detect(np.array([2, 0, 0, 0]), 1.0, timing, state)
        >>> hits.tolist()
        [[2, 3, 0]]
    """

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
    """Find the hits in a continuous signal by a fixed threshold, as an instrument does.

    Args:
        block: The samples of one signal, or of its next part, in any unit.
        threshold: How far above or below the baseline a sample must reach, in the unit of `block` (not in dB).
        timing: The times that end a hit, in samples.
        state: From the call on the block before. Leave it out for the first block.
        baseline: The level of the signal at rest, in the unit of `block`.

    Returns:
        hits: The hits that end within `block`, as rows of (first crossing, last crossing, 1 if cut short). Crossings
            are in samples from the start of the first block.
        state: To pass on with the next block, or to `open_hit` after the last.

    Examples:
        >>> import numpy as np
        >>> from tincry.dsp import Timing, detect, open_hit
        >>> signal = np.array([0, 0, 2, 0, -2, 0, 0, 0, 0, 3, 0, 0])
        >>> hits, state = detect(signal, 1.0, Timing(hdt=2, hlt=1, max_duration=100))
        >>> hits.tolist(), open_hit(state).tolist()
        ([[2, 4, 0]], [[9, 9, 1]])
    """
    state = state or DetectorState()
    crossings = state.position + fixed_crossings(block, threshold, baseline)
    return hits_of(crossings, None, state.position + len(block), timing, state)


def fixed_crossings(block: np.ndarray, threshold: float, baseline: float = 0) -> np.ndarray:
    """The places of the samples that reach the threshold."""
    limits = np.float32(baseline - threshold), np.float32(baseline + threshold)
    return _crossings(np.ascontiguousarray(block, np.float32), *limits)


def hits_of(
    crossings: np.ndarray, may_start: np.ndarray | None, stop: int, timing: Timing, state: DetectorState
) -> tuple[np.ndarray, DetectorState]:
    """As `detect`, from the samples up to `stop` that reach the threshold. By default each may start a hit."""
    may_start = np.ones(len(crossings), bool) if may_start is None else may_start
    hits, after = _hits_of(crossings, may_start, stop, *timing, *state[1:])
    return hits, DetectorState(stop, *after)


def open_hit(state: DetectorState) -> np.ndarray:
    """Get the hit, if any, that the end of the signal cuts short.

    Args:
        state: From `detect` on the last block.

    Returns:
        One row of (first crossing, last crossing, 1), with the crossings in samples, or no row.

    Examples:
        >>> import numpy as np
        >>> from tincry.dsp import Timing, detect, open_hit
        >>> hits, state = detect(np.array([0, 0, 2, 2]), 1.0, Timing(hdt=2, hlt=1, max_duration=100))
        >>> hits.tolist(), open_hit(state).tolist()
        ([], [[2, 3, 1]])
    """
    return np.array([[state.first, state.last, 1]] if state.first >= 0 else [], np.int64).reshape(-1, 3)


def count_events(signal: ArrayLike, threshold: float, window: int, baseline: float = 0) -> np.ndarray | int:
    """Measure how active a signal is: cut it into windows, and count those in which the threshold is reached.

    Args:
        signal: One signal or a batch (signals × samples), in any unit.
        threshold: How far above or below the baseline a sample must reach, in the unit of `signal` (not in dB).
        window: The length of a window, in samples. Windows do not overlap, and the last may be shorter.
        baseline: The level of the signal at rest, in the unit of `signal`.

    Returns:
        The count, or for a batch one count for each signal.

    Examples:
        >>> from tincry.dsp import count_events
        >>> count_events([0, 3, 3, 0, 0, 0, -3], threshold=2, window=3)
        2
    """
    batch, single = as_batch(signal, np.float32)
    require_whole(window=window)
    starts = np.arange(0, batch.shape[1], window)
    highs, lows = np.maximum.reduceat(batch, starts, axis=1), np.minimum.reduceat(batch, starts, axis=1)
    counts = ((highs >= baseline + threshold) | (lows <= baseline - threshold)).sum(axis=1)
    return int(counts[0]) if single else counts


@kernel
def _hits_of(
    crossings: np.ndarray,
    may_start: np.ndarray,
    stop: int,
    hdt: int,
    hlt: int,
    max_duration: int,
    first: int,
    last: int,
    armed_at: int,
) -> tuple[np.ndarray, tuple[int, int, int]]:
    hits, count = np.empty((crossings.size + 1, 3), np.int64), 0
    for i in range(crossings.size + 1):
        at = crossings[i] if i < crossings.size else stop
        closes = min(last + hdt, first + max_duration) + 1
        if first >= 0 and closes <= at and closes < stop:
            hits[count] = first, last, np.int64(max_duration < last - first + hdt)
            first, armed_at, count = -1, closes + hlt, count + 1
        if armed_at <= at < stop and (first >= 0 or may_start[i]):
            first, last = at if first < 0 else first, at
    return hits[:count].copy(), (first, last, armed_at)


@kernel
def _crossings(block: np.ndarray, low: np.float32, high: np.float32) -> np.ndarray:
    crossings, count = np.empty(block.size + 1, np.int64), 0
    for start in range(0, block.size, _STRIDE):
        # Most of a stream is quiet, and a test without an early exit runs on whole vectors.
        if start + _STRIDE > block.size or _any_outside(block[start : start + _STRIDE], low, high):
            for i in range(start, min(start + _STRIDE, block.size)):
                crossings[count] = i
                count += (block[i] >= high) | (block[i] <= low)
    return crossings[:count]


@plain_step
def _any_outside(samples: np.ndarray, low: np.float32, high: np.float32) -> bool:
    outside = np.int32(0)
    for i in range(_STRIDE):
        outside |= np.int32(samples[i] >= high) | np.int32(samples[i] <= low)
    return outside != 0
