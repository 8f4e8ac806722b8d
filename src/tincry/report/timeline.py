"""What happens along one clock: its load, and where each cluster starts."""

import math
import re
from typing import NamedTuple

import numpy as np

from tincry.report.view import Clock, View, floats
from tincry.report.words import number

START_RULE = (
    "A cluster starts at the hit that brings it to 5% of its hits in that recording, and no sooner than its "
    "third hit, so that a stray early hit does not set the start."
)
_START_SHARE = 0.05
_START_HITS = 3


class Load(NamedTuple):
    """The load, or an input in volts that may be the load."""

    column: str
    name: str
    unit: str

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})"


def loads(view: View, clock: Clock) -> list[Load]:
    """The clock's load where it has one, else its inputs that carry a signal."""
    load = Load("load_n", "Load", "N")
    if len(np.unique(load_curve(view, clock, load)[1][:: max(1, len(clock.rows) // 10_000)])) > 1:
        return [load]
    columns = dict.fromkeys([*clock.parametrics, *view.run.hits])
    inputs = [
        Load(column, f"Input {column.removesuffix('_v').upper()}", "V")
        for column in columns
        if re.fullmatch(r"pa(ra)?\d+_v", str(column))
    ]
    return [each for each in inputs if _carries_signal(load_curve(view, clock, each)[1])]


def load_curve(view: View, clock: Clock, load: Load) -> tuple[np.ndarray, np.ndarray]:
    """Times and values: as sampled where they were, else as the hits hold them."""
    when, values = floats(clock.parametrics, "time_s"), floats(clock.parametrics, load.column)
    if np.isnan(values).all() or not clock.timed:
        when, values = clock.when, view.column(load.column)[clock.rows]
    known = ~np.isnan(values + when)
    return when[known], values[known]


def _carries_signal(values: np.ndarray) -> bool:
    """An idle input jumps as far between samples as it ever strays, or wanders by a few converter steps."""
    steps = np.abs(np.diff(values))
    if not steps.any():
        return False
    return bool(np.mean(steps**2) < values.var() and np.ptp(values) > 8 * steps[steps > 0].min())


def start_of(view: View, clock: Clock, cluster: int) -> int | None:
    """The position in the clock of the hit at which a cluster starts, by `START_RULE`."""
    places = np.flatnonzero(view.cluster[clock.rows] == cluster)
    needed = max(_START_HITS, math.ceil(_START_SHARE * len(places)))
    return int(places[needed - 1]) if len(places) >= needed else None


def moment(view: View, clock: Clock, place: int, load: Load | None) -> str:
    """A hit's time or number, with its load: `12.5 s (840 N)`."""
    text = f"{number(clock.when[place], 4)} s" if clock.timed else f"hit {place + 1:,}"
    value = view.column(load.column)[clock.rows[place]] if load else np.nan
    if load is None or np.isnan(value):
        return text
    name = "" if load.column == "load_n" else f"{load.name.removeprefix('Input ')} "
    return f"{text} ({name}{number(value)} {load.unit})"


def main_load(view: View, clock: Clock) -> Load | None:
    """The first of `loads` that the hits carry."""
    return next((load for load in loads(view, clock) if len(view.known(clock.rows, load.column))), None)
