"""NI's TDMS files, through npTDMS."""

import logging
import re
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from tincry.core.data import Dataset
from tincry.core.errors import InputError
from tincry.readers.daq import DaqChannel, from_channels
from tincry.readers.format import Folder, Format, Request, damaged, faults_of, to_volts
from tincry.readers.growing import Done, checksum_until
from tincry.readers.labview.tdms_chunks import PlainChunks
from tincry.readers.labview.tdms_timing import Timing, open_with_history, read_on, timings_of, unit_of
from tincry.readers.stretches import Stretch
from tincry.readers.tables.headings import NEWTONS, unit_in

_FAULTS = (
    ValueError,
    KeyError,
    EOFError,
    TypeError,
    IndexError,
    ArithmeticError,
    MemoryError,
    RuntimeError,
    struct.error,
)
_RECORD_NAMES = "(?i)(event|hit|trig|burst|record|wave|shot|segment).*[0-9]"
_COMPARED, _MOST_ORIGINALS, _LEAST_PREVIEW_STEP = 256, 64, 8
_OVERLAP_S = 2e-6
_BUFFER_BYTES = 2**16


class _Index:
    """A file's segments, listed once. The file is open only while it is read."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._tdms: Any = None
        self._chunks = PlainChunks()

    @contextmanager
    def opened(self) -> Iterator[Any]:
        from nptdms.log import log_manager

        # It would print its own notice of a file cut short.
        log_manager.set_level(logging.ERROR)
        with self._lock, faults_of(self._path, *_FAULTS), self._path.open("rb", _BUFFER_BYTES) as file:
            if self._tdms is None:
                self._tdms = open_with_history(file)
            self._tdms._reader._file = file
            yield self._tdms

    def go_on_from(self, earlier: "_Index") -> None:
        """Take over the lists of the same file before it grew."""
        with self._lock, faults_of(self._path, *_FAULTS), self._path.open("rb", _BUFFER_BYTES) as file:
            tdms, chunks = earlier._tdms, earlier._chunks
            earlier._tdms, earlier._chunks = None, PlainChunks()
            chunks.forget_from(tdms._reader._segments[-1])
            read_on(tdms, file)
            self._tdms, self._chunks = tdms, chunks

    def samples(self, group: str, name: str, start: int, stop: int) -> np.ndarray:
        from nptdms.base_segment import RawChannelDataChunk

        with self.opened() as tdms:
            channel, reader = tdms[group][name], tdms._reader
            chunks = self._chunks.of(channel.path, reader._segments)
            if chunks and stop <= chunks.edges[-1]:
                samples = channel._scale_data(RawChannelDataChunk.channel_data(chunks.read(reader._file, start, stop)))
            else:
                samples = channel.read_data(start, stop - start)
            if len(samples) != stop - start:
                raise ValueError("it holds fewer samples than it says")
        return samples


@lru_cache(maxsize=8)
def _index(path: Path, size: int, modified: int) -> _Index:
    return _Index(path)


@dataclass(frozen=True)
class _Channel:
    file: tuple[Path, int, int]
    group: str
    name: str

    def read(self, column: int, start: int, stop: int) -> np.ndarray:
        samples = _index(*self.file).samples(self.group, self.name, start, stop)
        return to_volts(samples, 1, self.file[0], f"in {self.name!r}")


def _parts(path: Path, folder: Folder) -> tuple[Path, ...]:
    return path, *folder.named(path.name, ["_index"])


def _file_now(path: Path) -> tuple[Path, int, int]:
    status = path.stat()
    return path, status.st_size, status.st_mtime_ns


class _Growing:
    """A `Tail`. It keeps the list of all segments."""

    def __init__(self) -> None:
        self._index: _Index | None = None
        self._end = self._checksum = 0

    def read(self, request: Request) -> Dataset:
        index = _index(*(file := _file_now(path := request.files[0])))
        with path.open("rb") as opened:
            if checksum_until(opened, self._end) != self._checksum:
                raise damaged(path, "it was written anew")
            if self._index and self._index is not index:
                index.go_on_from(self._index)
            dataset = _read(request, file)
            with index.opened() as tdms:
                self._index, self._end = index, tdms._reader._segments[-1].position
            self._checksum = checksum_until(opened, self._end)
        return dataset

    def forget(self, done: Done) -> None:
        pass


def _read(request: Request, file: tuple[Path, int, int] | None = None) -> Dataset:
    path, size, _ = file = file or _file_now(request.files[0])
    with _index(*file).opened() as tdms:
        found = [(group, each) for group in tdms.groups() for each in group.channels() if len(each)]
        if sum(len(each) for _, each in found) > size:
            raise ValueError("it claims more samples than it has bytes")
        numeric = [(group, each) for group, each in found if each.dtype.kind in "iuf"]
        unscaled = [each for group, each in numeric if _lacks_its_scale(tdms, group, each)]
        timings, is_cut = timings_of(tdms, numeric), tdms.file_status.incomplete_final_segment
        previews = _previews(numeric, timings)
        channels, groups = [], []
        for (group, each), own in zip(numeric, timings, strict=True):
            unit = "preview" if each.path in previews else "" if each in unscaled else unit_of(each)
            store = _Channel(file, group.name, each.name)
            for timing, stop in zip(own, [*(later.first for later in own[1:]), len(each)], strict=True):
                stretch = Stretch(store, 0, stop - timing.first, timing.rate_hz, 1, timing.start_s, timing.first)
                channels.append(DaqChannel(each.name, unit, stretch))
                groups.append(group.name)
    if not channels:
        raise InputError(f"{path} has no channel with samples. Save it again.")
    if _are_sensors(channels, groups):
        channels = [replace(each, name=f"{group}/{each.name}") for group, each in zip(groups, channels, strict=True)]
    dataset = from_channels(request, FORMAT.name, channels, is_cut)
    names = ", ".join(dict.fromkeys(each.name for each in unscaled))
    note = f"{request.shown()} has no scale that tincry can apply to {names}, so their samples are counts, not volts."
    return replace(dataset, warnings=(*dataset.warnings, *[note] * bool(unscaled)))


def _lacks_its_scale(tdms: Any, group: Any, channel: Any) -> bool:
    """npTDMS hands on the raw values of a scale that it does not know. Whole numbers are no volts either."""
    from nptdms.scaling import get_scaling

    facts = {**tdms.properties, **group.properties, **channel.properties}
    has_scale = facts.get("NI_Scaling_Status") != "scaled" and any(key.endswith("_Scale_Type") for key in facts)
    is_counts = channel.dtype.kind != "f" and unit_in(unit_of(channel)) in ("v", "volt", "volts")
    return (has_scale or is_counts) and not get_scaling(channel.properties, group.properties, tdms.properties)


def _previews(channels: list[tuple[Any, Any]], timings: list[list[Timing]]) -> set[str]:
    """The paths of the thinned copies that LabVIEW adds for its charts: named so, or slower than their original."""
    rates = {each.path: own[0].rate_hz for (_, each), own in zip(channels, timings, strict=True)}
    top = np.nan_to_num(list(rates.values())).max(initial=0)
    fastest, previews = [each for _, each in channels if rates[each.path] == top][:_MOST_ORIGINALS], set()
    for group, each in channels:
        if not rates[each.path] < top:
            continue
        step, start = round(top / rates[each.path]), each[:_COMPARED]
        is_named = re.search("(?i)decimat|preview", " ".join([group.name, each.name, *each.properties]))
        is_copy = (_is_thinned(own, each.name, start, step) for own in fastest)
        if unit_in(unit_of(each)) not in NEWTONS and (is_named or (1 < step < 1000 and any(is_copy))):
            previews.add(each.path)
    return previews


def _is_thinned(original: Any, name: str, start: np.ndarray, step: int) -> bool:
    """By every so many samples or by their means. Two cards may name channels alike, but seldom differ this much."""
    if len(blocks := original[: len(start) * step]) < len(start) * step:
        return False
    blocks = blocks.reshape(-1, step)
    is_equal = (
        np.allclose(each, start, 1e-4, 1e-4 * np.abs(start).max()) for each in (blocks[:, 0], blocks.mean(axis=1))
    )
    return (original.name == name and step >= _LEAST_PREVIEW_STEP) or (np.ptp(start) > 0 and any(is_equal))


def _are_sensors(channels: list[DaqChannel], groups: list[str]) -> bool:
    """Groups may be sensors that ran at the same time, or records that were triggered one after another."""
    parts = sorted(
        (each.name, each.stretch.start_s, group, at)
        for at, (each, group) in enumerate(zip(channels, groups, strict=True))
    )
    for (name, start_s, group, at), (later_name, later_s, later_group, _) in pairwise(parts):
        end_s = start_s + np.nan_to_num(channels[at].stretch.n_samples / channels[at].stretch.rate_hz, nan=np.inf)
        if name == later_name and group != later_group and later_s < end_s - _OVERLAP_S:
            return not any(re.search(_RECORD_NAMES, each) for each in groups)
    return False


FORMAT = Format("NI TDMS", (".tdms",), lambda path, head: head.startswith(b"TDSm"), _read, _parts, tail=_Growing)
