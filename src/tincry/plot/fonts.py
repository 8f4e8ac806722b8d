"""The font that a user names, and a quick one for reports and PDFs."""

from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from uuid import uuid4

import matplotlib as mpl
from matplotlib import font_manager

from tincry.core.errors import InputError
from tincry.core.words import listed
from tincry.plot.style import DRAWING, FONT

_USUAL_FONTS = ("Arial", "Helvetica", "Times New Roman", "Calibri", "Liberation Sans", "Liberation Serif", FONT)
_QUICK = "DejaVu Sans for tincry"
_QUICK_LETTERS = [*range(0x20, 0x100), *map(ord, "Σ−–…⁰⁴⁵⁶⁷⁸⁹⁻")]


def installed_font(name: str) -> str:
    """As the font itself spells its name."""
    fonts, manager = {each.lower(): each for each in sorted(font_manager.get_font_names())}, font_manager.fontManager
    if name.strip().lower() not in fonts:
        # Matplotlib lists the fonts once, and misses those that were installed since.
        for path in set(font_manager.findSystemFonts()) - {each.fname for each in manager.ttflist}:
            with DRAWING, suppress(OSError, RuntimeError):
                manager.addfont(path)
        fonts = {each.lower(): each for each in sorted(font_manager.get_font_names())}
    if name.strip().lower() not in fonts:
        usual = [each for each in _USUAL_FONTS if each.lower() in fonts]
        nearest = [fonts[each] for each in get_close_matches(name.lower(), fonts, n=1, cutoff=0.75)]
        advice = listed(dict.fromkeys([*nearest, *usual]), most=len(_USUAL_FONTS))
        raise InputError(f"The font {name!r} is not installed on this computer. Among those that are: {advice}.")
    return fonts[name.strip().lower()]


def font_names() -> tuple[list[str], list[str]]:
    """The installed fonts that journals ask for, and the others."""
    names = set(font_manager.get_font_names()) - {_QUICK}
    return [each for each in _USUAL_FONTS if each in names], sorted(names.difference(_USUAL_FONTS), key=str.lower)


@cache
def quick_font() -> str:
    """The usual font with only the letters of our labels; others still come from the whole one.

    Each PDF cuts its letters out of the font anew, which with the whole font takes as long as all the drawing:
    a PDF of one panel takes 0.19 s with it, and 0.05 s with this.
    """
    path = Path(mpl.get_cachedir(), f"tincry-font-1-{mpl.__version__}.ttf")
    with DRAWING, suppress(OSError):
        if not path.exists():
            _cut_down(Path(mpl.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"), draft := path.with_name(uuid4().hex))
            try:
                # Another process may be reading it.
                draft.replace(path)
            except PermissionError:
                draft.unlink()
                if not path.exists():
                    raise
        entry = font_manager.FontEntry(fname=str(path), name=_QUICK, weight=400, size="scalable")
        font_manager.fontManager.ttflist.append(entry)
        return _QUICK
    return FONT


def _cut_down(whole: Path, target: Path) -> None:
    from fontTools import subset

    options = subset.Options(legacy_kern=True, name_IDs=["*"], notdef_outline=True)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM"]
    with subset.load_font(whole, options) as font:
        cutter = subset.Subsetter(options)
        cutter.populate(unicodes=_QUICK_LETTERS)
        cutter.subset(font)
        font.save(target)
