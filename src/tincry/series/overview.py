"""The tables that sum a run up: its clusters, its recordings, its specimens and their groups."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tincry.core.columns import flags, floats, median
from tincry.core.results import RunTables
from tincry.core.rows import at
from tincry.core.words import listed
from tincry.recipes.series import SeriesSettings
from tincry.series.course import Course
from tincry.series.groups import compared_groups
from tincry.series.loads import load_curve, loads
from tincry.series.specimens import specimen_results, specimens_among
from tincry.series.spots import spot_tables
from tincry.series.stages import found_stages
from tincry.series.starts import starts
from tincry.series.view import Clock, View

MEDIANS = (
    "amplitude_db",
    "rise_time_s",
    "duration_s",
    "peak_frequency_hz",
    "centroid_frequency_hz",
    "average_frequency_hz",
)


def viewed(run: RunTables | View, settings: SeriesSettings | None = None) -> View:
    """With these tables, which are worked out here unless the run has stored them."""
    view = run if isinstance(run, View) else View(run)
    if "specimen_results" not in view.details:
        settings, courses = settings or SeriesSettings(), [Course(view, clock) for clock in view.clocks]
        specimens = specimens_among(courses)
        started = pd.DataFrame(
            row | {"is_specimen": course in specimens} for course in courses for row in starts(course)
        )
        results = specimen_results(specimens, started, settings)
        tables = {
            "totals": _totals(view),
            "clusters": _clusters(view),
            "recordings": pd.DataFrame(_recording(view, clock) for clock in view.clocks),
            "starts": started,
            "found_stages": pd.DataFrame(row for each in specimens for row in found_stages(each, settings)),
            "stage_loads": pd.DataFrame(row for clock in view.clocks for row in _stage_loads(view, clock)),
            **spot_tables(view),
            **compared_groups(results, _own_columns(view, settings), settings.group_by),
        }
        view.details |= {name: table for name, table in tables.items() if len(table)} | {"specimen_results": results}
    return view


def _own_columns(view: View, settings: SeriesSettings) -> pd.DataFrame:
    """Sizes, gains and the like form groups only when they are asked for."""
    setting = [] if settings.group_by else list(view.summary.get("specimen_settings", {}))
    return view.detail("specimens").drop(columns=setting, errors="ignore")


def _totals(view: View) -> pd.DataFrame:
    totals = {
        "channels": view.run.hits.get("channel", pd.Series()).nunique(),
        "pulses": np.sum(flags(view.run.hits, "pulser")),
        "specimen_hits": len(view.rows),
        "counted_hits": len(view.counted_of(view.rows)),
        "median_error_m": np.nan if view.run.events is None else median(floats(view.run.events, "error_m")),
    }
    return pd.DataFrame([totals])


def _clusters(view: View) -> pd.DataFrame:
    """The energy of a saturated hit is not known."""
    is_saturated, rows = flags(view.run.hits, "saturated"), []
    for cluster in view.clusters:
        own = view.members(cluster)
        rows.append(
            {"cluster": cluster, "hits": len(own), "between_two": np.sum(~np.isnan(view.values("second_cluster", own)))}
            | {
                "saturated": is_saturated[own].sum(),
                "energy_aj": np.nansum(view.column("energy_aj")[own[~is_saturated[own]]]),
            }
            | {name: median(view.values(name, own)) for name in MEDIANS}
        )
    if (table := pd.DataFrame(rows)).empty:
        return table
    return table.assign(
        share=table["hits"] / max(table["hits"].sum(), 1), energy_share=table["energy_aj"] / table["energy_aj"].sum()
    )


def _recording(view: View, clock: Clock) -> dict[str, object]:
    channels = np.sort(pd.Series(view.values("channel", clock.rows), copy=False).dropna().unique())
    amplitudes, energies = (
        pd.Series(view.values(name, clock.rows), copy=False) for name in ("amplitude_db", "energy_aj")
    )
    before = np.where(at(view.counted, clock.rows) & energies.notna(), energies, 0)
    times = pd.Series(clock.when if clock.timed else [], dtype=float, copy=False)
    return {
        "source": clock.source,
        "section": clock.section,
        "channels": listed(channels.astype(int), most=8),
        "hits": len(clock.rows),
        "first_s": times.min(),
        "last_s": times.max(),
        "loudest_db": amplitudes.max(),
        "energy_aj": energies.sum(min_count=1),
        "break_s": clock.break_s,
        "strongest_place": before.argmax() + 1 if before.any() else np.nan,
        "strongest_share": before.max() / before.sum() if before.any() else np.nan,
    }


def _stage_loads(view: View, clock: Clock) -> Iterator[dict[str, object]]:
    """At the ends of each span of `stages`."""
    spans = view.detail("stages", clock)
    for load in loads(view, clock)[:1] if len(spans) else ():
        for start, end in np.interp(spans[["start_s", "end_s"]], *load_curve(view, clock, load.column, with_gaps=True)):
            yield {"source": clock.source, "section": clock.section, "column": load.column, "start": start, "end": end}
