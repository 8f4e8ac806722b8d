"""AEwin's listing of located events: a line `* Gp# 1[3,1,2] x,y = 4.5, 12 ...`, and then that event's hits."""

import re

import pandas as pd

from tincry.readers.tables.raw_tables import RawTable, as_text

# In the unit of AEwin's location set-up, which the listing does not state.
PLACES = ("aewin_x", "aewin_y", "aewin_z")
_PLACE = re.compile(r"(?i)\b(x(?:[\s,]+y)?(?:[\s,]+z)?)\s*=\s*([-+0-9.,e\s]+)")


def located_events(raw: RawTable, id_at: int | None) -> pd.DataFrame | None:
    """`event_id` and the place for each row that is a hit of a located event. None in any other table."""
    if id_at is None or not (starred := as_text(raw.cells[id_at]).str.startswith("*", na=False)).any():
        return None
    rows = raw.cells[starred]
    lines = as_text(rows[0]).fillna("").str.cat(rows.iloc[:, 1:].apply(as_text), " ", na_rep="")
    opens = lines.str.contains("Gp#", case=False)
    places = pd.DataFrame([_place(line) for line in lines[opens]], range(1, opens.sum() + 1))
    events = opens.cumsum()[~opens].astype("Int64")
    return places.reindex(events).set_axis(events.index).assign(event_id=events.mask(events == 0))


def _place(line: str) -> dict[str, float]:
    """
    >>> _place("* Gp# 1[1,2] x,y = 4,5, -12, q = 0,9"), _place("* Gp# 2[1,2] x = 7.5 dT[6]")
    ({'aewin_x': 4.5, 'aewin_y': -12.0}, {'aewin_x': 7.5})
    """
    if not (found := _PLACE.search(line)):
        return {}
    axes = re.findall("[xyz]", found[1].lower())
    numbers = re.findall(r"(?i)[-+]?[0-9]+(?:[.,][0-9]+)?(?:e[-+]?[0-9]{1,2})?", found[2])
    if len(numbers) != len(axes):
        return {}
    return {f"aewin_{axis}": float(number.replace(",", ".")) for axis, number in zip(axes, numbers, strict=True)}
