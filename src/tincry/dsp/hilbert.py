"""What IMFs say about frequency: their measures, the choice among them, and the Hilbert spectrum."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.signal import hilbert

from tincry.core.errors import InputError
from tincry.dsp.batch import require_rate, require_whole


class ImfMeasures(NamedTuple):
    """One value an IMF. Energy is in V²s, kurtosis is 3 for noise, and the frequency is weighted by energy."""

    energy: np.ndarray
    kurtosis: np.ndarray
    frequency_hz: np.ndarray


def instantaneous(modes: ArrayLike, rate_hz: float) -> tuple[np.ndarray, np.ndarray]:
    """The amplitude and the frequency in hertz of each IMF at each sample. `modes` is what `emd` returns."""
    require_rate(rate_hz)
    imfs = _imfs(modes)
    if imfs.size == 0 or imfs.shape[-1] < 2:
        return np.zeros_like(imfs), np.zeros_like(imfs)
    analytic = hilbert(imfs)
    turns = np.angle(analytic[..., 1:] * analytic[..., :-1].conj()) * rate_hz / (2 * np.pi)
    turns = np.concatenate([turns[..., :1], turns, turns[..., -1:]], axis=-1)
    return np.abs(analytic), (turns[..., 1:] + turns[..., :-1]) / 2


def imf_measures(modes: ArrayLike, rate_hz: float) -> ImfMeasures:
    """Energy, kurtosis and mean instantaneous frequency; all 0 for an IMF that is absent.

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
    """Which IMFs carry emission: those in the band that are strong, or impulsive with a fiftieth of that energy."""
    energy, kurtosis, frequency = imf_measures(modes, rate_hz)
    shares = share(energy, energy.sum(axis=-1, keepdims=True))
    impulsive = (kurtosis >= min_kurtosis) & (shares >= min_energy_share / 50)
    return (band_hz[0] <= frequency) & (frequency <= band_hz[1]) & ((shares >= min_energy_share) | impulsive)


def reconstruct(modes: ArrayLike, keep: int | ArrayLike) -> np.ndarray:
    """The sum of the first `keep` IMFs, or of those that a mask from `pick_imfs` marks. The residue is left out."""
    imfs = _imfs(modes)
    if isinstance(keep, int | np.integer):
        require_whole(keep=int(keep))
        return imfs[..., :keep, :].sum(axis=-2)
    return np.einsum("...ij,...i->...j", imfs, np.asarray(keep, float))


def hilbert_spectrum(modes: ArrayLike, rate_hz: float, edges_hz: ArrayLike, columns: int | None = None) -> np.ndarray:
    """Bands x times: the IMFs' amplitudes, summed where their frequency falls, and averaged into `columns`."""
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
    """The Hilbert spectrum integrated over time, in volt-seconds for each band."""
    return hilbert_spectrum(modes, rate_hz, edges_hz, columns=1)[..., 0] * np.shape(modes)[-1] / rate_hz


def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """`part / whole`, and 0 where there is no whole."""
    return part / np.where(whole > 0, whole, np.inf)


def _imfs(modes: ArrayLike) -> np.ndarray:
    array = np.asarray(modes, np.float64)
    if array.ndim not in (2, 3):
        raise InputError(f"modes has the shape {array.shape}. Give what emd or eemd returned.")
    return array[..., :-1, :]
