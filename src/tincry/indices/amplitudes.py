"""How fast the number of hits falls with their amplitude."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tincry.core.rows import at, blocks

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
    return at(values.ravel(), np.isfinite(values).ravel())


def completeness(amplitudes_db: ArrayLike) -> tuple[float, float]:
    """Find the amplitude from which no hits are missed, and the step in which amplitudes are stored.

    The first is where the fullest 3 dB end. The threshold thins the hits out up to about there.

    Args:
        amplitudes_db: The amplitude of each hit, in dB. NaN is left out.

    Returns:
        level_db: That amplitude, in dB. NaN if there are no hits.
        step_db: The step, in dB. 0 if the amplitudes from that level up show no steps.

    Examples:
        >>> from tincry.indices import completeness
        >>> completeness([38, 40, 40, 40, 41, 41, 42, 42, 43, 43, 44])
        (43.0, 1.0)
    """
    values = np.sort(_known(amplitudes_db))
    if not len(values):
        return np.nan, 0.0
    most = end = -1
    for rows in blocks(len(values)):
        ends = np.searchsorted(values, values[rows] + _MODE_WIDTH_DB - 1e-9)
        if (counts := ends - np.arange(rows.start, rows.stop)).max() > most:
            most, end = counts.max(), ends[counts.argmax()]
    level = values[min(end, len(values) - 1)]
    return float(level), _step(at(values, values >= level))


def _step(values: np.ndarray) -> float:
    (rounded := values.round(6)).sort()
    is_new = np.r_[True, rounded[1:] != rounded[:-1]]
    repeats = 1 < np.count_nonzero(is_new) < 0.9 * len(values)
    return float(np.median(np.diff(rounded[is_new][:_STEPS_SEEN]))) if repeats else 0.0


def _on_the_grid(complete: np.ndarray, level: float) -> tuple[float, float]:
    """A level between two stored steps selects the same hits as the upper one, and must count as that."""
    if not (step := _step(complete)):
        return level, 0.0
    return float(complete.min() - step * np.floor((complete.min() - level) / step + 1e-6)), step


def b_value(
    amplitudes_db: ArrayLike, level_db: float | None = None, step_db: float | None = None
) -> tuple[float, float]:
    """Measure how fast the number of hits falls with their amplitude. A low b-value means many loud hits.

    It is the maximum-likelihood value, 20 log10(e) / (mean amplitude − (`level_db` − `step_db` / 2)).

    Args:
        amplitudes_db: The amplitude of each hit, in dB. NaN is left out.
        level_db: Only amplitudes from this one up count, in dB. By default, that of `completeness`.
        step_db: The step in which amplitudes are stored, in dB, or 0 for none. By default it is found from them.

    Returns:
        b: The b-value, without a unit. NaN unless two different amplitudes count.
        error: Its standard error, b / √n for the n amplitudes that count.

    Examples:
        >>> from tincry.indices import b_value
        >>> [round(each, 3) for each in b_value([40, 42, 44, 54], level_db=40, step_db=0)]
        [1.737, 0.869]
    """
    values = _known(amplitudes_db)
    level = completeness(values)[0] if level_db is None else level_db
    values = at(values, values >= level - 1e-9)
    if len(values) < 2 or not np.ptp(values):
        return np.nan, np.nan
    level, step = _on_the_grid(values, level) if step_db is None else (level, step_db)
    b, error = _b_values(values[None], level, step)
    return b.item(), error.item()


def _b_values(windows: np.ndarray, level: float, step: float) -> tuple[np.ndarray, np.ndarray]:
    """Of each row, with its error."""
    excess = np.where(np.ptp(windows, axis=1) > 0, windows.mean(axis=1) - (level - step / 2), np.nan)
    b = _DB_PER_DECADE * np.log10(np.e) / excess
    return b, b / np.sqrt(windows.shape[1])


def follows_power_law(amplitudes_db: ArrayLike, level_db: float | None = None) -> bool:
    """Check whether the amplitudes fall as a b-value says, by the test of Kolmogorov and Smirnov.

    Args:
        amplitudes_db: The amplitude of each hit, in dB. NaN is left out.
        level_db: Only amplitudes from this one up count, in dB. By default, that of `completeness`.

    Returns:
        True if they do. It is also False if they span less than 15 dB, or if the b-value is over 4.

    Examples:
        >>> import numpy as np
        >>> from tincry.indices import follows_power_law
        >>> shares = (np.arange(200) + 0.5) / 200
        >>> follows_power_law(40 - 20 * np.log10(shares), 40), follows_power_law(40 + 30 * shares, 40)
        (True, False)
    """
    values = _known(amplitudes_db)
    level = completeness(values)[0] if level_db is None else level_db
    values = at(values, values >= level - 1e-9)
    if not (b := b_value(values, level)[0]) <= _STEEPEST or np.ptp(values) < _LEAST_SPAN_DB:
        return False
    level, step = _on_the_grid(values, level)
    values, miss = np.sort(values), 0.0
    for rows in blocks(len(values)):
        distinct = np.unique(values[rows])
        seen = np.array([values.searchsorted(distinct), values.searchsorted(distinct, "right")]) / len(values)
        law = 1 - 10 ** (-b * (np.array([distinct, distinct + step]) - level) / _DB_PER_DECADE)
        miss = max(miss, np.abs(seen - law).max())
    return bool(miss <= max(_BY_CHANCE / np.sqrt(len(values)), _ALWAYS))


def improved_b_value(amplitudes_db: ArrayLike, below: float = 1, above: float = 1) -> tuple[float, float]:
    """Measure how fast the number of hits falls with their amplitude near the mean: the Ib-value.

    It is 20 log10(N1 / N2) / ((`below` + `above`) σ), where σ is the standard deviation of the amplitudes. N1 of
    them reach mean − `below` σ, and N2 reach mean + `above` σ. The factor 20 puts it on the b-value's scale.

    Args:
        amplitudes_db: The amplitude of each hit, in dB. All count, except NaN.
        below: How far the lower limit is below the mean, in standard deviations.
        above: How far the upper limit is above the mean, in standard deviations.

    Returns:
        ib: The Ib-value, without a unit. NaN if all amplitudes are equal, or if none reaches the upper limit.
        error: Its standard error.

    Examples:
        The mean is 50 dB and σ is 10 dB, so N1 is 4 and N2 is 2.

        >>> from tincry.indices import improved_b_value
        >>> [round(each, 3) for each in improved_b_value([40, 40, 60, 60])]
        [0.301, 0.217]
    """
    if not len(values := _known(amplitudes_db)):
        return np.nan, np.nan
    ib, error = _improved_b_values(values[None], below, above)
    return ib.item(), error.item()


def _improved_b_values(windows: np.ndarray, below: float, above: float) -> tuple[np.ndarray, np.ndarray]:
    """Of each row, with its error."""
    mean, deviation = windows.mean(axis=1), np.where(np.ptp(windows, axis=1) > 0, windows.std(axis=1), np.nan)
    many, few = (np.count_nonzero(windows >= (mean + side * deviation)[:, None], axis=1) for side in (-below, above))
    many, few = np.where(few > 0, [many, few], np.nan)
    per_log = _DB_PER_DECADE / ((below + above) * deviation)
    return per_log * np.log10(many / few), per_log * np.log10(np.e) * np.sqrt(1 / few - 1 / many)


def moving_b_values(
    amplitudes_db: ArrayLike, window: int = 50, level_db: float | None = None, below: float = 1, above: float = 1
) -> pd.DataFrame:
    """Follow the b-value and the Ib-value through a test, in a moving window of hits.

    The window moves by a fifth of its length, or by a 400th of the hits that count if that is more.

    Args:
        amplitudes_db: The amplitude of each hit, in dB, in their order in time.
        window: The length of the window, in hits that count.
        level_db: Only amplitudes from this one up count, in dB. By default, that of `completeness`.
        below: As for `improved_b_value`, in standard deviations.
        above: As for `improved_b_value`, in standard deviations.

    Returns:
        A row for each window, with `b_value`, `b_error`, `ib_value` and `ib_error`. The index is the position of the
            window's last hit in `amplitudes_db`, counted from 0.

    Examples:
        >>> from tincry.indices import moving_b_values
        >>> table = moving_b_values([40, 42, 44, 54, 60], window=4, level_db=40)
        >>> table["b_value"].round(3).to_dict()
        {3: 1.737, 4: 0.869}
    """
    values = np.asarray(amplitudes_db, float)
    level = completeness(values)[0] if level_db is None else level_db
    places = np.flatnonzero((values >= level - 1e-9) & (values < np.inf))
    complete = values[places]
    level, step = _on_the_grid(complete, level)
    ends = np.arange(len(places), window - 1, -max(window // 5, len(places) // _MOST_WINDOWS, 1))[::-1]
    windows = complete[ends[:, None] + np.arange(-window, 0)]
    rows = np.transpose([*_b_values(windows, level, step), *_improved_b_values(windows, below, above)])
    return pd.DataFrame(rows, places[ends - 1], ["b_value", "b_error", "ib_value", "ib_error"], float)
