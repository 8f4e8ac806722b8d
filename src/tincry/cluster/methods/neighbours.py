"""The nearest of some distinct landmarks, for each row."""

import numpy as np
from scipy.spatial import KDTree

from tincry.dsp.compiled import kernel, plain_step

_BLOCK = 64
# With more features, scikit-learn's matrix products are faster. With 4 to 12, it takes 2 to 5 times as long.
_MOST_FEATURES = 32


def nearest_landmarks(landmarks: np.ndarray, rows: np.ndarray | None, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows × `count`: the distances, rising, and the landmarks' numbers. Without rows, each landmark's to the others.

    A tree passes over little once there are more than a few features, and plain trying passes over nothing. So
    landmarks that lie together form blocks, each of which is passed over, or else tried whole in vector code.
    """
    if landmarks.shape[1] > _MOST_FEATURES:
        from sklearn.neighbors import NearestNeighbors

        index = NearestNeighbors(n_neighbors=count).fit(landmarks)
        return index.kneighbors(None if rows is None else rows.astype(np.float64))
    if rows is None:
        distances, found = nearest_landmarks(landmarks, landmarks, count + 1)
        return distances[:, 1:], found[:, 1:]
    order = KDTree(landmarks, leafsize=_BLOCK // 4).indices
    numbers = np.r_[order, np.full(-len(order) % _BLOCK, -1)].reshape(-1, _BLOCK)
    blocks = np.where(numbers[..., None] < 0, np.nan, landmarks[numbers]).transpose(0, 2, 1).copy()
    lows, highs = np.nanmin(blocks, axis=2).T.copy(), np.nanmax(blocks, axis=2).T.copy()
    squares, found = _searched(np.array(rows, np.float64, order="C"), blocks, numbers, lows, highs, count)
    return np.sqrt(squares), found


@kernel
def _searched(
    rows: np.ndarray, blocks: np.ndarray, numbers: np.ndarray, lows: np.ndarray, highs: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """`blocks` are blocks × features × landmarks, and `lows` and `highs` features × blocks."""
    squares, found = np.full((len(rows), count), np.inf), np.full((len(rows), count), numbers.size)
    gaps, line = np.empty(len(blocks)), np.empty(_BLOCK)
    for row in range(len(rows)):
        gaps[:] = 0
        for feature in range(len(lows)):
            value = rows[row, feature]
            for block in range(len(gaps)):
                gaps[block] += max(lows[feature, block] - value, value - highs[feature, block], 0.0) ** 2
        first = int(gaps.argmin())
        for turn in range(len(gaps)):
            block = first + turn - len(gaps) * (first + turn >= len(gaps))
            if gaps[block] <= squares[row, count - 1]:
                _fill_with_squares(line, rows, row, blocks, block)
                _keep_nearest(squares, found, row, line, numbers, block)
    return squares, found


@plain_step
def _fill_with_squares(line: np.ndarray, rows: np.ndarray, row: int, blocks: np.ndarray, block: int) -> None:
    """Four features a pass, since storing a sum takes as long as working it out."""
    line[:], width = 0, rows.shape[1]
    for at in range(0, width - 3, 4):
        a, b, c, d = rows[row, at], rows[row, at + 1], rows[row, at + 2], rows[row, at + 3]
        for each in range(len(line)):
            total = line[each] + (a - blocks[block, at, each]) ** 2 + (b - blocks[block, at + 1, each]) ** 2
            line[each] = total + (c - blocks[block, at + 2, each]) ** 2 + (d - blocks[block, at + 3, each]) ** 2
    for at in range(width - width % 4, width):
        a = rows[row, at]
        for each in range(len(line)):
            line[each] += (a - blocks[block, at, each]) ** 2


@plain_step
def _keep_nearest(
    squares: np.ndarray, found: np.ndarray, row: int, line: np.ndarray, numbers: np.ndarray, block: int
) -> None:
    """Of two that are as near, the lower number goes first."""
    last = squares.shape[1] - 1
    worst = squares[row, last]
    for each in range(len(line)):
        if line[each] <= worst:
            own, rank = (line[each], numbers[block, each]), last + 1
            while rank and own < (squares[row, rank - 1], found[row, rank - 1]):
                rank -= 1
                if rank < last:
                    squares[row, rank + 1], found[row, rank + 1] = squares[row, rank], found[row, rank]
            if rank <= last:
                squares[row, rank], found[row, rank] = own
                worst = squares[row, last]
