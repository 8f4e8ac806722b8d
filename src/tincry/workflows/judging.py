"""The verdict on a study's clusters: their gaps, held against every other cause."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tincry.evidence.verdict import Verdict, judge
from tincry.prepare import Space
from tincry.workflows.causes import LOUDNESS, PATH, cause_scores
from tincry.workflows.loudness import loudness_reproduces
from tincry.workflows.pools import Pool
from tincry.workflows.study import Study

# The loudness control knows only amplitude and noise, so it reproduces no split that these predict less well than this.
_WORTH_A_CONTROL = 0.6


def judged(
    study: Study, pool: Pool, space: Space, model: Any, rows: np.ndarray, clusters: pd.Series, numbers: np.ndarray
) -> tuple[Verdict, pd.DataFrame]:
    """`clusters` are the fitted hits', and `numbers` those of the model's labels. Returns the `pair_scores` too."""
    verdict = judge(model, rows, numbers[model.labels_], study.recipe.seed)
    scores = cause_scores(study, clusters).assign(reproduced=False)
    if verdict.word == "none":
        return verdict, scores
    loud = scores[scores["by"].isin(LOUDNESS) & (scores["accuracy"] >= _WORTH_A_CONTROL)]
    for pair, own in loud.groupby(["first", "second"]):
        best = own["accuracy"].idxmax()
        if loudness_reproduces(study, pool, space, model, clusters[clusters.isin(pair)], own.at[best, "accuracy"]):
            scores.loc[best, ["explains", "reproduced"]] = True
    by_path = scores[scores["by"].isin(PATH) & scores["explains"]]
    doubts = [
        f"{cause} {_pairs_of(table)}{rest}"
        for table, cause, rest in (
            (by_path, "The path to the sensors tells", " apart: one kind of source in two places would do the same."),
            (scores[scores["reproduced"]], "Loudness alone reproduces the split between", "."),
        )
        if len(table)
    ]
    if doubts:
        verdict = replace(verdict, word="weak", reasons=[*doubts, *verdict.reasons * (verdict.word == "weak")])
    return verdict, scores


def _pairs_of(scores: pd.DataFrame) -> str:
    pairs = sorted(set(zip(scores["first"], scores["second"], strict=True)))
    return "clusters " + ", ".join(f"{first} and {second}" for first, second in pairs)


def by_cause(scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each cause, with the pair that it tells apart best."""
    best = scores.sort_values(["reproduced", "explains", "accuracy"], ascending=False, kind="stable")
    best = best.drop_duplicates("by").sort_index()
    return best.assign(score=2 * best["accuracy"] - 1, baseline=0.5)


def confounds_of(scores: pd.DataFrame) -> list[dict[str, Any]]:
    """The causes that explain a pair, strongest first, each with all such pairs. One that `voids` them bars `clear`."""
    found = by_cause(scores[scores["explains"]]).sort_values("score", ascending=False, kind="stable")
    pairs = scores[scores["explains"]].sort_values(["reproduced", "accuracy"], ascending=False, kind="stable")
    return [
        each
        | {"voids": each["reproduced"] or each["by"] in PATH}
        | {"pairs": pairs.loc[pairs["by"] == each["by"], ["first", "second"]].to_numpy().tolist()}
        for each in found[["by", "score", "accuracy", "baseline", "reproduced"]].to_dict("records")
    ]
