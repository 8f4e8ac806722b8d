"""When damage starts in each specimen, and how the specimens' clusters compare."""

from collections.abc import Iterable, Iterator

import pandas as pd

from tincry import plot
from tincry.core.quantities import Quantity
from tincry.core.words import MISSING, listed, noted, sentence_case
from tincry.plot.figures.loading import usual_grouping
from tincry.plot.figures.specimens import (
    MEASURE_NAMES,
    onset_pages,
    shown_measures,
    specimen_pages,
    specimen_starts,
    unmarked,
)
from tincry.report.blocks import Block, Cell, Plot, Table
from tincry.series.measures import after_the_peak, best_reading, group_of, interval_columns, measure
from tincry.series.view import View


def in_its_unit(table: pd.DataFrame, column: str, shown: Quantity, digits: int = 3) -> dict[str, Iterable[str]]:
    """A column of a table under its heading, or nothing if it is empty."""
    known = column in table and table[column].count()
    cell = Cell if known and pd.api.types.is_integer_dtype(table[column]) else Cell.measured
    return {shown.label: [cell(each * shown.unit.per_si, digits) for each in table[column]]} if known else {}


def with_interval(table: pd.DataFrame, column: str, shown: Quantity, digits: int = 3) -> dict[str, Iterable[str]]:
    columns = in_its_unit(table, column, shown, digits)
    for name, each in zip(("From", "To"), interval_columns(column), strict=True):
        columns |= in_its_unit(table, each, Quantity(name, shown.unit), digits)
    return columns


def onsets(view: View) -> Iterator[Block]:
    table, onset = view.detail("specimen_results"), best_reading(view, "ae_onset")
    if not (reading := onset or best_reading(view, "first_hit")) or (not onset and reading == "first_hit_s"):
        return
    reading = reading.removeprefix("ae_onset_").removeprefix("first_hit_")
    for page, rows in enumerate(onset_pages(view) if len(table) > 1 else ()):
        caption = "Where significant emission starts in each specimen. The line through an onset is its 90% interval."
        yield Plot(plot.onsets, f"{caption} {unmarked(view, table.iloc[list(rows)], reading)}".strip(), page)

    def columns(*names: str) -> dict[str, Iterable[str]]:
        return {key: cells for name in names for key, cells in in_its_unit(table, name, measure(view, name)).items()}

    names: dict[str, Iterable[str]] = {"Specimen": table["source"]}
    if by := usual_grouping(view):
        names.setdefault(sentence_case(by), group_of(view, by).fillna(MISSING))
    onset, knee = f"ae_onset_{reading}", f"knee_{reading}"
    starts = columns(f"first_hit_{reading}") | with_interval(table, onset, measure(view, onset))
    starts |= columns("ae_onset_strength_share", "ae_onset_strain", "ae_onset_s")
    caption = "The onset of significant emission, with its 90% interval."
    notes = {"A dash means that none was found, or that the load is not known there.": table[onset].hasnans}
    yield Table.of(noted(caption, notes), names | starts, len(names), name="onsets")
    totals = columns("peak_stress_pa", "peak_load_n", "break_s", "hits", "energy_aj")
    caption = f"Each specimen's strength and totals{view.before_the_break}."
    late = listed(after_the_peak(table, "knee"), 6)
    notes = {
        "The knee, with its 90% interval, is where the total energy turns upwards.": bool(table[knee].count()),
        f"It comes after the peak load in {late}.": bool(late),
    }
    totals |= with_interval(table, knee, measure(view, knee))
    yield Table.of(noted(caption, notes), names | totals, len(names), name="totals")


def series(view: View) -> Iterator[Block]:
    is_series = len(view.detail("specimens")) or len(view.summary.get("loads", [])) > 1
    if not (is_series and view.supported) or len(view.detail("specimen_results")) < 2:
        return
    table = specimen_starts(view)
    caption = f"Each {view.noun}'s share of a specimen's hits{view.before_the_break}, and where it starts."
    yield from (Plot(plot.specimens, caption, page) for page in range(len(specimen_pages(view))))
    columns: dict[str, Iterable[str]] = {
        view.noun.capitalize(): table["cluster"].map(view.short_name),
        "Specimen": table["source"],
    }
    for name in shown_measures(table):
        has_interval = name in ("start_stress_pa", "start_load_n")
        columns |= (with_interval if has_interval else in_its_unit)(table, name, MEASURE_NAMES[name])
    caption = "By specimen, with the 90% interval of each start."
    yield Table.of(caption, columns, 2, table["cluster"].tolist(), name="starts-by-specimen")
