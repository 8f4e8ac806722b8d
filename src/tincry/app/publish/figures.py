"""The figures of a run: listed, previewed, and saved in the study with the command that repeats each."""

import base64
import inspect
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from starlette.responses import FileResponse

from tincry import plot
from tincry.app.desk import Desk
from tincry.app.questions import AboutRun, AboutStudy
from tincry.app.records import command_line
from tincry.core.columns import FROM_CLUSTER
from tincry.core.errors import InputError
from tincry.core.parts import stamp_of
from tincry.core.settings import Settings
from tincry.plot import catalogue
from tincry.plot.export import dashed, options_of
from tincry.plot.fonts import font_names
from tincry.plot.style import DRAWING
from tincry.series.overview import viewed
from tincry.series.view import View
from tincry.store.labels import Labels, labels_path
from tincry.store.names import with_explorer_names

_FOLDER, _COMMAND = "figures", ".command.txt"
_PREVIEW_PIXELS, _MM_PER_INCH = 1400, 25.4
_FLAGS = {"width_mm": "width", "height_mm": "height"}


class Options(Settings):
    """Those of `plot.save`, which has their defaults."""

    against: str | None = None
    of: str | None = None
    by: str | None = None
    hit_id: int | None = None
    event_id: int | None = None
    specimens: tuple[str, ...] | None = None
    limits: dict[str, tuple[float | None, float | None]] | None = None
    page: int | Literal["all"] | None = None
    width_mm: float | None = None
    height_mm: float | None = None
    font: str | None = None
    font_size: float | None = None
    dpi: float | None = None

    @property
    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)


class Figure(AboutRun):
    figure: str
    options: Options = Options()


class Saving(Figure, AboutStudy):
    format: Literal["pdf", "svg", "png", "tif"]


class SavedFigure(AboutStudy):
    name: str


def _view(desk: Desk, folder: Path) -> View:
    """With the names that the clusters have now, as the command would find them."""
    run, naming = desk.run(folder), Labels(labels_path(folder)).step_ids(FROM_CLUSTER)
    key = folder, stamp_of(folder / "summary.json"), naming
    return desk.kept("figures", key, lambda: viewed(replace(run, summary=with_explorer_names(run, folder))))


def _defaults() -> dict[str, Any]:
    parameters = inspect.signature(plot.save).parameters
    return {name: parameters[name].default for name in ("width_mm", "font", "font_size", "dpi")}


def figures(desk: Desk, question: AboutRun) -> dict[str, object]:
    # What a figure's words say of an option in Python, its form says here.
    found = [
        each._asdict() | {"shows": re.sub(r" ?`.*", "", each.shows)}
        for each in catalogue.entries(_view(desk, question.run))
    ]
    return {"figures": found, "defaults": _defaults(), "fonts": font_names()}


def options(desk: Desk, question: Figure) -> dict[str, object]:
    view, name = _view(desk, question.run), question.figure
    if name not in plot.FIGURES:
        raise InputError(f"There is no figure {name!r}.")
    return {
        "figure": name,
        "takes": options_of(name),
        # As pairs, since a browser would sort the keys that look like numbers.
        "choices": {option: list(own.items()) for option, own in catalogue.choices(view, name).items()},
        "other_axes": list(catalogue.other_axes(view, name).items()),
    }


def preview(desk: Desk, question: Figure) -> dict[str, object]:
    """The file that would be saved, at the resolution of a screen."""
    given = _defaults() | question.options.given
    dpi = min(max(_PREVIEW_PIXELS * _MM_PER_INCH / max(given["width_mm"], given.get("height_mm", 0), 1), 50), 300)
    given["dpi"] = dpi
    with TemporaryDirectory() as folder:
        path = Path(folder, "preview.png")
        saved = plot.save(_view(desk, question.run), question.figure, path, **given)
        image = base64.b64encode(path.read_bytes()).decode()
    return {
        "figure": question.figure,
        "image": f"data:image/png;base64,{image}",
        "pixels_per_mm": dpi / _MM_PER_INCH,
        "pages": saved.pages,
        "notes": saved.notes,
        "limits": list(saved.limits.items()),
    }


def save(desk: Desk, question: Saving) -> list[str]:
    """The names of the files, one a page."""
    folder, view, given = desk.study(question.study).folder / _FOLDER, _view(desk, question.run), question.options.given
    # Held from here, so that two pages which save at once choose two names.
    with DRAWING:
        out = _free_path(folder, dashed(question.figure), question.format)
        paths = plot.save(view, question.figure, out, **given).paths
    command = command_line(["plot", question.run, dashed(question.figure), *_arguments(given), "--out", out])
    for path in paths:
        path.with_name(path.name + _COMMAND).write_text(f"{command}\n", "utf-8", "replace")
    return [path.name for path in paths]


def _free_path(folder: Path, name: str, ending: str) -> Path:
    """Free for its later pages too, which get -2, -3 and so on."""
    taken = {re.sub(r"-\d+$", "", each.stem.lower()) for each in folder.glob("*") if each.suffix.lower()[1:] == ending}
    stems = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return folder / f"{next(each for each in stems if each not in taken)}.{ending}"


def _arguments(given: dict[str, Any]) -> Iterator[str]:
    for option, value in given.items():
        if option == "specimens":
            yield from (word for each in value for word in ("--specimen", each))
        elif option == "limits":
            yield from (word for axis, ends in value.items() for word in ("--limits", f"{axis}={_span(ends)}"))
        else:
            yield f"--{dashed(_FLAGS.get(option, option))}"
            yield _text(value + 1 if option == "page" and value != "all" else value)


def _span(ends: tuple[float | None, float | None]) -> str:
    return ":".join("" if end is None else _text(end) for end in ends)


def _text(value: object) -> str:
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _saved_in(folder: Path) -> dict[str, Path]:
    """Newest first."""
    paths = (each.with_name(each.name.removesuffix(_COMMAND)) for each in folder.glob(f"*{_COMMAND}"))
    own = (each for each in paths if each.is_file() and not each.is_symlink())
    return {each.name: each for each in sorted(own, key=lambda each: -each.stat().st_mtime_ns)}


def saved(desk: Desk, question: AboutStudy) -> dict[str, object]:
    folder = desk.study(question.study).folder / _FOLDER
    files = [
        {"name": name, "command": (folder / (name + _COMMAND)).read_text("utf-8", "replace").strip()}
        for name in _saved_in(folder)
    ]
    return {"folder": folder, "files": files}


def saved_figure(desk: Desk, question: SavedFigure) -> FileResponse:
    if not (path := _saved_in(desk.study(question.study).folder / _FOLDER).get(question.name)):
        raise InputError(f"This study has no saved figure {question.name!r}.")
    return FileResponse(path, filename=path.name)
