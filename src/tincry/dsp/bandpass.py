"""A causal Butterworth band-pass, as in an instrument's front end."""

import numpy as np
import scipy  # It loads its `signal` on first use, which most analyses never make.

from tincry.core.errors import InputError

_ORDER = 4


def design_bandpass(low_hz: float, high_hz: float, rate_hz: float) -> np.ndarray:
    """Design a filter for `bandpass` that keeps one band of frequencies: a Butterworth filter of order 4 at each edge.

    Args:
        low_hz: The lower edge, in hertz. 0 gives a low-pass.
        high_hz: The upper edge, in hertz. Half the rate or more gives a high-pass.
        rate_hz: The sampling rate, in hertz.

    Returns:
        The filter as second-order sections, with six coefficients in each row.

    Examples:
        >>> from tincry.dsp import design_bandpass
        >>> design_bandpass(20e3, 400e3, rate_hz=2e6).shape
        (4, 6)
    """
    nyquist = rate_hz / 2
    if low_hz >= min(high_hz, nyquist) or (low_hz <= 0 and high_hz >= nyquist):
        raise InputError(
            f"The band {low_hz:g} to {high_hz:g} Hz does not suit a signal that reaches {nyquist:g} Hz. "
            "Give two rising frequencies in hertz, at least one of them inside that range."
        )
    if high_hz >= nyquist:
        return scipy.signal.butter(_ORDER, low_hz, "highpass", fs=rate_hz, output="sos")
    if low_hz <= 0:
        return scipy.signal.butter(_ORDER, high_hz, "lowpass", fs=rate_hz, output="sos")
    return scipy.signal.butter(_ORDER, (low_hz, high_hz), "bandpass", fs=rate_hz, output="sos")


def bandpass(block: np.ndarray, sections: np.ndarray, state: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Filter a signal as an instrument does, whole or one block after another.

    Args:
        block: The samples of one signal, or of its next part, in any unit.
        sections: The filter, from `design_bandpass`.
        state: From the call on the block before. With it, you get the same samples however the signal is divided.

    Returns:
        filtered: The filtered samples, as float32 in the unit of `block`.
        state: To pass on with the next block.

    Examples:
        A steady voltage does not pass.

        >>> import numpy as np
        >>> from tincry.dsp import bandpass, design_bandpass
        >>> filtered, state = bandpass(np.ones(100), design_bandpass(20e3, 400e3, rate_hz=2e6))
        >>> bool(abs(filtered).max() < 1e-6)
        True
    """
    if state is None:
        # As if the first value had always stood, so that an offset makes no step.
        state = scipy.signal.sosfilt_zi(sections) * block[0]
    filtered, state = scipy.signal.sosfilt(sections, block.astype(np.float64), zi=state)
    return filtered.astype(np.float32), state


def settling_samples(sections: np.ndarray) -> int:
    """After this many samples the filter has forgotten its state, to the precision of float32."""
    slowest = max(np.abs(np.roots(section[3:])).max() for section in sections)
    return int(np.log(1e-8) / np.log(slowest)) + 1
