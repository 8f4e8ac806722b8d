"""Where a load turns: its peaks and lows, and the holds and rests at them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import median_filter

from tincry.dsp.compiled import kernel, plain_step

# A cycle rises and falls by a share of its own height, by a smaller one of the whole range, and by more than noise can.
_OWN_SWING, _LEAST_SWING, _NOISE_SWING = 0.1, 0.02, 9
# Readings that scatter by more of the range than this are not noisy, but far apart.
_MOST_NOISE, _FEWEST_FOR_NOISE = 0.03, 50
_MOST_STRAYS = 0.1
# A fall by less than half, this many times as fast as the load then returns, is a slip in the grips or a crack. The
# hits on either side of one make it look slower than it was.
_SLIP_SPEED, _SLIP_SPEED_AT_HITS = 5, 2
# The load stands still where it moves at less than this share of its ramp's speed, within a share of the ramp's end.
_STILL, _NEAR_END = 0.125, 0.15
# The crest of a sine stands still for an eighth of a ramp's time. A hold lasts longer, or has sharp corners.
_LONG_HOLD, _SHORT_HOLD, _SLOWING, _SHARP = 0.25, 0.03, 0.5, 0.75
_FEW_CYCLES = 10
# A test's only fall is the specimen yielding, if it stays above this share of a peak that is hardly passed again.
_YIELDED = 0.75


class Readings(NamedTuple):
    """A load at rising times. If it is known only `at_hits`, nothing is known of it while the specimen is silent."""

    times_s: np.ndarray
    loads: np.ndarray
    at_hits: bool = False


class Cycles(NamedTuple):
    """A value for each cycle. The load leaves its rest at `start_s`, is held from `hold_s` to `turn_s`, and has fallen
    at `end_s`. The last cycle may never unload.

    `extremes` are the places in the readings of the first low, the first peak, the next low, and so on.
    """

    start_s: np.ndarray
    hold_s: np.ndarray
    turn_s: np.ndarray
    end_s: np.ndarray
    unloads: np.ndarray
    extremes: np.ndarray

    @property
    def peaks(self) -> np.ndarray:
        return self.extremes[1::2]


def upright(times_s: ArrayLike, loads: ArrayLike, at_hits: bool = False) -> Readings:
    """Compression counts by its magnitude. A reversed load keeps its sign, even if it pushes a little harder."""
    values = np.array(loads, float)
    is_compression = -np.quantile(values, 0.01, method="lower") > 1.1 * np.quantile(values, 0.99, method="higher")
    return Readings(np.array(times_s, float), -values if is_compression else values, at_hits)


def without_strays(readings: Readings) -> Readings:
    """A stray reading lies further from its neighbours than they do from each other, and than the load could move."""
    times, loads, at_hits = readings
    smooth = median_filter(loads, 5, mode="mirror")
    # In place: for millions of readings, a fresh array costs more than the arithmetic.
    np.abs(misses := loads - smooth, out=misses)
    if not (is_stray := misses > _LEAST_SWING * np.ptp(smooth)).any():
        return readings
    np.abs(steps := np.ediff1d(loads, to_end=loads[-1] - loads[-2]), out=steps)
    steps *= 3
    is_stray &= misses > median_filter(steps, 15, mode="mirror")
    if not is_stray.any():
        return readings
    travel = np.abs(np.diff(smooth[_swinging(Readings(times, smooth, at_hits))])).sum()
    nearest_s = np.minimum(np.diff(times, prepend=-np.inf), np.diff(times, append=np.inf))
    is_stray &= misses > 4 * travel / np.ptp(times) * nearest_s
    return readings if is_stray.mean() > _MOST_STRAYS else Readings(times[~is_stray], loads[~is_stray], at_hits)


def find_cycles(readings: Readings) -> Cycles:
    extremes = _without_slips(readings, _swinging(readings))
    if not (count := len(extremes) // 2):
        none = np.empty(0)
        return Cycles(none, none, none, none, none.astype(bool), extremes)
    arrives_s, leaves_s = _stays(readings, extremes, _durations(readings, extremes))
    unloads = np.arange(count) < (len(extremes) - 1) // 2
    ends_s = np.r_[arrives_s[2::2], leaves_s[-1]][:count]
    return Cycles(leaves_s[::2][:count], arrives_s[1::2], leaves_s[1::2], ends_s, unloads, extremes)


def held_on_the_way(readings: Readings, cycles: Cycles, times_s: np.ndarray) -> np.ndarray:
    """Whether at these times the load is held between a low and a peak, as in a loading by steps."""
    ramps_s = _durations(readings, cycles.extremes)
    is_held = _steps(readings.times_s, readings.loads, cycles.extremes, ramps_s, _noise(readings.loads))
    return is_held[np.searchsorted(readings.times_s, times_s, "right") - 1]


def _swinging(readings: Readings) -> np.ndarray:
    loads = readings.loads
    # The hits may all come at high loads, so their least load is not the test's.
    base = min(loads.min(), 0.0) if readings.at_hits else loads.min()
    span, noise = loads.max() - base, _noise(loads)
    least = max(_LEAST_SWING * span, _NOISE_SWING * noise if noise < _MOST_NOISE * span else 0)
    begins_loaded = bool(readings.at_hits and loads[0] - base > _OWN_SWING * span)
    return _extremes(loads, base, least, begins_loaded) if span else np.zeros(1, np.int64)


def _noise(loads: np.ndarray) -> float:
    """The standard deviation, from fourth differences, in which a smooth load leaves next to nothing."""
    if len(sizes := _fourth_differences(loads)) < _FEWEST_FOR_NOISE - 4:
        return 0.0
    return float(np.median(sizes, overwrite_input=True) / 0.6745 / np.sqrt(70))


@kernel
def _fourth_differences(loads: np.ndarray) -> np.ndarray:
    """Their sizes, in one pass and one array. Hits that come together share one reading, so repeats are skipped."""
    sizes, count = np.empty(loads.size), 0
    last = first = second = third = np.nan
    for load in loads:
        if load != last:
            step = load - last
            bend = step - first
            twist = bend - second
            sizes[count] = abs(twist - third)
            last, first, second, third, count = load, step, bend, twist, count + 1
    return sizes[4:count]


@kernel
def _extremes(loads: np.ndarray, base: float, least: float, is_rising: bool) -> np.ndarray:
    """Lows and peaks in turn. SciPy's prominences take a time that grows with the square of a row of equal peaks."""
    found = np.zeros(loads.size + 1, np.int64)
    count, best = int(is_rising), 0
    for place in range(1, loads.size):
        way = 1.0 if count % 2 else -1.0
        back = way * (loads[best] - loads[place])
        if back < 0:
            best = place
        elif back >= max(least, _OWN_SWING * (max(loads[best], loads[place]) - base)):
            found[count], best = best, place
            count += 1
    found[count] = best
    return found[: count + 1]


def _without_slips(readings: Readings, extremes: np.ndarray) -> np.ndarray:
    times, loads, at_hits = readings
    peaks = extremes[1::2]
    if len(peaks) < 2:
        return extremes.copy()
    dips = extremes[2::2][: len(peaks) - 1].copy()
    tops = np.minimum(loads[peaks[:-1]], loads[peaks[1:]])
    fall_s, rise_s = (_ramp_times(times, loads, dips, each.copy(), tops) for each in (peaks[:-1], peaks[1:]))
    is_quick = (_SLIP_SPEED_AT_HITS if at_hits else _SLIP_SPEED) * fall_s < rise_s
    is_low = ~(is_quick & (loads[dips] > loads[peaks[:-1]] / 2))
    if is_low.sum() == 1:
        firsts, seconds = loads[peaks[:-1]], loads[peaks[1:]]
        is_low &= (loads[dips] < _YIELDED * firsts) | (seconds > (1 + _OWN_SWING) * firsts)
    # Of the peaks that only slips part, the highest stands.
    cycle, firsts = np.r_[0, np.cumsum(is_low)], np.flatnonzero(np.r_[True, is_low])
    highest = np.flatnonzero(loads[peaks] == np.maximum.reduceat(loads[peaks], firsts)[cycle])
    highest = highest[np.diff(cycle[highest], prepend=-1) > 0]
    return np.r_[np.c_[np.r_[extremes[0], dips[is_low]], peaks[highest]].ravel(), extremes[2 * len(peaks) :]]


@kernel
def _ramp_times(
    times: np.ndarray, loads: np.ndarray, lows: np.ndarray, peaks: np.ndarray, tops: np.ndarray
) -> np.ndarray:
    """From each low to its top, forwards or backwards, at the speed of the middle half, which leaves out any hold."""
    taken = np.zeros(lows.size)
    for ramp in range(lows.size):
        place, low = lows[ramp], loads[lows[ramp]]
        step = 1 if peaks[ramp] > place else -1
        for share in (0.25, 0.75):
            level = low + share * (tops[ramp] - low)
            if level > low:
                while loads[place] < level:
                    place += step
                past = (loads[place] - level) / (loads[place] - loads[place - step])
                taken[ramp] = times[place] - past * (times[place] - times[place - step]) - taken[ramp]
        taken[ramp] = 2 * abs(taken[ramp])
    return taken


def _stays(readings: Readings, extremes: np.ndarray, ramps_s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """When the load arrives at each extreme, and when it leaves. The two are equal where it only turns."""
    times, loads, at_hits = readings
    arrives, leaves = _corners(times, loads, extremes, _STILL / ramps_s)
    slows, speeds_up = _corners(times, loads, extremes, _SLOWING / ramps_s)
    stay_s, ramp_s = times[leaves] - times[arrives], np.minimum(np.r_[np.inf, ramps_s], np.r_[ramps_s, np.inf])
    is_sharp = (stay_s >= _SHARP * (times[speeds_up] - times[slows])) & (stay_s > _SHORT_HOLD * ramp_s)
    # Two like readings may lie on either side of a crest. They are a hold only in a list of the load's corners.
    lists_corners = not at_hits and (len(extremes) < 2 * _FEW_CYCLES or not is_even(times))
    stays = (is_sharp | (stay_s > _LONG_HOLD * ramp_s)) & (leaves - arrives >= (1 if lists_corners else 2))
    turns_s = (times[arrives] + times[leaves]) / 2
    if at_hits:
        # A lone hit at an extreme belongs to the ramp whose hits are nearer.
        before, after = times[np.maximum(arrives - 1, 0)], times[np.minimum(leaves + 1, len(times) - 1)]
        further = np.where(turns_s - before > after - turns_s, before, after)
        turns_s = np.where(arrives == leaves, (turns_s + further) / 2, turns_s)
    turns_s[0], turns_s[-1] = np.nextafter(times[0], -np.inf) if at_hits else times[leaves[0]], times[-1]
    return np.where(stays, times[arrives], turns_s), np.where(stays, times[leaves], turns_s)


def is_even(times_s: np.ndarray) -> bool:
    steps_s = np.diff(times_s)
    return bool(np.ptp(steps_s) < steps_s.mean() / 2)


def _durations(readings: Readings, extremes: np.ndarray) -> np.ndarray:
    """Of each ramp from one extreme to the next, in seconds. One that no reading shows lasts for ever."""
    rises = np.arange(len(extremes) - 1) % 2 == 0
    lows, peaks = np.where(rises, extremes[:-1], extremes[1:]), np.where(rises, extremes[1:], extremes[:-1])
    ramps_s = _ramp_times(readings.times_s, readings.loads, lows, peaks, readings.loads[peaks])
    return np.where(ramps_s > 0, ramps_s, np.inf)


@kernel
def _corners(
    times: np.ndarray, loads: np.ndarray, extremes: np.ndarray, speeds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each extreme, the readings at which the load slows to its ramp's speed, and passes the next one's."""
    arrives, leaves = np.zeros(extremes.size, np.int64), np.zeros(extremes.size, np.int64)
    leaves[-1] = loads.size - 1
    for ramp in range(speeds.size):
        first, last = extremes[ramp], extremes[ramp + 1]
        leaves[ramp] = _corner(times, loads, first, last, speeds[ramp])
        arrives[ramp + 1] = _corner(times, loads, last, first, speeds[ramp])
    return arrives, leaves


@plain_step
def _corner(times: np.ndarray, loads: np.ndarray, extreme: int, other: int, speed: float) -> int:
    """Where a line of this speed, in ramps a second, touches the load. Noise and relaxation hardly move that."""
    corner, best = extreme, 0.0
    for place in range(min(extreme, other), max(extreme, other) + 1):
        moved = (loads[place] - loads[extreme]) / (loads[other] - loads[extreme])
        lead = speed * abs(times[place] - times[extreme]) - moved
        if moved < _NEAR_END and lead > best:
            corner, best = place, lead
    return corner


@kernel
def _steps(times: np.ndarray, loads: np.ndarray, extremes: np.ndarray, ramps_s: np.ndarray, noise: float) -> np.ndarray:
    """For each reading, whether the load is held part of the way up or down, from there to the next reading."""
    is_held = np.zeros(loads.size, np.bool_)
    for ramp in range(ramps_s.size):
        first, last = extremes[ramp], extremes[ramp + 1]
        height = loads[last] - loads[first]
        # Noise alone sets a ramp back for as long as the ramp takes to cross it.
        least_s = ramps_s[ramp] * (_SHORT_HOLD + _NOISE_SWING * noise / abs(height))
        # The load is held from where it is furthest ahead of a slow line to where it has fallen furthest behind.
        start, stop, most, least = first, first, 0.0, 0.0
        for place in range(first, last + 1):
            moved = (loads[place] - loads[first]) / height
            lead = moved - _STILL * (times[place] - times[first]) / ramps_s[ramp]
            if lead > most:
                level = (loads[start] - loads[first]) / height
                if times[stop] - times[start] > least_s and _NEAR_END < level < 1 - _NEAR_END:
                    for held in range(start, stop):
                        is_held[held] = True
                start, stop, most, least = place, place, lead, lead
            elif lead < least:
                stop, least = place, lead
    return is_held
