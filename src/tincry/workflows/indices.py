"""The damage indices of each recording, overall and by cluster."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from tincry import indices
from tincry.events.grouping import loudest_of_each_event
from tincry.indices import IndexSettings
from tincry.indices.amplitudes import FEWEST_FOR_B
from tincry.indices.intensity import latest_count
from tincry.workflows.study import CLOCK, Study

ALL = 0
_COLUMNS = ["time_s", "event_id", "amplitude_db", "energy_aj", "signal_strength_vs", "crack_mode", "threshold_db"]
# Within this share of its ceiling, the historic index says only that one event outweighs all before it.
_NEAR_CEILING = 0.9
# Continuous emission only just crosses the threshold: nearly all of its hits lie within so many dB of it.
_CONTINUOUS_DB, _NEARLY_ALL = 6, 0.95
_FEWEST_HITS, _MOST_POINTS = 20, 600


def add_indices(study: Study, clusters: pd.Series | None = None) -> None:
    """`clusters` numbers the hits' groups from 1. An event counts once, by its loudest hit."""
    hits, settings = study.hits, study.recipe.indices
    if hits.empty or "segments" in study.findings:
        return
    study.findings["indices"] = settings.model_dump()
    if settings.crack_slope and {"ra_value_s_per_v", "average_frequency_hz"} <= set(hits):
        study.make_room_for("crack_mode")
        shape = hits[["ra_value_s_per_v", "average_frequency_hz"]].dropna()
        tensile = indices.is_tensile(
            shape.iloc[:, 0], shape.iloc[:, 1], settings.crack_slope, settings.crack_intercept_khz
        )
        hits["crack_mode"] = pd.Series(np.where(tensile, "tensile", "shear"), shape.index, "str")
    table = hits[[name for name in (*CLOCK, *_COLUMNS) if name in hits]].assign(
        cluster=ALL if clusters is None else clusters
    )
    curves = study.details.get("parametrics", pd.DataFrame(columns=CLOCK))
    curve_rows, found = curves.groupby(CLOCK).indices, defaultdict(list)
    breaks = {(each["source"], each["section"]): each["time_s"] for each in study.findings.get("breaks", [])}
    for (source, section), own in table[study.counted].groupby(CLOCK, sort=False):
        events = _once_an_event(own.dropna(axis=1, how="all").reindex(columns=[*_COLUMNS, "cluster"]))
        if _is_continuous(events):
            study.findings.setdefault("continuous", []).append({"source": source, "section": section})
            continue
        curve = curves.iloc[curve_rows.get((source, section), [])].reindex(
            columns=["time_s", "load_n", "displacement_m"]
        )
        curve = curve.dropna(subset=["time_s", "load_n"])
        if np.isinf(curve.to_numpy(float)).any():
            # Where an input was clipped, neither the peaks nor the work are known.
            curve = curve.iloc[:0]
        elif study.recipe.cluster.before_break:
            curve = curve[~(curve["time_s"] > breaks.get((source, section), np.inf))]
        groups = [(int(number), rows) for number, rows in events.groupby("cluster") if number != ALL]
        for cluster, rows in [(ALL, events), *(groups if len(groups) > 1 else [])]:
            for name, result in _indices_of(rows, curve, settings):
                found[name].append(result.assign(source=source, section=section, cluster=cluster))
    study.details |= {name: pd.concat(tables, ignore_index=True) for name, tables in found.items()}


def _is_continuous(events: pd.DataFrame) -> bool:
    excess = (events["amplitude_db"] - events["threshold_db"]).dropna()
    return len(excess) >= FEWEST_FOR_B and bool(excess.quantile(_NEARLY_ALL) < _CONTINUOUS_DB)


def _once_an_event(hits: pd.DataFrame) -> pd.DataFrame:
    """In order, with `place` counting the hits, for tables that have no times."""
    hits = hits.sort_values("time_s", kind="stable").assign(place=np.arange(1, len(hits) + 1))
    return loudest_of_each_event(hits)


def _indices_of(
    events: pd.DataFrame, curve: pd.DataFrame, settings: IndexSettings
) -> Iterator[tuple[str, pd.DataFrame]]:
    if len(events) < _FEWEST_HITS:
        return
    when, amplitudes = events[["time_s", "place"]].reset_index(drop=True), events["amplitude_db"].to_numpy(float)
    level = indices.completeness(amplitudes)[0] if settings.completeness_db == "auto" else settings.completeness_db
    complete, sides = amplitudes[amplitudes >= level - 1e-9], (settings.ib_below, settings.ib_above)
    totals: dict[str, float | str] = {"events": len(events), "completeness_db": level, "complete_events": len(complete)}
    if len(complete) < FEWEST_FOR_B:
        totals["no_b_value"] = "too few"
    elif not indices.follows_power_law(complete, level):
        totals["no_b_value"] = "no power law"
    else:
        slopes = *indices.b_value(complete, level), *indices.improved_b_value(complete, *sides)
        totals |= dict(zip(("b_value", "b_error", "ib_value", "ib_error"), slopes, strict=True))
        if len(windows := indices.moving_b_values(amplitudes, settings.window_hits, level, *sides)):
            yield "b_values", windows.join(when)
    strength = "signal_strength_vs" if events["signal_strength_vs"].count() else "energy_aj"
    if len(strong := pd.Series(events[strength].to_numpy(float)).dropna()) >= settings.severity_hits:
        historic = indices.historic_index(strong, settings.latest_share, settings.latest_hits)
        counts = np.arange(1, len(strong) + 1)
        course = when.loc[strong.index].assign(
            historic=historic,
            ceiling=counts / latest_count(counts, settings.latest_share, settings.latest_hits),
            severity=indices.severity(strong, settings.severity_hits),
        )
        if len(course := course.dropna(subset=["historic", "severity"])):
            highest = course.loc[course["historic"].idxmax()]
            at_ceiling = highest["historic"] >= _NEAR_CEILING * highest["ceiling"]
            totals |= {
                "historic": np.nan if at_ceiling else highest["historic"],
                "historic_ceiling": highest["ceiling"] if at_ceiling else np.nan,
                "severity": course["severity"].iloc[-1],
                "strength": strength,
            }
            yield "intensity", _thinned(course, "historic").assign(strength=strength)
    if events["crack_mode"].count():
        totals["tensile_share"] = (events["crack_mode"] == "tensile").sum() / events["crack_mode"].count()
    yield "index_totals", pd.DataFrame([totals])
    curve = curve.sort_values("time_s", kind="stable")
    if len(moved := curve.dropna()) > 1:
        values = indices.sentry(when["time_s"], events["energy_aj"], *moved.to_numpy(float).T)
        if np.isfinite(values).any():
            yield "sentry", _thinned(when.assign(sentry=values).dropna(), "sentry")
    if len(curve) > 1:
        onset_hits = None if settings.onset_hits == "auto" else settings.onset_hits
        cycles = indices.load_cycles(when["time_s"].dropna(), curve["time_s"], curve["load_n"], onset_hits)
        if len(cycles) > 1:
            yield "load_cycles", cycles.rename(columns={"peak_load": "peak_load_n", "onset_load": "onset_load_n"})


def _thinned(course: pd.DataFrame, column: str) -> pd.DataFrame:
    """The extremes of each short stretch, which draw the same line."""
    if len(course) <= _MOST_POINTS:
        return course
    stretches = course[column].groupby(np.arange(len(course)) * (_MOST_POINTS // 2) // len(course))
    return course.loc[np.unique([*stretches.idxmin(), *stretches.idxmax(), course.index[-1]])]
