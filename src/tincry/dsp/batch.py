"""One signal or many, checked once."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from tincry.errors import InputError


def as_batch(signal: ArrayLike, dtype: DTypeLike = np.float64) -> tuple[np.ndarray, bool]:
    """Signals x samples, and whether a single signal was given."""
    if np.iscomplexobj(signal):
        raise InputError("signal is complex. Give real samples.")
    try:
        array = np.require(signal, dtype, ["C", "W", "E"])
    except (TypeError, ValueError):
        raise InputError("signal must be numbers: one signal, or a batch of signals of equal length.") from None
    if array.ndim not in (1, 2) or array.size == 0:
        raise InputError(f"signal has the shape {array.shape}. Give samples, or signals x samples.")
    if not np.isfinite(array).all():
        raise InputError("signal has NaN or infinite samples. Cut them out, or mend them.")
    return np.atleast_2d(array), array.ndim == 1
