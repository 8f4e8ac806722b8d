"""The damage indices: through the test, severity against the historic index, and RA against frequency."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tincry.core.columns import CLOCK, floats
from tincry.core.quantities import quantity
from tincry.core.rows import at
from tincry.core.words import Unit, percent
from tincry.indices.standard import INDICES
from tincry.plot import drawing
from tincry.plot.abscissa import TIME, along, pairs_for
from tincry.plot.drawing import Canvas
from tincry.plot.public import ACROSS, in_pages, page_of, public, require
from tincry.plot.style import INK, colour, marker
from tincry.series.view import NO_CLUSTER, Clock, View

__all__ = ["indices", "intensity", "ra_frequency"]
STRENGTHS = {"signal_strength_vs": Unit("pVs", 1e12), "energy_aj": Unit("aJ", 1)}
_SHAPE = ("ra_value_s_per_v", "average_frequency_hz")


def index_clocks(view: View, *tables: str) -> list[Clock]:
    """Those that have one of these tables."""
    keys = [view.detail(name).reindex(columns=CLOCK).drop_duplicates() for name in tables]
    having = {key for each in keys for key in each.itertuples(index=False, name=None)}
    return [clock for clock in view.clocks if (clock.source, clock.section) in having]


def clocks_with_lines(view: View) -> list[Clock]:
    return index_clocks(view, *(name for name, index in INDICES.items() if index.lines))


def index_legend(view: View) -> dict[int, str]:
    return view.legend(set(view.detail("index_totals")["cluster"]) & set(view.supported))


@public
def indices(view: View, ax: Canvas, *, against: str = TIME, page: int = 0) -> None:
    """Against time (s): b and Ib with one standard error, the historic index, and the sentry function."""
    pages = in_pages(pairs_for(view, clocks_with_lines(view), against, ax), drawing.across(ax))
    courses = [along(view, *pair) for pair in page_of(pages, page, "indices through the test")]
    clocks = [each.clock for each in courses]
    lines = [
        (name, *line)
        for name, index in INDICES.items()
        for line in index.lines
        if any(len(view.detail(name, clock)) for clock in clocks)
    ]
    grid = drawing.panels(ax, [0.9] * len(lines), len(clocks), legend=index_legend(view))
    for course, clock, column in zip(courses, clocks, zip(*grid, strict=True), strict=True):
        used: list[Axes] = []
        for (name, value, label), axes in zip(lines, column, strict=True):
            for rows, look in lines_by_cluster(view, view.detail(name, clock)):
                x, y = course.at(floats(rows, "time_s" if clock.timed else "place")), floats(rows, value)
                axes.plot(x, y, markevery=[-1], ms=3, mew=0, **look)
                if (error := f"{value.removesuffix('_value')}_error") in rows:
                    axes.fill_between(x, y - rows[error], y + rows[error], color=look["color"], alpha=0.12, lw=0)
                if "ceiling" in rows and look["color"] == INK:
                    # A ceiling far above the index would flatten it.
                    axes.plot(x, rows["ceiling"].where(rows["ceiling"] <= 2 * np.nanmax(y)), color=INK, ls=":", lw=0.7)
            axes.set_ylabel(label)
            used.append(axes) if axes.lines else drawing.drop(axes)
        drawing.stack(used, course.label)
        drawing.clock_title(view, used[0], clock)


def intensity_pages(view: View) -> list[Sequence[Clock]]:
    """The recordings whose historic index, for all events, stays below its ceiling."""
    totals = view.detail("index_totals").reindex(columns=[*CLOCK, "cluster", "historic"]).dropna()
    below = set(totals.loc[totals["cluster"] == NO_CLUSTER, CLOCK].itertuples(index=False, name=None))
    clocks = [each for each in index_clocks(view, "intensity") if (each.source, each.section) in below]
    return in_pages(clocks, 2 * ACROSS)


@public
def intensity(view: View, ax: Canvas, *, page: int = 0) -> None:
    """Severity (pVs or aJ) against the highest historic index so far."""
    clocks = page_of(intensity_pages(view), page, "intensity")
    for clock, axes in zip(clocks, drawing.gallery(ax, len(clocks), ACROSS, 1.5, index_legend(view)), strict=True):
        table = view.detail("intensity", clock)
        table = table[table["cluster"].isin(view.detail("index_totals", clock).dropna(subset="historic")["cluster"])]
        unit = STRENGTHS[table["strength"].iloc[0]]
        for rows, look in lines_by_cluster(view, table):
            axes.plot(rows["historic"].cummax(), rows["severity"] * unit.per_si, markevery=[-1], ms=4, mew=0, **look)
        axes.set(xlabel="Highest historic index so far", ylabel=f"Severity ({unit.name})")
        for which in "xy":
            drawing.log_scale(axes, which)
        drawing.title(axes, clock.name)


def shaped_rows(view: View) -> np.ndarray:
    """A blip that just touched the threshold has no real frequency."""
    rows = view.known(view.counted_of(view.rows), *_SHAPE)
    return at(rows, ~(view.values("counts", rows) < 3))


@public
def ra_frequency(view: View, ax: Canvas) -> None:
    """Average frequency (kHz) against RA (ms/V), with the line between tension and shear if one was set."""
    require(len(rows := shaped_rows(view)), "RA values")
    settings = view.summary.get("indices", {})
    [[axes]] = drawing.panels(ax, [2.2], legend=view.legend(view.clusters_among(rows)))
    ra, frequency = (drawing.to_scatter(view, name, rows, quantity(name).unit) for name in _SHAPE)
    # A few extreme hits would squeeze the rest into a corner.
    right, top = (1.3 * np.quantile(each, 0.97) or 1 for each in (ra, frequency))
    drawing.scatter(axes, ra, frequency, view.cluster[rows])
    if settings.get("crack_slope"):
        axes.axline((0, settings["crack_intercept_khz"]), slope=settings["crack_slope"], color=INK, ls="--", lw=0.8)
    note = axes.text(1, 1, "", ha="right", va="top", size="small", transform=axes.transAxes)

    def count_beyond(_: Axes) -> None:
        """Also when the user sets limits."""
        (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
        beyond = np.mean((ra < left) | (ra > right) | (frequency < bottom) | (frequency > top))
        note.set_text(f"{percent(beyond)} lie beyond the axes" if beyond else "")

    axes.set(xlabel=quantity(_SHAPE[0]).label, ylabel=quantity(_SHAPE[1]).label, xlim=(-right / 100, right))
    for change in ("xlim_changed", "ylim_changed"):
        axes.callbacks.connect(change, count_beyond)
    axes.set_ylim(0, top)


def lines_by_cluster(view: View, table: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, dict[str, object]]]:
    """Each line's rows and look. An arbitrary split gets no lines of its own."""
    for cluster in [NO_CLUSTER, *view.supported] if len(table) else ():
        look: dict[str, object] = {"color": colour(cluster), "lw": 0.8} if cluster else {"color": INK, "zorder": 3}
        if len(rows := table[table["cluster"] == cluster]):
            yield rows, look | {"marker": marker(cluster)}
