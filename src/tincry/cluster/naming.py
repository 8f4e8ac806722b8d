"""Names for clusters. They stay neutral numbers until the user says what they are."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from tincry.cluster.fitting import Clustering
from tincry.cluster.settings import NamingSettings
from tincry.core.errors import InputError, suggest
from tincry.hits.measuring import model_columns
from tincry.hits.table import Hits

_UNKNOWN = "unknown"


class Names(NamedTuple):
    by_number: dict[int, str]
    origin: str


def named(clustering: Clustering, by_library: Names | None) -> Clustering:
    """A name given by number wins over the library, and the library over the rules."""
    hits, settings = clustering.hits, clustering.hits.recipe.naming
    ways = [
        _by_rules(hits.all, settings) if settings.rules else None,
        by_library,
        _by_number(hits.all, settings) if settings.names else None,
    ]
    if not (used := [way for way in ways if way]):
        return clustering
    given = {number: name for way in used for number, name in way.by_number.items()}
    names = {str(number): given.get(number, _UNKNOWN) for number in clustering.summary["clusters"]}
    summary = clustering.summary | {
        "names": names,
        "named_by": f"The names come from {' and '.join(way.origin for way in used)}.",
    }
    return replace(clustering, hits=with_names(hits, names), summary=summary)


def with_names(hits: Hits, names: dict[str, str]) -> Hits:
    by_number = {int(number): name for number, name in names.items()}
    return (
        hits.with_results(mechanism=hits.all["cluster"].map(by_number, na_action="ignore").astype("str"))
        if names
        else hits
    )


def _by_number(hits: pd.DataFrame, settings: NamingSettings) -> Names:
    if absent := sorted(set(settings.names) - set(hits["cluster"].dropna())):
        raise InputError(
            f"naming.names names cluster {absent[0]}, but there are {hits['cluster'].nunique()} clusters. "
            "Fix the number of clusters with --clusters, or drop that name."
        )
    return Names(settings.names, "the names that you gave")


def _by_rules(hits: pd.DataFrame, settings: NamingSettings) -> Names:
    """The first rule that fits."""
    if (column := settings.rule_column) not in hits:
        raise InputError(f"naming.rule_column: these hits have no {column!r}. {suggest(column, hits.columns)}")
    medians = model_columns(hits, [column])[column].groupby(hits["cluster"]).median()
    names = {
        number: rule.name
        for number, hz in zip(medians.index, medians, strict=True)
        for rule in settings.rules[::-1]
        if rule.low_hz <= hz < rule.high_hz
    }
    return Names(names, f"the recipe's rules on the median of {column}")
