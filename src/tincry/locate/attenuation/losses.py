"""Loss and gains from the differences between two hits of one event, in which the source cancels."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import stdtrit

from tincry.core.columns import floats
from tincry.locate.attenuation.levels import Level
from tincry.locate.attenuation.regression import Fit, deviation, following_fit, is_typical, residuals, truncated_fit

# About the size of a sensor. No law of distance holds nearer than that.
REFERENCE_M = 0.01
FEWEST_EVENTS, FEWEST_PLACES = 10, 5
# What the standard error of the loss may come to over a long path.
MOST_ERROR_DB = 3
# Distances must vary by so many times their error, or that error flattens the line.
_SPREAD_IN_ERRORS = 3
_BAND_OVER_NOISE_DB = 10


class NoLoss(StrEnum):
    """The values of `no_loss`. Runs store them, so they stay as they are."""

    FEW_EVENTS = "too few events"
    FEW_PLACES = "too few places"
    LIKE_GAINS = "too little spread in distance"
    UNCERTAIN = "too uncertain"
    NONE_SEEN = "within its error of zero"
    NEGATIVE = "less than spreading alone"


@dataclass(frozen=True)
class Loss:
    """Either figures, or `no_loss`. `gains` has `gain_db` and `gain_error_db` by channel, where those can be told."""

    events: int
    no_loss: NoLoss | None = None
    db_per_m: float = np.nan
    error_db_per_m: float = np.nan
    gains: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["gain_db", "gain_error_db"], dtype=float))


def spreading_db(distances_m: np.ndarray, spreading: float) -> np.ndarray:
    return 20 * spreading * np.log10(np.maximum(distances_m, REFERENCE_M) / REFERENCE_M)


def path_db(distances_m: np.ndarray, spreading: float, db_per_m: float) -> np.ndarray:
    """What a wave loses from the reference distance on.

    >>> path_db(np.array([0.005, 0.1]), 0.5, 100).round(6).tolist()
    [0.0, 19.0]
    """
    return spreading_db(distances_m, spreading) + db_per_m * np.maximum(distances_m - REFERENCE_M, 0)


class _Pairs:
    """Every two hits of one event. The columns of `design` are the loss, and the gains of all sensors but the first."""

    def __init__(self, table: pd.DataFrame, spreading: float) -> None:
        sensors, self.channels = pd.factorize(table["channel"], sort=True)
        rows = pd.DataFrame({"event": floats(table, "event_id"), "sensor": sensors, "row": np.arange(len(table))})
        both = rows.merge(rows, on="event")
        both = both[both["sensor_x"] < both["sensor_y"]]
        self.table, self.first, self.second = table, both["row_x"].to_numpy(), both["row_y"].to_numpy()
        distances = floats(table, "distance_m")
        self.design = self.differences(np.column_stack([-distances, np.eye(len(self.channels))[sensors, 1:]]))
        self.spread_db = self.differences(spreading_db(distances, spreading))

    def differences(self, values: np.ndarray) -> np.ndarray:
        return values[self.first] - values[self.second]

    def shared(self, column: str) -> np.ndarray:
        return floats(self.table, column)[self.first]

    def count(self, column: str, rows: np.ndarray) -> int:
        return len(np.unique(self.shared(column)[rows]))

    def keep(self, rows: np.ndarray) -> None:
        self.first, self.second = self.first[rows], self.second[rows]
        self.design, self.spread_db = self.design[rows], self.spread_db[rows]

    def beyond_spreading(self, decibels: np.ndarray) -> np.ndarray:
        return self.differences(decibels) + self.spread_db


def fitted_losses(table: pd.DataFrame, spreading: float, levels: Iterable[Level]) -> list[Loss]:
    """That of the amplitude, then one for each of the further `levels`.

    `table` has hits within their limits, at least two of each event, with `place`: a number that near events share.
    """
    pairs, amplitudes = _Pairs(table, spreading), floats(table, "amplitude_db")
    if len(pairs.first):
        pairs.keep(is_typical(pairs.design, pairs.beyond_spreading(amplitudes)))
    if refusal := _refusal(pairs, every := np.arange(len(pairs.first))):
        return [refusal, *(refusal for _ in levels)]
    # With its sum held, a pair's difference can change only until one of its hits meets a limit.
    down, up = amplitudes - floats(table, "floor_db"), floats(table, "ceiling_db") - amplitudes
    leading = pairs.beyond_spreading(amplitudes)
    low = leading - 2 * np.minimum(down[pairs.first], up[pairs.second])
    high = leading + 2 * np.minimum(up[pairs.first], down[pairs.second])
    lead = truncated_fit(pairs.design, leading, low, high)
    losses = [_judged(pairs, every, lead)]
    for level in levels:
        values, rows = pairs.beyond_spreading(level.decibels), _audible(pairs, level)
        losses.append(
            _refusal(pairs, rows) or _judged(pairs, rows, following_fit(pairs.design, values, rows, leading, lead))
        )
    return losses


def _audible(pairs: _Pairs, level: Level) -> np.ndarray:
    """Chosen by the mean of a pair. A choice by its weaker hit would favour small differences."""
    gaps = np.abs(pairs.differences(level.decibels))
    if level.noise_db is None or np.isnan(gaps).all():
        return np.flatnonzero(~np.isnan(gaps))
    excess = level.decibels - level.noise_db
    means = (excess[pairs.first] + excess[pairs.second]) / 2
    return np.flatnonzero(means >= _BAND_OVER_NOISE_DB + np.nanquantile(gaps, 0.95) / 2)


def _refusal(pairs: _Pairs, rows: np.ndarray) -> Loss | None:
    if (events := pairs.count("event_id", rows)) < FEWEST_EVENTS:
        return Loss(events, NoLoss.FEW_EVENTS)
    if pairs.count("place", rows) < FEWEST_PLACES:
        return Loss(events, NoLoss.FEW_PLACES)
    # Gains explain whatever is the same for all events, so only the rest of the distances tells of loss.
    spread_m = deviation(residuals(pairs.design[rows, 1:], pairs.design[rows, 0]))
    if spread_m < max(REFERENCE_M, _SPREAD_IN_ERRORS * np.median(pairs.shared("error_m")[rows])):
        return Loss(events, NoLoss.LIKE_GAINS)
    return None


def _judged(pairs: _Pairs, rows: np.ndarray, fit: Fit) -> Loss:
    # Events at one place share their paths and echoes, and so their errors.
    covariance, events = fit.covariance(pairs.shared("place").astype(int)), pairs.count("event_id", rows)
    loss, error = float(fit.coefficients[0]), float(np.sqrt(covariance[0, 0]))
    if not error * np.quantile(floats(pairs.table, "distance_m"), 0.95) <= MOST_ERROR_DB:
        return Loss(events, NoLoss.UNCERTAIN)
    gains = _gains(pairs, rows, fit.coefficients[1:], covariance[1:, 1:])
    if abs(loss) <= stdtrit(pairs.count("place", rows) - 2, 0.975) * error:
        return Loss(events, NoLoss.NONE_SEEN, gains=gains)
    if loss < 0:
        return Loss(events, NoLoss.NEGATIVE, gains=gains)
    return Loss(events, None, loss, error, gains)


def _gains(pairs: _Pairs, rows: np.ndarray, others: np.ndarray, covariance: np.ndarray) -> pd.DataFrame:
    """About their mean. Only sensors that share events with the busiest, directly or through others, compare."""
    sensors, count = pairs.channels.get_indexer(pd.Index(pairs.table["channel"])), len(pairs.channels)
    ends = sensors[pairs.first[rows]], sensors[pairs.second[rows]]
    groups = connected_components(coo_array((np.ones(len(rows)), ends), (count, count)), directed=False)[1]
    linked = groups == np.bincount(groups[ends[0]]).argmax()
    centring = (np.eye(count) - linked / linked.sum())[linked, 1:]
    errors = np.sqrt(np.diag(centring @ covariance @ centring.T))
    return pd.DataFrame({"gain_db": centring @ others, "gain_error_db": errors}, pairs.channels[linked])
