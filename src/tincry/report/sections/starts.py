"""When, and at what load, each cluster starts."""

from collections.abc import Iterator
from itertools import filterfalse

import numpy as np

from tincry.report.blocks import Block, Table
from tincry.report.timeline import moments, places_of, start_of, start_rule
from tincry.report.view import Clock, View, is_arbitrary

# Clusters side by side in one table, as fit a printed page.
_COLUMNS = 5


def blocks(view: View) -> Iterator[Block]:
    clocks = [clock for clock in view.clocks if np.isin(view.cluster[clock.rows], view.supported).any()]
    # Hits without a time need not be in the order of a test.
    clocks = [clock for clock in clocks if clock.timed or not view.classes]
    if not clocks:
        return
    yield start_rule(view)
    if len(view.clocks) == 1:
        yield _one_clock(view, clocks[0])
        return
    sets = [each["clusters"] for each in filterfalse(is_arbitrary, view.clusterings)] or [view.supported]
    for clusters in sets:
        for first in range(0, len(clusters), _COLUMNS):
            yield _many_clocks(view, clocks, clusters[first : first + _COLUMNS])


def _one_clock(view: View, clock: Clock) -> Table:
    rows = []
    for cluster in view.supported:
        places = places_of(view, clock, cluster)
        course = places[[0, (len(places) - 1) // 2, -1]] if len(places) else [None] * 3
        rows.append([view.short_name(cluster), *moments(view, clock, [start_of(view, clock, cluster), *course])])
    header = [view.noun.capitalize(), "Starts", "First hit", "Half of its hits", "Last hit"]
    return Table(f"The course of each {view.noun}{view.before_the_break}.", header, rows, clusters=view.supported)


def _many_clocks(view: View, clocks: list[Clock], clusters: list[int]) -> Table:
    rows = []
    for clock in clocks:
        if np.isin(view.cluster[clock.rows], clusters).any():
            starts = [start_of(view, clock, cluster) for cluster in clusters]
            rows.append([clock.name, *moments(view, clock, starts)])
    caption = f"Each {view.noun}'s start, on each recording's own clock. A dash means that it does not start."
    return Table(caption, ["Recording", *map(view.name, clusters)], rows)
