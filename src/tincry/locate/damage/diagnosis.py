"""Why most events fit no place: each likely cause is tried, against times that were shuffled between events."""

from collections.abc import Iterator
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar

from tincry.core.columns import XYZ
from tincry.core.location_summary import MisfitEntry
from tincry.locate.arrivals import Arrivals
from tincry.locate.damage.sifting import LEAST_SPARE, pooled_error_s
from tincry.locate.placing import AMBIGUOUS, IMPOSSIBLE, LOCATED, UNCONFIRMED, placing, worst_residual_s
from tincry.locate.solver import solve
from tincry.locate.travel.model import TravelModel

_LEAST_EVENTS, _SAMPLE, _SMALL_SAMPLE, _MOST_SWAPS = 10, 200, 60, 120
_SPEED_FACTORS = 2 ** np.linspace(-2, 2, 49)
# A cause is named if, without it, this share of the events fit, and so much more than of shuffled times.
_MOST, _OVER_CHANCE = 0.6, 0.3
_NEARLY_ALL = 0.9
# Events that fit at least this many times as often as shuffled times do are mostly real.
_TIMES_CHANCE = 3
_BANDS_DB = np.array([0, 3, 6, 10, 15, 20, 30])
# Weak hits are the cause if their timing error is this many times that of the strongest.
_WEAK_ERROR = 3
# Up to this share of the time across the array, a timing error still gives a place worth having.
_USEFUL_ERROR = 0.1
# A timing error under this share of that time raises no doubt. Another speed must make it so many times smaller.
_SMALL_ERROR, _FAR_SMALLER = 0.004, 3


class Diagnosis(NamedTuple):
    """`table` is that of the events, without the places that cannot be trusted."""

    table: pd.DataFrame
    entry: MisfitEntry
    details: dict[str, pd.DataFrame]


def diagnosed(
    arrivals: Arrivals, table: pd.DataFrame, model: TravelModel, error_s: float | None, over_threshold_db: np.ndarray
) -> Diagnosis | None:
    """None unless most events fit no place. `over_threshold_db` is events × sensors, and NaN where unknown."""
    # Events with no hit to spare fit nearly always, so they are judged only if there are no others.
    needed = model.dimensions + 1
    least = needed + int((arrivals.hits > needed).sum() >= _LEAST_EVENTS)
    judged = table["location"][arrivals.hits >= least]
    if len(judged) < _LEAST_EVENTS or (judged == IMPOSSIBLE).mean() <= 0.5:
        return None
    sample = arrivals[arrivals.spread(least, _SAMPLE)]
    speeds = _by_speed(sample, model, error_s)
    weakest_db = np.where(arrivals.weights > 0, over_threshold_db, np.inf).min(axis=1)
    strengths = _by_strength(arrivals, weakest_db, model)
    chance = _chance(arrivals[arrivals.spread(least, 5 * _SAMPLE)], model, error_s)
    entry = MisfitEntry(events=len(judged), least_hits=least, fitting=(judged != IMPOSSIBLE).mean(), by_chance=chance)
    details = {"fit_by_speed": speeds} | ({"fit_by_strength": strengths} if len(strengths) > 1 else {})
    if least == needed:
        # With no hit to spare, shuffled times prove nothing, and the events that fit keep their places.
        return Diagnosis(table, entry | _long_delays(speeds), details)
    entry |= next(_causes(sample, model, error_s, speeds, strengths), MisfitEntry(cause="unknown"))
    table = unconfirmed(table, arrivals, model, entry)
    if entry["cause"] == "weak hits":
        _place_strong_events(arrivals, table, model, weakest_db, strengths)
    return Diagnosis(table, entry, details)


def unconfirmed(table: pd.DataFrame, arrivals: Arrivals, model: TravelModel, entry: MisfitEntry) -> pd.DataFrame:
    """The table of events without the places that may fit by chance."""
    if entry["least_hits"] == model.dimensions + 1:
        return table
    is_doubtful = table["location"].isin([LOCATED, AMBIGUOUS]).to_numpy()
    if entry["fitting"] > _TIMES_CHANCE * entry["by_chance"] and entry["cause"] in ("unknown", "outside"):
        is_doubtful = is_doubtful & (arrivals.hits < entry["least_hits"])
    table = table.copy()
    table.loc[is_doubtful, [*XYZ, "error_m"]] = np.nan
    table.loc[is_doubtful, "location"] = UNCONFIRMED
    return table


def better_speed(used: Arrivals, model: TravelModel, error_s: float) -> float | None:
    """One that leaves far smaller residuals. Few sensors let a wrong speed fit well enough, at wrong places."""
    needed = model.dimensions + 1
    some = used[used.spread(needed + 1, _SMALL_SAMPLE)]
    if len(some) < _LEAST_EVENTS or error_s < _SMALL_ERROR * model.crossing_s:
        return None
    errors_s = _errors_s(some, model, _SPEED_FACTORS)
    best = int(errors_s.argmin())
    is_better = 0 < best < len(errors_s) - 1 and errors_s[best] * _FAR_SMALLER < errors_s[len(errors_s) // 2]
    return _closest_speed(some, model, *_SPEED_FACTORS[[best - 1, best + 1]]) if is_better else None


def _errors_s(arrivals: Arrivals, model: TravelModel, factors: np.ndarray) -> np.ndarray:
    """The timing error at each multiple of the speed."""
    fits = (solve(arrivals.stretched(factor), model) for factor in factors)
    return np.array([pooled_error_s(fit.costs, arrivals.hits - model.dimensions - 1, model) for fit in fits]) / factors


def _closest_speed(arrivals: Arrivals, model: TravelModel, low: float, high: float) -> float:
    """That with the smallest residuals, between these multiples of the speed. Users will type it in."""
    found = minimize_scalar(
        lambda factor: _errors_s(arrivals, model, np.array([factor]))[0], bounds=(low, high), options={"xatol": 1e-3}
    )
    return float(model.law.speeds().mean() * found.x)


def _fitting(arrivals: Arrivals, model: TravelModel, error_s: float | None) -> float:
    """The share of the events that fit a place with all their hits."""
    fit, spare = solve(arrivals, model), np.maximum(arrivals.hits - model.dimensions - 1, 1)
    is_close = fit.costs <= spare * worst_residual_s(model, error_s) ** 2
    return float(np.mean(is_close & ~model.at_the_limit(fit.points)))


def _shuffled(arrivals: Arrivals) -> Arrivals:
    """Each sensor's delays, dealt out anew among the events that it heard."""
    times, random = arrivals.times_s.copy(), np.random.default_rng(0)
    for own, heard in zip(times.T, (arrivals.weights > 0).T, strict=True):
        own[heard] = random.permutation(own[heard])
    return Arrivals(times, arrivals.weights)


def _chance(arrivals: Arrivals, model: TravelModel, error_s: float | None) -> float:
    return float((placing(_shuffled(arrivals), model, error_s).table["location"] != IMPOSSIBLE).mean())


def _by_speed(arrivals: Arrivals, model: TravelModel, error_s: float | None) -> pd.DataFrame:
    """Times are stretched in place of the speed, which holds for any model."""
    both = {"fitting": arrivals, "by_chance": _shuffled(arrivals)}
    shares = {
        name: [_fitting(own.stretched(factor), model, error_s and error_s * factor) for factor in _SPEED_FACTORS]
        for name, own in both.items()
    }
    return pd.DataFrame({"speed_m_per_s": model.law.speeds().mean() * _SPEED_FACTORS, **shares})


def _by_strength(arrivals: Arrivals, weakest_db: np.ndarray, model: TravelModel) -> pd.DataFrame:
    """The timing error, by how far an event's weakest hit rose over the threshold."""
    rows, needed = [], model.dimensions + 1
    for low, high in zip(_BANDS_DB, [*_BANDS_DB[1:], np.inf], strict=True):
        band = arrivals[(weakest_db >= low) & (weakest_db < high) & (arrivals.hits > needed)]
        if len(band) >= _LEAST_EVENTS:
            some = band[band.spread(0, _SAMPLE)]
            rows.append((low, len(band), pooled_error_s(solve(some, model).costs, some.hits - needed, model)))
    table = pd.DataFrame(rows, columns=["over_threshold_db", "events", "timing_error_s"])
    return table.assign(useful_error_s=_USEFUL_ERROR * model.crossing_s)


def _causes(
    arrivals: Arrivals, model: TravelModel, error_s: float | None, speeds: pd.DataFrame, strengths: pd.DataFrame
) -> Iterator[MisfitEntry]:
    """Those that hold, the likeliest first."""
    some = arrivals[arrivals.spread(0, _SMALL_SAMPLE)]
    if mends := [*_speed_mend(some, model, speeds), *_channel_mends(some, model, error_s)]:
        yield max(mends, key=lambda each: each["fitting_then"])
    errors = strengths["timing_error_s"].to_numpy()
    if len(errors) > 1 and errors[0] > _WEAK_ERROR * errors[-1]:
        entry = MisfitEntry(cause="weak hits", weak_error_s=errors[0], strong_error_s=errors[-1])
        useful = _useful_bands(strengths)["over_threshold_db"]
        yield entry | ({"needed_db": useful.min()} if len(useful) else {})
    if model.at_the_limit(solve(arrivals, model).points).mean() > _MOST:
        yield MisfitEntry(cause="outside")


def _long_delays(speeds: pd.DataFrame) -> MisfitEntry:
    """Any speed that is slow enough fits, so only the highest says something."""
    if (good := speeds[speeds["fitting"] >= _NEARLY_ALL]).empty:
        return MisfitEntry(cause="long delays")
    best = good.iloc[-1]
    return MisfitEntry(cause="long delays", speed_m_per_s=best["speed_m_per_s"], fitting_then=best["fitting"])


def _speed_mend(arrivals: Arrivals, model: TravelModel, speeds: pd.DataFrame) -> Iterator[MisfitEntry]:
    good = speeds[(speeds["fitting"] >= _MOST) & (speeds["fitting"] - speeds["by_chance"] >= _OVER_CHANCE)]
    if len(best := good[good["fitting"] >= 0.95 * good["fitting"].max()]):
        speed = _closest_speed(arrivals, model, *_SPEED_FACTORS[best.index[[0, -1]]])
        yield MisfitEntry(cause="speed", speed_m_per_s=speed, fitting_then=good["fitting"].max())


def _channel_mends(arrivals: Arrivals, model: TravelModel, error_s: float | None) -> Iterator[MisfitEntry]:
    channels, count = model.layout.channels, len(model.sensors)
    trials = []
    for pair in map(list, islice(combinations(range(count), 2), _MOST_SWAPS)):
        order = np.arange(count)
        order[pair] = pair[::-1]
        swapped = Arrivals(arrivals.times_s.take(order, axis=1), arrivals.weights.take(order, axis=1))
        trials.append(("swapped channels", pair, swapped))
    if len(full := arrivals[arrivals.hits >= model.dimensions + 1 + LEAST_SPARE]) > len(arrivals) / 2:
        trials += [("one sensor", [each], full.without(np.arange(count) == each)) for each in range(count)]
    for cause, sensors, mended in trials:
        share = _fitting(mended, model, error_s)
        if share >= _MOST and share - _fitting(_shuffled(mended), model, error_s) >= _OVER_CHANCE:
            yield MisfitEntry(cause=cause, channels=channels[sensors].tolist(), fitting_then=share)


def _useful_bands(strengths: pd.DataFrame) -> pd.DataFrame:
    """From the strongest down to the first whose error is too large."""
    return strengths[(strengths["timing_error_s"] <= strengths["useful_error_s"])[::-1].cummin()[::-1]]


def _place_strong_events(
    arrivals: Arrivals, table: pd.DataFrame, model: TravelModel, weakest_db: np.ndarray, strengths: pd.DataFrame
) -> None:
    """In `table`, each with the timing error of its strength."""
    bands = np.searchsorted(strengths["over_threshold_db"], np.nan_to_num(weakest_db, nan=-1), side="right") - 1
    for band, error_s in _useful_bands(strengths)["timing_error_s"].items():
        events = np.flatnonzero((bands == band) & (arrivals.hits > model.dimensions + 1))
        table.loc[events] = placing(arrivals[events], model, error_s).table.set_axis(events)
