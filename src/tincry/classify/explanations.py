"""What a classifier learnt: its learning curve, the features that matter, and the LDA projection."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import log_softmax

from tincry.classify.methods.linear import discriminants
from tincry.classify.pipeline import Pipeline
from tincry.classify.splits import Fold
from tincry.classify.trial import HeldOut, Trial

_CURVE_SHARES = (0.1, 0.25, 0.5)
_SHUFFLED_HITS, _PROJECTED_HITS = 300, 5000


def explanations(trial: Trial, final: Pipeline, held: HeldOut) -> Iterator[tuple[str, pd.DataFrame]]:
    examples, random = trial.examples, np.random.default_rng(trial.hits.recipe.seed)
    draws = random.random(examples.events.max() + 1)[examples.events]
    probed = list(zip(examples.split.folds, held.pipelines, strict=False))
    smaller = [
        (part, replace(fold, training=fold.training[draws[fold.training] < part]))
        for part in _CURVE_SHARES
        for fold, _ in probed
    ]
    tasks = [(trial, part, fold, None) for part, fold in smaller if len(np.unique(examples.codes[fold.training])) > 1]
    tasks += [(trial, 1.0, fold, fitted) for fold, fitted in probed]
    points = pd.DataFrame(trial.jobs.map(_curve_point, tasks, "Learning curve")).groupby("share")
    yield "learning_curve", points.mean().assign(held_out_sd=points["held_out_accuracy"].std(ddof=0))
    probes = [(trial, fitted, random.permutation(fold.test)[:_SHUFFLED_HITS]) for fold, fitted in probed]
    losses = pd.concat(trial.hits.jobs.map(_importances, probes, "Weighing features"), axis=1).fillna(0)
    importances = pd.DataFrame({"importance": losses.mean(axis=1), "sd": losses.std(axis=1, ddof=0)})
    yield "importances", importances.sort_values("importance", ascending=False).rename_axis("feature").reset_index()
    drawn = np.sort(random.permutation(len(trial.table))[:_PROJECTED_HITS])
    places = discriminants(_rows(trial, final, drawn), pd.factorize(examples.codes[drawn])[0])
    yield (
        "lda_projection",
        pd.DataFrame(places, columns=["ld1", "ld2"][: places.shape[1]]).assign(hit_id=trial.table.index[drawn]),
    )


def _rows(trial: Trial, fitted: Any, positions: np.ndarray) -> np.ndarray:
    return fitted.rows(trial.table.take(positions), trial.examples.keys.take(positions))


def _curve_point(trial: Trial, part: float, fold: Fold, fitted: Any) -> dict[str, float]:
    fitted = fitted or trial.fitted_on(fold.training)
    return {
        "share": part,
        "hits": len(fold.training),
        "training_accuracy": trial.accuracy(fitted, fold.training[:: len(fold.training) // _PROJECTED_HITS + 1]),
        "held_out_accuracy": trial.accuracy(fitted, fold.test),
    }


def _importances(trial: Trial, fitted: Pipeline, test: np.ndarray) -> pd.Series:
    """The rise in log loss when one feature is shuffled among held-out hits."""
    rows, codes, space = _rows(trial, fitted, test), trial.examples.codes[test], fitted.space_
    names = [f"component {n + 1}" for n in range(rows.shape[1])] if space.projection_ else space.preparation_.names_

    def loss(scores: np.ndarray) -> np.ndarray:
        return -log_softmax(scores, axis=-1)[..., np.arange(len(codes)), codes].mean(axis=-1)

    # The rows are in random order already, so moving a column by one shuffles it.
    shuffled = fitted.scores_with_each_replaced(rows, np.roll(rows, 1, axis=0))
    return pd.Series(loss(shuffled) - loss(fitted.scores(rows)), names)
