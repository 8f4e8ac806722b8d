"""The fundamental modes of laminates and wood."""

import math
from collections.abc import Sequence
from itertools import groupby, product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tincry.core.errors import InputError
from tincry.core.threads import one_thread
from tincry.waves.curves import COLUMNS, rising_frequencies
from tincry.waves.elements import FUNDAMENTALS, Family, families
from tincry.waves.plies import Ply, angles_of

_MOST_NODES = 600
# With more motions than this, a family's sketch finds the speed, and one step in the whole family mostly confirms it.
_SKETCHED_FROM = 120
_TOLERANCE, _MOST_STEPS = 1e-8, 60


def laminate(
    frequencies_hz: ArrayLike,
    ply: Ply | Sequence[Ply],
    layup: str | Sequence[float] = "[0]",
    *,
    direction_deg: float = 0.0,
) -> pd.DataFrame:
    """Find the speeds of the flexural (A0), shear (SH0) and extensional (S0) modes of a laminate or a board.

    Args:
        frequencies_hz: One or more, in hertz.
        ply: The `Ply` of which all layers are made, or one for each angle of the lay-up.
        layup: The plies' angles in degrees, from one face to the other: a list, or a code such as `"[0/±45/90]2s"`.
        direction_deg: The direction in which the crests travel, in degrees, measured as the plies' angles are.

    Returns:
        A row for each mode and frequency: `mode`, `frequency_hz`, `phase_m_per_s` and `group_m_per_s`. The group
            speed is the part along `direction_deg`: off the axes of symmetry, the energy also drifts sideways.

    Examples:
        >>> from tincry.waves import Ply, laminate
        >>> glass = Ply.from_moduli(thickness_m=0.25e-3, density_kg_m3=1900, e1_pa=40e9, e2_pa=10e9, g12_pa=4e9,
        ...                         nu12=0.3, nu23=0.4)
        >>> laminate(100e3, glass, "[0/90]2s").round()
          mode  frequency_hz  phase_m_per_s  group_m_per_s
        0   A0      100000.0          980.0         1415.0
        1  SH0      100000.0         1451.0         1451.0
        2   S0      100000.0         3661.0         3645.0
    """
    hz, angles = rising_frequencies(frequencies_hz), angles_of(layup)
    plies = list(ply) if isinstance(ply, Sequence) else [ply] * len(angles)
    if len(plies) != len(angles) or not all(isinstance(each, Ply) for each in plies):
        raise InputError(f"Give one tincry.waves.Ply, or a list with one for each of the {len(angles)} angles.")
    if not math.isfinite(direction_deg):
        raise InputError(f"direction_deg is {direction_deg}. Give an angle in degrees.")
    if sum(_orders(plies, hz[-1])) > _MOST_NODES:
        raise InputError(f"The plate has too many plies or wavelengths at {hz[-1]:g} Hz. Give lower frequencies.")
    turned, slowest = [angle - direction_deg for angle in angles], min(map(_shear_speed, plies))
    thickness_m = sum(each.thickness_m for each in plies)
    rows: dict[str, list[tuple[str, float, float, float]]] = {mode: [] for mode in FUNDAMENTALS}
    # The matrices are small, and threads would only wait for each other.
    with one_thread():
        for orders, own in groupby(hz, lambda each: _orders(plies, each)):
            own_hz = list(own)
            for family in families(plies, turned, orders):
                sketch = family.sketch(thickness_m) if len(family.stiffnesses[0]) > _SKETCHED_FROM else None
                for mode, each in product(family.modes, own_hz):
                    guess = _speeds(sketch, mode, 2 * np.pi * each, slowest)[0] if sketch else slowest
                    rows[mode].append((mode, each, *_speeds(family, mode, 2 * np.pi * each, guess)))
    return pd.DataFrame([row for own in rows.values() for row in own], columns=COLUMNS)


def _shear_speed(ply: Ply) -> float:
    return math.sqrt(min(ply.c44_pa, ply.c55_pa, ply.c66_pa) / ply.density_kg_m3)


def _orders(plies: Sequence[Ply], frequency_hz: float) -> list[int]:
    """A degree more for each radian of the slowest wave through a ply, and some for motion that clings to a face."""
    radians = [2 * np.pi * frequency_hz * ply.thickness_m / _shear_speed(ply) for ply in plies]
    return [4 + int(each + 2 * math.sqrt(each)) for each in radians]


def _speeds(family: Family, mode: str, omega: float, guess_m_per_s: float) -> tuple[float, float]:
    """Phase and group. Newton's method on logarithms, in which a branch is nearly straight, kept within a bracket."""
    k, low, high = omega / guess_m_per_s, 0.0, math.inf
    for _ in range(_MOST_STEPS):
        reached, group = family.at(mode, k)
        if abs(miss := math.log(omega / reached)) < _TOLERANCE:
            break
        low, high = (k, high) if miss > 0 else (low, k)
        # A flat stretch would throw the next try far away.
        k *= math.exp(np.clip(miss / max(group * k / reached, 1e-3), -2, 2))
        k = k if low < k < high else (low + high) / 2
    return omega / k, group
