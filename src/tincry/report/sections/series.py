"""Specimens and their groups compared over the clusters that they share."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tincry.report import drawing
from tincry.report.blocks import Block, Plot, Table
from tincry.report.style import colour, marker
from tincry.report.timeline import start_of
from tincry.report.view import View
from tincry.report.words import MISSING, number

_MOST_DRAWN, _MOST_GROUPINGS = 40, 4
_MEASURES = {"share": "Share of hits (%)", "load": "Starts at load (N)", "strain": "Starts at strain (%)"}


def blocks(view: View) -> Iterator[Block]:
    specimens = view.detail("specimens")
    if not view.supported or not (len(specimens) or len(view.summary.get("loads", [])) > 1):
        return
    table = _by_specimen(view)
    if table["source"].nunique() < 2:
        return
    if unfounded := len(view.clusters) - len(view.supported):
        yield f"{unfounded} of these clusters are an arbitrary split: their shares say little, and they get no start."
    caption = f"Each {view.noun}'s share of a specimen's hits{view.before_the_break}, and where it starts."
    yield Plot("specimens", caption, partial(_specimens, view, table))
    yield _summary(view, table.assign(group=table["source"]), "Specimen")
    groupings = [
        name
        for name in specimens.columns.drop("source", errors="ignore")
        if 1 < specimens[name].nunique() < specimens[name].count()
    ]
    for name in groupings[:_MOST_GROUPINGS]:
        yield _summary(view, table.assign(group=table["source"].map(specimens.set_index("source")[name])), name)


def _by_specimen(view: View) -> pd.DataFrame:
    """A source's specimen is its last section that has a load, or else its last."""
    clocks = [clock for clock in view.clocks if (view.cluster * view.counted)[clock.rows].any()]
    latest = {each.source: each for each in clocks} | {
        each.source: each for each in clocks if len(view.known(each.rows, "load_n"))
    }
    rows = []
    for clock in latest.values():
        sizes = np.bincount(view.cluster[view.counted_of(clock.rows)], minlength=max(view.clusters) + 1)
        for cluster in (cluster for cluster in view.clusters if sizes[cluster] or len(view.clusterings) < 2):
            start = start_of(view, clock, cluster) if cluster in view.supported else None
            load, strain = (
                np.nan if start is None else view.column(name)[clock.rows[start]] for name in ("load_n", "strain")
            )
            rows.append((clock.source, cluster, 100 * sizes[cluster] / sizes[1:].sum(), load, 100 * strain))
    return pd.DataFrame(rows, columns=["source", "cluster", *_MEASURES]).dropna(axis=1, how="all")


def _summary(view: View, table: pd.DataFrame, title: str) -> Table:
    measures, grouped = [name for name in _MEASURES if name in table], title != "Specimen"
    groups = list(table.groupby(["group", "cluster"]))
    rows = [
        [view.short_name(cluster), str(group), *[str(len(own))] * grouped, *(_spread(own[name]) for name in measures)]
        for (group, cluster), own in groups
    ]
    header = [view.noun.capitalize(), title, *["Specimens"] * grouped, *(_MEASURES[name] for name in measures)]
    caption = f"By {title}: the mean and standard deviation between specimens." if grouped else "By specimen."
    return Table(caption, header, rows, text_columns=2, clusters=[cluster for (_, cluster), _ in groups])


def _spread(values: pd.Series) -> str:
    if not values.count():
        return MISSING
    return number(values.mean()) + f" ± {number(values.std(), 2)}" * int(values.count() > 1)


def _specimens(view: View, table: pd.DataFrame, figure: Figure) -> None:
    names, measures = table["source"].unique()[:_MOST_DRAWN], [name for name in _MEASURES if name in table]
    [row] = drawing.panels(figure, [0.3 + 0.18 * len(names)], len(measures), legend=view.legend(view.clusters))
    places = np.arange(len(names))
    for measure, axes in zip(measures, row, strict=True):
        values = table.pivot(index="source", columns="cluster", values=measure).reindex(names)
        before = values.fillna(0).cumsum(axis=1) - values.fillna(0)
        for cluster in values:
            if measure == "share":
                axes.barh(places, values[cluster].fillna(0), 0.7, before[cluster], color=colour(cluster))
            else:
                axes.plot(values[cluster], places, ls="", marker=marker(cluster), color=colour(cluster), ms=5, mew=0)
        axes.set_xlabel(_MEASURES[measure])
    drawing.name_rows(row[0], list(names), row[1:])
