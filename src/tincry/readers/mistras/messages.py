"""One pass over the messages of a Mistras .DTA file, which notes where the samples lie."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from tincry.readers.format import damaged, faults_of
from tincry.readers.growing import checksum_until
from tincry.readers.mistras.setup import TICKS_PER_S, Recorder, Setup, framed, ticks_at

HIT, PULSE, CONTINUATION, PRODUCT, SETUP, DATE, START, WAVEFORM = 1, 10, 8, 41, 42, 99, 128, 173
TIME_DRIVEN = (2, 3)
COMMENT, CLEAR_CLOCK, TIME_MARK = 7, 11, 211
# Preamplifier, threshold and gain.
LEVELS = (20, 22, 23)
# The ID and a date; the set-up follows as ordinary messages.
CONTINUATION_HEAD_BYTES = 9
WAVEFORM_HEAD_BYTES = 10
_LONGEST_MESSAGE_BYTES, _BLOCK_BYTES = 2**16 + 1, 2**22
# Where a waveform lies and how it was recorded, with NaN for what the set-up does not say.
_RECORD = np.dtype(
    [(name, np.int64) for name in ("part", "ticks", "channel", "address", "n_samples")]
    + [(name, float) for name in (*Recorder._fields, "gain_db")]
    + [("pulser", bool)]
)


def _ends_of_messages(block: bytes) -> Iterator[int]:
    """Of those that are whole. Each follows its 16-bit length."""
    end, size, before = 0, len(block), 0
    while end + 2 < size:
        length = block[end] + 256 * block[end + 1]
        if block[end + 2] == CONTINUATION:
            length = min(length, CONTINUATION_HEAD_BYTES)
        end += 2 + length
        # No message is empty: zeros are what a crash leaves at the end of a file.
        if not length or end > size:
            return
        yield end
        if length == before and (run := _run_of(length).match(block, end)):
            yield from range(end + 2 + length, run.end() + 1, 2 + length)
            end = run.end()
        before = length


@lru_cache(maxsize=64)
def _run_of(length: int) -> re.Pattern[bytes]:
    """Messages of one length often come by the thousand, and are then passed in one step."""
    return re.compile(
        rb"(?s)(?:\x%02x\x%02x[^\x%02x].{%d}){1,1000}" % (*length.to_bytes(2, "little"), CONTINUATION, length - 1)
    )


def first_messages(path: Path, count: int) -> list[bytes]:
    with path.open("rb") as file:
        block = file.read(count * _LONGEST_MESSAGE_BYTES)
    return [block[start + 2 : end] for start, end in pairwise([0, *islice(_ends_of_messages(block), count)])]


def text_of(message: bytes) -> str:
    text = message[4:] if message[0] == PRODUCT else message[1:]
    return " ".join("".join(each if each.isprintable() else " " for each in text.decode("latin-1")).split())


def _setup_parts(message: bytes) -> list[bytes]:
    """Those of the whole set-up, or a change during the test, which follows a time mark or stands alone."""
    if message[:2] == bytes([SETUP, 0]):
        return list(framed(message, 4))
    parts = framed(message, 7) if message[0] == TIME_MARK else [message]
    return [part for part in parts if len(part) > 2 and part[0] in LEVELS]


@dataclass(frozen=True)
class _Messages:
    """Some of those in `data`, which begins at `position` in its file. Each starts with its kind."""

    data: np.ndarray
    position: int
    starts: np.ndarray
    lengths: np.ndarray

    def __getitem__(self, chosen: slice | np.ndarray) -> "_Messages":
        return _Messages(self.data, self.position, self.starts[chosen], self.lengths[chosen])

    def are(self, *kinds: int, byte: int = 0) -> np.ndarray:
        return np.logical_or.reduce(self.data[self.starts + byte] == np.array(kinds, np.uint8)[:, None])

    def heads(self, length: int) -> np.ndarray:
        """A row of bytes for each."""
        return sliding_window_view(self.data, length)[self.starts]

    def by_length(self) -> Iterator[tuple[int, np.ndarray]]:
        """Each length in the order of its first message, and which have it."""
        return ((length, self.lengths == length) for length in pd.unique(self.lengths))


@dataclass
class _Stretch:
    """Messages under one set-up in one section. They are piled by length and decoded by column."""

    part: int
    setup: Setup
    section: int
    hits: dict[int, list[np.ndarray]] = field(default_factory=lambda: defaultdict(list))
    hit_numbers: dict[int, list[np.ndarray]] = field(default_factory=lambda: defaultdict(list))
    time_driven: dict[int, list[np.ndarray]] = field(default_factory=lambda: defaultdict(list))
    waveforms: list[np.ndarray] = field(default_factory=list)

    def pile(self, messages: _Messages, hits_before: int) -> int:
        """Gives the number of hits among them."""
        hits = messages[messages.are(HIT, PULSE)]
        for length, chosen in hits.by_length():
            self.hits[length].append(hits[chosen].heads(length))
            self.hit_numbers[length].append(hits_before + np.flatnonzero(chosen))
        if self.setup.inputs_by_time:
            timed = messages[messages.are(*TIME_DRIVEN)]
            for length, chosen in timed.by_length():
                self.time_driven[length].append(timed[chosen].heads(length))
        waveforms = messages[messages.are(WAVEFORM) & (messages.lengths > WAVEFORM_HEAD_BYTES + 1)]
        if len((waveforms := waveforms[waveforms.are(HIT, PULSE, byte=1)]).starts):
            self.waveforms.append(self._records(waveforms))
        return len(hits.starts)

    def _records(self, waveforms: _Messages) -> np.ndarray:
        heads = waveforms.heads(WAVEFORM_HEAD_BYTES)
        records = np.empty(len(heads), _RECORD)
        records["part"], records["pulser"] = self.part, heads[:, 1] == PULSE
        records["ticks"], records["channel"] = ticks_at(heads, 2), heads[:, 8]
        records["address"] = waveforms.position + waveforms.starts + WAVEFORM_HEAD_BYTES
        records["n_samples"] = (waveforms.lengths - WAVEFORM_HEAD_BYTES) // 2
        otherwise = self.setup.recorders.get(0, (np.nan, np.nan, 10))
        for channel in np.unique(heads[:, 8]).tolist():
            settings = *self.setup.recorders.get(channel, otherwise), self.setup.gain_db(channel)
            records[[*Recorder._fields, "gain_db"]][heads[:, 8] == channel] = settings
        return records


class _Place(NamedTuple):
    """How far a file has been read, the kind of the message before, a checksum of both ends, and its size then."""

    end: int = 0
    before: int = 0
    checksum: int = 0
    size: int = 0


@dataclass
class Scan:
    """What the parts of one test hold, since it was last cleared."""

    setup: Setup = field(default_factory=Setup)
    texts: dict[int, str] = field(default_factory=dict)
    hit_count: int = 0
    _starts: int = 0
    _places: dict[Path, _Place] = field(default_factory=dict)
    _stretches: list[_Stretch] = field(default_factory=list)

    def read_on(self, paths: tuple[Path, ...]) -> None:
        """From where the last call ended. Only the last of its parts can have grown."""
        known = tuple(self._places)
        if paths[: len(known)] != known or any(each.stat().st_size != self._places[each].size for each in known[:-1]):
            raise damaged(paths[0], "its earlier parts have changed")
        for path in paths[max(len(known) - 1, 0) :]:
            self._add(path)

    def _add(self, path: Path) -> None:
        size, (end, before, checksum, _) = path.stat().st_size, self._places.setdefault(path, _Place())
        self._new_stretch()
        with faults_of(path, IndexError, struct.error), path.open("rb") as file:
            if checksum_until(file, end) != checksum:
                raise damaged(path, "it was written anew")
            while True:
                file.seek(end)
                block = file.read(min(_BLOCK_BYTES, size - end))
                if not len(ends := np.fromiter(_ends_of_messages(block), np.int64)):
                    break
                lengths = np.diff(ends, prepend=0) - 2
                messages = _Messages(np.frombuffer(block, np.uint8), end, ends - lengths, lengths)
                self._take(messages, before)
                end, before = end + int(ends[-1]), block[messages.starts[-1]]
            self._places[path] = _Place(end, before, checksum_until(file, end), size)
        if self.setup.features is None:
            raise damaged(path, "it has no set-up")

    @property
    def cut_files(self) -> list[Path]:
        return [path for path, place in self._places.items() if place.end < place.size]

    def clear(self) -> None:
        """Of its hits, inputs and waveforms."""
        self._stretches = []

    def _take(self, messages: _Messages, before: int) -> None:
        """The many that hold data are piled together, up to each that opens a new stretch."""
        data, starts, first = messages.data, messages.starts, 0
        for at in np.flatnonzero(~messages.are(HIT, PULSE, WAVEFORM, *TIME_DRIVEN)).tolist():
            message = data[starts[at] : starts[at] + messages.lengths[at]].tobytes()
            if self._opens_stretch(message, (data[starts[at - 1]] if at else before) == CLEAR_CLOCK):
                self.hit_count += self._stretches[-1].pile(messages[first:at], self.hit_count)
                self._new_stretch()
                first = at
        self.hit_count += self._stretches[-1].pile(messages[first:], self.hit_count)

    def _opens_stretch(self, message: bytes, is_cleared: bool) -> bool:
        """Takes note of what the message says."""
        kind = message[0]
        if changes := _setup_parts(message):
            self.setup = deepcopy(self.setup)
            self.setup.update(changes)
            return True
        # After a pause the clock runs on, and so does the test.
        if kind == START and (is_cleared or not any(message[1:7]) or not self._starts):
            self._starts += 1
            return True
        if kind in (PRODUCT, COMMENT, DATE):
            self.texts.setdefault(kind, text_of(message))
        elif kind == CONTINUATION:
            self._starts = max(self._starts, 1)
        return False

    def _new_stretch(self) -> None:
        self._stretches.append(_Stretch(len(self._places) - 1, self.setup, max(self._starts - 1, 0)))

    def hits(self) -> pd.DataFrame:
        """Hits in the file's order, timed in `ticks`, without those too short for the set-up."""
        tables = []
        for stretch in self._stretches:
            for length, pile in stretch.hits.items():
                rows = np.concatenate(pile)
                if columns := stretch.setup.hit_columns(rows):
                    keys = {"section": stretch.section, "record": np.concatenate(stretch.hit_numbers[length])}
                    tables.append(pd.DataFrame(keys | {"pulser": rows[:, 0] == PULSE} | columns))
        if len(tables) > 1:
            return pd.concat(tables).sort_values("record", ignore_index=True)
        return tables[0] if tables else pd.DataFrame()

    def parametrics(self) -> pd.DataFrame:
        tables = []
        for stretch in self._stretches:
            for pile in stretch.time_driven.values():
                rows = np.concatenate(pile)
                if inputs := stretch.setup.input_columns(rows, 7, stretch.setup.inputs_by_time):
                    keys = {"section": stretch.section, "time_s": ticks_at(rows, 1) / TICKS_PER_S}
                    tables.append(pd.DataFrame(keys | inputs))
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()

    def waveforms(self) -> np.ndarray:
        """A record for each. Its `part` counts the files in the order in which they were added."""
        return np.concatenate([np.empty(0, _RECORD), *(each for own in self._stretches for each in own.waveforms)])
