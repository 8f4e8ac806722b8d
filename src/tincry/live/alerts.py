"""The alerts of one source. They go event by event, so they do not depend on how the file grew."""

import re
from bisect import bisect_right, insort
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from tincry import indices
from tincry.hits.events import loudest_of_each_event
from tincry.recipes.recipe import Recipe

Alert = dict[str, object]
# The little that the next hits need. Only this module looks inside.
_Memory = dict[str, Any]

_PREVAILING_SHARE = 2 / 3
# An alert is raised again only after its value has come back by this share of the limit.
_REARM = 0.1
_EVENTS_BETWEEN_B_VALUES = 20
_MOST_ALIKE = 30
_COLUMNS = ["time_s", "amplitude_db", "predicted", "signal_strength_vs", "energy_aj"]


def alerts_for(hits: pd.DataFrame, memory: _Memory, recipe: Recipe) -> Iterator[Alert]:
    """`memory` is brought up to date."""
    hits = hits[hits["selected"]].reindex(columns=[*_COLUMNS, "event_id"])
    if recipe.watch.hit_rate_above and not recipe.segment.length_s:
        yield from _hit_rate(hits["time_s"].dropna().tolist(), memory, recipe)
    events = loudest_of_each_event(hits)
    for time_s, amplitude, label, strength, energy in events[_COLUMNS].itertuples(index=False):
        found = [*_stage(label, memory, recipe), *_b_value(amplitude, memory, recipe)]
        found += _intensity(energy if pd.isna(strength) else strength, memory, recipe)
        yield from (each | {"time_s": time_s} for each in found)


def kept_warnings(warnings: Iterable[str]) -> list[str]:
    """Each once, and only the first of those that differ in numbers alone: one that counts hits comes at every step.

    >>> len(kept_warnings(f"{count} hits were left out." for count in range(100)))
    30
    """
    kept, kinds = [], Counter[str]()
    for warning in dict.fromkeys(warnings):
        kinds[kind := re.sub("[0-9][0-9,.]*", "", warning)] += 1
        kept += [warning] * (kinds[kind] <= _MOST_ALIKE)
    return kept


def _recent(memory: _Memory, name: str, value: Any, most: int) -> list[Any]:
    memory[name] = [*memory.get(name, []), value][-most:]
    return memory[name]


def _past_limit(memory: _Memory, name: str, value: float, limit: float, sign: int = 1) -> list[Alert]:
    excess, was_past = sign * (value - limit), memory.get(f"{name} is past", False)
    if not limit or np.isnan(value):
        return []
    memory[f"{name} is past"] = bool(excess > (-_REARM * limit if was_past else 0))
    return [{"alert": name, "value": value, "limit": limit}] if memory[f"{name} is past"] and not was_past else []


def _hit_rate(times: list[float], memory: _Memory, recipe: Recipe) -> Iterator[Alert]:
    window_s, limit = recipe.watch.rate_window_s, recipe.watch.hit_rate_above
    known = memory.get("times", [])
    for time_s in times:
        # A clock that was started again begins a new count.
        known = known if known and time_s > known[-1] - window_s else []
        insort(known, time_s)
        del known[: bisect_right(known, time_s - window_s)]
        yield from (each | {"time_s": time_s} for each in _past_limit(memory, "hit_rate", len(known) / window_s, limit))
    memory["times"] = known


def _stage(label: Any, memory: _Memory, recipe: Recipe) -> list[Alert]:
    if not isinstance(label, str):
        return []
    size, before = recipe.watch.stage_events, memory.get("stage")
    [(commonest, count)] = Counter(_recent(memory, "labels", label, size)).most_common(1)
    if commonest == before or count < _PREVAILING_SHARE * size:
        return []
    memory["stage"] = commonest
    return [{"alert": "stage", "stage": commonest, "before": before}]


def _b_value(amplitude: float, memory: _Memory, recipe: Recipe) -> list[Alert]:
    """Until the completeness level is known, a window's worth of amplitudes is gathered to find it."""
    settings, limit = recipe.indices, recipe.watch.b_value_below
    level = memory.get("level") if settings.completeness_db == "auto" else settings.completeness_db
    if not limit or not amplitude >= (-np.inf if level is None else level):
        return []
    window = _recent(memory, "amplitudes", amplitude, settings.window_hits)
    memory["complete"] = memory.get("complete", 0) + 1
    if len(window) < settings.window_hits or memory["complete"] % _EVENTS_BETWEEN_B_VALUES:
        return []
    if level is None:
        memory["level"] = indices.completeness(window)[0]
        memory["amplitudes"] = [each for each in window if each >= memory["level"]]
        return []
    if not indices.follows_power_law(window, level):
        return []
    return _past_limit(memory, "b_value", indices.b_value(window, level)[0], limit, sign=-1)


def _intensity(strength: float, memory: _Memory, recipe: Recipe) -> list[Alert]:
    settings, limits = recipe.indices.constants, recipe.watch
    if not (limits.historic_above or limits.severity_above) or not strength > 0:
        return []
    count, total = memory["strengths"] = np.add(memory.get("strengths", [0, 0]), [1, strength]).tolist()
    latest = _recent(memory, "latest", strength, settings.latest_hits)
    greatest = memory["greatest"] = sorted([*memory.get("greatest", []), strength])[-settings.severity_hits :]
    if count < settings.severity_hits:
        return []
    earlier = count - len(latest), total - sum(latest)
    share, most, fewest, _ = settings
    historic = indices.historic_index(latest, share, most, earlier, fewest)[-1]
    found = _past_limit(memory, "historic_index", float(historic), limits.historic_above)
    return found + _past_limit(
        memory, "severity", float(indices.severity(greatest, len(greatest))[-1]), limits.severity_above
    )
