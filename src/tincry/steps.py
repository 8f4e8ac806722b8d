"""The public steps. Each takes the result of the one before and the options of `analyze`, and changes nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from tincry.cluster.fitting import Clustering, clustered
from tincry.cluster.naming import named
from tincry.core.errors import InputError
from tincry.core.options import Options
from tincry.core.scheduler import connected
from tincry.features.choosing import best_features
from tincry.features.extraction import Features
from tincry.hits.finding import found_hits
from tincry.hits.table import Grouping, Hits
from tincry.indices.measuring import Indices, measured_indices
from tincry.locate.location import Location, located
from tincry.model.library import names_by_library
from tincry.model.model import clustering_model
from tincry.recipes.recipe import Recipe
from tincry.store.folder import check_target
from tincry.store.model import load_model
from tincry.store.recipes import recipe_of
from tincry.store.run import Run, run_of

_OF_THE_HITS = ("read", "load", "detect", "segment", "measure", "select", "events")


def find_hits(inputs: Any, **options: Unpack[Options]) -> Hits:
    """Read recordings, detect and measure their hits, group them into events, and give them their load.

    Args:
        inputs: Files, folders, arrays or tables: anything that `tincry.read` takes.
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
    with _continued(hits, options) as hits:
        return located(hits)


def extract_features(hits: Hits, **options: Unpack[Options]) -> Features:
    """Describe each hit by numbers: by default its spectrum, or what the instrument stored if it has no waveform.

    Args:
        hits: From `find_hits`, or the `hits` of another step.
        **options: `sets` lists feature sets by name, and functions of your own. Yours gets a hit's waveform, in volts
            at the sensor, and its sampling rate in hertz, and gives names with one number each.

    Examples:
        ```python
        def ringing(signal, rate_hz):
            return {"ringing_s": (abs(signal) > abs(signal).max() / 2).sum() / rate_hz}

        features = tincry.extract_features(hits, sets=["spectrum", ringing])
        ```
    """
    with _continued(hits, options) as hits:
        return best_features(hits)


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
    with _continued(features.hits, options, "features") as hits:
        return with_mechanisms(clustered(replace(features, hits=hits), not hits.recipe.cluster.is_k_free))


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
    hits, groups = (found, None) if isinstance(found, Hits) else (found.hits, found.groups)
    with _continued(hits, options) as hits:
        return measured_indices(hits, groups)


def make_run(*results: Hits | Location | Clustering | Indices) -> Run:
    """Gather the results of steps into a run, to plot it or to save it with its report.

    Args:
        *results: In the order of their steps, each made from the hits of the one before.

    Examples:
        ```python
        tincry.make_run(location, clustering, indices).save("results")
        ```
    """
    every = [each if isinstance(each, Hits) else each.hits for each in results]
    if not every or any(
        each.dataset is not every[-1].dataset or each.result_columns - every[-1].result_columns for each in every
    ):
        raise InputError(
            "make_run takes results in the order of their steps, each made from the hits of the one before."
        )
    models = (clustering_model(each) for each in reversed(results) if isinstance(each, Clustering))
    return run_of(
        "analyze",
        every[-1],
        *(each.findings for each in results if not isinstance(each, Hits)),
        model=next(models, None),
    )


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
    if isinstance(inputs, Hits):
        with _continued(inputs, options) as hits:
            yield hits
    else:
        with connected(options.get("jobs"), options.get("scheduler")) as jobs:
            yield found_hits(inputs, recipe, jobs, out, Grouping(window_s))


def paths_among(inputs: Any) -> list[Path]:
    return [
        Path(each)
        for each in (inputs if isinstance(inputs, list | tuple) else [inputs])
        if isinstance(each, str | os.PathLike)
    ]


@contextmanager
def _continued(hits: Hits, options: Options, *more_used: str) -> Iterator[Hits]:
    """The hits with these options. One that an earlier step has used cannot be changed now."""
    if not isinstance(hits, Hits):
        raise InputError(f"This step takes hits, not a {type(hits).__name__}. Give it those of tincry.find_hits.")
    recipe, used = (
        recipe_of(options, hits.recipe),
        {name: getattr(hits.recipe, name) for name in (*_OF_THE_HITS, *more_used)},
    )
    for name, settings in used.items():
        if getattr(recipe, name) not in (settings, getattr(Recipe(), name)):
            step = "extract_features" if name in more_used else "find_hits"
            raise InputError(f"The settings in [{name}] have been used already. Give them to {step}.")
    with connected(options.get("jobs") or hits.jobs, options.get("scheduler")) as jobs:
        yield replace(hits, recipe=recipe.model_copy(update=used), jobs=jobs.suiting(hits.dataset.is_in_files))
