"""Times written as hh:mm:ss, with or without a day or a date, as seconds."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from tincry.core.columns import first_marked
from tincry.core.errors import InputError

CLOCK_UNIT = "clock"
CLOCK = r"(?i)^(?P<day>.*?)[ T,]*(?P<h>\d{1,4}):(?P<m>\d\d):(?P<s>\d\d(?:[.,]\d*)?) ?(?P<half>[ap]m)?Z?$"
DAY_S = 86_400


def clock_seconds(text: pd.Series, place: Callable[[int], str]) -> pd.Series:
    """Counted from day 0, or from the first row's second where there are dates.

    >>> clock_seconds(pd.Series(["23:59:59,5", "0:00:01"]), str).tolist()
    [86399.5, 86401.0]
    """
    parts = text.dropna().str.extract(CLOCK)
    if (wrong := parts["h"].isna()).any():
        row = first_marked(wrong)
        raise InputError(f"{place(row)}: {text[row][:40]!r} is not a time such as 10:29:28.45. Correct it.")
    hours, half = parts["h"].astype(float), parts["half"].str.lower()
    hours = hours.where(half.isna(), hours % 12 + 12 * (half == "pm"))
    seconds = hours * 3600 + parts["m"].astype(float) * 60 + parts["s"].str.replace(",", ".").astype(float)
    days = parts["day"].fillna("").str.strip().str.replace(r" days?$", "", regex=True)
    if (days == "").all():
        seconds += DAY_S * (seconds.diff() < -DAY_S / 2).cumsum()
    elif days.str.fullmatch(r"[0-9]{0,6}").all():
        seconds += DAY_S * days.replace("", "0").astype(float)
    else:
        seconds += DAY_S * days.map(_day_numbers(days.unique(), place(days.index[0]))) - np.floor(seconds.iloc[0])
    return seconds.reindex(text.index)


def _day_numbers(dates: np.ndarray, place: str) -> dict[str, int]:
    """Whichever of day first and month first makes the dates rise. One date needs no reading."""
    readings = {(0,)} if len(dates) == 1 else set()
    for day_first in (True, False) * (len(dates) > 1):
        parsed = pd.to_datetime(
            dates, format="mixed", dayfirst=day_first and not dates[0][:4].isdigit(), errors="coerce"
        )
        if not parsed.hasnans and parsed.is_monotonic_increasing:
            readings.add(tuple((parsed - parsed[0]).days))
    if len(readings) != 1:
        raise InputError(f"{place}: the dates {dates[0]!r} and {dates[1]!r} are unclear. Write them as 2024-01-31.")
    return dict(zip(dates, readings.pop(), strict=True))
