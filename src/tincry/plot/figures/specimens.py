"""The specimens of a series, side by side."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from tincry.core.quantities import Quantity, quantity
from tincry.core.words import Unit, listed
from tincry.plot import drawing
from tincry.plot.abscissa import column_for
from tincry.plot.drawing import Canvas
from tincry.plot.figures.loading import usual_grouping
from tincry.plot.public import in_pages, needed, page_of, public, require
from tincry.plot.style import INK, colour, marker
from tincry.series.groups import in_order
from tincry.series.loads import AXES
from tincry.series.measures import after_the_peak, best_reading, group_of, interval_columns, measure
from tincry.series.view import View

__all__ = ["onsets", "specimens"]
_MOST_SPECIMENS = 40
MEASURE_NAMES = {
    "share": Quantity("Share of hits", Unit("%", 100)),
    "start_stress_pa": Quantity("Starts at stress", quantity("stress_pa").unit),
    "start_load_n": Quantity("Starts at load", quantity("load_n").unit),
    "start_strain": Quantity("Starts at strain", quantity("strain").unit),
}


_LOOKS: dict[str, dict[str, Any]] = {
    "first_hit": {"label": "First hit", "marker": "|", "color": "#52606d", "ms": 5, "mew": 0.9},
    "knee": {"label": "Knee of the energy", "marker": "D", "mec": INK, "mfc": "white", "ms": 3.2, "mew": 0.7},
    "ae_onset": {"label": "Onset", "marker": "o", "color": colour(1), "ms": 5, "mew": 0},
}
_BAR = "#dde2e7"


def onset_pages(view: View) -> list[Sequence[int]]:
    """Rows of `specimen_results`, with the specimens of a group together."""
    table, column = view.detail("specimen_results"), best_reading(view, "ae_onset")
    if column is None:
        return []
    rows = np.flatnonzero(table[column.replace("ae_onset", "first_hit")].notna() | table[column].notna())
    if by := usual_grouping(view):
        groups = group_of(view, by)
        places = groups.map({name: place for place, name in enumerate(in_order(groups))})
        rows = rows[np.argsort(places.to_numpy(float)[rows], kind="stable")]
    return in_pages(rows.tolist(), _MOST_SPECIMENS)


def unmarked(view: View, table: pd.DataFrame, reading: str) -> str:
    """Why these rows of `specimen_results` lack marks by this reading, and which specimens have no row at all."""
    every, shown = view.detail("specimen_results"), [row for page in onset_pages(view) for row in page]
    word = measure(view, f"ae_onset_{reading}").name.removeprefix("Onset ").replace("over", "share of the")
    reasons = {f"Left out, for lack of {word}": every["source"].drop(every.index[shown])}
    for moment, name in {"first_hit": "first hit", "ae_onset": "onset", "knee": "knee"}.items():
        is_found = table.reindex(columns=[f"{moment}_{each}" for each in ("s", *AXES)]).notna().any(axis=1)
        is_marked = table[f"{moment}_{reading}"].notna()
        reasons[f"No {name} was found"] = table["source"][~is_found]
        reasons[f"The {word} is not known at the {name}"] = table["source"][is_found & ~is_marked]
        if reading not in ("s", "strain"):
            reasons[f"The {name} comes after the peak load"] = after_the_peak(table[is_marked], moment)
    return " ".join(f"{why}: {listed(names, 6)}." for why, names in reasons.items() if len(names))


@public
def onsets(view: View, ax: Canvas, *, against: str | None = None, page: int = 0) -> None:
    """For each specimen: the first hit, the onset of significant emission with its interval, and the energy's knee.

    They are drawn by stress (MPa), else by load (N), else by time (s), on a bar that ends at the strength.
    `against` may choose time, load, stress, strain or share (of the strength).
    """
    table = view.detail("specimen_results").iloc[list(page_of(onset_pages(view), page, "onset of emission"))]
    onset = (
        f"ae_onset_{column_for(view, against).removeprefix('time_')}"
        if against
        else best_reading(view, "ae_onset") or ""
    )
    require(onset in table and view.detail("specimen_results")[onset].count(), f"onsets by {against}")
    reading, places = onset.removeprefix("ae_onset_"), np.arange(len(table))
    shown = quantity("time_s" if reading == "s" else reading)
    end = f"peak_{reading}" if f"peak_{reading}" in table else f"break_{reading}"
    drawing.note(ax, unmarked(view, table, reading))
    [[axes]] = drawing.panels(ax, [0.3 + 0.17 * len(table)])
    if reading != "strength_share" and table[end].count():
        axes.barh(places, table[end] * shown.unit.per_si, 0.62, color=_BAR)
        drawing.explain(axes, measure(view, end).name, color=_BAR, lw=6, solid_capstyle="butt")
    axes.hlines(places, *(table[each] * shown.unit.per_si for each in interval_columns(onset)), color=colour(1))
    for moment, look in _LOOKS.items():
        if (values := table[f"{moment}_{reading}"]).count():
            axes.plot(values * shown.unit.per_si, places, ls="", **look)
            drawing.explain(axes, ls="", **look)
    axes.set(xlabel=shown.label, xlim=(min(axes.get_xlim()[0], 0) if reading != "s" else None, None))
    drawing.label_rows(axes, table["source"].tolist())


def shown_measures(starts: pd.DataFrame) -> list[str]:
    """The load says nothing new beside the stress."""
    known = [name for name in MEASURE_NAMES if starts[name].count()]
    return [name for name in known if name != "start_load_n" or "start_stress_pa" not in known]


def specimen_starts(view: View) -> pd.DataFrame:
    starts = needed(view, "starts")
    return starts[starts["is_specimen"]]


def specimen_pages(view: View) -> list[Sequence[str]]:
    return in_pages(specimen_starts(view)["source"].unique().tolist(), _MOST_SPECIMENS)


@public
def specimens(view: View, ax: Canvas, *, page: int = 0) -> None:
    """Each cluster's share of a specimen's hits (%), and where it starts: stress (MPa) or load (N), and strain (%)."""
    table = specimen_starts(view)
    names, measures = page_of(specimen_pages(view), page, "clusters"), shown_measures(table)
    [row] = drawing.panels(ax, [0.3 + 0.18 * len(names)], len(measures), legend=view.legend(view.clusters))
    places = np.arange(len(names))
    for name, axes in zip(measures, row, strict=True):
        values = (
            table.pivot(index="source", columns="cluster", values=name).reindex(list(names))
            * MEASURE_NAMES[name].unit.per_si
        )
        for cluster in view.clusters:
            if name == "share":
                axes.barh(
                    places, values[cluster], 0.7, (values.cumsum(axis=1) - values)[cluster], color=colour(cluster)
                )
            else:
                axes.plot(values[cluster], places, ls="", marker=marker(cluster), color=colour(cluster), ms=5, mew=0)
        axes.set_xlabel(MEASURE_NAMES[name].label)
    drawing.label_rows(row[0], list(names), row[1:])
