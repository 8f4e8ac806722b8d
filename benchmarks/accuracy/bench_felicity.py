"""Felicity ratios of simulated specimens whose true ratio is known, through `analyze`."""

import numpy as np
import pandas as pd
from cyclic import stepped_cycles

import tincry


def ratios(scratch, seed, **specimen):
    times, curve_s, loads = stepped_cycles(seed=seed, **specimen)
    sampled = np.arange(0, curve_s[-1], 0.1)
    curve = pd.DataFrame({"Time (s)": sampled, "Load (N)": np.interp(sampled, curve_s, loads)})
    curve.to_csv(scratch / "cycles.csv", index=False)
    hits = pd.DataFrame(
        {"time_s": np.sort(times), "amplitude_db": 40 + np.random.default_rng(seed).exponential(8.7, len(times))}
    )
    run = tincry.analyze(hits, load=scratch / "cycles.csv", load_offset_s=0, clusters=1)
    return run.details["load_cycles"]["felicity"][1:]


def main(scratch):
    for rate, rising in ((8, False), (2, False), (8, True)):
        for ratio in (1, 0.8):
            found = np.ravel([ratios(scratch, seed, ratio=ratio, rate=rate, rising=rising) for seed in range(100, 125)])
            print(
                f"true {ratio}, {rate} hits a second{', rising from none' * rising}, over 0.5 of background: median "
                f"{np.nanmedian(found):.3f}, {np.nanmin(found):.2f} to {np.nanmax(found):.2f}; "
                f"{np.mean(np.abs(found - ratio) <= 0.05):.0%} within 0.05, {np.isnan(found).mean():.0%} not given"
            )
