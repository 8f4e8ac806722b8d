"""What lies far below a signal's band: an offset, drift and hum.

A high-pass would ring after every burst. This baseline is a line through knots that are fitted to the quiet blocks
nearby, so a burst leaves it alone, and it takes one pass over the samples.
"""

from typing import NamedTuple

import numpy as np

from tincry.dsp.compiled import bits_float, float_bits, fused_step, kernel, plain_step, summing_step
from tincry.dsp.vectors import prefetch

_NEIGHBOURS = 3
# The baseline at a sample depends on so many blocks either side.
REACH_BLOCKS = 2 * _NEIGHBOURS + 2
_SHORTEST_BLOCK_S = 64e-6
# A lone quiet knot gives a level, and no slope.
_RIDGE = 0.005
# Knots count alike up to this many times the variance of the quietest nearby. Louder ones hold a burst.
_ALIKE = 100
_AHEAD = 2048


class Blocks(NamedTuple):
    """Of each whole block: the line that fits it, by its `mean` and `rise`; the `variance` about that; its extremes."""

    mean: np.ndarray
    rise: np.ndarray
    variance: np.ndarray
    low: np.ndarray
    high: np.ndarray


def block_length(rate_hz: float) -> int:
    """The baseline follows up to about an eighth of a cycle a block: 160 Hz at 20 kHz, and 1.3 kHz at 2 MHz.

    >>> [block_length(rate) for rate in (1e3, 20e3, 500e3, 2e6, 10e6)]
    [16, 16, 128, 192, 640]
    """
    wanted = max(np.sqrt(rate_hz) / 8, rate_hz * _SHORTEST_BLOCK_S)
    return 16 if wanted < 24 else 32 if wanted < 40 else 64 * int(np.ceil(round(wanted) / 64))


@kernel
def without_baseline(signal: np.ndarray, size: int, start: int, stop: int) -> np.ndarray:
    """Samples `start` to `stop` of a float32 signal that begins with a block and has at least two."""
    knots, rest = knots_of(blocks_of(signal, size)), np.empty(stop - start, np.float32)
    for block in range(start // size, (stop - 1) // size + 1):
        first, last = max(block * size, start), min((block + 1) * size, stop)
        subtract_line(signal[first:last], knots, block, size, first - block * size, rest[first - start :])
    return rest


@plain_step
def subtract_line(samples: np.ndarray, knots: np.ndarray, block: int, size: int, into: int, rest: np.ndarray) -> None:
    """`samples` begin `into` their block."""
    level, slope = np.float32(knots[block]), np.float32((knots[block + 1] - knots[block]) / size)
    for i in range(samples.size):
        rest[i] = samples[i] - level - slope * (np.float32(np.int32(i + into)) + np.float32(0.5))


@summing_step
def blocks_of(signal: np.ndarray, size: int) -> Blocks:
    count, share = signal.size // size, np.float32(1 / size)
    ramp = ((np.arange(size) - (size - 1) / 2) / size).astype(np.float32)
    mean, rise, variance = np.empty(count, np.float32), np.empty(count, np.float32), np.empty(count, np.float32)
    low, high = np.empty(count, np.float32), np.empty(count, np.float32)
    for block in range(count):
        # The work between blocks would otherwise leave the memory idle.
        for line in range(0, size, 16):
            prefetch(signal, block * size + line + _AHEAD)
        first, total, moment, squares, least, most = sums_of(signal[block * size : (block + 1) * size], ramp)
        centre, tilt = total * share, moment * share
        mean[block], rise[block] = first + centre, np.float32(12) * tilt
        variance[block] = max(squares * share - centre * centre - np.float32(12) * tilt * tilt, np.float32(0))
        low[block], high[block] = first + least, first + most
    return Blocks(mean, rise, variance, low, high)


@summing_step
def sums_of(samples: np.ndarray, ramp: np.ndarray) -> tuple[np.float32, ...]:
    """The first sample, and three sums and the extremes of all less that, so that an offset costs no precision."""
    first = samples[0]
    total = moment = squares = np.float32(0)
    # Compared as integers, since a float maximum stays scalar. Without its sign, the lowest float is the greatest.
    least, most = np.uint32(0x80000000), np.int32(0)
    for i in range(samples.size):
        value = samples[i] - first
        total += value
        moment += value * ramp[i]
        squares += value * value
        least, most = max(least, np.uint32(float_bits(value))), max(most, float_bits(value))
    return first, total, moment, squares, bits_float(np.int32(least)), bits_float(most)


@plain_step
def knots_of(blocks: Blocks) -> np.ndarray:
    """The baseline at the start of each block, and at both ends of a last partial one."""
    count = blocks.mean.size + 2
    values, weights = np.zeros(count + 2 * _NEIGHBOURS), np.zeros(count + 2 * _NEIGHBOURS)
    inner, inner_weights = values[_NEIGHBOURS + 1 :], weights[_NEIGHBOURS + 1 :]
    means, rises, variances = blocks.mean[1:], blocks.rise[1:], blocks.variance[1:]
    for i in range(means.size):
        # The mean of two blocks under a triangle, into which little of a burst leaks.
        inner[i] = (np.float64(blocks.mean[i]) + means[i]) / 2 + (blocks.rise[i] - rises[i]) / 12
        inner_weights[i] = 1 / (np.float64(blocks.variance[i] + variances[i]) + 1e-100)
    knots = _local_lines(values, weights)
    # A line cuts the crests of hum, and a second fit puts back what the first left.
    values[_NEIGHBOURS:-_NEIGHBOURS] -= knots
    return knots + _local_lines(values, weights)


@fused_step
def _local_lines(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """At each place but the outer ones, the weighted least-squares line through its neighbours."""
    fitted = np.empty(values.size - 2 * _NEIGHBOURS)
    for i in range(fitted.size):
        total = places = squares = sums = products = most = 0.0
        for j in range(2 * _NEIGHBOURS + 1):
            most = max(most, weights[i + j] * (1 / _ALIKE))
        for j in range(2 * _NEIGHBOURS + 1):
            place = float(j - _NEIGHBOURS)
            weight = min(weights[i + j], most) * (_NEIGHBOURS + 1 - abs(place))
            total += weight
            places += weight * place
            squares += weight * (place * place + _RIDGE)
            sums += weight * values[i + j]
            products += weight * values[i + j] * place
        fitted[i] = (sums * squares - products * places) / (total * squares - places * places)
    return fitted
