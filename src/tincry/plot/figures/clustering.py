"""The clusters, and the evidence for them."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tincry.core.columns import floats, median, without_gaps
from tincry.core.quantities import Quantity, quantity
from tincry.core.rows import at
from tincry.core.words import Unit, percent
from tincry.plot import drawing
from tincry.plot.drawing import Canvas
from tincry.plot.public import needed, public, require
from tincry.plot.style import GREY, INK, colour
from tincry.series.view import NO_CLUSTER, View

__all__ = ["clusters", "coa_convergence", "evidence"]
# The plain features to draw beside the projection: the first pair that most hits have.
_PAIRS = (
    ("centroid_frequency_hz", "peak_frequency_hz"),
    ("average_frequency_hz", "rise_time_s"),
    ("duration_s", "amplitude_db"),
)


def familiar_feature(view: View, column: str) -> Quantity:
    units = {"db": Unit(view.amplitude_unit, 1), "s": view.duration_unit, "hz": view.frequency_unit}
    return Quantity(quantity(column).name, units[column.rpartition("_")[2]])


def cluster_points(view: View) -> tuple[np.ndarray, list[np.ndarray] | None, tuple[str, str] | None]:
    """The rows to draw, their first two components, and the two familiar features that most of them have."""
    rows = at(view.every_row, (view.cluster != NO_CLUSTER) & view.counted)
    pair = next((pair for pair in _PAIRS if 2 * len(view.known(rows, *pair)) > len(rows)), None)
    return rows, _projection(view, rows), pair


@public
def clusters(view: View, ax: Canvas) -> None:
    """The hits by cluster: on the principal components of their features, and on two familiar features."""
    rows, scores, pair = cluster_points(view)
    require(view.clustering and (scores is not None or pair), "clusters")
    [row] = drawing.panels(ax, [2.4], (scores is not None) + bool(pair), legend=view.legend(view.clusters))
    if scores is not None:
        drawing.scatter(row[0], scores[0], scores[1], view.cluster[rows])
        shares = [f" ({percent(share)} of variance)" for share in view.clustering.get("explained_variance", [])]
        first, second = [*shares, "", ""][:2]
        row[0].set(xlabel=f"Component 1{first}", ylabel=f"Component 2{second}")
    if pair:
        x, y = (drawing.to_scatter(view, column, rows, familiar_feature(view, column).unit) for column in pair)
        drawing.scatter(row[-1], x, y, view.cluster[rows])
        for which, column, values in zip("xy", pair, (x, y), strict=True):
            row[-1].set(**{f"{which}label": familiar_feature(view, column).label})
            if column != "amplitude_db" and (values > 0).any() and np.nanmax(values) > 10 * median(values):
                drawing.log_scale(row[-1], which)


def _projection(view: View, rows: np.ndarray) -> list[np.ndarray] | None:
    """The first two components of these hits, NaN for a hit without them."""
    table = view.detail("projection")
    if table.empty:
        return None
    points = table.reindex(columns=["pc1", "pc2"]).to_numpy()
    if not np.array_equal(table["hit_id"], view.run.hits["hit_id"]):
        # The last row takes those of hits that the run no longer has.
        known, points = points, np.full((len(view.cluster) + 1, 2), np.nan, points.dtype)
        points[view.rows_of(table)] = known
    scores = [at(points[:, 0], rows), without_gaps(at(points[:, 1], rows))]
    return None if np.isnan(scores[0]).all() else scores


def evidence_panels(view: View) -> tuple[bool, bool]:
    """Whether there are single populations to draw, and whether silhouettes."""
    has_null = len(view.detail("null_scores")) > 0 and view.clustering.get("split_score") is not None
    return has_null, not np.isnan(floats(view.detail("sample"), "silhouette")).all()


@public
def evidence(view: View, ax: Canvas) -> None:
    """The best split of the hits against those of single populations (in standard errors), and the silhouettes."""
    has_null, has_silhouettes = evidence_panels(view)
    require(has_null or has_silhouettes, "evidence for clusters")
    [row] = drawing.panels(
        ax, [1.7], has_null + has_silhouettes, legend=view.legend(view.clusters if has_silhouettes else [])
    )
    if has_null:
        _null(view.detail("null_scores")["score"].dropna().to_numpy(), view.clustering["split_score"], row[0])
    if has_silhouettes:
        _silhouettes(view.detail("sample"), row[-1])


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
    for cluster in sorted(sample["cluster"].unique()):
        values = np.sort(sample["silhouette"][sample["cluster"] == cluster].dropna().to_numpy(float))[::-1]
        axes.fill_between(start + np.arange(len(values)), values, color=colour(int(cluster)), lw=0, step="mid")
        start += len(values) + 0.01 * len(sample)
    axes.axhline(sample["silhouette"].mean(), color=INK, lw=0.7, ls="--")
    axes.set(xlabel="Hits, by cluster and silhouette", ylabel="Silhouette", xticks=[], ylim=(None, 1))


@public
def coa_convergence(view: View, ax: Canvas) -> None:
    """The best fitness that the search for a kernel had found after each iteration."""
    # A search that stopped early keeps its last fitness.
    curves = needed(view, "coa_convergence").pivot_table(index="iteration", columns="seed", values="fitness").ffill()
    [[axes]] = drawing.panels(ax, [1.5])
    axes.plot(curves.index, curves.to_numpy(), color=GREY, lw=0.6)
    axes.plot(curves.index, curves.mean(axis=1), color=INK, marker="o", ms=3, mew=0)
    axes.set(xlabel="Iteration", ylabel="Fitness")
    drawing.whole_numbers(axes.xaxis)
