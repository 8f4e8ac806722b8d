"""A report section's figures and tables, without the page."""

from tincry.plot import style
from tincry.report.blocks import Plot, Table
from tincry.report.sections import SECTIONS
from tincry.series.overview import viewed

_BY_NAME = {build.__name__: build for _, build in SECTIONS}
_BY_NAME |= {"indices": _BY_NAME["damage"], "location": _BY_NAME["places"], "comparison": _BY_NAME["candidates"]}


def blocks(section, run):
    return list(_BY_NAME[section](viewed(run)))


def tables(section, run):
    return [block for block in blocks(section, run) if isinstance(block, Table)]


def drawn(section, run):
    """Each figure's panels by their vertical label."""
    figures = {}
    for block in blocks(section, run):
        if isinstance(block, Plot):
            with style.house_style():
                figure = block.draw(viewed(run))
            figures[block.name] = {}
            for axes in figure.axes:
                figures[block.name].setdefault(axes.get_ylabel(), []).append(axes)
    return figures
