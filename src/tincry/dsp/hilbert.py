"""What IMFs say about frequency: their measures, the choice among them, and the Hilbert spectrum."""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from tincry.core.errors import InputError
from tincry.dsp.batch import require_rate, require_whole


class ImfMeasures(NamedTuple):
    """One value an IMF. Energy is in V²s, kurtosis is 3 for noise, and the frequency is weighted by energy."""

    energy: np.ndarray
    kurtosis: np.ndarray
    frequency_hz: np.ndarray


def instantaneous(modes: ArrayLike, rate_hz: float) -> tuple[np.ndarray, np.ndarray]:
    """Follow the amplitude and the frequency of each intrinsic mode function (IMF) from sample to sample.

    Args:
        modes: What `emd` or `eemd` returns. The last row, the residue, is left out.
        rate_hz: The sampling rate, in hertz.

    Returns:
        amplitude: IMFs × samples, in the signal's unit. A batch gives one such array for each signal.
        frequency_hz: The same shape, in hertz.

    Examples:
        >>> import numpy as np
        >>> from tincry.dsp import instantaneous
        >>> sine = 2 * np.sin(2 * np.pi * 50 * np.arange(1000) / 1000)
        >>> amplitude, frequency_hz = instantaneous([sine, 0 * sine], 1000)
        >>> round(float(amplitude[0, 500]), 3), round(float(frequency_hz[0, 500]), 3)
        (2.0, 50.0)
    """
    require_rate(rate_hz)
    imfs = _imfs(modes)
    if imfs.size == 0 or imfs.shape[-1] < 2:
        return np.zeros_like(imfs), np.zeros_like(imfs)
    analytic = scipy.signal.hilbert(imfs)
    turns = np.angle(analytic[..., 1:] * analytic[..., :-1].conj()) * rate_hz / (2 * np.pi)
    turns = np.concatenate([turns[..., :1], turns, turns[..., -1:]], axis=-1)
    return np.abs(analytic), (turns[..., 1:] + turns[..., :-1]) / 2


def imf_measures(modes: ArrayLike, rate_hz: float) -> ImfMeasures:
    """Describe each intrinsic mode function (IMF) by its energy, its kurtosis and its mean frequency.

    Args:
        modes: What `emd` or `eemd` returns, in volts. The last row, the residue, is left out.
        rate_hz: The sampling rate, in hertz.

    Returns:
        Three arrays with a value for each IMF. `energy` is in V²s, `kurtosis` is 3 for noise, and `frequency_hz` is
            the mean instantaneous frequency, weighted by energy. All are 0 for an IMF that is absent.

    Examples:
        >>> import numpy as np
        >>> from tincry.dsp import imf_measures
        >>> sine = np.sin(2 * np.pi * 50 * np.arange(1000) / 1000)
        >>> [round(float(each[0]), 3) for each in imf_measures([sine, 0 * sine], 1000)]
        [0.5, 1.5, 50.0]
    """
    imfs, (amplitude, frequency) = _imfs(modes), instantaneous(modes, rate_hz)
    squares, weights = (imfs - imfs.mean(axis=-1, keepdims=True)) ** 2, amplitude**2
    return ImfMeasures(
        (imfs**2).sum(axis=-1) / rate_hz,
        share((squares**2).mean(axis=-1), squares.mean(axis=-1) ** 2),
        share((weights * frequency).sum(axis=-1), weights.sum(axis=-1)),
    )


def pick_imfs(
    modes: ArrayLike,
    rate_hz: float,
    *,
    band_hz: tuple[float, float] = (0, np.inf),
    min_energy_share: float = 0.05,
    min_kurtosis: float = 5.0,
) -> np.ndarray:
    """Choose the intrinsic mode functions (IMFs) that carry emission: those in the band that are strong or impulsive.

    Args:
        modes: What `emd` or `eemd` returns. The last row, the residue, is left out.
        rate_hz: The sampling rate, in hertz.
        band_hz: The lowest and the highest mean frequency that an IMF may have, in hertz.
        min_energy_share: An IMF is strong if it has this share (0 to 1) of the energy of all IMFs.
        min_kurtosis: An IMF is impulsive if it has this kurtosis, and a fiftieth of `min_energy_share`.

    Returns:
        True or False for each IMF, to give to `reconstruct`.

    Examples:
        The second sine has only 1% of the energy.

        >>> import numpy as np
        >>> from tincry.dsp import pick_imfs
        >>> angle = 2 * np.pi * np.arange(1000) / 1000
        >>> pick_imfs([np.sin(200 * angle), 0.1 * np.sin(50 * angle), 0 * angle], 1000).tolist()
        [True, False]
    """
    energy, kurtosis, frequency = imf_measures(modes, rate_hz)
    shares = share(energy, energy.sum(axis=-1, keepdims=True))
    impulsive = (kurtosis >= min_kurtosis) & (shares >= min_energy_share / 50)
    return (band_hz[0] <= frequency) & (frequency <= band_hz[1]) & ((shares >= min_energy_share) | impulsive)


def reconstruct(modes: ArrayLike, keep: int | ArrayLike) -> np.ndarray:
    """Build a cleaner signal by adding up some of its intrinsic mode functions (IMFs).

    Args:
        modes: What `emd` or `eemd` returns. The last row, the residue, is left out.
        keep: A number, to keep the first so many IMFs. Or True or False for each IMF, as from `pick_imfs`.

    Returns:
        The sum, in the signal's unit. A batch gives signals × samples.

    Examples:
        >>> from tincry.dsp import reconstruct
        >>> modes = [[1, -1], [10, -10], [100, 100]]
        >>> reconstruct(modes, 2).tolist(), reconstruct(modes, [False, True]).tolist()
        ([11.0, -11.0], [10.0, -10.0])
    """
    imfs = _imfs(modes)
    if isinstance(keep, int | np.integer):
        require_whole(keep=int(keep))
        return imfs[..., :keep, :].sum(axis=-2)
    return np.einsum("...ij,...i->...j", imfs, np.asarray(keep, float))


def hilbert_spectrum(modes: ArrayLike, rate_hz: float, edges_hz: ArrayLike, columns: int | None = None) -> np.ndarray:
    """Show which frequencies a signal has at which time, from its intrinsic mode functions (IMFs).

    At each sample, the amplitude of each IMF is added to the band in which its frequency falls.

    Args:
        modes: What `emd` or `eemd` returns. The last row, the residue, is left out.
        rate_hz: The sampling rate, in hertz.
        edges_hz: The edges of the bands: two or more rising frequencies, in hertz.
        columns: The number of spans of time to average over. By default, and at most, one for each sample.

    Returns:
        Bands × times, in the signal's unit. A batch gives one such array for each signal.

    Examples:
        >>> import numpy as np
        >>> from tincry.dsp import hilbert_spectrum
        >>> sine = 2 * np.sin(2 * np.pi * 50 * np.arange(1000) / 1000)
        >>> hilbert_spectrum([sine, 0 * sine], 1000, edges_hz=[0, 100, 200], columns=3).round(3).tolist()
        [[2.0, 2.0, 2.0], [0.0, 0.0, 0.0]]
    """
    amplitude, frequency = instantaneous(modes, rate_hz)
    edges, length = np.asarray(edges_hz, float), amplitude.shape[-1]
    if edges.ndim != 1 or len(edges) < 2 or not (np.diff(edges) > 0).all():
        raise InputError("edges_hz must be two or more rising frequencies.")
    require_whole(columns=columns)
    columns, bands = min(columns or length, length), len(edges) - 1
    band, column = np.searchsorted(edges, frequency, "right") - 1, np.arange(length) * columns // length
    signals = np.arange(int(np.prod(amplitude.shape[:-2]))).reshape(*amplitude.shape[:-2], 1, 1)
    inside, cells = (band >= 0) & (band < bands), (signals * bands + band) * columns + column
    sums = np.bincount(cells[inside], amplitude[inside], signals.size * bands * columns)
    return sums.reshape(*amplitude.shape[:-2], bands, columns) / np.bincount(column)


def marginal_spectrum(modes: ArrayLike, rate_hz: float, edges_hz: ArrayLike) -> np.ndarray:
    """Show how much of a signal lies in each band: its `hilbert_spectrum`, integrated over time.

    Args:
        modes: What `emd` or `eemd` returns, in volts. The last row, the residue, is left out.
        rate_hz: The sampling rate, in hertz.
        edges_hz: The edges of the bands: two or more rising frequencies, in hertz.

    Returns:
        A value for each band, in volt-seconds. A batch gives signals × bands.

    Examples:
        2 V at 50 Hz, for 3 s:

        >>> import numpy as np
        >>> from tincry.dsp import marginal_spectrum
        >>> sine = 2 * np.sin(2 * np.pi * 50 * np.arange(3000) / 1000)
        >>> marginal_spectrum([sine, 0 * sine], 1000, edges_hz=[0, 100, 200]).round(3).tolist()
        [6.0, 0.0]
    """
    return hilbert_spectrum(modes, rate_hz, edges_hz, columns=1)[..., 0] * np.shape(modes)[-1] / rate_hz


def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """`part / whole`, and 0 where there is no whole."""
    return part / np.where(whole > 0, whole, np.inf)


def _imfs(modes: ArrayLike) -> np.ndarray:
    array = np.asarray(modes, np.float64)
    if array.ndim not in (2, 3):
        raise InputError(f"modes has the shape {array.shape}. Give what emd or eemd returned.")
    return array[..., :-1, :]
