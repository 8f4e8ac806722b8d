"""Which stage prevails when, and where two alternate."""

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d

# A second stage with this share of a window makes it a transition.
_TRANSITION_SHARE = 0.25
_WINDOWS, _LEAST_WINDOW = 60, 9


def stage_spans(times_s: np.ndarray, labels: np.ndarray) -> pd.DataFrame:
    """Spans of `start_s`, `end_s`, `label` and `other`, from the labels in a moving window of a sixtieth of the test.

    The wood paper reads frequent alternation as the passage from one stage to the next: there `other` names the second.
    """
    order = np.argsort(times_s, kind="stable")
    times, (codes, names) = times_s[order], pd.factorize(labels[order])
    # Numbered by their median time, the earlier stage of a transition comes first.
    by_time = np.argsort(pd.Series(times).groupby(codes).median().to_numpy(), kind="stable")
    codes, names = by_time.argsort()[codes], names[by_time]
    window = max(len(times) // _WINDOWS, _LEAST_WINDOW) | 1
    shares = uniform_filter1d(np.eye(len(names) + 1)[codes], window, axis=0, mode="reflect")
    first, second = np.argsort(-shares, axis=1, kind="stable")[:, :2].T
    # A clean step also mixes two stages in the window, but changes over only once.
    changes = uniform_filter1d((np.diff(codes, prepend=codes[0]) != 0) * 1.0, window, mode="constant") * window
    mixed = (shares[np.arange(len(times)), second] >= _TRANSITION_SHARE) & (changes > 2.5)
    states = np.c_[np.where(mixed, np.minimum(first, second), first), np.where(mixed, np.maximum(first, second), -1)]
    starts = _run_starts(states)
    lasting = starts[np.diff(starts, append=len(times)) >= min(window // 2, np.diff(starts, append=len(times)).max())]
    # Brief flickers go to the span before them.
    lasting = lasting[_run_starts(states[lasting])]
    edges, names = times[np.r_[0, lasting[1:], len(times) - 1]], np.r_[names, [None]]
    return pd.DataFrame(
        {
            "start_s": edges[:-1],
            "end_s": edges[1:],
            "label": names[states[lasting, 0]],
            "other": names[states[lasting, 1]],
        }
    ).astype({"label": "str", "other": "str"})


def _run_starts(states: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.r_[True, (np.diff(states, axis=0) != 0).any(axis=1)])
