"""Picks set against the simulator's truth, and against each other."""

import numpy as np
import pandas as pd

from tincry.features import hit_features
from tincry.simulate import SCENARIOS, Scenario, simulate

# The delay of the simulator's anti-alias filter, which is the same for every hit.
_FILTER_SAMPLES = 2.15


def misses_of_simulated(name, noise_v=0, duration_s=60):
    """By how much each hit's picks are late, with white noise added to its record."""
    simulation = simulate(Scenario.checked(SCENARIOS[name].model_dump() | {"duration_s": duration_s}), seed=3)
    hits, waveforms = simulation.dataset.hits, simulation.dataset.waveforms
    rate_hz, pretrigger = waveforms.index[["rate_hz", "pretrigger"]].iloc[0]
    signals = np.array(waveforms.read())
    signals += np.random.default_rng(0).normal(0, noise_v, signals.shape)
    picks = hit_features(signals, rate_hz, pretrigger=pretrigger).join(hits[["time_s", "channel"]])
    truth = simulation.truth[["time_s", "channel"]].assign(true_s=simulation.truth["time_s"])
    both = pd.merge_asof(picks.sort_values("time_s"), truth.sort_values("time_s"), on="time_s", by="channel")
    true_s = both["true_s"] - both["time_s"] + (pretrigger + _FILTER_SAMPLES) / rate_hz
    return both[["arrival_error_s"]].assign(miss_s=both["arrival_s"] - true_s, onset_miss_s=both["onset_s"] - true_s)


def delays_us(hits, column):
    """From sensor 1 to sensor 2, for records that share their time base."""
    times = hits.pivot(index="event_id", columns="channel", values=column)
    return (times[2] - times[1]).dropna() * 1e6
