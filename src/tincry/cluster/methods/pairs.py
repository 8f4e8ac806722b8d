"""Products and distances between two sets of rows.

Unlike a BLAS, these add in one order whatever the number of threads. The inner loops run along the second set,
which is therefore given as columns, and so become vector code even for a few features.
"""

import numpy as np

from tincry.dsp.compiled import kernel


def as_columns(rows: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(rows.T)


@kernel
def products(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """rows @ columns."""
    result = np.empty((len(rows), columns.shape[1]))
    for i in range(len(rows)):
        line = result[i]
        line[:] = 0
        for feature in range(len(columns)):
            value, column = rows[i, feature], columns[feature]
            for j in range(line.size):
                line[j] += value * column[j]
    return result


@kernel
def squared_distances(rows: np.ndarray, columns: np.ndarray, factor: float) -> np.ndarray:
    """`factor` times the squared distance from each row to each column."""
    result = np.empty((len(rows), columns.shape[1]))
    for i in range(len(rows)):
        line = result[i]
        line[:] = 0
        for feature in range(len(columns)):
            value, column = rows[i, feature], columns[feature]
            for j in range(line.size):
                line[j] += factor * (value - column[j]) ** 2
    return result


def distances_between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Squared distances, as first x second."""
    return squared_distances(first, as_columns(second), 1.0)
