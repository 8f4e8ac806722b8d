"""The indices that every run gets. A new one is a function of a `Test`, and a line in `INDICES`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from tincry.core.columns import floats
from tincry.indices import amplitudes, intensity
from tincry.indices.settings import IndexSettings

# Within this share of its ceiling, the historic index says only that one event outweighs all before it.
_NEAR_CEILING = 0.9
_MOST_POINTS = 600
# Where more of the events are clipped at some sensor, the loudest are at all, and read too low at the source.
_MOST_CLIPPED = 0.25


class Test(NamedTuple):
    """One recording, or one cluster of it, up to the break.

    `events` has the loudest hit of each, in time order, with every column of the hits and `place`, its number there.
    Its levels at the source are those of the whole event, and no event is missed from `source_complete_db` up.
    `curve` has `time_s`, `load_n`, `displacement_m` and `stress_pa`, and may be empty.
    """

    events: pd.DataFrame
    curve: pd.DataFrame
    settings: IndexSettings
    source_complete_db: float = np.nan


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
    settings, decibels = test.settings, floats(test.events, "amplitude_db")
    level = amplitudes.completeness(decibels)[0] if settings.completeness_db == "auto" else settings.completeness_db
    if "no_b_value" in (totals := _b_value_from(level, decibels)):
        return Result(totals)
    complete, sides = decibels[decibels >= level - 1e-9], (settings.ib_below, settings.ib_above)
    totals |= dict(zip(("ib_value", "ib_error"), amplitudes.improved_b_value(complete, *sides), strict=True))
    windows = amplitudes.moving_b_values(decibels, settings.window_hits, level, *sides)
    return Result(totals, windows.join(test.events[["time_s", "place"]]))


def _at_the_source(test: Test) -> Result:
    totals: dict[str, float | str] = {}
    if "source_energy_aj" in test.events:
        totals["source_energy_aj"] = test.events["source_energy_aj"].sum(min_count=1)
    if not np.isnan(test.source_complete_db):
        decibels = floats(test.events, "source_amplitude_db")
        level = np.fmax(amplitudes.completeness(decibels)[0], test.source_complete_db)
        found = _b_value_from(level, decibels)
        if "b_value" in found and test.events["saturated"][decibels >= level].mean() > _MOST_CLIPPED:
            found |= {"b_value": np.nan, "b_error": np.nan, "no_b_value": "clipped"}
        totals |= {f"source_{name}": value for name, value in found.items()}
    return Result(totals)


def _intensity(test: Test) -> Result:
    events, (share, most, fewest, greatest) = test.events, test.settings.constants
    strength = "energy_aj" if np.isnan(floats(events, "signal_strength_vs")).all() else "signal_strength_vs"
    strong = pd.Series(floats(events, strength)).dropna()
    counts = np.arange(1, len(strong) + 1)
    course = events.loc[strong.index, ["time_s", "place"]].assign(
        historic=intensity.historic_index(strong, share, most, fewest=fewest),
        ceiling=counts / intensity.latest_count(counts, share, most, fewest),
        severity=intensity.severity(strong, greatest),
    )
    if (course := course.dropna(subset=["historic", "severity"])).empty:
        return Result({})
    highest = course.iloc[course["historic"].argmax()]
    at_ceiling = highest["historic"] >= _NEAR_CEILING * highest["ceiling"]
    totals: dict[str, float | str] = {
        "historic": np.nan if at_ceiling else highest["historic"],
        "historic_ceiling": highest["ceiling"] if at_ceiling else np.nan,
        "severity": course["severity"].iloc[-1],
        "strength": strength,
    }
    return Result(totals, thinned(course, "historic").assign(strength=strength))


def _crack_modes(test: Test) -> Result:
    modes = test.events.get("crack_mode", pd.Series()).dropna()
    return Result({"tensile_share": (modes == "tensile").mean()} if len(modes) else {})


def _sentry(test: Test) -> Result:
    if len(moved := test.curve[["time_s", "load_n", "displacement_m"]].dropna()) < 2:
        return Result({})
    values = intensity.sentry(test.events["time_s"], floats(test.events, "energy_aj"), *moved.to_numpy(float).T)
    return Result({}, thinned(test.events[["time_s", "place"]].assign(sentry=values).dropna(), "sentry"))


def thinned(course: pd.DataFrame, column: str, most: int = _MOST_POINTS) -> pd.DataFrame:
    """The extremes of each short stretch, which draw the same line."""
    if len(course) <= most:
        return course
    stretches = course[column].groupby(np.arange(len(course)) * (most // 2) // len(course))
    return course.loc[np.unique([*stretches.idxmin(), *stretches.idxmax(), course.index[-1]])]


# By the names of their tables.
INDICES = {
    "b_values": Index(_b_values, (("b_value", "b-value"), ("ib_value", "Ib-value")), "a b-value that falls"),
    "at_the_source": Index(_at_the_source),
    "intensity": Index(_intensity, (("historic", "Historic index"),), "a historic index that jumps"),
    "crack_modes": Index(_crack_modes),
    "sentry": Index(_sentry, (("sentry", "Sentry function"),), "a sentry function that drops"),
}
