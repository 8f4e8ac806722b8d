"""The public steps. Each takes the result of the one before and the options of `analyze`, and changes nothing."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from tincry.cluster.fitting import Clustering, clustered
from tincry.cluster.naming import named
from tincry.core.errors import InputError, NotInTheRecipe
from tincry.core.jobs import Jobs
from tincry.core.options import Options
from tincry.core.scheduler import connected
from tincry.features.choosing import best_features
from tincry.features.extraction import Features
from tincry.hits.finding import found_hits
from tincry.hits.table import Grouping, Hits, Step
from tincry.indices.measuring import Indices, measured_indices
from tincry.lineage import (
    Result,
    check_given,
    continued_with,
    hits_of,
    recorded,
    standing_steps,
    without_cluster_columns,
    without_later_steps,
)
from tincry.locate.location import Location, located
from tincry.model.library import names_by_library
from tincry.model.model import clustering_model
from tincry.report.crew import standing_by
from tincry.series.groups import asked_for
from tincry.store.folder import check_target
from tincry.store.model import load_model
from tincry.store.recipes import recipe_of
from tincry.store.run import Run, run_of


def find_hits(inputs: Any, **options: Unpack[Options]) -> Hits:
    """Read recordings, detect and measure their hits, group them into events, and give them their load.

    Args:
        inputs: Files, folders, arrays or tables: anything that `tincry.read` takes. An array is not copied, so
            leave it unchanged while you use its hits.
        **options: Such as `load="machine.csv"`, `threshold_db=40` or `rate_hz=2e6`. Later steps keep them.

    Examples:
        >>> import tincry
        >>> hits = tincry.find_hits(tincry.simulate.simulate("single").dataset)
        >>> bool(hits.where("amplitude_db > 60").table["amplitude_db"].min() > 60)
        True
    """
    with started(inputs, options) as hits:
        return hits


def locate_events(hits: Hits, **options: Unpack[Options]) -> Location:
    """Place each event by the times at which it reached the sensors.

    Args:
        hits: From `find_hits`.
        **options: `sensors`, a table of their positions. `speed_m_per_s` gives the wave speed, or `positions` the
            breaks to calibrate it on; with enough sensors it is estimated.

    Examples:
        ```python
        location = tincry.locate_events(hits, sensors="sensors.csv", speed_m_per_s=5400)
        middle = location.hits.where("0.2 < x_m < 0.4")
        ```
    """
    check_given(hits, "locate_events", Hits, "the hits of find_hits")
    with continued_with(hits, options, "locate_events") as continued, continued.jobs.step("Locating events"):
        return recorded(located(continued), "locate_events", hits)


def extract_features(hits: Hits, **options: Unpack[Options]) -> Features:
    """Describe each hit by numbers: by default its spectrum, or what the instrument stored if it has no waveform.

    Args:
        hits: From `find_hits`, or the `hits` of another step. Those of a clustering lose its clusters and options.
        **options: `sets` lists feature sets by name, and functions of your own. Yours gets a hit's waveform, in volts
            at the sensor, and its sampling rate in hertz, and gives names with one number each.

    Examples:
        ```python
        def ringing(signal, rate_hz):
            return {"ringing_s": (abs(signal) > abs(signal).max() / 2).sum() / rate_hz}

        features = tincry.extract_features(hits, sets=["spectrum", ringing])
        ```
    """
    check_given(hits, "extract_features", Hits, "the hits of find_hits")
    with continued_with(without_cluster_columns(without_later_steps(hits)), options) as continued:
        return recorded(best_features(continued), "extract_features", hits)


def find_clusters(features: Features, **options: Unpack[Options]) -> Clustering:
    """Group like hits, and judge whether the groups are real. The features are scaled, and an event's hits joined.

    Args:
        features: From `extract_features`.
        **options: `clusters` is their number, which is chosen if you leave it out. `method` is the name of a
            clusterer, or any of scikit-learn's; without `clusters`, that one keeps its own number.

    Examples:
        ```python
        clustering = tincry.find_clusters(features, clusters=3, method=AgglomerativeClustering())
        print(clustering.verdict, clustering.labels.value_counts())
        ```
    """
    check_given(features, "find_clusters", Features, "the result of extract_features")
    if not features.is_as_made:
        raise InputError(
            "The table of these features was changed, and a model could not do that to another test. To add a "
            'feature, use hits.with_columns(mine=values), and give extract_features settings={"features.columns": '
            '["mine"]}. To use fewer, choose them by `sets` and features.columns.'
        )
    with continued_with(features.hits, options) as hits:
        clustering = with_mechanisms(clustered(replace(features, hits=hits), not hits.recipe.cluster.is_k_free))
        return recorded(clustering, "find_clusters", features.hits)


def find_indices(found: Hits | Clustering, **options: Unpack[Options]) -> Indices:
    """Work out the damage indices of each recording: b-values, intensity, the sentry function and load cycles.

    Args:
        found: Hits, or a clustering to get each cluster's indices too.
        **options: Such as `settings={"indices.window_hits": 100}`.

    Examples:
        ```python
        tincry.find_indices(clustering).totals[["cluster", "b_value", "b_error"]]
        ```
    """
    check_given(found, "find_indices", Hits | Clustering, "hits or a clustering")
    hits, groups = (found, None) if isinstance(found, Hits) else (found.hits, found.groups)
    with continued_with(hits, options, "find_indices") as continued, continued.jobs.step("Finding indices"):
        return recorded(measured_indices(continued, groups), "find_indices", hits)


def make_run(*results: Hits | Location | Features | Clustering | Indices) -> Run:
    """Gather the results of steps into a run, to plot it or to save it with its report.

    Args:
        *results: In the order of their steps, each made from the hits of the one before. The last is enough:
            it brings the results that led to it.

    Examples:
        ```python
        tincry.make_run(location, clustering, indices).save("results")
        ```
    """
    for each in results or [None]:
        check_given(each, "make_run", Hits | Result, "the results of steps, one after another")
    every = [hits_of(each) for each in results]
    hits, standing = every[-1], standing_steps(every[-1].lineage)
    if any(set(each.lineage) - set(hits.lineage) for each in every):
        raise InputError(
            "make_run takes results in the order of their steps, each made from the hits of the one before. "
            "These come from different tries, or in another order. Give it the last alone: that brings the others."
        )
    reported = [each.hits.lineage[-1] for each in results if isinstance(each, Location | Indices)]
    for step in reported + [step for step in hits.lineage if step.name == "find_clusters"]:
        if step not in standing.values():
            raise InputError(
                f"The result of {step.name} no longer describes these hits, as they were filtered or located after "
                "it, or the step was repeated. Filter and locate first, then cluster, then find the indices."
            )
    if hits.is_to_locate and "locate_events" not in standing:
        hits = hits.warned(NotInTheRecipe("The recipe asks to locate the events, but locate_events was not called."))
    found = [step.result for step in standing.values() if step.result is not None]
    model = clustering_model(standing["find_clusters"].result) if "find_clusters" in standing else None
    return run_of("analyze", hits, *(each.findings for each in found), model=model)


def with_mechanisms(clustering: Clustering) -> Clustering:
    """With the names that the recipe asks for."""
    hits, library = clustering.hits, clustering.hits.recipe.naming.library
    hits, by_library = names_by_library(hits, load_model(library)) if library else (hits, None)
    return named(replace(clustering, hits=hits), by_library)


@contextmanager
def started(
    inputs: Any, options: Options, out: str | Path | None = None, window_s: float | None = None
) -> Iterator[Hits]:
    """The hits, while their workers are connected. A folder `out` that is unfit is refused before any work is done."""
    recipe = recipe_of(options)
    if out is not None:
        check_target(Path(out), paths_among(inputs))
    if isinstance(inputs, Result | Run):
        check_given(inputs, "An analysis", Hits, "recordings or hits")
    if isinstance(inputs, Hits):
        with continued_with(without_later_steps(inputs), options) as hits, _report_crew(hits.jobs, out):
            yield hits
    else:
        with connected(options.get("jobs"), options.get("scheduler")) as jobs, _report_crew(jobs, out):
            hits = found_hits(inputs, recipe, jobs, out, Grouping(window_s)).after(Step("find_hits", recipe))
            # The groups are compared last, and a slip of the pen must not cost the whole analysis.
            for name in recipe.series.group_by:
                asked_for(name, hits.findings.tables.get("specimens", pd.DataFrame()))
            yield hits


def _report_crew(jobs: Jobs, out: str | Path | None) -> AbstractContextManager[object]:
    return nullcontext() if out is None else standing_by(jobs)


def paths_among(inputs: Any) -> list[Path]:
    return [
        Path(each)
        for each in (inputs if isinstance(inputs, list | tuple) else [inputs])
        if isinstance(each, str | os.PathLike)
    ]
