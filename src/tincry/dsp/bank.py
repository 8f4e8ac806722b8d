"""A bank of narrow filters: the inverse Fourier transform of a spectrum times each of them.

It beats a library's transform, which the tests compare it with, in two ways. A vector holds the same point of `LANES`
transforms, so every step is on whole vectors. And a narrow band is mostly zeros, so the first passes of the transform
give way to spreading each line over a block.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import scipy.fft
from numpy.typing import DTypeLike

from tincry.dsp.compiled import fused_kernel, fused_step
from tincry.dsp.vectors import LANES, get, load, put, store, turned

# Passes over this many bytes stay in the fastest cache, so they are all done before moving on.
_CACHED_BYTES = 2**14
# Spreading costs a product for each line and each point of a block. Up to so many a point, it is cheaper than a pass.
# A pass of radix 7 or 11 counts as two.
_CHEAP_PRODUCTS = 1.5
# Prime factors over 11 force large blocks. Past so many products a point, the library's transform is faster.
_MOST_PRODUCTS = 10
_RADICES = (4, 2, 3, 5, 7, 11)
# Of unity, by radix and power.
_ROOTS = np.exp(2j * np.pi * np.arange(26) / np.maximum(np.arange(12), 1)[:, None])


class Bank(NamedTuple):
    """Filters, and the plan of their transform."""

    starts: np.ndarray  # the line of the spectrum that each filter starts at
    weights: np.ndarray  # filters × lines
    # Where each line goes before the passes, the roots of unity for the points of a block, the radices of the passes
    # after the spreading, and their factors, of which those of a pass over `span` points start at `span`.
    plan: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
    is_by_library: bool


def design_bank(starts: np.ndarray, weights: np.ndarray, points: int) -> Bank:
    """For spectra of the weights' precision."""
    dtype, radices = np.result_type(weights, np.complex64), np.array(_radices(points))
    blocks = np.cumprod(radices)
    products = blocks * weights.shape[1] / points
    if products[0] > _MOST_PRODUCTS:
        # In their own order and with no passes, the lines are only put in place.
        return Bank(starts, weights, (np.arange(points), np.ones(1, dtype), radices[:0], np.ones(0, dtype)), True)
    block = max(blocks[products <= _CHEAP_PRODUCTS * np.where(radices > 5, 2, 1)], default=blocks[0])
    places, turns = _tables(points, dtype)
    roots = np.exp(2j * np.pi * np.arange(block) / block).astype(dtype)
    return Bank(starts, weights, (places, roots, radices[blocks > block], turns), False)


def moved_down(spectra: np.ndarray, bank: Bank) -> np.ndarray:
    """Each band, moved to start at zero frequency, as bundles × points × lanes.

    The lanes count through the first spectrum's filters, then the second's, and so on.
    """
    bands = _bundles(spectra, bank.starts, bank.weights, *bank.plan)
    return scipy.fft.ifft(bands, axis=1, norm="forward", overwrite_x=True) if bank.is_by_library else bands


def stride_for(points: int) -> int:
    """The divisor that leaves the fewest lanes idle. Each further bundle costs a little."""
    divisors = [each for each in range(1, 4 * LANES) if points % each == 0]
    return min(divisors, key=lambda each: math.ceil(each / LANES) ** 1.2 / each)


def delays_for(points: int, stride: int, dtype: DTypeLike) -> np.ndarray:
    """What moves each line of a real signal's spectrum by 0 to `stride` − 1 samples, as bundles × lines × lanes."""
    samples = np.arange(math.ceil(stride / LANES) * LANES).reshape(-1, 1, LANES)
    return np.exp(2j * np.pi / points * samples * np.arange(points // 2 + 1)[:, None]).astype(dtype)


def filter_into(
    spectra: np.ndarray, bank: Bank, delays: np.ndarray, stride: int, result: np.ndarray, first_row: int
) -> None:
    """Fill rows of `result`, signals × rows × samples, from a bank for a `stride`-th of the points.

    Its transform gives every `stride`-th sample, and each lane is a sample later than the last. So the transform is
    short enough for the cache, and its vectors are stored as they are. It takes no prime factor over 11.
    """
    _rows(spectra, bank.starts, bank.weights, delays, stride, result, first_row, *bank.plan)


def _radices(points: int) -> list[int]:
    """Factors in the order of their passes. The first holds what no pass is written for, and the slowest come next."""
    radices: list[int] = []
    for radix in _RADICES:
        while points % radix == 0:
            points //= radix
            radices.insert(0, radix)
    return [points, *radices]


@lru_cache(maxsize=1)
def _tables(points: int, dtype: np.dtype) -> tuple[np.ndarray, np.ndarray]:
    """The places and the turns, which banks of one length share."""
    span, *radices = _radices(points)
    places, turns = np.arange(span), [np.zeros(span)]
    for radix in radices:
        places = (places[:, None] + span * np.arange(radix)).ravel()
        turns.append(np.outer(np.arange(span), np.arange(1, radix) / (span * radix)).ravel())
        span *= radix
    return places, np.exp(2j * np.pi * np.concatenate(turns)).astype(dtype)


@fused_kernel
def _bundles(spectra: np.ndarray, starts: np.ndarray, weights: np.ndarray, *plan: Any) -> np.ndarray:
    # Numba's arrays start where a vector does, and NumPy's may not.
    bands = np.empty((-(-len(spectra) * len(starts) // LANES), len(plan[0]), LANES), spectra.dtype)
    lines = np.empty((weights.shape[1], LANES), spectra.dtype)
    for bundle in range(len(bands)):
        for lane in range(LANES):
            signal, row = divmod(min(bundle * LANES + lane, len(spectra) * len(starts) - 1), len(starts))
            _weigh(spectra[signal, starts[row] :], weights[row], lane, lines)
        _transform(lines, 0, bands[bundle], *plan)
    return bands


@fused_kernel
def _rows(
    spectra: np.ndarray,
    starts: np.ndarray,
    weights: np.ndarray,
    delays: np.ndarray,
    stride: int,
    result: np.ndarray,
    first_row: int,
    *plan: Any,
) -> None:
    band = np.empty((len(plan[0]), LANES), spectra.dtype)
    room = np.empty((weights.shape[1], LANES), spectra.dtype)
    for signal in range(len(spectra)):
        for row, first in enumerate(starts):
            spectrum, own, target = spectra[signal, first:], weights[row], result[signal, first_row + row]
            lines = room[: spectrum.size]
            for bundle in range(len(delays)):
                turns = delays[bundle, first:]
                for line in range(len(lines)):
                    store(lines, line * LANES, load(turns, line * LANES) * (get(spectrum, line) * get(own, line)))
                _transform(lines, first, band, *plan)
                _interleave(band, target[bundle * LANES :], stride)


@fused_step
def _interleave(band: np.ndarray, target: np.ndarray, stride: int) -> None:
    """Lanes beyond the stride are samples too, so they may overlap the next vector."""
    whole = min(max((target.size - LANES) // stride + 1, 0), len(band))
    for point in range(whole):
        store(target, point * stride, load(band, point * LANES))
    for point in range(whole, len(band)):
        for lane in range(min(LANES, target.size - point * stride)):
            put(target, point * stride + lane, get(band, point * LANES + lane))


@fused_step
def _transform(
    lines: np.ndarray,
    first: int,
    band: np.ndarray,
    places: np.ndarray,
    roots: np.ndarray,
    radices: np.ndarray,
    turns: np.ndarray,
) -> None:
    """Cooley and Tukey's decimation in time, in place."""
    piece, room = roots.size, np.empty(max(_RADICES) * LANES, band.dtype)
    for radix in radices:
        if piece * radix * LANES * band.itemsize > _CACHED_BYTES:
            break
        piece *= radix
    _spread(lines, first, places, roots, band)
    for stop in range(piece, len(band) + 1, piece):
        span = roots.size
        for radix in radices:
            extent = max(span * radix, piece)
            if stop % extent:
                break
            _join(band, stop - extent, stop, span, radix, turns, room)
            span *= radix


@fused_step
def _weigh(spectrum: np.ndarray, weights: np.ndarray, lane: int, lines: np.ndarray) -> None:
    for line in range(min(spectrum.size, weights.size)):
        put(lines, line * LANES + lane, get(spectrum, line) * get(weights, line))
    for line in range(spectrum.size, weights.size):
        lines[line, lane] = 0


@fused_step
def _spread(lines: np.ndarray, first: int, places: np.ndarray, roots: np.ndarray, band: np.ndarray) -> None:
    """Fill each block with the transform of the few lines that belong to it."""
    blocks, stop = len(band) // roots.size, first + len(lines)
    if len(lines) < blocks:
        band.fill(0)
    phases = np.empty_like(roots)
    # The lines of one lap round the blocks share their phases.
    for lap in range(first // blocks, (stop - 1) // blocks + 1):
        for point in range(roots.size):
            phases[point] = roots[lap * point % roots.size]
        for line in range(max(lap * blocks, first), min((lap + 1) * blocks, stop)):
            value, start = load(lines, (line - first) * LANES), get(places, line - lap * blocks)
            for point in range(roots.size):
                term, at = value * get(phases, point), (start + point) * LANES
                store(band, at, term if line - first < blocks else term + load(band, at))


@fused_step
def _join(band: np.ndarray, start: int, stop: int, span: int, radix: int, turns: np.ndarray, room: np.ndarray) -> None:
    """One pass: join every `radix` transforms of `span` points into one."""
    gap = span * LANES
    for first in range(start * LANES, stop * LANES, gap * radix):
        # A loop for each radix, so that none has a branch.
        if radix == 4:
            for k in range(span):
                _join_four(band, first + k * LANES, gap, turns, span + 3 * k)
        elif radix == 3:
            for k in range(span):
                _join_three(band, first + k * LANES, gap, turns, span + 2 * k)
        elif radix == 5:
            for k in range(span):
                _join_five(band, first + k * LANES, gap, turns, span + 4 * k)
        elif radix == 7:
            for k in range(span):
                _join_odd(band, first + k * LANES, gap, turns, span + 6 * k, 7, room)
        elif radix == 11:
            for k in range(span):
                _join_odd(band, first + k * LANES, gap, turns, span + 10 * k, 11, room)
        else:
            for k in range(span):
                at = first + k * LANES
                _mix(band, at, at + gap, load(band, at), load(band, at + gap) * get(turns, span + k))


@fused_step
def _mix(band: np.ndarray, sum_at: int, difference_at: int, a: Any, b: Any) -> None:
    store(band, sum_at, a + b)
    store(band, difference_at, a - b)


@fused_step
def _join_three(band: np.ndarray, at: int, gap: int, turns: np.ndarray, turn: int) -> None:
    a = load(band, at)
    b, c = load(band, at + gap) * get(turns, turn), load(band, at + 2 * gap) * get(turns, turn + 1)
    store(band, at, a + (b + c))
    _mix(band, at + gap, at + 2 * gap, a - 0.5 * (b + c), turned(b - c, math.sin(math.tau / 3)))


@fused_step
def _join_four(band: np.ndarray, at: int, gap: int, turns: np.ndarray, turn: int) -> None:
    a, b = load(band, at), load(band, at + gap) * get(turns, turn)
    c, d = load(band, at + 2 * gap) * get(turns, turn + 1), load(band, at + 3 * gap) * get(turns, turn + 2)
    _mix(band, at, at + 2 * gap, a + c, b + d)
    _mix(band, at + gap, at + 3 * gap, a - c, turned(b - d, 1.0))


@fused_step
def _join_five(band: np.ndarray, at: int, gap: int, turns: np.ndarray, turn: int) -> None:
    a = load(band, at)
    b, c = load(band, at + gap) * get(turns, turn), load(band, at + 2 * gap) * get(turns, turn + 1)
    d, e = load(band, at + 3 * gap) * get(turns, turn + 2), load(band, at + 4 * gap) * get(turns, turn + 3)
    cos1, cos2 = math.cos(math.tau / 5), math.cos(2 * math.tau / 5)
    sin1, sin2 = math.sin(math.tau / 5), math.sin(2 * math.tau / 5)
    outer, inner = b + e, c + d
    store(band, at, a + outer + inner)
    _mix(band, at + gap, at + 4 * gap, a + cos1 * outer + cos2 * inner, turned(b - e, sin1) + turned(c - d, sin2))
    _mix(band, at + 2 * gap, at + 3 * gap, a + cos2 * outer + cos1 * inner, turned(b - e, sin2) - turned(c - d, sin1))


@fused_step
def _join_odd(band: np.ndarray, at: int, gap: int, turns: np.ndarray, turn: int, radix: int, room: np.ndarray) -> None:
    """As `_join_five`, for the rarer radices."""
    a = total = load(band, at)
    for low in range(1, radix // 2 + 1):
        b = load(band, at + low * gap) * get(turns, turn + low - 1)
        c = load(band, at + (radix - low) * gap) * get(turns, turn + radix - low - 1)
        _mix(room, low * LANES, (radix - low) * LANES, b, c)
        total = total + (b + c)
    store(band, at, total)
    for point in range(1, radix // 2 + 1):
        even, odd = a, a * 0
        for low in range(1, radix // 2 + 1):
            root = _ROOTS[radix, low * point]
            even = even + load(room, low * LANES) * root.real
            odd = odd + load(room, (radix - low) * LANES) * root.imag
        _mix(band, at + point * gap, at + (radix - point) * gap, even, turned(odd, 1.0))
