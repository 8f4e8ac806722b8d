"""How fast the number of hits falls with their amplitude."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

_DB_PER_DECADE = 20
_MODE_WIDTH_DB = 3
_STEPS_SEEN = 20
_MOST_WINDOWS = 400
FEWEST_FOR_B = 50
# A steeper slope, or one that spans fewer decibels, is the tail of noise or of like sources: no law of crack sizes.
_STEEPEST, _LEAST_SPAN_DB = 4.0, 15
# The share of the hits by which a law may miss: what chance does once in a hundred, and what real tests always do.
_BY_CHANCE, _ALWAYS = 1.3, 0.08


def _known(amplitudes_db: ArrayLike) -> np.ndarray:
    values = np.asarray(amplitudes_db, float)
    return values[np.isfinite(values)]


def completeness(amplitudes_db: ArrayLike) -> tuple[float, float]:
    """The amplitude from which no hits are missed, and the step in which amplitudes are stored, both in dB.

    The first is where the fullest 3 dB end. The threshold thins the hits out up to about there.

    >>> completeness([38, 40, 40, 40, 41, 41, 42, 42, 43, 43, 44])
    (43.0, 1.0)
    """
    values = np.sort(_known(amplitudes_db))
    if not len(values):
        return np.nan, 0.0
    ends = np.searchsorted(values, values + _MODE_WIDTH_DB - 1e-9)
    level = values[min(ends[(ends - np.arange(len(values))).argmax()], len(values) - 1)]
    return float(level), _step(values[values >= level])


def _step(values: np.ndarray) -> float:
    distinct = np.unique(values.round(6))
    repeats = 1 < len(distinct) < 0.9 * len(values)
    return float(np.median(np.diff(distinct[:_STEPS_SEEN]))) if repeats else 0.0


def _on_the_grid(complete: np.ndarray, level: float) -> tuple[float, float]:
    """A level between two stored steps selects the same hits as the upper one, and must count as that."""
    if not (step := _step(complete)):
        return level, 0.0
    return float(complete.min() - step * np.floor((complete.min() - level) / step + 1e-6)), step


def b_value(
    amplitudes_db: ArrayLike, level_db: float | None = None, step_db: float | None = None
) -> tuple[float, float]:
    """The maximum-likelihood b-value of the amplitudes from `level_db` up, and its standard error.

    >>> [round(each, 3) for each in b_value([40, 42, 44, 54], level_db=40, step_db=0)]
    [1.737, 0.869]
    """
    values = _known(amplitudes_db)
    level = completeness(values)[0] if level_db is None else level_db
    values = values[values >= level - 1e-9]
    if len(values) < 2 or not np.ptp(values):
        return np.nan, np.nan
    level, step = _on_the_grid(values, level) if step_db is None else (level, step_db)
    b = _DB_PER_DECADE * np.log10(np.e) / (values.mean() - (level - step / 2))
    return float(b), float(b / np.sqrt(len(values)))


def follows_power_law(amplitudes_db: ArrayLike, level_db: float | None = None) -> bool:
    """Whether the amplitudes from `level_db` up fall as a b-value says, by the test of Kolmogorov and Smirnov.

    >>> shares = (np.arange(200) + 0.5) / 200
    >>> follows_power_law(40 - 20 * np.log10(shares), 40), follows_power_law(40 + 30 * shares, 40)
    (True, False)
    """
    values = _known(amplitudes_db)
    level = completeness(values)[0] if level_db is None else level_db
    values = values[values >= level - 1e-9]
    if not (b := b_value(values, level)[0]) <= _STEEPEST or np.ptp(values) < _LEAST_SPAN_DB:
        return False
    level, step = _on_the_grid(values, level)
    distinct, counts = np.unique(values, return_counts=True)
    seen = np.cumsum(counts) / len(values)
    below, above = (1 - 10 ** (-b * (distinct + each - level) / _DB_PER_DECADE) for each in (0, step))
    miss = max(np.abs(seen - above).max(), np.abs(seen - counts / len(values) - below).max())
    return bool(miss <= max(_BY_CHANCE / np.sqrt(len(values)), _ALWAYS))


def improved_b_value(amplitudes_db: ArrayLike, below: float = 1, above: float = 1) -> tuple[float, float]:
    """Ib on the b-value's scale and its standard error, from the counts over mean − `below` σ and mean + `above` σ."""
    values = _known(amplitudes_db)
    if len(values) < 2 or not np.ptp(values):
        return np.nan, np.nan
    mean, deviation = values.mean(), values.std()
    many, few = np.sum(values >= mean - below * deviation), np.sum(values >= mean + above * deviation)
    if not few:
        return np.nan, np.nan
    per_log = _DB_PER_DECADE / ((below + above) * deviation)
    return float(per_log * np.log10(many / few)), float(per_log * np.log10(np.e) * np.sqrt(1 / few - 1 / many))


def moving_b_values(
    amplitudes_db: ArrayLike, window: int = 50, level_db: float | None = None, below: float = 1, above: float = 1
) -> pd.DataFrame:
    """Both values and their errors in windows of complete hits, indexed by the position of each window's last hit."""
    values = np.asarray(amplitudes_db, float)
    level = completeness(values)[0] if level_db is None else level_db
    places = np.flatnonzero(values >= level - 1e-9)
    complete = values[places]
    level, step = _on_the_grid(complete, level)
    ends = np.arange(len(places), window - 1, -max(window // 5, len(places) // _MOST_WINDOWS, 1))[::-1]
    windows = (complete[end - window : end] for end in ends)
    rows = [(*b_value(each, level, step), *improved_b_value(each, below, above)) for each in windows]
    return pd.DataFrame(rows, places[ends - 1], ["b_value", "b_error", "ib_value", "ib_error"], float)
