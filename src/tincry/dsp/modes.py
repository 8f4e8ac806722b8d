"""Empirical mode decomposition, plain and by ensemble."""

import math

import numpy as np
from numpy.typing import ArrayLike

from tincry.core.errors import InputError
from tincry.dsp.batch import as_batch, over_rows, require_whole
from tincry.dsp.compiled import kernel, plain_step, summing_step
from tincry.dsp.sift import FIRST, PADDING, find_extrema, new_workspace, sift

_MOST_SIFTS, _TOLERANCE = 999, 0.2
# Rounding errors have extrema too. A remainder this small against the peak is not decomposed.
_NEGLIGIBLE = 1e-12
_BLANK_SAMPLES = 32


def emd(
    signal: ArrayLike,
    max_imfs: int | None = None,
    sifts: int | None = 10,
    *,
    tolerance: float = 0.2,
    jobs: int | None = None,
) -> np.ndarray:
    """Take a signal apart into oscillations from fast to slow, its intrinsic mode functions (IMFs).

    After "The empirical mode decomposition and the Hilbert spectrum for nonlinear and non-stationary time series
    analysis" (Huang et al.). With `sifts=None` an IMF is sifted until its maxima are positive and its minima
    negative, its extrema and zero crossings differ by at most one, and the last sift changed less than `tolerance`
    of its energy.

    Args:
        signal: One signal or a batch (signals × samples), in any unit.
        max_imfs: The most IMFs to take out. By default, all that the signal has.
        sifts: How many times each IMF is sifted, or None for the rule above.
        tolerance: The share of the energy in that rule. It is used only with `sifts=None`.
        jobs: The number of cores that share a batch. By default, all.

    Returns:
        A row for each IMF, fastest first, and then the residue. The rows add up to the signal. A batch gives
            signals × rows × samples, with zeros for the IMFs that a signal lacks.

    Examples:
        >>> import numpy as np
        >>> from tincry.dsp import emd
        >>> time = np.arange(1000) / 100
        >>> fast, slow = np.sin(2 * np.pi * 7 * time), np.sin(2 * np.pi * time)
        >>> first, residue = emd(fast + slow, max_imfs=1)
        >>> bool(np.corrcoef(first, fast)[0, 1] > 0.99)
        True
    """
    batch, single = as_batch(signal)
    require_whole(max_imfs=max_imfs, sifts=sifts)
    most = min(max_imfs or math.inf, _most_imfs(batch))
    modes, counts = np.zeros((len(batch), int(most) + 1, batch.shape[1])), np.zeros(len(batch), np.int64)

    def decompose(rows: slice) -> None:
        _decompose_rows(batch[rows], sifts or 0, tolerance, modes[rows], counts[rows], _buffers(batch.shape[1]))

    over_rows(decompose, batch, jobs)
    if (single or max_imfs is None) and counts.max() < most:
        modes[:, counts.max()] = modes[:, -1]
        modes = modes[:, : counts.max() + 1].copy()
    return modes[0] if single else modes


def eemd(
    signal: ArrayLike,
    max_imfs: int | None = None,
    sifts: int | None = 10,
    *,
    trials: int = 100,
    noise: float = 0.2,
    seed: int = 0,
    tolerance: float = 0.2,
    jobs: int | None = None,
) -> np.ndarray:
    """Take a signal apart as `emd` does, but average over noisy copies, so that unlike oscillations mix less.

    After "Ensemble empirical mode decomposition: a noise-assisted data analysis method" (Wu and Huang). Trials come
    in pairs of opposite noise, which then cancels. Every signal of a batch gets the same noise, so its result does
    not depend on the others.

    Args:
        signal: One signal or a batch (signals × samples), in any unit.
        max_imfs: There are always this many IMFs: by default log2(samples) − 1, rounded down.
        sifts: How many times each IMF is sifted, or None for the rule of `emd`.
        trials: The number of noisy copies.
        noise: The standard deviation of the white noise, as a share of the signal's.
        seed: The same number gives the same noise.
        tolerance: As for `emd`. It is used only with `sifts=None`.
        jobs: The number of cores that share a batch. By default, all.

    Returns:
        A row for each IMF, fastest first, and then the residue. The rows add up to the signal. A batch gives
            signals × rows × samples.

    Examples:
        >>> import numpy as np
        >>> from tincry.dsp import eemd
        >>> signal = np.sin(np.arange(256))
        >>> modes = eemd(signal, max_imfs=3, trials=10)
        >>> modes.shape, np.allclose(modes.sum(axis=0), signal)
        ((4, 256), True)
    """
    batch, single = as_batch(signal)
    require_whole(max_imfs=max_imfs, sifts=sifts, trials=trials)
    if not 0 <= noise < math.inf:
        raise InputError(f"noise must be 0 or more, not {noise}. It is a share of the signal's deviation.")
    length = batch.shape[1]
    modes = np.zeros((len(batch), (max_imfs or max(length.bit_length() - 2, 1)) + 1, length))

    def average(rows: slice) -> None:
        random, levels = np.random.default_rng(seed), noise * batch[rows].std(axis=1)
        counts, buffers = np.zeros(len(levels), np.int64), _buffers(length)
        for done in range(0, trials, 2):
            added = levels[:, None] * random.standard_normal(length)
            for noisy in (batch[rows] + added, batch[rows] - added)[: trials - done]:
                _decompose_rows(noisy, sifts or 0, tolerance, modes[rows], counts, buffers)
        modes[rows] /= trials
        modes[rows, -1] = batch[rows] - modes[rows, :-1].sum(axis=1)

    over_rows(average, batch, jobs, samples=2**12)
    return modes[0] if single else modes


def first_imfs(signals: np.ndarray, count: int, sifts: int | None) -> np.ndarray:
    """The sum of so many of each signal's IMFs, as `emd` gives them. They are not kept, so all stays in the cache."""
    batch = as_batch(signals)[0]
    sums, modes = np.empty_like(batch), np.zeros((1, min(count, _most_imfs(batch)) + 1, batch.shape[1]))
    counts, buffers = np.zeros(1, np.int64), _buffers(batch.shape[1])
    for signal, total in zip(batch, sums, strict=True):
        _decompose_rows(signal[None], sifts or 0, _TOLERANCE, modes, counts, buffers)
        np.subtract(signal, modes[0, -1], out=total)
    return sums


def _most_imfs(batch: np.ndarray) -> int:
    return 2 * batch.shape[1].bit_length() + 8


def _buffers(length: int) -> np.ndarray:
    """Two to sift between. NumPy asks for large pages of memory, which Numba does not."""
    return np.empty((2, length + PADDING))


@kernel
def _decompose_rows(
    batch: np.ndarray, sifts: int, tolerance: float, modes: np.ndarray, counts: np.ndarray, buffers: np.ndarray
) -> None:
    places, work = new_workspace(batch.shape[1])
    for row in range(len(batch)):
        counts[row] = _add_modes(batch[row], sifts, tolerance, modes[row], buffers, places, work)


@plain_step
def _add_modes(
    signal: np.ndarray,
    sifts: int,
    tolerance: float,
    modes: np.ndarray,
    buffers: np.ndarray,
    places: np.ndarray,
    work: np.ndarray,
) -> int:
    """Add the IMFs to the first rows of `modes`, write the residue in the last, and count the IMFs."""
    remainder = modes[-1]
    for i in range(signal.size):
        remainder[i] = signal[i]
    start, stop = _flat_length(signal), signal.size - _flat_length(signal[::-1])
    length, residue = max(stop - start, 0), remainder[start:stop]
    # A power of two scales exactly, and keeps squares and splines far from overflow.
    unit = 2.0 ** min(max(math.frexp(_largest(signal))[1], -1000), 1000)
    mode, spare = buffers[0], buffers[1]
    for i in range(length, length + PADDING):
        mode[i] = spare[i] = np.nan
    count = 0
    while count < len(modes) - 1 and length > 4:
        for i in range(length):
            mode[i] = residue[i] * (1 / unit)
        if _energy(mode[:length], mode[0]) < _NEGLIGIBLE**2 * length:
            break
        done = _sift_until_done(mode, spare, length, sifts, tolerance, places, work)
        if not done:
            break
        result, total = spare if done % 2 else mode, modes[count, start:stop]
        for i in range(length):
            total[i] += result[i] * unit
            residue[i] -= result[i] * unit
        count += 1
    return count


@plain_step
def _flat_length(signal: np.ndarray) -> int:
    """How much of the start to leave undecomposed. Splines across a blank stretch swing to many times the peak."""
    length = 0
    while length + 1 < signal.size and signal[length + 1] == signal[0]:
        length += 1
    return length if length >= _BLANK_SAMPLES else 0


@plain_step
def _sift_until_done(
    mode: np.ndarray, spare: np.ndarray, length: int, sifts: int, tolerance: float, places: np.ndarray, work: np.ndarray
) -> int:
    """Sift back and forth between two buffers. Returns the number of sifts, or 0 if only a trend is left."""
    count, most = find_extrema(mode, length, places), sifts or _MOST_SIFTS
    for done in range(1, most + 1):
        if count < 3:
            return 0
        balanced = not sifts and _swings_about_zero(mode, length, count, places)
        sift(mode, spare, length, count, places, work)
        mode, spare = spare, mode
        if done < most:
            count = find_extrema(mode, length, places)
            if balanced and _has_settled(mode[:length], spare[:length], count, tolerance):
                return done
    return most


@plain_step
def _swings_about_zero(mode: np.ndarray, length: int, count: int, places: np.ndarray) -> bool:
    sign = 1.0 if mode[places[FIRST]] > mode[places[FIRST + 1]] else -1.0
    for knot in range(FIRST, FIRST + count):
        if mode[places[knot]] * sign < 0:
            return False
        sign = -sign
    return True


@summing_step
def _has_settled(mode: np.ndarray, before: np.ndarray, extrema: int, tolerance: float) -> bool:
    later, crossings, change = mode[1:], 0, 0.0
    for i in range(later.size):
        crossings += (mode[i] < 0) != (later[i] < 0)
    for i in range(mode.size):
        change += (mode[i] - before[i]) ** 2
    return abs(extrema - crossings) < 2 and change < tolerance * _energy(before, 0.0)


@plain_step
def _largest(signal: np.ndarray) -> float:
    """The largest magnitude. As integers the comparisons run on whole vectors."""
    bits, largest = signal.view(np.int64), 0
    for i in range(bits.size):
        largest = max(largest, bits[i] & 0x7FFFFFFFFFFFFFFF)
    return np.array([largest]).view(np.float64)[0]


@summing_step
def _energy(signal: np.ndarray, level: float) -> float:
    total = 0.0
    for i in range(signal.size):
        total += (signal[i] - level) ** 2
    return total
