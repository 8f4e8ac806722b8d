"""Why the clusters are held to be real or not: the null, stability, the indices for each k and the confound checks."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tincry.report import drawing
from tincry.report.blocks import Block, Plot, Table
from tincry.report.modelling import by_design
from tincry.report.style import GREY, INK, colour
from tincry.report.terms import SCORES, cause_name, p_text, score_text
from tincry.report.view import View, floats
from tincry.report.words import percent, sentence_case

_LOWER_IS_BETTER = ("davies_bouldin", "aic", "bic")


def blocks(view: View) -> Iterator[Block]:
    for index, clustering in enumerate(view.clusterings):
        if text := " ".join(_measures(view, clustering)):
            yield "For the hits without a waveform: " * index + text
        yield from _figure(view, clustering, index)
        yield from _indices(view, clustering)
        if len(checks := view.detail_of("confound_scores", clustering)):
            yield _pair_table(checks) if "first" in checks else confound_table(view, checks)


def _value(clustering: dict[str, Any], key: str) -> float:
    return np.nan if clustering.get(key) is None else clustering[key]


def _measures(view: View, clustering: dict[str, Any]) -> Iterator[str]:
    if view.is_one_population and (tried := clustering.get("k_tried", 1)) > 1:
        yield f"The best split found, into {tried} clusters, was tested and given up."
    if np.isfinite(separation := _value(clustering, "separation")):
        yield f"The separation of the two closest clusters is {separation:.2f}, where 0 is no gap and 1 an empty one."
    if (rounds := len(view.detail_of("null_scores", clustering))) and clustering.get("null_p"):
        # The hits themselves count as one round of the test.
        as_good = round(clustering["null_p"] * (rounds + 1)) - 1
        yield (
            f"Any method also splits a single population, so {rounds} of the same shape were simulated and clustered: "
            f"{as_good or 'none'} of them split as well as these hits ({p_text(clustering['null_p'])}"
            f"{', the lowest that so many can give' * (not as_good)})."
        )
    if np.isfinite(stability := _value(clustering, "stability")):
        yield f"Stability is {stability:.2f}, where 1 means that resampled hits always give the same clusters."


def _figure(view: View, clustering: dict[str, Any], index: int) -> Iterator[Plot]:
    null = floats(view.detail_of("null_scores", clustering), "score")
    null, sample = null[~np.isnan(null)], view.detail("sample")
    parts = []
    if len(null) and np.isfinite(score := _value(clustering, "split_score")):
        caption = "The best split of these hits against those of single populations: real groups lie to the right."
        parts.append((caption, partial(_null, null, score)))
    if not index and not np.isnan(floats(sample, "silhouette")).all():
        caption = (
            f"Silhouettes of {len(sample):,} hits or events, their mean dashed: below 0, another cluster is nearer."
        )
        parts.append((caption, partial(_silhouettes, sample)))

    def draw(figure: Figure) -> None:
        legend = view.legend(clustering["clusters"] if parts[-1][1].func is _silhouettes else [])
        for (_, paint), axes in zip(parts, drawing.panels(figure, [1.7], len(parts), legend=legend)[0], strict=True):
            paint(axes)

    if parts:
        yield Plot(drawing.numbered("evidence", index), " ".join(caption for caption, _ in parts), draw)


def _null(null: np.ndarray, score: float, axes: Axes) -> None:
    reach = 1.04 * max(null.max(), score, 1)
    counts, edges = np.histogram(null, np.linspace(0, reach, 31))
    axes.stairs(counts, edges, fill=True, color=GREY, lw=0)
    axes.axvline(score, color=INK)
    side, text = ("right", "These hits  ") if score > reach / 2 else ("left", "  These hits")
    axes.text(score, 1.12 * counts.max(), text, ha=side, va="center")
    axes.set(
        xlabel="Gap of the best split (standard errors)", ylabel="Single populations", ylim=(0, 1.2 * counts.max())
    )
    drawing.whole_numbers(axes.yaxis)


def _silhouettes(sample: pd.DataFrame, axes: Axes) -> None:
    start = 0.0
    for cluster, own in sample.groupby("cluster")["silhouette"]:
        values = np.sort(own.dropna().to_numpy(float))[::-1]
        axes.fill_between(start + np.arange(len(values)), values, color=colour(int(cluster)), lw=0, step="mid")
        start += len(values) + 0.01 * len(sample)
    axes.axhline(sample["silhouette"].mean(), color=INK, lw=0.7, ls="--")
    axes.set(xlabel="Hits, by cluster and silhouette", ylabel="Silhouette", xticks=[], ylim=(None, 1))


def _indices(view: View, clustering: dict[str, Any]) -> Iterator[Table]:
    scores = view.detail_of("k_scores", clustering)
    if scores.empty:
        return
    keys = [key for key in SCORES if not np.isnan(floats(scores, key)).all()]
    counts, votes = scores["k"].tolist(), clustering.get("k_votes", {})
    rows = [
        [
            f"{k} (used)" if k == clustering["k"] else f"{k} (tested)" if k == clustering.get("k_tried") else str(k),
            *(score_text(floats(scores, key)[row]) for key in keys),
        ]
        for row, k in enumerate(counts)
    ]
    marked = {(counts.index(votes[key]), place + 1) for place, key in enumerate(keys) if votes.get(key) in counts}
    caption = f"The usual indices; ↑ means that higher is better. {_how_chosen(clustering)}"
    header = ["Clusters", *(f"{SCORES[key]} {'↓' if key in _LOWER_IS_BETTER else '↑'}" for key in keys)]
    yield Table(caption, header, rows, marked=marked)


def _how_chosen(clustering: dict[str, Any]) -> str:
    rule, k = clustering.get("k_by") or "given", clustering.get("k_tried", clustering["k"])
    if clustering.get("k_given") or rule == "given":
        return f"The number of clusters was set to {k}."
    by = "a vote" if rule == "vote" else f"the column {SCORES[rule]}"
    return (
        f"Each one's choice is marked, and they often disagree; tincry chose {k} by {by}. "
        "Separation chooses the most clusters that are all plainly apart and stable, if there are any."
    )


def _pair_table(checks: pd.DataFrame) -> Table:
    rows = [
        [
            sentence_case(cause_name(check.by)),
            f"{check.first} and {check.second}",
            percent(check.accuracy),
            "reproduces them" if check.reproduced else "yes" if check.explains else "no",
        ]
        for check in checks.itertuples()
    ]
    caption = (
        "Each other cause, with the pair of clusters that it alone tells apart best. Guessing gets 50%. "
        "Delays count as the same within 2 µs and level differences within 8 dB, as sources at one place differ so."
    )
    header = ["Cause", "Clusters", "Told apart", "Explains them"]
    return Table(caption, header, rows, 2, marked={(row, 3) for row, cells in enumerate(rows) if cells[3] != "no"})


def confound_table(view: View, checks: pd.DataFrame) -> Table:
    rows = [
        [
            sentence_case(cause_name(check.by)),
            percent(check.accuracy),
            percent(check.baseline),
            score_text(check.score),
            "no" if not check.explains else "by design" if by_design(view, check.by) else "yes",
        ]
        for check in checks.itertuples()
    ]
    group, groups = ("class", "labels") if view.classes else ("cluster", "clusters")
    header = ["Cause", "Hits predicted", f"By guessing the largest {group}", "Score", f"Explains the {groups}"]
    caption = f"How well each other cause alone predicts a hit's {group}. A score of 0 is chance, and 1 is perfect."
    return Table(caption, header, rows, marked={(row, 4) for row, cells in enumerate(rows) if cells[4] == "yes"})
