"""What there is to learn from, and training on it."""

from dataclasses import asdict
from pathlib import Path
from typing import Literal

import pandas as pd
from pydantic import ValidationError

from tincry.app.desk import Desk, require_inputs
from tincry.app.explore.answers import explorer_of
from tincry.app.questions import AboutRun, AboutStudy
from tincry.core.columns import MOST_CLASSES, ON_HIT
from tincry.core.errors import InputError
from tincry.core.settings import Settings
from tincry.evidence.label_confounds import users_own
from tincry.labels.labelling import as_labels
from tincry.labels.readiness import Readiness, readiness
from tincry.series.view import View
from tincry.store.labels import SUFFIX, Labels, labels_path
from tincry.store.spreadsheet import write_csv
from tincry.store.study import SETUP

_LESSON_FILE = "lesson.json"


class Stage(Settings):
    """Its cells as they were typed. The library says what is wrong with them."""

    label: str = ""
    start_s: float | str | None = None
    end_s: float | str | None = None
    source: str = ""
    section: float | str | None = None


class Lesson(Settings):
    """What a model learns from. A `column` or `stages` may be `corrected` by the labels. `group` is held out whole."""

    way: Literal["labels", "column", "stages"] = "labels"
    column: str = ""
    stages: tuple[Stage, ...] = ()
    corrected: bool = False
    group: str = ""


class RunOfStudy(AboutStudy, AboutRun):
    pass


class Training(RunOfStudy):
    lesson: Lesson = Lesson()


def lesson_of(run: Path) -> Lesson | None:
    """None unless the app trained it."""
    try:
        return Lesson.model_validate_json((run.with_name(run.name + SETUP) / _LESSON_FILE).read_bytes())
    except (OSError, ValidationError):
        return None


def _shown(found: Readiness) -> dict[str, object]:
    return asdict(found) | {"classes": found.classes.to_dict("records")}


def labels(desk: Desk, question: AboutRun) -> dict[str, object]:
    table = explorer_of(desk, question.run).table
    given, view = table.labelled, View(table.run)
    stages = view.detail("found_stages").reindex(columns=list(Stage.model_fields))
    return _shown(readiness(table.hits, given["label"], given["label_origin"])) | {
        "on_hits": (given["label_origin"] == ON_HIT).sum(),
        "unmatched": table.unmatched_labels,
        "clocks": [
            {"source": each.source, "section": each.section, "start_s": each.when[0], "end_s": each.when[-1]}
            for each in view.clocks
            if each.timed and len(each.when)
        ],
        "found_stages": stages.to_dict("records"),
    }


def columns(desk: Desk, question: RunOfStudy) -> list[dict[str, object]]:
    """Those of the recordings and of the specimens that may hold classes."""
    study, run = desk.study(question.study), desk.run(question.run)
    given = [*desk.dataset(study).hits.columns, *View(run).detail("specimens").columns]
    names = [*(["label"] if "label" in given else []), *users_own(given, study.recipe.measure), "folder", "source"]
    found = []
    for name in dict.fromkeys(names):
        # A run keeps the input's column under another name if it writes its own.
        values = run.hits.get(f"{name}_input", run.hits.get(name))
        if values is not None and 2 <= values.nunique() <= MOST_CLASSES:
            found.append({"name": name} | _shown(readiness(run.hits, as_labels(values))))
    return found


def train(desk: Desk, question: Training) -> Path:
    study, lesson = desk.study(question.study), question.lesson
    given, takes_labels = Labels(labels_path(study.folder / "run")), lesson.way == "labels" or lesson.corrected
    # A run that a command made has its labels beside it.
    given.take_from(Labels(labels_path(question.run)))
    require_inputs(study)
    if takes_labels and not given.step_ids():
        raise InputError("No hit has a label yet. Give some under Explore.")
    if lesson.way == "stages" and not lesson.stages:
        raise InputError("Fill in the table first: a row for each stage, with its name, start and end.")
    # With known positions, `train` would learn places.
    setup = study.new_setup("model", study.recipe_with({"locate.positions": None}))
    (setup.folder / _LESSON_FILE).write_text(lesson.model_dump_json(indent=2), encoding="utf-8")
    arguments: list[object] = ["--label", lesson.column] if lesson.way == "column" else []
    if lesson.way == "stages":
        write_csv(_table_of(lesson.stages), stages := setup.folder / "stages.csv")
        arguments += ["--stages", stages]
    if takes_labels:
        (frozen := Labels(setup.folder / f"frozen{SUFFIX}")).take_from(given)
        arguments += ["--labels", frozen.path]
    if lesson.group:
        arguments += ["--group", lesson.group]
    desk.tasks.start(setup, ["train", *study.inputs, "--recipe", setup.recipe, *arguments])
    return setup.run


def _table_of(stages: tuple[Stage, ...]) -> pd.DataFrame:
    """A column with a cell that is no number is written as text."""
    table = pd.DataFrame([each.model_dump() for each in stages]).replace("", None).infer_objects()
    table = table.drop(columns=[name for name in ("source", "section") if table[name].isna().all()])
    return table.astype({name: "str" for name in table if table[name].dtype == object})
