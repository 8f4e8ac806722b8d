"""One pass over the messages of a Mistras .DTA file, which steps over the samples."""

import struct
from array import array
from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from tincry.readers.format import damaged, faults_of
from tincry.readers.mistras.setup import TICKS_PER_S, Recorder, Setup, framed, ticks_at

HIT, PULSE, CONTINUATION, PRODUCT, SETUP, DATE, START, WAVEFORM = 1, 10, 8, 41, 42, 99, 128, 173
TIME_DRIVEN = (2, 3)
COMMENT, CLEAR_CLOCK, TIME_MARK = 7, 11, 211
# Preamplifier, threshold and gain.
LEVELS = (20, 22, 23)
# The ID and a date; the set-up follows as ordinary messages.
CONTINUATION_HEAD_BYTES = 9
WAVEFORM_HEAD_BYTES = 10


def messages(file: BinaryIO, size: int) -> Iterator[tuple[int, int, bytes]]:
    """Each whole message as its end, its length and its bytes; of a waveform, only the head."""
    end = 0
    while end + 2 < size:
        head = file.read(3)
        length = int.from_bytes(head[:2], "little")
        if len(head) == 3 and head[2] == CONTINUATION:
            length = min(length, CONTINUATION_HEAD_BYTES)
        end += 2 + length
        # No message is empty: zeros are what a crash leaves at the end of a file.
        if not length or end > size or len(head) < 3:
            return
        if head[2] == WAVEFORM:
            yield end, length, head[2:] + file.read(min(length, WAVEFORM_HEAD_BYTES) - 1)
            file.seek(end)
        else:
            yield end, length, head[2:] + file.read(length - 1)


def text_of(message: bytes) -> str:
    text = message[4:] if message[0] == PRODUCT else message[1:]
    return " ".join("".join(each if each.isprintable() else " " for each in text.decode("latin-1")).split())


def _setup_parts(message: bytes) -> list[bytes]:
    """Those of the whole set-up, or a change during the test, which follows a time mark or stands alone."""
    if message[:2] == bytes([SETUP, 0]):
        return list(framed(message, 4))
    parts = framed(message, 7) if message[0] == TIME_MARK else [message]
    return [part for part in parts if len(part) > 2 and part[0] in LEVELS]


@dataclass
class _Stretch:
    """Messages under one set-up in one section. They are piled by length and decoded by column."""

    path: Path
    setup: Setup
    section: int
    hits: dict[int, bytearray] = field(default_factory=lambda: defaultdict(bytearray))
    hit_numbers: dict[int, "array[int]"] = field(default_factory=lambda: defaultdict(lambda: array("q")))
    time_driven: dict[int, bytearray] = field(default_factory=lambda: defaultdict(bytearray))
    waveform_heads: bytearray = field(default_factory=bytearray)
    # The end and the length of each waveform message.
    waveform_places: "array[int]" = field(default_factory=lambda: array("q"))


@dataclass
class Scan:
    """What the parts of one test hold."""

    setup: Setup = field(default_factory=Setup)
    texts: dict[int, str] = field(default_factory=dict)
    cut_files: list[Path] = field(default_factory=list)
    hit_count: int = 0
    _starts: int = 0
    _stretches: list[_Stretch] = field(default_factory=list)

    def add(self, path: Path) -> None:
        size, end, before = path.stat().st_size, 0, 0
        stretch = self._new_stretch(path)
        with faults_of(path, IndexError, struct.error), path.open("rb") as file:
            for end, length, message in messages(file, size):
                kind, is_cleared, before = message[0], before == CLEAR_CLOCK, message[0]
                if kind in (HIT, PULSE):
                    stretch.hits[length] += message
                    stretch.hit_numbers[length].append(self.hit_count)
                    self.hit_count += 1
                elif kind in TIME_DRIVEN:
                    if stretch.setup.inputs_by_time:
                        stretch.time_driven[length] += message
                elif kind == WAVEFORM:
                    if length > WAVEFORM_HEAD_BYTES + 1 and message[1] in (HIT, PULSE):
                        stretch.waveform_heads += message
                        stretch.waveform_places.extend((end, length))
                elif changes := _setup_parts(message):
                    self.setup = deepcopy(self.setup)
                    self.setup.update(changes)
                    stretch = self._new_stretch(path)
                # After a pause the clock runs on, and so does the test.
                elif kind == START and (is_cleared or not any(message[1:7]) or not self._starts):
                    self._starts += 1
                    stretch = self._new_stretch(path)
                elif kind in (PRODUCT, COMMENT, DATE):
                    self.texts.setdefault(kind, text_of(message))
                elif kind == CONTINUATION:
                    self._starts = max(self._starts, 1)
        if self.setup.features is None:
            raise damaged(path, "it has no set-up")
        if end < size:
            self.cut_files.append(path)

    def _new_stretch(self, path: Path) -> _Stretch:
        self._stretches.append(_Stretch(path, self.setup, max(self._starts - 1, 0)))
        return self._stretches[-1]

    def hits(self) -> pd.DataFrame:
        """Hits in the file's order, timed in `ticks`, without those too short for the set-up."""
        tables = []
        for stretch in self._stretches:
            for length, pile in stretch.hits.items():
                rows = _rows(pile, length)
                if columns := stretch.setup.hit_columns(rows):
                    keys = {"section": stretch.section, "record": np.array(stretch.hit_numbers[length])}
                    tables.append(pd.DataFrame(keys | {"pulser": rows[:, 0] == PULSE} | columns))
        return pd.concat(tables).sort_values("record", ignore_index=True) if tables else pd.DataFrame()

    def parametrics(self) -> pd.DataFrame:
        tables = []
        for stretch in self._stretches:
            for length, pile in stretch.time_driven.items():
                rows = _rows(pile, length)
                if inputs := stretch.setup.input_columns(rows, 7, stretch.setup.inputs_by_time):
                    keys = {"section": stretch.section, "time_s": ticks_at(rows, 1) / TICKS_PER_S}
                    tables.append(pd.DataFrame(keys | inputs))
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()

    def waveforms(self) -> pd.DataFrame:
        """Where each waveform lies and how it was recorded, with NaN for what the set-up does not say."""
        tables = []
        for stretch in self._stretches:
            if not stretch.waveform_heads:
                continue
            heads = _rows(stretch.waveform_heads, WAVEFORM_HEAD_BYTES)
            ends, lengths = np.array(stretch.waveform_places).reshape(-1, 2).T
            channels, which = np.unique(heads[:, 8].astype(np.int64), return_inverse=True)
            recorders = stretch.setup.recorders
            otherwise = recorders.get(0, (np.nan, np.nan, 10))
            settings = [(*recorders.get(each, otherwise), stretch.setup.gain_db(each)) for each in channels]
            table = pd.DataFrame(np.array(settings, float)[which], columns=[*Recorder._fields, "gain_db"])
            tables.append(
                table.assign(
                    file=str(stretch.path),
                    ticks=ticks_at(heads, 2),
                    channel=channels[which],
                    pulser=heads[:, 1] == PULSE,
                    address=ends - lengths + WAVEFORM_HEAD_BYTES,
                    n_samples=(lengths - WAVEFORM_HEAD_BYTES) // 2,
                )
            )
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _rows(pile: bytearray, length: int) -> np.ndarray:
    return np.frombuffer(pile, np.uint8).reshape(-1, length)
