"""The outline of a flat part, with its holes."""

from pathlib import Path

import numpy as np
import pandas as pd

from tincry.core.errors import InputError
from tincry.readers.side.tables import METRES, Column, name_rows, read_side_table

MOST_CORNERS = 500
_CORNERS_OF_A_CIRCLE = 48
_COLUMNS = (
    Column("x_m", METRES, required=True),
    Column("y_m", METRES, required=True),
    Column("part", also=("name", "shape", "hole", "contour")),
    Column("diameter_m", METRES),
)


def outline_table(path: str | Path, encoding: str = "auto") -> pd.DataFrame:
    """`x_m`, `y_m`, `part` and `diameter_m`, as they are written."""
    return read_side_table(path, _COLUMNS, others=False, encoding=encoding).reindex(columns=[c.name for c in _COLUMNS])


def read_outline(path: str | Path, encoding: str = "auto") -> list[np.ndarray]:
    """Polygons, the largest first. A row with a diameter is a circle; other rows of one `part` are its corners."""
    table = outline_table(path, encoding)
    if (odd := table[["x_m", "y_m"]].isna().any(axis=1) | (table["diameter_m"] <= 0)).any():
        raise InputError(f"{path}, {name_rows(table.index[odd])}: give x and y, and any diameter above 0.")
    circles, corners = table[table["diameter_m"].notna()], table[table["diameter_m"].isna()]
    names = corners["part"].astype("str").str.casefold().ffill().fillna("")
    if (count := len(corners) + len(circles) * _CORNERS_OF_A_CIRCLE) > MOST_CORNERS:
        raise InputError(
            f"{path} has {count:,} corners, with {_CORNERS_OF_A_CIRCLE} for each circle, and at most {MOST_CORNERS} "
            "are taken. Leave out holes that are small beside the paths."
        )
    rings = [_polygon(own, path) for _, own in corners.groupby(names, sort=False)]
    turns = np.linspace(0, 2 * np.pi, _CORNERS_OF_A_CIRCLE, endpoint=False)
    for x, y, diameter in circles[["x_m", "y_m", "diameter_m"]].to_numpy(float):
        rings.append(np.c_[x + diameter / 2 * np.cos(turns), y + diameter / 2 * np.sin(turns)])
    return sorted(rings, key=_area, reverse=True)


def _polygon(corners: pd.DataFrame, path: str | Path) -> np.ndarray:
    """A corner may stand twice in a row, or again at the end."""
    ring = corners[["x_m", "y_m"]].to_numpy(float)
    ring = ring[(ring != np.roll(ring, 1, axis=0)).any(axis=1)]
    sides = np.roll(ring, -1, axis=0) - ring
    offsets = ring - ring[:, None]
    # On which side of each edge (row) each corner (column) lies.
    turns = np.sign(sides[:, :1] * offsets[..., 1] - sides[:, 1:] * offsets[..., 0])
    parted = turns * np.roll(turns, -1, axis=1) < 0
    if len(ring) < 3 or not _area(ring) > 0 or (parted & parted.T).any():
        raise InputError(
            f"{path}, {name_rows(corners.index)} enclose no plain area. List three corners or more, in their order "
            "along the edge, and name each hole in a column part."
        )
    return ring


def _area(ring: np.ndarray) -> float:
    return abs(float(ring[:, 0] @ np.roll(ring[:, 1], -1) - ring[:, 1] @ np.roll(ring[:, 0], -1))) / 2
