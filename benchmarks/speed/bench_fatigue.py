"""Hits by cycle and phase against a plain script with SciPy's peak finder, and the growth up to a million cycles."""

import tracemalloc
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
from cyclic import fatigue_hits, sine
from harness import race, result, seconds
from scipy.signal import find_peaks

import tincry

HZ, READINGS_A_CYCLE = 5, 10


def fatigue_test(cycles):
    """With a noisy load curve, and a hit in every tenth cycle."""
    times = np.arange(cycles * READINGS_A_CYCLE + 1) / READINGS_A_CYCLE / HZ
    loads = sine(times, HZ) + np.random.default_rng(0).normal(0, 3, len(times))
    curve = pd.DataFrame({"source": "table", "section": 0, "time_s": times, "load_n": loads})
    dataset = tincry.read(fatigue_hits(cycles, HZ, cycles // 10).drop(columns="load_n"))
    return tincry.find_hits(replace(dataset, parametrics=curve), jobs=1)


def plain_script(hits):
    """Only the hits in loading and in unloading, cycle by cycle. It checks nothing, and finds no holds or ratios."""
    times, loads, hits_s = (
        hits.curves["time_s"].to_numpy(),
        hits.curves["load_n"].to_numpy(),
        hits.table["time_s"].to_numpy(),
    )
    lows = np.r_[0, find_peaks(-loads, prominence=np.ptp(loads) / 10)[0], len(loads) - 1]
    turns = ([low, low + loads[low:high].argmax(), high] for low, high in pairwise(lows))
    return np.array([np.diff(np.searchsorted(hits_s, times[each])) for each in turns])


def main(scratch, cycles=100_000):
    small, large = fatigue_test(cycles), fatigue_test(10 * cycles)
    totals, plain = tincry.find_indices(small).tables["cycle_totals"].iloc[0], plain_script(small)
    assert totals["cycles"] == len(plain) == cycles
    assert abs(totals["loading_hits"] / plain[:, 0].sum() - 1) < 0.01
    race(
        f"All indices of {cycles:,} cycles",
        lambda: tincry.find_indices(small),
        lambda: plain_script(small),
        "a plain script",
        target=1,
        rounds=3,
    )
    for hits in (small, large):
        taken = seconds(work := partial(tincry.find_indices, hits))
        tracemalloc.start()
        found, peak = work().tables["cycle_totals"]["cycles"].item(), tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{found:,} cycles by their curve: {taken:.2f} s, {peak / 1e6:.0f} MB")
    sparse = tincry.find_hits(fatigue_hits(10 * cycles, HZ * 1.00005, cycles), jobs=1)
    taken = seconds(lambda: tincry.find_indices(sparse, settings={"indices.cycle_hz": HZ}))
    result(f"{10 * cycles:,} cycles by their frequency, with {cycles:,} hits", taken, 3, "a wait of 3 s", 1)
