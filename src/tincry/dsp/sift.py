"""One sift of the EMD: take off the mean of the two envelopes.

Maxima and minima alternate, so both envelopes' knots share one array, two places apart. Passes over the knots then
serve both envelopes with whole vectors, and their mean is one cubic between each extremum and the next.
"""

import numpy as np

from tincry.dsp.compiled import fused_step, plain_step
from tincry.dsp.vectors import LANES, get, lowest_bit, put, steps, subtract_cubic

# Signals carry this many spare samples, which vector stores may overrun.
PADDING = 80
# The first extremum's place among the knots, after those mirrored at the start.
FIRST = 4
# The rows of a workspace. The last four hold each stretch's cubic.
TIME, VALUE, WIDTH, SLOPE, LINK, CURVE, CUBIC = range(7)
_ROWS = CUBIC + 4


@plain_step
def new_workspace(length: int) -> tuple[np.ndarray, np.ndarray]:
    """The knots' sample numbers, and their rows of floats."""
    size = length + PADDING
    return np.empty(size, np.int32), np.empty((_ROWS, size))


@plain_step
def find_extrema(signal: np.ndarray, length: int, places: np.ndarray) -> int:
    """Write the extrema from `places[FIRST]` on, and count them. One bit a step avoids a branch a sample."""
    count, carry = FIRST, np.int64(signal[1] > signal[0])
    for start in range(0, length - 1, 64):
        rising, level = steps(signal, start)
        inside = -1 if length - 1 - start >= 64 else (1 << (length - 1 - start)) - 1
        if level & inside:
            return _find_extrema_with_plateaus(signal, length, places)
        turns = (rising ^ (rising << 1 | carry)) & inside
        carry = (rising >> 63) & 1
        while turns:
            put(places, count, start + lowest_bit(turns))
            count += 1
            turns &= turns - 1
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
    last = FIRST + count - 1
    times, values = work[TIME], work[VALUE]
    for knot in range(FIRST, last + 1):
        put(times, knot, get(places, knot))
        put(values, knot, get(signal, get(places, knot)))
    first_even, first_odd = _mirror(times, values, FIRST, 1, count, 0, signal[0])
    ends = _mirror(times, values, last, -1, count, length - 1, signal[length - 1])
    last_even, last_odd = ends if last % 2 == 0 else ends[::-1]
    _chords(work, last + FIRST - 1)
    _curvatures(work, first_even, last_even, first_odd, last_odd)
    _mean_cubics(work, last + FIRST - 2)
    _subtract_mean(signal, sifted, length, count, work)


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
def _chords(work: np.ndarray, stop: int) -> None:
    times, values, widths, slopes = work[TIME], work[VALUE], work[WIDTH], work[SLOPE]
    for knot in range(stop):
        width = get(times, knot + 2) - get(times, knot)
        put(widths, knot, width)
        put(slopes, knot, (get(values, knot + 2) - get(values, knot)) / width)


@fused_step
def _curvatures(work: np.ndarray, first_a: int, last_a: int, first_b: int, last_b: int) -> None:
    """A sixth of the second derivative at every knot of two not-a-knot splines.

    Each step of an elimination waits for the last one's division. Working on both systems from both ends gives
    the processor four independent chains.
    """
    rows = work[WIDTH], work[SLOPE], work[LINK], work[CURVE]
    up_a, down_a, up_b, down_b = first_a + 2, last_a - 2, first_b + 2, last_b - 2
    rounds = max(min(down_a - up_a, down_b - up_b) // 2 - 1, 0) // 2
    a, b = _end_row(rows, up_a, 2), _end_row(rows, up_b, 2)
    c, d = _end_row(rows, down_a, -2), _end_row(rows, down_b, -2)
    for k in range(2, 2 * rounds + 1, 2):
        a, b = _eliminate(rows, up_a + k, 2, a), _eliminate(rows, up_b + k, 2, b)
        c, d = _eliminate(rows, down_a - k, -2, c), _eliminate(rows, down_b - k, -2, d)
    p, r = _meet(rows, up_a + 2 * rounds, down_a - 2 * rounds, a, c)
    q, s = _meet(rows, up_b + 2 * rounds, down_b - 2 * rounds, b, d)
    for k in range(2 * rounds - 2, -1, -2):
        p, q = _substitute(rows, up_a + k, p), _substitute(rows, up_b + k, q)
        r, s = _substitute(rows, down_a - k, r), _substitute(rows, down_b - k, s)
    _close_ends(rows, first_a, last_a)
    _close_ends(rows, first_b, last_b)


Rows = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
# An eliminated row: this knot's curvature is `curve - link * (that of the next knot inwards)`.
Row = tuple[float, float]


@fused_step
def _around(rows: Rows, knot: int, inward: int) -> tuple[float, float, float]:
    """The widths on the outer and the inner side of a knot, and the change of slope there."""
    widths, slopes, _, _ = rows
    before, after = get(widths, knot - 2), get(widths, knot)
    bend = get(slopes, knot) - get(slopes, knot - 2)
    return (before, after, bend) if inward > 0 else (after, before, bend)


@fused_step
def _keep(rows: Rows, knot: int, link: float, curve: float) -> Row:
    put(rows[2], knot, link)
    put(rows[3], knot, curve)
    return link, curve


@fused_step
def _end_row(rows: Rows, knot: int, inward: int) -> Row:
    outer, inner, bend = _around(rows, knot, inward)
    pivot = outer + 2 * inner
    return _keep(rows, knot, (inner - outer) / pivot, bend * inner / (pivot * (outer + inner)))


@fused_step
def _eliminate(rows: Rows, knot: int, inward: int, previous: Row) -> Row:
    outer, inner, bend = _around(rows, knot, inward)
    inverse = 1 / (2 * (outer + inner) - outer * previous[0])
    return _keep(rows, knot, inner * inverse, (bend - outer * previous[1]) * inverse)


@fused_step
def _substitute(rows: Rows, knot: int, inner_curve: float) -> float:
    curve = get(rows[3], knot) - get(rows[2], knot) * inner_curve
    put(rows[3], knot, curve)
    return curve


@fused_step
def _meet(rows: Rows, up: int, down: int, rising: Row, falling: Row) -> tuple[float, float]:
    """Solve the rows between two chains, and give the curvatures where they had stopped."""
    if up == down:
        return 0.0, 0.0
    for knot in range(up + 2, down, 2):
        rising = _eliminate(rows, knot, 2, rising)
    curve = at_down = (falling[1] - falling[0] * rising[1]) / (1 - falling[0] * rising[0])
    put(rows[3], down, at_down)
    for knot in range(down - 2, up - 1, -2):
        curve = _substitute(rows, knot, curve)
    return curve, at_down


@fused_step
def _close_ends(rows: Rows, first: int, last: int) -> None:
    curves = rows[3]
    if last - first == 4:
        # Three knots cannot be not-a-knot, and get a natural spline.
        outer, inner, bend = _around(rows, first + 2, 2)
        curves[first], curves[first + 2], curves[last] = 0, bend / (2 * (outer + inner)), 0
        return
    for end, inward in ((first, 2), (last, -2)):
        outer, inner, _ = _around(rows, end + inward, inward)
        curves[end] = curves[end + inward] + (curves[end + inward] - curves[end + 2 * inward]) * outer / inner


@fused_step
def _mean_cubics(work: np.ndarray, stop: int) -> None:
    """From each knot to the next: half its own envelope's cubic, plus half the other's, moved to the same origin."""
    times, values, widths, slopes, curves = work[TIME], work[VALUE], work[WIDTH], work[SLOPE], work[CURVE]
    # The solver is done with two rows, which now take each envelope's own u³ and u terms.
    cubes, linears = work[LINK], slopes
    for knot in range(stop + 1):
        width, here, there = get(widths, knot), get(curves, knot), get(curves, knot + 2)
        put(cubes, knot, (there - here) / width)
        put(linears, knot, get(slopes, knot) - width * (2 * here + there))
    third, second, first, constant = work[CUBIC], work[CUBIC + 1], work[CUBIC + 2], work[CUBIC + 3]
    for knot in range(1, stop + 1):
        shift, cube = get(times, knot) - get(times, knot - 1), get(cubes, knot - 1)
        put(third, knot, 0.5 * (get(cubes, knot) + cube))
        put(second, knot, 1.5 * (get(curves, knot) + get(curves, knot - 1) + cube * shift))
    for knot in range(1, stop + 1):
        shift, cube = get(times, knot) - get(times, knot - 1), get(cubes, knot - 1)
        square, linear = 3 * get(curves, knot - 1), get(linears, knot - 1)
        moved = get(values, knot - 1) + shift * (linear + shift * (square + shift * cube))
        put(first, knot, 0.5 * (get(linears, knot) + linear + shift * (2 * square + 3 * shift * cube)))
        put(constant, knot, 0.5 * (get(values, knot) + moved))


@fused_step
def _subtract_mean(signal: np.ndarray, sifted: np.ndarray, length: int, count: int, work: np.ndarray) -> None:
    """Each stretch is written as whole vectors, and the next overwrites the excess.

    All write at least `reach` samples, so that the inner loop mostly runs as often as last time, as predicted.
    """
    times, third, second, first, constant = work[TIME], work[CUBIC], work[CUBIC + 1], work[CUBIC + 2], work[CUBIC + 3]
    reach = min(3 * length // (2 * count), 64)
    knot = FIRST - 1
    while times[knot] > 0:
        knot -= 1
    start, origin = 0, -times[knot]
    while True:
        end = int(get(times, knot + 1))
        is_last = end >= length - 1
        cubic = get(third, knot), get(second, knot), get(first, knot), get(constant, knot)
        stop = length if is_last else max(end, start + reach)
        while True:
            subtract_cubic(signal, sifted, start, origin, cubic)
            start, origin = start + LANES, origin + LANES
            if start >= stop:
                break
        if is_last:
            return
        knot, start, origin = knot + 1, end, 0.0
