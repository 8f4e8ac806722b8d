"""A selection as a filter for the next run. Each part is tried on the hits, and must pass just those that it marks."""

import keyword
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from tincry.app.explore.questions import Axis, Choice, Group, Region, Span
from tincry.app.explore.table import YOURS, HitTable
from tincry.core.columns import FURTHER_PLACE_COLUMNS, PLACE_COLUMNS, SOURCE_LEVELS, floats
from tincry.core.errors import InputError
from tincry.core.quantities import quantity
from tincry.core.words import counted
from tincry.hits.filters import LONGEST, matches
from tincry.indices.cycles.tables import CYCLE_COLUMNS
from tincry.series.view import View
from tincry.store.labels import KEY

# A filter acts before these are found. It changes the events, too.
_FOUND_LATER = {"cluster", "cluster_confidence", "second_cluster", "mechanism", "event_id"}
_OF_LOCATION = {*PLACE_COLUMNS, *FURTHER_PLACE_COLUMNS, *SOURCE_LEVELS, "distance_m"}
# Of a bound or a corner, counted from the size of its region.
_DIGITS = (2, 3, 4, 5, 6, 8, 12, 17)
_MOST_LISTED = LONGEST // 3


class Condition(NamedTuple):
    """As a filter, and in the page's words and units."""

    text: str
    words: str


class _NoCondition(Exception):
    """With the reason."""


def filter_for(table: HitTable, choice: Choice, keep: bool) -> dict[str, object]:
    """The whole `filter`, with the run's own. `note` says why it lists single hits, if it does."""
    chosen = table.chosen(choice)
    among = np.ones(len(chosen), bool) if keep and choice.filters.removed else ~table.removed
    wanted, note = among & (chosen == keep), ""
    if not wanted.any():
        raise InputError("No hit would be left.")
    if (wanted == ~table.removed).all() or wanted.all():
        raise InputError("That would leave no hit out.")
    earlier = "" if keep and choice.filters.removed else View(table.run).filter.strip()

    def whole(condition: Condition) -> str:
        own = condition.text if keep else f"not ({condition.text})"
        if len(text := f"({earlier}) and ({own})" if earlier else own) > LONGEST:
            raise _NoCondition("The selection is too intricate for a filter.")
        if not ((matches(table.hits, own) & among) == wanted).all():
            raise _NoCondition("No filter tells these hits from the others.")
        return text

    try:
        text = whole(condition := _described(table, choice))
    except _NoCondition as reason:
        try:
            text = whole(condition := _one_by_one(table.hits[KEY][chosen & among]))
        except _NoCondition:
            raise InputError(
                f"{reason} And {counted(int(chosen.sum()), 'hit')} are too many to list one by one. "
                "Select them by a box on measured columns, such as time, amplitude or frequency."
            ) from None
        note = f"{reason} So the filter lists these hits one by one, and does not suit other recordings."
    return {"filter": text, "words": condition.words, "note": note, "left": wanted.sum(), "of": (~table.removed).sum()}


def _described(table: HitTable, choice: Choice) -> Condition:
    parts = [_of_group(table, each) for each in table.groups_among(choice.filters)]
    parts += [_between(column, span) for column, span in choice.filters.spans.items() if span != (None, None)]
    selection = [
        _of_region(table, each) if isinstance(each, Region) else _of_group(table, each) for each in choice.selection
    ]
    if len(selection) > 1:
        either = _joined("or", (Condition(f"({each.text})", each.words) for each in selection))
        selection = [Condition(f"({either.text})", f"either {either.words}") if parts else either]
    return _joined("and", parts + selection)


def _joined(word: str, parts: Iterable[Condition]) -> Condition:
    texts, words = zip(*parts, strict=True)
    return Condition(f" {word} ".join(texts), f"{',' * (word == 'or')} {word} ".join(words))


def _name(table: HitTable, column: str) -> str:
    """As a filter spells it, if a filter can see it."""
    later = _FOUND_LATER | (_OF_LOCATION if "location" in table.run.summary else set())
    if found := [each for each in CYCLE_COLUMNS.values() if each in table.hits]:
        later |= {*found}
    if "cycle_position" in table.hits:
        later |= {name for name, other in CYCLE_COLUMNS.items() if other not in found}
    if column in later or column.removesuffix("_input") in later or column not in table.hits:
        raise _NoCondition(f"“{quantity(column).name}” is a result of the analysis, and a filter acts before that.")
    if "`" in column:
        raise _NoCondition(f"A filter cannot name the column “{column}”.")
    return column if column.isascii() and column.isidentifier() and not keyword.iskeyword(column) else f"`{column}`"


def _of_group(table: HitTable, group: Group) -> Condition:
    if group.colour == YOURS:
        raise _NoCondition("A filter cannot see your labels.")
    name = _name(table, column := "cluster" if group.k else group.colour)
    if not group.name:
        return Condition(f"not {name} == {name}", f"no {quantity(column).name.lower()}")
    value = group.name if pd.api.types.is_numeric_dtype(table.hits[column]) else repr(group.name)
    return Condition(f"{name} == {value}", f"{quantity(column).name} {group.name}")


def _number(value: float) -> str:
    return np.format_float_positional(value, trim="-") if 1e-3 <= abs(value) < 1e9 or not value else repr(float(value))


def _between(column: str, span: Span, name: str = "") -> Condition:
    title, unit = quantity(column)
    low, high = ("" if each is None else _number(each) for each in span)
    shown = [f"{each * unit.per_si:.8g}" for each in span if each is not None]
    limits = f"from {shown[0]} to {shown[1]}" if low and high else f"{'from' if low else 'up to'} {shown[0]}"
    name = name or column
    text = f"{low} <= {name} <= {high}" if low and high else f"{name} >= {low}" if low else f"{name} <= {high}"
    return Condition(text, f"{title} {limits} {unit.name}".strip())


def _rounded(axis: Axis, places: np.ndarray, digits: int) -> list[float]:
    """In the column's own unit."""
    values = (10**places if axis.log else places) / quantity(axis.column).unit.per_si
    sizes = values * min(np.ptp(places) or 1, 1) if axis.log else np.full(len(values), np.ptp(values) or 1)
    return [
        round(float(each), digits - 1 - int(np.floor(np.log10(size)))) for each, size in zip(values, sizes, strict=True)
    ]


def _of_region(table: HitTable, region: Region) -> Condition:
    """With the roundest numbers that hold the same hits."""
    names = [_name(table, axis.column) for axis in (region.x, region.y)]
    for condition in (_boxes if len(region.corners) == 2 else _outlines)(table, region, names):
        if len(condition.text) > LONGEST:
            raise _NoCondition("The lasso has too many corners for a filter.")
        if (matches(table.hits, condition.text) == table.members(region)).all():
            return condition
    raise _NoCondition("A hit lies right on the edge of the selection.")


def _boxes(table: HitTable, region: Region, names: list[str]) -> Iterator[Condition]:
    """A side that lies beyond all hits says nothing, and is left out."""
    for digits in _DIGITS:
        parts = []
        for axis, name, places in zip((region.x, region.y), names, np.sort(region.corners, axis=0).T, strict=True):
            values, (low, high) = floats(table.hits, axis.column), _rounded(axis, places, digits)
            has_top = (values > high).any()
            # Any bound leaves out the hits that have no value.
            has_bottom = (values < low).any() or (not has_top and np.isnan(values).any())
            if has_bottom or has_top:
                parts.append(_between(axis.column, (low if has_bottom else None, high if has_top else None), name))
        yield _joined("and", parts or [_between(axis.column, (low, high), name)])


def _outlines(_: HitTable, region: Region, names: list[str]) -> Iterator[Condition]:
    axes = region.x, region.y
    head = ", ".join(f"log({name})" if axis.log else name for axis, name in zip(axes, names, strict=True))
    words = f"a place inside the lasso on {quantity(region.y.column).name} against {quantity(region.x.column).name}"
    for digits in _DIGITS:
        xs, ys = (_rounded(axis, places, digits) for axis, places in zip(axes, np.array(region.corners).T, strict=True))
        corners = ", ".join(f"({_number(x)}, {_number(y)})" for x, y in zip(xs, ys, strict=True))
        yield Condition(f"inside({head}, {corners})", words)


def _one_by_one(keys: pd.DataFrame) -> Condition:
    """By the key that labels go by, as it outlasts other inputs and settings."""
    if len(keys) > _MOST_LISTED:
        raise _NoCondition
    lists = (
        f"(source == {source!r} and channel == {channel} and record in [{', '.join(map(str, own['record']))}])"
        for (source, channel), own in keys.groupby(["source", "channel"], observed=True)
    )
    return Condition(" or ".join(lists), f"a place in a list of {counted(len(keys), 'hit')}")
