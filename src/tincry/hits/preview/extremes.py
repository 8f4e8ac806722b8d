"""A signal as the lowest and highest sample in each of a plot's columns, so that one loud sample is never lost."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

COLUMNS = 1000


class Trace(NamedTuple):
    """The middle of each column, and its extremes. They are NaN in a gap, and where nothing has been read yet."""

    at: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, samples: np.ndarray, width: int, start: int = 0) -> "Trace":
        """In columns of `width` samples, the first of which is sample `start`."""
        return _reduced(samples, samples, width, start, 1, start + len(samples))

    @classmethod
    def joined(cls, traces: Sequence["Trace"]) -> "Trace":
        """With a gap after each."""
        gap = np.full(1, np.nan)
        return cls(*(np.concatenate([gap[:0], *(x for each in traces for x in (each[i], gap))]) for i in range(3)))

    def timed(self, start_s: float, rate_hz: float) -> "Trace":
        return self._replace(at=start_s + self.at / rate_hz)


class Extremes:
    """Those of a long signal, in bins of `width` samples. Wider columns are made of these when they are asked for.

    That takes milliseconds for millions of bins, so a pyramid's upper levels would save nothing.
    """

    def __init__(self, n_samples: int, width: int) -> None:
        self._n_samples, self._width = n_samples, width
        self._low, self._high = np.full((2, -(-n_samples // width)), np.nan, np.float32)

    def put(self, start: int, samples: np.ndarray) -> None:
        """They begin with a bin, and end with one or with the signal."""
        found, first = Trace.of(samples, self._width), start // self._width
        self._low[first : first + len(found.at)], self._high[first : first + len(found.at)] = found.low, found.high

    def between(self, start: int, stop: int, width: int) -> Trace:
        """Columns that cover these samples, and stay in their places as the view is panned. `width` is whole bins."""
        bins = width // self._width
        own = slice(start // width * bins, -(-stop // width) * bins)
        return _reduced(self._low[own], self._high[own], bins, start // width * width, self._width, self._n_samples)


def column_width(n_samples: float) -> int:
    """Single samples for as long as a line through them can be told apart."""
    return 1 if n_samples <= 4 * COLUMNS else int(np.ceil(n_samples / COLUMNS))


def _reduced(low: np.ndarray, high: np.ndarray, count: int, start: int, bin_width: int, end: int) -> Trace:
    firsts = np.arange(0, len(low), count)
    begins = start + firsts * bin_width
    middles = (begins + np.minimum(begins + count * bin_width, end) - 1) / 2
    return Trace(middles, np.minimum.reduceat(low, firsts), np.maximum.reduceat(high, firsts))
