"""The stages of a test, as its emission shows them without any labels."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tincry.core.columns import median
from tincry.recipes.series import SeriesSettings
from tincry.series.change_points import change_points
from tincry.series.course import Course
from tincry.series.onset import Moment

# Of each kind of trait, the first column that most events have.
TRAITS = (
    ("energy_aj", "amplitude_db"),
    ("centroid_frequency_hz", "peak_frequency_hz", "average_frequency_hz"),
    ("rise_time_s", "duration_s"),
    ("event_count",),
)
_DESCRIBED_BY = ("amplitude_db", "energy_aj", "centroid_frequency_hz", "average_frequency_hz", "rise_time_s")
_FEWEST_EVENTS = 20


def found_stages(course: Course, settings: SeriesSettings) -> Iterator[dict[str, object]]:
    """Rows that `train` takes as its table of stages."""
    view, clock, when = course.view, course.clock, course.event_moments
    if not clock.timed or len(when) < _FEWEST_EVENTS or not course.span[1] > course.span[0]:
        return
    start, end = course.span
    known = [[name for name in kind if 2 * len(view.known(course.event_rows, name)) > len(when)] for kind in TRAITS]
    traits = pd.DataFrame({names[0]: view.values(names[0], course.event_rows) for names in known if names}, copy=False)
    ends = change_points(when, traits, start, end, None if settings.stages == "auto" else settings.stages)
    # A span does not hold its end, and the last must hold the last hit.
    end = max(end, when[-1] + 1e-6 * (end - start))
    for number, stage_end in enumerate([*ends, Moment(end)], 1):
        rows = course.event_rows[slice(*np.searchsorted(when, [start, stage_end.at]))]
        yield (
            {"source": clock.source, "section": clock.section, "label": f"stage {number}", "start_s": start}
            | course.columns("end", *stage_end)
            | {"events": len(rows), "events_per_s": len(rows) / (stage_end.at - start)}
            | {name: median(view.values(name, rows)) for name in _DESCRIBED_BY}
        )
        start = stage_end.at
