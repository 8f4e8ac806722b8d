"""Which new hits may be analysed now. The hits of one event must go together, as they share a label."""

import numpy as np
import pandas as pd


def ready(hits: pd.DataFrame, held: np.ndarray, window_s: float, horizons: list[tuple[int, float]]) -> np.ndarray:
    """Marks the hits before the last pause that nothing still to come can bridge.

    `held` hits must wait, and more hits may come from each of the `horizons` on, given as a section and a time.

    >>> hits = pd.DataFrame({"section": 0, "time_s": [1.0, 2.0, 2.1]})
    >>> ready(hits, np.zeros(3, bool), 0.2, [(0, 2.2)]).tolist()
    [True, False, False]
    """
    if "time_s" not in hits:
        return np.full(len(hits), not held.any() and not horizons)
    sections = np.r_[hits["section"], [section for section, _ in horizons]]
    times = np.nan_to_num(np.r_[hits["time_s"], [time_s for _, time_s in horizons]])
    order = np.lexsort((times, sections))
    waits = np.r_[held, np.ones(len(horizons), bool)][order]
    if not waits.any():
        return np.ones(len(hits), bool)
    pauses = (np.diff(times[order]) > window_s) | (np.diff(sections[order]) != 0)
    count = np.flatnonzero(np.r_[True, pauses[: waits.argmax()]])[-1]
    return np.isin(np.arange(len(hits)), order[:count])
