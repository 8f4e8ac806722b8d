"""The indices that every run gets. A new one is a function of a `Test`, and a line in `INDICES`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from tincry.core.columns import floats
from tincry.core.rows import at, rows_at
from tincry.indices import amplitudes, intensity
from tincry.indices.settings import IndexSettings

# Within this share of its ceiling, the historic index says only that one event outweighs all before it.
_NEAR_CEILING = 0.9
_MOST_POINTS = 600
# Where more of the events are clipped at some sensor, the loudest are at all, and read too low at the source.
_MOST_CLIPPED = 0.25


@dataclass(frozen=True, eq=False)
class Test:
    """One recording, or one cluster of it, up to the break. Each event counts once, by its loudest hit.

    `rows` are the positions in `hits` of the recording's, in time order, and `is_event` marks those that count.
    Levels at the source are those of the whole event, and no event is missed from `source_complete_db` up.
    `curve` has `time_s`, `load_n`, `displacement_m` and `stress_pa`, and may be empty.
    """

    hits: pd.DataFrame
    rows: np.ndarray
    is_event: np.ndarray
    curve: pd.DataFrame
    settings: IndexSettings
    source_complete_db: float = np.nan

    def __len__(self) -> int:
        return int(np.count_nonzero(self.is_event))

    @property
    def events(self) -> pd.DataFrame:
        """With every column of the hits and `place`, the hit's number in the recording. `column` copies far less."""
        events = self.hits.iloc[self.rows[self.is_event]].reset_index(drop=True)
        return events.assign(time_s=self.column("time_s"), place=np.flatnonzero(self.is_event) + 1)

    def series(self, name: str) -> pd.Series:
        return rows_at(self.hits[name], at(self.rows, self.is_event))

    def column(self, name: str) -> np.ndarray:
        """As `floats` gives it."""
        return floats(self.hits, name, at(self.rows, self.is_event))

    def moments(self, events: np.ndarray) -> pd.DataFrame:
        """The `time_s` and `place` of the events at these positions."""
        places = np.flatnonzero(self.is_event)[events]
        return pd.DataFrame({"time_s": floats(self.hits, "time_s", self.rows[places]), "place": places + 1}, events)


class Result(NamedTuple):
    """`totals` become columns of `index_totals`, and `table` is a table of the run."""

    totals: dict[str, float | str]
    table: pd.DataFrame | None = None


class Index(NamedTuple):
    """`lines` are the columns of its table to draw against time, with their labels. `sign` is what to look for."""

    measure: Callable[[Test], Result]
    lines: tuple[tuple[str, str], ...] = ()
    sign: str = ""


def _b_value_from(level: float, decibels: np.ndarray) -> dict[str, float | str]:
    complete = decibels[decibels >= level - 1e-9]
    totals: dict[str, float | str] = {"completeness_db": level, "complete_events": len(complete)}
    if len(complete) < amplitudes.FEWEST_FOR_B:
        return totals | {"no_b_value": "too few"}
    if not amplitudes.follows_power_law(complete, level):
        return totals | {"no_b_value": "no power law"}
    return totals | dict(zip(("b_value", "b_error"), amplitudes.b_value(complete, level), strict=True))


def _b_values(test: Test) -> Result:
    settings, decibels = test.settings, test.column("amplitude_db")
    level = amplitudes.completeness(decibels)[0] if settings.completeness_db == "auto" else settings.completeness_db
    if "no_b_value" in (totals := _b_value_from(level, decibels)):
        return Result(totals)
    sides = settings.ib_below, settings.ib_above
    improved = amplitudes.improved_b_value(decibels[decibels >= level - 1e-9], *sides)
    totals |= dict(zip(("ib_value", "ib_error"), improved, strict=True))
    windows = amplitudes.moving_b_values(decibels, settings.window_hits, level, *sides)
    return Result(totals, windows.join(test.moments(windows.index.to_numpy())))


def _at_the_source(test: Test) -> Result:
    totals: dict[str, float | str] = {}
    if "source_energy_aj" in test.hits:
        totals["source_energy_aj"] = test.series("source_energy_aj").sum(min_count=1)
    if not np.isnan(test.source_complete_db):
        decibels = test.column("source_amplitude_db")
        level = np.fmax(amplitudes.completeness(decibels)[0], test.source_complete_db)
        found = _b_value_from(level, decibels)
        if "b_value" in found and test.column("saturated")[decibels >= level].mean() > _MOST_CLIPPED:
            found |= {"b_value": np.nan, "b_error": np.nan, "no_b_value": "clipped"}
        totals |= {f"source_{name}": value for name, value in found.items()}
    return Result(totals)


def _intensity(test: Test) -> Result:
    share, most, fewest, greatest = test.settings.constants
    strength = "energy_aj" if np.isnan(test.column("signal_strength_vs")).all() else "signal_strength_vs"
    strengths = at(strengths := test.column(strength), is_known := ~np.isnan(strengths))
    historic = intensity.historic_index(strengths, share, most, fewest=fewest)
    # There is no severity so far.
    historic[: greatest - 1] = np.nan
    if not len(shown := extremes(historic)):
        return Result({})
    course = test.moments(np.flatnonzero(is_known)[shown]).assign(
        historic=historic[shown], ceiling=(shown + 1) / intensity.latest_count(shown + 1, share, most, fewest)
    )
    del historic
    course["severity"] = intensity.severity(strengths, greatest)[shown]
    highest = course.iloc[course["historic"].argmax()]
    at_ceiling = highest["historic"] >= _NEAR_CEILING * highest["ceiling"]
    totals: dict[str, float | str] = {
        "historic": np.nan if at_ceiling else highest["historic"],
        "historic_ceiling": highest["ceiling"] if at_ceiling else np.nan,
        "severity": course["severity"].iloc[-1],
        "strength": strength,
    }
    return Result(totals, course.assign(strength=strength))


def _crack_modes(test: Test) -> Result:
    modes = test.series("crack_mode").dropna() if "crack_mode" in test.hits else pd.Series()
    return Result({"tensile_share": (modes == "tensile").mean()} if len(modes) else {})


def _sentry(test: Test) -> Result:
    if len(moved := test.curve[["time_s", "load_n", "displacement_m"]].dropna()) < 2:
        return Result({})
    values = intensity.sentry(test.column("time_s"), test.column("energy_aj"), *moved.to_numpy(float).T)
    shown = extremes(np.where(np.isnan(test.column("time_s")), np.nan, values))
    return Result({}, test.moments(shown).assign(sentry=values[shown]))


def thinned(course: pd.DataFrame, column: str, most: int = _MOST_POINTS) -> pd.DataFrame:
    """The rows that draw the same line."""
    return course.iloc[extremes(course[column].to_numpy(float), most)]


def extremes(values: np.ndarray, most: int = _MOST_POINTS) -> np.ndarray:
    """The positions of the least and the greatest in each short stretch, and of the last. NaN is passed over."""
    known = np.flatnonzero(~np.isnan(values))
    if len(known) <= most:
        return known
    stretches = np.split(known, -(-np.arange(1, most // 2) * len(known) // (most // 2)))
    return np.unique([*(each[find(values[each])] for each in stretches for find in (np.argmin, np.argmax)), known[-1]])


# By the names of their tables.
INDICES = {
    "b_values": Index(_b_values, (("b_value", "b-value"), ("ib_value", "Ib-value")), "a b-value that falls"),
    "at_the_source": Index(_at_the_source),
    "intensity": Index(_intensity, (("historic", "Historic index"),), "a historic index that jumps"),
    "crack_modes": Index(_crack_modes),
    "sentry": Index(_sentry, (("sentry", "Sentry function"),), "a sentry function that drops"),
}
