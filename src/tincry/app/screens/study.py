"""What every screen knows of the open study: its inputs, its settings and its runs."""

from pathlib import Path
from typing import Any

from tincry.app.desk import Desk
from tincry.app.questions import AboutRun, AboutStudy
from tincry.app.records import command_line
from tincry.core.settings import Settings
from tincry.store.labels import copy_labels
from tincry.store.recipes import recipe_without_code, settings_beyond_default
from tincry.store.study import Setup, Study, study_of


class Place(Settings):
    """A run that a command made is in no study."""

    study: str = ""
    run: Path | None = None


class Changes(AboutStudy):
    changes: dict[str, Any]


def about(desk: Desk, place: Place) -> dict[str, object] | None:
    """None without a study."""
    study = desk.study(place.study) if place.study else _own_study_of(desk, place.run)
    if study is None:
        return None
    desk.tasks.get_ready()
    return {
        "name": study.name,
        "folder": study.folder,
        "inputs": study.inputs,
        "recipe": study.recipe.model_dump(mode="json"),
        "runs": [run_entry(desk, each) for each in study.setups],
    }


def _own_study_of(desk: Desk, run: Path | None) -> Study | None:
    study = study_of(run) if run else None
    return study if study and study.folder.parent == desk.folder else None


def run_entry(desk: Desk, setup: Setup) -> dict[str, object]:
    task = desk.tasks.about(setup)
    arguments = task.pop("arguments", [""])
    task.pop("steps", None)
    return task | {
        "name": setup.run.name,
        "run": setup.run,
        "kind": arguments[0],
        "command": command_line(arguments),
        "began": setup.began,
        "exists": (setup.run / "summary.json").is_file(),
    }


def change(desk: Desk, question: Changes) -> None:
    desk.study(question.study).change(question.changes)


def adopt(desk: Desk, question: AboutRun) -> str:
    """The name of the run's study. If it has none, one is made with its recordings, settings and labels."""
    if study := _own_study_of(desk, question.run):
        return study.name
    run = desk.run(question.run)
    study = Study.created(desk.folder, question.run.name, desk.inputs_of(run))
    study.change(settings_beyond_default(recipe_without_code(run.recipe)[0]))
    copy_labels(question.run, study.folder / "run")
    return study.name


ANSWERS = (about, change, adopt)
