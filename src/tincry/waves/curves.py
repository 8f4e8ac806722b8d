"""The table of dispersion curves, and the checks on what it is made from."""

import math
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tincry.core.errors import InputError

COLUMNS = ("mode", "frequency_hz", "phase_m_per_s", "group_m_per_s")


def require_curves(curves: pd.DataFrame) -> None:
    if not (isinstance(curves, pd.DataFrame) and set(COLUMNS) <= set(curves) and len(curves)):
        raise InputError(
            f"The curves must be a table with rows of {', '.join(COLUMNS)}. "
            "Make it with tincry.waves.lamb or tincry.waves.laminate."
        )


def lags_s_per_m(curves: pd.DataFrame) -> pd.Series:
    """How far each row's energy falls behind the fastest of them, for each metre of the way."""
    slowness = 1 / curves["group_m_per_s"].abs()
    return slowness - slowness.min()


def rising_frequencies(frequencies_hz: ArrayLike) -> np.ndarray:
    """Each once."""
    try:
        hz = np.unique(np.asarray(frequencies_hz, np.float64))
    except (TypeError, ValueError):
        hz = np.empty(0)
    if not (hz.size and np.isfinite(hz).all() and hz[0] > 0):
        raise InputError("Give one or more frequencies in hertz, all above 0, such as np.linspace(10e3, 1e6, 100).")
    return hz


def require_positive(**values: float) -> None:
    for name, value in values.items():
        if not (isinstance(value, Real) and 0 < float(value) < math.inf):
            raise InputError(f"{name} is {value!r}. Give a number above 0.")


def require_metres(thickness_m: float, below_m: float) -> None:
    require_positive(thickness_m=thickness_m)
    if thickness_m >= below_m:
        raise InputError(
            f"thickness_m is {thickness_m:g}, which looks like millimetres. "
            f"Give metres, below {below_m:g}: {thickness_m / 1000:g} for {thickness_m:g} mm."
        )
