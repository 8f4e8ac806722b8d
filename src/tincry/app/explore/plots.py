"""What one plot shows: a sample of points and, where there are more hits than points, their density."""

from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from tincry.app.explore.questions import Axis, Choice, Filters, Plot
from tincry.app.explore.table import HitTable
from tincry.core.columns import floats
from tincry.core.outlines import logarithms
from tincry.plot.drawing import thin

_MOST_POINTS, _RARE_POINTS, _TOP_POINTS = 1500, 500, 200
_BINS = 100, 60


@dataclass(frozen=True)
class _Scene:
    """What neither the selection nor the colouring changes."""

    visible: np.ndarray
    drawn: np.ndarray
    backdrop: dict[str, object]


class Plots:
    def __init__(self, table: HitTable) -> None:
        self._table, self._scene = table, lru_cache(12)(partial(_scene, table))

    def plotted(self, plot: Plot, choice: Choice, selected: np.ndarray | None) -> dict[str, Any]:
        """`selected` has the selection's rows, shuffled. Some of them are drawn, however few they are among all."""
        table, scene = self._table, self._scene(plot, choice.filters)
        drawn = scene.drawn
        if selected is not None:
            drawn = np.union1d(drawn, selected[scene.visible[selected]][:_RARE_POINTS])
        points = {"rows": drawn, "x": table.values(plot.x)[drawn], "y": table.values(plot.y)[drawn]}
        points["codes"] = table.groups(choice).codes[drawn]
        return scene.backdrop | points | {"plot": plot.model_dump()}


def _scene(table: HitTable, plot: Plot, filters: Filters) -> _Scene:
    x, y = table.values(plot.x), table.values(plot.y)
    visible = table.filtered(filters) & ~np.isnan(x + y)
    if plot.zoom:
        left, right, bottom, top = plot.zoom
        visible &= (x >= left) & (x <= right) & (y >= bottom) & (y <= top)
    rows = np.flatnonzero(visible)
    x, y, drawn = x[rows], y[rows], table.shuffled[visible[table.shuffled]][:_MOST_POINTS].copy()
    backdrop: dict[str, object] = {"count": len(rows), "load": _load(table, plot.x, filters.source)}
    backdrop["extent"] = [x.min(), x.max(), y.min(), y.max()] if len(rows) else None
    if len(rows) > _MOST_POINTS:
        (across, xs), (up, ys) = _binned(x, _BINS[0]), _binned(y, _BINS[1])
        cells = up * _BINS[0] + across
        counts, member = np.bincount(cells, minlength=np.prod(_BINS)), np.zeros(np.prod(_BINS), int)
        member[cells] = rows
        # One hit from each of the emptiest cells: a random sample would miss the outliers that people look for.
        filled = np.flatnonzero(counts)
        drawn = np.union1d(drawn, member[filled[np.argsort(counts[filled], kind="stable")[:_RARE_POINTS]]])
        # Hits that are as loud as each other share a cell, and none of them may be missing.
        for values in (floats(table.hits, "amplitude_db")[rows], y):
            drawn = np.union1d(drawn, rows[np.argpartition(-values, _TOP_POINTS)[:_TOP_POINTS]])
        levels = logarithms(counts).reshape(_BINS[::-1]).round(2)
        backdrop["density"] = {"x": xs, "y": ys, "z": levels}
    return _Scene(visible, drawn, backdrop)


def _binned(values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each value's bin, and the bins' edges."""
    low, span = values.min(), np.ptp(values) or 1
    return np.minimum((values - low) * (count / span), count - 1).astype(int), np.linspace(low, low + span, count + 1)


def _load(table: HitTable, x: Axis, source: str | None) -> dict[str, np.ndarray] | None:
    """In kilonewtons, beside a timeline of one recording."""
    curves = table.run.details.get("parametrics")
    if x.column != "time_s" or x.log or curves is None or "load_n" not in curves:
        return None
    if source is None and len(table.run.summary["sources"]) > 1:
        return None
    curve = (curves if source is None else curves[curves["source"] == source]).dropna(subset="load_n")
    kept = thin(floats(curve, "load_n"))
    return {"x": floats(curve, "time_s")[kept], "y": floats(curve, "load_n")[kept] / 1e3} if len(kept) else None
