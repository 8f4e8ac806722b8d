"""When a specimen finally breaks: by the drop of its load, or by the burst that ends its emission."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tincry.core.columns import event_ids, floats, loading_column, rows_by_clock, without_gaps
from tincry.core.data import from_db
from tincry.core.rows import at, columns_of, in_order_of, marks_of, rows_at
from tincry.core.summary import BreakEntry

if TYPE_CHECKING:
    from tincry.hits.table import Hits

# A drop loses half of the peak load within this time, and a burst lasts no longer.
SUDDEN_S = 1.0
BURST_SHARE, LATE_SHARE = 0.8, 0.05
# A specimen that has softened must still snap from this share of its peak, so many times as far as in any earlier fall.
_SOFTENED, _SHARPER = 0.2, 2
# A burst is a swarm of hits this many times as dense as the rest, or else clipped hits with next to all the energy.
_SWARM, _CLIPPED_SHARE = 10, 0.99
# The break begins with the burst's first hit that is clipped, or has this share of its strongest hit's energy.
_STRONG_SHARE = 0.1


def final_break(
    times: np.ndarray, energies: np.ndarray, clipped: np.ndarray, curve_s: np.ndarray, loads: np.ndarray
) -> tuple[float, str] | None:
    """The time of the break and what showed it. `times` rise, and the curve may be empty."""
    loads = np.abs(loads)
    drop_s = final_drop(curve_s, loads) if len(loads) > 1 else None
    burst = _burst(times, energies, clipped)
    if drop_s is not None:
        is_heard = burst is not None and abs(burst[0] - drop_s) <= 2 * SUDDEN_S
        return min(drop_s, burst[0]) if burst and is_heard else drop_s, "the drop of the load"
    if burst is None or not burst[1]:
        return None
    bears_load = (loads[curve_s > burst[0] + 2 * SUDDEN_S] > loads.max(initial=0) / 2).any()
    return None if bears_load else (burst[0], "the final burst")


def _burst(times: np.ndarray, energies: np.ndarray, clipped: np.ndarray) -> tuple[float, bool] | None:
    """The start of a burst that holds most of the energy, and whether it shows a break by itself."""
    if not energies.sum() > 0:
        return None
    since = times - times[energies.argmax()]
    near = np.abs(since) <= SUDDEN_S
    if (share := energies[near].sum() / energies.sum()) < BURST_SHARE or near.all():
        return None
    usual = max(np.sum(~near) * 2 * SUDDEN_S / np.ptp(times), 1)
    is_violent = near.sum() >= _SWARM * usual or (clipped[near].any() and share >= _CLIPPED_SHARE)
    # One or two stray hits follow many a break, as the halves are taken out.
    is_last = np.sum(since > SUDDEN_S) <= max(LATE_SHARE * np.sum(~near), min(2, np.sum(since < -SUDDEN_S) / 4))
    strong = near & (clipped | (energies >= _STRONG_SHARE * energies.max()))
    return float(times[strong][0]), bool(is_violent and is_last)


def final_drop(curve_s: np.ndarray, loads: np.ndarray) -> float | None:
    """Where the steepest step of the fall begins, so that the break bears the load that caused it."""
    if not (peak := loads.max()):
        return None
    near = _drop_through(peak / 2, curve_s, loads)
    # In a cyclic test the last of many quick unloadings is no break.
    if not len(near) or (np.maximum.accumulate(loads[: near[0] + 1]) - loads[: near[0] + 1]).max() >= peak / 2:
        near = _drop_through(_SOFTENED * peak, curve_s, loads)
        if not len(near) or not _snaps(curve_s, loads, near):
            return None
    return float(curve_s[near[np.diff(loads[near]).argmin()]])


def _drop_through(level: float, curve_s: np.ndarray, loads: np.ndarray) -> np.ndarray:
    """The samples around the last at or above `level`, if the load loses that much among them."""
    last_high = np.flatnonzero(loads >= level)[-1]
    near = np.flatnonzero(np.abs(curve_s - curve_s[last_high]) <= SUDDEN_S / 2)
    return near if last_high < len(loads) - 1 and loads[near[0]] - loads[near[-1]] >= level else near[:0]


def _snaps(curve_s: np.ndarray, loads: np.ndarray, near: np.ndarray) -> bool:
    """Whether a specimen that was loaded once, and has softened, loses the rest of its load in its sharpest fall."""
    peak, before = loads.max(), loads[: near[0] + 1]
    fallen = np.maximum.accumulate(before) - before
    is_reloaded = (np.maximum.accumulate(fallen) - fallen).max() >= _SOFTENED * peak
    earlier = sudden_falls(curve_s[: near[0] + 1], before).max()
    is_sharpest = loads[near[0]] - loads[near[-1]] >= _SHARPER * earlier
    return bool(is_sharpest and not is_reloaded and loads[near[-1]] <= _SOFTENED * peak / 2)


def sudden_falls(curve_s: np.ndarray, loads: np.ndarray) -> np.ndarray:
    """How much load is lost in the moment after each sample."""
    return loads - np.interp(curve_s + SUDDEN_S, curve_s, loads)


def energies_of(hits: pd.DataFrame) -> np.ndarray:
    """In any unit: by the amplitudes where the hits state no energy."""
    energies = floats(hits, "energy_aj")
    return without_gaps(from_db(floats(hits, "amplitude_db")) ** 2 if np.isnan(energies).all() else energies)


def with_breaks(hits: "Hits", outside: pd.Index) -> "Hits":
    """Mark the hits from each final break on. A filter does not hide the break, but a specimen's time span does."""
    late, entries = np.zeros(len(hits.all), bool), []
    if "time_s" in hits.all:
        curve_rows, times = rows_by_clock(hits.curves), hits.all["time_s"].to_numpy(float)
        heard = ~(hits.all["pulser"].to_numpy(bool) | marks_of(hits.all.index, outside) | np.isnan(times))
        table = columns_of(hits.all, ["time_s", "energy_aj", "amplitude_db", "saturated", "event_id"])
        for (source, section), rows in rows_by_clock(hits.all).items():
            own = rows_at(table, in_order_of(times, at(rows, at(heard, rows))))
            if found := _break_of(own, hits.curves.iloc[curve_rows.get((source, section), [])]):
                time_s, load_n, how = found
                late[rows] = times[rows] >= time_s
                entries.append(
                    BreakEntry(
                        source=source,
                        section=section,
                        time_s=time_s,
                        load_n=load_n,
                        found_by=how,
                        hits=late[rows].sum(),
                    )
                )
    hits = replace(hits, breaks={(each["source"], each["section"]): each["time_s"] for each in entries})
    return hits.with_results(after_break=late).finding({"breaks": entries})


def _break_of(hits: pd.DataFrame, curve: pd.DataFrame) -> tuple[float, float, str] | None:
    """Its time, its load, and what showed it."""
    column = loading_column(curve)
    curve = curve.reindex(columns=["time_s", column]).dropna().sort_values("time_s", kind="stable")
    curve_s, loads = curve.to_numpy(float).T
    if not np.isfinite(loads).all():
        # Where an input was clipped, the peak is not known.
        curve_s = loads = np.empty(0)
    times, clipped = hits["time_s"].to_numpy(float), hits["saturated"].to_numpy(bool)
    if not len(times) or not (found := final_break(times, energies_of(hits), clipped, curve_s, loads)):
        return None
    # An event is not parted.
    begun = (events := event_ids(hits)).isin(events[times >= found[0]].dropna()).to_numpy(bool)
    time_s = min(found[0], times[begun].min(initial=np.inf))
    has_load = len(loads) and column == "load_n"
    return time_s, float(np.interp(time_s, curve_s, loads, np.nan, np.nan)) if has_load else np.nan, found[1]
