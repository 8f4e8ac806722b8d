"""Hits and curves with no more points than a chart can show."""

import numpy as np
import pandas as pd

from tincry.app.series.loads import has_times
from tincry.app.thinning import bins_of, one_of_each_cell
from tincry.core.columns import floats
from tincry.hits.table import Hits
from tincry.indices.standard import thinned

_MOST_DOTS, _GRID, _STEPS = 4000, (200, 24), 1000
_UNITS = {"load_n": ("Load", "kN", 1e-3), "stress_pa": ("Stress", "MPa", 1e-6)}


def _last_section(table: pd.DataFrame, hits: Hits) -> pd.DataFrame:
    """Where recording was started again, that is the test."""
    sections = hits.all["section"] if len(hits.all) else table["section"]
    return table[table["section"] == sections.max()] if len(table) else table


def _places_of(table: pd.DataFrame) -> np.ndarray:
    """Times, or else the hits' order."""
    return floats(table, "time_s") if has_times(table) else np.arange(1.0, len(table) + 1)


def line_of(table: pd.DataFrame, column: str, hits: Hits | None = None) -> dict[str, object]:
    """With `hits`, the table is on their clock."""
    title, unit, factor = _UNITS.get(column, (column, "V" if column.endswith("_v") else "", 1))
    if hits is not None:
        table = _last_section(table.reindex(columns=["section", "time_s", column]), hits)
    points = pd.DataFrame({"x": _places_of(table), "y": floats(table, column) * factor}).dropna()
    points = thinned(points.sort_values("x", kind="stable", ignore_index=True), "y", _MOST_DOTS)
    return {"title": title, "unit": unit, "x": points["x"].to_numpy(), "y": points["y"].to_numpy()}


def dots_of(hits: Hits, span: tuple[float, float] | None) -> dict[str, object]:
    """The amplitudes and the running count within `span`."""
    table = hits.all.reindex(columns=["section", "time_s", "amplitude_db", "pulser"])
    table = _last_section(table[~table["pulser"].astype(bool)], hits)
    places, levels = _places_of(table), floats(table, "amplitude_db")
    order = np.argsort(places, kind="stable")[: np.isfinite(places).sum()]
    places, levels = places[order], levels[order]
    first, last = np.searchsorted(places, span) if span else (0, len(places))
    shown = np.arange(max(first - 1, 0), min(last + 1, len(places)))
    steps = shown if len(shown) <= _STEPS else shown[_lasts_of_each(bins_of(places[shown], _STEPS))]
    dots = shown[np.isfinite(levels[shown])]
    if len(dots) > _MOST_DOTS:
        dots = dots[one_of_each_cell(places[dots], levels[dots], _GRID)]
    return {
        "x": places[dots],
        "amplitude_db": levels[dots],
        "count_x": places[steps],
        "count": steps + 1,
        "total": len(places),
        "ends": places[[0, -1]] if len(places) else [],
        "levels": [np.nanmin(levels), np.nanmax(levels)] if np.isfinite(levels).any() else [],
        "is_thinned": len(shown) > _MOST_DOTS,
    }


def _lasts_of_each(bins: np.ndarray) -> np.ndarray:
    return np.union1d(np.flatnonzero(np.diff(bins, append=-1)), 0)
