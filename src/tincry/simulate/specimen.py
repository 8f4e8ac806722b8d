"""The events of one seeded test. Every draw has its own key, so nothing depends on what was drawn before."""

import math
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tincry.simulate.settings import Acquisition, Amplitudes, Mechanism, Scenario
from tincry.simulate.waves import Propagation

REFERENCE_V = 1e-6


class Draw(IntEnum):
    EVENTS = 0
    HIT_NOISE = 1
    STREAM_NOISE = 2
    MICRO_EVENTS = 3
    MICRO_BANK = 4
    MOUNTING = 5


class Origin(NamedTuple):
    """Where and how an event starts."""

    x_m: float
    y_m: float
    rise_time_s: float
    # Negative below the mid-plane.
    flexural_share: float


class Event(NamedTuple):
    time_s: float
    stage: str
    mechanism: str
    peak_v: float
    origin: Origin


class Specimen:
    """A scenario with a seed."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self.scenario = scenario
        self.seed = seed

    @cached_property
    def waves(self) -> Propagation:
        return Propagation(self.scenario, self.random(Draw.MOUNTING))

    def random(self, draw: Draw, *key: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(draw, *key)))

    def events(self, second: int) -> list[Event]:
        """The events that start within this second of the test, in order."""
        scenario, random = self.scenario, self.random(Draw.EVENTS, second)
        rates = [stage.events_per_s for stage in scenario.stages.values()]
        stop_s = min(second + 1, scenario.duration_s - scenario.burst_s)
        times, stages, kinds = self.occurrences(random, second, stop_s, rates)
        peaks = draw_peaks_v(random, scenario.amplitudes, len(times))
        labels, mechanisms = list(scenario.stages), list(scenario.mechanisms.items())
        return [
            Event(time, labels[stage], mechanisms[kind][0], peak, self.origin(random, mechanisms[kind][1]))
            for time, stage, kind, peak in zip(times, stages, kinds, peaks, strict=True)
        ]

    def occurrences(
        self, random: np.random.Generator, start_s: float, stop_s: float, rates: list[float]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Times, stage numbers and mechanism numbers of a Poisson process with a rate for each stage."""
        scenario = self.scenario
        edges = np.clip(scenario.stage_edges_s, start_s, stop_s)
        spans = np.diff(edges)
        stages = np.repeat(np.arange(len(rates)), random.poisson(spans * rates))
        times = np.sort(edges[stages] + spans[stages] * random.random(len(stages)))
        mixes = [[stage.mix.get(name, 0) for name in scenario.mechanisms] for stage in scenario.stages.values()]
        limits = np.cumsum(mixes, axis=1)[stages]
        kinds = (random.random((len(stages), 1)) * limits[:, -1:] >= limits).sum(axis=1)
        return times, stages, kinds

    def origin(self, random: np.random.Generator, mechanism: Mechanism) -> Origin:
        scenario, stretch = self.scenario, self.scenario.source_x
        if len(places := np.array(mechanism.places)):
            stretch = random.choice(places[:, :2], p=places[:, 2] / places[:, 2].sum())
        side = -1 if mechanism.below_share and random.random() < mechanism.below_share else 1
        return Origin(
            scenario.plate.length_m * random.uniform(min(stretch), max(stretch)),
            scenario.plate.width_m * random.uniform(min(scenario.source_y), max(scenario.source_y)),
            mechanism.rise_time_s * random.lognormal(0, mechanism.rise_scatter),
            side * min(max(random.normal(mechanism.flexural_share, mechanism.share_scatter), 0), 1),
        )

    def first_sample(self, event: Event) -> int:
        return math.floor(event.time_s * self.waves.rate_hz)

    def bursts(self, event: Event) -> np.ndarray:
        """Noise-free volts, sensors by samples, from the event's first sample on."""
        delay_s = event.time_s - self.first_sample(event) / self.waves.rate_hz
        return scaled(self.waves.bursts(*event.origin, delay_s), event.peak_v)


def scaled(bursts: np.ndarray, peak_v: float) -> np.ndarray:
    """Scaled at the loudest sensor, not at the source, or the sensor's band would give the mechanism away."""
    return (bursts * (peak_v / np.abs(bursts).max())).astype(np.float32)


def volts(decibels: float | np.ndarray) -> np.ndarray:
    return REFERENCE_V * np.power(10.0, decibels / 20)


def draw_peaks_v(random: np.random.Generator, law: Amplitudes, count: int) -> np.ndarray:
    """Peaks of which 10^(-b dB/20) lie more than dB above the least."""
    within = 1 - 10 ** (-law.b_value * (law.max_db - law.min_db) / 20)
    return volts(law.min_db - 20 / law.b_value * np.log10(1 - within * random.random(count)))


def digitise(signal: np.ndarray, acquisition: Acquisition, random: np.random.Generator, first: int) -> np.ndarray:
    """With noise and hum, quantised and clipped. The number of its `first` sample sets the phase of the hum."""
    levels = 2 ** (acquisition.bits - 1)
    step_v = acquisition.full_scale_v / levels
    noisy = signal + acquisition.noise_v * random.standard_normal(len(signal), np.float32)
    if acquisition.hum_v:
        cycles = np.arange(first, first + len(signal)) * acquisition.hum_hz / acquisition.rate_hz
        noisy += (acquisition.hum_v * np.sin(2 * np.pi * cycles)).astype(np.float32)
    return np.clip(np.rint(noisy / step_v), -levels, levels - 1) * step_v
