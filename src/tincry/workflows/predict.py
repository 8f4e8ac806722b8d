"""Apply a saved model, classifier or clustering, to a new test."""

from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from tincry.classify.stages import stage_spans
from tincry.errors import InputError
from tincry.events.grouping import USUAL_WINDOW_S
from tincry.jobs import Jobs
from tincry.prepare import units_of
from tincry.readers.side_tables import SideTable
from tincry.recipes import Recipe
from tincry.report.words import listed
from tincry.store import Run
from tincry.store.workspace import workspace
from tincry.workflows.clustering import add_cluster_columns, assign, supported_clusters
from tincry.workflows.evaluation import score_predictions, set_predictions
from tincry.workflows.examples import add_labels
from tincry.workflows.gather import gather
from tincry.workflows.indices import add_indices
from tincry.workflows.labels import LabelTables
from tincry.workflows.location import locate_events
from tincry.workflows.model import Model, load_model, table_for
from tincry.workflows.options import Options, recipe_of
from tincry.workflows.pools import at_most_of_each, keys_of, usable_hits
from tincry.workflows.positions import place_events, regroup_as_trained
from tincry.workflows.publish import check_out, publish
from tincry.workflows.scheduler import connected
from tincry.workflows.study import Study

# What a model was made with, and a new test cannot change.
_FIXED = ("measure", "features", "prepare", "cluster", "classify")
# What describes one test, and must not be carried over to the next.
_OF_ONE_TEST = ("read", "select", "setup", "locate", "load", "keep_parts")
_AS_USUAL = {"cluster.before_break": True, "indices.onset_hits": "auto"}
_CARRIED = ("basis", "method", "features", "verdict", "reasons", "confounds", "k_given")
_RECOGNISED_HITS = 2000
_LACKING = "lacks the model's features"


def predict(
    model: str | Path | Run,
    inputs: Any,
    *,
    label: str | None = None,
    labels: LabelTables | None = None,
    stages: SideTable | None = None,
    out: str | Path | None = None,
    jobs: Jobs | int | None = None,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> Run:
    """Give each hit `predicted`, `confidence` and `unfamiliar`. `model` is a model file, a run folder or a run.

    With known labels, given as for `train`, the predictions are scored too.
    """
    loaded = load_model(model)
    recipe = recipe_for(loaded, options)
    check_out(out, [*(inputs if isinstance(inputs, list | tuple) else [inputs]), model])
    with connected(jobs, scheduler) as work:
        # A model that does not state its window was fitted to events of the usual one, and answers for those.
        study = gather(inputs, recipe, work, out, None if "event_window_s" in loaded.about else USUAL_WINDOW_S)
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
        add_indices(study, group_numbers(study))
        return publish(study, "predict", out)


def recipe_for(model: Model, options: Options) -> Recipe:
    fresh = model.recipe.model_copy(update={name: getattr(Recipe(), name) for name in _OF_ONE_TEST})
    recipe = recipe_of({"recipe": fresh.changed(_AS_USUAL), **options})
    held = recipe.changed({"cluster.before_break": model.recipe.cluster.before_break})
    for name in (name for name in _FIXED if getattr(held, name) != getattr(model.recipe, name)):
        raise InputError(f"The settings in [{name}] belong to the model. To change them, train a new one.")
    return recipe


def apply_model(study: Study, model: Model) -> tuple[pd.Index, np.ndarray]:
    """Returns the hits that got a prediction, and their probabilities."""
    hit_ids, probabilities = label_hits(study, model)
    if hit_ids.empty and (study.hits["left_out"] == _LACKING).any():
        needs = "waveforms" if model.recipe.features.sets else f"the columns {', '.join(model.recipe.features.columns)}"
        raise InputError(f"The model needs {needs}, which these hits lack. Train one on what they have.")
    describe_predictions(study, model.about)
    if "clustering" in study.findings:
        study.findings["clustering"]["explained_variance"] = model.parts["view"].shares_[:3]
    return hit_ids, probabilities


def label_hits(study: Study, model: Model) -> tuple[pd.Index, np.ndarray]:
    hit_ids, lacking = usable_hits(study, model.recipe.features)
    study.leave_out(lacking, _LACKING)
    if model.about["on_segments"] and "segments" not in study.findings:
        raise InputError("The model learnt from segments of a continuous recording, and this input has only hits.")
    classes, parts = np.array(model.about["classes"], object), model.parts
    probabilities, unfamiliar = np.empty((0, len(classes))), np.empty(0, bool)
    if len(hit_ids):
        table, keys = table_for(model, study, hit_ids), keys_of(study, hit_ids)
        probabilities, unfamiliar = model.assess(table, keys)
        if model.about["kind"] == "clustering":
            classes = classes[parts["numbers"] - 1]
            add_cluster_columns(study)
            assign(study, table, keys, parts["space"], parts["clusterer"], parts["numbers"], parts["view"])
            if names := _names(model.about):
                study.make_room_for("mechanism")
                study.hits["mechanism"] = study.hits["cluster"].map(names, na_action="ignore").astype("str")
    set_predictions(study, hit_ids, classes, probabilities)
    study.make_room_for("unfamiliar")
    study.hits["unfamiliar"] = study.hits.index.isin(hit_ids[unfamiliar])
    return hit_ids, probabilities


def _names(about: dict[str, Any]) -> dict[int, str]:
    return {int(number): name for number, name in about.get("names", {}).items()}


def describe_predictions(study: Study, about: dict[str, Any]) -> None:
    """The findings, from the hits' columns alone."""
    hits, labelled = study.hits, study.hits["predicted"].count()
    counts = hits["predicted"].value_counts().reindex(list(dict.fromkeys(about["classes"])), fill_value=0)
    study.findings["model"] = about
    study.findings["prediction"] = {
        "hits": labelled,
        "unfamiliar": hits["unfamiliar"].sum(),
        "classes": counts.to_dict(),
    }
    if about["kind"] == "clustering" and labelled:
        found = {
            "k": len(about["classes"]),
            "clusters": sorted(hits["cluster"].dropna().unique()),
            "assigned": labelled,
        }
        found |= {key: about[key] for key in _CARRIED if key in about} | {"applied": True}
        study.findings["clustering"] = found | ({"names": _names(about)} if _names(about) else {})
    if about["staged"] and "time_s" in hits:
        timed = hits[["source", "section", "time_s", "predicted"]].dropna()
        for (source, section), own in timed.groupby(["source", "section"], observed=True):
            spans = stage_spans(own["time_s"].to_numpy(), own["predicted"].to_numpy(object))
            study.add_detail("stages", spans.assign(source=source, section=section))


def group_numbers(study: Study) -> pd.Series | None:
    """Each hit's cluster, or the number of its predicted class."""
    if "clustering" in study.findings:
        return supported_clusters(study)
    return study.hits["predicted"].map({name: at for at, name in enumerate(study.findings["model"]["classes"], 1)})


def _score(study: Study, hit_ids: pd.Index, model: Model) -> None:
    if not study.hits["label"].loc[hit_ids].isin(model.about["classes"]).any():
        raise InputError(f"None of the labels is one of the model's classes: {', '.join(model.about['classes'])}.")
    seen = _trained_on(study, hit_ids, model)
    new = hit_ids[~study.hits["source"].loc[hit_ids].isin(seen)]
    scored, caveats = new if len(new) else hit_ids, []
    if seen:
        effect = "so it is left out of the scores" if len(new) else "so being right there says nothing about a new test"
        caveats.append(f"The model was trained on {listed(seen)}, {effect}.")
    sources = pd.factorize(study.hits["source"].loc[scored])[0]
    study.findings["evaluation"] = score_predictions(study, scored, sources, units_of(keys_of(study, scored))) | {
        "split": "new data" if len(new) else "training data",
        "description": "The model was applied as it was saved.",
        "caveats": caveats,
    }


def _trained_on(study: Study, hit_ids: pd.Index, model: Model) -> list[str]:
    """The recordings that hold hits which a classifier remembers, under whatever name."""
    if model.about["kind"] != "classifier":
        return []
    pipeline, sources = model.parts["pipeline"], study.hits["source"].loc[hit_ids]
    hit_ids = at_most_of_each(sources, _RECOGNISED_HITS).index
    with workspace(None) as study.workspace:
        rows = pipeline.rows(table_for(model, study, hit_ids), keys_of(study, hit_ids))
    shares = pd.Series(pipeline.familiarity_.is_reference(rows), hit_ids).groupby(sources).mean()
    if model.recipe.features.sets:
        return list(shares.index[shares > 0])
    # Stored features are coarse, so some hits of any test equal one that the model remembers.
    remembered = len(pipeline.familiarity_.references_) / model.about["hits"]
    is_likely = shares.index.isin(model.about["sources"]) | (remembered >= 0.5)
    return list(shares.index[(shares >= remembered / 2) & is_likely])
