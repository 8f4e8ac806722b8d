"""Simulated single populations: one kind of source, of which one trait varies smoothly."""

import numpy as np

from tincry.simulate import SCENARIOS, simulate

RATE_HZ, LENGTH, ONSET = 2e6, 1024, 200
KINDS = ("frequency", "decay", "distance", "loudness", "all", "plate", "wide")


def continuum(kind, seed):
    """What `tincry.analyze` takes. The seed also draws the size, the noise and the width of the continuum."""
    random = np.random.default_rng([seed, KINDS.index(kind)])
    count = random.choice([100, 300, 600, 600, 1500])
    if kind == "plate":
        # The simulator's own waves, from sources all along the specimen.
        reach = random.uniform(0.05, 0.45)
        changes = {"duration_s": count / 4, "source_x": (0.5 - reach, 0.5 + reach)}
        return simulate(SCENARIOS["single"].model_copy(update=changes), seed=seed).dataset

    def spread(trait, width):
        return np.exp(random.normal(0, width if kind in (trait, "all") else 0.01, (count, 1)))

    hertz = random.uniform(130e3, 200e3) * spread("frequency", random.uniform(0.15, 0.3))
    if kind == "wide":
        hertz = np.exp(random.uniform(np.log(60e3), np.log(random.uniform(200e3, 700e3)), (count, 1)))
    decay_s = random.choice([15e-6, 40e-6, 100e-6]) * spread("decay", random.uniform(0.3, 0.8))
    peaks = 2e-3 * spread("loudness", random.uniform(0.5, 1.2))
    time = (np.arange(LENGTH) - ONSET).clip(0) / RATE_HZ
    phases = random.uniform(0, 2 * np.pi, (count, 1)) * random.integers(2)
    rise = 1 - np.exp(-time / random.choice([1e-7, 2e-6, 8e-6]))
    waves = peaks * rise * np.exp(-time / decay_s) * np.sin(2 * np.pi * hertz * time + phases)
    if kind in ("distance", "all"):
        # Loss and delay that grow with the distance, and differ by frequency.
        metres, megahertz = random.uniform(0.02, 0.5, (count, 1)), np.fft.rfftfreq(LENGTH, 1e6 / RATE_HZ)
        path = -random.uniform(5, 25) * megahertz - 1j * random.uniform(0, 300) * np.sqrt(megahertz)
        waves = np.fft.irfft(np.fft.rfft(waves) * np.exp(metres * path))
    noise = random.normal(0, random.choice([2e-6, 1e-5, 5e-5]), waves.shape)
    return {"waveforms": waves + noise, "rate_hz": RATE_HZ}
