"""A sampling rate from printed numbers, which are only as exact as their digits."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from tincry.core.errors import InputError
from tincry.readers.text.columns import TextColumns

# A rate that is less sure than this is asked for.
_SURE = 2e-3
# A step this short without a unit is in seconds: in any smaller unit it would mean 100 MHz or more.
LONGEST_BARE_STEP_S = 1.001e-5
_CHECKED_ROWS, _ROWS_AT_ONCE, _SHORTEST_RUN = 2**15, 2**21, 16


def last_digit(*numbers: str) -> float:
    """The size of the finest last digit of these numbers.

    >>> last_digit("0.250"), last_digit("2.5E-7", "1e-3"), last_digit("NaN")
    (0.001, 1e-08, inf)
    """
    parts = (number.lower().partition("e") for number in numbers)
    places = {(exponent, len(digits.partition(".")[2])) for digits, _, exponent in parts if "n" not in digits}
    return min((float(f"1e{int(exponent or 0) - decimals}") for exponent, decimals in places), default=np.inf)


@lru_cache(maxsize=64)
def rate_from(interval_s: float, doubt_s: float) -> float | None:
    """The roundest rate that the interval allows, or None if it allows too many.

    >>> rate_from(0.0000003333, 5e-11), rate_from(0.000001, 5e-7)
    (3000000.0, None)
    """
    if not 1e-12 < interval_s < 1e6 or not doubt_s <= _SURE * interval_s:
        return None
    rate, slack = 1 / interval_s, max(doubt_s / interval_s, 1e-9)
    return next(near for digits in range(17) if abs((near := float(f"{rate:.{digits}e}")) - rate) <= slack * rate)


def runs_of_times(
    read: Callable[[int, int], np.ndarray], count: int, digit: float = 0.0
) -> tuple[np.ndarray, np.ndarray, float, float] | None:
    """Where each evenly timed run begins, as a row and a time; the step; and the doubt in it. None if none is even.

    `read` gives the times between two rows, and `digit` is their resolution.
    """
    rows, starts, longest = [0], [float(read(0, 1)[0])], (0, 0.0)
    usual = float(np.median(np.diff(read(0, min(count, _CHECKED_ROWS))))) if count > 2 else np.nan
    for first in range(0, count - 1, _ROWS_AT_ONCE):
        times = read(first, min(first + _ROWS_AT_ONCE + 1, count))
        jumps = np.flatnonzero(~(np.abs(np.diff(times) - usual) <= max(0.5 * usual, 1.01 * digit))) + 1
        rows, starts = rows + (first + jumps).tolist(), starts + times[jumps].tolist()
        edges = np.r_[0, jumps, len(times)]
        run = np.diff(edges).argmax()
        longest = max(longest, (edges[run + 1] - 1 - edges[run], times[edges[run + 1] - 1] - times[edges[run]]))
    if len(rows) * _SHORTEST_RUN > max(count, _SHORTEST_RUN) or not longest[1] > 0 or not np.isfinite(starts).all():
        return None
    step = float(longest[1] / longest[0])
    return np.array(rows), np.array(starts), step, max(digit / longest[0], 1e-7 * step)


def even_times(columns: TextColumns, column: int) -> tuple[float, float, float]:
    """The first time, the step and the doubt in it, in the file's unit. A gap is refused.

    A gap shifts all later times, so the start, the end and one row of each block suffice to show it.
    """
    count = columns.shape[0]
    rows = np.arange(min(count, _CHECKED_ROWS))
    times = columns.column(column, 0, len(rows))
    if len(rows) == count > 1 and np.isfinite(times).all():
        step = float(times[-1] - times[0]) / (count - 1)
        # Times that are even to the last digit leave no doubt, however many digits they have.
        if np.abs(times - times[0] - rows * step).max() < 1e-9 * step:
            return float(times[0]), step, 0.0
    probes, last = dict(columns.first_rows()), columns.last_cells(column)
    rows = np.concatenate([rows, np.array([*probes], int), np.arange(count - len(last), count)])
    times = np.concatenate([times, np.array([*(cells[column] for cells in probes.values()), *last], float)])
    with np.errstate(all="ignore"):
        step = (times[-1] - times[0]) / (count - 1)
        strays = np.abs(times - times[0] - rows * step)
    digit = last_digit(*last)
    # Times that were kept in single precision wander by its last bit.
    allowed = max(
        0.3 * step, 1.01 * digit * (digit != step), 2.5e-7 * np.abs(times).max() * (times[0] != 0 or count > 2**20)
    )
    if not (np.isfinite(strays).all() and step >= 0 and strays.max() <= allowed):
        row = rows[np.nan_to_num(strays, nan=np.inf).argmax()] + 1
        raise InputError(
            f"{columns.layout.path}: its times do not rise evenly near row {row:,} of its "
            "numbers, so it is not one unbroken signal. Save each stretch as a file of its own."
        )
    return float(times[0]), float(step), min(digit, 2 * float(strays.max()) + digit * (digit > step)) / (count - 1)
