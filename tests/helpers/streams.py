"""Simulated streams of bursts among the disturbances of a laboratory."""

import numpy as np

NOISE_V, BURST_V, BURSTS = 1e-5, 2e-3, 199
KINDS = ("plain", "hum", "rumble", "loud start", "tripling", "doubling", "swelling", "drift", "offset", "dense")


def disturbed(kind, rate_hz=2e6, seed=0, decay=100, period=13.3, bursts=BURSTS):
    """The signal, and the samples at which its bursts begin. `decay` and `period` are in samples."""
    random, spacing = np.random.default_rng(seed), (1200 if kind == "dense" else 10_000) * max(round(rate_hz / 2e6), 1)
    length = (BURSTS + 1) * spacing
    samples, noise = np.arange(length), random.normal(0, NOISE_V, length)
    seconds, share = samples / rate_hz, samples / length
    signal = {
        "hum": lambda: noise + 5e-4 * np.sin(2 * np.pi * random.choice([50, 60]) * seconds + random.uniform(0, 6)),
        "rumble": lambda: noise + 5e-4 * np.sin(2 * np.pi * seconds * min(1000, 0.7 * rate_hz**0.5)),
        "loud start": lambda: noise * np.where(share < 0.3, 20, 1),
        "tripling": lambda: noise * np.where(share < 0.403, 1, 3),
        "doubling": lambda: noise * np.where(share < 0.403, 1, 2),
        "swelling": lambda: noise * (1 + 5 * np.sin(np.pi * share)),
        "drift": lambda: noise + 6e-4 * share,
        "offset": lambda: noise + 0.5,
    }.get(kind, lambda: noise)()
    starts = (spacing * np.arange(1, BURSTS + 1) + random.integers(-50, 50, BURSTS))[:bursts]
    since = np.arange(min(20 * decay, 5000))
    for start in starts:
        shape = np.exp(-since / decay) * np.sin(2 * np.pi * since / (period * random.normal(1, 0.05)))
        signal[start : start + len(since)] += (BURST_V * shape / np.abs(shape).max())[: length - start]
    return signal.astype(np.float32), starts


def found_share(firsts, starts, within=100):
    return np.mean(np.abs(np.r_[firsts, -1e9][:, None] - starts).min(axis=0) <= within)
