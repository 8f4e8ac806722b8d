"""Specimens whose sensors lie in different places: each layout is located by itself, and the results are joined."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from tincry.core.columns import FURTHER_PLACE_COLUMNS, PLACE_COLUMNS
from tincry.core.location_summary import LayoutEntry, LocationEntry
from tincry.core.results import Findings, stacked
from tincry.hits.table import Hits
from tincry.locate.sampling import only
from tincry.readers.side.sensors import read_positions
from tincry.readers.side.source_names import match_sources

_KINDS = ("zone", "line", "plane", "cylinder", "sphere", "volume")


def of_sources(hits: Hits, sources: Sequence[str]) -> Hits:
    """These sources' hits alone. Known positions are left out if none is theirs."""
    rows, dataset, recipe = hits.all["source"].isin(sources).to_numpy(), hits.dataset, hits.recipe
    if path := recipe.locate.positions:
        table = read_positions(path, recipe.read.encoding)
        if "source" in table and not match_sources(table["source"], dataset.sources, path).isin(sources).any():
            recipe = recipe.changed({"locate.positions": ""})
    return replace(only(hits, rows), recipe=recipe)


def joined(hits: Hits, parts: Sequence[tuple[Hits, Findings]]) -> tuple[Hits, Findings]:
    """The `parts` that were located, with the rest of `hits`. Events are numbered anew, as each part counts from 0.

    Each table gets the column `layout`, a part's place in the entry `layouts`.
    """
    rest = hits.all.drop(index=[hit_id for own, _ in parts for hit_id in own.all.index])
    rest = rest.drop(columns=list(hits.result_columns & {*PLACE_COLUMNS, *FURTHER_PLACE_COLUMNS, "distance_m"}))
    tables, details, count = [], [], 0
    for layout, (table, findings) in enumerate([*((own.all, findings) for own, findings in parts), (rest, Findings())]):
        events = pd.Index(table.reindex(columns=["event_id"])["event_id"].dropna().unique()).sort_values()
        numbers = pd.Series(range(count, count := count + len(events)), events, "Int64")
        tables.append(table.assign(event_id=table["event_id"].map(numbers)) if len(events) else table)
        for name, own in findings.tables.items():
            renumbered = {"event_id": own["event_id"].map(numbers).astype("int64")} if "event_id" in own else {}
            details.append((name, own.assign(layout=layout, **renumbered)))
    whole = pd.concat(each for each in tables if len(each)).loc[hits.all.index].astype({"event_id": "Int64"})
    hits = replace(
        parts[0][0],
        all=whole,
        result_columns=hits.result_columns.union(*(own.result_columns for own, _ in parts)) & set(whole),
        dataset=hits.dataset,
        recipe=hits.recipe,
        warnings=tuple(dict.fromkeys(warning for own, _ in parts for warning in own.warnings)),
    )
    return hits, Findings({"location": _entry(parts)}, stacked(details))


def _entry(parts: Sequence[tuple[Hits, Findings]]) -> LocationEntry:
    """Speeds and scores belong to one layout each."""
    layouts = [
        LayoutEntry(sources=list(own.all["source"].unique()), location=findings.entries["location"])
        for own, findings in parts
    ]
    events: Mapping[str, int] = sum((Counter(each["location"]["events"]) for each in layouts), Counter[str]())
    kind = max((each["location"]["kind"] for each in layouts), key=_KINDS.index)
    return LocationEntry(kind=kind, events=dict(events), layouts=layouts)
