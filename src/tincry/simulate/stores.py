"""Signals made on demand: the records of hits, and streams."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from tincry.simulate.settings import MAX_SENSORS
from tincry.simulate.specimen import Draw, Event, Specimen, digitise, draw_peaks_v, scaled, volts

BLOCK_SAMPLES = 2**18
WAVELETS_A_MECHANISM = 64
# Second, event within the second, and sensor.
ADDRESS_SHAPE = (2**32, 2**20, MAX_SENSORS)


@dataclass(frozen=True)
class HitStore:
    """Each record holds its own event alone."""

    specimen: Specimen

    def read(self, addresses: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
        records = [np.empty(0, np.float32)] * len(addresses)
        # In the order of the addresses, the hits of one event follow each other and share the work.
        for row in np.argsort(addresses):
            second, index, column = map(int, np.unravel_index(addresses[row], ADDRESS_SHAPE))
            burst = _bursts(self.specimen, _events(self.specimen, second)[index])[column]
            records[row] = self.capture(burst, int(addresses[row]))[1][: lengths[row]]
        return records

    def capture(self, burst: np.ndarray, address: int) -> tuple[int | None, np.ndarray]:
        """The sample of the burst that first reaches the threshold, if any does, and the record around it."""
        acquisition = self.specimen.scenario.acquisition
        lead, length = acquisition.pretrigger_samples, acquisition.record_samples
        random = self.specimen.random(Draw.HIT_NOISE, address)
        signal = digitise(np.pad(burst, (lead, length)), acquisition, random, address % 9973)
        above = np.flatnonzero(np.abs(signal[lead : lead + len(burst)]) >= volts(acquisition.threshold_db))
        if not len(above):
            return None, signal[:0]
        return int(above[0]), signal[above[0] : above[0] + length].copy()


@dataclass(frozen=True)
class StreamStore:
    """A stream made in fixed blocks, so that a range is the same however it is read."""

    specimen: Specimen

    def read(self, column: int, start: int, stop: int) -> np.ndarray:
        signal = np.zeros(stop - start, np.float32)
        for block in range(start // BLOCK_SAMPLES, (stop - 1) // BLOCK_SAMPLES + 1):
            _add(signal, _block(self, block)[column], block * BLOCK_SAMPLES - start)
        return signal

    def make_block(self, block: int) -> np.ndarray:
        """Sensors by samples."""
        specimen, scenario = self.specimen, self.specimen.scenario
        start, rate_hz = block * BLOCK_SAMPLES, scenario.acquisition.rate_hz
        signals = np.zeros((len(scenario.sensors.positions_m), BLOCK_SAMPLES), np.float32)
        earliest, stop = max(start - scenario.burst_samples, 0), start + BLOCK_SAMPLES
        for second in range(math.floor(earliest / rate_hz), math.ceil(stop / rate_hz)):
            for event in _events(specimen, second):
                if earliest <= (first := specimen.first_sample(event)) < stop:
                    _add(signals, specimen.bursts(event), first - start)
        for origin in range(max(block - 1, 0), block + 1):
            self._add_micro_events(signals, origin, start)
        for column, signal in enumerate(signals):
            signal[:] = digitise(signal, scenario.acquisition, specimen.random(Draw.STREAM_NOISE, block, column), start)
        return signals

    def _add_micro_events(self, signals: np.ndarray, block: int, start: int) -> None:
        """Add those that begin in `block` to signals that begin at the sample `start`."""
        scenario, random = self.specimen.scenario, self.specimen.random(Draw.MICRO_EVENTS, block)
        rate_hz = scenario.acquisition.rate_hz
        span_s = (block * BLOCK_SAMPLES / rate_hz, (block + 1) * BLOCK_SAMPLES / rate_hz)
        rates = [stage.micro_events_per_s for stage in scenario.stages.values()]
        times, _, kinds = self.specimen.occurrences(random, *span_s, rates)
        peaks = draw_peaks_v(random, scenario.micro_amplitudes, len(times)).astype(np.float32)
        wavelets = random.integers(WAVELETS_A_MECHANISM, size=len(times))
        offsets = (times * rate_hz).astype(np.int64) - start
        for row in np.flatnonzero(offsets > -scenario.burst_samples):
            _add(signals, peaks[row] * self._bank[kinds[row], wavelets[row]], int(offsets[row]))

    @cached_property
    def _bank(self) -> np.ndarray:
        """Bursts of 1 V for the dense emission, whose events are too many to propagate one by one."""
        specimen, random = self.specimen, self.specimen.random(Draw.MICRO_BANK)
        origins = [
            [specimen.origin(random, mechanism) for _ in range(WAVELETS_A_MECHANISM)]
            for mechanism in specimen.scenario.mechanisms.values()
        ]
        return np.array([[scaled(specimen.waves.bursts(*each), 1) for each in row] for row in origins])


def _add(target: np.ndarray, part: np.ndarray, offset: int) -> None:
    """Add along the last axis, as far as the two overlap."""
    start, stop = max(offset, 0), min(offset + part.shape[-1], target.shape[-1])
    if start < stop:
        target[..., start:stop] += part[..., start - offset : stop - offset]


@lru_cache(maxsize=4)
def _events(specimen: Specimen, second: int) -> list[Event]:
    return specimen.events(second)


@lru_cache(maxsize=4)
def _bursts(specimen: Specimen, event: Event) -> np.ndarray:
    return specimen.bursts(event)


@lru_cache(maxsize=8)
def _block(store: StreamStore, block: int) -> np.ndarray:
    return store.make_block(block)
