"""Moments of a test in words: `12.5 s (840 N)`."""

import numpy as np

from tincry.core.words import number
from tincry.series.loads import loads
from tincry.series.view import Clock, View


def moments(view: View, clock: Clock, column: str) -> dict[int, str]:
    """By cluster, for one of the places in `starts`."""
    places = view.detail("starts", clock).set_index("cluster")[column].dropna().astype(int)
    return {cluster: moment(view, clock, place) for cluster, place in zip(places.index, places, strict=True)}


def moment(view: View, clock: Clock, place: int) -> str:
    """That of the clock's hit with this number."""
    text = f"{number(clock.when[place - 1], 4)} s" if clock.timed else f"hit {place:,}"
    readings = [
        ("" if load.column == "load_n" else f"{load.name} ") + load.unit.show(value)
        for load in loads(view, clock)
        if not np.isnan(value := view.column(load.column)[clock.rows[place - 1]])
    ]
    return f"{text} ({', '.join(readings)})" if readings else text
