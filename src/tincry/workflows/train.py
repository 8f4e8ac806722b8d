"""Learn classes from labelled hits, and say how well that holds on the next specimen."""

from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from tincry.classify import make_classifier
from tincry.classify.cnn import CnnPipeline, require_torch
from tincry.classify.pipeline import Pipeline
from tincry.errors import InputError
from tincry.features import FeatureSettings
from tincry.jobs import Jobs
from tincry.prepare import Space
from tincry.readers.side_tables import SideTable
from tincry.recipes import Recipe
from tincry.store import Run
from tincry.store.workspace import workspace
from tincry.workflows.cnn_figures import explain_network
from tincry.workflows.evaluation import HeldOut, evaluate, explain, fitted_on, hold_out
from tincry.workflows.examples import Examples, add_labels, examples_of
from tincry.workflows.features import features_of, settled
from tincry.workflows.gather import gather
from tincry.workflows.labels import LabelTables
from tincry.workflows.model import Model, new_model, packed
from tincry.workflows.options import Options, recipe_of
from tincry.workflows.pools import TooFew, describe, stored_features, usable_hits
from tincry.workflows.portraits import add_decompositions
from tincry.workflows.positions import label_by_distance, place_events
from tincry.workflows.publish import check_out, publish
from tincry.workflows.scheduler import connected
from tincry.workflows.sensors import sensors_of
from tincry.workflows.study import Study


def train(
    inputs: Any,
    *,
    label: str | None = None,
    labels: LabelTables | None = None,
    stages: SideTable | None = None,
    group: str | None = None,
    out: str | Path | None = None,
    jobs: Jobs | int | None = None,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> Run:
    """Train a classifier on labels from a column, a table joined by hit, time spans, or `positions` and `sensors`.

    `run.summary["evaluation"]` has its held-out accuracy. Give the run, or its `model.tincry`, to `predict`.
    """
    recipe = recipe_of(options)
    check_out(out, inputs)
    if recipe.classify.method == "cnn":
        require_torch()
    with connected(jobs, scheduler) as work:
        study, placing = gather(inputs, recipe, work, out), {}
        if recipe.locate.positions:
            if any(each is not None for each in (label, labels, stages)):
                raise InputError("--positions gives the labels by itself. Drop --label, --labels and --stages.")
            placing, group = label_by_distance(study), group or "position"
        else:
            add_labels(study, label, labels, stages)
        features, hit_ids = _features_for_labels(study)
        examples = examples_of(study, hit_ids, group, staged=stages is not None)
        features, pipeline = settled(study, examples.keys.index, features), pipeline_of(recipe, examples)
        # Folds already run side by side, but PyTorch needs its threads.
        with (
            workspace(out) as study.workspace,
            threadpool_limits(1, "blas" if isinstance(pipeline, CnnPipeline) else None),
        ):
            table = features_of(study, examples.keys.index, features)
            held = hold_out(study, pipeline, table, examples)
            model = finish_training(study, features, table, examples, pipeline, held, placing)
            if placing:
                probabilities = softmax(held.scores[examples.tested] / model.parts["temperature"], axis=1)
                tested = table.index[examples.tested]
                place_events(study, sensors_of(study), model.about, tested, probabilities, is_training=True)
                study.model = packed(model, table, examples.keys)
            return publish(study, "train", out)


def pipeline_of(recipe: Recipe, examples: Examples) -> Pipeline | CnnPipeline:
    if recipe.classify.method == "cnn":
        return CnnPipeline(recipe.classify.cnn.model_dump(mode="json"), len(examples.classes), recipe.seed)
    # Each hit is classified alone and an event's hits then vote, so the next specimen may have other sensors.
    space = Space(**recipe.prepare.model_dump()).set_params(join_sensors=False)
    return Pipeline(space, make_classifier(recipe.classify, recipe.seed), len(examples.classes))


def finish_training(
    study: Study,
    features: FeatureSettings,
    table: pd.DataFrame,
    examples: Examples,
    pipeline: Pipeline | CnnPipeline,
    held: HeldOut,
    placing: dict[str, Any] | None = None,
) -> Model:
    """Score the held-out predictions, then fit the model on every example but those of a lone test part."""
    parts = evaluate(study, pipeline, table, examples, held)
    final, names = held.pipelines[0], []
    if not study.recipe.classify.test_share:
        final = fitted_on(study, pipeline, table, examples, np.arange(len(table)))
    if isinstance(pipeline, CnnPipeline):
        explain_network(study, held.pipelines[0], table, examples, features)
    else:
        explain(study, final, table, examples, held)
        names = final.space_.preparation_.names_
    about = (placing or {}) | {
        "kind": "classifier",
        "method": study.recipe.classify.method,
        "features": describe(features, names),
        "classes": examples.classes,
        "staged": examples.staged,
        "by_event": examples.by_event,
    }
    about |= {key: study.findings["evaluation"][key] for key in ("accuracy", "split")}
    fitted = table.take(examples.split.folds[0].training) if study.recipe.classify.test_share else table
    model = new_model(study, features, fitted, about, parts | {"pipeline": final})
    study.findings["model"], study.model = model.about, packed(model, table, examples.keys)
    if features.sets:
        amplitudes = study.hits["amplitude_db"].loc[table.index]
        add_decompositions(study, (amplitudes - amplitudes.quantile(0.75)).abs().idxmin(), features)
    return model


def _features_for_labels(study: Study) -> tuple[FeatureSettings, pd.Index]:
    """The recipe's features, or the stored ones if no labelled hit has a waveform."""
    features = study.recipe.features
    hit_ids, lacking = usable_hits(study, features)
    labelled = study.hits["label"].notna()
    if labelled.loc[hit_ids].any() or not labelled.loc[lacking].any():
        study.leave_out(lacking, "no waveform")
        return features, hit_ids
    try:
        if study.recipe.classify.method == "cnn":
            raise TooFew("The CNN needs waveforms, and no labelled hit has one.")
        return stored_features(study, lacking[labelled.loc[lacking]]), hit_ids.union(lacking)
    except TooFew as reason:
        raise InputError(f"There is nothing to train on. {reason}") from None
