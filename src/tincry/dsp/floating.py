"""Crossings of a threshold that follows the noise, above a baseline that follows hum and drift."""

from typing import NamedTuple

import numpy as np

from tincry.dsp.baseline import REACH_BLOCKS, Blocks, blocks_of, knots_of, subtract_line, sums_of
from tincry.dsp.compiled import kernel, plain_step
from tincry.dsp.noise import FIRST_FRAMES, FRAME_CELLS, PAST_FRAMES, noise_by_frame

# The noise is measured in cells of whole blocks and at least this many samples, to hold a few cycles.
_LEAST_CELL = 128
# A hit starts only above the noise of the last few cells too, or else at this many times the threshold.
_RECENT_CELLS, _ALWAYS_STARTS = 4, 2.0


class Crossings(NamedTuple):
    """The samples that reach the threshold, and which of them may start a hit.

    `thresholds` are those of the signal's frames, and `low` and `high` are each block's extremes about the baseline.
    """

    samples: np.ndarray
    may_start: np.ndarray
    thresholds: np.ndarray
    low: np.ndarray
    high: np.ndarray


def frame_length(size: int) -> int:
    """The samples that share a threshold, with blocks of this size."""
    return FRAME_CELLS * size * -(-_LEAST_CELL // size)


def context_of(start: int, stop: int, size: int) -> tuple[int, int]:
    """The samples that decide on the crossings from `start` to `stop`."""
    frame = frame_length(size)
    return (start // frame - PAST_FRAMES - 1) * frame, (stop // frame + FIRST_FRAMES + 1) * frame + REACH_BLOCKS * size


@kernel
def find_crossings(signal: np.ndarray, size: int, start: int, stop: int, deviations: float, least: float) -> Crossings:
    """From `start` to `stop` of a float32 context. The threshold is so many deviations, or the `least` if higher."""
    blocks, in_cell = blocks_of(signal, size), -(-_LEAST_CELL // size)
    knots = knots_of(blocks)
    powers, (low, high, reach) = _cell_powers(blocks, knots, in_cell), _extremes(blocks, knots)
    thresholds = np.maximum(deviations * noise_by_frame(powers), least).astype(np.float32)
    most = np.count_nonzero(reach >= thresholds.min()) * size + 1
    samples, may_start = np.empty(most, np.int64), np.empty(most, np.bool_)
    rest, count, in_frame = np.empty(size, np.float32), 0, FRAME_CELLS * in_cell
    first_block, last_block = start // size, (stop - 1) // size
    for frame in range(first_block // in_frame, last_block // in_frame + 1):
        threshold = thresholds[frame]
        for block in range(max(frame * in_frame, first_block), min((frame + 1) * in_frame, last_block + 1)):
            # Most of a stream is quiet, and its samples need no second look.
            if reach[block] < threshold:
                continue
            first, own = block * size, signal[block * size : (block + 1) * size]
            subtract_line(own, knots, block, size, 0, rest)
            level, _, _, _, below, above = sums_of(rest[: own.size], rest)
            low[block], high[block] = level + below, level + above
            # A slow coda, or noise that has just risen, would cross again and again.
            recent = powers[max(block // in_cell - _RECENT_CELLS, 0) : block // in_cell]
            to_start = min(deviations * np.sqrt(recent.min()), _ALWAYS_STARTS * threshold) if recent.size else 0.0
            for i in range(max(start - first, 0), min(stop - first, own.size)):
                samples[count], may_start[count] = first + i, abs(rest[i]) >= to_start
                count += abs(rest[i]) >= threshold
    return Crossings(samples[:count], may_start[:count], thresholds, low, high)


@plain_step
def _cell_powers(blocks: Blocks, knots: np.ndarray, in_cell: int) -> np.ndarray:
    """Each cell's mean square about the baseline, which is exactly 0 in digital silence."""
    powers, ends = np.empty(blocks.mean.size, np.float32), knots[1:]
    for i in range(powers.size):
        offset, tilt = blocks.mean[i] - (knots[i] + ends[i]) / 2, blocks.rise[i] - (ends[i] - knots[i])
        powers[i] = (blocks.variance[i] + offset * offset + tilt * tilt * (1 / 12)) * (blocks.high[i] > blocks.low[i])
    if in_cell == 1:
        return powers
    cells = np.zeros(powers.size // in_cell, np.float32)
    for cell in range(cells.size):
        for i in range(in_cell):
            cells[cell] += powers[cell * in_cell + i] * np.float32(1 / in_cell)
    return cells


@plain_step
def _extremes(blocks: Blocks, knots: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each block's about the baseline, nearly, and what none of its samples exceeds. A partial block counts too."""
    count, ends = blocks.mean.size, knots[1:]
    low, high = np.empty(count + 1, np.float32), np.empty(count + 1, np.float32)
    reach = np.empty(count + 1, np.float32)
    for i in range(count):
        middle = (knots[i] + ends[i]) / 2
        below, above = blocks.low[i] - middle, blocks.high[i] - middle
        low[i], high[i], reach[i] = below, above, 1.01 * (max(-below, above) + abs(ends[i] - knots[i]) / 2)
    reach[count] = np.inf
    return low, high, reach
