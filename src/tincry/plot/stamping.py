"""Draws a page's ticks with one tick an axis, moved along it like a stamp. The picture is the same.

Matplotlib builds five artists for every tick, and measures each label once more than it needs to. That is a quarter
of the time that a figure takes.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase

from tincry.plot.layout import Page
from tincry.plot.margins import ticks_in_view


class _Stamp(Artist):
    def __init__(self, axis: Axis) -> None:
        super().__init__()
        self._axis = axis
        self.set_zorder(axis.get_zorder())

    def draw(self, renderer: RendererBase) -> None:
        tick, (values, labels, _) = self._axis.majorTicks[0], ticks_in_view(self._axis)
        renderer.open_group("matplotlib.axis")
        for value, label in zip(values, labels, strict=True):
            tick.update_position(value)
            tick.label1.set_text(label)
            tick.label2.set_text(label)
            tick.draw(renderer)
        self._axis.label.draw(renderer)
        renderer.close_group("matplotlib.axis")


@contextmanager
def stamped_ticks(page: Page) -> Iterator[None]:
    """For a page that has been arranged, whose axes' labels therefore have their places."""
    with ExitStack() as undo:
        for axes in (each for each in page.axes if each.name == "rectilinear" and each.axison):
            for axis in filter(_is_plain, (axes.xaxis, axes.yaxis)):
                undo.callback(axes.add_artist(_Stamp(axis)).remove)
                undo.callback(axis.set_visible, True)
                axis.set_visible(False)
        yield


def _is_plain(axis: Axis) -> bool:
    """Without minor ticks, and without a factor or an offset at its end."""
    (formatter := axis.get_major_formatter()).set_locs(axis.get_majorticklocs())
    return axis.get_visible() and not len(axis.get_minor_locator()()) and not formatter.get_offset()
