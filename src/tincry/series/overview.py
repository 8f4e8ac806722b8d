"""The tables that sum a run up: its clusters, its recordings, where each cluster starts, and the specimens' groups."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from tincry.core.columns import floats, median
from tincry.core.results import RunTables
from tincry.core.words import listed
from tincry.series.loads import load_curve, loads
from tincry.series.view import Clock, View

MEDIANS = (
    "amplitude_db",
    "rise_time_s",
    "duration_s",
    "peak_frequency_hz",
    "centroid_frequency_hz",
    "average_frequency_hz",
)
# What the specimens are compared by: columns of `starts`.
MEASURES = ("share", "start_load_n", "start_strain")
START_SHARE, _START_HITS = 0.05, 3
_MOST_GROUPINGS = 4


def viewed(run: RunTables | View) -> View:
    """With these tables, which are worked out here unless the run has stored them."""
    view = run if isinstance(run, View) else View(run)
    if "totals" not in view.details:
        starts = pd.DataFrame(row for clock in view.clocks for row in _starts(view, clock))
        tables = {
            "totals": _totals(view),
            "clusters": _clusters(view),
            "recordings": pd.DataFrame(_recording(view, clock) for clock in view.clocks),
            "starts": (starts := starts.assign(is_specimen=_is_specimen(view, starts)) if len(starts) else starts),
            "groups": _groups(view, starts),
            "stage_loads": pd.DataFrame(row for clock in view.clocks for row in _stage_loads(view, clock)),
        }
        view.details |= {name: table for name, table in tables.items() if len(table)}
    return view


def _totals(view: View) -> pd.DataFrame:
    totals = {
        "channels": pd.Series(view.column("channel")).nunique(),
        "pulses": np.sum(view.column("pulser") == 1),
        "specimen_hits": len(view.rows),
        "counted_hits": len(view.counted_of(view.rows)),
        "median_error_m": np.nan if view.run.events is None else median(floats(view.run.events, "error_m")),
    }
    return pd.DataFrame([totals])


def _clusters(view: View) -> pd.DataFrame:
    """The energy of a saturated hit is not known."""
    is_saturated, rows = view.column("saturated") == 1, []
    for cluster, own in view.members.items():
        rows.append(
            {"cluster": cluster, "hits": len(own), "between_two": len(view.known(own, "second_cluster"))}
            | {
                "saturated": is_saturated[own].sum(),
                "energy_aj": np.nansum(view.column("energy_aj")[own[~is_saturated[own]]]),
            }
            | {name: median(view.column(name)[own]) for name in MEDIANS}
        )
    if (table := pd.DataFrame(rows)).empty:
        return table
    return table.assign(
        share=table["hits"] / max(table["hits"].sum(), 1), energy_share=table["energy_aj"] / table["energy_aj"].sum()
    )


def _recording(view: View, clock: Clock) -> dict[str, object]:
    channels, amplitudes, energies = (
        pd.Series(view.column(name)[clock.rows]) for name in ("channel", "amplitude_db", "energy_aj")
    )
    before, times = (
        (energies * view.counted[clock.rows]).fillna(0),
        pd.Series(clock.when if clock.timed else [], dtype=float),
    )
    return {
        "source": clock.source,
        "section": clock.section,
        "channels": listed(np.unique(channels.dropna()).astype(int), most=8),
        "hits": len(clock.rows),
        "first_s": times.min(),
        "last_s": times.max(),
        "loudest_db": amplitudes.max(),
        "energy_aj": energies.sum(min_count=1),
        "break_s": clock.break_s,
        "strongest_place": before.argmax() + 1 if before.any() else np.nan,
        "strongest_share": before.max() / before.sum() if before.any() else np.nan,
    }


def _starts(view: View, clock: Clock) -> Iterator[dict[str, object]]:
    """A `place` is a hit's number in its recording, from 1."""
    clusters = view.cluster[clock.rows] * view.counted[clock.rows]
    for cluster in view.clusters:
        places = np.flatnonzero(clusters == cluster)
        start = _start_of(view, clock, cluster, places) if cluster in view.supported else None
        course = places[[0, (len(places) - 1) // 2, -1]] + 1 if len(places) else [np.nan] * 3
        yield (
            {"source": clock.source, "section": clock.section, "cluster": cluster, "hits": len(places)}
            | {
                "share": len(places) / (np.count_nonzero(clusters) or 1),
                "start_place": np.nan if start is None else start + 1,
            }
            | {
                f"start_{name.removeprefix('time_')}": np.nan if start is None else view.column(name)[clock.rows[start]]
                for name in ("hit_id", "time_s", "load_n", "strain")
            }
            | dict(zip(("first_place", "half_place", "last_place"), course, strict=True))
        )


def _start_of(view: View, clock: Clock, cluster: int, places: np.ndarray) -> int | None:
    """A stray early hit must not set a cluster's start. A stage starts where it is first labelled, or prevails."""
    if not view.model.get("staged"):
        needed = max(_START_HITS, math.ceil(START_SHARE * len(places)))
        return int(places[needed - 1]) if len(places) >= needed else None
    if "prediction" not in view.summary:
        return int(places[0]) if len(places) else None
    spans = view.detail("stages", clock).reindex(columns=["start_s", "label", "other"])
    own = spans[(spans["label"] == view.classes[cluster - 1]) & spans["other"].isna()]
    return int(np.searchsorted(clock.when, own["start_s"].min())) if len(own) else None


def _is_specimen(view: View, starts: pd.DataFrame) -> list[bool]:
    """A source's specimen is its last section that has a load, or else its last."""
    clocks = [clock for clock in view.clocks if (view.cluster[clock.rows] * view.counted[clock.rows]).any()]
    latest = {
        each.source: each.section for each in sorted(clocks, key=lambda each: len(view.known(each.rows, "load_n")) > 0)
    }
    return [latest.get(source) == section for source, section in zip(starts["source"], starts["section"], strict=True)]


def _groups(view: View, starts: pd.DataFrame) -> pd.DataFrame:
    """By each of the user's columns that some specimens share: the mean and the deviation between them."""
    if (specimens := view.detail("specimens")).empty or starts.empty:
        return pd.DataFrame()
    specimens, starts, tables = specimens.set_index("source"), starts[starts["is_specimen"]], []
    for name in [name for name in specimens.columns if 1 < specimens[name].nunique() < specimens[name].count()][
        :_MOST_GROUPINGS
    ]:
        groups = starts.assign(group=starts["source"].map(specimens[name])).groupby(["group", "cluster"])[
            list(MEASURES)
        ]
        table = groups.mean().join(groups.std().add_suffix("_sd")).assign(specimens=groups.size())
        tables.append(table.reset_index().astype({"group": "str"}).assign(by=name))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _stage_loads(view: View, clock: Clock) -> Iterator[dict[str, object]]:
    """At the ends of each span of `stages`."""
    spans = view.detail("stages", clock)
    for load in loads(view, clock)[:1] if len(spans) else ():
        for start, end in np.interp(spans[["start_s", "end_s"]], *load_curve(view, clock, load.column, with_gaps=True)):
            yield {"source": clock.source, "section": clock.section, "column": load.column, "start": start, "end": end}
