"""A window that NumPy lacks. SciPy's would add a tenth of a second to the start of every analysis."""

import numpy as np


def tukey(length: int, tapered: float) -> np.ndarray:
    """Flat, but for a raised cosine at each end. The two take up the share `tapered` of it.

    >>> tukey(9, 0.5).round(2).tolist()
    [0.0, 0.5, 1.0, 1.0, 1.0, 1.0, 1.0, 0.5, 0.0]
    """
    from_end = np.minimum(np.arange(length), np.arange(length)[::-1]) / (length - 1)
    return np.sin(np.pi * np.minimum(from_end / tapered, 0.5)) ** 2
