"""Each hit's predicted class against time and against load, and the stages that prevail."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tincry.report import drawing
from tincry.report.blocks import Block, Plot, Table
from tincry.report.sections.activity import COLUMNS, busiest, draw_load, stack
from tincry.report.style import GREY, INK, colour
from tincry.report.timeline import Load, load_curve, loads, spans_of
from tincry.report.view import NO_CLUSTER, Clock, View
from tincry.report.words import MISSING, listed, number

_ROW_IN, _JITTER, _STRIP = 0.26, 0.28, 0.36
# Shorter names may be numbers, which look like a scale, and leave room to say what they are.
_SHORT_NAMES_IN = 0.3


def blocks(view: View) -> Iterator[Block]:
    if not view.classes and "prediction" not in view.summary:
        return
    clocks = [clock for clock in view.clocks if view.predicted[clock.rows].any()]
    shown = busiest(clocks)
    if len(clocks) > len(shown):
        yield f"The figures show the {len(shown)} busiest of {len(clocks):,} recordings or sections."
    for index, group in enumerate(drawing.in_groups(shown, COLUMNS)):
        yield Plot(drawing.numbered("predictions", index), _caption(view, group), partial(_against_time, view, group))
    pairs = [(clock, load) for clock in shown for load in loads(view, clock)[:1] if "prediction" in view.summary]
    loaded = [(clock, load) for clock, load in pairs if len(view.known(clock.rows, load.column))]
    for index, columns in enumerate(drawing.in_groups(loaded, COLUMNS)):
        caption = "The same hits against the load at their time, whether it was rising or falling."
        draw = partial(_against_load, view, columns)
        yield Plot(drawing.numbered("predictions-against-load", index), caption, draw)
    if len(view.detail("stages")):
        yield _span_table(view)


def _caption(view: View, clocks: Sequence[Clock]) -> str:
    against = listed(dict.fromkeys("time" if clock.timed else "hit order" for clock in clocks))
    held_out = "held-out " * ("prediction" not in view.summary)
    spans = pd.concat([spans_of(view, clock) for clock in clocks])
    notes = {
        "Colour is its label, so a point of another colour than its row is a mistake.": _labelled(view),
        "Black crosses are unfamiliar hits.": any((view.column("unfamiliar")[c.rows] == 1).any() for c in clocks),
        f"The bar is the {view.noun} that prevails.": len(spans),
        "It is split, and the panels shaded, in a transition, where two alternate.": spans["other"].notna().any(),
    }
    text = f"Each hit stands in the row of its {held_out}prediction, against {against}."
    text += "".join(f" {note}" for note, applies in notes.items() if applies)
    return text + drawing.sample_note(max(len(clock.rows) for clock in clocks))


def _labelled(view: View) -> bool:
    return bool(view.classes and view.evaluation and not view.is_scored_on_training_hits)


def _grid(view: View, figure: Figure, clocks: Sequence[Clock], above: list[float], bar: bool) -> list[list[Axes]]:
    """A column for each clock, whose last panel has a row for each class, under one for the `bar`."""
    names = ["Prevailing"] * bar + [view.name(key) for key in view.clusters]
    heights = [*above, min(4.0, max(0.9, _ROW_IN * len(names)))]
    legend = view.legend(view.clusters) if _labelled(view) else {}
    grid = drawing.panels(figure, heights, len(clocks), title_lines=2 * (len(view.clocks) > 1), legend=legend)
    drawing.name_rows(grid[-1][0], names, grid[-1][1:])
    if drawing.text_width(names) < _SHORT_NAMES_IN:
        grid[-1][0].set_ylabel("Predicted")
    columns = [list(column) for column in zip(*grid, strict=True)]
    for clock, column in zip(clocks, columns, strict=True):
        last = column[-1].get_position()
        for axes in column[:-1]:
            axes.set_position((last.x0, axes.get_position().y0, last.width, axes.get_position().height))
            axes.yaxis.set_label_coords(-0.45 / (last.width * figure.get_figwidth()), 0.5)
        if len(view.clocks) > 1:
            drawing.title(column[0], clock.name)
    return columns


def _against_time(view: View, clocks: Sequence[Clock], figure: Figure) -> None:
    # Columns stand too close for each to label a load axis.
    carried = loads(view, clocks[0])[:1] if len(clocks) == 1 else []
    bar = any(len(spans_of(view, clock)) for clock in clocks)
    for clock, column in zip(clocks, _grid(view, figure, clocks, [1.1] * len(carried), bar), strict=True):
        for load in carried:
            draw_load(view, clock, load, column[0])
        _points(view, clock, clock.when, int(bar), column[-1])
        _prevailing(view, spans_of(view, clock), column)
        stack(column, "Time (s)" if clock.timed else "Hit number")


def _against_load(view: View, pairs: Sequence[tuple[Clock, Load]], figure: Figure) -> None:
    columns = _grid(view, figure, [clock for clock, _ in pairs], [], False)
    for (clock, load), [axes] in zip(pairs, columns, strict=True):
        _points(view, clock, view.column(load.column)[clock.rows] * load.unit.per_si, 0, axes)
        axes.set_xlabel(load.label)


def _points(view: View, clock: Clock, x: np.ndarray, first_row: int, axes: Axes) -> None:
    kept = drawing.sample(view, clock.rows)
    kept = kept[view.predicted[clock.rows[kept]] != NO_CLUSTER]
    rows, x = clock.rows[kept], x[kept]
    y = first_row + np.searchsorted(view.clusters, view.predicted[rows])
    y = y + np.random.default_rng(0).uniform(-_JITTER, _JITTER, len(rows))
    keys = view.keys_of(view.run.hits["label"].iloc[rows]) if _labelled(view) else view.predicted[rows]
    strange = view.column("unfamiliar")[rows] == 1
    drawing.scatter(axes, x[~strange], y[~strange], keys[~strange])
    axes.plot(x[strange], y[strange], ls="", marker="x", color=INK, ms=2.5, mew=0.5)


def _prevailing(view: View, spans: pd.DataFrame, column: Sequence[Axes]) -> None:
    keys = view.keys_of(spans["label"])
    others = np.where(spans["other"].notna(), view.keys_of(spans["other"]), keys)
    starts, lengths = spans["start_s"].to_numpy(float), (spans["end_s"] - spans["start_s"]).to_numpy(float)
    if not len(spans):
        return
    for half, top in ((keys, -_STRIP), (others, 0)):
        tints = [colour(key) for key in half]
        column[-1].broken_barh(list(zip(starts, lengths, strict=True)), (top, _STRIP), facecolors=tints, lw=0, aa=False)
    transitions = np.column_stack([starts, lengths])[keys != others].tolist()
    for axes in column:
        across = axes.get_xaxis_transform()
        axes.broken_barh(transitions, (0, 1), transform=across, color=GREY, alpha=0.25, lw=0, zorder=0)


def _span_table(view: View) -> Table:
    several, rows, keys = len(view.clocks) > 1, [], []
    for clock in view.clocks:
        spans, carried = spans_of(view, clock), loads(view, clock)[:1]
        for span, key in zip(spans.itertuples(), view.keys_of(spans["label"]).tolist(), strict=True):
            name = span.label if pd.isna(span.other) else f"Transition: {span.label} and {span.other}"
            times = [span.start_s, span.end_s]
            at = [_load_between(view, clock, load, times) for load in carried] or [MISSING]
            rows.append([str(name), *[clock.name] * several, *(number(time, 4) for time in times), *at])
            keys.append(key if pd.isna(span.other) else NO_CLUSTER)
    header = ["Prevailing", *["Recording"] * several, "From (s)", "To (s)", "Load"]
    if all(row[-1] == MISSING for row in rows):
        header, rows = header[:-1], [row[:-1] for row in rows]
    caption = f"The {view.noun} that prevails in each span of time. In a transition, two alternate."
    return Table(caption, header, rows, text_columns=1 + several, clusters=keys)


def _load_between(view: View, clock: Clock, load: Load, times: list[float]) -> str:
    start, end = np.interp(times, *load_curve(view, clock, load.column, with_gaps=True))
    name = "" if load.column == "load_n" else f"{load.name} "
    return f"{name}{number(start * load.unit.per_si)} to {load.unit.show(end)}"
