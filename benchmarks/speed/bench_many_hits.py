"""The default recipe on 100,000 and on a million simulated hits with waveforms."""

import numpy as np
from harness import analysed, simulated_hits


def write_hits(path, count, length=512):
    """The demo's bursts over and over, each with a gain and noise of its own."""
    random, bursts = np.random.default_rng(0), simulated_hits(700)[:, :length]
    waveforms = np.lib.format.open_memmap(path.with_suffix(".npy"), "w+", np.float32, (count, length))
    for start in range(0, count, 10_000):
        drawn = bursts[random.integers(len(bursts), size=10_000)] * random.lognormal(0, 0.3, (10_000, 1))
        waveforms[start : start + 10_000] = drawn + 3e-6 * random.standard_normal(drawn.shape, np.float32)
    np.savez(path, waveforms=waveforms, rate_hz=2e6, time_s=np.arange(count) / 100, channel=np.arange(count) % 2 + 1)
    del waveforms
    path.with_suffix(".npy").unlink()


def main(scratch):
    results = []
    for count in (100_000, 1_000_000):
        if not (path := scratch / f"hits-{count}.npz").exists():
            write_hits(path, count)
        results.append(analysed(path, scratch))
        print(f"{count:,} hits: {results[-1][0]:.1f} s, {results[-1][1]:.0f} MB")
    print(f"Ten times the hits take {results[1][0] / results[0][0]:.1f} times as long (target 12, and 2,000 MB)")
