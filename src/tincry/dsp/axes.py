"""The principal axes of a cloud of rows."""

import numpy as np


def principal_axes(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The centre, the axes along which the rows vary (at least one, widest first) and the variance along each."""
    centre = rows.mean(axis=0, dtype=np.float64)
    variances, axes = np.linalg.eigh((rows - centre).T @ (rows - centre) / max(len(rows) - 1, 1))
    count = max(int(np.sum(variances > 1e-10 * variances[-1])), 1)
    variances, axes = variances[::-1][:count].clip(0), axes.T[::-1][:count]
    # The sign of an axis is arbitrary, and would mirror figures from one machine to the next.
    return centre, axes * np.sign(axes[np.arange(count), np.abs(axes).argmax(axis=1)])[:, None], variances


def leading_components(rows: np.ndarray, most: int | None = None) -> np.ndarray:
    centre, axes, _ = principal_axes(rows)
    return (rows - centre) @ axes[:most].T
