"""Stretches of a recording, served as waveforms."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tincry.core.data import Recording
from tincry.dsp.bandpass import bandpass, design_bandpass, settling_samples
from tincry.dsp.baseline import REACH_BLOCKS, without_baseline
from tincry.dsp.floating import frame_length
from tincry.dsp.noise import FIRST_FRAMES

CHUNK_SAMPLES = 2**21
# Slices nearer than this are fetched in one read, which costs less than opening the file again.
_BRIDGED_GAP = 2**15


@dataclass(frozen=True)
class Channel:
    """One channel of a recording, filtered if `band_hz` is given, and less its baseline when sliced.

    With a `block` length the baseline floats, and else it is the constant `baseline`. Where a burst comes too soon for
    that, the `lead` of quiet samples before it is mirrored, so that the channel begins before its sample 0.
    """

    recording: Recording
    number: int
    band_hz: tuple[float, ...] = ()
    baseline: float = 0.0
    block: int = 0
    lead: int = 0
    # One triggered record, and no stream.
    is_capture: bool = False

    @property
    def earliest(self) -> int:
        return -FIRST_FRAMES * frame_length(self.block) if self.lead else 0

    @property
    def settling(self) -> int:
        """The samples that the filter needs before a slice."""
        return 0 if (sections := self._sections()) is None else settling_samples(sections)

    def filtered(
        self, start: int, stop: int, state: np.ndarray | None, next_start: int | None = None
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """A chunk with its baseline. The filter's `state` is that at `start`, and comes back as at `next_start`."""
        chunk, sections = self._raw(start, stop), self._sections()
        if sections is None:
            return chunk, None
        head, tail = np.split(chunk, [len(chunk) if next_start is None else next_start - start])
        if len(head):
            head, state = bandpass(head, sections, state)
        return np.r_[head, bandpass(tail, sections, state)[0]] if len(tail) else head, state

    def settled_at(self, start: int) -> np.ndarray | None:
        """The filter's state there, from the samples just before."""
        if not self.band_hz:
            return None
        return self.filtered(max(start - self.settling, self.earliest), start, None)[1]

    def chunks(self, size: int = CHUNK_SAMPLES) -> Iterator[np.ndarray]:
        state = None
        for start in range(0, self.recording.n_samples, size):
            chunk, state = self.filtered(start, start + size, state)
            yield chunk

    def read(self, addresses: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
        """The slices that start at `addresses`. Each is filtered alone, so that it never depends on its batch."""
        sections, starts, stops = self._sections(), addresses, addresses + lengths
        if self.block:
            starts = np.maximum((starts // self.block - REACH_BLOCKS) * self.block, self.earliest)
            stops = (stops // self.block + REACH_BLOCKS + 1) * self.block
        early = starts if sections is None else np.maximum(starts - self.settling, self.earliest)
        slices = self._raw_slices(early, stops)
        if sections is not None:
            slices = [bandpass(raw, sections)[0][cut:] for raw, cut in zip(slices, starts - early, strict=True)]
        if not self.block:
            return [each - np.float32(self.baseline) for each in slices]
        spans = zip(slices, (addresses - starts).tolist(), lengths.tolist(), strict=True)
        return [without_baseline(each, self.block, into, into + length) for each, into, length in spans]

    def _raw(self, start: int, stop: int) -> np.ndarray:
        samples = np.require(self.recording.read(self.number, start, stop), requirements=["C", "W"])
        if start >= 0:
            return samples
        return np.r_[
            np.pad(self.recording.read(self.number, 0, self.lead), (-start, 0), "symmetric")[: min(stop, 0) - start],
            samples,
        ]

    def _raw_slices(self, starts: np.ndarray, stops: np.ndarray) -> list[np.ndarray]:
        apart = (np.diff(starts) < 0) | (starts[1:] - stops[:-1] > _BRIDGED_GAP)
        apart |= np.diff(starts // CHUNK_SAMPLES) != 0
        slices = []
        for rows in np.split(np.arange(len(starts)), np.flatnonzero(apart) + 1):
            first = int(starts[rows[0]])
            span = self._raw(first, int(stops[rows].max()))
            slices += [span[starts[row] - first : stops[row] - first] for row in rows]
        return slices

    def _sections(self) -> np.ndarray | None:
        if not self.band_hz:
            return None
        return design_bandpass(self.band_hz[0], self.band_hz[1], self.recording.rate_hz)
