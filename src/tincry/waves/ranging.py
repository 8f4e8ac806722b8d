"""A source's distance from one sensor, by how far the flexural wave lags behind the extensional."""

import math

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike

from tincry.core.errors import InputError
from tincry.dsp import Morlet, cwt
from tincry.dsp.arrival import first_arrival
from tincry.dsp.batch import as_batch, require_rate
from tincry.waves.curves import require_curves, require_positive

# Short, so that it parts waves which are two periods apart.
_WAVELET = Morlet(radians=4)
_PADDING_PERIODS = 3
_LEAST_SHARE, _NOISE_MEDIANS = 0.005, 5
# An echo may well be stronger than the direct wave, but seldom twice as strong.
_FLEXURAL_SHARE = 0.5


def flexural_lag(signal: ArrayLike, rate_hz: float, frequency_hz: float) -> float:
    """Measure how long after the extensional wave (S0) the flexural wave (A0) arrives, at one frequency.

    Both are peaks of the wavelet transform's magnitude. S0 is the first that stands over the noise, and A0 the first
    after it that is half as high as the highest. An early echo can pass for A0: check with `tincry.plot.mode_arrivals`.

    Args:
        signal: One waveform, in any unit, that begins before the extensional wave.
        rate_hz: The sampling rate, in hertz.
        frequency_hz: In hertz. Choose one that both waves hold, and at which they lie two periods apart or more.

    Returns:
        The lag in seconds. NaN if there are not two peaks, or if the record plainly begins within a wave.

    Examples:
        >>> import numpy as np
        >>> from tincry.waves import flexural_lag
        >>> time = np.arange(2000) / 5e6
        >>> def packet(at):
        ...     return np.exp(-(((time - at) / 5e-6) ** 2)) * np.sin(2 * np.pi * 300e3 * time)
        >>> round(flexural_lag(0.2 * packet(100e-6) + packet(140e-6), 5e6, 300e3) * 1e6, 1)
        40.0
    """
    batch, single = as_batch(signal)
    if not single:
        raise InputError("Give one waveform at a time.")
    require_rate(rate_hz)
    require_positive(frequency_hz=frequency_hz)
    if frequency_hz * batch.size < _PADDING_PERIODS * rate_hz:
        raise InputError(
            f"The record holds under {_PADDING_PERIODS} periods of {frequency_hz:g} Hz. Give a higher one."
        )
    envelope = _envelope(batch[0], rate_hz, frequency_hz)
    noise = np.median(_envelope(batch[0, : first_arrival(batch[0]) + 1], rate_hz, frequency_hz))
    level = max(_LEAST_SHARE * envelope.max(), _NOISE_MEDIANS * noise)
    peaks = scipy.signal.find_peaks(envelope, height=level, prominence=level / 2)[0]
    if len(peaks) < 2 or envelope[0] > level:
        return math.nan
    heights = envelope[peaks[1:]]
    flexural = peaks[1:][heights >= _FLEXURAL_SHARE * heights.max()][0]
    return float((_summit(envelope, flexural) - _summit(envelope, peaks[0])) / rate_hz)


def _envelope(signal: np.ndarray, rate_hz: float, frequency_hz: float) -> np.ndarray:
    """Mirrored at its ends, where a step down to silence would look like a wave."""
    margin = math.ceil(_PADDING_PERIODS * rate_hz / frequency_hz)
    transform, _ = cwt(np.pad(signal, margin, "reflect"), rate_hz, [frequency_hz], wavelet=_WAVELET)
    return np.abs(transform[0, margin:-margin])


def _summit(envelope: np.ndarray, peak: int) -> float:
    """Between samples, by a parabola."""
    before, top, after = envelope[peak - 1 : peak + 2]
    return peak + (after - before) / (2 * (2 * top - before - after))


def distance_from_lag(lag_s: ArrayLike, curves: pd.DataFrame, frequency_hz: float) -> np.ndarray | float:
    """Turn the flexural wave's lag into the distance to the source: lag / (1/c_A0 − 1/c_S0), with the group speeds.

    Args:
        lag_s: One lag or many, in seconds, as from `flexural_lag`.
        curves: The plate's table from `lamb` or `laminate`. Speeds between its frequencies are interpolated.
        frequency_hz: That at which the lag was measured, in hertz.

    Returns:
        The distance in metres, or one for each lag.

    Examples:
        >>> from tincry.waves import distance_from_lag, lamb
        >>> curves = lamb(300e3, thickness_m=0.003, longitudinal_m_per_s=6420, shear_m_per_s=3040)
        >>> round(distance_from_lag(40e-6, curves, 300e3), 3)
        0.306
    """
    require_curves(curves)
    require_positive(frequency_hz=frequency_hz)
    flexural, extensional = (_group_speed(curves, mode, frequency_hz) for mode in ("A0", "S0"))
    if extensional <= flexural:
        raise InputError(f"At {frequency_hz:g} Hz, S0 is no faster than A0 in this plate. Choose a lower frequency.")
    if ((lags := np.asarray(lag_s, np.float64)) < 0).any():
        raise InputError("A lag is negative. Give the flexural wave's time less the extensional wave's, in seconds.")
    distances = lags / (1 / flexural - 1 / extensional)
    return distances if distances.ndim else float(distances)


def _group_speed(curves: pd.DataFrame, mode: str, frequency_hz: float) -> float:
    own = curves[curves["mode"] == mode].sort_values("frequency_hz")
    if not own["frequency_hz"].min() <= frequency_hz <= own["frequency_hz"].max():
        raise InputError(
            f"The curves have no {mode} at {frequency_hz:g} Hz. Compute them with that mode and frequency."
        )
    return float(np.interp(frequency_hz, own["frequency_hz"], own["group_m_per_s"]))
