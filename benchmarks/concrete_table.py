"""Simulated hits within the ranges of Table 4 of the paper on COA kernel k-means, whose own hits are not public."""

import numpy as np
import pandas as pd

# Each column, with the factor from the paper's unit.
UNITS = {
    "rise_time_s": 1e-6,
    "counts": 1,
    "energy_aj": 1,
    "duration_s": 1e-6,
    "amplitude_db": 1,
    "average_frequency_hz": 1e3,
    "counts_to_peak": 1,
}
RANGES = {
    "freeze-thaw": (151, [(1, 904), (31, 160), (2, 95), (237, 4174), (42, 71), (15, 131), (1, 31)]),
    "corrosion": (151, [(11, 3336), (31, 78), (20, 177), (1027, 22113), (43, 65), (3, 31), (1, 58)]),
    "load": (188, [(6, 13124), (201, 588), (66, 18680), (3318, 17589), (59, 99), (21, 75), (1, 470)]),
}


def simulated_table(seed):
    """490 hits. The table gives only ranges, so each feature is drawn on its own, evenly in its logarithm.

    Amplitude is a logarithm already. A hit is drawn again if its peak would come after its end.
    """
    random = np.random.default_rng(seed)
    parts = []
    for damage, (count, ranges) in RANGES.items():
        hits = pd.DataFrame(
            {name: _draw(name, *limits, 10 * count, random) for name, limits in zip(UNITS, ranges, strict=True)}
        )
        possible = hits.query("rise_time_s < duration_s and counts_to_peak <= counts")
        parts.append(possible.head(count).assign(damage=damage))
    return pd.concat(parts, ignore_index=True)


def _draw(name, low, high, count, random):
    if name == "amplitude_db":
        return random.uniform(low, high, count)
    values = np.exp(random.uniform(np.log(low), np.log(high), count)) * UNITS[name]
    return values.round().astype(int) if name.startswith("counts") else values
