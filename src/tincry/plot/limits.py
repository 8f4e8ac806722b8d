"""The user's limits, for the axes of any figure. An axis is known by its label."""

import math
from collections.abc import Mapping, Sequence

from matplotlib.axis import Axis

from tincry.core.errors import InputError
from tincry.core.words import number
from tincry.plot import drawing
from tincry.plot.layout import Page

Limits = Mapping[str, Sequence[float | None]]
AxesByLabel = dict[str, list[Axis]]


def set_limits(page: Page, limits: Limits) -> AxesByLabel:
    """A key is `x`, `y`, or words of a label. An end that is None stays as it is."""
    by_label = _axes_by_label(page)
    for name, ends in limits.items():
        if len(ends) != 2 or not all(end is None or math.isfinite(end) for end in ends):
            raise InputError(f"The limits of {name} must be two numbers, the lower and the upper.")
        low, high = ends
        label = _label_for(name, by_label)
        _check(label, by_label[label], -math.inf if low is None else low, math.inf if high is None else high)
        for axis in by_label[label]:
            _set(axis, low, high)
    return by_label


def ranges(by_label: AxesByLabel) -> dict[str, tuple[float, float]]:
    """What the axes of each label show between them."""
    ends = {
        label: [float(end) for axis in axes for end in axis.get_view_interval()] for label, axes in by_label.items()
    }
    return {label: (min(own), max(own)) for label, own in ends.items()}


def _axes_by_label(page: Page) -> AxesByLabel:
    """A panel without a label of its own is read by that of the next below it."""
    found: AxesByLabel = {}
    for column in zip(*page.grid.rows, strict=True):
        below = ""
        for panel in (each for each in column[::-1] if each in page.axes and each.axison):
            below = panel.get_xlabel() or below
            found.setdefault(below, []).append(panel.xaxis)
            for axes in panel.get_shared_x_axes().get_siblings(panel):
                found.setdefault(axes.get_ylabel(), []).append(axes.yaxis)
    return {label: axes for label, axes in found.items() if label}


def _label_for(name: str, by_label: Mapping[str, list[Axis]]) -> str:
    word = name.strip().lower()
    labels = [label for label in by_label if word in (label.lower(), label.lower().partition(" (")[0])]
    if not labels and word in ("x", "y"):
        labels = [label for label, axes in by_label.items() if any(axis.axis_name == word for axis in axes)]
    elif not labels:
        labels = [label for label in by_label if word in label.lower()]
    if len(labels) == 1:
        return labels[0]
    if not by_label:
        raise InputError("This figure has no axis that takes limits.")
    cause = f"has several axes that {name!r} may mean" if labels else f"has no axis {name!r}"
    raise InputError(f"This figure {cause}. Name one by a word of its label: {'; '.join(sorted(labels or by_label))}.")


def _check(label: str, axes: Sequence[Axis], low: float, high: float) -> None:
    if low >= high:
        raise InputError(f"The lower limit of {label} must be under the upper one.")
    if any(axis.get_scale() == "log" for axis in axes) and (high <= 0 or -math.inf < low <= 0):
        raise InputError(f"The axis {label} is logarithmic, so its limits must be above 0.")
    ends = [end for axis in axes for end in axis.get_data_interval() if math.isfinite(end)]
    if ends and (low >= max(ends) or high <= min(ends)) and not low <= min(ends) <= max(ends) <= high:
        raise InputError(
            f"These limits would show nothing: {label} runs from {number(min(ends))} to {number(max(ends))}. "
            "Give limits in the unit of the axis."
        )


def _set(axis: Axis, low: float | None, high: float | None) -> None:
    own_low, own_high = sorted(axis.get_view_interval())
    ends = own_low if low is None else low, own_high if high is None else high
    if ends[0] >= ends[1]:
        # This specimen's panel lies wholly beyond the one end that is given.
        return
    if axis.axes.get_aspect() != "auto":
        # A map keeps its true shape, which would else change the limits again.
        axis.axes.set_adjustable("box")
    axis.axes.set(**{f"{axis.axis_name}lim": ends[:: -1 if axis.get_inverted() else 1]})
    if axis.get_scale() == "log":
        drawing.log_scale(axis.axes, axis.axis_name)
