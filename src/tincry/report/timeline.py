"""What happens along one clock: its load, and where each cluster starts."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from tincry.report.view import Clock, View, floats
from tincry.report.words import MISSING, Unit, number, unit_for

_START_RULE = (
    "A {noun} starts at the hit that brings it to 5% of its hits in that recording{before}, and no sooner than its "
    "third hit, so that a stray early hit does not set the start."
)
_START_SHARE = 0.05
_START_HITS = 3
_MOST_INPUTS = 2


class Load(NamedTuple):
    """The load, or an input in volts that may be the load."""

    column: str
    name: str
    unit: Unit

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit.name})" if self.unit.name else self.name


def loads(view: View, clock: Clock) -> list[Load]:
    """The clock's load where it has one, else its first inputs that carry a signal."""
    newtons = load_curve(view, clock, "load_n")[1]
    if len(newtons) and np.ptp(newtons) > 0:
        return [Load("load_n", "Load", unit_for(np.abs(newtons).max() / 10, Unit("kN", 1e-3), Unit("N", 1)))]
    columns = dict.fromkeys([*clock.parametrics, *view.run.hits])
    inputs = [
        Load(column, column.removesuffix("_v").upper(), Unit("V" if column.endswith("_v") else "", 1))
        for column in columns
        if re.fullmatch(r"pa(ra)?\d+(_v)?", str(column))
    ]
    return [each for each in inputs if _carries_signal(load_curve(view, clock, each.column)[1])][:_MOST_INPUTS]


def load_curve(view: View, clock: Clock, column: str, with_gaps: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Times and values: as sampled where they were, else as the hits hold them. A gap is a clipped stretch, as NaN."""
    when, values = floats(clock.parametrics, "time_s"), floats(clock.parametrics, column)
    if np.isnan(values).all() or not clock.timed:
        when, values = clock.when, view.column(column)[clock.rows]
    known = ~np.isnan(values + when)
    if with_gaps and clock.timed and column in clock.parametrics and len(when) == len(clock.parametrics):
        known |= np.isinf(clock.parametrics[column].to_numpy(float, na_value=np.nan))
    return when[known], values[known]


def _carries_signal(values: np.ndarray) -> bool:
    """An idle input jumps as far between samples as it ever strays, or wanders by a few converter steps."""
    steps = np.abs(np.diff(values))
    if not steps.any():
        return False
    return bool(np.mean(steps**2) < values.var() and np.ptp(values) > 8 * steps[steps > 0].min())


def start_rule(view: View) -> str:
    if not view.model.get("staged"):
        return _START_RULE.format(noun=view.noun, before=view.before_the_break)
    if "prediction" in view.summary:
        return "A stage starts where it first prevails, as in the spans under Predictions."
    return "A stage starts at its first labelled hit."


def places_of(view: View, clock: Clock, cluster: int) -> np.ndarray:
    """The positions in the clock of a cluster's counted hits."""
    return np.flatnonzero((view.cluster[clock.rows] == cluster) & view.counted[clock.rows])


def spans_of(view: View, clock: Clock) -> pd.DataFrame:
    """The stages that prevail."""
    table = view.detail("stages").reindex(columns=["source", "section", "start_s", "end_s", "label", "other"])
    return table[(table["source"] == clock.source) & (table["section"] == clock.section)]


def start_of(view: View, clock: Clock, cluster: int) -> int | None:
    """The position in the clock of the hit at which a cluster starts, by `start_rule`."""
    places = places_of(view, clock, cluster)
    if not view.model.get("staged"):
        needed = max(_START_HITS, math.ceil(_START_SHARE * len(places)))
        return int(places[needed - 1]) if len(places) >= needed else None
    if "prediction" not in view.summary:
        return int(places[0]) if len(places) else None
    spans = spans_of(view, clock)
    own = spans[(spans["label"] == view.classes[cluster - 1]) & spans["other"].isna()]
    return int(np.searchsorted(clock.when, own["start_s"].min())) if len(own) else None


def moments(view: View, clock: Clock, places: Iterable[int | None]) -> list[str]:
    """Hits' times or numbers, each with its load: `12.5 s (840 N)`."""
    carried = loads(view, clock)
    return [MISSING if place is None else _moment(view, clock, place, carried) for place in places]


def _moment(view: View, clock: Clock, place: int, carried: list[Load]) -> str:
    text = f"{number(clock.when[place], 4)} s" if clock.timed else f"hit {place + 1:,}"
    readings = [
        ("" if load.column == "load_n" else f"{load.name} ") + load.unit.show(value)
        for load in carried
        if not np.isnan(value := view.column(load.column)[clock.rows[place]])
    ]
    return f"{text} ({', '.join(readings)})" if readings else text
