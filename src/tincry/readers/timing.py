"""A sampling rate from printed numbers, which are only as exact as their digits."""

from decimal import Decimal

import numpy as np

from tincry.errors import InputError
from tincry.readers.text_columns import TextColumns

# A rate that is less sure than this is asked for.
_SURE = 2e-3
# A step this short without a unit is in seconds: in any smaller unit it would mean 100 MHz or more.
LONGEST_BARE_STEP_S = 1.001e-5
_CHECKED_ROWS = 2**15


def last_digit(number: str) -> float:
    """
    >>> last_digit("0.250"), last_digit("2.5E-7")
    (0.001, 1e-08)
    """
    exponent = Decimal(number).as_tuple().exponent
    return float(f"1e{exponent}") if isinstance(exponent, int) else np.inf


def rate_from(interval_s: float, doubt_s: float) -> float | None:
    """The roundest rate that the interval allows, or None if it allows too many.

    >>> rate_from(0.0000003333, 5e-11), rate_from(0.000001, 5e-7)
    (3000000.0, None)
    """
    if not 1e-12 < interval_s < 1e6 or not doubt_s <= _SURE * interval_s:
        return None
    rate, slack = 1 / interval_s, max(doubt_s / interval_s, 1e-9)
    return next(near for digits in range(17) if abs((near := float(f"{rate:.{digits}e}")) - rate) <= slack * rate)


def even_times(columns: TextColumns, column: int) -> tuple[float, float, float]:
    """The first time, the step and the doubt in it, in the file's unit. A gap is refused.

    A gap shifts all later times, so the start, the end and one row of each block suffice to show it.
    """
    count = columns.shape[0]
    rows = np.arange(min(count, _CHECKED_ROWS))
    times, probes = columns.column(column, 0, len(rows)), dict(columns.first_rows())
    probes |= dict(enumerate(columns.last_rows, count - len(columns.last_rows)))
    rows, times = np.r_[rows, list(probes)], np.r_[times, [float(cells[column]) for cells in probes.values()]]
    with np.errstate(all="ignore"):
        step = (times[-1] - times[0]) / (count - 1)
        strays = np.abs(times - times[0] - rows * step)
    digit = min(last_digit(cells[column]) for cells in columns.last_rows)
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
