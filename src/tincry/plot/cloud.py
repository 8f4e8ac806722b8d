"""Millions of points, drawn in bounded memory and without those that nobody could see."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.artist import allow_rasterization
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D

from tincry.core.rows import blocks
from tincry.dsp.compiled import kernel

# Half-transparent markers, this many on one pixel, are as dark as any more would make it.
_OPAQUE = 6
# In pixels. A marker that lies farther outside the axes does not reach into them.
_MARGIN = 32


class Cloud(Line2D):
    """The points that `clusters` gives to one `cluster`. What is hidden is judged anew for any size, scale and limits.

    A plain line holds five copies of its points. This one holds the outermost, which set the limits, and gives all
    when it is asked for its data.
    """

    def __init__(self, x: np.ndarray, y: np.ndarray, clusters: np.ndarray, cluster: int, **look: Any) -> None:
        self._points, self._clusters, self._cluster = (x, y), clusters, cluster
        self._outline = np.hstack([np.empty((2, 0)), *map(_outermost, self._blocks())])
        super().__init__(*self._outline, **look)

    def get_xdata(self, orig: bool = True) -> np.ndarray:
        return self._points[0][self._clusters == self._cluster]

    def get_ydata(self, orig: bool = True) -> np.ndarray:
        return self._points[1][self._clusters == self._cluster]

    def get_xydata(self) -> np.ndarray:
        return np.column_stack(self.get_data())

    def _blocks(self) -> Iterator[np.ndarray]:
        """Each as x and y."""
        for rows in blocks(len(self._clusters)):
            own = np.flatnonzero(self._clusters[rows] == self._cluster)
            yield np.array([each[rows].take(own) for each in self._points], float)

    @allow_rasterization
    def draw(self, renderer: RendererBase) -> None:
        assert self.axes
        box = self.axes.bbox.padded(_MARGIN)
        covered = np.zeros((int(box.width) + 1, int(box.height) + 1), np.uint8)
        for points in self._blocks():
            self.set_data(*points[:, _not_hidden(self.get_transform().transform(points.T), box.x0, box.y0, covered)])
            super().draw(renderer)
        self.set_data(*self._outline)


@kernel
def _not_hidden(pixels: np.ndarray, left: float, bottom: float, covered: np.ndarray) -> np.ndarray:
    """Marks the points that still show. `covered` counts those on each pixel so far."""
    shown = np.zeros(len(pixels), np.bool_)
    for point in range(len(pixels)):
        x, y = pixels[point, 0] - left, pixels[point, 1] - bottom
        if 0 <= x < covered.shape[0] and 0 <= y < covered.shape[1] and covered[int(x), int(y)] < _OPAQUE:
            covered[int(x), int(y)] += 1
            shown[point] = True
    return shown


def _outermost(points: np.ndarray) -> np.ndarray:
    """With the least positive values, where a logarithmic axis begins."""
    points = points.compress(np.isfinite(points).all(axis=0), axis=1)
    if not points.size:
        return points
    return points[:, np.r_[points.argmin(1), points.argmax(1), np.where(points > 0, points, np.inf).argmin(1)]]
