"""Stretches of a recording, served as waveforms."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tincry.data import Recording
from tincry.dsp.bandpass import bandpass, design_bandpass, settling_samples

CHUNK_SAMPLES = 2**21
# Slices nearer than this are fetched in one read, which costs less than opening the file again.
_BRIDGED_GAP = 2**15


@dataclass(frozen=True)
class Channel:
    """One channel of a recording, filtered if `band_hz` is given, and less its `baseline` when sliced."""

    recording: Recording
    number: int
    band_hz: tuple[float, ...] = ()
    baseline: float = 0.0

    def filtered(self, start: int, stop: int, state: np.ndarray | None) -> tuple[np.ndarray, np.ndarray | None]:
        """A chunk with its baseline, given the filter's state after the chunk before it."""
        chunk, sections = self.recording.read(self.number, start, stop), self._sections()
        return (chunk, None) if sections is None else bandpass(chunk, sections, state)

    def chunks(self, size: int = CHUNK_SAMPLES) -> Iterator[np.ndarray]:
        state = None
        for start in range(0, self.recording.n_samples, size):
            chunk, state = self.filtered(start, start + size, state)
            yield chunk

    def read(self, addresses: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
        """The slices that start at `addresses`. Each is filtered alone, so that it never depends on its batch."""
        sections = self._sections()
        starts = addresses if sections is None else np.maximum(addresses - settling_samples(sections), 0)
        slices = self._raw_slices(starts, addresses + lengths)
        if sections is not None:
            slices = [bandpass(raw, sections)[0][-length:] for raw, length in zip(slices, lengths, strict=True)]
        return [each - np.float32(self.baseline) for each in slices]

    def _raw_slices(self, starts: np.ndarray, stops: np.ndarray) -> list[np.ndarray]:
        apart = (np.diff(starts) < 0) | (starts[1:] - stops[:-1] > _BRIDGED_GAP)
        apart |= np.diff(starts // CHUNK_SAMPLES) != 0
        slices = []
        for rows in np.split(np.arange(len(starts)), np.flatnonzero(apart) + 1):
            first = int(starts[rows[0]])
            span = self.recording.read(self.number, first, int(stops[rows].max()))
            slices += [span[starts[row] - first : stops[row] - first] for row in rows]
        return slices

    def _sections(self) -> np.ndarray | None:
        if not self.band_hz:
            return None
        return design_bandpass(self.band_hz[0], self.band_hz[1], self.recording.rate_hz)
