"""Hit tables under any headings: AEwin's and Vallen's listings, spreadsheets, Parquet files and DataFrames."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from tincry.core.data import Dataset, Source, to_db
from tincry.core.errors import AnswerNeeded, InputError
from tincry.core.needs import Meaning
from tincry.core.words import counted
from tincry.readers.aewin.events import PLACES, located_events
from tincry.readers.format import Request, cut_short
from tincry.readers.tables import hit_headings as known
from tincry.readers.tables.arrival_tables import (
    by_hit,
    is_by_event,
    meanings_by_event,
    with_listed_events,
    with_usual_headings,
    without_restarts,
)
from tincry.readers.tables.cells import is_empty, without_surplus
from tincry.readers.tables.clock_times import CLOCK, CLOCK_UNIT, DAY_S, clock_seconds
from tincry.readers.tables.headings import PASCALS, PLAIN, VOLTS, Column, headings_for, stated
from tincry.readers.tables.hit_columns import FLAGS, as_hits
from tincry.readers.tables.raw_tables import (
    RawTable,
    as_text,
    converted,
    find_columns,
    meanings_of,
    need_of,
    other_positions,
)

# Past midnight and later than this after the start, a first hit's time is taken as elapsed time.
_LONGEST_WAIT_S = 3600
_LISTED_HITS = ("ht", "ev", "le")
_TRUTHS = dict.fromkeys(("true", "wahr", "vrai", "yes", "1"), True) | dict.fromkeys(
    ("false", "falsch", "faux", "no", "0"), False
)
_MILLISECONDS = Column("msec", {**PLAIN, "ms μs": PLAIN[""], "ms us": PLAIN[""], "ms": PLAIN[""]})


def read_hit_table(raw: RawTable, request: Request) -> Dataset:
    """The table's hits, with its `source` column if it has one."""
    raw = raw.with_units_in_headings()
    wide = raw.renamed(request.settings.columns)
    by_event = meanings_by_event(wide) if is_by_event(wide.headings) else ()
    raw = by_hit(wide if by_event else raw)
    written, dialect = raw.headings, known.dialect_of(raw.headings)
    raw = raw.renamed({} if by_event else request.settings.columns)
    raw = replace(raw, headings=known.spelled_out(raw.headings))
    stems = {known.stem_of(heading): at for at, heading in enumerate(raw.headings)}
    located = located_events(raw, stems.get("id")) if dialect == "AEwin" else None
    cells, kinds = _hit_rows(raw, stems.get("id"), dialect, located)
    cells, is_cut = _whole_rows(without_surplus(cells, raw.separator, raw.origin), raw, request)
    clock = [stems[key] for key in ("ddd", "day", "date", "hhmmss", "hhmmssmmmuuun") if key in stems]
    clock = _clock_columns(raw, cells, clock)
    hidden = {*clock, stems.get("hitid"), *([stems.get("id")] if kinds is not None else [])}
    table = replace(raw, headings=["" if at in hidden else each for at, each in enumerate(raw.headings)])
    table = replace(table, cells=cells[[at for at, heading in enumerate(table.headings) if heading]])
    wanted = [*known.KEYS, *known.FEATURES, *stated(known.EXTRAS, table.headings), *[_MILLISECONDS] * bool(clock)]
    found = find_columns(table, wanted)
    if not clock and not found.keys() & {known.TIME, *known.FEATURES}:
        names = ", ".join(each.name for each in (*known.KEYS[:2], *known.FEATURES))
        raise AnswerNeeded(
            f"{raw.origin} has no column that tincry knows. Name its columns, in these units, from: {names}.",
            need_of(table, wanted),
        )
    for column, each in found.items():
        if column.name == "channel" and cells[each.position].dtype == "str":
            table.cells[each.position] = cells[each.position].str.replace(r"(?i)^ch(annel|an)? ?", "", regex=True)
    others = other_positions(table.cells, found)
    hits = converted(
        table, found, [at for at in others if not raw.typed and _may_be_numbers(cells[at])], can_rename=True
    )
    for column in (each for each in (known.AMPLITUDE, known.THRESHOLD) if each in found and found[each].unit in VOLTS):
        hits[column.name] = to_db(hits[column.name].where(hits[column.name] > 0))
    hits = _with_stress(hits)
    if clock:
        hits["time_s"] = _times(raw, cells[clock], hits.pop("msec") / 1e3 if "msec" in hits else 0)
    if kinds is not None and dialect == "Vallen" and "dt1x" in stems:
        hits["event_id"] = _listed_events(kinds.loc[hits.index], cells[stems["dt1x"]])
    if located is not None:
        # A hit that several groups of sensors used is listed under each.
        hits = hits.join(located)[~(hits.duplicated() & hits.index.isin(located.index))]
    hits, restarts = (hits, []) if dialect else without_restarts(with_listed_events(hits), request.shown())
    meanings = dict.fromkeys(clock, "time_s") | {each.position: key.name for key, each in found.items()}
    meanings = {at: "time_s" if name == "msec" else name for at, name in meanings.items()}
    details = {
        "Columns": ", ".join(f"{written[at]} → {name}" for at, name in sorted(meanings.items()) if written[at] != name)
    }
    details["Carried along"] = ", ".join(written[at] for at in others[:30])
    name = {"AEwin": "AEwin table", "Vallen": "Vallen listing"}.get(dialect, "Hit table")
    warnings = [cut_short(request.shown(), counted(len(hits), "hit"))] * is_cut + restarts
    details = {key: text for key, text in details.items() if text}
    understood = by_event or _meanings(replace(raw, cells=cells), table.headings, list(found), clock)
    source = Source(request.name, name, request.files, details=details, meanings=understood)
    return Dataset(as_hits(_tidied(hits, raw.typed), raw.origin), sources=(source,), warnings=tuple(warnings))


def _meanings(raw: RawTable, used: list[str], found: list[Column], clock: list[int]) -> tuple[Meaning, ...]:
    """`used` are the headings less those of the `clock`, and those that only tell the kind of a row."""
    columns = [*found, *stated([known.STRESS], used)]
    meanings = meanings_of(replace(raw, headings=[each or "-" for each in used]), columns, carries=True)
    return tuple(
        replace(each, column="time_s", unit=CLOCK_UNIT, is_carried=False)
        if at in clock or each.column == _MILLISECONDS.name
        else replace(each, is_carried=each.is_carried and bool(used[at]))
        for at, each in enumerate(meanings)
        if each.heading
    )


def _with_stress(hits: pd.DataFrame) -> pd.DataFrame:
    """The user's column stays beside `stress_pa`, for filters that name it."""
    names = [name for name in hits.columns if hits[name].dtype.kind in "iuf"]
    if "stress_pa" in hits or not stated([known.STRESS], names):
        return hits
    [found] = headings_for(known.STRESS, names)
    return hits.assign(stress_pa=hits[names[found.position]].astype(float) * float(PASCALS[found.unit]))


def _hit_rows(
    raw: RawTable, id_at: int | None, dialect: str, located: pd.DataFrame | None
) -> tuple[pd.DataFrame, pd.Series | None]:
    """Listings mix hits with labels and time-driven data, and say which is which in a column `ID`."""
    if id_at is None or not dialect:
        return raw.cells, None
    kinds = as_text(raw.cells[id_at]).str.lower()
    is_hit = kinds.isin(_LISTED_HITS if dialect == "Vallen" else ["1"])
    if located is not None:
        return raw.cells[is_hit | raw.cells.index.isin(located.index)], kinds
    is_full = (raw.cells.notna() & raw.cells.ne("")).iloc[:, :-1].mean(axis=1) > 0.5
    # A column that counts the rows is the user's own.
    if kinds.is_unique and not kinds.isin(_LISTED_HITS).any() and is_full.all():
        return raw.cells, None
    if not is_hit.any() and len(kinds) and not kinds.str.fullmatch(r"\w{1,3}").any():
        raise InputError(f"{raw.origin}: its rows do not begin with the ID that its headings name. Export it again.")
    return raw.cells[is_hit], kinds


def _whole_rows(cells: pd.DataFrame, raw: RawTable, request: Request) -> tuple[pd.DataFrame, bool]:
    """Without a last row that the end of the file has cut."""
    if not raw.separator or cells.empty:
        return cells, False
    short = pd.Series(is_empty(cells.iloc[:, -1]), cells.index)
    with request.files[0].open("rb") as file:
        file.seek(-2, 2)
        is_cut = bool(short.iloc[-1] and not short.iloc[:-1].any() and not re.search(rb"[\r\n]", file.read()))
    if raw.separator == " " and (slipped := short.iloc[: len(short) - is_cut]).any():
        raise InputError(
            f"{raw.origin}, line {slipped.idxmax()} has fewer cells than there are headings, and spaces cannot show "
            "which is missing. Correct it, or export the table again."
        )
    return cells.iloc[: len(cells) - is_cut], is_cut


def _clock_columns(raw: RawTable, cells: pd.DataFrame, named: list[int]) -> list[int]:
    """The columns that together give times as hh:mm:ss: perhaps a day, then the time."""
    times = [each.position for each in headings_for(Column("time", VOLTS, also=known.TIME.also), raw.headings)]
    days = [at for at in named if known.stem_of(raw.headings[at]) in ("ddd", "day", "date")][:1]
    for at in [*(at for at in named if at not in days), *times]:
        first = as_text(cells[at].iloc[:20]).dropna()
        if len(first) and re.match(CLOCK, first.iloc[0]):
            return [*days, at]
    return []


def _times(raw: RawTable, cells: pd.DataFrame, fractions: pd.Series | float) -> pd.Series:
    *days, times = (as_text(column) for _, column in cells.items())
    text = days[0].str.removesuffix(" 00:00:00") + " " + times if days else times
    seconds = clock_seconds(text, lambda row: f"{raw.origin}, {cells.index.name} {row}")
    # A Vallen listing tells the time of day, and in a date row when recording began.
    if len(raw.headings) > 1 and not raw.typed:
        dates = as_text(raw.cells[1][as_text(raw.cells[0]).str.lower() == "dt"])
        above = raw.cells.loc[dates.index[:1]].astype(str).to_numpy().ravel()
        if found := re.search(r"(?i)\d\d?:\d\d:\d\d( ?[ap]m)?", " ".join(above)):
            began = clock_seconds(pd.Series([found[0]]), str)[0]
            wait = (seconds.min() - began) % DAY_S
            seconds -= seconds.min() - wait if began <= seconds.min() or wait < _LONGEST_WAIT_S else 0
    return (seconds + fractions).round(9)


def _listed_events(kinds: pd.Series, delays: pd.Series) -> pd.Series:
    """`Ev` and `LE` open an event. A later hit of it has a delay from that first one."""
    opens = kinds != "ht"
    return opens.cumsum().where(opens | (opens.cummax() & as_text(delays).notna()))


def numeric_positions(top: RawTable) -> list[int]:
    """The columns that `read_hit_table` would read as numbers, by their top rows. None for an instrument's listing."""
    if known.dialect_of(top.headings) or is_by_event(top.headings):
        return []
    headings = known.spelled_out(with_usual_headings(top).headings)
    found = {
        each.position: column
        for column in (*known.KEYS, *known.FEATURES, *stated(known.EXTRAS, headings))
        for each in headings_for(column, headings)
    }
    return [
        at
        for at in range(len(headings))
        if (found[at].units or found[at].whole if at in found else _may_be_numbers(top.cells[at]))
    ]


def _may_be_numbers(cells: pd.Series) -> bool:
    """A name such as 007 is text."""
    if cells.dtype.kind == "f":
        return True
    first = as_text(cells.iloc[:1000]).dropna()
    return bool(first.str.match(r"[-+−]?[.,]?[0-9]|(?i:nan)$").all() and not first.str.match("0[0-9]").any())


def _tidied(hits: pd.DataFrame, typed: bool) -> pd.DataFrame:
    """Users' whole numbers as such, and their truth values as flags."""
    quantities = {each.name for each in (*known.KEYS, *known.FEATURES, *known.EXTRAS, known.STRESS)} | {*PLACES}
    for name in (name for name in hits if name not in quantities and not typed):
        column = hits[name]
        if (
            column.dtype.kind == "f"
            and (np.abs(column.fillna(0)) < 2**53).all()
            and not (column > np.floor(column)).any()
        ):
            hits[name] = column.astype("Int64")
        elif name in FLAGS and column.dtype == "str":
            hits[name] = column.str.lower().map(_TRUTHS).where(column.str.lower().isin(_TRUTHS), column)
    return hits
