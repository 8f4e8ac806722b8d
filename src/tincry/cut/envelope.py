"""The outline of a whole stream, gathered as its chunks pass."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from tincry.data import Recording

_INTERVALS = 2000


def _width(recording: Recording) -> int:
    return max(-(-recording.n_samples // _INTERVALS), 1)


def outline(recording: Recording, start: int, chunk: np.ndarray) -> dict[str, np.ndarray]:
    """The extremes of the chunk that begins at sample `start`, in each of the recording's intervals that it touches."""
    first, into = divmod(start, _width(recording))
    starts = np.arange(-into, len(chunk), _width(recording)).clip(0)
    extremes = {"low": np.minimum.reduceat(chunk, starts), "high": np.maximum.reduceat(chunk, starts)}
    return {"interval": first + np.arange(len(starts))} | extremes


class Envelope:
    """The lowest and highest value in each of at most 2,000 equal intervals."""

    def __init__(self, recording: Recording, channel: int) -> None:
        self._recording, self._channel = recording, channel
        count = -(-recording.n_samples // _width(recording))
        self._low, self._high = np.full(count, np.inf), np.full(count, -np.inf)

    def add(self, outlined: Mapping[str, np.ndarray]) -> None:
        np.minimum.at(self._low, outlined["interval"], outlined["low"])
        np.maximum.at(self._high, outlined["interval"], outlined["high"])

    def table(self) -> pd.DataFrame:
        recording = self._recording
        return pd.DataFrame(
            {
                "source": recording.source,
                "section": recording.section,
                "channel": self._channel,
                "time_s": recording.start_s + np.arange(len(self._low)) * _width(recording) / recording.rate_hz,
                "low_v": self._low,
                "high_v": self._high,
            }
        )
