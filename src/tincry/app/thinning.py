"""No more dots than a chart can show."""

import numpy as np
import pandas as pd


def bins_of(values: np.ndarray, count: int) -> np.ndarray:
    return ((values - values.min()) * (count / (np.ptp(values) or 1))).astype(np.int64)


def one_of_each_cell(x: np.ndarray, y: np.ndarray, grid: tuple[int, int], kinds: np.ndarray | int = 0) -> np.ndarray:
    """Positions of the first dot of each kind in each cell, so that a lone one is never lost, and of the highest."""
    cells = pd.DataFrame({"x": bins_of(x, grid[0]), "y": bins_of(y, grid[1]), "kind": kinds})
    return np.union1d(np.flatnonzero(~cells.duplicated()), y.argmax())
