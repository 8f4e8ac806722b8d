"""Where the events were, and how far that holds, in plain sentences."""

from collections.abc import Iterator

import numpy as np

from tincry.core.location_summary import LocationEntry
from tincry.core.quantities import quantity
from tincry.core.words import counted, listed, noted, number, percent
from tincry.report.sentences.misfit import likely_cause
from tincry.report.sentences.structure import structure_of
from tincry.series.places import layouts_of
from tincry.series.view import View

_MM = quantity("x_m").unit
WHERE = {
    "line": "along a line",
    "plane": "in a plane",
    "volume": "in a volume",
    "cylinder": "on a cylinder",
    "sphere": "on a sphere",
}
_UNPLACED = {
    "too few hits": "reached too few sensors",
    "ambiguous": "fit more than one place",
    "impossible": "fit no place",
    "outside": "lie outside the outline or the mapped area",
    "unconfirmed": "may fit only by chance",
    "guard": "reached a guard sensor first",
}
SPEED_ORIGINS = {
    "given": "as you gave it",
    "calibrated": "calibrated on the breaks at known positions",
    "calibration": "from a saved calibration",
    "sensor file": "from the sensor file",
    "estimated": "estimated from the events themselves",
}


def location_sentences(view: View) -> list[str]:
    if not (found := view.summary.get("location")):
        return []
    if found["kind"] == "zone":
        return [placed_sentence(found, np.nan)]
    placed = placed_sentence(found, view.detail("totals")["median_error_m"][0])
    return [placed, *doubts_of(found), *_structures(view), *by_the_user(found, "You"), *about_the_times(found)]


def about_the_times(found: LocationEntry) -> list[str]:
    return [*_speed(found), *_sifting(found), *_against_known(found)]


def _structures(view: View) -> Iterator[str]:
    for places in (layouts := layouts_of(view)):
        if (structure := structure_of(places)) and not places.found.get("learned"):
            subject = f"In {listed(places.sources)}, the waves" if len(layouts) > 1 else "The waves"
            yield f"{subject} are taken to follow {structure}."


def placed_sentence(found: LocationEntry, median_error_m: float) -> str:
    if found["kind"] == "zone":
        return f"{counted(sum(found['events'].values()), 'event')} got a zone: the sensor that heard each first."
    events, placed = found["events"], found["events"].get("located", 0)
    how = "by their signals" if found.get("learned") else "by their arrival times"
    text = f"{placed:,} of {counted(sum(events.values()), 'event')} were placed {WHERE[found['kind']]} {how}"
    if not np.isnan(median_error_m):
        text += f", typically to within {_MM.show(median_error_m)}"
    reasons = [f"{events[key]:,} {words}" for key, words in _UNPLACED.items() if events.get(key)]
    notes: dict[str, object] = {f"Of the rest, {listed(reasons)}.": reasons}
    if rough := found.get("rough_events"):
        within = _MM.show(found["rough_error_m"])
        notes[f"The table of events gives {rough:,} of those a rough place, typically to within {within}."] = True
    if families := found.get("families"):
        groups = counted(families, "group")
        notes[
            f"{found['family_events']:,} events with like waveforms, in {groups}, were placed against each other."
        ] = True
    return noted(f"{text}.", notes)


def doubts_of(found: LocationEntry) -> Iterator[str]:
    for each in found.get("layouts", []):
        yield from (f"{listed(each['sources'], 4)}: {text}" for text in doubts_of(each["location"]))
    if "misfit" in found:
        yield likely_cause(found["misfit"])
    if channels := found.get("doubtful_channels"):
        yield (
            f"Most hits on channel {listed(map(str, channels))} disagree with the other sensors, and the places do "
            "without them. Check the cables, the coupling and the sensor file."
        )


def by_the_user(found: LocationEntry, who: str) -> Iterator[str]:
    parts = [found, *(each["location"] for each in found.get("layouts", []))]
    if events := sum(each.get("corrected_events", 0) for each in parts):
        onsets, left_out = (
            sum(each.get("set_onsets", 0) for each in parts),
            sum(each.get("left_out_hits", 0) for each in parts),
        )
        deeds = [f"set {counted(onsets, 'onset')}"] * bool(onsets) + [f"left out {counted(left_out, 'hit')}"] * bool(
            left_out
        )
        yield f"{who} {listed(deeds)} in the location of {counted(events, 'event')}."


def _sifting(found: LocationEntry) -> Iterator[str]:
    if slow := found.get("slow_hits"):
        speed = number(found["slow_speed_m_per_s"])
        yield f"{counted(slow, 'hit')} triggered on a slower mode of {speed} m/s, and the places rest on the others."
    if untangled := found.get("untangled_events"):
        yield f"{counted(untangled, 'event')} overlapped with other hits, and got those that agree on a place."


def _speed(found: LocationEntry) -> Iterator[str]:
    if speeds := found.get("speeds_m_per_s"):
        span = " to ".join(dict.fromkeys(number(each) for each in (min(speeds), max(speeds))))
        unit = "m/s by direction" if len(speeds) > 1 else "m/s"
        yield f"The wave speed is {span} {unit}, {SPEED_ORIGINS[found['speed_from']]}."


def _against_known(found: LocationEntry) -> Iterator[str]:
    if not found.get("known_placed"):
        return
    text = (
        f"Of {counted(found['known'], 'break')} at known positions, {found['known_placed']:,} were placed: half within "
        f"{_MM.show(found['median_miss_m'])}, and nine in ten within {_MM.show(found['miss_90_m'])}."
    )
    if "zone_accuracy" in found:
        text += f" The nearest sensor is right for {percent(found['zone_accuracy'])}."
    own = found.get("calibration", {})
    is_fitted = "run" not in own and (found.get("speed_from") == "calibrated" or own.get("model", "speed") != "speed")
    is_left_out = is_fitted and own.get("positions", 0) > 1
    notes = {
        "Each was placed by a calibration without its position.": is_left_out,
        "The speed was fitted to these same breaks, so new ones may miss by more.": is_fitted and not is_left_out,
    }
    yield noted(text, notes)
