"""The roots of the Rayleigh-Lamb equations, found by counting them.

Lengths are in half thicknesses and speeds in shear speeds: `k` is the wavenumber, `w` the angular frequency, and
`ratio` the square of the shear speed over the longitudinal. The branches w(k) of one symmetry lie one above another,
and a mode's order is its place among them. So bisection on the number of branches under a point finds a given mode,
however close its neighbours are.
"""

import math
from typing import Any

import numpy as np

from tincry.dsp.compiled import kernel, plain_step

# Under this squared wavenumber, series replace the differences that would cancel.
_SMALL = 1e-3
_TOLERANCE = 1e-14
# Nothing travels at a cut-off itself, to whichever side it was rounded.
_MARGIN = 1 + 1e-12
_IMAGINARY_STEP = 1e-30
# Branches turn only at wavelengths over about a thickness. Below the least, a turn is too shallow to matter.
_LEAST_TURN, _GREATEST_TURN = 1e-3, 4.0


@plain_step
def _cos_and_sinc(square: Any) -> tuple[Any, Any]:
    """cos(x) and sin(x)/x. For an imaginary or small x both are divided by the first, which could overflow."""
    if abs(square.real) < _SMALL:
        return 1.0, 1 + square * (1 / 3 + square * (2 / 15 + square * (17 / 315 + square * 62 / 2835)))
    if square.real < 0:
        x = np.sqrt(-square)
        # Numba's complex tanh overflows, long after it has reached 1.
        return 1.0, (np.tanh(x) if x.real < 20 else 1.0) / x
    x = np.sqrt(square)
    return np.cos(x), np.sin(x) / x


@plain_step
def _residual(k: Any, w: Any, ratio: float, symmetric: bool) -> Any:
    """Zero on a branch, and negative over an even number of them. It takes complex numbers for `_group_speed`."""
    k2, w2 = k * k, w * w
    p2, q2 = ratio * w2 - k2, w2 - k2
    (cos_p, sinc_p), (cos_q, sinc_q) = _cos_and_sinc(p2), _cos_and_sinc(q2)
    if symmetric:
        return (q2 - k2) * (q2 - k2) * cos_p * sinc_q + 4 * k2 * p2 * sinc_p * cos_q
    if max(abs(p2.real), abs(q2.real)) < _SMALL:
        difference = (1 - ratio) * w2 * (1 / 3 + 2 / 15 * (p2 + q2) + 17 / 315 * (p2 * p2 + p2 * q2 + q2 * q2))
    else:
        difference = sinc_q * cos_p - sinc_p * cos_q
    return w2 * w2 * sinc_p * cos_q + 4 * k2 * q2 * difference


@plain_step
def _is_over_branch(k: float, w: float, ratio: float, symmetric: bool, order: int) -> bool:
    """By Wittrick and Williams's count of the branches under a point.

    A plate between smooth rigid walls has its branches at whole or half waves through the thickness. The free plate
    has as many under any point, or one more, and the residual's sign tells which.
    """
    p2, q2, offset = ratio * w * w - k * k, w * w - k * k, 0.0 if symmetric else 0.5
    walled = int(symmetric and p2 > 0)
    walled += int(math.sqrt(max(p2, 0.0)) / math.pi + offset) + int(math.sqrt(max(q2, 0.0)) / math.pi + offset)
    if walled != order:
        return walled > order
    return (_residual(k, w, ratio, symmetric) > 0) == (order % 2 == 0)


@plain_step
def _group_speed(k: float, w: float, ratio: float, symmetric: bool) -> float:
    """An imaginary step gives each derivative without a subtraction."""
    by_k = _residual(complex(k, k * _IMAGINARY_STEP), complex(w), ratio, symmetric).imag / k
    by_w = _residual(complex(k), complex(w, w * _IMAGINARY_STEP), ratio, symmetric).imag / w
    return -by_k / by_w


@plain_step
def _frequency(k: float, ratio: float, symmetric: bool, order: int) -> float:
    # By then the shear waves alone have put more than `order` branches under the walled plate's count.
    under, over = 0.0, math.hypot(k, (order + 2) * math.pi)
    while over - under > _TOLERANCE * over:
        middle = (under + over) / 2
        under, over = (under, middle) if _is_over_branch(k, middle, ratio, symmetric, order) else (middle, over)
    return over


@plain_step
def _cut_off(ratio: float, symmetric: bool, order: int) -> float:
    """The frequency at k = 0, where the plate rings through its thickness in shear or in compression."""
    shear, compression = (0.0, 0.5) if symmetric else (0.5, 0.0)
    for _ in range(order):
        shear, compression = (
            (shear + 1, compression) if shear * math.sqrt(ratio) < compression else (shear, compression + 1)
        )
    return math.pi * min(shear, compression / math.sqrt(ratio))


@plain_step
def _rises(k: float, ratio: float, symmetric: bool, order: int) -> bool:
    return _group_speed(k, _frequency(k, ratio, symmetric, order), ratio, symmetric) > 0


@plain_step
def _lowest_point(ratio: float, symmetric: bool, order: int) -> float:
    """The wavenumber up to which a branch falls, or 0. At no Poisson's ratio does one turn twice."""
    falling, rising = _LEAST_TURN, _GREATEST_TURN
    if order == 0 or _rises(falling, ratio, symmetric, order):
        return 0.0
    # The frequency is level there, so half of the digits do.
    while rising - falling > math.sqrt(_TOLERANCE):
        k = (falling + rising) / 2
        falling, rising = (falling, k) if _rises(k, ratio, symmetric, order) else (k, rising)
    return rising


@plain_step
def _wavenumber(under: float, over: float, w: float, ratio: float, symmetric: bool, order: int) -> float:
    """Between one at which the branch is `under` w and one at which it is `over`."""
    while abs(over - under) > _TOLERANCE * over + _TOLERANCE**2:
        k = (under + over) / 2
        under, over = (k, over) if _is_over_branch(k, w, ratio, symmetric, order) else (under, k)
    return under


@kernel
def branch_speeds(frequencies: np.ndarray, ratio: float, symmetric: bool, order: int) -> np.ndarray:
    """(Forward, backward) × frequencies × (phase, group) of one branch, NaN where it does not propagate."""
    turn, speeds = _lowest_point(ratio, symmetric, order), np.full((2, len(frequencies), 2), np.nan)
    cut_off = _cut_off(ratio, symmetric, order)
    lowest = _frequency(turn, ratio, symmetric, order) if turn else cut_off
    for i, w in enumerate(frequencies):
        # No mode is as slow as the first bound: neither a bending wave nor Rayleigh's.
        for side, (bound, highest) in enumerate(((2 * (math.sqrt(w) + w), math.inf), (0.0, cut_off))):
            if lowest * _MARGIN < w < highest / _MARGIN:
                k = _wavenumber(turn, bound, w, ratio, symmetric, order)
                speeds[side, i, 0], speeds[side, i, 1] = w / k, _group_speed(k, w, ratio, symmetric)
    return speeds
