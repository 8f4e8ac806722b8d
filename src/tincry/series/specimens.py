"""One row for each specimen: its strength, when its emission starts, and its totals before the break."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tincry.core.columns import without_gaps
from tincry.hits.load.breaks import SUDDEN_S
from tincry.recipes.series import SeriesSettings
from tincry.series.course import Course
from tincry.series.loads import AXES
from tincry.series.onset import Moment, emission_onset, energy_knee, nth_event

# The crack of the break runs for a moment before its strongest hit: so long at most, as a share of the test.
_BREAKING_SHARE = 0.01
_FEWEST_EVENTS = 10
STEADY, TOO_FEW, NO_AXIS, NOT_BURSTS = "steady", "too few events", "no times", "not bursts"


def specimens_among(courses: Sequence[Course]) -> list[Course]:
    """Where recording was started again, the specimen is the last section that has a load, or else the last."""
    heard = [each for each in courses if len(each.hit_rows)]
    latest = {each.clock.source: each for each in sorted(heard, key=lambda each: bool(each.curves))}
    return [each for each in heard if latest[each.clock.source] is each]


def specimen_results(specimens: Sequence[Course], starts: pd.DataFrame, settings: SeriesSettings) -> pd.DataFrame:
    """`starts` are those of the clusters. Each that is more than an arbitrary split gets columns."""
    table = pd.DataFrame([_results(each, settings) for each in specimens], columns=None if specimens else ["source"])
    if specimens and not (view := specimens[0].view).is_one_population:
        for cluster in view.supported:
            own = starts[starts["is_specimen"] & (starts["cluster"] == cluster)].set_index("source")
            own = own.filter(regex=f"^share$|^start(_low|_high)?_({'|'.join(['s', *AXES])})$")
            table = table.join(own.add_prefix(f"cluster_{cluster}_"), on="source")
    return table


def _results(course: Course, settings: SeriesSettings) -> dict[str, object]:
    view, clock = course.view, course.clock
    energies = view.values("energy_aj", course.hit_rows)
    onset, why_none = _onset(course, settings)
    return {
        "source": clock.source,
        "section": clock.section,
        "peak_load_n": course.peak("load_n"),
        "peak_stress_pa": course.peak("stress_pa"),
        "peak_s": course.peak_s,
        **course.columns("break", clock.break_s),
        **course.columns("first_hit", course.hit_moments[0]),
        **course.columns("ae_onset", *onset),
        "no_onset": why_none if np.isnan(onset.at) else None,
        **course.columns("knee", *_knee(course, without_gaps(energies))),
        "hits": len(course.hit_rows),
        "events": len(course.event_rows),
        "energy_aj": pd.Series(energies, copy=False).sum(min_count=1),
    }


def _onset(course: Course, settings: SeriesSettings) -> tuple[Moment, str]:
    """With the reason that holds if there is none."""
    summary, events = course.view.summary, course.event_moments
    if "segments" in summary or any(each["source"] == course.clock.source for each in summary.get("continuous", [])):
        return Moment(), NOT_BURSTS
    if not (course.clock.timed or course.curves):
        return Moment(), NO_AXIS
    if settings.onset_event != "auto":
        return nth_event(events, settings.onset_event), TOO_FEW
    why_none = STEADY if len(events) >= _FEWEST_EVENTS else TOO_FEW
    if course.clock.timed:
        return emission_onset(events, *course.span), why_none
    loads = _highest_loads(course, events)
    return Moment(*course.passing(emission_onset(loads, 0, loads[-1]))), why_none


def _knee(course: Course, energies: np.ndarray) -> Moment:
    if len(course.event_rows) < _FEWEST_EVENTS:
        return Moment()
    if course.clock.timed:
        start, end = course.span
        breaking_s = min(SUDDEN_S, _BREAKING_SHARE * (end - start)) if course.clock.break_s <= end else 0
        return energy_knee(course.hit_moments, energies, start, end - breaking_s)
    if not course.curves:
        return Moment()
    loads = _highest_loads(course, course.hit_moments)
    return Moment(*course.passing(energy_knee(loads, energies, 0, loads[-1])))


def _highest_loads(course: Course, moments: np.ndarray) -> np.ndarray:
    """Without times, the highest load so far stands in for the clock."""
    numbers, loads = next(iter(course.curves.values()))
    return np.interp(moments, numbers, np.maximum.accumulate(loads))
