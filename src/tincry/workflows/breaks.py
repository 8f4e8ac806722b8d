"""Mark the hits from each specimen's final break on."""

import numpy as np
import pandas as pd

from tincry.data import from_db
from tincry.load.breaks import final_break
from tincry.workflows.study import CLOCK, Study


def energies_of(hits: pd.DataFrame) -> np.ndarray:
    """In any unit: by the amplitudes where the hits state no energy."""
    known = hits.reindex(columns=["energy_aj", "amplitude_db"]).astype(float)
    return np.nan_to_num(known["energy_aj"] if known["energy_aj"].count() else from_db(known["amplitude_db"]) ** 2)


def mark_breaks(study: Study, outside: pd.Index) -> None:
    """A filter does not hide the break, but a specimen's time span does."""
    study.make_room_for("after_break")
    hits, late = study.hits, np.zeros(len(study.hits), bool)
    if "time_s" in hits:
        curves = study.details.get("parametrics", pd.DataFrame(columns=CLOCK))
        curve_rows, times = curves.groupby(CLOCK).indices, hits["time_s"].to_numpy(float)
        heard = ~(hits["pulser"].to_numpy(bool) | hits.index.isin(outside) | np.isnan(times))
        table = hits.reindex(columns=["time_s", "energy_aj", "amplitude_db", "saturated", "event_id", "load_n"])
        for (source, section), rows in hits.groupby(CLOCK, observed=True).indices.items():
            own = table.iloc[rows[heard[rows]]].sort_values("time_s", kind="stable")
            if found := _break_of(own, curves.iloc[curve_rows.get((source, section), [])]):
                late[rows] = times[rows] >= found["time_s"]
                entry = {"source": source, "section": section, **found, "hits": late[rows].sum()}
                study.findings.setdefault("breaks", []).append(entry)
    hits["after_break"] = late


def _break_of(hits: pd.DataFrame, curve: pd.DataFrame) -> dict[str, float | str] | None:
    curve = curve.reindex(columns=["time_s", "load_n"]).dropna().sort_values("time_s", kind="stable")
    curve_s, loads = curve.to_numpy(float).T
    if not np.isfinite(loads).all():
        # Where an input was clipped, the peak is not known.
        curve_s = loads = np.empty(0)
    times = hits["time_s"].to_numpy(float)
    if not len(times) or not (
        found := final_break(times, energies_of(hits), hits["saturated"].to_numpy(bool), curve_s, loads)
    ):
        return None
    time_s, how = found
    # An event is not parted.
    begun = hits["event_id"].isin(hits["event_id"][times >= time_s].dropna()).to_numpy(bool)
    time_s = min(time_s, times[begun].min(initial=np.inf))
    load_n = np.interp(time_s, curve_s, loads, np.nan, np.nan) if len(loads) else np.nan
    return {"time_s": time_s, "load_n": load_n, "found_by": how}
