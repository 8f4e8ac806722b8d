"""A report section's figures and tables, without the page."""

from matplotlib.figure import Figure

from tincry.report import style
from tincry.report.blocks import Plot, Table
from tincry.report.view import View


def tables(section, run):
    return [block for block in section.blocks(View(run)) if isinstance(block, Table)]


def drawn(section, run):
    """Each figure's panels by their vertical label."""
    figures = {}
    for block in section.blocks(View(run)):
        if isinstance(block, Plot):
            with style.house_style():
                block.draw(figure := Figure())
            figures[block.name] = {}
            for axes in figure.axes:
                figures[block.name].setdefault(axes.get_ylabel(), []).append(axes)
    return figures
