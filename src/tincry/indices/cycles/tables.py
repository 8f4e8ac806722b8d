"""The cycles of every recording, as columns of the hits and as tables whose size does not grow with the test."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from tincry.core.columns import floats, loading_column
from tincry.core.rows import at, columns_of, rows_at
from tincry.hits.table import Hits
from tincry.indices.cycles.counting import (
    NO_PHASE,
    PHASES,
    Count,
    CountedBy,
    count_cycles,
    counter_column,
    load_readings,
)
from tincry.indices.cycles.ratios import damage_zones, ratios
from tincry.indices.cycles.sampling import Doubt
from tincry.indices.cycles.turns import Cycles, Readings
from tincry.indices.settings import IndexSettings

_MOST_CYCLES, _MOST_BLOCKS = 10_000, 50
_ROUND_SIZES = np.outer(10 ** np.arange(18), [1, 2, 5]).ravel()
PHASE_HITS = [f"{phase}_hits" for phase in PHASES]
# The hits' columns, and their names where the user has a column of the first name.
CYCLE_COLUMNS = {name: f"{name}_found" for name in ("cycle", "phase", "cycle_position")}
EventTimes = Callable[[], Iterator[tuple[int, np.ndarray]]]


class Recording(NamedTuple):
    """One clock up to its break. `rows` are the places in `Hits.all` of its hits, in time order.

    `events_s` yields each cluster with the rising times of its events, and first 0 with all of them.
    """

    source: str
    section: int
    rows: np.ndarray
    curve: pd.DataFrame
    events_s: EventTimes


def with_cycles(hits: Hits, recordings: list[Recording]) -> tuple[Hits, list[tuple[str, pd.DataFrame]]]:
    """The hits with their cycles, if any recording has some, and the pieces of the tables."""
    settings = hits.recipe.indices
    # The columns of an earlier count are no counter.
    table = hits.all.drop(columns=list(hits.result_columns & {*CYCLE_COLUMNS, *CYCLE_COLUMNS.values()}))
    counter, times_s, is_counted = counter_column(table, settings), floats(table, "time_s"), hits.counted.to_numpy()
    numbers = floats(table, counter or "")
    loads = columns_of(table, ["time_s", "load_n", "stress_pa"]).select_dtypes("number")
    if not (counter or settings.cycle_hz or {"load_n", "stress_pa"} & {*loads, *hits.curves}):
        return hits, []
    loads = loads.reindex(columns=["time_s", "load_n", "stress_pa"])
    clipped = {each["source"] for each in hits.findings.entries.get("clipped_inputs", [])}
    cycle, position = np.full((2, len(table)), np.nan)
    phase, pieces = np.full(len(table), NO_PHASE), []
    for source, section, rows, curve, events_s in (each for each in recordings if len(each.rows)):
        own = rows_at(loads, rows)
        column = loading_column(loaded := curve if len(curve) else own)
        # Where an input was clipped, the peaks are not known.
        is_clipped = source in clipped and curve.empty and own[column].hasnans
        readings = None if is_clipped else load_readings(own, curve, column)
        count = count_cycles(times_s[rows], at(numbers, rows), readings, next(events_s())[1], settings)
        if isinstance(count, Doubt):
            hits = hits.warned(
                f"The cycles of {source} are not counted: {count}. For a fatigue test, give its frequency, such as "
                "--set indices.cycle_hz=5, or the hits' column of cycle numbers as indices.cycle_column."
            )
        elif count:
            if readings and count.by is CountedBy.FREQUENCY and (count.phase == NO_PHASE).all():
                hits = hits.warned(
                    f"The load of {source} does not show cycles at {settings.cycle_hz:g} Hz, so its hits get no phase. "
                    "Check indices.cycle_hz. A load that is read in step with its cycles cannot show them."
                )
            cycle[rows], phase[rows], position[rows] = count[:3]
            found = _tables(count, is_counted[rows], loaded, events_s, settings)
            pieces += [(name, each.assign(source=source, section=section)) for name, each in found]
    if not pieces:
        return hits, pieces
    phases = pd.Series(pd.Categorical.from_codes(phase, pd.Index(PHASES)), table.index).astype("str")
    names = (other if name in table else name for name, other in CYCLE_COLUMNS.items())
    columns = zip(names, (pd.Series(cycle, table.index, "Int64"), phases, position), strict=True)
    return hits.with_results(**dict(columns)), pieces


def cycle_column(hits: pd.DataFrame, name: str) -> str:
    """Where tincry's `cycle`, `phase` or `cycle_position` stands."""
    return CYCLE_COLUMNS[name] if CYCLE_COLUMNS[name] in hits else name


def _tables(
    count: Count,
    is_counted: np.ndarray,
    loads: pd.DataFrame,
    events_s: EventTimes,
    settings: IndexSettings,
) -> Iterator[tuple[str, pd.DataFrame]]:
    blocks = _by_phase(count, is_counted)
    yield "cycle_phases", blocks
    totals = {"cycles": count.cycles, "counted_by": count.by.value, **blocks[["hits", *PHASE_HITS]].sum().to_dict()}
    yield "cycle_totals", pd.DataFrame([totals])
    if count.traced:
        for cluster, times_s in events_s():
            yield "load_cycles", _ratios(times_s, *count.traced, loads, settings).assign(cluster=cluster)


def _by_phase(count: Count, is_counted: np.ndarray) -> pd.DataFrame:
    """The hits of each cycle, or of each block of a round number of cycles."""
    rows = is_counted & (count.cycle >= 0)
    size = _ROUND_SIZES[np.searchsorted(_ROUND_SIZES, count.cycles / _MOST_BLOCKS)]
    firsts = np.arange(1, max(count.cycles, 1) + 1, size)
    block, phase = (np.maximum(count.cycle[rows], 1).astype(int) - 1) // size, count.phase[rows]
    hits = np.bincount(block, minlength=len(firsts))
    table = {"first_cycle": firsts, "last_cycle": np.minimum(firsts + size - 1, count.cycles), "hits": hits}
    phases = {name: np.bincount(block[phase == code], minlength=len(firsts)) for code, name in enumerate(PHASE_HITS)}
    return pd.DataFrame(table | phases | {"cumulative_hits": hits.cumsum()})


def _ratios(
    times_s: np.ndarray, readings: Readings, cycles: Cycles, loads: pd.DataFrame, settings: IndexSettings
) -> pd.DataFrame:
    table = ratios(times_s, readings, cycles, None if settings.onset_hits == "auto" else settings.onset_hits)
    table = table.iloc[np.unique(np.r_[0 : len(table) : -(-len(table) // _MOST_CYCLES), len(table) - 1])]
    table = table.rename(columns={"peak_load": "peak_load_n", "onset_load": "onset_load_n"})
    if loading_column(loads) == "stress_pa":
        table = table.rename(columns={"peak_load_n": "peak_stress_pa", "onset_load_n": "onset_stress_pa"})
    elif len(stressed := loads.reindex(columns=["time_s", "stress_pa"]).dropna()):
        peak, onset = (np.interp(table[name], *stressed.to_numpy(float).T) for name in ("peak_s", "onset_s"))
        # Compression counts by its magnitude, as the load does.
        sign = np.sign(np.median(peak))
        table = table.assign(peak_stress_pa=sign * peak, onset_stress_pa=sign * onset)
    return table.assign(damage=damage_zones(table, settings.felicity_limit, settings.calm_limit))
