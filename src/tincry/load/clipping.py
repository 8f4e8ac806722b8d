"""A parametric input that has run into the end of its range."""

import numpy as np

# Clipped values lie this near the limit, as a share of it: some three steps of a 16-bit converter.
_FLAT = 1e-4
# Instruments' inputs end a little beyond 10 V.
_FULL_SCALE_V = (9.95, 10.6)
_LEAST_SHARE, _LEAST_VALUES, _NOISIER = 0.01, 5, 5


def input_limits(values: np.ndarray, is_sampled: bool) -> tuple[float, float]:
    """Values at or beyond these are clipped. An end that was not reached is infinite.

    A load that is held keeps its noise, and a clipped one loses it. Only an input that `is_sampled` in time shows that,
    since hits that come together share one reading.

    >>> input_limits(np.minimum(np.arange(20.0), 10), True), input_limits(np.minimum(np.arange(20.0), 8), True)
    ((-inf, 9.999), (-inf, inf))
    """
    return -_upper_limit(-values, is_sampled), _upper_limit(values, is_sampled)


def _upper_limit(values: np.ndarray, is_sampled: bool) -> float:
    # An input that rests at zero is not clipped.
    if not len(values) or (top := values.max()) <= np.abs(values).max() / 10:
        return np.inf
    flat = values >= top * (1 - _FLAT)
    if np.sum(flat[1:] & flat[:-1]) < max(_LEAST_SHARE * len(values), _LEAST_VALUES):
        return np.inf
    others = np.abs(np.diff(values, 2))[np.convolve(flat, np.ones(3), "valid") == 0]
    lost_its_noise = is_sampled and len(others) >= _LEAST_VALUES and np.median(others) > _NOISIER * _FLAT * top
    return float(top * (1 - _FLAT)) if lost_its_noise or _FULL_SCALE_V[0] <= top <= _FULL_SCALE_V[1] else np.inf
