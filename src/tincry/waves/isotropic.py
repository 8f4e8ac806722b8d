"""The Lamb modes of an isotropic plate."""

import math
import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tincry.core.errors import InputError
from tincry.waves.curves import COLUMNS, require_metres, require_positive, rising_frequencies
from tincry.waves.rayleigh_lamb import branch_speeds

_THICKEST_M = 0.5
_SLOWEST_M_PER_S = 20
_MOST_ORDERS = 5000


def lamb(
    frequencies_hz: ArrayLike,
    *,
    thickness_m: float,
    longitudinal_m_per_s: float,
    shear_m_per_s: float,
    modes: str | Iterable[str] | None = None,
) -> pd.DataFrame:
    """Find the exact speeds of the Lamb modes in a plate that is alike in all directions, such as one of metal.

    Args:
        frequencies_hz: One or more, in hertz.
        thickness_m: The plate's whole thickness, in metres, below 0.5.
        longitudinal_m_per_s: The material's bulk longitudinal speed, in metres a second.
        shear_m_per_s: Its bulk shear speed, in metres a second.
        modes: Names such as `["A0", "S0", "S1", "S1b"]`. By default, every mode that propagates.

    Returns:
        A row for each mode and each frequency at which it propagates: `mode`, `frequency_hz`, `phase_m_per_s` and
            `group_m_per_s`. A backward branch has a name such as `S1b`, and a negative group speed.

    Examples:
        >>> from tincry.waves import lamb
        >>> lamb(300e3, thickness_m=0.003, longitudinal_m_per_s=6420, shear_m_per_s=3040).round()
          mode  frequency_hz  phase_m_per_s  group_m_per_s
        0   A0      300000.0         2235.0         3055.0
        1   S0      300000.0         5270.0         5087.0
    """
    hz = rising_frequencies(frequencies_hz)
    require_metres(thickness_m, _THICKEST_M)
    ratio = _squared_ratio(longitudinal_m_per_s, shear_m_per_s)
    scaled = np.pi * hz * thickness_m / shear_m_per_s
    wanted = None if modes is None else [modes] if isinstance(modes, str) else list(modes)
    names, rows = [], [np.empty((0, 3))]
    for order, letter in _all_branches(scaled[-1], ratio) if wanted is None else sorted(set(map(_branch, wanted))):
        for suffix, speeds in zip(("", "b"), branch_speeds(scaled, ratio, letter == "S", order), strict=True):
            name, exists = f"{letter}{order}{suffix}", ~np.isnan(speeds[:, 0])
            if wanted is None or name in wanted:
                names += [name] * exists.sum()
                rows.append(np.column_stack([hz, speeds * shear_m_per_s])[exists])
    return pd.DataFrame(dict(zip(COLUMNS, [pd.array(names, "str"), *np.concatenate(rows).T], strict=True)))


def _squared_ratio(longitudinal_m_per_s: float, shear_m_per_s: float) -> float:
    require_positive(longitudinal_m_per_s=longitudinal_m_per_s, shear_m_per_s=shear_m_per_s)
    if min(longitudinal_m_per_s, shear_m_per_s) < _SLOWEST_M_PER_S:
        raise InputError("A speed looks like km/s or mm/µs. Give metres a second: 3040 for 3.04 km/s.")
    # At 3/4, Poisson's ratio is −1.
    if (ratio := float(shear_m_per_s / longitudinal_m_per_s) ** 2) >= 3 / 4:
        raise InputError(
            f"No solid has a shear speed of {shear_m_per_s:g} m/s and a longitudinal one of {longitudinal_m_per_s:g}. "
            "The shear speed must be below 0.866 of the other, and is about half of it in metals. Are they swapped?"
        )
    return ratio


def _all_branches(highest: float, ratio: float) -> list[tuple[int, str]]:
    """Each half wave of either kind through the thickness adds one, and a backward branch starts a little early."""
    if (orders := int(highest * (1 + math.sqrt(ratio)) / math.pi) + 2) > _MOST_ORDERS:
        raise InputError(f"About {2 * orders:,} modes propagate. Check the frequencies, or name some in `modes`.")
    return [(order, letter) for order in range(orders) for letter in "AS"]


def _branch(mode: str) -> tuple[int, str]:
    if not (parts := re.fullmatch(r"([AS])(0|[1-9]\d{0,5})b?", str(mode))):
        raise InputError(f"There is no Lamb mode {mode!r}. Give a list of names such as 'A0', 'S0', 'A1' or 'S1b'.")
    return int(parts[2]), parts[1]
