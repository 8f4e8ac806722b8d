"""When a burst begins."""

import numpy as np
from numpy.typing import ArrayLike

from tincry.dsp.batch import as_batch
from tincry.dsp.compiled import (
    first_reaching,
    kernel,
    peak_of,
    plain_step,
    quick_log,
    smallest_step,
    summing_step,
)

_SHORTEST_SIDE = 4
_LEAST_REACH = 64
LEAST_LEAD = 32


def aic_onset(signal: ArrayLike, trigger: int | None = None) -> np.ndarray | int:
    """Find the sample at which a burst begins, by the Akaike information criterion (AIC).

    It minimises `k log var(x[:k]) + (N - k - 1) log var(x[k:])` over the record up to its peak: on a whole record
    the minimum is often the burst's end.

    Args:
        signal: One signal or a batch (signals × samples), in any unit.
        trigger: The sample that triggered the record, if known. The onset is then no later than that, and a louder
            burst further on is ignored.

    Returns:
        The onset in samples from the start of the record, or for a batch one onset for each signal.

    Examples:
        >>> import numpy as np
        >>> from tincry.dsp import aic_onset
        >>> noise = np.random.default_rng(0).normal(size=600)
        >>> aic_onset(noise * np.where(np.arange(600) < 200, 0.01, 1))
        200
    """
    batch, single = as_batch(signal, np.float32)
    onsets = np.array([_onset(row, -1 if trigger is None else trigger) for row in batch])
    return int(onsets[0]) if single else onsets


@kernel
def _onset(signal: np.ndarray, trigger: int) -> int:
    return find_onset(signal, trigger)


@plain_step
def find_onset(signal: np.ndarray, trigger: int) -> int:
    """`trigger` is negative where unknown."""
    lead = signal if trigger < 0 else signal[: trigger + max(trigger, _LEAST_REACH)]
    peak = peak_of(lead)
    peak_at = first_reaching(lead, peak)
    latest = peak_at if trigger < 0 else min(peak_at, trigger)
    window = signal[: peak_at + _SHORTEST_SIDE]
    candidates = min(latest, window.size - _SHORTEST_SIDE) + 1
    if candidates <= _SHORTEST_SIDE:
        return 0
    return best_split(window, peak, _SHORTEST_SIDE, candidates)


@plain_step
def best_split(window: np.ndarray, peak: np.float32, start: int, stop: int) -> int:
    """The sample from `start` to before `stop` with the least AIC."""
    sums, squares = _running_sums(window, 1 / np.float64(peak))
    # Rounding to whole counts can make a quiet stretch look perfectly still, which would win every time.
    floor = (smallest_step(window) / peak) ** 2 / 12 + 1e-14
    return start + int(np.argmin(_criterion(sums, squares, stop, floor)[start:]))


@plain_step
def find_offset(signal: np.ndarray, trigger: int) -> tuple[float, int]:
    """The level at rest, and the onset. It is the mean of the quiet lead and tail or, without either, the median.

    Of the levels that the noise allows the roundest is taken, so a signal without an offset is left as it is.
    """
    onset = find_onset(signal - signal[0], trigger)
    lead, tail = signal[: onset * 9 // 10], signal[signal.size * 3 // 4 :]
    level, variance, count = _mean_and_variance(lead if onset >= LEAST_LEAD else signal)
    late_level, late_variance, late_count = _mean_and_variance(tail)
    is_quiet = onset >= LEAST_LEAD
    if late_count >= LEAST_LEAD and late_variance <= variance / 4:
        level, variance, count, is_quiet = late_level, late_variance, late_count, True
    elif is_quiet and late_variance <= 2 * variance and (late_level - level) ** 2 <= variance / 16:
        level, count = (level * count + late_level * late_count) / (count + late_count), count + late_count
    elif not is_quiet:
        level = float(np.median(signal))
    doubt = 4 * np.sqrt(variance / count)
    # Real noise wanders more than its samples' number suggests.
    if abs(level) <= max(doubt, is_quiet * np.sqrt(variance) / 4):
        return 0.0, onset
    digit = 10.0 ** np.ceil(np.log10(abs(level)))
    while abs(np.rint(level / digit) * digit - level) > max(doubt, 1e-8 * abs(level)):
        digit /= 10
    return np.rint(level / digit) * digit, onset


@summing_step
def _mean_and_variance(samples: np.ndarray) -> tuple[float, float, int]:
    total = squares = 0.0
    for i in range(samples.size):
        value = np.float64(samples[i]) - samples[0]
        total, squares = total + value, squares + value * value
    mean = total / samples.size
    return samples[0] + mean, max(squares / samples.size - mean * mean, 0.0), samples.size


@plain_step
def _running_sums(window: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    sums, squares = np.empty(window.size + 1), np.empty(window.size + 1)
    total = total_square = 0.0
    for i in range(window.size):
        sums[i], squares[i] = total, total_square
        value = (np.float64(window[i]) - window[0]) * scale
        total += value
        total_square += value * value
    sums[-1], squares[-1] = total, total_square
    return sums, squares


@summing_step
def _criterion(sums: np.ndarray, squares: np.ndarray, candidates: int, floor: float) -> np.ndarray:
    length, total, total_square = sums.size - 1, sums[-1], squares[-1]
    criterion = np.empty(candidates)
    for k in range(candidates):
        before = np.float64(np.int32(k))
        after = length - before
        quiet = (squares[k] - sums[k] ** 2 / before) / before
        loud = (total_square - squares[k] - (total - sums[k]) ** 2 / after) / after
        criterion[k] = before * quick_log(np.float32(abs(quiet) + floor)) + (after - 1) * quick_log(
            np.float32(abs(loud) + floor)
        )
    return criterion
