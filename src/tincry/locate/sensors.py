"""The sensors of a test, and the events whose positions are known."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tincry.core.columns import XYZ, floats, records
from tincry.core.errors import InputError
from tincry.core.results import stacked
from tincry.hits.table import Hits
from tincry.locate.layout import Layout
from tincry.locate.settings import LocateSettings
from tincry.locate.travel.model import TravelModel
from tincry.locate.travel.shapes import geometry_of
from tincry.locate.travel.straight import Straight
from tincry.readers.side.sensors import read_positions, read_sensors
from tincry.readers.side.source_names import match_sources
from tincry.readers.tables.raw_tables import name_rows

# A listed time may have been read off a plot, or rounded.
TIME_TOLERANCE_S = 0.5
_EXACT_S = 1e-3
_AT_ONCE = 8192


@dataclass(frozen=True)
class Sensors:
    """`table` is indexed by channel and includes the guards. `geometry`, whose times are lengths, does not."""

    table: pd.DataFrame
    geometry: TravelModel
    speed_m_per_s: float | None = None

    @property
    def layout(self) -> Layout:
        return self.geometry.layout

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Those of a run: `sensors`, and the `outline` of a part that has one."""
        rings = enumerate(self.geometry.rings)
        parts = [("outline", pd.DataFrame(ring, columns=XYZ[:2]).assign(part=number)) for number, ring in rings]
        return stacked([("sensors", self.table.reset_index()), *parts])

    def distances(self, channels: pd.Series, xyz: pd.DataFrame) -> np.ndarray:
        """Along the waves' paths."""
        places = xyz[XYZ].to_numpy(float)
        if isinstance(self.geometry, Straight):
            return np.linalg.norm(self.table[XYZ].reindex(channels).to_numpy() - places, axis=1)
        sensors, found = pd.Index(self.layout.channels).get_indexer(pd.Index(channels)), np.full(len(places), np.nan)
        rows = np.flatnonzero((sensors >= 0) & np.isfinite(places).all(axis=1))
        for own in np.array_split(rows, len(rows) // _AT_ONCE + 1):
            lengths = self.geometry.travel(self.geometry.onto(self.geometry.inward(places[own]))).times_s
            found[own] = lengths[np.arange(len(own)), sensors[own]]
        return found


def sources_by_layout(hits: Hits) -> dict[str, list[str]]:
    """By the first file that gives each layout. The sources without any stand under an empty name."""
    excluded, for_all = hits.findings.entries.get("excluded", {}), hits.recipe.locate.sensors
    if not hits.sensor_files:
        return {for_all: [source.name for source in hits.dataset.sources]}
    names = hits.all["source"].unique() if len(hits.all) else list(hits.sensor_files)
    files = {name: hits.sensor_files.get(name, for_all) for name in names if name not in excluded}
    firsts, layouts = {"": ""}, dict[tuple[str, float | None], str]()
    for path in filter(None, dict.fromkeys(files.values())):
        table, speed = read_sensors(path, hits.recipe.read.encoding)
        firsts[path] = layouts.setdefault((table.sort_values("channel").to_csv(index=False), speed), path)
    sources = defaultdict(list)
    for name, path in files.items():
        sources[firsts[path]].append(name)
    return dict(sources) or {for_all: []}


def sensors_of(hits: Hits, table: pd.DataFrame | None = None) -> Sensors:
    """From the one file that all these hits share, or else from `table`."""
    (path, *others), speed = sources_by_layout(hits), None
    if others:
        raise InputError("A model of places holds for one layout of sensors. Give it specimens that share theirs.")
    if path or table is None:
        table, speed = read_sensors(path, hits.recipe.read.encoding)
    used = hits.all["channel"][hits.all["selected"]].unique() if len(hits.all) else []
    if missing := sorted(set(used) - set(table["channel"])):
        raise InputError(
            f"{path or 'The model'} has no position for channel {', '.join(map(str, missing))}, which has hits. "
            f'Add it to the sensor file, or leave it out with --filter "channel != {missing[0]}".'
        )
    return laid_out(table, speed, path, hits.recipe.locate, hits.recipe.read.encoding)


def laid_out(table: pd.DataFrame, speed: float | None, path: str, settings: LocateSettings, encoding: str) -> Sensors:
    """From what `read_sensors` gave for `path`."""
    placed = table[~table["guard"]]
    try:
        geometry = geometry_of(placed["channel"].to_numpy(), placed[XYZ].to_numpy(float), settings, encoding)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Sensors(table.set_index("channel"), geometry, speed)


def listed_breaks(hits: Hits) -> pd.DataFrame:
    """The table of known positions, with each row's `source` by its own name, or missing if it is none of these."""
    path = hits.recipe.locate.positions
    table = read_positions(path, hits.recipe.read.encoding)
    if not {"event_id", "time_s"} <= set(hits.all.columns):
        raise InputError(f"{path} lists events by time, and these hits have no times or reach one sensor only.")
    if "source" in table:
        table["source"] = match_sources(table["source"], hits.dataset.sources, path)
    elif len(hits.dataset.sources) == 1:
        table["source"] = hits.dataset.sources[0].name
    else:
        raise InputError(f"{path} has no column 'source', and there are several recordings. Add it.")
    return table


def known_positions(hits: Hits, table: pd.DataFrame | None = None) -> tuple[Hits, pd.DataFrame]:
    """`x_m`, `y_m` and `z_m` by `event_id`. A row means the event at its time, or else the loudest within 0.5 s.

    `table` is that of `listed_breaks`, if it has been read.
    """
    path, table = hits.recipe.locate.positions, listed_breaks(hits) if table is None else table
    chosen = hits.all[hits.all["selected"]].reindex(columns=["event_id", "source", "time_s", "amplitude_db"])
    events = chosen.groupby("event_id").agg({"source": "first", "time_s": "min", "amplitude_db": "max"})
    by_source = {
        source: (own.index.to_numpy("int64"), floats(own, "time_s"), np.nan_to_num(floats(own, "amplitude_db")))
        for source, own in events.sort_values("time_s", kind="stable").groupby("source", observed=True)
    }
    table = table[table["source"].isin(by_source)]
    found = pd.Series([_event_at(row.time_s, *by_source[row.source]) for row in records(table)], table.index, "Int64")
    if found.isna().all():
        raise InputError(f"No row of {path} matches an event of these recordings. Check its sources and times.")
    if found.isna().any():
        hits = hits.warned(
            f"{path}, {name_rows(found.index[found.isna()])}: no event lies within {TIME_TOLERANCE_S} s."
        )
    if (twice := found.notna() & found.duplicated(keep=False)).any():
        raise InputError(f"{path}, {name_rows(found.index[twice])} mean the same event. Give their times more exactly.")
    return hits, table[XYZ][found.notna()].set_axis(pd.Index(found.dropna().astype("int64"), name="event_id"))


def _event_at(time_s: float, event_ids: np.ndarray, times_s: np.ndarray, amplitudes_db: np.ndarray) -> int | None:
    for reach in (_EXACT_S, TIME_TOLERANCE_S):
        first, last = times_s.searchsorted([time_s - reach, time_s + reach])
        if last > first:
            return int(event_ids[first + amplitudes_db[first:last].argmax()])
    return None
