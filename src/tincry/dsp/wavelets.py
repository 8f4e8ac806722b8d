"""The continuous wavelet transform, and scalograms that skip the samples which an image cannot show."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy.fft
from numpy.typing import ArrayLike

from tincry.core.errors import InputError, suggest
from tincry.dsp.bank import Bank, delays_for, design_bank, filter_into, moved_down, stride_for
from tincry.dsp.batch import as_batch, over_rows, require_rate, require_whole
from tincry.dsp.compiled import fused_kernel
from tincry.dsp.vectors import LANES, get, load, magnitudes, store

# A wavelet's response below this is taken as none in an image.
_NEGLIGIBLE = 1e-3
# Silence after the signal, in deviations of the longest wavelet's envelope.
_PADDING_DEVIATIONS = 3.7
# The magnitude is sampled this much faster than its band is wide, and at least twice a pixel.
_OVERSAMPLING = 4
# Where a wavelet's band is looked for, as frequencies over that of its peak.
_RATIOS = np.linspace(0, 8, 8001)
# Neighbouring frequencies have bands of like width, so they share a plan.
_BANK_ROWS = 8
_MOST_VALUES = 2**28
# The filters of a transform are kept for the next call up to this padded length times frequencies, some 100 MB.
_MOST_KEPT = 2**25


@dataclass(frozen=True)
class Morse:
    """The default wavelet of `cwt` and `scalogram`: the generalised Morse wavelet, in frequency ω^β exp(−ω^γ).

    Attributes:
        gamma: γ, which sets its shape. At 3 it is nearly symmetric in frequency.
        beta: β. A greater one is sharper in frequency, and longer in time.

    Examples:
        >>> from tincry.dsp import Morse
        >>> Morse(gamma=3, beta=12).radians
        6.0
    """

    gamma: float = 3.0
    beta: float = 20.0

    def response(self, ratio: np.ndarray) -> np.ndarray:
        """How much of each frequency the wavelet passes.

        Args:
            ratio: Frequencies, divided by that of the peak.

        Returns:
            A factor for each, which is 1 at the peak.
        """
        return np.exp(self.beta * (np.log(np.maximum(ratio, 1e-30)) + (1 - ratio**self.gamma) / self.gamma))

    @property
    def radians(self) -> float:
        """The deviation of the envelope in time, as an angle at the peak frequency."""
        return math.sqrt(self.beta * self.gamma)


@dataclass(frozen=True)
class Morlet:
    """Another wavelet for `cwt` and `scalogram`: the analytic Morlet wavelet, a sine under a Gaussian.

    Attributes:
        radians: The Gaussian's standard deviation, in radians of the sine. More is sharper in frequency, and longer.

    Examples:
        It passes all of its own frequency, and almost nothing of twice that.

        >>> import numpy as np
        >>> from tincry.dsp import Morlet
        >>> Morlet(radians=6).response(np.array([1.0, 2.0])).round(3).tolist()
        [1.0, 0.0]
    """

    radians: float = 6.0

    def response(self, ratio: np.ndarray) -> np.ndarray:
        return np.exp(-((self.radians * (ratio - 1)) ** 2) / 2) * (ratio > 0)


Wavelet = Morse | Morlet
WAVELETS: dict[str, Wavelet] = {"morse": Morse(), "morlet": Morlet()}


def frequency_axis(
    length: int, rate_hz: float, rows: int = 128, low_hz: float | None = None, high_hz: float | None = None
) -> np.ndarray:
    """Choose the frequencies for `cwt`: they rise in equal ratios.

    Args:
        length: The length of the record, in samples.
        rate_hz: The sampling rate, in hertz.
        rows: The number of frequencies.
        low_hz: The lowest, in hertz. By default ten cycles a record, but no more than a quarter of the highest.
        high_hz: The highest, in hertz. By default 0.4 of the rate.

    Returns:
        The frequencies, in hertz.

    Examples:
        >>> from tincry.dsp import frequency_axis
        >>> frequency_axis(100, 1000, rows=3).round().tolist()
        [100.0, 200.0, 400.0]
    """
    require_rate(rate_hz)
    require_whole(length=length, rows=rows)
    high = 0.4 * rate_hz if high_hz is None else high_hz
    low = min(10 * rate_hz / length, high / 4) if low_hz is None else low_hz
    if not 0 < low <= high:
        raise InputError(f"The frequencies {low:g} to {high:g} Hz must be positive and rise.")
    return np.geomspace(low, high, rows)


def cwt(
    signal: ArrayLike,
    rate_hz: float,
    frequencies_hz: ArrayLike | None = None,
    *,
    wavelet: str | Wavelet = "morse",
    jobs: int | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Find how strong each frequency is at each sample, by the continuous wavelet transform.

    The mean is taken off and silence is added, so that one end does not wrap onto the other.

    Args:
        signal: One signal or a batch (signals × samples), in any unit.
        rate_hz: The sampling rate, in hertz.
        frequencies_hz: In hertz, above 0 and up to half the rate. By default, the 128 of `frequency_axis`.
        wavelet: `"morse"` or `"morlet"`, or a `Morse` or `Morlet` with your own values.
        jobs: The number of cores that share a batch. By default, all.

    Returns:
        transform: Complex numbers, frequencies × samples. A sine's magnitude is its amplitude. A batch gives one
            such array for each signal. A float32 signal gives complex64, which is faster and half the size.
        frequencies_hz: The frequency of each row, in hertz.

    Examples:
        >>> import numpy as np
        >>> from tincry.dsp import cwt
        >>> sine = 3 * np.sin(2 * np.pi * 100 * np.arange(1000) / 1000)
        >>> transform, hz = cwt(sine, 1000, [50, 100, 200])
        >>> abs(transform[:, 500]).round(2).tolist()
        [0.0, 3.0, 0.0]
    """
    batch, single = as_batch(signal)
    length, shape = batch.shape[1], _wavelet(wavelet)
    hz = _frequencies(frequencies_hz, length, rate_hz)
    size = scipy.fft.next_fast_len(length + _padding(shape, hz.min() / rate_hz, len(hz)))
    design = _transform_banks if size * len(hz) <= _MOST_KEPT else _transform_banks.__wrapped__
    precision = np.float32 if np.asarray(signal).dtype == np.float32 else np.float64
    stride, delays, banks = design(size, tuple((hz / rate_hz).tolist()), shape, precision)
    result = np.empty((len(batch), len(hz), length), np.result_type(precision, np.complex64))

    def transform(rows: slice) -> None:
        centred = batch[rows] - batch[rows].mean(axis=1, keepdims=True)
        spectra = scipy.fft.rfft(centred, size).astype(result.dtype, copy=False)
        for number, bank in enumerate(banks):
            filter_into(spectra, bank, delays, stride, result[rows], number * _BANK_ROWS)

    over_rows(transform, batch, jobs, samples=2**12)
    return result[0] if single else result, hz


def scalogram(
    signal: ArrayLike,
    rate_hz: float,
    size: tuple[int, int] = (128, 128),
    *,
    low_hz: float | None = None,
    high_hz: float | None = None,
    wavelet: str | Wavelet = "morse",
    jobs: int | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Make an image of a signal's frequencies against time. A pixel is the mean magnitude of `cwt` there.

    Each band is moved down to zero frequency, where a short inverse transform holds all of its magnitude.

    Args:
        signal: One signal or a batch (signals × samples), in any unit.
        rate_hz: The sampling rate, in hertz.
        size: The number of frequencies (rows) and of times (columns).
        low_hz: The lowest frequency, in hertz. By default as in `frequency_axis`: ten cycles a record.
        high_hz: The highest frequency, in hertz. By default 0.4 of the rate, and at most half of it.
        wavelet: `"morse"` or `"morlet"`, or a `Morse` or `Morlet` with your own values.
        jobs: The number of cores that share a batch. By default, all.

    Returns:
        image: Frequencies × times, lowest frequency first, in the signal's unit. A batch gives one for each signal.
        frequencies_hz: The frequency of each row, in hertz.

    Examples:
        >>> import numpy as np
        >>> from tincry.dsp import scalogram
        >>> sine = np.sin(2 * np.pi * 125 * np.arange(2000) / 1000)
        >>> image, hz = scalogram(sine, 1000, (5, 8), low_hz=25, high_hz=400)
        >>> round(float(hz[image[:, 4].argmax()]))
        100
    """
    batch, single = as_batch(signal, np.float32)
    require_whole(rows=size[0], columns=size[1])
    require_rate(rate_hz)
    limits = (None if each is None else float(each) for each in (low_hz, high_hz))
    hz, padded, groups = _plan(batch.shape[1], rate_hz, size[0], size[1], *limits, _wavelet(wavelet))
    images, width = np.empty((len(batch), *size), np.float32), batch.shape[1] / size[1]

    def transform(rows: slice) -> None:
        centred = batch[rows] - batch[rows].mean(axis=1, keepdims=True)
        # Squares of microvolts would underflow in float32.
        peaks = np.maximum(np.abs(centred).max(axis=1), np.float32(1e-30))
        spectra = scipy.fft.rfft(centred / peaks[:, None], padded)
        for first_row, per_pixel, bank in groups:
            _pool(moved_down(spectra, bank), per_pixel, width, peaks, first_row, len(bank.starts), images[rows])

    over_rows(transform, batch, jobs, samples=2**14)
    return images[0] if single else images, hz.copy()


@lru_cache(maxsize=4)
def _transform_banks(
    size: int, frequencies: tuple[float, ...], wavelet: Wavelet, precision: type
) -> tuple[int, np.ndarray, list[Bank]]:
    """The stride, its delays, and the banks. Frequencies are in cycles a sample."""
    low, high = _band(wavelet, float(np.finfo(precision).eps))
    # The band is known to a step of the ratios, and one that reaches their end may go on.
    low, high = max(low - _RATIOS[1], 0), high + _RATIOS[1] if high < _RATIOS[-1] else math.inf
    stride, banks = stride_for(size), []
    for peaks in np.split(np.array(frequencies) * size, range(_BANK_ROWS, len(frequencies), _BANK_ROWS)):
        starts, stops = (low * peaks).astype(np.int64), np.minimum(high * peaks, size // 2).astype(np.int64) + 1
        weights = 2 / size * wavelet.response((starts[:, None] + np.arange((stops - starts).max())) / peaks[:, None])
        banks.append(design_bank(starts, weights.astype(precision), size // stride))
    return stride, delays_for(size, stride, np.result_type(precision, np.complex64)), banks


def _band(wavelet: Wavelet, negligible: float) -> np.ndarray:
    """The lowest and the highest frequency that a wavelet passes, over that of its peak."""
    return _RATIOS[wavelet.response(_RATIOS) > negligible][[0, -1]]


class _Group(NamedTuple):
    """Neighbouring rows of an image that share the length of their inverse transform."""

    first_row: int
    per_pixel: int
    bank: Bank


@lru_cache(maxsize=16)
def _plan(
    length: int, rate_hz: float, rows: int, columns: int, low_hz: float | None, high_hz: float | None, wavelet: Wavelet
) -> tuple[np.ndarray, int, list[_Group]]:
    """An image's frequencies, its padded length, which is a whole number of pixels, and its groups."""
    hz = _frequencies(frequency_axis(length, rate_hz, rows, low_hz, high_hz), length, rate_hz)
    common = math.gcd(length, columns)
    units = scipy.fft.next_fast_len(math.ceil(common * (1 + _padding(wavelet, hz[0] / rate_hz, rows) / length)))
    padded, pixels = length // common * units, columns // common * units
    low, high = _band(wavelet, _NEGLIGIBLE)
    peaks = hz / rate_hz * padded
    starts, stops = (low * peaks).astype(np.int64), np.minimum(high * peaks, padded // 2).astype(np.int64) + 1
    steps = np.array([step for power in range(1, 30) for step in (2**power, 3 * 2 ** (power - 1))])
    per_pixel = steps[np.searchsorted(steps, np.maximum.accumulate(stops - starts) * _OVERSAMPLING / pixels)]
    if length % columns == 0:
        per_pixel = np.minimum(per_pixel, length // columns)
    groups = []
    for count in np.unique(per_pixel).tolist():
        members = np.flatnonzero(per_pixel == count)
        lines = starts[members, None] + np.arange(min((stops - starts)[members].max(), count * pixels))
        # The delay puts the points in the middle of equal parts of a pixel.
        delay = np.exp(2j * np.pi * lines * (length / columns / count - 1) / 2 / padded)
        weights = (2 / padded * wavelet.response(lines / peaks[members, None]) * delay).astype(np.complex64)
        groups.append(_Group(int(members[0]), count, design_bank(starts[members], weights, count * pixels)))
    return hz, padded, groups


@fused_kernel
def _pool(
    bands: np.ndarray, per_pixel: int, width: float, peaks: np.ndarray, first_row: int, rows: int, images: np.ndarray
) -> None:
    """Means over pixels `width` samples wide. The slopes at a pixel's edges correct for having fewer points."""
    correction = np.float32(max(1 - (per_pixel / width) ** 2, 0) / 24)
    columns = images.shape[2]
    sums = np.empty(columns * LANES, np.float32)
    for bundle in range(len(bands)):
        band, at = bands[bundle], 0
        here = magnitudes(load(band, 0))
        slope_before = here - magnitudes(load(band, band.size - LANES))
        for column in range(columns):
            total = here * 0
            for _ in range(per_pixel):
                at += LANES
                total, last, here = total + here, here, magnitudes(load(band, at))
            store(sums, column * LANES, total + correction * (here - last - slope_before))
            slope_before = here - last
        for lane in range(min(LANES, len(images) * rows - bundle * LANES)):
            signal, row = divmod(bundle * LANES + lane, rows)
            pixels, scale = images[signal, first_row + row], np.float32(peaks[signal] / per_pixel)
            for column in range(columns):
                pixels[column] = max(get(sums, column * LANES + lane) * scale, np.float32(0))


def _wavelet(wavelet: str | Wavelet) -> Wavelet:
    if not isinstance(wavelet, str):
        return wavelet
    if wavelet.lower() not in WAVELETS:
        raise InputError(f"There is no wavelet {wavelet!r}. {suggest(wavelet, WAVELETS)}")
    return WAVELETS[wavelet.lower()]


_usual_frequencies = lru_cache(maxsize=4)(frequency_axis)


def _frequencies(given: ArrayLike | None, length: int, rate_hz: float) -> np.ndarray:
    require_rate(rate_hz)
    hz = _usual_frequencies(length, rate_hz).copy() if given is None else np.asarray(given, np.float64).ravel()
    if not (hz.size and (hz > 0).all() and (hz <= rate_hz / 2).all()):
        raise InputError(f"Frequencies must lie between 0 and half the rate, {rate_hz / 2:g} Hz.")
    return hz


def _padding(wavelet: Wavelet, lowest: float, rows: int) -> int:
    samples = math.ceil(_PADDING_DEVIATIONS * wavelet.radians / (2 * math.pi * lowest))
    if samples * rows > _MOST_VALUES:
        raise InputError("The lowest frequency is too low for this rate: its wavelet would fill the memory. Raise it.")
    return samples
