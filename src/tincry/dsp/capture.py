"""The levels of a short record, such as an oscilloscope's, which one burst may fill."""

from typing import NamedTuple

import numpy as np

from tincry.dsp.compiled import kernel
from tincry.dsp.measure import THRESHOLD_SHARE
from tincry.dsp.noise import FRAME_CELLS, least_threshold, quiet_power
from tincry.dsp.onset import LEAST_LEAD, find_offset

# What comes before the onset is the noise if the peak is this many times as high.
_BURST_OVER_LEAD = 12
# Ringing lifts the mean of the spectrum this far over its median, which is the converter's own noise.
_RINGING = 100
_FEWEST_BLOCKS = 4


class CaptureLevels(NamedTuple):
    """`lead` is the number of quiet samples before a burst, or 0."""

    baseline: float
    threshold: float
    lead: int


def capture_levels(signal: np.ndarray, deviations: float) -> CaptureLevels:
    """A record with no quiet part was triggered in mid-burst if it rings, and a tenth of its peak is the threshold."""
    samples = np.require(signal, np.float32, ["C", "W"])
    baseline, deviation, peak, lead = _measured(samples)
    threshold = max(deviations * deviation, least_threshold(samples, np.float32(baseline)))
    if peak < deviations * deviation:
        powers = np.abs(np.fft.rfft((samples - samples.mean()) * np.hanning(samples.size))) ** 2
        threshold = THRESHOLD_SHARE * peak if powers.mean() > _RINGING * np.median(powers) else threshold
    return CaptureLevels(baseline, threshold if peak else np.inf, lead)


@kernel
def _measured(samples: np.ndarray) -> tuple[float, float, float, int]:
    baseline, onset = find_offset(samples, -1)
    squares, lead = (samples - np.float32(baseline)) ** 2, onset * 9 // 10
    size, power, peak = samples.size // FRAME_CELLS, float(squares.mean()), np.sqrt(squares.max())
    if size >= 4:
        power = quiet_power(squares[: size * FRAME_CELLS].reshape(-1, size).sum(axis=1) / np.float32(size))
    if onset < LEAST_LEAD or peak < _BURST_OVER_LEAD * np.sqrt(squares[:lead].mean()):
        return baseline, np.sqrt(power), peak, 0
    return baseline, np.sqrt(min(power, squares[:lead].mean())), peak, lead


def wanders(signal: np.ndarray, baseline: float, size: int) -> bool:
    """Whether blocks of this size lie off the baseline by more than they swing, which no burst makes them do."""
    blocks = signal[: signal.size // size * size].reshape(-1, size).astype(float) - baseline
    return len(blocks) >= _FEWEST_BLOCKS and np.sum(np.abs(blocks.mean(axis=1)) > blocks.std(axis=1)) >= 2
