"""The outline of a whole stream about its baseline, and its threshold, gathered as its chunks pass."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from tincry.core.data import to_db
from tincry.core.results import as_entries
from tincry.core.summary import NoiseEntry
from tincry.hits.streams.slices import Channel

_INTERVALS = 2000
_NOTABLE_DB = 6


def _grid(channel: Channel) -> tuple[int, int]:
    """The samples in a step, which is a block where the baseline floats, and the steps in an interval."""
    step = channel.block or 1
    return step, max(-(-channel.recording.n_samples // (step * _INTERVALS)), 1)


def outline(
    channel: Channel, start: int, low: np.ndarray, high: np.ndarray, threshold: np.ndarray | float
) -> dict[str, np.ndarray]:
    """From values for each step since the step `start`, the extremes in each interval that they touch."""
    width = _grid(channel)[1]
    first, into = divmod(start, width)
    starts = np.arange(-into, len(low), width).clip(0)
    return {
        "interval": first + np.arange(len(starts)),
        "low": np.minimum.reduceat(low, starts),
        "high": np.maximum.reduceat(high, starts),
        "threshold": np.maximum.reduceat(threshold, starts) if np.ndim(threshold) else np.full(len(starts), threshold),
    }


class Envelope:
    """The lowest and highest value and the highest threshold in each of at most 2,000 equal intervals."""

    def __init__(self, channel: Channel) -> None:
        self._channel, self._width = channel, int(np.prod(_grid(channel)))
        count = -(-channel.recording.n_samples // self._width)
        self._low, self._high, self._threshold = np.full(count, np.inf), np.full(count, -np.inf), np.zeros(count)

    def add(self, outlined: Mapping[str, np.ndarray]) -> None:
        np.minimum.at(self._low, outlined["interval"], outlined["low"])
        np.maximum.at(self._high, outlined["interval"], outlined["high"])
        np.maximum.at(self._threshold, outlined["interval"], outlined["threshold"])

    def table(self) -> pd.DataFrame:
        recording = self._channel.recording
        return pd.DataFrame(
            {
                "source": recording.source,
                "section": recording.section,
                "channel": self._channel.number,
                "time_s": recording.start_s + np.arange(len(self._low)) * self._width / recording.rate_hz,
                "low_v": self._low,
                "high_v": self._high,
                "threshold_v": self._threshold,
            }
        )


def floating_noise(envelope: pd.DataFrame) -> list[NoiseEntry]:
    """The sources on which a threshold more than doubled for a while, each by its channel that rose most."""
    levels = (
        envelope.groupby(["source", "channel"], sort=False)["threshold_v"].quantile(np.array([0.05, 0.95])).unstack()
    )
    low, high = to_db(levels).T
    table = levels.index.to_frame(index=False).assign(low_db=low, high_db=high)[high > low + _NOTABLE_DB]
    by_rise = table.loc[(table["low_db"] - table["high_db"]).sort_values(kind="stable").index]
    return as_entries(by_rise.drop_duplicates("source"), NoiseEntry)
