"""Channels that lie side by side in their file, read and sorted once for all the work of a step.

Each channel is cut, measured and given its features apart, and would take all the file's bytes each time.
"""

from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Protocol, runtime_checkable

import numpy as np

from tincry.core.data import Recording, SignalStore

# Of all channels together. A block is sorted within the processor's cache, and the most blocks hold a step and a half.
_BLOCK_SAMPLES, _MOST_BLOCKS = 2**18, 192


@runtime_checkable
class SideBySide(SignalStore, Protocol):
    def read_all(self, start: int, stop: int) -> np.ndarray:
        """Channels x samples, as a `SignalStore` gives each."""


@dataclass(frozen=True)
class _Blocks:
    store: SideBySide
    length: int
    n_samples: int
    _kept: dict[int, np.ndarray] = field(default_factory=dict)
    # Threads ask for the same blocks at the same time.
    _lock: Lock = field(default_factory=Lock)

    def read(self, column: int, start: int, stop: int) -> np.ndarray:
        firsts = range(start - start % self.length, stop, self.length)
        return np.concatenate([self._part(column, each, max(each, start), stop) for each in firsts])

    def _part(self, column: int, first: int, start: int, stop: int) -> np.ndarray:
        end = min(first + self.length, self.n_samples)
        with self._lock:
            if first not in self._kept and len(self._kept) < _MOST_BLOCKS:
                self._kept[first] = self.store.read_all(first, end)
        if first in self._kept:
            return self._kept[first][column, start - first : stop - first]
        return self.store.read(column, start, min(stop, end))


def read_once(recording: Recording) -> Recording:
    if len(recording.channels) == 1 or not isinstance(recording.store, SideBySide):
        return recording
    length = max(_BLOCK_SAMPLES // len(recording.channels), 1)
    return replace(recording, store=_Blocks(recording.store, length, recording.n_samples))
