"""A causal Butterworth band-pass, as in an instrument's front end."""

import numpy as np
from scipy import signal as scipy_signal

from tincry.core.errors import InputError

_ORDER = 4


def design_bandpass(low_hz: float, high_hz: float, rate_hz: float) -> np.ndarray:
    """Second-order sections. A lower edge of 0 gives a low-pass, an upper one past half the rate a high-pass."""
    nyquist = rate_hz / 2
    if low_hz >= min(high_hz, nyquist) or (low_hz <= 0 and high_hz >= nyquist):
        raise InputError(
            f"The band {low_hz:g} to {high_hz:g} Hz does not suit a signal that reaches {nyquist:g} Hz. "
            "Give two rising frequencies in hertz, at least one of them inside that range."
        )
    if high_hz >= nyquist:
        return scipy_signal.butter(_ORDER, low_hz, "highpass", fs=rate_hz, output="sos")
    if low_hz <= 0:
        return scipy_signal.butter(_ORDER, high_hz, "lowpass", fs=rate_hz, output="sos")
    return scipy_signal.butter(_ORDER, (low_hz, high_hz), "bandpass", fs=rate_hz, output="sos")


def bandpass(block: np.ndarray, sections: np.ndarray, state: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Filter one block. Passing the state on gives the same samples however the signal is divided."""
    if state is None:
        # As if the first value had always stood, so that an offset makes no step.
        state = scipy_signal.sosfilt_zi(sections) * block[0]
    filtered, state = scipy_signal.sosfilt(sections, block.astype(np.float64), zi=state)
    return filtered.astype(np.float32), state


def settling_samples(sections: np.ndarray) -> int:
    """After this many samples the filter has forgotten its state, to the precision of float32."""
    slowest = max(np.abs(np.roots(section[3:])).max() for section in sections)
    return int(np.log(1e-8) / np.log(slowest)) + 1
