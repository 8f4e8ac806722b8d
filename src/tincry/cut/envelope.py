"""The outline of a whole stream, gathered as its chunks pass."""

import numpy as np
import pandas as pd

from tincry.data import Recording

_INTERVALS = 2000


class Envelope:
    """The lowest and highest value in each of at most 2,000 equal intervals."""

    def __init__(self, recording: Recording, channel: int) -> None:
        self._recording, self._channel = recording, channel
        self._width = max(-(-recording.n_samples // _INTERVALS), 1)
        count = -(-recording.n_samples // self._width)
        self._low, self._high = np.full(count, np.inf), np.full(count, -np.inf)
        self._position = 0

    def add(self, chunk: np.ndarray) -> None:
        first, into = divmod(self._position, self._width)
        starts = np.arange(-into, len(chunk), self._width).clip(0)
        part = slice(first, first + len(starts))
        self._low[part] = np.minimum(self._low[part], np.minimum.reduceat(chunk, starts))
        self._high[part] = np.maximum(self._high[part], np.maximum.reduceat(chunk, starts))
        self._position += len(chunk)

    def table(self) -> pd.DataFrame:
        recording = self._recording
        return pd.DataFrame(
            {
                "source": recording.source,
                "section": recording.section,
                "channel": self._channel,
                "time_s": recording.start_s + np.arange(len(self._low)) * self._width / recording.rate_hz,
                "low_v": self._low,
                "high_v": self._high,
            }
        )
