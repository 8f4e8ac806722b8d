"""A panel that shows a specimen: its outline and its sensors, and events or a field over it."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.colors import LogNorm, Normalize
from matplotlib.patches import Polygon
from matplotlib.path import Path

from tincry.core.columns import XYZ
from tincry.core.quantities import quantity
from tincry.core.words import listed
from tincry.plot import drawing
from tincry.plot.drawing import Canvas
from tincry.plot.mapping.sheets import MM, Sheet, sheets_of
from tincry.plot.style import GREY, INK, WIDTH_IN, colour, font_scale
from tincry.series.places import Places

# Past so many events, circles would hide each other.
MOST_CIRCLES, _FIRM_CIRCLES = 300, 25
_BINS, _CIRCLE = 40, np.linspace(0, 2 * np.pi, 33)
# A wall that is longer than so many times its girth is drawn shortened.
_MOST_SLENDER = 5
# Two maps that are wider than so many times their height do not stand well side by side.
_WIDE = 1.4
# The greatest, in inches, by the number of maps in a row.
_HEIGHTS = {1: 2.8, 2: 2.5, 3: 1.7}
# With more sensors than this, their numbers would hide the events.
_MOST_NUMBERED = 32


class Map:
    """Along a line, events stand as high as they are loud."""

    def __init__(self, places: Places, sheet: Sheet, shown: np.ndarray) -> None:
        self.places, self.view, self.sheet = places, places.view, sheet
        self.is_line = not places.surface and len(places.axes) == 1
        corners = np.vstack([sheet.project(shown), *sheet.borders])
        self.low, self.high = corners.min(axis=0), corners.max(axis=0)
        self.sides_mm = (self.high - self.low) * sheet.mm_per_unit

    @classmethod
    def all_of(cls, places: Places, more: np.ndarray | None = None) -> list["Map"]:
        """They hold the sensors and the events, or `more` points in place of the events."""
        shown = np.vstack([places.sensors[XYZ].to_numpy(float), places.xyz(places.rows) if more is None else more])
        return [cls(places, sheet, shown) for sheet in sheets_of(places, shown)]

    @property
    def is_wide(self) -> bool:
        return self.is_line or bool(self.sides_mm[0] > _WIDE * self.sides_mm[1])

    def height(self, figure: Canvas, across: int, most: float) -> float:
        """In inches, for one of so many panels in a row."""
        if self.is_line:
            return min(1.6, most)
        page = WIDTH_IN if isinstance(figure, Axes) else figure.get_figwidth() / font_scale()
        width = page / (across if page > 5 else 1) - 1
        return float(np.clip(width * self.sides_mm[1] / max(self.sides_mm[0], 1e-9), 1.2, most))

    @cached_property
    def _upright(self) -> str:
        return "amplitude_db" if len(self.view.known(self.places.rows, "amplitude_db")) else "time_s"

    def at(self, rows: np.ndarray) -> np.ndarray:
        points = self.sheet.project(self.places.xyz(rows))
        if self.is_line:
            points[:, 1] = self.places.of_events(self._upright, "max", rows)
        return points

    def draw_events(self, axes: Axes, rows: np.ndarray, groups: np.ndarray | None = None) -> None:
        """Coloured by `groups`, or else by cluster."""
        x, y = self.at(rows).T
        drawing.scatter(axes, x, y, self.view.cluster[rows] if groups is None else groups)

    def draw_errors(self, axes: Axes, rows: np.ndarray) -> None:
        """A circle of `error_m` round each event, or along a line a bar."""
        xyz, (first, second) = self.places.xyz(rows), self.sheet.directions(self.places.xyz(rows))
        steps = first[:, None] * np.cos(_CIRCLE)[:, None] + second[:, None] * np.sin(_CIRCLE)[:, None]
        errors = np.nan_to_num(self.view.column("error_m")[rows])[:, None, None]
        circles = self.sheet.project((xyz[:, None] + errors * steps).reshape(-1, 3)).reshape(-1, len(_CIRCLE), 2)
        if self.is_line:
            circles[..., 1] = self.at(rows)[:, 1:]
        # Where one crosses a seam or a rim, it goes on elsewhere on the sheet.
        lengths = np.linalg.norm(np.diff(circles, axis=1) * self.sheet.mm_per_unit, axis=2)
        is_whole = lengths <= errors[:, 0] * MM.per_si
        pens = np.where(np.pad(is_whole, ((0, 0), (1, 0))), Path.LINETO, Path.MOVETO)
        tints = [colour(each) for each in self.view.cluster[rows]]
        # Many circles are pale, so that they do not hide the events.
        alpha = float(np.clip(_FIRM_CIRCLES / max(len(rows), 1), 0.15, 1))
        look = {"edgecolors": tints, "facecolors": "none", "lw": 0.4, "alpha": alpha, "zorder": 1.8}
        axes.add_collection(PathCollection(list(map(Path, circles, pens)), **look), autolim=False)

    def draw_density(self, axes: Axes, rows: np.ndarray) -> QuadMesh | None:
        """Events in square cells. Along a line they are bars, which need no colours."""
        x, y = self.at(rows).T
        across, up = self.edges(_BINS)
        if self.is_line:
            axes.stairs(*np.histogram(x, across), fill=True, color=GREY)
            axes.set_ylabel("Events")
            drawing.whole_numbers(axes.yaxis)
            return None
        counts = np.histogram2d(x, y, (across, up))[0]
        # A shorter scale would have ticks at half an event.
        scale = Normalize(0, max(counts.max(), 4))
        return axes.pcolormesh(
            across, up, np.ma.masked_equal(counts.T, 0), cmap="viridis_r", norm=scale, rasterized=True
        )

    def edges(self, count: int) -> list[np.ndarray]:
        """Of cells that look square, so many along the longer side."""
        steps = max(self.sides_mm.max(), 1e-6) / count / self.sheet.mm_per_unit
        if self._is_shortened:
            steps[1] = (self.high - self.low)[1] * _MOST_SLENDER / count
        cells = np.maximum(np.round((self.high - self.low) / steps), 1).astype(int)
        ends = zip(self.low - 1e-6 * steps, np.maximum(self.high, self.low + steps) + 1e-6 * steps, cells, strict=True)
        return [np.linspace(low, high, number + 1) for low, high, number in ends]

    def border(self) -> Path:
        return Path.make_compound_path(*(Polygon(each).get_path() for each in self.sheet.borders))

    @property
    def _is_shortened(self) -> bool:
        return bool(self.places.surface and self.sides_mm[0] > _MOST_SLENDER * self.sides_mm[1])

    def finish(self, axes: Axes, is_small: bool = False) -> None:
        """The outline, the sensors and the axes, once all else is drawn."""
        for ring in self.sheet.borders:
            axes.add_patch(Polygon(ring, fill=False, ec=INK, lw=0.7, zorder=1.6))
        for ring in self.sheet.holes:
            axes.add_patch(Polygon(ring, fc="white", ec=INK, lw=0.7, zorder=1.6))
        self._draw_sensors(axes, is_small or len(self.places.sensors) > _MOST_NUMBERED)
        self.sheet.label(axes)
        axes.update_datalim([self.low, self.high], updatey=not self.is_line)
        if self.is_line:
            if not axes.get_ylabel():
                is_loudness = self._upright == "amplitude_db"
                axes.set_ylabel(f"Amplitude ({self.view.amplitude_unit})" if is_loudness else quantity("time_s").label)
            axes.set_xmargin(0.04)
        else:
            axes.use_sticky_edges = False
            axes.margins(0.06)
            if not self._is_shortened:
                axes.set_aspect(self.sheet.mm_per_unit[1] / self.sheet.mm_per_unit[0], adjustable="datalim")
        axes.autoscale_view()

    def _draw_sensors(self, axes: Axes, as_dots: bool) -> None:
        sensors = self.places.sensors
        x, y = self.sheet.project(sensors[XYZ].to_numpy(float)).round(3).T
        # Along a line they stand on the axis, whatever its scale.
        frame = axes.get_xaxis_transform() if self.is_line else axes.transData
        # In a body, sensors that stand behind one another share a square.
        for place, own in sensors.groupby([x, y]):
            tint = GREY if own["guard"].all() else INK
            if as_dots:
                axes.plot(*place, "s", color=tint, ms=3.5, mew=0, transform=frame, clip_on=False, zorder=5)
                continue
            square = {"boxstyle": "square,pad=0.25", "color": tint, "lw": 0, "alpha": 0.8}
            look = {"color": "white", "size": "small", "ha": "center", "zorder": 5}
            look["va"] = "bottom" if self.is_line else "center"
            axes.annotate(",".join(map(str, own["channel"])), place, xycoords=frame, bbox=square, **look)


def shade_scale(low: float, high: float) -> Normalize:
    """Logarithmic only over a range that is wide enough for its ticks."""
    return LogNorm(low, high) if high > 10 * low else Normalize(low, max(high, 1.5 * low))


def map_rows(
    figure: Canvas, maps: Sequence[Map], rows: int = 1, legend: Mapping[int, str] | None = None
) -> list[list[Axes]]:
    """So many rows of panels, each with all views of one layout."""
    height = max(each.height(figure, len(maps), _HEIGHTS[len(maps)]) for each in maps)
    grid = drawing.panels(figure, [height] * rows, len(maps), gap=0.5, legend=legend)
    if (places := maps[0].places).layout is not None:
        drawing.title(grid[0][0], listed(places.sources))
    return grid


def map_gallery(figure: Canvas, maps: Sequence[tuple[str, Map]], legend: Mapping[int, str] | None = None) -> list[Axes]:
    """A panel for each map, under its title. The three views of a volume fill a row."""
    is_wide = all(each.is_wide for _, each in maps)
    has_views = len({id(each.sheet) for _, each in maps}) > len({id(each.places) for _, each in maps})
    across = min(len(maps), 2 if not has_views and (is_wide or len(maps) == 4) else 3)
    height = max(each.height(figure, across, _HEIGHTS[1 if across == 1 else 3]) for _, each in maps)
    panels = drawing.gallery(figure, len(maps), across, height, legend)
    for (title, _), axes in zip(maps, panels, strict=True):
        drawing.title(axes, title)
    return panels
