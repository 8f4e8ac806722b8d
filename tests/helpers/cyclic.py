"""A simulated specimen in stepped load cycles."""

import numpy as np


def stepped_cycles(ratio, seed, background=0.5, rate=8, rising=False):
    """Hits of a specimen that emits from `ratio` times its earlier peak on, and its load curve."""
    random, peaks = np.random.default_rng(seed), np.array([100, 150, 200, 250, 300])
    loads = np.r_[0, np.c_[peaks, np.zeros(5)].ravel()]
    curve = np.r_[0, np.cumsum(np.abs(np.diff(loads)))] / 2, loads
    hits = [random.uniform(0, curve[0][-1], random.poisson(background * curve[0][-1]))]
    for start, earlier, peak in zip(curve[0][::2], np.r_[30, peaks], peaks, strict=False):
        onset_s, end_s = start + ratio * earlier / 2, start + peak / 2
        shares = random.random(random.poisson(rate * (end_s - onset_s)))
        hits.append(onset_s + (end_s - onset_s) * (np.sqrt(shares) if rising else shares))
    return np.concatenate(hits), *curve
