"""The sensors of a study, and the events whose positions are known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tincry.errors import InputError
from tincry.locate import Layout, layout_of
from tincry.readers.sensors import XYZ, read_positions, read_sensors
from tincry.readers.side_tables import name_rows
from tincry.readers.source_names import match_sources
from tincry.workflows.study import Study

# A listed time may have been read off a plot, or rounded.
_TIME_TOLERANCE_S = 0.5
_EXACT_S = 1e-3


@dataclass(frozen=True)
class Sensors:
    """`table` is indexed by channel and includes the guards; `layout` does not."""

    table: pd.DataFrame
    layout: Layout
    speed_m_per_s: float | None = None

    def distances(self, channels: pd.Series, xyz: pd.DataFrame) -> np.ndarray:
        return np.linalg.norm(self.table[XYZ].reindex(channels).to_numpy() - xyz[XYZ].to_numpy(), axis=1)


def sensors_of(study: Study, table: pd.DataFrame | None = None) -> Sensors:
    """From the recipe's file, or else from `table`."""
    path, speed = study.recipe.locate.sensors, None
    if path or table is None:
        table, speed = read_sensors(path, study.recipe.read.encoding)
    used = study.hits["channel"][study.hits["selected"]].unique() if len(study.hits) else []
    if missing := sorted(set(used) - set(table["channel"])):
        raise InputError(
            f"{path or 'The model'} has no position for channel {', '.join(map(str, missing))}, which has hits. "
            f'Add it to the sensor file, or leave it out with --filter "channel != {missing[0]}".'
        )
    placed = table[~table["guard"]]
    try:
        layout = layout_of(placed["channel"].to_numpy(), placed[XYZ].to_numpy(float))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    study.details["sensors"] = table.reset_index(drop=True)
    return Sensors(table.set_index("channel"), layout, speed)


def known_positions(study: Study) -> pd.DataFrame:
    """`x_m`, `y_m` and `z_m` by `event_id`. A row means the event at its time, or else the loudest within 0.5 s."""
    path, hits = study.recipe.locate.positions, study.hits
    table = read_positions(path, study.recipe.read.encoding)
    if not {"event_id", "time_s"} <= set(hits):
        raise InputError(f"{path} lists events by time, and these hits have no times or reach one sensor only.")
    if "source" in table:
        table["source"] = match_sources(table["source"], study.dataset.sources, path)
    elif len(study.dataset.sources) == 1:
        table["source"] = study.dataset.sources[0].name
    else:
        raise InputError(f"{path} has no column 'source', and there are several recordings. Add it.")
    chosen = hits[hits["selected"]].reindex(columns=["event_id", "source", "time_s", "amplitude_db"])
    events = chosen.groupby("event_id").agg({"source": "first", "time_s": "min", "amplitude_db": "max"})
    by_source = {source: own.sort_values("time_s") for source, own in events.groupby("source", observed=True)}
    table = table[table["source"].isin(by_source)]
    found = pd.Series(
        [_event_at(by_source[row.source], row.time_s) for row in table.itertuples()], table.index, "Int64"
    )
    if found.isna().all():
        raise InputError(f"No row of {path} matches an event of these recordings. Check its sources and times.")
    if found.isna().any():
        study.warnings.append(
            f"{path}, {name_rows(found.index[found.isna()])}: no event lies within {_TIME_TOLERANCE_S} s."
        )
    if (twice := found.notna() & found.duplicated(keep=False)).any():
        raise InputError(f"{path}, {name_rows(found.index[twice])} mean the same event. Give their times more exactly.")
    return table[XYZ][found.notna()].set_axis(pd.Index(found.dropna().astype("int64"), name="event_id"))


def _event_at(events: pd.DataFrame, time_s: float) -> int | None:
    for reach in (_EXACT_S, _TIME_TOLERANCE_S):
        near = events.iloc[slice(*events["time_s"].searchsorted([time_s - reach, time_s + reach]))]
        if len(near):
            return int(near["amplitude_db"].fillna(0).idxmax())
    return None
