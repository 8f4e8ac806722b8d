"""What one plot shows: a sample of points and, where there are more hits than points, their density."""

import numpy as np

from tincry.app.explore.questions import PlotQuestion
from tincry.app.explore.table import HitTable
from tincry.core.columns import floats
from tincry.plot.drawing import thin

_MOST_POINTS, _RARE_POINTS, _TOP_POINTS = 1500, 500, 200
_BINS = 100, 60


def plotted(table: HitTable, question: PlotQuestion) -> dict[str, object]:
    choice, x, y = question.choice, table.values(question.x), table.values(question.y)
    visible, selected = table.filtered(choice) & ~np.isnan(x + y), table.selected(choice)
    if question.view:
        left, right, bottom, top = question.view
        visible &= (x >= left) & (x <= right) & (y >= bottom) & (y <= top)
    rows = table.shuffled[visible[table.shuffled]]
    answer: dict[str, object] = {"count": len(rows), "load": _load(table, question)}
    drawn = rows[:_MOST_POINTS]
    if len(rows) > _MOST_POINTS:
        (across, xs), (up, ys) = _binned(x[visible], _BINS[0]), _binned(y[visible], _BINS[1])
        cells = up * _BINS[0] + across
        counts, member = np.bincount(cells, minlength=np.prod(_BINS)), np.zeros(np.prod(_BINS), int)
        member[cells] = np.flatnonzero(visible)
        # One hit from each of the emptiest cells: a random sample would miss the outliers that people look for.
        filled = np.flatnonzero(counts)
        drawn = np.union1d(drawn, member[filled[np.argsort(counts[filled], kind="stable")[:_RARE_POINTS]]])
        # Hits that are as loud as each other share a cell, and none of them may be missing.
        for values in (floats(table.hits, "amplitude_db")[rows], y[rows]):
            drawn = np.union1d(drawn, rows[np.argpartition(-values, _TOP_POINTS)[:_TOP_POINTS]])
        if selected is not None:
            drawn = np.union1d(drawn, rows[selected[rows]][:_RARE_POINTS])
        answer["density"] = {
            "x": xs,
            "y": ys,
            "z": np.log10(np.where(counts, counts, np.nan)).reshape(_BINS[::-1]).round(2),
        }
    return answer | {
        "rows": drawn,
        "x": x[drawn],
        "y": y[drawn],
        "codes": table.groups(choice.colour).codes[drawn],
        "selected": None if selected is None else selected[drawn],
    }


def _binned(values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each value's bin, and the bins' edges."""
    low, span = values.min(), np.ptp(values) or 1
    return np.minimum((values - low) * (count / span), count - 1).astype(int), np.linspace(low, low + span, count + 1)


def _load(table: HitTable, question: PlotQuestion) -> dict[str, np.ndarray] | None:
    """In kilonewtons, beside a timeline of one recording."""
    curves, source = table.run.details.get("parametrics"), question.choice.source
    if question.x.column != "time_s" or question.x.log or curves is None or "load_n" not in curves:
        return None
    if source is None and len(table.run.summary["sources"]) > 1:
        return None
    curve = (curves if source is None else curves[curves["source"] == source]).dropna(subset="load_n")
    kept = thin(floats(curve, "load_n"))
    return {"x": floats(curve, "time_s")[kept], "y": floats(curve, "load_n")[kept] / 1e3} if len(kept) else None
