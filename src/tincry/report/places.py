"""Where the events were, and how far that holds, in plain sentences."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tincry.report.view import View, floats, median
from tincry.report.words import Unit, count, listed, number, percent

MM = Unit("mm", 1e3)
_WHERE = {"line": "along a line", "plane": "in a plane", "volume": "in a volume"}
_UNPLACED = {
    "too few hits": "reached too few sensors",
    "ambiguous": "fit more than one place",
    "impossible": "fit no place",
    "guard": "reached a guard sensor first",
}
_ORIGINS = {
    "given": "as you gave it",
    "calibrated": "calibrated on the breaks at known positions",
    "sensor file": "from the sensor file",
    "estimated": "estimated from the events themselves",
}


def location_sentences(view: View) -> list[str]:
    if not (found := view.summary.get("location")):
        return []
    if found["kind"] == "zone":
        return [f"{count(sum(found['events'].values()), 'event')} got a zone: the sensor that heard each first."]
    return [*_placed(view, found), *_speed(found), *_against_known(found)]


def _placed(view: View, found: dict[str, Any]) -> Iterator[str]:
    events, placed = found["events"], found["events"].get("located", 0)
    how = "by their signals" if found.get("learned") else "by their arrival times"
    text = f"{placed:,} of {count(sum(events.values()), 'event')} were placed {_WHERE[found['kind']]} {how}"
    if view.run.events is not None and not np.isnan(error := median(floats(view.run.events, "error_m"))):
        text += f", typically to within {MM.show(error)}"
    reasons = [f"{events[key]:,} {words}" for key, words in _UNPLACED.items() if events.get(key)]
    yield f"{text}." + f" Of the rest, {listed(reasons)}." * bool(reasons)


def _speed(found: dict[str, Any]) -> Iterator[str]:
    if speeds := found.get("speeds_m_per_s"):
        span = " to ".join(dict.fromkeys(number(each) for each in (min(speeds), max(speeds))))
        yield f"The wave speed is {span} m/s{' by direction' * (len(speeds) > 1)}, {_ORIGINS[found['speed_from']]}."


def _against_known(found: dict[str, Any]) -> Iterator[str]:
    if not found.get("known_placed"):
        return
    text = (
        f"Of {count(found['known'], 'break')} at known positions, {found['known_placed']:,} were placed: half within "
        f"{MM.show(found['median_miss_m'])}, and nine in ten within {MM.show(found['miss_90_m'])}."
    )
    if "zone_accuracy" in found:
        text += f" The nearest sensor is right for {percent(found['zone_accuracy'])}."
    calibrated = found.get("speed_from") == "calibrated"
    yield text + " The speed was fitted to these same breaks, so new ones may miss by a little more." * calibrated
