"""`Indices`: the damage indices of each recording, overall and by cluster."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from tincry.core.columns import SOURCE_LEVELS, floats, loading_column, rows_by_clock
from tincry.core.results import Findings, stacked
from tincry.core.rows import at, in_order_of, rows_at, zeros
from tincry.core.summary import Summary
from tincry.core.words import counted, listed
from tincry.hits.events import are_loudest, source_levels
from tincry.hits.table import Hits
from tincry.indices.amplitudes import FEWEST_FOR_B
from tincry.indices.cycles.tables import Recording, with_cycles
from tincry.indices.intensity import is_tensile
from tincry.indices.standard import INDICES, Test

_ALL = 0
_SHAPE = ["ra_value_s_per_v", "average_frequency_hz"]
# Continuous emission only just crosses the threshold: nearly all of its hits lie within so many dB of it.
_CONTINUOUS_DB, _NEARLY_ALL = 6, 0.95
_FEWEST_EVENTS = 20


@dataclass(frozen=True, eq=False, repr=False)
class Indices:
    """The damage indices, as `find_indices` gives them.

    Attributes:
        hits: The hits, with `crack_mode` if `indices.crack_slope` is set. Those of a cyclic test have `cycle`, `phase`
            and `cycle_position`, with `_found` after a name that the user's columns have taken.
    """

    hits: Hits
    findings: Findings

    @property
    def totals(self) -> pd.DataFrame:
        """A row for each recording (`cluster` 0) and each of its clusters, if it has 20 events or more."""
        return self.tables.get("index_totals", pd.DataFrame())

    @property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        """The indices through each test, by the names of a run's `details`."""
        return self.findings.tables

    def __repr__(self) -> str:
        if self.totals.empty:
            return "<Indices: none>"
        clusters = len(set(self.totals["cluster"]) - {_ALL})
        of_clusters = f" and {counted(clusters, 'cluster')}" if clusters else ""
        return f"<Indices: of {listed(self.totals['source'].unique())}{of_clusters}>"


def measured_indices(hits: Hits, groups: pd.Series | None) -> Indices:
    """`groups` numbers the hits' clusters or classes from 1. An event counts once, by its loudest hit."""
    settings = hits.recipe.indices
    if hits.all.empty or hits.segments is not None:
        return Indices(hits, Findings())
    if settings.crack_slope and set(_SHAPE) <= set(hits.all.columns):
        shape = hits.all[_SHAPE].dropna()
        tensile = is_tensile(shape[_SHAPE[0]], shape[_SHAPE[1]], settings.crack_slope, settings.crack_intercept_khz)
        hits = hits.with_results(crack_mode=pd.Series(np.where(tensile, "tensile", "shear"), shape.index, "str"))
    table, is_counted = (
        hits.all.assign(cluster=zeros(hits.all.index) if groups is None else groups),
        hits.counted.to_numpy(),
    )
    if table.columns.isin(SOURCE_LEVELS).any() and "event_id" in table:
        levels = source_levels(table.assign(event_id=table["event_id"].where(table["selected"]))).reindex(
            table["event_id"]
        )
        table = table.assign(**{name: floats(levels, name) for name in levels.columns})
    complete_db = hits.findings.entries.get("attenuation", {}).get("complete_db", np.nan)
    entries = Summary(indices=settings.model_dump() | settings.constants._asdict())
    curve_rows, times_s, pieces, recordings = rows_by_clock(hits.curves), floats(table, "time_s"), [], []
    for (source, section), rows in rows_by_clock(table).items():
        if source in hits.findings.entries.get("excluded", {}):
            continue
        rows = in_order_of(times_s, rows)
        end_s = hits.breaks.get((source, section), np.inf) if hits.recipe.cluster.before_break else np.inf
        curve = _curve(hits.curves.iloc[curve_rows.get((source, section), [])], end_s)
        own = at(rows, at(is_counted, rows))
        test = Test(table, own, are_loudest(table, own), curve, settings, complete_db)
        early = at(rows, at(times_s, rows) < end_s)
        recordings.append(Recording(source, section, early, curve, partial(_events_s, test)))
        if _is_continuous(test):
            entries.setdefault("continuous", []).append({"source": source, "section": section})
            continue
        for cluster in _clusters_of(test) if len(test) >= _FEWEST_EVENTS else ():
            found = _tables(_part_of(test, cluster))
            pieces += [(name, each.assign(source=source, section=section, cluster=cluster)) for name, each in found]
    hits, of_cycles = with_cycles(hits, recordings)
    return Indices(hits, Findings(entries, stacked([*pieces, *of_cycles])))


def _is_continuous(test: Test) -> bool:
    if "threshold_db" not in test.hits:
        return False
    excess = pd.Series(test.column("amplitude_db") - test.column("threshold_db"), copy=False)
    return excess.count() >= FEWEST_FOR_B and bool(excess.quantile(_NEARLY_ALL) < _CONTINUOUS_DB)


def _clusters_of(test: Test) -> list[int]:
    """All events, and each cluster that has enough, if there are several."""
    sizes = test.series("cluster").value_counts().drop(_ALL, errors="ignore").sort_index()
    return [_ALL, *(int(each) for each in sizes.index[sizes >= _FEWEST_EVENTS] if len(sizes) > 1)]


def _part_of(test: Test, cluster: int) -> Test:
    if cluster == _ALL:
        return test
    return replace(test, is_event=test.is_event & rows_at(test.hits["cluster"], test.rows).isin([cluster]).to_numpy())


def _events_s(test: Test) -> Iterator[tuple[int, np.ndarray]]:
    for cluster in _clusters_of(test):
        times_s = _part_of(test, cluster).column("time_s")
        yield cluster, times_s[~np.isnan(times_s)]


def _curve(curve: pd.DataFrame, end_s: float) -> pd.DataFrame:
    curve = curve.reindex(columns=["time_s", "load_n", "displacement_m", "stress_pa"])
    curve = curve.dropna(subset=["time_s", loading_column(curve)])
    # Where an input was clipped, neither the peaks nor the work are known.
    is_known = not np.isinf(curve.to_numpy(float)).any()
    return curve[(curve["time_s"] <= end_s) & is_known].sort_values("time_s", kind="stable")


def _tables(test: Test) -> Iterator[tuple[str, pd.DataFrame]]:
    totals: dict[str, float | str] = {"events": len(test)}
    for name, index in INDICES.items():
        result = index.measure(test)
        totals |= result.totals
        if result.table is not None and len(result.table):
            yield name, result.table
    yield "index_totals", pd.DataFrame([totals])
