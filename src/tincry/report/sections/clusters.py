"""Each clustering: how it was made, its clusters' medians, and its hits in feature space."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tincry.report import drawing
from tincry.report.blocks import Block, Plot, Table
from tincry.report.terms import method_name
from tincry.report.view import View, floats, is_arbitrary, median
from tincry.report.words import Unit, number, percent

# The plain features to draw beside the projection: the first pair that most hits have.
_PAIRS = (
    ("centroid_frequency_hz", "peak_frequency_hz"),
    ("average_frequency_hz", "rise_time_s"),
    ("duration_s", "amplitude_db"),
)


def blocks(view: View) -> Iterator[Block]:
    for index, clustering in enumerate(view.clusterings):
        rows = np.flatnonzero(np.isin(view.cluster, clustering["clusters"]) & view.counted)
        if is_arbitrary(clustering) and len(clustering["clusters"]) > 1:
            yield "The verdict is none: this split is arbitrary. It is shown for checking, not as a finding."
        yield _method(view, clustering)
        yield _medians(view, clustering, rows)
        sampled = rows[drawing.sample(view, rows)]
        scores = _projection(view, sampled)
        pair = next((pair for pair in _PAIRS if 2 * len(view.known(sampled, *pair)) > len(sampled)), None)
        if scores is not None or pair:
            parts = ["on the principal components of the features that were clustered"] * (scores is not None)
            parts += ["on two familiar features"] * bool(pair)
            caption = f"{_subject(view, clustering)}, {', and '.join(parts)}."
            draw = partial(_feature_space, view, clustering, sampled, scores, pair)
            yield Plot(drawing.numbered("clusters", index), caption + drawing.sample_note(len(rows)), draw)


def _subject(view: View, clustering: dict[str, Any]) -> str:
    which = "The hits" if view.is_one_population else f"The clusters by {clustering['basis']}"
    return which + view.before_the_break


def _method(view: View, clustering: dict[str, Any]) -> str:
    text = f"Method: {method_name(clustering['method'])}. Features: {clustering['features'].rstrip('.')}."
    if clustering is not view.clusterings[0]:
        text = f"Hits without a waveform have their own clusters, not comparable with those above. {text}"
    elif view.is_one_population:
        return text
    else:
        text += " Clusters are numbered by rising frequency."
    if clustering.get("applied"):
        text += " They come from the saved model; nothing was fitted to these hits."
    elif clustering["fitted"] < clustering["assigned"]:
        text += f" The fit used {clustering['fitted']:,} of their {clustering['assigned']:,} hits."
    if np.isfinite(silhouette := clustering.get("silhouette") or np.nan):
        text += f" The silhouette is {silhouette:.2f}, where 1 means well apart and 0 overlapping."
    if clustering is view.clusterings[0]:
        text += (
            " Signals also differ by sensor, distance and loudness, so calling a cluster a damage mechanism "
            "takes other evidence, such as microscopy or reference tests."
        )
    return text


def _features(view: View) -> dict[str, tuple[str, Unit]]:
    return {
        "amplitude_db": ("Amplitude", Unit(view.amplitude_unit, 1)),
        "rise_time_s": ("Rise time", view.duration_unit),
        "duration_s": ("Duration", view.duration_unit),
        "peak_frequency_hz": ("Peak frequency", view.frequency_unit),
        "centroid_frequency_hz": ("Centroid frequency", view.frequency_unit),
        "average_frequency_hz": ("Average frequency", view.frequency_unit),
    }


def _medians(view: View, clustering: dict[str, Any], rows: np.ndarray) -> Table:
    members = [view.members[cluster] for cluster in clustering["clusters"]]
    columns = {
        "Cluster": [view.short_name(cluster) for cluster in clustering["clusters"]],
        "Hits": [f"{len(own):,}" for own in members],
        "Share of hits": [percent(len(own) / max(1, len(rows))) for own in members],
    }
    if clustering.get("mixed"):
        columns["Between two"] = [f"{len(view.known(own, 'second_cluster')):,}" for own in members]
    energy = np.where(view.column("saturated") == 1, np.nan, view.column("energy_aj"))
    if view.is_one_population:
        del columns["Share of hits"]
    elif (total := np.nansum(energy[rows])) > 0:
        columns["Share of energy"] = [percent(np.nansum(energy[own]) / total) for own in members]
    for column, (name, unit) in _features(view).items():
        medians = np.array([median(view.column(column)[own]) for own in members])
        if not np.isnan(medians).all():
            columns[f"{name} ({unit.name})"] = [number(value * unit.per_si) for value in medians]
    caption = f"{_subject(view, clustering)}, with the median of each feature."
    if "Share of energy" in columns and (view.column("saturated")[rows] == 1).any():
        caption += " The energy of saturated hits is not known, and is left out."
    return Table(caption, list(columns), list(zip(*columns.values(), strict=True)), clusters=clustering["clusters"])


def _projection(view: View, rows: np.ndarray) -> np.ndarray | None:
    """The first two components of these hits, NaN for a hit without them."""
    table = view.detail("projection")
    if table.empty:
        return None
    hit_ids = view.run.hits["hit_id"].to_numpy()[rows]
    table = table[table["hit_id"].isin(hit_ids)].set_index("hit_id").reindex(pd.Index(hit_ids))
    scores = np.array([floats(table, "pc1"), np.nan_to_num(floats(table, "pc2"))])
    return None if np.isnan(scores[0]).all() else scores


def _feature_space(
    view: View,
    clustering: dict[str, Any],
    rows: np.ndarray,
    scores: np.ndarray | None,
    pair: tuple[str, str] | None,
    figure: Figure,
) -> None:
    [row] = drawing.panels(figure, [2.4], (scores is not None) + bool(pair), legend=view.legend(clustering["clusters"]))
    if scores is not None:
        drawing.scatter(row[0], scores[0], scores[1], view.cluster[rows])
        shares = [f" ({percent(share)} of variance)" for share in clustering.get("explained_variance", [])]
        first, second = [*shares, "", ""][:2]
        row[0].set(xlabel=f"Component 1{first}", ylabel=f"Component 2{second}")
    if pair:
        _feature_pair(view, rows, pair, row[-1])


def _feature_pair(view: View, rows: np.ndarray, pair: tuple[str, str], axes: Axes) -> None:
    features = _features(view)
    x, y = (view.column(column)[rows] * features[column][1].per_si for column in pair)
    drawing.scatter(axes, x, y, view.cluster[rows])
    for which, column, values in zip("xy", pair, (x, y), strict=True):
        name, unit = features[column]
        axes.set(**{f"{which}label": f"{name} ({unit.name})"})
        if column != "amplitude_db" and values[values > 0].size and np.nanmax(values) > 10 * median(values):
            drawing.log_scale(axes, which)
