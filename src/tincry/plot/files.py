"""A page as PDF, SVG, PNG or TIFF, and where such a file may be written."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from tincry.core.errors import InputError
from tincry.core.summary import Summary
from tincry.plot.layout import Page
from tincry.plot.png import as_png
from tincry.plot.stamping import stamped_ticks
from tincry.plot.style import DPI
from tincry.store.folder import stored_summary

# Without dates, the same figure gives the same file.
_VECTORS = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}
_SUFFIXES = {*_VECTORS, ".png", ".tif", ".tiff"}
_MOST_PIXELS = 100e6


def encoded(page: Page, suffix: str, dpi: float) -> bytes:
    """Call it in the style that the page was drawn in. In PDF and SVG, `dpi` is that of images and of many points."""
    size = page.get_size_inches()
    if (pixels := np.rint(size * dpi)).prod() > _MOST_PIXELS:
        raise InputError(
            f"At {dpi:g} dpi this figure would have {pixels[0]:,.0f} × {pixels[1]:,.0f} pixels. "
            "Choose a lower dpi or a smaller size."
        )
    with stamped_ticks(page):
        if suffix in _VECTORS:
            return _vectors(page, suffix, dpi)
        # Matplotlib would round down to whole pixels.
        page.set_size_inches((pixels + 0.01) / dpi)
        image = _image(page, dpi)
        page.set_size_inches(size)
    if suffix == ".png":
        return as_png(image, dpi)
    # Journals refuse a channel of transparency.
    image.convert("RGB").save(file := io.BytesIO(), "tiff", dpi=(dpi, dpi), compression="tiff_lzw")
    return file.getvalue()


def write_png_and_pdf(page: Page, stem: Path) -> None:
    """For a report. Call it in the style that the page was drawn in."""
    with stamped_ticks(page):
        stem.with_suffix(".png").write_bytes(as_png(_image(page, DPI), DPI))
        stem.with_suffix(".pdf").write_bytes(_vectors(page, ".pdf", DPI))


def _vectors(page: Page, suffix: str, dpi: float) -> bytes:
    page.savefig(file := io.BytesIO(), format=suffix[1:], dpi=dpi, metadata=_VECTORS[suffix])
    return file.getvalue()


def _image(page: Page, dpi: float) -> Image.Image:
    page.set_dpi(dpi)
    (canvas := FigureCanvasAgg(page)).draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba()))


def check_target(path: Path, summary: Summary, is_turnable: bool = False) -> None:
    """Refuse what is no figure's file, an input of the run, and a file that tincry wrote as part of any run."""
    with _writing(path):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file, such as {path / 'figure.pdf'}.")
    if path.suffix.lower() not in _SUFFIXES and not is_turnable:
        raise InputError(f"The name {path.name!r} must end in .pdf, .svg, .png or .tif, which chooses the format.")
    if not path.exists():
        return
    inputs = [Path(file["path"]) for source in summary.get("sources", []) for file in source["files"]]
    if any(each.exists() and path.samefile(each) for each in inputs):
        raise InputError(f"{path} is an input of this run. Choose another name.")
    for folder in path.resolve().parents[:2]:
        own = [folder / name for name in (stored_summary(folder) or {}).get("files", [])]
        if any(each.exists() and path.samefile(each) for each in own):
            raise InputError(f"{path} belongs to the run {folder.name}. Choose another name.")


def write(path: Path, content: bytes) -> None:
    with _writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Close any program that has it open, or choose "
            "another name."
        ) from None
