"""What is known of each specimen: from the table of specimens, from its name, and from the settings for all."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tincry.core.columns import floats, in_one_spelling, rows_by_clock
from tincry.core.data import Source
from tincry.core.errors import InputError
from tincry.core.words import listed
from tincry.hits.settings import LoadSettings
from tincry.readers.side.name_patterns import labels_by_pattern
from tincry.readers.side.specimens import SpecimenTable, kind_of_test, read_specimens

if TYPE_CHECKING:
    from tincry.hits.table import Hits

_SHAPES = (["width_m", "thickness_m"], ["diameter_m"], ["area_m2"])


def specimens_of(sources: Sequence[Source], settings: LoadSettings, encoding: str) -> SpecimenTable:
    names, path = [source.name for source in sources], settings.specimens
    table = read_specimens(path, sources, encoding) if path else SpecimenTable.blank(names)
    if len(names) and table.settings["exclude"].notna().all():
        raise InputError(f"{path} excludes every specimen. Under exclude, leave blank those that you want analysed.")
    given = table.given("gain_db")
    if unused := [each.name for each in sources if each.name in given and each.gain_db is None]:
        note = f"The gain in {path} was not applied to {listed(unused)}: it serves only as a file of that name is read."
        table = replace(table, notes=(*table.notes, note))
    table = replace(table, settings=_with_defaults(table.settings, settings))
    return _with_names(table, sources, settings.names) if settings.names else table


def _with_defaults(own: pd.DataFrame, settings: LoadSettings) -> pd.DataFrame:
    """A specimen with a section of its own takes no part of another shape's from the settings."""
    own, has_shape = own.copy(), [own[shape].notna().any(axis=1) for shape in _SHAPES]
    for name, size in settings.sizes.items():
        is_other = own[name].notna()
        if any(name in shape for shape in _SHAPES):
            is_other |= sum(has for has, shape in zip(has_shape, _SHAPES, strict=True) if name not in shape) > 0
        own[name] = own[name].where(is_other, size)
    return own.assign(test=own["test"].astype(object).fillna(kind_of_test(settings.test) or ""))


def _with_names(table: SpecimenTable, sources: Sequence[Source], pattern: str) -> SpecimenTable:
    """The table's labels override those of the names."""
    parts = labels_by_pattern(pattern, sources)
    labels = pd.concat([parts, table.labels.drop(columns=parts.columns, errors="ignore")], axis=1)
    for name in parts.columns.intersection(table.labels.columns):
        labels[name] = table.labels[name].fillna(parts[name])
    unfit = labels.index[labels[parts.columns].isna().all(axis=1) & table.settings["exclude"].isna()]
    notes = (
        [f"The pattern {pattern} does not fit {listed(unfit, 6)}, which get no labels from it."] if len(unfit) else []
    )
    return replace(table, labels=labels, notes=(*table.notes, *notes))


def with_specimens(hits: "Hits", specimens: SpecimenTable) -> "Hits":
    """The hits with the user's columns."""
    hits, settings, labels = hits.warned(*specimens.notes), specimens.settings, specimens.labels
    if not (hits.recipe.load.specimens or hits.recipe.load.names):
        return hits
    columns = {
        f"specimen_{name}" if name in hits.all else name: hits.all["source"].map(labels[name]).astype("str")
        for name in (labels.columns if len(hits.all) else ())
    }
    kept = settings["exclude"].isna()
    groups = labels[kept].copy()
    for name in groups.columns.difference(list(specimens.understood)):
        groups[name], notes = in_one_spelling(groups[name], "group")
        hits = hits.warned(*notes)
    hits = replace(
        hits,
        all=hits.all.assign(**columns),
        specimen_columns=tuple(columns),
        sensor_files={source: path for source, path in specimens.given("sensors").items() if kept[source]},
    )
    return hits.finding(
        {"excluded": specimens.given("exclude"), "specimen_settings": dict(specimens.understood)},
        specimens=groups.astype("str").rename_axis("source").reset_index(),
    )


def outside_their_span(hits: pd.DataFrame, specimens: pd.DataFrame) -> pd.Index:
    spans = specimens[["start_s", "end_s"]].astype(float).dropna(how="all")
    if "time_s" not in hits or spans.empty:
        return hits.index[:0]
    times, outside = floats(hits, "time_s"), np.zeros(len(hits), bool)
    for (source, _), rows in rows_by_clock(hits).items():
        if source in spans.index:
            outside[rows] = (times[rows] < spans["start_s"][source]) | (times[rows] > spans["end_s"][source])
    return hits.index[outside]


def of_the_excluded(hits: pd.DataFrame, specimens: pd.DataFrame) -> pd.Index:
    excluded = specimens.index[specimens["exclude"].notna()]
    return hits.index[hits["source"].isin(excluded)] if len(excluded) and len(hits) else hits.index[:0]
