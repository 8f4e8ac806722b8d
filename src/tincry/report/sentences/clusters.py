"""The clusters in words."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from tincry.core.words import counted, listed, noted, percent
from tincry.report.moments import lone_clock, moment, places
from tincry.report.sentences.origin import subject
from tincry.series.view import View

# Past this many, sentences on each cluster read worse than the table does.
_CLUSTERS_IN_WORDS = 5


def cluster_sentences(view: View) -> Iterator[str]:
    if not view.clustering:
        yield from _why_no_clusters(view)
        return
    table = view.detail("clusters")
    yield _grouping(view, table)
    if view.is_arbitrary:
        return
    if len(table) <= _CLUSTERS_IN_WORDS:
        yield from (_cluster(view, row) for row in table.to_dict("records"))
    text = "Clusters are groups of like signals, not proven damage mechanisms."
    yield " ".join([text, *naming(view)])


def naming(view: View) -> Iterator[str]:
    if "named_by" in view.clustering:
        yield view.clustering["named_by"]
    if named := sorted(map(int, view.clustering.get("explorer_names", {}))):
        which = "Cluster {} was" if len(named) == 1 else "Clusters {} were"
        yield f"{which.format(listed(named, 8))} named by hand in the app."


def cluster_bookkeeping(view: View) -> Iterator[str]:
    if joined := view.clustering.get("events_joined"):
        shared = "" if view.is_one_population else " and share a cluster"
        yield f"{counted(joined, 'event')} reached several sensors; the hits of each were joined{shared}."
    if view.clustering and not view.is_arbitrary and (mixed := (table := view.detail("clusters"))["between_two"].sum()):
        yield (
            f"{counted(mixed, 'hit')} ({percent(mixed / table['hits'].sum())}) {'lies' if mixed == 1 else 'lie'} "
            "between two clusters, perhaps of mixed mechanism; see second_cluster in hits.csv."
        )


def _why_no_clusters(view: View) -> Iterator[str]:
    if view.run.hits.empty:
        yield f"There are no hits in {subject(view)}, so there is nothing to {'label' if view.classes else 'cluster'}."
    elif view.summary.get("not_clustered"):
        yield view.summary["not_clustered"]


def _grouping(view: View, table: pd.DataFrame) -> str:
    clustering, hits = view.clustering, table["hits"].sum()
    basis = "their waveforms" if clustering["basis"] == "waveforms" else "features from the table of hits"
    total = view.detail("totals")["counted_hits"][0]
    lead = f"{'The' if hits == total else f'{hits:,} of the'} {total:,} hits{view.before_the_break}"
    if view.is_one_population:
        text = f"{lead} are taken as one population, by {basis}{_typically(view, table.to_dict('records')[0])}."
        return noted(
            text,
            {"To split them all the same, give --clusters.": not (clustering["k_given"] or "applied" in clustering)},
        )
    groups = counted(len(table), "cluster") + (", as you asked," if clustering.get("k_given") else "")
    verb = "were split" if view.is_arbitrary else "were sorted" if clustering.get("applied") else "fall"
    return noted(
        f"{lead} {verb} into {groups} by {basis}.",
        {"That split is arbitrary: read nothing into its clusters.": view.is_arbitrary},
    )


def _typically(view: View, medians: Mapping[Hashable, float]) -> str:
    frequencies = (("centroid_frequency_hz", "centroid"), ("average_frequency_hz", "average frequency"))
    traits = [
        f"{view.frequency_unit.show(medians[key])} ({name})" for key, name in frequencies if not np.isnan(medians[key])
    ][:1]
    if not np.isnan(medians["amplitude_db"]):
        traits.append(f"{medians['amplitude_db']:.0f} dB")
    return f", typically {listed(traits)}" if traits else ""


def _cluster(view: View, row: Mapping[Hashable, Any]) -> str:
    text = f"{view.name(row['cluster'])} has {counted(row['hits'], 'hit')} ({percent(row['share'])})"
    text += _typically(view, row)
    if (clock := lone_clock(view)) and (start := places(view, clock, "start_place").get(row["cluster"])):
        text += f", and starts at {moment(view, clock, start)}"
    return text + "."
