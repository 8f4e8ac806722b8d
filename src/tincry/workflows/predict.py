"""Apply a saved model, classifier or clustering, to a new test."""

from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from tincry.classify.stages import stage_spans
from tincry.errors import InputError
from tincry.jobs import Jobs
from tincry.prepare import units_of
from tincry.readers.side_tables import SideTable
from tincry.recipes import Recipe
from tincry.store import Run
from tincry.store.workspace import workspace
from tincry.workflows.clustering import add_cluster_columns, assign
from tincry.workflows.evaluation import score_predictions, set_predictions
from tincry.workflows.examples import add_labels
from tincry.workflows.gather import gather
from tincry.workflows.indices import add_indices
from tincry.workflows.location import locate_events
from tincry.workflows.model import Model, load_model, table_for
from tincry.workflows.options import Options, recipe_of
from tincry.workflows.pools import keys_of, usable_hits
from tincry.workflows.positions import place_events, regroup_as_trained
from tincry.workflows.publish import check_out, publish
from tincry.workflows.study import Study

# What a model was made with, and a new test cannot change.
_FIXED = ("measure", "features", "prepare", "cluster", "classify")
# What describes one test, and must not be carried over to the next.
_OF_ONE_TEST = ("read", "select", "setup", "locate", "load")


def predict(
    model: str | Path | Run,
    inputs: Any,
    *,
    label: str | None = None,
    labels: SideTable | None = None,
    stages: SideTable | None = None,
    out: str | Path | None = None,
    jobs: Jobs | int | None = None,
    **options: Unpack[Options],
) -> Run:
    """Give each hit `predicted`, `confidence` and `unfamiliar`. `model` is a model file, a run folder or a run.

    With known labels, given as for `train`, the predictions are scored too.
    """
    loaded = load_model(model)
    recipe = recipe_for(loaded, options)
    check_out(out, [*(inputs if isinstance(inputs, list | tuple) else [inputs]), model])
    study = gather(inputs, recipe, Jobs.of(jobs))
    if (used := loaded.recipe.select.filter) and not recipe.select.filter:
        study.warnings.append(f"The model was fitted on hits with {used}. Give --filter to choose hits here too.")
    sensors = regroup_as_trained(study, loaded.about) if "sensor_table" in loaded.about else None
    if sensors is None:
        locate_events(study)
    with workspace(None) as study.workspace:
        hit_ids, probabilities = apply_model(study, loaded)
    if sensors:
        place_events(study, sensors, loaded.about, hit_ids, probabilities)
    if any(each is not None for each in (label, labels, stages)):
        add_labels(study, label, labels, stages)
        _score(study, hit_ids[study.hits["label"].loc[hit_ids].notna()], loaded)
    numbers = {name: number for number, name in enumerate(loaded.about["classes"], 1)}
    is_clustering = "clustering" in study.findings
    add_indices(study, study.hits["cluster"] if is_clustering else study.hits["predicted"].map(numbers))
    return publish(study, "predict", out)


def recipe_for(model: Model, options: Options) -> Recipe:
    fresh = model.recipe.model_copy(update={name: getattr(Recipe(), name) for name in _OF_ONE_TEST})
    recipe = recipe_of({"recipe": fresh, **options})
    for name in (name for name in _FIXED if getattr(recipe, name) != getattr(model.recipe, name)):
        raise InputError(f"The settings in [{name}] belong to the model. To change them, train a new one.")
    return recipe


def apply_model(study: Study, model: Model) -> tuple[pd.Index, np.ndarray]:
    """Returns the hits that got a prediction, and their probabilities."""
    hit_ids, lacking = usable_hits(study, model.recipe.features)
    if hit_ids.empty and len(lacking):
        needs = "waveforms" if model.recipe.features.sets else f"the columns {', '.join(model.recipe.features.columns)}"
        raise InputError(f"The model needs {needs}, which these hits lack. Train one on what they have.")
    study.leave_out(lacking, "lacks the model's features")
    if model.about["on_segments"] and "segments" not in study.findings:
        raise InputError("The model learnt from segments of a continuous recording, and this input has only hits.")
    classes = np.array(model.about["classes"], object)
    probabilities, unfamiliar = np.empty((0, len(classes))), np.empty(0, bool)
    if len(hit_ids):
        table, keys = table_for(model, study, hit_ids), keys_of(study, hit_ids)
        probabilities, unfamiliar = model.assess(table, keys)
        if model.about["kind"] == "clustering":
            classes = classes[model.parts["numbers"] - 1]
            _apply_clustering(study, model, table, keys)
    set_predictions(study, hit_ids, classes, probabilities)
    study.make_room_for("unfamiliar")
    study.hits["unfamiliar"] = study.hits.index.isin(hit_ids[unfamiliar])
    counts = study.hits["predicted"].value_counts().reindex(list(dict.fromkeys(model.about["classes"])), fill_value=0)
    study.findings["model"] = model.about
    study.findings["prediction"] = {"hits": len(hit_ids), "unfamiliar": unfamiliar.sum(), "classes": counts.to_dict()}
    if model.about["staged"] and "time_s" in study.hits:
        timed = study.hits.loc[hit_ids, ["source", "section", "time_s", "predicted"]].dropna()
        for (source, section), own in timed.groupby(["source", "section"], observed=True):
            spans = stage_spans(own["time_s"].to_numpy(), own["predicted"].to_numpy(object))
            study.add_detail("stages", spans.assign(source=source, section=section))
    return hit_ids, probabilities


def _apply_clustering(study: Study, model: Model, table: pd.DataFrame, keys: pd.DataFrame) -> None:
    parts, about = model.parts, model.about
    add_cluster_columns(study)
    assign(study, table, keys, parts["space"], parts["clusterer"], parts["numbers"], parts["view"])
    clusters = sorted(study.hits["cluster"].dropna().unique())
    found = {"k": len(parts["numbers"]), "clusters": clusters, "assigned": len(table), "applied": True}
    found |= {key: about[key] for key in ("basis", "method", "features")} | {
        "explained_variance": parts["view"].shares_[:3]
    }
    if names := {int(number): name for number, name in about.get("names", {}).items()}:
        study.make_room_for("mechanism")
        study.hits["mechanism"], found["names"] = (
            study.hits["cluster"].map(names, na_action="ignore").astype("str"),
            names,
        )
    study.findings["clustering"] = found


def _score(study: Study, hit_ids: pd.Index, model: Model) -> None:
    if not study.hits["label"].loc[hit_ids].isin(model.about["classes"]).any():
        raise InputError(f"None of the labels is one of the model's classes: {', '.join(model.about['classes'])}.")
    sources = study.hits["source"].loc[hit_ids]
    scores = score_predictions(study, hit_ids, pd.factorize(sources)[0], units_of(keys_of(study, hit_ids)))
    study.findings["evaluation"] = scores | {
        "split": "new data",
        "description": "The model was applied as it was saved.",
    }
