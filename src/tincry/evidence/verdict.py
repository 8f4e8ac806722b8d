"""Are the clusters real? Their gaps, held against single populations and against every other cause."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from tincry.core.columns import first_marked
from tincry.core.results import as_entries
from tincry.core.summary import Confound
from tincry.evidence.causes import LOUDNESS, PATH, cause_scores
from tincry.evidence.loudness import loudness_reproduces
from tincry.evidence.resampling import NULL_ROUNDS, null_scores, stability
from tincry.evidence.separation import LEAST_SCORE, Separation, separation
from tincry.features.extraction import Features
from tincry.prepare.joining import LEAST_EVENTS
from tincry.prepare.space import Rows, Space

STABLE = 0.8
_SURE_MATCH = 1.5


@dataclass(frozen=True)
class Verdict:
    word: str
    reasons: list[str]
    separation: Separation
    stability: float
    null_scores: np.ndarray
    null_p: float


def judge(model: Any, rows: np.ndarray, labels: np.ndarray, seed: int, keys: pd.DataFrame | None = None) -> Verdict:
    """`clear`, `weak` or `none`, with the reasons. `labels` are the numbers that the reasons name."""
    found, nulls = separation(rows, labels, seed, keys), null_scores(model, rows, seed, keys)
    steady = stability(model, rows, labels, seed, keys)
    null_p = (1 + np.sum(nulls >= found.best)) / (1 + NULL_ROUNDS)
    reasons = []
    if not found.all_apart or found.worst <= nulls.max():
        reasons.append("Clusters {} and {} have no plain gap between them.".format(*found.closest))
    if steady < STABLE:
        reasons.append(
            f"The clusters change when hits are left out (stability {steady:.2f}, where {STABLE} is wanted)."
        )
    if found.best < LEAST_SCORE or found.best <= nulls.max():
        word, reasons = "none", ["A single population of the same shape splits as well as these hits do."]
    elif reasons:
        word = "weak"
    else:
        word = "clear"
        reasons = [
            f"Every pair of clusters has a gap that none of {NULL_ROUNDS} single populations of the same shape showed.",
            f"The clusters stay when hits are left out (stability {steady:.2f}).",
        ]
    return Verdict(word, reasons, found, steady, nulls, float(null_p))


# The loudness control knows only amplitude and noise, so it reproduces no split that these predict less well than this.
_WORTH_A_CONTROL = 0.6


def judged(sample: Features, space: Space, model: Any, rows: Rows, numbers: np.ndarray) -> tuple[Verdict, pd.DataFrame]:
    """`numbers` are those of the model's labels. Returns the `pair_scores` too."""
    verdict = judge(model, rows.values, numbers[model.labels_], sample.hits.recipe.seed, rows.keys)
    clusters = pd.Series(numbers[model.labels_[rows.events]], sample.table.index)
    scores = cause_scores(sample.hits, clusters).assign(reproduced=False)
    if verdict.word == "none":
        return verdict, scores
    loud = scores[scores["by"].isin(LOUDNESS) & (scores["accuracy"] >= _WORTH_A_CONTROL)]
    for pair, own in loud.groupby(["first", "second"]):
        best = first_marked(own["accuracy"])
        if loudness_reproduces(
            sample, space, model, _on_one_path(sample, clusters[clusters.isin(pair)]), own["accuracy"][best]
        ):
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
    if space.shifts_ and space.shifts_.margin_ < _SURE_MATCH:
        doubts.append("The kinds were matched between the groups of path.by, and another match fits nearly as well.")
    if doubts:
        verdict = replace(verdict, word="weak", reasons=[*doubts, *(verdict.reasons if verdict.word == "weak" else [])])
    return verdict, scores


def _on_one_path(sample: Features, clusters: pd.Series) -> pd.Series:
    """With `path.by`, those of the group that has the most of both clusters: the gaps were found within groups."""
    if "path_group" not in sample.keys:
        return clusters
    groups = sample.keys["path_group"].loc[clusters.index]
    fewest = pd.crosstab(groups, clusters).min(axis=1)
    return clusters[groups == fewest.idxmax()] if fewest.max() >= LEAST_EVENTS else clusters


def _pairs_of(scores: pd.DataFrame) -> str:
    pairs = sorted(set(zip(scores["first"], scores["second"], strict=True)))
    return "clusters " + ", ".join(f"{first} and {second}" for first, second in pairs)


def by_cause(scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each cause, with the pair that it tells apart best."""
    best = scores.sort_values(["reproduced", "explains", "accuracy"], ascending=False, kind="stable")
    best = best.drop_duplicates("by").sort_index()
    return best.assign(score=2 * best["accuracy"] - 1, baseline=0.5)


def confounds_of(scores: pd.DataFrame) -> list[Confound]:
    """The causes that explain a pair, strongest first, each with all such pairs. One that `voids` them bars `clear`."""
    found = by_cause(scores[scores["explains"]]).sort_values("score", ascending=False, kind="stable")
    pairs = scores[scores["explains"]].sort_values(["reproduced", "accuracy"], ascending=False, kind="stable")
    entries = as_entries(found[["by", "score", "accuracy", "baseline", "reproduced"]], Confound)
    for each in entries:
        each["voids"] = each["reproduced"] or each["by"] in PATH
        each["pairs"] = pairs.loc[pairs["by"] == each["by"], ["first", "second"]].to_numpy().tolist()
    return entries
