"""One sift of the EMD: take off the mean of the two envelopes.

Maxima and minima alternate, so both envelopes' knots share one array, two places apart. Passes over the knots then
serve both envelopes with whole vectors, and their mean is one cubic between each extremum and the next.

A spline forgets: a knot's pull falls to about a quarter at each further knot. So stretches that overlap by `_MEMORY`
knots can be solved apart, and agree with the whole to rounding. That lets a long signal be sifted in blocks that stay
in the cache, and a block be solved in several places at once.
"""

from typing import Any

import numpy as np

from tincry.dsp.compiled import fused_step, plain_step
from tincry.dsp.vectors import (
    LANES,
    add_eight,
    bit_count,
    get,
    load,
    load_pairs,
    prefetch,
    put,
    shifted,
    steps,
    store,
    store_pairs,
)

# Signals carry this many spare samples, which vector stores may overrun. As NaN they are never taken for a plateau.
PADDING = 80
# The first extremum's place among the knots, after those mirrored at the start.
FIRST = 4
# In knots of both envelopes. 32 of one leave 1e-18 of a pull.
_MEMORY = 64
_BLOCK = 4096
# Where the rows of a workspace start. As constants, they leave the processor's few registers for the knots.
_ROW = _BLOCK + 2 * _MEMORY + 24
TIME, VALUE, LINK, REST, CURVE = range(0, 5 * _ROW, _ROW)
# Rows that the solver is done with take the terms of the cubics.
CUBE, SQUARE, LINEAR, CONSTANT = LINK, CURVE, REST, VALUE
# For each byte, which of its bits are set.
_BITS = np.arange(256)[:, None] >> np.arange(8) & 1
_BIT_PLACES = np.argsort(-_BITS, axis=1, kind="stable").astype(np.int32)
_RAMP = np.arange(float(LANES))


@plain_step
def new_workspace(length: int) -> tuple[np.ndarray, np.ndarray]:
    """The extrema's sample numbers, and the rows of floats for one block of knots."""
    return np.empty(length + PADDING, np.int32), np.zeros(CURVE + _ROW)


@plain_step
def find_extrema(signal: np.ndarray, length: int, places: np.ndarray) -> int:
    """Write the extrema from `places[FIRST]` on, and count them. One bit a step and a table avoid branches."""
    count, carry = FIRST, np.int64(signal[1] > signal[0])
    for start in range(0, length - 1, 64):
        rising, has_plateau = steps(signal, start)
        inside = -1 if length - 1 - start >= 64 else (1 << (length - 1 - start)) - 1
        turns = (rising ^ (rising << 1 | carry)) & inside
        carry = (rising >> 63) & 1
        if not turns | has_plateau:
            continue
        if has_plateau:
            return _find_extrema_with_plateaus(signal, length, places)
        for bit in range(0, 64, 8):
            byte = turns >> bit & 255
            add_eight(places, count, _BIT_PLACES, byte, start + bit)
            count += bit_count(byte)
    return count - FIRST


@plain_step
def _find_extrema_with_plateaus(signal: np.ndarray, length: int, places: np.ndarray) -> int:
    """A flat top counts once, at its middle; a tie goes to the even sample, so that it leans neither way."""
    count, direction, since = FIRST, 0, 0
    for i in range(length - 1):
        here, after = get(signal, i), get(signal, i + 1)
        step = int(after > here) - int(after < here)
        twice = since + i
        put(places, count, (twice + (twice >> 1 & 1)) >> 1)
        count += int(step * direction < 0)
        direction, since = (step, i + 1) if step else (direction, since)
    return count - FIRST


@plain_step
def sift(signal: np.ndarray, sifted: np.ndarray, length: int, count: int, places: np.ndarray, work: np.ndarray) -> None:
    """`sifted = signal - mean envelope`, for at least three extrema as `find_extrema` left them."""
    for block in range(0, count, _BLOCK):
        before, end = min(block, _MEMORY), min(block + _BLOCK, count)
        _mean_envelope(signal, length, places[FIRST + block - before : FIRST + min(end + _MEMORY, count)], work)
        start, stop = places[FIRST + block] if block else 0, places[FIRST + end] if end < count else length
        _subtract_mean(signal, sifted, start, stop, FIRST + before, FIRST + before + end - block - 1, work)


@plain_step
def _mean_envelope(signal: np.ndarray, length: int, extrema: np.ndarray, work: np.ndarray) -> None:
    """The cubics of twice that, as if the signal had only these extrema."""
    count, last = extrema.size, FIRST + extrema.size - 1
    times, values = work[TIME:], work[VALUE:]
    for i in range(count):
        put(times, FIRST + i, get(extrema, i))
    for i in range(count):
        put(values, FIRST + i, get(signal, get(extrema, i)))
    first_even, first_odd = _mirror(times, values, FIRST, 1, count, 0, signal[0])
    ends = _mirror(times, values, last, -1, count, length - 1, signal[length - 1])
    last_even, last_odd = ends if last % 2 == 0 else ends[::-1]
    _curvatures(work, first_even, last_even, first_odd, last_odd)
    _summed_cubics(work, last + FIRST - 1)


@plain_step
def _mirror(
    times: np.ndarray, values: np.ndarray, outer: int, inward: int, count: int, edge: int, edge_value: float
) -> tuple[int, int]:
    """Add up to two knots an envelope past one end, as in "On Empirical Mode Decomposition and its Algorithms".

    Returns the outermost knot of the envelope that `outer` belongs to, and of the other.
    """
    second = outer + inward
    if (edge_value > values[second]) != (values[outer] > values[second]) or edge_value == values[second]:
        # The signal ends beyond the nearest extremum of the other kind, so its end counts as one.
        times[outer - inward], values[outer - inward] = edge, edge_value
        for k in range(3):
            _reflect(times, values, outer + k * inward, outer - (k + 2) * inward, edge)
        return outer - 4 * inward, outer - 3 * inward
    added = min(4, count - 1)
    for k in range(1, added + 1):
        _reflect(times, values, outer + k * inward, outer - k * inward, times[outer])
    if (times[outer - (added - 1) * inward] - edge) * inward <= 0:
        return outer - (added & ~1) * inward, outer - ((added - 1) | 1) * inward
    # Mirrored about the outer extremum the envelopes would not reach the end, so mirror about the end itself.
    for k in range(min(4, count)):
        _reflect(times, values, outer + k * inward, outer - ((k ^ 1) + 1) * inward, edge)
    return outer - 4 * inward, outer - (3 if count > 3 else 1) * inward


@plain_step
def _reflect(times: np.ndarray, values: np.ndarray, knot: int, image: int, axis: float) -> None:
    times[image], values[image] = 2 * axis - times[knot], values[knot]


@fused_step
def _curvatures(work: np.ndarray, first_even: int, last_even: int, first_odd: int, last_odd: int) -> None:
    """A sixth of the second derivative at every knot of two not-a-knot splines.

    Each step of an elimination waits for the last one's division, so a vector takes both splines in `LANES` stretches
    at once. All but one stretch start from a wrong row. They have forgotten it by the end of the overlap, which
    their neighbour writes last. The chords are worked out while it waits.
    """
    # The knots from FIRST on at which both splines have an ordinary row.
    shared = max(min(last_even - 6, last_odd - 7), 0) if first_even + first_odd == 1 else 0
    stride = max(shared - _MEMORY, 0) // (2 * LANES) * 2
    stop, splines = FIRST + shared - (LANES - 1) * stride, ((first_even, last_even), (first_odd, last_odd))
    for first, _ in splines:
        work[LINK + first + 2], work[REST + first + 2] = _end_row(work, first + 2, 2)
    link, rest = load_pairs(work, LINK + FIRST - 2, 0), load_pairs(work, REST + FIRST - 2, 0)
    width, _, slope = _chords(work, FIRST - 2, stride)
    for knot in range(FIRST, stop, 2):
        next_width, inverse, next_slope = _chords(work, knot, stride)
        link, rest = _eliminate(width, next_width, inverse, next_slope - slope, link, rest)
        store_pairs(work, LINK + knot, stride, link)
        store_pairs(work, REST + knot, stride, rest)
        width, slope = next_width, next_slope
    for first, last in splines:
        _turn_back(work, first + 2 + shared, last - 2)
    curve = load_pairs(work, CURVE + FIRST - 2 + shared, 0)
    for knot in range(stop - 4, 0, -2):
        curve = load_pairs(work, REST + knot, stride) - load_pairs(work, LINK + knot, stride) * curve
        store_pairs(work, CURVE + knot, stride, curve)
    for first, last in splines:
        _close_ends(work, first, last)


@fused_step
def _chords(work: np.ndarray, knot: int, stride: int) -> tuple[Any, Any, Any]:
    """From a pair of knots in each stretch to the next: the widths, their inverses and the slopes."""
    width = load_pairs(work, TIME + knot + 2, stride) - load_pairs(work, TIME + knot, stride)
    rise = load_pairs(work, VALUE + knot + 2, stride) - load_pairs(work, VALUE + knot, stride)
    inverse = 1 / width
    return width, inverse, rise * inverse


@fused_step
def _around(work: np.ndarray, knot: int, inward: int) -> tuple[float, float, float]:
    """The widths on the outer and the inner side of a knot, and the change of slope there."""
    before, after = work[TIME + knot] - work[TIME + knot - 2], work[TIME + knot + 2] - work[TIME + knot]
    here = work[VALUE + knot]
    bend = (work[VALUE + knot + 2] - here) / after - (here - work[VALUE + knot - 2]) / before
    return (before, after, bend) if inward > 0 else (after, before, bend)


@fused_step
def _end_row(work: np.ndarray, knot: int, inward: int) -> tuple[float, float]:
    """A link and a rest: the knot's curvature is `rest - link * (that of the next knot inwards)`."""
    outer, inner, bend = _around(work, knot, inward)
    pivot = outer + 2 * inner
    return (inner - outer) / pivot, bend * inner / (pivot * (outer + inner))


@fused_step
def _eliminate(outer: Any, inner: Any, inverse: Any, bend: Any, link: Any, rest: Any) -> tuple[Any, Any]:
    """A knot's link and rest from those of the one before, as numbers or as vectors. `inverse` is `1 / inner`."""
    next_link = inner / (2 * (outer + inner) - outer * link)
    return next_link, (bend - outer * rest) * inverse * next_link


@fused_step
def _turn_back(work: np.ndarray, done: int, end: int) -> None:
    """Eliminate one spline's rows from the knot after `done` to its end row, and substitute back to `done`."""
    if done == end:
        return
    links, rests, curves = work[LINK:], work[REST:], work[CURVE:]
    for knot in range(done + 2, end, 2):
        outer, inner, bend = _around(work, knot, 2)
        links[knot], rests[knot] = _eliminate(outer, inner, 1 / inner, bend, links[knot - 2], rests[knot - 2])
    link, rest = _end_row(work, end, -2)
    curves[end] = (rest - link * rests[end - 2]) / (1 - link * links[end - 2])
    for knot in range(end - 2, done - 1, -2):
        curves[knot] = rests[knot] - links[knot] * curves[knot + 2]


@fused_step
def _close_ends(work: np.ndarray, first: int, last: int) -> None:
    curves = work[CURVE:]
    if last - first == 4:
        # Three knots cannot be not-a-knot, and get a natural spline.
        outer, inner, bend = _around(work, first + 2, 2)
        curves[first], curves[first + 2], curves[last] = 0, bend / (2 * (outer + inner)), 0
        return
    for end, inward in ((first, 2), (last, -2)):
        outer, inner, _ = _around(work, end + inward, inward)
        curves[end] = curves[end + inward] + (curves[end + inward] - curves[end + 2 * inward]) * outer / inner


@fused_step
def _summed_cubics(work: np.ndarray, stop: int) -> None:
    """From each knot to the next: its own envelope's cubic plus the other's, moved to the same origin.

    The sum replaces each envelope's own terms. Column k gets the stretch from knot k + 1, which is read first.
    """
    cube, linear = _own_terms(work, 0)
    for k in range(0, stop - 1, LANES):
        next_cube, next_linear = _own_terms(work, k + LANES)
        shift, curve = load(work, TIME + k + 1) - load(work, TIME + k), load(work, CURVE + k)
        moved_curve = curve + shift * cube
        both = curve + moved_curve
        moved = load(work, VALUE + k) + shift * (linear + shift * (curve + both))
        store(work, CUBE + k, shifted(cube, next_cube) + cube)
        store(work, SQUARE + k, 3 * (load(work, CURVE + k + 1) + moved_curve))
        store(work, LINEAR + k, shifted(linear, next_linear) + linear + 3 * shift * both)
        store(work, CONSTANT + k, load(work, VALUE + k + 1) + moved)
        cube, linear = next_cube, next_linear


@fused_step
def _own_terms(work: np.ndarray, knot: int) -> tuple[Any, Any]:
    """The cubic and the linear term of an envelope from each of its knots to the next."""
    width = load(work, TIME + knot + 2) - load(work, TIME + knot)
    here, there = load(work, CURVE + knot), load(work, CURVE + knot + 2)
    inverse = 1 / width
    slope = (load(work, VALUE + knot + 2) - load(work, VALUE + knot)) * inverse
    return (there - here) * inverse, slope - width * (2 * here + there)


@fused_step
def _subtract_mean(
    signal: np.ndarray, sifted: np.ndarray, start: int, stop: int, first: int, last: int, work: np.ndarray
) -> None:
    """From sample `start` to `stop`, which hold the knots `first` to `last`, and perhaps mirrored ones.

    Each stretch is written as whole vectors, and the next overwrites the excess. All write at least `reach` samples,
    so that the inner loop mostly runs as often as last time, as predicted.
    """
    reach = min(3 * (stop - start) // (2 * (last - first + 1)), 64)
    ahead = min(stop - start, signal.size - stop)
    while work[TIME + first] > start:
        first -= 1
    while work[TIME + last + 1] < stop - 1:
        last += 1
    u, work[TIME + last + 1] = load(_RAMP, 0) + (start - work[TIME + first]), stop
    for k in range(first - 1, last):
        cubic = get(work, CUBE + k), get(work, SQUARE + k), get(work, LINEAR + k), get(work, CONSTANT + k)
        end = int(get(work, TIME + k + 2))
        # The next block is fetched while the processor has other work.
        prefetch(signal, start + ahead)
        _subtract_cubic(signal, sifted, start, u, cubic)
        at, until = start + LANES, max(end, start + reach)
        while at < until:
            u = u + LANES
            _subtract_cubic(signal, sifted, at, u, cubic)
            at += LANES
        start, u = end, load(_RAMP, 0)


@fused_step
def _subtract_cubic(signal: np.ndarray, sifted: np.ndarray, at: int, u: Any, cubic: tuple[float, ...]) -> None:
    store(sifted, at, load(signal, at) - 0.5 * (((u * cubic[0] + cubic[1]) * u + cubic[2]) * u + cubic[3]))
