"""One signal or many: checked once, and shared out among the cores."""

from collections.abc import Callable
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from tincry.core.errors import InputError
from tincry.core.jobs import Jobs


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


def over_rows(work: Callable[[slice], None], batch: np.ndarray, jobs: int | None, samples: int = 2**16) -> None:
    """Call `work` on slices of the rows that hold about so many samples, on `jobs` cores (None: all)."""
    step = max(samples // batch.shape[1], 1)
    for _ in Jobs.of(jobs).map(work, [(slice(start, start + step),) for start in range(0, len(batch), step)]):
        pass


def require_whole(**arguments: int | None) -> None:
    for name, value in arguments.items():
        if value is not None and not (isinstance(value, Integral) and value >= 1):
            raise InputError(f"{name} must be a whole number of 1 or more, not {value!r}.")


def require_rate(rate_hz: float) -> None:
    if not (isinstance(rate_hz, Real) and 0 < rate_hz < np.inf):
        raise InputError(f"rate_hz must be the sampling rate in hertz, not {rate_hz!r}.")
