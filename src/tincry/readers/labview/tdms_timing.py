"""When the samples of a TDMS channel were taken: by each segment's properties, or by a channel of times."""

import math
import os
from collections import defaultdict
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tincry.readers.daq import is_clock
from tincry.readers.labview.tdms_chunks import skip_repeated_metadata
from tincry.readers.tables.headings import NEWTONS, SECONDS, unit_in, words_of
from tincry.readers.text.timing import LONGEST_BARE_STEP_S, rate_from, runs_of_times

_KEYS = _MOMENT, _OFFSET, _STEP = "wf_start_time", "wf_start_offset", "wf_increment"
# Moments count from 1904. One in that year is no date, but a time since the start.
_YEAR_S = 366 * 86_400
# Many programs write moments to the microsecond.
_SAME_MOMENT_S = 2e-6


class Timing(NamedTuple):
    """Of the samples from `first` on. The rate is NaN where unknown."""

    first: int
    start_s: float
    rate_hz: float


def open_with_history(file: Any) -> Any:
    """A `TdmsFile` whose `history` has each channel's timing properties by segment. npTDMS keeps only the last."""
    from nptdms import TdmsFile

    class WithHistory(TdmsFile):
        def _read_file(self, reader: Any, *more: Any) -> None:
            self.history: dict[str, list[tuple[int, dict[str, Any]]]] = defaultdict(list)
            update = reader._update_object_properties

            def noting(properties: Any, *rest: Any) -> None:
                for path, pairs in (properties or {}).items():
                    if timing := {key: value for key, value in pairs if key in _KEYS}:
                        self.history[path].append((len(reader._segments), timing))
                update(properties, *rest)

            reader._update_object_properties = noting
            skip_repeated_metadata(reader)
            self.make_channels = partial(super()._read_file, reader, *more)
            self.make_channels()
            # From now on `read_on` lists the segments.
            reader.read_metadata = lambda **_: None

    return WithHistory(file, raw_timestamps=True, read_metadata_only=True, keep_open=True)


def read_on(tdms: Any, file: Any) -> None:
    """Add the segments that the file has gained, which npTDMS cannot. The last is read again, as it may have grown."""
    from nptdms.reader import _number_of_segment_values
    from nptdms.tdms_segment import SegmentIndexCache

    reader, segments = tdms._reader, tdms._reader._segments
    last, reader._file, reader._data_file_size = segments.pop(), file, file.seek(0, os.SEEK_END)
    for each in last.ordered_objects:
        reader.object_metadata[each.path].num_values -= _number_of_segment_values(each, last)
    position, cache, reader._segment_channel_offsets = last.position, SegmentIndexCache(), {}
    with suppress(EOFError):
        while True:
            before = segments[-1] if segments else None
            segment, properties = reader._read_segment_metadata(file, file.seek(position), cache, before, False)
            reader._update_object_metadata(segment)
            reader._update_object_properties(properties if position > last.position else None)
            segments.append(segment)
            position = segment.next_segment_pos
    tdms.make_channels()


def unit_of(channel: Any) -> str:
    return str(channel.properties.get("unit_string", channel.properties.get("NI_UnitDescription", "")))


def timings_of(tdms: Any, channels: list[tuple[Any, Any]]) -> list[list[Timing]]:
    """For each group and channel, on one clock that starts with the earliest of them."""
    moments = [each.get(_MOMENT) for own in tdms.history.values() for _, each in own]
    dated = [(each.seconds, each.second_fractions) for each in moments if getattr(each, "seconds", 0) > _YEAR_S]
    timings = [_by_properties(tdms, channel, min(dated, default=(0, 0))) for _, channel in channels]
    pairs = zip(channels, timings, strict=True)
    rates = {
        (group.name, len(each)): own[0].rate_hz if own[0].rate_hz != 1 else np.nan
        for (group, each), own in pairs
        if not _is_load(each)
    }
    clocks: dict[tuple[str, int], list[Timing] | None] = {}
    for at, (group, channel) in enumerate(channels):
        # LabVIEW writes a step of 1 for an array that has no timing, but a load may well be taken once a second.
        if timings[at][0].rate_hz == 1 or np.isnan(timings[at][0].rate_hz):
            if (key := (group.name, len(channel))) not in clocks:
                clocks[key] = _by_time_channel(group, len(channel))
            # One that is as long as a sensor of its group was taken with that.
            rate = rates.get(key, timings[at][0].rate_hz) if _is_load(channel) else np.nan
            timings[at] = clocks[key] or [each._replace(rate_hz=rate) for each in timings[at]]
    return timings


def _is_load(channel: Any) -> bool:
    return unit_in(unit_of(channel)) in NEWTONS


def _by_properties(tdms: Any, channel: Any, origin: tuple[int, int]) -> list[Timing]:
    """A new stretch wherever a segment states another start or step."""
    history, size = (
        tdms.history[channel.path],
        SECONDS.get(unit_in(str(channel.properties.get("wf_xunit_string", ""))), 1),
    )
    history = _without_doubled_offsets(history, float(size), origin)
    facts = {key: value for _, own in reversed(history) for key, value in own.items()}
    timings = {0: _timing(0, facts, float(size), origin)}
    if len(history) > 1:
        tdms._reader._build_index(channel.path)
        first_segment, ends = tdms._reader._segment_channel_offsets[channel.path]
        firsts, latest = np.r_[0, ends], timings[0]
        for segment, own in history:
            # Many programs state the same again with every segment.
            if all(type(value) is type(facts[key]) and value == facts[key] for key, value in own.items()):
                continue
            first = int(firsts[min(max(segment - first_segment, 0), len(ends))])
            before, facts = _timing(first, facts, float(size), origin), facts | own
            now = _timing(first, facts, float(size), origin)
            if first < len(channel) and _differ(before, now):
                if now.start_s == before.start_s and first:
                    now = now._replace(start_s=latest.start_s + (first - latest.first) / latest.rate_hz)
                timings[first] = latest = now
    return _without_jitter(list(timings.values()))


def _differ(one: Timing, other: Timing) -> bool:
    return any(a != b and not (math.isnan(a) and math.isnan(b)) for a, b in zip(one, other, strict=True))


def _without_doubled_offsets(
    history: list[tuple[int, dict[str, Any]]], size: float, origin: tuple[int, int]
) -> list[tuple[int, dict[str, Any]]]:
    """Where a program moves the date and the offset on alike, it has said one thing twice."""
    if len(history) < 2 or not all({_MOMENT, _OFFSET} <= own.keys() for _, own in history):
        return history
    moves = [
        np.diff([_timing(0, {key: own[key]}, size, origin).start_s for _, own in history]) for key in (_MOMENT, _OFFSET)
    ]
    if np.abs(moves[0] - moves[1]).max() > _SAME_MOMENT_S:
        return history
    return [(segment, own | {_OFFSET: history[0][1][_OFFSET]}) for segment, own in history]


def _timing(first: int, facts: dict[str, Any], size: float, origin: tuple[int, int]) -> Timing:
    step, moment = float(facts.get(_STEP, np.nan)) * size, facts.get(_MOMENT)
    offset = float(facts.get(_OFFSET, 0))
    start_s = size * offset if math.isfinite(offset) else 0.0
    if moment is not None and getattr(moment, "seconds", -1) >= 0:
        seconds, fractions = origin if moment.seconds > _YEAR_S else (0, 0)
        start_s += round(
            int(moment.seconds) - int(seconds) + (int(moment.second_fractions) - int(fractions)) / 2**64, 9
        )
    return Timing(first, start_s, rate_from(step, step * 1e-7) or np.nan)


def _without_jitter(timings: list[Timing]) -> list[Timing]:
    """Segments that follow each other are one stretch, also where the computer's clock stamped them unevenly."""
    firsts, starts, rates = np.array([*zip(*timings, strict=True)])
    lengths_s = np.diff(firsts) / rates[:-1]
    gaps = np.diff(starts) - lengths_s
    is_stamped = (gaps < -_SAME_MOMENT_S).any() and (np.abs(np.cumsum(gaps)) < lengths_s / 2).all()
    runs_on = (np.diff(rates) == 0) & (is_stamped | (np.abs(gaps) < np.maximum(_SAME_MOMENT_S, 0.5 / rates[1:])))
    return [each for each, is_joined in zip(timings, [False, *runs_on], strict=True) if not is_joined]


def _by_time_channel(group: Any, length: int) -> list[Timing] | None:
    for clock in (each for each in group.channels() if len(each) == length > 2 and is_clock(each.name)):

        def read(start: int, stop: int, clock: Any = clock) -> np.ndarray:
            values = clock[start:stop]
            if not hasattr(values, "second_fractions"):
                return np.asarray(values, float)
            return (values.seconds - clock[:1].seconds[0]) + values.second_fractions / 2.0**64

        if clock.dtype.kind not in "iufMV" or not (runs := runs_of_times(read, length, _resolution(clock))):
            continue
        firsts, starts, step, doubt = runs
        named = (SECONDS[each] for each in (unit_in(unit_of(clock)), *words_of(clock.name)[::-1]) if each in SECONDS)
        size = float(next(named, clock.dtype.kind in "MV" or step < LONGEST_BARE_STEP_S))
        if rate := rate_from(step * size, doubt * size):
            return [Timing(int(first), start * size, rate) for first, start in zip(firsts, starts, strict=True)]
    return None


def _resolution(clock: Any) -> float:
    """Of the last time. Single precision is coarse in a long test."""
    if clock.dtype.kind == "f":
        return 2 * float(np.spacing(np.abs(clock[len(clock) - 1])))
    return 0.0 if clock.dtype.kind in "iu" else 1e-6
