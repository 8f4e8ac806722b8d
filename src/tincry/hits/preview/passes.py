"""Passes through one channel of a stream. Each goes a chunk at a time, and may be looked at on its way."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from threading import Lock

import numpy as np

from tincry.core.data import Recording, SignalStore
from tincry.dsp.detect import DetectorState, open_hit
from tincry.hits.preview.extremes import Extremes
from tincry.hits.settings import DetectSettings
from tincry.hits.streams.detection import detect_until
from tincry.hits.streams.envelope import Envelope
from tincry.hits.streams.levels import context, levelled, scan
from tincry.hits.streams.slices import CHUNK_SAMPLES, Channel

# 32 MB, however long the stream is.
_MOST_BINS = 2**22
_LEAST_BIN = 16
_REMEMBERED_READS = 4
# A look at one place begins this early, to meet the hit that is under way there.
_RUN_UP = 2**17


@dataclass(frozen=True, eq=False)
class _Remembering:
    """The passes read the same samples in turn, and text or a compressed file is slow to read."""

    store: SignalStore
    reads: deque[tuple["_Remembering", int, np.ndarray]]

    def read(self, column: int, start: int, stop: int) -> np.ndarray:
        for reader, first, samples in self.reads.copy():
            if reader is self and first <= start and stop <= first + len(samples):
                return samples[start - first : stop - first]
        self.reads.append((self, start, samples := self.store.read(column, start, stop)))
        return samples


class Track:
    """One channel on one clock: its stretches in their order, with gaps between them."""

    def __init__(self, stretches: Sequence[Recording], number: int) -> None:
        reads: deque[tuple[_Remembering, int, np.ndarray]] = deque(maxlen=_REMEMBERED_READS)
        self.stretches = [replace(each, store=_Remembering(each.store, reads)) for each in stretches]
        self.number, self.n_samples = number, sum(each.n_samples for each in stretches)
        self._starts_s = np.array([each.start_s for each in stretches])
        self._ends_s = self._starts_s + [each.n_samples / each.rate_hz for each in stretches]
        self._before = np.cumsum([0, *(each.n_samples for each in stretches)])

    @property
    def span_s(self) -> tuple[float, float]:
        return self._starts_s.min(), self._ends_s.max()

    def pieces(self, start_s: float, stop_s: float) -> Iterator[tuple[int, int, int]]:
        """Each stretch between these times, by its position, with its samples from just before to just after them."""
        for at in np.flatnonzero((self._starts_s <= stop_s) & (self._ends_s > start_s)).tolist():
            own = self.stretches[at]
            start, stop = ((each - own.start_s) * own.rate_hz for each in (start_s, stop_s))
            yield at, int(np.clip(start, 0, own.n_samples - 1)), int(min(np.ceil(stop) + 1, own.n_samples))

    def seconds(self, at: int, samples: np.ndarray) -> np.ndarray:
        return self.stretches[at].start_s + samples / self.stretches[at].rate_hz

    def place_of(self, done: int) -> tuple[int, int]:
        """The stretch, and the sample in it, that comes after so many of the track."""
        at = int(np.searchsorted(self._before, done, "right")) - 1
        return at, done - int(self._before[at])

    def time_of(self, done: int) -> float:
        """Infinite after the last sample."""
        if done >= self.n_samples:
            return np.inf
        at, sample = self.place_of(done)
        return float(self.seconds(at, np.array(sample)))


class Pass:
    """`done` counts the samples of the track that it has been through."""

    def __init__(self, track: Track, settings: DetectSettings, chunk_samples: int = CHUNK_SAMPLES) -> None:
        self.track, self.settings, self.done = track, settings, 0
        self._chunk_samples, self._lock = chunk_samples, Lock()
        self._levels: dict[int, tuple[Channel, float]] = {}

    def levels(self, at: int) -> tuple[Channel, float]:
        """As `channels_of` gives them, but only for a stretch that is looked at, as there may be thousands."""
        leading, stretches = at if self.settings.floating else 0, self.track.stretches
        if leading not in self._levels:
            channel = Channel(stretches[leading], self.track.number, self.settings.bandpass_hz)
            self._levels[leading] = levelled(channel, self.settings)
        channel, threshold = self._levels[leading]
        return replace(channel, recording=stretches[at]), threshold

    def step(self) -> None:
        with self._lock:
            if self.done < self.track.n_samples:
                at, start = self.track.place_of(self.done)
                stop = min(start + self._chunk_samples, self.track.stretches[at].n_samples)
                self._go_through(at, start, stop)
                self.done += stop - start

    def _go_through(self, at: int, start: int, stop: int) -> None:
        raise NotImplementedError


class Outline(Pass):
    """The extremes of the signal as the detector sees it: filtered, and about its baseline."""

    def __init__(self, track: Track, settings: DetectSettings, chunk_samples: int = CHUNK_SAMPLES) -> None:
        self.bin_width = max(-(-track.n_samples // _MOST_BINS), _LEAST_BIN)
        super().__init__(track, settings, max(chunk_samples // self.bin_width, 1) * self.bin_width)
        self.extremes = [Extremes(each.n_samples, self.bin_width) for each in track.stretches]

    def samples(self, at: int, start: int, stop: int) -> np.ndarray:
        return self.levels(at)[0].read(np.array([start]), np.array([stop - start]))[0]

    def _go_through(self, at: int, start: int, stop: int) -> None:
        self.extremes[at].put(start, self.samples(at, start, stop))


class Detection(Pass):
    """The hits that a run finds, and the course of its threshold."""

    def __init__(self, track: Track, settings: DetectSettings, chunk_samples: int = CHUNK_SAMPLES) -> None:
        super().__init__(track, settings, chunk_samples)
        # Every hit that begins before this time is known.
        self.settled_s = -np.inf
        self._hits, self._thresholds = [np.empty((0, 2))], {-1: np.empty((0, 2))}

    @property
    def hits(self) -> np.ndarray:
        """The times of each one's first and last crossing."""
        return np.concatenate(self._hits.copy())

    @property
    def thresholds(self) -> np.ndarray:
        """Rows of a time, and the highest threshold in volts from then to the next."""
        return np.concatenate(list(self._thresholds.copy().values()))

    def _go_through(self, at: int, start: int, stop: int) -> None:
        channel, threshold = self.levels(at)
        if start == 0:
            self._envelope, self._part = Envelope(channel), {"state": np.array(DetectorState())}
        before = self._part
        self._part = detect_until(channel, threshold, self.settings, before["state"], before.get("filter_state"), stop)
        self._envelope.add(self._part)
        course = self._envelope.table()[["time_s", "threshold_v"]].to_numpy()
        self._thresholds[at] = course[course[:, 1] > 0]
        ended, unended = self._timed(at, self._part)
        is_last = stop == channel.recording.n_samples
        self._hits.append(np.r_[ended, unended] if is_last else ended)
        self.settled_s = self.track.time_of(self.done + stop - start) if is_last or not len(unended) else unended[0, 0]

    def hits_near(self, at: int, start: int, stop: int) -> np.ndarray:
        """Up to `stop`, without waiting for the pass. They can differ from its own only if the run-up has no pause."""
        (channel, threshold), first = self.levels(at), max(start - _RUN_UP, 0)
        state, filter_state = np.array(DetectorState(first)), channel.settled_at(context(channel, first, stop)[0])
        part = detect_until(channel, threshold, self.settings, state, filter_state, stop)
        return np.concatenate(self._timed(at, part))

    def thresholds_at(self, at: int, samples: np.ndarray) -> np.ndarray:
        """At rising samples that lie close together, without waiting for the pass."""
        (channel, threshold), start, stop = self.levels(at), int(samples[0]), int(samples[-1]) + 1
        filter_state = channel.settled_at(context(channel, start, stop)[0])
        return scan(channel, threshold, self.settings, start, stop, filter_state).threshold_at(samples)

    def _timed(self, at: int, part: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The hits that have ended, and the one that has not."""
        unended = open_hit(DetectorState(*part["state"].tolist()))
        return self.track.seconds(at, part["hits"][:, :2]), self.track.seconds(at, unended[:, :2])
