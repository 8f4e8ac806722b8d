"""Classifiers, features and PCA side by side, on the same held-out folds."""

from itertools import product

import pandas as pd
from threadpoolctl import threadpool_limits

from tincry.evidence.ranking import CANDIDATE, summarise
from tincry.evidence.scores import class_scores
from tincry.workflows.evaluation import HeldOut, hold_out
from tincry.workflows.examples import Examples, examples_of
from tincry.workflows.features import features_of, settled
from tincry.workflows.pools import feature_choices
from tincry.workflows.study import Study
from tincry.workflows.train import finish_training, pipeline_of


def compare_classifiers(study: Study, label: str, group: str | None, staged: bool) -> None:
    recipe, (choices, hit_ids) = study.recipe, feature_choices(study)
    examples = examples_of(study, hit_ids, group, staged)
    choices = {name: settled(study, examples.keys.index, features) for name, features in choices.items()}
    tables = {name: features_of(study, examples.keys.index, features) for name, features in choices.items()}
    records, trials = [], {}
    with threadpool_limits(1):
        for key in dict.fromkeys(product(tables, recipe.compare.pca, recipe.compare.classifiers)):
            variant = recipe.changed({"prepare.pca": key[1], "classify.method": key[2]})
            held = hold_out(study, pipeline_of(variant, examples), tables[key[0]], examples)
            records += [dict(zip(CANDIDATE, key, strict=True)) | scores for scores in _by_fold(examples, held)]
            trials[key] = variant, held
        runs = pd.DataFrame(records)
        ranked = summarise(runs, "accuracy", tested=True)
        best = tuple(ranked.loc[0, CANDIDATE])
        study.recipe, held = trials[best]
        finish_training(study, choices[best[0]], tables[best[0]], examples, pipeline_of(study.recipe, examples), held)
    study.details |= {"comparison_runs": runs, "comparison": ranked}
    study.findings["evaluation"]["caveats"].append(
        f"The best of {len(ranked)} candidates was picked on these same folds, which flatters it a little."
    )
    shown = {"shown": ranked.at[0, "candidate"], "shown_seed": recipe.seed}
    study.findings["comparison"] = {"task": "classify", "label": label, "seeds": len(examples.split.folds)} | shown


def _by_fold(examples: Examples, held: HeldOut) -> list[dict[str, float]]:
    predicted, records = examples.classes[held.scores.argmax(axis=1)], []
    for number, fold in enumerate(examples.split.folds, start=1):
        labels = examples.labels[fold.test]
        scores = class_scores(labels, predicted[fold.test])
        overall = {"accuracy": (labels == predicted[fold.test]).mean(), "balanced_accuracy": scores["recall"].mean()}
        records.append({"seed": number} | overall | {f"f1:{row.label}": row.f1 for row in scores.itertuples()})
    return records
