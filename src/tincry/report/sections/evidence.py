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
from tincry.report.style import GREY, INK, colour
from tincry.report.terms import CONFOUNDS, SCORES, p_text, score_text
from tincry.report.view import View, floats
from tincry.report.words import percent, sentence_case

_LOWER_IS_BETTER = ("davies_bouldin", "aic", "bic")


def blocks(view: View) -> Iterator[Block]:
    for index, clustering in enumerate(view.clusterings):
        if text := " ".join(_measures(clustering)):
            yield "For the hits without a waveform: " * index + text
        yield from _figure(view, clustering, index)
        yield from _indices(view, clustering)
        yield from _confounds(view, clustering)


def _value(clustering: dict[str, Any], key: str) -> float:
    return np.nan if clustering.get(key) is None else clustering[key]


def _measures(clustering: dict[str, Any]) -> Iterator[str]:
    if np.isfinite(separation := _value(clustering, "separation")):
        yield f"The separation of the two closest clusters is {separation:.2f}, on a scale from 0 to 1."
    if np.isfinite(p_value := _value(clustering, "null_p")):
        yield (
            "Any method also splits a single population, so simulated single populations were clustered too; "
            f"the chance that one splits as well as these hits is {p_text(p_value)}."
        )
    if np.isfinite(stability := _value(clustering, "stability")):
        yield f"Stability is {stability:.2f}, where 1 means that resampled hits always give the same clusters."


def _figure(view: View, clustering: dict[str, Any], index: int) -> Iterator[Plot]:
    null = floats(view.detail_of("null_scores", clustering), "score")
    null, sample = null[~np.isnan(null)], view.detail("sample")
    parts = []
    if len(null) and np.isfinite(separation := _value(clustering, "separation")):
        caption = "Separation of these hits against that of simulated single populations: real groups lie to the right."
        parts.append((caption, partial(_null, null, separation)))
    if not index and not np.isnan(floats(sample, "silhouette")).all():
        caption = f"Silhouettes of {len(sample):,} hits, their mean dashed: a hit below 0 is nearer another cluster."
        parts.append((caption, partial(_silhouettes, sample)))

    def draw(figure: Figure) -> None:
        legend = view.legend(clustering["clusters"] if parts[-1][1].func is _silhouettes else [])
        for (_, paint), axes in zip(parts, drawing.panels(figure, [1.7], len(parts), legend=legend)[0], strict=True):
            paint(axes)

    if parts:
        yield Plot(drawing.numbered("evidence", index), " ".join(caption for caption, _ in parts), draw)


def _null(null: np.ndarray, separation: float, axes: Axes) -> None:
    counts, edges = np.histogram(null.clip(0, 1), np.linspace(0, 1, 26))
    axes.stairs(counts, edges, fill=True, color=GREY, lw=0)
    axes.axvline(separation, color=INK)
    side, text = ("right", "These hits  ") if separation > 0.5 else ("left", "  These hits")
    axes.text(separation, 1.12 * counts.max(), text, ha=side, va="center")
    axes.set(xlabel="Separation", ylabel="Single populations", xlim=(-0.02, 1.02), ylim=(0, 1.2 * counts.max()))
    drawing.whole_numbers(axes.yaxis)


def _silhouettes(sample: pd.DataFrame, axes: Axes) -> None:
    start = 0.0
    for cluster, own in sample.groupby("cluster")["silhouette"]:
        values = np.sort(own.dropna().to_numpy(float))[::-1]
        axes.fill_between(start + np.arange(len(values)), values, color=colour(int(cluster)), lw=0, step="mid")
        start += len(values) + 0.01 * len(sample)
    axes.axhline(sample["silhouette"].mean(), color=INK, lw=0.7, ls="--")
    axes.set(xlabel="Hits, by cluster and silhouette", ylabel="Silhouette", xticks=[], ylim=(None, 1))


def _key(index: str) -> str:
    """From a setting's spelling to a column's."""
    return index.replace("-", "_")


def _indices(view: View, clustering: dict[str, Any]) -> Iterator[Table]:
    scores = view.detail_of("k_scores", clustering)
    if len(scores) < 2:
        return
    keys = [key for key in SCORES if not np.isnan(floats(scores, key)).all()]
    counts, votes = scores["k"].tolist(), {_key(index): k for index, k in clustering.get("k_votes", {}).items()}
    rows = [
        [f"{k} (used)" if k == clustering["k"] else str(k), *(score_text(floats(scores, key)[row]) for key in keys)]
        for row, k in enumerate(counts)
    ]
    marked = {(counts.index(votes[key]), place + 1) for place, key in enumerate(keys) if votes.get(key) in counts}
    how = f"You asked for {clustering['k']}" if clustering.get("k_given") else f"tincry chose {clustering['k']}"
    if not clustering.get("k_given") and (rule := clustering.get("k_by")):
        how += ", by a vote of the indices" if rule == "vote" else f", by the column {SCORES.get(_key(rule), rule)}"
    caption = (
        "The indices for each number of clusters, with each one's choice marked; ↑ means that higher is better. "
        f"They often disagree. {how}."
    )
    header = ["Clusters", *(f"{SCORES[key]} {'↓' if key in _LOWER_IS_BETTER else '↑'}" for key in keys)]
    yield Table(caption, header, rows, marked=marked)


def _confounds(view: View, clustering: dict[str, Any]) -> Iterator[Table]:
    checks = view.detail_of("confound_scores", clustering)
    if checks.empty:
        return
    rows = [
        [
            sentence_case(CONFOUNDS.get(check.by, check.by)),
            percent(check.accuracy),
            percent(check.baseline),
            score_text(check.score),
            "yes" if check.explains else "no",
        ]
        for check in checks.itertuples()
    ]
    header = ["Cause", "Hits predicted", "By guessing the largest cluster", "Score", "Explains the clusters"]
    caption = "How well each other cause alone predicts a hit's cluster. A score of 0 is chance, and 1 is perfect."
    yield Table(caption, header, rows, marked={(row, 4) for row, cells in enumerate(rows) if cells[4] == "yes"})
