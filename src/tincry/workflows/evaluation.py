"""A classifier tried on what it has not seen."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import log_softmax, softmax
from sklearn.base import clone

from tincry.classify.cnn import CnnPipeline
from tincry.classify.linear import discriminants
from tincry.evidence.confounds import explaining
from tincry.evidence.familiarity import usual_distance
from tincry.evidence.matching import confusion
from tincry.evidence.scores import calibration, class_scores, fit_temperature, overall_scores
from tincry.evidence.splits import Fold, random_fold
from tincry.features.images import Images
from tincry.jobs import Jobs, core_count
from tincry.report.words import percent
from tincry.store.labels import FROM_CLUSTER
from tincry.workflows.examples import Examples
from tincry.workflows.label_confounds import label_confounds
from tincry.workflows.model import event_means
from tincry.workflows.study import Study

_WORST = 3
# The learning curve and the importances come from this many folds.
_PROBED_FOLDS = 3
_CELLS_IN_FITS = 12_000_000
_CURVE_SHARES = (0.1, 0.25, 0.5)
_SHUFFLED_HITS, _PROJECTED_HITS = 300, 5000


@dataclass(frozen=True)
class HeldOut:
    """Each example's held-out scores and distance (NaN if it was never held out), and the first folds' pipelines."""

    scores: np.ndarray
    distances: np.ndarray
    pipelines: list[Any]


def fitted_on(study: Study, pipeline: Any, table: pd.DataFrame, examples: Examples, rows: np.ndarray) -> Any:
    more = {}
    if isinstance(pipeline, CnnPipeline):
        more = {"checkpoints": study.workspace, "report": partial(study.jobs.report, "Training the network")}
    return clone(pipeline).fit(table.take(rows), examples.keys.take(rows), examples.codes[rows], **more)


def _for_fits(jobs: Jobs, table: pd.DataFrame | Images) -> Jobs:
    """Each fit copies the table, so fewer run at once on a large one. PyTorch uses every core by itself."""
    most = 1 if isinstance(table, Images) else max(_CELLS_IN_FITS // table.size, 1)
    return Jobs(min(jobs.workers or core_count(), most), jobs.progress)


def hold_out(study: Study, pipeline: Any, table: pd.DataFrame, examples: Examples) -> HeldOut:
    folds = examples.split.folds
    pipelines: list[Any] = []
    scores, distances = np.full((len(table), len(examples.classes)), np.nan), np.full(len(table), np.nan)
    results = _for_fits(study.jobs, table).map(
        _try_fold, [(study, pipeline, table, examples, fold) for fold in folds], "Testing on held-out hits"
    )
    for fold, (fitted, *assessed) in zip(folds, results, strict=True):
        scores[fold.test], distances[fold.test] = assessed
        pipelines += [fitted] * (len(pipelines) < _PROBED_FOLDS)
    return HeldOut(scores, distances, pipelines)


def evaluate(study: Study, pipeline: Any, table: pd.DataFrame, examples: Examples, held: HeldOut) -> dict[str, float]:
    """Record the held-out predictions and their scores. Returns what the model takes from them."""
    split, hit_ids, tested = examples.split, examples.keys.index, examples.tested
    temperature = fit_temperature(held.scores[tested], examples.codes[tested])
    set_predictions(study, hit_ids[tested], examples.classes, softmax(held.scores[tested] / temperature, axis=1))
    folds = dict(enumerate(split.folds, start=1))
    study.make_room_for("fold")
    study.hits["fold"] = pd.concat(pd.Series(number, hit_ids[fold.test], "Int64") for number, fold in folds.items())
    rows = [
        (number, fold.held_out, len(fold.test), _accuracy(held.scores[fold.test], examples.codes[fold.test]))
        for number, fold in folds.items()
    ]
    study.details["fold_scores"] = pd.DataFrame(rows, columns=["fold", "held_out", "hits", "accuracy"])
    random = random_fold(examples.labels, study.recipe.seed)
    random_scores = _try_fold(study, pipeline, table, examples, random)[1]
    study.findings["evaluation"] = score_predictions(
        study, hit_ids[tested], split.groups[tested], examples.units[tested], examples.group
    ) | {
        "split": split.kind,
        "description": split.description,
        "folds": len(folds),
        "random_accuracy": _accuracy(random_scores, examples.codes[random.test]),
        "caveats": [*_inherited_labels(study, hit_ids), *split.caveats],
    }
    scores = label_confounds(study, hit_ids, examples.staged)
    study.details["confound_scores"], study.findings["confounds"] = scores.assign(basis="labels"), explaining(scores)
    # A class that its fold never saw is far from everything, and would make any distance look usual.
    known = np.concatenate(
        [each.test[np.isin(examples.codes[each.test], examples.codes[each.training])] for each in split.folds]
    )
    return {
        "temperature": temperature,
        "usual_distance": usual_distance(held.distances[known if len(known) else tested]),
    }


def _inherited_labels(study: Study, hit_ids: pd.Index) -> list[str]:
    share = (study.hits.reindex(index=hit_ids, columns=["label_origin"]) == FROM_CLUSTER).to_numpy().mean()
    if not share:
        return []
    effect = "is only learning that clustering back" if share >= 0.5 else "partly learns that clustering back"
    return [
        f"{percent(share)} of the labels were inherited from clusters, so the model {effect}. Its accuracy says how "
        "well it copies the clusters, not that they are kinds of damage."
    ]


def set_predictions(study: Study, hit_ids: pd.Index, classes: np.ndarray, probabilities: np.ndarray) -> None:
    study.make_room_for("predicted", "confidence")
    study.hits["predicted"] = pd.Series(classes[probabilities.argmax(axis=1)], hit_ids, "str")
    study.hits["confidence"] = pd.Series(probabilities.max(axis=1), hit_ids)


def score_predictions(
    study: Study, hit_ids: pd.Index, groups: np.ndarray, units: np.ndarray, group: str | None = None
) -> dict[str, Any]:
    labels, predicted = (study.hits[name].loc[hit_ids].to_numpy(str) for name in ("label", "predicted"))
    study.details["calibration"], error = calibration(
        labels == predicted, study.hits["confidence"].loc[hit_ids].to_numpy()
    )
    study.details |= {"confusion": confusion(labels, predicted), "class_scores": class_scores(labels, predicted)}
    right = pd.Series(labels == predicted, hit_ids)
    worst = {
        name: _worst(right, study.hits[name].loc[hit_ids])
        for name in dict.fromkeys(("source", group or "source", "label"))
    }
    return overall_scores(labels, predicted, groups, units) | {"calibration_error": error, "worst": worst}


def _worst(right: pd.Series, groups: pd.Series) -> list[dict[str, Any]]:
    """The groups that do worst, of those under the mean."""
    table = right.groupby(groups.astype("str").rename("name")).agg(accuracy="mean", hits="size").reset_index()
    return table[table["accuracy"] < right.mean()].nsmallest(_WORST, "accuracy").to_dict("records")


def explain(study: Study, final: Any, table: pd.DataFrame, examples: Examples, held: HeldOut) -> None:
    """The learning curve, the features that matter, and the LDA projection."""
    folds, random = examples.split.folds[:_PROBED_FOLDS], np.random.default_rng(study.recipe.seed)
    draws = random.random(examples.units.max() + 1)[examples.units]
    smaller = [
        (share, Fold(fold.training[draws[fold.training] < share], fold.test, ""))
        for share in _CURVE_SHARES
        for fold in folds
    ]
    tasks = [
        (study, final, table, examples, share, fold, None)
        for share, fold in smaller
        if len(np.unique(examples.codes[fold.training])) > 1
    ]
    tasks += [
        (study, final, table, examples, 1.0, fold, fitted) for fold, fitted in zip(folds, held.pipelines, strict=True)
    ]
    points = pd.DataFrame(_for_fits(study.jobs, table).map(_curve_point, tasks, "Learning curve")).groupby("share")
    study.details["learning_curve"] = (
        points.mean().assign(held_out_sd=points["held_out_accuracy"].std(ddof=0)).reset_index(drop=True)
    )
    probes = [
        (fitted, table, examples, random.permutation(fold.test)[:_SHUFFLED_HITS])
        for fold, fitted in zip(folds, held.pipelines, strict=True)
    ]
    losses = pd.concat(study.jobs.map(_importances, probes, "Weighing features"), axis=1).fillna(0)
    importances = pd.DataFrame({"importance": losses.mean(axis=1), "sd": losses.std(axis=1, ddof=0)})
    study.details["importances"] = (
        importances.sort_values("importance", ascending=False).rename_axis("feature").reset_index()
    )
    drawn = np.sort(random.permutation(len(table))[:_PROJECTED_HITS])
    places = discriminants(
        final.rows(table.take(drawn), examples.keys.take(drawn)), pd.factorize(examples.codes[drawn])[0]
    )
    study.details["lda_projection"] = pd.DataFrame(places, columns=["ld1", "ld2"][: places.shape[1]]).assign(
        hit_id=table.index[drawn]
    )


def _try_fold(
    study: Study, pipeline: Any, table: pd.DataFrame, examples: Examples, fold: Fold
) -> tuple[Any, np.ndarray, np.ndarray]:
    fitted = fitted_on(study, pipeline, table, examples, fold.training)
    return fitted, *_assess(fitted, table, examples, fold.test)


def _assess(fitted: Any, table: pd.DataFrame, examples: Examples, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scores, distances = fitted.assess(table.take(rows), examples.keys.take(rows))
    return event_means(scores, examples.voters[rows]), event_means(distances, examples.voters[rows])


def _accuracy(scores: np.ndarray, codes: np.ndarray) -> float:
    return float(np.mean(scores.argmax(axis=1) == codes))


def _curve_point(
    study: Study, pipeline: Any, table: pd.DataFrame, examples: Examples, share: float, fold: Fold, fitted: Any
) -> dict[str, float]:
    fitted = fitted or fitted_on(study, pipeline, table, examples, fold.training)
    seen = fold.training[:: len(fold.training) // _PROJECTED_HITS + 1]
    seen_score, unseen_score = (
        _accuracy(_assess(fitted, table, examples, rows)[0], examples.codes[rows]) for rows in (seen, fold.test)
    )
    return {
        "share": share,
        "hits": len(fold.training),
        "training_accuracy": seen_score,
        "held_out_accuracy": unseen_score,
    }


def _importances(fitted: Any, table: pd.DataFrame, examples: Examples, test: np.ndarray) -> pd.Series:
    """The rise in log loss when one feature is shuffled among held-out hits."""
    rows, codes, space = fitted.rows(table.take(test), examples.keys.take(test)), examples.codes[test], fitted.space_
    names = [f"component {n + 1}" for n in range(rows.shape[1])] if space.projection_ else space.preparation_.names_

    def loss(values: np.ndarray) -> float:
        return -float(log_softmax(fitted.scores(values), axis=1)[np.arange(len(codes)), codes].mean())

    # The rows are in random order already, so moving a column by one shuffles it.
    columns = np.arange(rows.shape[1])
    return pd.Series(
        [loss(np.where(columns == each, np.roll(rows, 1, axis=0), rows)) for each in columns], names
    ) - loss(rows)
