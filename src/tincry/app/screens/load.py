"""The tab Load: each recording's hits over its load, the offset between the clocks, and the scales of the inputs."""

from contextlib import suppress
from pathlib import Path
from time import monotonic

from pydantic import FiniteFloat

from tincry.app.desk import Desk
from tincry.app.questions import AboutStudy
from tincry.app.series.loads import Loads, Specimen, has_times
from tincry.app.series.pictures import dots_of, line_of
from tincry.app.series.sheet import edit_sheet
from tincry.core.columns import loading_column
from tincry.core.errors import InputError
from tincry.hits.load.preview import Laying
from tincry.hits.settings import Parametric
from tincry.readers.side.load_curves import read_load_curve
from tincry.readers.side.specimens import NO_LOAD_FILE

# After so long the list is sent as far as it is known, and the page asks for the rest.
_PATIENCE_S = 0.7


class Listing(AboutStudy):
    """The recordings before `first` are known to the page."""

    first: int = 0


class AboutSource(AboutStudy):
    source: str


class Span(AboutSource):
    span: tuple[FiniteFloat, FiniteFloat] | None = None


class Offset(AboutSource):
    """None leaves it to tincry."""

    offset_s: FiniteFloat | None


class LoadFile(AboutSource):
    """None takes the one that lies beside the recording, if any."""

    path: Path | None


class Scale(AboutStudy):
    input: str
    meaning: Parametric | None


def states(desk: Desk, question: Listing) -> dict[str, object]:
    loads, found = Loads(desk, question.study), []
    end = monotonic() + _PATIENCE_S
    for name in loads.names[question.first :]:
        found.append(loads.of(name).state)
        if monotonic() > end:
            break
    return {"names": loads.names, "states": found}


def about(desk: Desk, question: AboutSource) -> dict[str, object]:
    """The machine's curve is on its own clock."""
    specimen = (loads := Loads(desk, question.study)).of(question.source)
    for_all = loads.recipe.load.offset_s
    alone = for_all if for_all != "auto" and len(loads.names) == 1 else None
    answer = specimen.state | {
        "file": specimen.file,
        "file_beside": specimen.source.load_file,
        "own_offset_s": specimen.row.get("load_offset_s", alone),
        "is_stream": specimen.is_stream,
        "inputs": [_input(specimen, column) for column in specimen.inputs],
        "candidates": [],
    }
    # The state tells of a fault, and all that comes before it is still shown.
    with suppress(InputError):
        if specimen.has_any_load or not specimen.is_stream:
            answer |= _heard(specimen)
            answer |= _recorded(specimen)
            answer |= _machine(specimen)
    return answer


def _heard(specimen: Specimen) -> dict[str, object]:
    if not len(hits := specimen.heard.all):
        return {"has_chart": True, "has_times": True}
    return {"has_chart": True, "has_times": has_times(hits), "sections": hits["section"].nunique()}


def _recorded(specimen: Specimen) -> dict[str, object]:
    table = specimen.recorded
    return {} if table is None else {"recorded": line_of(table, loading_column(table), specimen.heard)}


def _machine(specimen: Specimen) -> dict[str, object]:
    if not (curve := specimen.curve):
        return {}
    found = specimen.by_itself if len(specimen.heard.all) else Laying()
    offset_s = found.entry and found.entry["offset_s"]
    sure = (
        [{"offset_s": offset_s, "found_by": found.entry["offset_by"]}] if found.entry and offset_s is not None else []
    )
    line = line_of(curve.table, loading_column(curve.table))
    return {"machine": line, "is_sure": bool(sure), "candidates": sure or found.candidates}


def _input(specimen: Specimen, column: str) -> dict[str, object]:
    key, heard = column.removesuffix("_v"), specimen.heard
    table = heard.curves if column in heard.curves and heard.curves[column].count() else heard.all
    meanings = {_key_of(name): each for name, each in specimen.loads.recipe.load.parametrics.items()}
    return {
        "name": key,
        "line": line_of(table, column, heard) | {"title": f"Input {key}"},
        "unit": "V" if column != key else "",
        "meaning": meanings[key].model_dump() if key in meanings else None,
        "is_in_table": f"{key}_scale" in specimen.row,
    }


def _key_of(name: str) -> str:
    return name.lower().removesuffix("_v")


def hits(desk: Desk, question: Span) -> dict[str, object]:
    return dots_of(Loads(desk, question.study).of(question.source).heard, question.span) | {"name": question.source}


def _set_cells(loads: Loads, source: str, cells: dict[str, object]) -> None:
    loads.of(source)
    texts = {heading: {source: "" if value is None else str(value)} for heading, value in cells.items()}
    edit_sheet(loads.study, loads.dataset.sources, texts)
    # The settings for all would stand in the way of these cells.
    stale = {"load.file": "load_file" in cells, "load.offset_s": len(loads.names) == 1}
    loads.study.change({key: None for key, is_stale in stale.items() if is_stale})


def set_offset(desk: Desk, question: Offset) -> None:
    _set_cells(Loads(desk, question.study), question.source, {"load_offset_s": question.offset_s})


def set_file(desk: Desk, question: LoadFile) -> None:
    """A file that holds no curve is refused. The offset was the former file's, so it goes."""
    loads = Loads(desk, question.study)
    if question.path:
        read_load_curve(question.path, loads.recipe.read)
    _set_cells(loads, question.source, {"load_file": question.path, "load_offset_s": None})


def use_no_file(desk: Desk, question: AboutSource) -> None:
    _set_cells(Loads(desk, question.study), question.source, {"load_file": NO_LOAD_FILE, "load_offset_s": None})


def set_scale(desk: Desk, question: Scale) -> None:
    """For all recordings. An input that was the load gives way to the new one."""
    study, meaning = desk.study(question.study), question.meaning
    if meaning and not meaning.scale:
        raise InputError("A scale of 0 gives no load. Leave it blank for an input that is not used.")
    kept = {
        name: each.model_dump()
        for name, each in study.recipe.load.parametrics.items()
        if _key_of(name) != question.input and not (meaning and each.name == meaning.name)
    }
    study.change({"load.parametrics": kept | ({question.input: meaning.model_dump()} if meaning else {})})


ANSWERS = (states, about, hits, set_offset, set_file, use_no_file, set_scale)
