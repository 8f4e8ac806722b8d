"""When the first wave of a burst arrives, however faint it is beside the later ones, and how sure that is."""

import numpy as np

from tincry.dsp.compiled import deviation_of, kernel, mean_of, peak_of, plain_step, summing_step
from tincry.dsp.onset import best_split, find_onset

_SHORTEST_SIDE = 20
# A wave must be this many times as loud as the noise, and more after a short stretch, which may be still by chance.
_OVER_QUIET, _SHORT_QUIET = 3, 40
# From one sample to the next, a finely sampled wave moves less than white noise does.
_STRIDE = 4
# A wave is beyond doubt once it is this many deviations of the noise high.
_PLAIN_DEVIATIONS = 10


def first_arrival(signal: np.ndarray) -> int:
    """The sample."""
    return int(_arrival(np.array(signal, np.float32)))


@kernel
def _arrival(signal: np.ndarray) -> int:
    return find_arrival(signal, find_onset(signal, -1))


@plain_step
def find_arrival(signal: np.ndarray, onset: int) -> int:
    """A strong flexural wave takes the onset for itself, so look for fainter waves before it, until none is left.

    The search is on the steps over a few samples, in which drift and hum hardly show.
    """
    steps, arrival = _steps(signal[:onset], _STRIDE), onset
    while arrival - _STRIDE > 2 * _SHORTEST_SIDE:
        steps = steps[: arrival - _STRIDE]
        peak = peak_of(steps)
        if peak == 0:
            break
        split = best_split(steps, peak, _SHORTEST_SIDE, steps.size - _SHORTEST_SIDE)
        if not (_rises(steps, split) and _rises(signal[:arrival], split + _STRIDE)):
            break
        arrival = split + _STRIDE
    return arrival


@plain_step
def measure_arrival(signal: np.ndarray, arrival: int, peak: float) -> tuple[float, float]:
    """Its error in samples, and the deviation of the steps before it. NaN if too little comes before it.

    A wave may have been hidden in the noise for about as long as it then takes to stand clear of it.
    """
    if arrival < _SHORTEST_SIDE:
        return np.nan, np.nan
    lead, clear = signal[:arrival], arrival
    rest, level = mean_of(lead), min(_PLAIN_DEVIATIONS * deviation_of(lead), peak / 2)
    while clear < signal.size and abs(signal[clear] - rest) <= level:
        clear += 1
    return clear - arrival + 1.0, deviation_of(_steps(lead, 1))


@summing_step
def _steps(signal: np.ndarray, stride: int) -> np.ndarray:
    steps, later = np.empty(max(signal.size - stride, 0), np.float32), signal[stride:]
    for i in range(steps.size):
        steps[i] = later[i] - signal[i]
    return steps


@plain_step
def _rises(samples: np.ndarray, split: int) -> bool:
    return deviation_of(samples[split:]) > (_OVER_QUIET + _SHORT_QUIET / split) * deviation_of(samples[:split])
