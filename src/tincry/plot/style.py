"""The look that all figures share."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib as mpl
from matplotlib import font_manager, style

from tincry.series.view import NO_CLUSTER

# The text width of an A4 page, so that type prints at its stated size.
WIDTH_IN = 7.0
DPI = 220
FONT, FONT_SIZE = "DejaVu Sans", 8.0
INK = "#1f2933"
GREY = "#98a2ad"
# Okabe and Ito's colour-blind-safe palette, with wine and indigo in place of its faint yellow and its black.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#882255")
# As Matplotlib names them and as text. Seven against eight colours: no pair repeats in 56 clusters.
_MARKERS = (("o", "●"), ("s", "■"), ("^", "▲"), ("D", "◆"), ("v", "▼"), ("P", "✚"), ("X", "✖"))
# For file names in scripts that Matplotlib's own font lacks.
_FALLBACK_FONTS = ("Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS", "Noto Sans CJK JP")

_RC = {
    "text.color": INK,
    "text.parse_math": False,
    "text.hinting": "no_hinting",  # Text is then as wide at every dpi.
    "axes.edgecolor": "#616e7c",
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titleweight": "normal",  # Each further font adds a tenth of a second to a PDF.
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # A given height spares measuring every tick label.
    "axes.formatter.useoffset": False,
    "axes.xmargin": 0.02,
    "xtick.color": "#3e4c59",
    "ytick.color": "#3e4c59",
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.1,
    "legend.frameon": False,
    "agg.path.chunksize": 5000,  # A fatigue test's zigzag would else be too much for the renderer at a high dpi.
    "savefig.dpi": DPI,
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "svg.fonttype": "none",  # Text stays text.
    "svg.hashsalt": "tincry",  # The same figure gives the same file.
}
# In points, at the usual font size.
_SIZES = {
    "font.size": 8, "axes.titlesize": 8, "xtick.labelsize": 7, "ytick.labelsize": 7, "legend.fontsize": 7.5,
    "xtick.major.size": 2.5, "ytick.major.size": 2.5, "xtick.major.pad": 3, "ytick.major.pad": 3,
}  # fmt: skip
# Matplotlib's settings and its list of fonts are global, so one thread draws at a time.
DRAWING = threading.RLock()


def colour(cluster: int) -> str:
    return GREY if cluster == NO_CLUSTER else _COLOURS[(cluster - 1) % len(_COLOURS)]


def marker(cluster: int) -> str:
    return "o" if cluster == NO_CLUSTER else _MARKERS[(cluster - 1) % len(_MARKERS)][0]


def symbol(cluster: int) -> str:
    return _MARKERS[(cluster - 1) % len(_MARKERS)][1]


def font_scale() -> float:
    """How many times the usual size the current font is. Panels and margins grow with it."""
    return float(mpl.rcParams["font.size"]) / FONT_SIZE


@contextmanager
def house_style(width_in: float = WIDTH_IN, font: str = FONT, font_size: float = FONT_SIZE) -> Iterator[None]:
    """Our style, whatever the user's. It holds `DRAWING`."""
    installed = set(font_manager.get_font_names())
    fonts = list(dict.fromkeys([font, FONT, *(name for name in _FALLBACK_FONTS if name in installed)]))
    sizes = {name: size * font_size / FONT_SIZE for name, size in _SIZES.items()}
    with DRAWING, mpl.rc_context(), warnings.catch_warnings():
        style.use("default")
        mpl.rcParams.update(_RC | sizes | {"font.family": fonts, "figure.figsize": (width_in, width_in)})
        warnings.filterwarnings("ignore", r"Glyph \d+|Matplotlib currently does not support")
        yield
