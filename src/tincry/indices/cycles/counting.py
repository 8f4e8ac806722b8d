"""The cycle, the phase and the place in the cycle of each hit of one recording, from the best evidence that it has."""

import re
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pandas as pd

from tincry.core.columns import floats
from tincry.core.errors import InputError, suggest
from tincry.indices.cycles.fatigue import beat_at
from tincry.indices.cycles.sampling import Doubt, doubt_about
from tincry.indices.cycles.turns import Cycles, Readings, find_cycles, held_on_the_way, upright, without_strays
from tincry.indices.settings import IndexSettings

PHASES = ("loading", "hold", "unloading", "rest")
_LOADING, _HOLD, _UNLOADING, _REST = range(4)
NO_PHASE = -1
_COUNTER = re.compile(r"cycles?([ _]?(count|counter|number|no\.?))?", re.IGNORECASE)
# Two counts of the cycles agree within this share. The hits' own loads miss a curve by this share of their range.
_AGREE, _MISS = 0.1, 0.1
# A load that seems to turn less often than this is no sign of a fatigue test.
_FEWEST_TO_WARN = 5
_MOST_CYCLES = 1e12


class CountedBy(StrEnum):
    """The values of `counted_by`. Runs store them, so they stay as they are."""

    CURVE = "the load curve"
    HITS = "the load at the hits"
    FREQUENCY = "the frequency"
    COUNTER = "the counter"


class Count(NamedTuple):
    """A value for each hit: NaN or `NO_PHASE` where it is not known. `traced` needs a load that shows each cycle."""

    cycle: np.ndarray
    phase: np.ndarray
    position: np.ndarray
    cycles: int
    by: CountedBy
    traced: tuple[Readings, Cycles] | None = None


def counter_column(hits: pd.DataFrame, settings: IndexSettings) -> str | None:
    """The user's column of cycle numbers, if there is one."""
    if (name := settings.cycle_column) == "auto":
        numeric = hits.select_dtypes("number").columns
        named = (each for each in numeric if _COUNTER.fullmatch(str(each)))
        return next((each for each in named if _are_counts(hits, each)), None)
    if name not in hits:
        raise InputError(f"indices.cycle_column: the hits have no column {name!r}. {suggest(name, hits.columns)}")
    if not (pd.api.types.is_numeric_dtype(hits[name]) and _are_counts(hits, name)):
        raise InputError(f"indices.cycle_column: the column {name!r} must hold the cycles' numbers, from 0 or 1 up.")
    return name


def _are_counts(hits: pd.DataFrame, name: str) -> bool:
    numbers = floats(hits, name)
    return not ((numbers < 0) | (numbers > _MOST_CYCLES)).any()


def load_readings(hits: pd.DataFrame, curve: pd.DataFrame, column: str) -> Readings | None:
    """The curve, unless there is none or the hits' own loads show that it misses the swings. Both are in time order."""
    own, sampled = (_known_loads(each, column) for each in (hits, curve))
    at_hits = len(sampled[0]) < 2
    if not at_hits and len(own[0]):
        misses = np.abs(np.interp(own[0], *sampled) - own[1])
        at_hits = bool(np.median(misses) > _MISS * max(np.ptp(own[1]), np.ptp(sampled[1])))
    times, loads = own if at_hits else sampled
    return without_strays(upright(times, loads, at_hits)) if len(times) > 2 else None


def _known_loads(table: pd.DataFrame, column: str) -> tuple[np.ndarray, np.ndarray]:
    times, loads = floats(table, "time_s"), floats(table, column)
    if not (known := ~(np.isnan(times) | np.isnan(loads))).all():
        times, loads = times[known], loads[known]
    is_new = np.r_[True, times[1:] > times[:-1]][: len(times)]
    return (times, loads) if is_new.all() else (times[is_new], loads[is_new])


def count_cycles(
    times_s: np.ndarray, counter: np.ndarray, readings: Readings | None, events_s: np.ndarray, settings: IndexSettings
) -> Count | Doubt | None:
    """For hits at these rising times. `counter` is the user's number of each hit's cycle, or NaN."""
    by_load = _by_load(times_s, readings, events_s) if readings else None
    numbers = counter[~np.isnan(counter)]
    is_named = settings.cycle_column != "auto"
    if len(numbers) and (is_named or (np.ptp(numbers) >= 1 and (np.diff(numbers) >= 0).all())):
        by_counter = _by_counter(times_s, np.floor(counter), readings, settings.cycle_hz)
        if not isinstance(by_load, Count):
            return by_counter
        # A counter may step anywhere in the cycle, and start from 0.
        if (np.abs(by_load.cycle - by_counter.cycle) > 1).any() or is_named:
            return by_counter._replace(phase=by_load.phase, position=by_load.position)
        return by_load
    if not settings.cycle_hz:
        return by_load
    if isinstance(by_load, Count) and by_load.traced:
        period_s = np.median(np.diff(by_load.traced[1].start_s))
        if abs(period_s * settings.cycle_hz - 1) < _AGREE:
            return by_load
    return _by_frequency(times_s, readings, settings)


def _by_load(times_s: np.ndarray, readings: Readings, events_s: np.ndarray) -> Count | Doubt | None:
    cycles = find_cycles(readings)
    if (count := len(cycles.peaks)) < 2:
        return None
    if doubt := doubt_about(readings, cycles, events_s):
        return doubt if count >= _FEWEST_TO_WARN or doubt is Doubt.SLOW else None
    own = np.maximum(np.searchsorted(cycles.start_s, times_s) - 1, 0)
    start_s, hold_s, turn_s, end_s = (each[own] for each in cycles[:4])
    is_held = ((times_s >= hold_s) & (times_s <= turn_s) & (hold_s < turn_s)) | held_on_the_way(
        readings, cycles, times_s
    )
    phase = np.select(
        [times_s <= start_s, times_s > end_s, is_held, times_s > turn_s], [_REST, _REST, _HOLD, _UNLOADING], _LOADING
    )
    periods_s = np.diff(cycles.start_s)
    # The test may have ended within its last cycle.
    periods_s = np.r_[periods_s, max(periods_s[-1], cycles.end_s[-1] - cycles.start_s[-1])]
    is_read = (times_s >= readings.times_s[0]) & (times_s <= readings.times_s[-1])
    has_cycle, position = is_read & (times_s > start_s), (times_s - start_s) / periods_s[own]
    return Count(
        np.where(has_cycle, own + 1, np.nan),
        np.where(is_read, phase, NO_PHASE),
        np.where(has_cycle & (position <= 1), position, np.nan),
        count,
        CountedBy.HITS if readings.at_hits else CountedBy.CURVE,
        (readings, cycles),
    )


def _by_frequency(times_s: np.ndarray, readings: Readings | None, settings: IndexSettings) -> Count | None:
    curve_s = readings.times_s[[0, -1]] if readings and not readings.at_hits else np.zeros(2)
    start_s = curve_s[0] if settings.cycle_start_s == "auto" else settings.cycle_start_s
    # The test lasts as long as its curve, also if the last cycles are silent.
    passed, is_placed = beat_at(np.r_[times_s, curve_s[1]], settings.cycle_hz, start_s, readings)
    if (count := int(np.ceil(passed.max()))) < 1:
        return None
    is_cycling, passed, is_placed = times_s >= start_s, passed[:-1], is_placed[:-1]
    # With no load to go by, the place in the cycle counts from the start, and says nothing of the phase.
    position = np.where(is_cycling & (is_placed | ~is_placed.any()), passed % 1, np.nan)
    cycle = np.where(is_cycling, np.maximum(np.ceil(passed), 1), np.nan)
    return Count(cycle, _phase_of_a_sine(position, is_placed), position, count, CountedBy.FREQUENCY)


def _by_counter(times_s: np.ndarray, counter: np.ndarray, readings: Readings | None, frequency_hz: float) -> Count:
    known_s, numbers = times_s[known := ~np.isnan(counter)], counter[known]
    if not frequency_hz and np.ptp(known_s):
        # Over stretches that are long against one cycle, and by the median, which a pause does not move.
        marks = np.unique(np.linspace(0, len(numbers) - 1, 10).astype(int))
        frequency_hz = float(np.median(np.diff(numbers[marks]) / np.maximum(np.diff(known_s[marks]), 1e-9)))
    passed, is_placed = beat_at(times_s, frequency_hz, 0, readings if frequency_hz > 0 else None)
    position = np.where(is_placed, passed % 1, np.nan)
    return Count(counter, _phase_of_a_sine(position, is_placed), position, int(numbers.max()), CountedBy.COUNTER)


def _phase_of_a_sine(position: np.ndarray, is_placed: np.ndarray) -> np.ndarray:
    return np.select([is_placed & (position <= 0.5), is_placed & (position > 0.5)], [_LOADING, _UNLOADING], NO_PHASE)
