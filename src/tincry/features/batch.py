"""What a feature set is given."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Batch:
    """Signals of one rate, in volts, with the sample at which each begins."""

    signals: list[np.ndarray]
    rate_hz: float
    onsets: np.ndarray

    def windows(self, length: int, lead: int) -> np.ndarray:
        """`length` samples of each signal from `lead` before its onset, less its offset, and padded with silence."""
        windows = np.zeros((len(self.signals), length), np.float32)
        for window, signal, onset in zip(windows, self.signals, self.onsets.tolist(), strict=True):
            start, into = max(onset - lead, 0), max(lead - onset, 0)
            part, quiet = signal[start : start + length - into], signal[:onset] if onset >= 16 else signal
            window[into : into + len(part)] = part - quiet.sum() / max(len(quiet), 1)
        return windows
