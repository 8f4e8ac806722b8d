"""Learn classes from labelled hits, and say how well that holds on the next specimen."""

from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from tincry.classify import make_classifier
from tincry.classify.pipeline import Pipeline
from tincry.errors import InputError
from tincry.features import FeatureSettings
from tincry.jobs import Jobs
from tincry.prepare import Space
from tincry.readers.side_tables import SideTable
from tincry.recipes import Recipe
from tincry.store import Run
from tincry.workflows.evaluation import HeldOut, evaluate, explain, fitted_on, hold_out
from tincry.workflows.examples import Examples, add_labels, examples_of
from tincry.workflows.gather import Study, features_of, gather, settled
from tincry.workflows.model import new_model, packed
from tincry.workflows.options import Options, recipe_of
from tincry.workflows.pools import TooFew, describe, stored_features, usable_hits
from tincry.workflows.portraits import add_decompositions
from tincry.workflows.publish import check_out, publish


def train(
    inputs: Any,
    *,
    label: str | None = None,
    labels: SideTable | None = None,
    stages: SideTable | None = None,
    group: str | None = None,
    out: str | Path | None = None,
    jobs: Jobs | int | None = None,
    **options: Unpack[Options],
) -> Run:
    """Train a classifier on labels from a column, a table joined by hit, or a table of time spans.

    `run.summary["evaluation"]` has its held-out accuracy. Give the run, or its `model.tincry`, to `predict`.
    """
    recipe = recipe_of(options)
    check_out(out, inputs)
    study = gather(inputs, recipe, Jobs.of(jobs))
    add_labels(study, label, labels, stages)
    study.supervised = True
    features, hit_ids = _features_for_labels(study)
    examples = examples_of(study, hit_ids, group, staged=stages is not None)
    features = settled(study, examples.keys.index, features)
    table, pipeline = features_of(study, examples.keys.index, features), pipeline_of(recipe, examples)
    with threadpool_limits(1):
        finish_training(study, features, table, examples, pipeline, hold_out(study, pipeline, table, examples))
    return publish(study, "train", out)


def pipeline_of(recipe: Recipe, examples: Examples) -> Pipeline:
    # Each hit is classified alone and an event's hits then vote, so the next specimen may have other sensors.
    space = Space(**recipe.prepare.model_dump()).set_params(join_sensors=False)
    return Pipeline(space, make_classifier(recipe.classify, recipe.seed), len(examples.classes))


def finish_training(
    study: Study, features: FeatureSettings, table: pd.DataFrame, examples: Examples, pipeline: Pipeline, held: HeldOut
) -> None:
    """Score the held-out predictions, then fit the model on every example."""
    parts = evaluate(study, pipeline, table, examples, held)
    final = fitted_on(pipeline, table, examples, np.arange(len(table)))
    explain(study, final, table, examples, held)
    about = {
        "kind": "classifier",
        "method": study.recipe.classify.method,
        "features": describe(features, final.space_.preparation_.names_),
        "classes": examples.classes,
        "staged": examples.staged,
        "by_event": examples.by_event,
    } | {key: study.findings["evaluation"][key] for key in ("accuracy", "split")}
    model = new_model(study, features, table, about, parts | {"pipeline": final})
    study.findings["model"], study.model = model.about, packed(model, table, examples.keys)
    if features.sets:
        amplitudes = study.hits["amplitude_db"].loc[table.index]
        add_decompositions(study, (amplitudes - amplitudes.quantile(0.75)).abs().idxmin(), features)


def _features_for_labels(study: Study) -> tuple[FeatureSettings, pd.Index]:
    """The recipe's features, or the stored ones if no labelled hit has a waveform."""
    features = study.recipe.features
    hit_ids, lacking = usable_hits(study, features)
    labelled = study.hits["label"].notna()
    if labelled.loc[hit_ids].any() or not labelled.loc[lacking].any():
        study.leave_out(lacking, "no waveform")
        return features, hit_ids
    try:
        return stored_features(study, lacking[labelled.loc[lacking]]), hit_ids.union(lacking)
    except TooFew as reason:
        raise InputError(f"There is nothing to train on. {reason}") from None
