"""Set up, Sensors: where they are, the wave speed, and what the two make of the events."""

import json
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any, Literal

import pandas as pd
from pydantic import Field, FiniteFloat

from tincry.app.desk import Desk, inputs_stamp
from tincry.app.places import tables
from tincry.app.places.layouts import Layouts, channels_by_source
from tincry.app.places.trying import error_map, tried
from tincry.app.questions import AboutStudy
from tincry.core.columns import XYZ
from tincry.core.errors import InputError
from tincry.core.jobs import Jobs
from tincry.core.parts import stamp_of
from tincry.core.settings import Settings
from tincry.hits.finding import found_hits
from tincry.hits.table import Grouping, Hits
from tincry.locate.calibration.saved import calibrations_in
from tincry.locate.sampling import loud_events
from tincry.readers.side.sensors import read_sensors
from tincry.store.study import Study
from tincry.workflows.planning import plan_sensors

_ASSUMED_M_PER_S, _ASSUMED_ERROR_S = 5000, 1e-6
_LOUD_EVENTS = 300
# Measuring more samples than this takes minutes, so the user is asked first.
_MANY_WAVEFORMS, _MANY_SAMPLES = 100_000, 10**9
_HITS_DEPEND_ON = {"read", "load", "detect", "segment", "measure", "select", "events"}
_saving = Lock()


class Place(Settings):
    x_mm: FiniteFloat | None = None
    y_mm: FiniteFloat | None = None
    z_mm: FiniteFloat | None = None


class Sensor(Place):
    channel: int
    guard: bool = False


class Break(Place):
    source: str
    time_s: FiniteFloat


class Corner(Settings):
    part: str
    x_mm: FiniteFloat
    y_mm: FiniteFloat
    diameter_mm: FiniteFloat | None = None


class AboutLayout(AboutStudy):
    """By the recordings that have it."""

    sources: list[str] = Field(min_length=1)


class Placed(AboutLayout):
    rows: list[Sensor]


class FromFile(AboutLayout):
    file: str


class Shared(AboutLayout):
    """These are to have the sensors of `sources`, in their place."""

    among: list[str]


class Breaks(AboutStudy):
    rows: list[Break]


class Outline(AboutStudy):
    rows: list[Corner]


class Pasted(AboutStudy):
    kind: Literal["sensors", "breaks", "outline"]
    text: str


class AboutRecording(AboutStudy):
    source: str


def _layouts(desk: Desk, question: AboutStudy) -> Layouts:
    layouts = Layouts(study := desk.study(question.study), desk.dataset(study))
    if isinstance(question, AboutLayout) and not {*question.sources} <= layouts.files.keys():
        raise InputError("The study's recordings have changed. Reload the page.")
    return layouts


def _readers(layouts: Layouts) -> dict[str, Any]:
    encoding = layouts.recipe.read.encoding
    return {
        "sensors": partial(tables.sensor_rows, encoding=encoding),
        "breaks": partial(tables.break_rows, encoding=encoding, sources=layouts.dataset.sources),
        "outline": partial(tables.outline_rows, encoding=encoding),
    }


def overview(desk: Desk, question: AboutStudy) -> dict[str, Any]:
    with _saving:
        layouts = _layouts(desk, question)
    dataset, recipe, study, read = layouts.dataset, layouts.recipe, layouts.study, _readers(layouts)
    channels, beside = desk.kept(
        "channels and tables",
        (inputs_stamp(layouts.study), repr(recipe.read)),
        lambda: (channels_by_source(dataset), tables.tables_beside(dataset.sources, recipe.read.encoding)),
    )
    samples = sum(each.n_samples * len(each.channels) for each in dataset.recordings)
    return {
        "channels": {name: channels[name] for name in layouts.files},
        "layouts": [
            {"sources": sources} | tables.shown(layouts.files[sources[0]], study, read["sensors"])
            for sources in layouts.groups(channels)
        ],
        "breaks": tables.shown(recipe.locate.positions, study, read["breaks"]),
        "outline": tables.shown(recipe.locate.outline, study, read["outline"]),
        "beside": beside,
        "is_large": len(dataset.waveforms or ()) > _MANY_WAVEFORMS or samples > _MANY_SAMPLES,
    }


def _table_of(rows: list[Any], first: list[str]) -> pd.DataFrame:
    table = pd.DataFrame([each.model_dump() for each in rows])
    lengths = table.drop(columns=first).astype(float).round(6) + 0.0
    return table[first].join(lengths)


def place(desk: Desk, question: Placed) -> None:
    with _saving:
        layouts = _layouts(desk, question)
        if not question.rows:
            return layouts.assign(dict.fromkeys(question.sources, ""))
        _keep_speed_of_file(layouts, layouts.files[question.sources[0]])
        table = _table_of(question.rows, ["channel", "guard"])
        layouts.save(question.sources, table.assign(guard=table.pop("guard").map({True: "yes", False: ""})))


def _keep_speed_of_file(layouts: Layouts, file: str) -> None:
    """A table cannot hold the speed that a .vaex brought."""
    settings = layouts.recipe.locate
    if file and settings.speed_m_per_s == "auto" and not (settings.positions or settings.calibration):
        with suppress(InputError):
            if speed := read_sensors(file, layouts.recipe.read.encoding)[1]:
                layouts.study.change({"locate.speed_m_per_s": speed})


def take_file(desk: Desk, question: FromFile) -> None:
    with _saving:
        layouts = _layouts(desk, question)
        read_sensors(question.file, layouts.recipe.read.encoding)
        layouts.assign(dict.fromkeys(question.sources, question.file))


def share(desk: Desk, question: Shared) -> None:
    with _saving:
        layouts = _layouts(desk, question)
        joined = dict.fromkeys(layouts.files.keys() & {*question.among}, layouts.files[question.sources[0]])
        layouts.assign(dict.fromkeys(question.sources, "") | joined)


def _save(study: Study, key: str, rows: list[Any], first: list[str]) -> None:
    if rows:
        study.save_table(key, _table_of(rows, first))
    else:
        study.change({key: None})


def save_breaks(desk: Desk, question: Breaks) -> None:
    _save(desk.study(question.study), "locate.positions", question.rows, ["source", "time_s"])


def save_outline(desk: Desk, question: Outline) -> None:
    _save(desk.study(question.study), "locate.outline", question.rows, ["part"])


def pasted(desk: Desk, question: Pasted) -> list[Any]:
    """Cells under their headings are read as a file would be, in any order and unit."""
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "pasted.tsv").write_text(question.text, "utf-8-sig", "replace")
        try:
            return tables.rows_of(_readers(_layouts(desk, question))[question.kind](str(path), encoding="auto"))
        except InputError as error:
            raise InputError(str(error).replace(str(path), "What you pasted")) from None


def _hits(desk: Desk, study: Study) -> Hits:
    """Found once, however often a sensor is moved."""
    recipe = study.recipe
    side_tables = [stamp_of(Path(each)) for each in (recipe.load.specimens, recipe.load.file) if each]
    key = inputs_stamp(study), recipe.model_dump_json(include=_HITS_DEPEND_ON), *side_tables
    return desk.kept("hits to locate", key, lambda: found_hits(study.inputs, recipe, Jobs(), None, Grouping()))


def preview(desk: Desk, question: AboutLayout) -> dict[str, Any]:
    hits = _hits(desk, desk.study(question.study))
    layouts = _layouts(desk, question)
    if not (file := layouts.files[question.sources[0]]):
        raise InputError("No sensor has a place yet.")
    recipe = layouts.recipe.changed({"locate.sensors": file})
    named = partial(tables.by_name, paths=[file, recipe.locate.positions, recipe.locate.outline])
    try:
        answer = tried(hits, recipe, question.sources)
    except InputError as error:
        raise InputError(named(str(error))) from None
    return answer | {"doubts": list(map(named, answer["doubts"]))}


def plan(desk: Desk, question: AboutLayout) -> dict[str, Any]:
    """The error to be expected where the events cannot tell the speed and the timing error, or have not yet."""
    layouts = _layouts(desk, question)
    file, settings = layouts.files[question.sources[0]], layouts.recipe.locate
    speed = read_sensors(file, layouts.recipe.read.encoding)[1] or _ASSUMED_M_PER_S
    speed_m_per_s = speed if settings.speed_m_per_s == "auto" else settings.speed_m_per_s
    error_s = _ASSUMED_ERROR_S if settings.timing_error_s == "auto" else settings.timing_error_s
    shape = settings.model_dump(exclude={"sensors", "calibration", "speed_m_per_s", "timing_error_s"})
    changes = {f"locate.{name}": each for name, each in shape.items()} | {"read.encoding": layouts.recipe.read.encoding}
    table = plan_sensors(file, speed_m_per_s=speed_m_per_s, timing_error_s=error_s, settings=changes).table
    return {"errors": error_map(table), "speed_m_per_s": speed_m_per_s, "timing_error_s": error_s}


def loud(desk: Desk, question: AboutRecording) -> list[Any]:
    return tables.rows_of(loud_events(_hits(desk, desk.study(question.study)), question.source, _LOUD_EVENTS))


def calibrations(desk: Desk, question: AboutStudy) -> list[dict[str, Any]]:
    """The runs of all studies that made one, the latest first."""
    found = []
    for setup in desk.setups:
        with suppress(OSError, ValueError, KeyError):
            location = json.loads((setup.run / "summary.json").read_bytes())["location"]
            if own := [each for each in calibrations_in(location) if "run" not in each]:
                sensors = pd.DataFrame([each["place_m"] for each in own[0]["sensors"]], columns=XYZ)
                sensors["channel"] = [each["channel"] for each in own[0]["sensors"]]
                about = {"run": setup.run, "study": setup.study.name, "began": setup.began}
                found.append(about | {"sensors": tables.rows_of(sensors) if len(own) == 1 else []})
    return found


ANSWERS = (overview, place, take_file, share, save_breaks, save_outline, pasted, preview, plan, loud, calibrations)
