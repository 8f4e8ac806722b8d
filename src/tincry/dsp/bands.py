"""Bands of the discrete wavelet transform and of wavelet packets, from the lowest frequency up."""

import numpy as np
import pywt
from numpy.typing import ArrayLike

from tincry.core.errors import InputError, suggest
from tincry.dsp.batch import as_batch, require_rate, require_whole
from tincry.dsp.compiled import kernel, plain_step

_MOST_LEVELS = 12


def dwt_bands(
    signal: ArrayLike, rate_hz: float, wavelet: str = "db4", levels: int = 8
) -> tuple[list[np.ndarray], np.ndarray]:
    """Split a signal into bands of frequency, an octave at a time, by the discrete wavelet transform.

    The ends are extended symmetrically. Levels beyond what the length supports are mostly that extension.

    Args:
        signal: One signal or a batch (signals × samples), in any unit.
        rate_hz: The sampling rate, in hertz.
        wavelet: The name of a discrete wavelet of PyWavelets.
        levels: How many times the lowest band is halved, from 1 to 12.

    Returns:
        bands: The coefficients of the approximation, then of each detail, coarsest first. In a batch, a row a signal.
        edges_hz: The `levels` + 2 edges of the bands, in hertz, from 0 up.

    Examples:
        >>> import numpy as np
        >>> from tincry.dsp import dwt_bands
        >>> bands, edges = dwt_bands(np.ones(64), 800, "haar", 2)
        >>> [len(band) for band in bands], edges.tolist()
        ([16, 16, 32], [0.0, 100.0, 200.0, 400.0])
    """
    batch, single = _checked(signal, rate_hz, wavelet, levels)
    bands, taps = [batch], np.array(pywt.Wavelet(wavelet).filter_bank[:2])
    for _ in range(levels):
        bands[:1] = _halved(bands[0], taps)
    return [band[0] for band in bands] if single else bands, np.r_[0, rate_hz / 2.0 ** np.arange(levels + 1, 0, -1)]


@kernel
def _halved(batch: np.ndarray, taps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`pywt.dwt`, with its order of sums. With even and odd samples apart, each tap is a pass on whole vectors."""
    length, reach = batch.shape[1], taps.shape[1] // 2 - 1
    count = (length + 1) // 2 + reach
    low, high = np.zeros((len(batch), count)), np.zeros((len(batch), count))
    even, odd = np.empty(count + reach), np.empty(count + reach)
    inner_even, inner_odd = even[reach:], odd[reach:]
    for row in range(len(batch)):
        signal = batch[row]
        for i in range(length // 2):
            inner_even[i], inner_odd[i] = signal[2 * i], signal[2 * i + 1]
        for start, stop in ((-reach, 0), (length // 2, count)):
            for i in range(start, stop):
                even[reach + i], odd[reach + i] = _mirrored(signal, 2 * i), _mirrored(signal, 2 * i + 1)
        for pair in range(reach + 1):
            _add_taps(low[row], high[row], taps[:, 2 * pair :], odd[reach - pair :], even[reach - pair :])
    return low, high


@plain_step
def _mirrored(signal: np.ndarray, at: int) -> float:
    at %= 2 * signal.size
    return signal[min(at, 2 * signal.size - 1 - at)]


@plain_step
def _add_taps(low: np.ndarray, high: np.ndarray, taps: np.ndarray, odd: np.ndarray, even: np.ndarray) -> None:
    low_odd, low_even, high_odd, high_even = taps[0, 0], taps[0, 1], taps[1, 0], taps[1, 1]
    for i in range(low.size):
        later, earlier = odd[i], even[i]
        low[i] = low[i] + low_odd * later + low_even * earlier
        high[i] = high[i] + high_odd * later + high_even * earlier


def packet_bands(
    signal: ArrayLike, rate_hz: float, wavelet: str = "db4", levels: int = 4
) -> tuple[np.ndarray, np.ndarray]:
    """Split a signal into bands of equal width, by wavelet packets.

    With an orthogonal wavelet, such as the default, the coefficients keep the energy of the signal.

    Args:
        signal: One signal or a batch (signals × samples), in any unit.
        rate_hz: The sampling rate, in hertz.
        wavelet: The name of a discrete wavelet of PyWavelets.
        levels: How many times every band is halved, from 1 to 12. There are 2^levels bands.

    Returns:
        bands: Bands × coefficients, from the lowest frequency up. A batch gives one such array for each signal.
        edges_hz: The edges of the bands, in hertz, from 0 to half the rate.

    Examples:
        All the energy of a constant is in the lowest band.

        >>> import numpy as np
        >>> from tincry.dsp import packet_bands
        >>> bands, edges = packet_bands(np.ones(64), 800, "haar", 2)
        >>> (bands**2).sum(axis=1).round().tolist(), edges.tolist()
        ([64.0, 0.0, 0.0, 0.0], [0.0, 100.0, 200.0, 300.0, 400.0])
    """
    batch, single = _checked(signal, rate_hz, wavelet, levels)
    bands = np.pad(batch, ((0, 0), (0, -batch.shape[1] % 2**levels)))[:, None]
    for _ in range(levels):
        halves = np.stack(pywt.dwt(bands, wavelet, "periodization"), axis=2)
        # Halving the rate mirrors every upper band, so its halves come out in reverse.
        halves[:, 1::2] = halves[:, 1::2, ::-1].copy()
        bands = halves.reshape(len(batch), -1, halves.shape[-1])
    return bands[0] if single else bands, np.linspace(0, rate_hz / 2, 2**levels + 1)


def _checked(signal: ArrayLike, rate_hz: float, wavelet: str, levels: int) -> tuple[np.ndarray, bool]:
    require_rate(rate_hz)
    require_whole(levels=levels)
    if levels > _MOST_LEVELS:
        raise InputError(f"levels is {levels}, and can be at most {_MOST_LEVELS}.")
    if wavelet not in (known := pywt.wavelist(kind="discrete")):
        raise InputError(f"There is no discrete wavelet {wavelet!r}. {suggest(wavelet, known)}")
    return as_batch(signal)
