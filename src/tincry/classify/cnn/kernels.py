"""Convolution, batch norm, ReLU and pooling of a bundle of images, forwards and backwards.

PyTorch puts a pixel's channels in a vector, which the network's few do not fill. Here a vector holds one pixel of
`WIDE` images. Arrays are channels x rows x columns x images, with a border of zeros that no kernel writes to. Sums are
given for each image, and `live` is 1 for an image and 0 for a lane without one.
"""

from typing import Any

import numpy as np

from tincry.dsp.compiled import fused_kernel, fused_step
from tincry.dsp.vectors import WIDE, get, where_above
from tincry.dsp.vectors import load_wide as load
from tincry.dsp.vectors import store_wide as store

# The filters that are worked on together, so that a pixel is loaded once for all and their sums stay in registers.
FILTERS = 4
# So many pixels of those filters stay in the fastest cache.
_CACHED_PIXELS = 128


@fused_step
def _at(planes: np.ndarray, channel: int, row: int, column: int) -> int:
    """A pixel's place. The border is at -1."""
    return ((channel * planes.shape[1] + row + 1) * planes.shape[2] + column + 1) * WIDE


@fused_step
def _size(planes: np.ndarray) -> int:
    return planes.shape[1] - 2


@fused_step
def _load_three(array: np.ndarray, at: int) -> Any:
    return load(array, at), load(array, at + WIDE), load(array, at + 2 * WIDE)


@fused_step
def _add_four(sums: Any, factor: Any, four: Any) -> Any:
    return *_add_three(sums, factor, four), sums[3] + factor * four[3]


@fused_step
def _add_three(sums: Any, factor: Any, three: Any) -> Any:
    return sums[0] + factor * three[0], sums[1] + factor * three[1], sums[2] + factor * three[2]


@fused_kernel
def convolve(inputs: np.ndarray, weights: np.ndarray, result: np.ndarray) -> None:
    """`weights` are groups x input channels x 3 x 3 x `FILTERS`. Two pixels at a time share their loading."""
    size, zero = _size(inputs), load(inputs, 0)
    for row in range(size):
        for group in range(len(weights)):
            for column in range(0, size, 2):
                left = right = (zero, zero, zero, zero)
                tap = group * weights[0].size
                for channel in range(len(inputs)):
                    for down in range(3):
                        at = _at(inputs, channel, row + down - 1, column - 1)
                        for across in range(3):
                            own = get(weights, tap), get(weights, tap + 1), get(weights, tap + 2), get(weights, tap + 3)
                            left = _add_four(left, load(inputs, at + across * WIDE), own)
                            right = _add_four(right, load(inputs, at + (across + 1) * WIDE), own)
                            tap += FILTERS
                for each in range(FILTERS):
                    at = _at(result, group * FILTERS + each, row, column)
                    store(result, at, left[each])
                    store(result, at + WIDE, right[each])


@fused_kernel
def weight_gradients(inputs: np.ndarray, slopes: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Laid out as the weights of `convolve`. `sums` is room for those of each image."""
    sums.fill(0)
    rows = max(_CACHED_PIXELS // _size(inputs), 1)
    for top in range(0, _size(inputs), rows):
        for group in range(len(sums)):
            for channel in range(len(inputs)):
                for down in range(3):
                    start = _at(slopes, group * FILTERS, top, 0)
                    stop = _at(slopes, group * FILTERS, min(top + rows, _size(inputs)), -2)
                    gap = _at(inputs, channel, top + down - 1, -1) - start
                    _correlate(inputs, gap, slopes, start, stop, sums, ((group * len(inputs) + channel) * 3 + down) * 3)
    totals = np.zeros(sums.size // WIDE, np.float32)
    for weight in range(totals.size):
        for lane in range(WIDE):
            totals[weight] += get(sums, weight * WIDE + lane)
    return totals.reshape(sums.shape[:-1])


@fused_step
def _correlate(
    inputs: np.ndarray, gap: int, slopes: np.ndarray, start: int, stop: int, sums: np.ndarray, tap: int
) -> None:
    """Add to a row of three taps of a group. Twelve sums, three pixels and a slope fill the sixteen registers."""
    plane, zero = slopes[0].size, load(slopes, 0)
    first = second = third = fourth = (zero, zero, zero)
    for at in range(start, stop, WIDE):
        pixels = _load_three(inputs, at + gap)
        first = _add_three(first, load(slopes, at), pixels)
        second = _add_three(second, load(slopes, at + plane), pixels)
        third = _add_three(third, load(slopes, at + 2 * plane), pixels)
        fourth = _add_three(fourth, load(slopes, at + 3 * plane), pixels)
    for across in range(3):
        at = (tap + across) * FILTERS * WIDE
        for each, three in enumerate((first, second, third, fourth)):
            store(sums, at + each * WIDE, load(sums, at + each * WIDE) + three[across])


@fused_kernel
def sums_of(factors: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each channel's sum of the factors, and of their products with the values. By rows, to round less."""
    sums, zero = np.zeros((len(values), 2, WIDE), np.float32), load(values, 0)
    for channel in range(len(values)):
        total = products = zero
        for row in range(_size(values)):
            own_total = own_products = zero
            for at in range(_at(values, channel, row, 0), _at(values, channel, row, _size(values)), WIDE):
                own_total = own_total + load(factors, at)
                own_products = own_products + load(factors, at) * load(values, at)
            total, products = total + own_total, products + own_products
        store(sums, 2 * channel * WIDE, total)
        store(sums, (2 * channel + 1) * WIDE, products)
    return sums


@fused_step
def _square(planes: np.ndarray, channel: int, row: int, column: int) -> tuple[int, int, int, int]:
    """The places that are pooled into one."""
    upper, lower = _at(planes, channel, 2 * row, 2 * column), _at(planes, channel, 2 * row + 1, 2 * column)
    return upper, upper + WIDE, lower, lower + WIDE


@fused_kernel
def pool(values: np.ndarray, signs: np.ndarray, pooled: np.ndarray) -> None:
    """The greatest of each square, or for a channel whose sign is negative the least."""
    for channel, sign in enumerate(signs):
        for row in range(_size(pooled)):
            for column in range(_size(pooled)):
                square = _square(values, channel, row, column)
                best = load(values, square[0]) * sign
                for at in square[1:]:
                    value = load(values, at) * sign
                    best = where_above(value, best, value, best)
                store(pooled, _at(pooled, channel, row, column), best * sign)


@fused_kernel
def activate(values: np.ndarray, factors: np.ndarray, live: np.ndarray, result: np.ndarray) -> None:
    """The norm, by each channel's scale and shift, then ReLU. NaN stays, so that a failed training is seen to be."""
    for channel in range(len(values)):
        scale, shift = load(live, 0) * factors[0, channel], load(live, 0) * factors[1, channel]
        for row in range(_size(values)):
            for at in range(_at(values, channel, row, 0), _at(values, channel, row, _size(values)), WIDE):
                value = load(values, at) * scale + shift
                store(result, at, where_above(0, value, 0, value))


@fused_kernel
def back_through_relu(activated: np.ndarray, slopes: np.ndarray) -> None:
    for at in range(0, slopes.size, WIDE):
        store(slopes, at, where_above(load(activated, at), 0, load(slopes, at), 0))


@fused_kernel
def back_through_norm(
    convolved: np.ndarray, values: np.ndarray, slopes: np.ndarray, factors: np.ndarray, live: np.ndarray
) -> None:
    """Turn what was convolved into its slopes. `values` are those that the norm took, which may have been pooled.

    `factors` are each channel's: of a slope, and of a value and of 1 for the ways through the variance and the mean.
    """
    is_pooled = _size(values) < _size(convolved)
    for channel in range(len(convolved)):
        scale, tilt, offset = factors[0, channel], factors[1, channel], load(live, 0) * factors[2, channel]
        sign = np.float32(-1 if scale < 0 else 1)
        for row in range(_size(values)):
            for column in range(_size(values)):
                own = _at(values, channel, row, column)
                slope, value = load(slopes, own) * scale, load(values, own)
                if not is_pooled:
                    store(convolved, own, value * tilt + offset + slope)
                    continue
                # Of equal values the first takes the slope.
                for at in _square(convolved, channel, row, column):
                    rival = load(convolved, at)
                    share = where_above(value * sign, rival * sign, 0, slope)
                    store(convolved, at, rival * tilt + offset + share)
                    slope = slope - share
