"""The load along one clock."""

from typing import NamedTuple

import numpy as np

from tincry.core.columns import INPUT, floats
from tincry.core.quantities import Quantity, quantity
from tincry.core.rows import at
from tincry.core.words import Unit, unit_for
from tincry.series.view import Clock, View

AXES = ("stress_pa", "load_n", "strain", "strength_share")
_SLIP_SHARE = 0.2
_MOST_INPUTS = 2


class Load(NamedTuple):
    """The load, the stress, the strain or the share of the strength; or an input in volts that may be the load."""

    column: str
    name: str
    unit: Unit

    @property
    def label(self) -> str:
        return Quantity(self.name, self.unit).label

    @property
    def is_input(self) -> bool:
        """Whether its meaning and scale are unknown."""
        return self.column not in AXES


def load_axes(view: View, clock: Clock) -> list[Load]:
    """Those of `AXES` that the clock has, in that order."""
    return [load for column in AXES if (load := load_axis(view, clock, column))]


def load_axis(view: View, clock: Clock, column: str) -> Load | None:
    """None where the clock has no such values, or they never change."""
    values = load_curve(view, clock, column)[1]
    if not len(values) or not np.ptp(values) > 0:
        return None
    if column == "load_n":
        return Load(column, "Load", unit_for(np.abs(values).max() / 10, Unit("kN", 1e-3), Unit("N", 1)))
    return Load(column, *quantity(column))


def loads(view: View, clock: Clock) -> list[Load]:
    """The clock's stress where it has one, else its load, else its first inputs that carry a signal."""
    if load := load_axis(view, clock, "stress_pa") or load_axis(view, clock, "load_n"):
        return [load]
    columns = dict.fromkeys([*clock.parametrics, *view.run.hits])
    inputs = [
        Load(column, column.removesuffix("_v").upper(), Unit("V" if column.endswith("_v") else "", 1))
        for column in columns
        if INPUT.fullmatch(str(column))
    ]
    return [each for each in inputs if _carries_signal(load_curve(view, clock, each.column)[1])][:_MOST_INPUTS]


def load_curve(view: View, clock: Clock, column: str, with_gaps: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Times and values: as sampled where they were, else as the hits hold them. A gap is a clipped stretch, as NaN."""
    when, values = floats(clock.parametrics, "time_s"), floats(clock.parametrics, column)
    if np.isnan(values).all() or not clock.timed:
        if column not in view.run.hits:
            return np.empty(0), np.empty(0)
        when, values = clock.when, view.values(column, clock.rows)
    known = ~(np.isnan(values) | np.isnan(when))
    if with_gaps and clock.timed and column in clock.parametrics and len(when) == len(clock.parametrics):
        known |= np.isinf(clock.parametrics[column].to_numpy(float, na_value=np.nan))
    return at(when, known), at(values, known)


def unsure_sources(view: View) -> set[str]:
    """Those with a load curve that went unused, for want of its offset."""
    return set(view.detail("unsure_curves").get("source", ()))


def _carries_signal(values: np.ndarray) -> bool:
    """An idle input jumps as far between samples as it ever strays, or wanders by a few converter steps."""
    steps = np.abs(np.diff(values))
    if not steps.any():
        return False
    return bool(np.mean(steps**2) < values.var() and np.ptp(values) > 8 * steps[steps > 0].min())


def is_one_loading(view: View, clock: Clock, load: Load) -> bool:
    """Whether the load neither falls far on its way to the peak, nor rises far after it."""
    values = np.abs(load_curve(view, clock, load.column)[1])
    rise, fall = values[: values.argmax() + 1], values[values.argmax() :]
    swing = max((np.maximum.accumulate(rise) - rise).max(), (fall - np.minimum.accumulate(fall)).max())
    return not load.is_input and bool(swing < _SLIP_SHARE * rise[-1])
