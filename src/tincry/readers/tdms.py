"""NI's TDMS files, through npTDMS."""

import logging
import re
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from tincry.data import Dataset
from tincry.errors import InputError
from tincry.readers.daq import DaqChannel, from_channels
from tincry.readers.format import Folder, Format, Request, faults_of, to_volts
from tincry.readers.headings import SECONDS, unit_in
from tincry.readers.stretches import Stretch
from tincry.readers.timing import rate_from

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


class _Index:
    """A file's segments, listed once. It stands in for the file, which is open only while it is read."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock, self._tdms = path, threading.Lock(), None
        self._file: BinaryIO

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    @contextmanager
    def opened(self) -> Iterator[Any]:
        from nptdms import TdmsFile
        from nptdms.log import log_manager

        # It would print its own notice of a file cut short.
        log_manager.set_level(logging.ERROR)
        with self._lock, faults_of(self._path, *_FAULTS), self._path.open("rb") as self._file:
            if self._tdms is None:
                self._tdms = TdmsFile.open(self, raw_timestamps=True)
            yield self._tdms


@lru_cache(maxsize=8)
def _index(path: Path, size: int, modified: int) -> _Index:
    return _Index(path)


@dataclass(frozen=True)
class _Channel:
    file: tuple[Path, int, int]
    group: str
    name: str

    def read(self, column: int, start: int, stop: int) -> np.ndarray:
        with _index(*self.file).opened() as tdms:
            samples = tdms[self.group][self.name].read_data(start, stop - start)
            if len(samples) != stop - start:
                raise ValueError("it holds fewer samples than it says")
        return to_volts(samples, 1, self.file[0], f"in {self.name!r}")


def _parts(path: Path, folder: Folder) -> tuple[Path, ...]:
    return path, *folder.named(path.name, ["_index"])


def _read(request: Request) -> Dataset:
    path = request.files[0]
    status = path.stat()
    file = path, status.st_size, status.st_mtime_ns
    with _index(*file).opened() as tdms:
        found = [(group, each) for group in tdms.groups() for each in group.channels() if len(each)]
        if sum(len(each) for _, each in found) > status.st_size:
            raise ValueError("it claims more samples than it has bytes")
        channels = [_described(file, group.name, each) for group, each in found if each.dtype.kind in "iuf"]
        is_cut = tdms.file_status.incomplete_final_segment
    if not channels:
        raise InputError(f"{path} has no channel with samples. Save it again.")
    # Groups may be sensors that ran at the same time, or records that were triggered one after another.
    starts = {(each.moment, each.stretch.start_s) for each in channels}
    if len(starts) == 1 and len({each.name for each in channels}) < len(channels):
        groups = [group.name for group, each in found if each.dtype.kind in "iuf"]
        if not any(re.search("(?i)event|hit|trig|burst|record|wave|shot|segment", group) for group in groups):
            channels = [
                replace(each, name=f"{group}/{each.name}") for group, each in zip(groups, channels, strict=True)
            ]
    return from_channels(request, FORMAT.name, channels, is_cut)


def _described(file: tuple[Path, int, int], group: str, channel: Any) -> DaqChannel:
    facts = channel.properties
    step, moment = float(facts.get("wf_increment", np.nan)), facts.get("wf_start_time")
    # LabVIEW writes a step of 1 for an array that has no timing.
    size = float(SECONDS.get(unit_in(str(facts.get("wf_xunit_string", ""))), 1))
    rate_hz = rate_from(step * size, step * size * 1e-7) if step * size != 1 else None
    start_s = size * float(np.nan_to_num(facts.get("wf_start_offset", 0), posinf=0, neginf=0))
    stretch = Stretch(_Channel(file, group, channel.name), 0, len(channel), rate_hz or np.nan, start_s=start_s)
    when = moment.as_datetime64("ns") if hasattr(moment, "as_datetime64") else None
    return DaqChannel(channel.name, str(facts.get("unit_string", "")), stretch, when)


FORMAT = Format("NI TDMS", (".tdms",), lambda path, head: head.startswith(b"TDSm"), _read, _parts)
