"""The feature set `modal`: the first wave by itself. In a plate that is the extensional one.

Beside the flexural wave it is often too faint to leave a mark on the spectrum.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy.fft

from tincry.features.batch import Batch
from tincry.features.tapers import tukey

# The first wave is taken to last a tenth of the window. Edges are in cycles in that time: for 10 µs, 50 to 1,600 kHz.
_PARTS = 10
_EDGES = np.array([0.5, 5, 16])
_PADDING = 8


def modal(batch: Batch) -> pd.DataFrame:
    """The first wave's power against that of the whole window, and its high band against its low one."""
    # A first wave has a place in its record, whatever span the other sets see.
    batch = replace(batch, settings=batch.settings.model_copy(update={"span": "onset"}))
    whole = batch.windows(batch.lead + batch.window)[:, batch.lead :].astype(np.float64)
    length = max(batch.window // _PARTS, 4)
    first = (whole[:, :length] - whole[:, :length].mean(axis=1, keepdims=True)) * tukey(length, 0.5)
    powers = np.abs(scipy.fft.rfft(first, _PADDING * length)) ** 2
    start, middle, stop = (_EDGES * _PADDING).astype(int)
    low, high = powers[:, start:middle].sum(axis=1), powers[:, middle:stop].sum(axis=1)
    return pd.DataFrame(
        {"first_wave_level_db": _db(first.var(axis=1), whole.var(axis=1)), "first_wave_tilt_db": _db(high, low)}
    )


def _db(power: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Within ±60 dB, and 0 for silence."""
    floor = 1e-6 * (power + reference) + np.finfo(float).tiny
    return 10 * np.log10((power + floor) / (reference + floor))
