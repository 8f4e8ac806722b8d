"""Keeping the public steps in order: what each was given, which options it has used, and whether its result stands."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from types import UnionType
from typing import TypeVar

from tincry.cluster.fitting import Clustering
from tincry.core.errors import InputError
from tincry.core.options import Options
from tincry.core.scheduler import connected
from tincry.features.extraction import Features
from tincry.hits.table import Hits, Step
from tincry.indices.measuring import Indices
from tincry.locate.location import Location
from tincry.recipes.recipe import Recipe
from tincry.store.recipes import recipe_of

Result = Location | Features | Clustering | Indices
Made = TypeVar("Made", Location, Features, Clustering, Indices)

_OF_THE_CLUSTERING = ("prepare", "path", "cluster", "naming")
_SETTINGS_OF = {
    "find_hits": ("read", "load", "detect", "segment", "measure", "select", "events"),
    "locate_events": ("locate",),
    "extract_features": ("features",),
    "find_clusters": (*_OF_THE_CLUSTERING, "seed"),
    "find_indices": ("indices",),
}


def check_given(given: object, step: str, kind: type | UnionType, wanted: str) -> None:
    if not isinstance(given, kind):
        advice = " Give it its `.hits`." if isinstance(given, Result) and issubclass(Hits, kind) else ""
        raise InputError(f"{step} takes {wanted}, and got a value of type {type(given).__name__}.{advice}")


def hits_of(result: Hits | Result) -> Hits:
    return result if isinstance(result, Hits) else result.hits


def recorded(result: Made, step: str, given: Hits) -> Made:
    """With this step, which was `given` these hits, at the end of its lineage."""
    # Features are large, and a run does not need them.
    kept = None if isinstance(result, Features) else result
    return replace(result, hits=result.hits.after(Step(step, given.recipe, kept)))


def standing_steps(lineage: tuple[Step, ...]) -> dict[str, Step]:
    """By their names, the steps whose results still describe the hits."""
    standing: dict[str, Step] = {}
    for step in lineage:
        if step.name in ("where", "locate_events"):
            standing = {name: each for name, each in standing.items() if name == "locate_events"}
        standing[step.name] = step
    return standing


def without_later_steps(hits: Hits) -> Hits:
    """For new features: what was given to an earlier clustering, such as its number of clusters, no longer holds."""
    recipe, later = hits.recipe, ("extract_features", "find_clusters", "find_indices")
    for step in (step for step in hits.lineage if step.name == "find_clusters"):
        recipe = recipe.model_copy(update={name: getattr(step.recipe_before, name) for name in _OF_THE_CLUSTERING})
    lineage = tuple(step for step in hits.lineage if step.name not in later)
    auto = {
        key: value for key, value in hits.auto.items() if key.split(".")[0] not in ("features", *_OF_THE_CLUSTERING)
    }
    return replace(hits, recipe=recipe, lineage=lineage, auto=auto)


def without_cluster_columns(hits: Hits) -> Hits:
    if not (earlier := hits.result_columns & {"cluster", "cluster_confidence", "second_cluster", "mechanism"}):
        return hits
    reasons = hits.all["left_out"]
    # A selected hit was only left out of that fit.
    table = hits.all.drop(columns=list(earlier)).assign(left_out=reasons.mask(hits.all["selected"]))
    return replace(hits, all=table, result_columns=hits.result_columns - earlier)


@contextmanager
def continued_with(hits: Hits, options: Options, step: str = "") -> Iterator[Hits]:
    """The hits with these options. One that another step has used cannot be changed now."""
    recipe, done = recipe_of(options, hits.recipe), {each.name for each in hits.lineage} - {step}
    used = {name: earlier for earlier, names in _SETTINGS_OF.items() if earlier in done for name in names}
    for name, earlier in used.items():
        # A recipe leaves at their defaults the settings that it does not name.
        is_unnamed = options.get("recipe") and getattr(recipe, name) == getattr(Recipe(), name)
        if getattr(recipe, name) != getattr(hits.recipe, name) and not is_unnamed:
            raise InputError(f"The settings in [{name}] have been used already. Give them to {earlier}.")
    recipe = recipe.model_copy(update={name: getattr(hits.recipe, name) for name in used})
    with connected(options.get("jobs") or hits.jobs, options.get("scheduler")) as jobs:
        yield replace(hits, recipe=recipe, jobs=jobs.suiting(hits.dataset.is_in_files))
