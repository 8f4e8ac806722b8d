"""What a test is drawn against: time, the load, or any column of the hits."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tincry.core.errors import InputError, suggest
from tincry.core.rows import as_slice
from tincry.core.words import listed
from tincry.plot.chosen import Chosen
from tincry.plot.drawing import Canvas, note
from tincry.series.loads import Load, is_one_loading, load_axis, loads, unsure_sources
from tincry.series.view import Clock, View

TIME = "time_s"
AXES = {
    "time": TIME,
    "load": "load_n",
    "stress": "stress_pa",
    "strain": "strain",
    "share": "strength_share",
    "displacement": "displacement_m",
}
_OTHER_WORDS = {"force": "load_n", "share of strength": "strength_share", "strength": "strength_share"}
_REMEDIES = {
    "load_n": "Analyse the test again with its load curve (--load).",
    "stress_pa": "Analyse the test again with its load curve and its size (--specimens).",
    "strain": "Analyse the test again with the machine's strain, or with gauge_length_mm in --specimens.",
    "strength_share": "It needs the whole load curve (--load).",
}
_GIVE_OFFSET = (
    "The offset of the load curve is not certain. Choose one in the figure offsets, and analyse the test again with "
    "--load-offset, or with load_offset_s in --specimens."
)
# A recording, and what it is drawn against. None is its own clock.
Pair = tuple[Clock, Load | None]


@dataclass(frozen=True)
class Along:
    """`values` place the hits of `clock`, in the unit of `label`."""

    clock: Clock
    values: np.ndarray
    label: str
    is_time: bool

    @property
    def drawstyle(self) -> str:
        """Of a running total. Against a load that turns back, steps would look like noise."""
        return "steps-post" if self.is_time else "default"

    def at(self, moments: np.ndarray) -> np.ndarray:
        """The values at other moments of the clock, from the hits on either side."""
        if self.is_time:
            return moments
        return np.interp(moments, self.clock.when, self.values, np.nan, np.nan)


def time_label(clock: Clock) -> str:
    return "Time (s)" if clock.timed else "Hit number"


def along(view: View, whole: Clock, load: Load | None) -> Along:
    """Against any but time, the hits stop at the break. Where the load rises once, they stand at the highest so far."""
    if load is None:
        return Along(whole, whole.when, time_label(whole), is_time=True)
    kept = as_slice(view.counted[whole.rows])
    clock = replace(whole, rows=whole.rows[kept], when=whole.when[kept])
    values = view.values(load.column, clock.rows) * load.unit.per_si
    if is_one_loading(view, clock, load):
        sign = 1 if np.nanmax(values) >= -np.nanmin(values) else -1
        values = np.where(np.isnan(values), np.nan, sign * np.fmax.accumulate(sign * values))
    return Along(clock, values, load.label, is_time=False)


def column_for(view: View, against: str) -> str:
    """The column that a word or a column's name stands for."""
    columns = [str(name) for name in view.run.hits.select_dtypes("number")]
    known = {_plain(name): name for name in [*columns, *AXES.values()]} | AXES | _OTHER_WORDS
    if against not in columns and _plain(against) not in known:
        raise InputError(
            f"There is no axis {against!r}. {suggest(against, AXES)} Any column of numbers in hits.csv will also do."
        )
    return against if against in columns else known[_plain(against)]


def _plain(name: str) -> str:
    return " ".join(word for word in re.split(r"[\s_-]+", name.lower()) if word not in ("", "the"))


def axis_of(view: View, clock: Clock, column: str) -> Load | None:
    """None unless at least two of the clock's counted hits have a value."""
    if len(view.known(view.counted_of(clock.rows), column)) < 2:
        return None
    return next((each for each in loads(view, clock) if each.column == column), None) or load_axis(view, clock, column)


def pairs_for(view: View, clocks: Sequence[Clock], against: str, figure: Canvas | None = None) -> list[Pair]:
    """Those of the clocks that have this axis, all in one unit."""
    if not clocks or (column := column_for(view, against)) == TIME:
        return [(clock, None) for clock in clocks]
    found = [(clock, load) for clock in clocks if (load := axis_of(view, clock, column))]
    tell_of_left_out(view, figure, clocks, found, column)
    largest = min((load for _, load in found), key=lambda load: load.unit.per_si)
    return [(clock, largest) for clock, _ in found]


def tell_of_left_out(
    view: View, figure: Canvas | None, clocks: Sequence[Clock], kept: Sequence[Pair], column: str
) -> None:
    """Note on the page which specimens lack `column`. Refuse if all do, or one that the user has named."""
    word = next((word for word, own in AXES.items() if own == column), column)
    having = {clock.source for clock, _ in kept}
    without = dict.fromkeys(clock.source for clock in clocks if clock.source not in having)
    if lacking := listed(without):
        if not kept or isinstance(view, Chosen):
            is_unsure = column in _REMEDIES and not unsure_sources(view).isdisjoint(without)
            remedy = _GIVE_OFFSET if is_unsure else _REMEDIES.get(column, "")
            raise InputError(f"This run has no {word} for {lacking}. {remedy}".strip())
        if figure is not None:
            note(figure, f"Left out, as they have no {word}: {lacking}.")
