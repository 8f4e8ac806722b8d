"""Fits a panel's ticks and labels to its size, and says how much room they take beside it. Lengths are in inches."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, MaxNLocator
from matplotlib.transforms import ScaledTranslation

from tincry.plot import lettering
from tincry.plot.style import font_scale

# At the usual font size: a tick with the space after it, the space before a label, and a colour bar with its gap.
_TICK, _PAD, BAR_GAP, BAR = 0.08, 0.04, 0.08, 0.1
_LOWEST, _LONGEST_UPRIGHT = 0.5, 1.3
_NAMES_SHARE_OF_PAGE = 0.4
_NUMBER = re.compile(r"[−\d.,]*")


class Below(NamedTuple):
    """The depth of the tick labels, and that with the axis's label."""

    ticks: float
    total: float


def _size() -> float:
    return lettering.points("xtick.labelsize")


def ticks_in_view(axis: Axis) -> tuple[np.ndarray, list[str], np.ndarray]:
    """Their values, labels and places from 0 to 1. It makes no tick objects, which are slow."""
    values = np.asarray(axis.get_majorticklocs(), float)
    labels, scaled = axis.get_major_formatter().format_ticks(values.tolist()), axis.get_transform().transform
    low, high = scaled(axis.get_view_interval())
    places = (scaled(values) - low) / (high - low)
    kept = np.flatnonzero(np.abs(places - 0.5) < 0.5 + 1e-10)
    return values[kept], [labels[each] for each in kept], places[kept]


def _ticks(axis: Axis) -> tuple[np.ndarray, list[str], np.ndarray]:
    """Those of them that show a label."""
    shown = axis.majorTicks[0]
    if not (axis.axes.axison and axis.get_visible() and (shown.label1.get_visible() or shown.label2.get_visible())):
        return np.empty(0), [], np.empty(0)
    values, labels, places = ticks_in_view(axis)
    kept = np.flatnonzero([bool(each) for each in labels])
    return values[kept], [labels[each] for each in kept], places[kept]


def _has_names(axis: Axis) -> bool:
    is_fixed = isinstance(axis.get_major_locator(), FixedLocator)
    return is_fixed and not all(_NUMBER.fullmatch(label) for label in _ticks(axis)[1])


def _choose_ticks(axis: Axis, length: float) -> None:
    if isinstance(locator := axis.get_major_locator(), MaxNLocator):
        per_inch, fewest, most = (2.4, 5, 8) if axis is axis.axes.xaxis else (5, 2, 6)
        locator.set_params(nbins=int(np.clip(length / font_scale() * per_inch, fewest, most)))


def _thin_out(axis: Axis, length: float, is_along: bool) -> list[str]:
    """Keep every second or third label where all would touch. `is_along`: whether they read along the axis."""
    (values, labels, places), size = _ticks(axis), _size()
    extents = np.array(
        [lettering.width([f"{each} "], size) if is_along else 0.95 * lettering.height([each], size) for each in labels]
    )
    for step in range(1, len(labels) + 1):
        kept = extents[::step]
        if (np.abs(np.diff(places[::step])) * length >= (kept[1:] + kept[:-1]) / 2).all():
            if step > 1:
                axis.set_ticks(values[::step], labels[::step])
            return labels[::step]
    return labels


def wrap_row_names(axes: Axes, page_width: float) -> float:
    """Keep the names of a panel's rows to their share of the page, and give the height that they then need."""
    if not _has_names(axes.yaxis):
        return 0
    values, names, _ = _ticks(axes.yaxis)
    names = [lettering.fitted(name, _NAMES_SHARE_OF_PAGE * page_width, _size()) for name in names]
    axes.set_yticks(values, names)
    return len(names) * lettering.height(names, _size())


def least_height(axes: Axes) -> float:
    """For a few ticks, the longest word of its label, and all names of its rows."""
    words = lettering.width(axes.get_ylabel().split(), lettering.points("axes.labelsize"))
    names = _ticks(axes.yaxis)[1] if _has_names(axes.yaxis) else []
    return max(_LOWEST * font_scale(), words, (len(names) + 1) * lettering.height(names, _size()))


def fit_beside(column: Mapping[Axes, float], rough_width: float, bars: Mapping[Axes, Axes]) -> tuple[float, float]:
    """The room to the left and right of a column of panels, which are given with their heights."""
    left, right = {axes.yaxis: height for axes, height in column.items()}, dict[Axis, float]()
    overhang = 0.0
    for axes, height in column.items():
        others = axes.get_shared_x_axes().get_siblings(axes) + ([bars[axes]] if axes in bars else [])
        right |= {each.yaxis: height for each in others if each.yaxis.get_label_position() == "right"}
        _choose_ticks(axes.xaxis, rough_width)
        if not _has_names(axes.xaxis):
            overhang = max(overhang, lettering.width(_ticks(axes.xaxis)[1][-1:], _size()) / 2)
    bar = (BAR_GAP + BAR) * font_scale() * any(axes in bars for axes in column)
    return max(_fit_upright(left), overhang), max(bar + _fit_upright(right), overhang)


def _fit_upright(heights: Mapping[Axis, float]) -> float:
    """The room that vertical axes take, with their labels in one line down the page."""
    size, ticks, labelled, labels = lettering.points("axes.labelsize"), 0.0, 0.0, {}
    for axis, height in heights.items():
        _choose_ticks(axis, height)
        own = lettering.width(_thin_out(axis, height, is_along=False), _size()) + _TICK * font_scale()
        ticks = max(ticks, own)
        if axis.axes.axison and (label := axis.get_label_text()):
            labels[axis] = lettering.fitted(label, height + 2 * _PAD * font_scale(), size, most_lines=4)
            labelled = max(labelled, own)
    for axis, label in labels.items():
        axis.set_label_text(label)
        place_label(axis, labelled)
    return max(ticks, labelled + _PAD * font_scale() + lettering.height(labels.values(), size))


def fit_below(row: Sequence[Axes], width: float) -> Below:
    size, ticks, label = lettering.points("axes.labelsize"), 0.0, 0.0
    for axes in (each for each in row if each.axison):
        is_upright = _has_names(axes.xaxis) and _turn_names(axes, width)
        if labels := _thin_out(axes.xaxis, width, is_along=not is_upright):
            ticks = max(ticks, (lettering.width if is_upright else lettering.height)(labels, _size()))
        axes.set_xlabel(lettering.fitted(axes.get_xlabel(), width + 2 * _PAD * font_scale(), size))
        label = max(label, lettering.height([axes.get_xlabel()], size))
    ticks += _TICK * font_scale() * bool(ticks)
    return Below(ticks, ticks + (label + _PAD * font_scale()) * bool(label))


def _turn_names(axes: Axes, width: float) -> bool:
    """Wrap the names under a panel, or stand them upright if that is not enough. Says whether they are upright."""
    (values, names, places), size = _ticks(axes.xaxis), _size()
    room = width * np.abs(np.diff(places)).min(initial=1) - lettering.width([" "], size)
    level = [lettering.wrapped(name, room, size) for name in names]
    if lettering.width(level, size) <= room:
        axes.set_xticks(values, level, rotation=0, ha="center")
        return False
    lines = max(1, int(room / lettering.height(["x"], size)))
    names = [lettering.fitted(name, _LONGEST_UPRIGHT * font_scale(), size, lines) for name in names]
    axes.set_xticks(values, names, rotation=90, ha="center", rotation_mode="default")
    return True


def place_label(axis: Axis, beyond: float) -> None:
    """So far outside its panel. Left to itself, Matplotlib would measure every tick label again at each drawing."""
    side = axis.get_label_position()
    anchor = {"left": (0, 0.5), "right": (1, 0.5), "bottom": (0.5, 0), "top": (0.5, 1)}[side]
    shift = (2 * np.array(anchor) - 1) * (beyond + _PAD * font_scale())
    axis.set_label_coords(*anchor, axis.axes.transAxes + ScaledTranslation(*shift, axis.figure.dpi_scale_trans))
