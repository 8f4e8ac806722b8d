"""Which points lie within an outline. A lasso in the app and `inside` in a filter must agree, so both ask here."""

import numpy as np

_STRIPS = 255


def within(x: np.ndarray, y: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """By the even-odd rule. A point with a NaN is outside.

    The points are sorted into level strips, so that an edge meets only those beside it, however many edges there are.

    >>> within(np.array([1, 3, np.nan]), np.array([1, 3, 1]), np.array([(0, 0), (4, 0), (0, 4)])).tolist()
    [True, False, False]
    """
    (left, bottom), (right, top) = corners.min(axis=0), corners.max(axis=0)
    rows = np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y < top))

    def strip(heights: np.ndarray) -> np.ndarray:
        return ((heights - bottom) / (top - bottom or 1) * _STRIPS).astype(np.uint8)

    strips = strip(y[rows])
    rows, starts = (
        rows[np.argsort(strips, kind="stable")],
        np.r_[0, np.bincount(strips, minlength=_STRIPS + 1).cumsum()],
    )
    xs, ys, is_odd = x[rows], y[rows], np.zeros(len(rows), bool)
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        if y0 != y1:
            low, high = sorted(strip(np.array([y0, y1])).tolist())
            near = slice(starts[low], starts[high + 1])
            is_beside = (y0 > ys[near]) != (y1 > ys[near])
            is_odd[near] ^= is_beside & (xs[near] < x0 + (ys[near] - y0) * ((x1 - x0) / (y1 - y0)))
    marks = np.zeros(len(x), bool)
    marks[rows] = is_odd
    return marks


def logarithms(values: np.ndarray) -> np.ndarray:
    """Places on a logarithmic axis, where a value that is not above 0 has none."""
    return np.log10(values, out=np.full(values.shape, np.nan), where=values > 0)
