"""Where each cluster starts in a recording."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.stats import binom

from tincry.core.rows import at
from tincry.series.course import Course
from tincry.series.onset import INTERVAL
from tincry.series.view import Clock, View

START_SHARE, _START_HITS = 0.05, 3


def starts(course: Course) -> Iterator[dict[str, object]]:
    """A `place` is a hit's number in its recording, from 1."""
    view, clock = course.view, course.clock
    clusters = at(view.cluster, clock.rows) * at(view.counted, clock.rows)
    for cluster in view.clusters:
        places = np.flatnonzero(clusters == cluster)
        start = _start_of(view, clock, cluster, places) if cluster in view.supported else None
        marks = places[[0, (len(places) - 1) // 2, -1]] + 1 if len(places) else [np.nan] * 3
        moments = [np.nan] * 3 if start is None else [clock.when[start], *_interval(view, clock, places)]
        yield (
            {"source": clock.source, "section": clock.section, "cluster": cluster, "hits": len(places)}
            | {
                "share": len(places) / (np.count_nonzero(clusters) or 1),
                "start_place": np.nan if start is None else start + 1,
                "start_hit_id": np.nan if start is None else view.values("hit_id", clock.rows[[start]])[0],
            }
            | course.columns("start", *moments)
            | dict(zip(("first_place", "half_place", "last_place"), marks, strict=True))
        )


def _interval(view: View, clock: Clock, places: np.ndarray) -> np.ndarray:
    """The hits that may as well have been the starting one. A stage's start is given, not drawn by chance."""
    if view.model.get("staged"):
        return np.full(2, np.nan)
    low, high = binom.ppf(INTERVAL, len(places), _needed(len(places)) / len(places)).astype(int)
    return clock.when[places[np.clip([low - 1, high], 0, len(places) - 1)]]


def _needed(hits: int) -> int:
    return max(_START_HITS, math.ceil(START_SHARE * hits))


def _start_of(view: View, clock: Clock, cluster: int, places: np.ndarray) -> int | None:
    """A stray early hit must not set a cluster's start. A stage starts where it is first labelled, or prevails."""
    if not view.model.get("staged"):
        needed = _needed(len(places))
        return int(places[needed - 1]) if len(places) >= needed else None
    if "prediction" not in view.summary:
        return int(places[0]) if len(places) else None
    spans = view.detail("stages", clock).reindex(columns=["start_s", "label", "other"])
    own = spans[(spans["label"] == view.classes[cluster - 1]) & spans["other"].isna()]
    return int(np.searchsorted(clock.when, own["start_s"].min())) if len(own) else None
