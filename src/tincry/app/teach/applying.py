"""The models at hand, and applying one to another test."""

import shutil
from pathlib import Path

from tincry.app.desk import Desk
from tincry.app.questions import AboutRun, AboutStudy
from tincry.core.errors import InputError
from tincry.core.parts import stamp_of
from tincry.core.settings import Settings
from tincry.model.model import Model
from tincry.store.folder import stored_summary
from tincry.store.model import MODEL_FILE, load_model
from tincry.store.recipes import recipe_for, settings_beyond_default
from tincry.store.study import Setup, study_of


class AboutModel(Settings):
    model: Path


class Application(AboutStudy, AboutModel):
    """`filtered` chooses the hits as those were chosen that the model learnt from."""

    inputs: tuple[Path, ...]
    filtered: bool = False


def models(desk: Desk, question: AboutRun) -> list[dict[str, object]]:
    """Of this run and of all studies, the newest first."""
    runs = {question.run, *(each.run for each in desk.setups)}
    paths = sorted(
        (path for run in runs if (path := run / MODEL_FILE).is_file()), key=lambda path: -path.stat().st_mtime
    )
    return [
        {
            "path": path,
            "run": path.parent,
            "study": study.name if (study := study_of(path.parent)) else "",
            "is_trained": summary["command"] == "train",
        }
        for path in paths
        if (summary := stored_summary(path.parent))
    ]


def _loaded(desk: Desk, path: Path) -> Model:
    if not path.is_file():
        raise InputError(f"The model {path} is no longer there. Choose another.")
    return desk.kept("model", (path, stamp_of(path)), lambda: load_model(path))


def model(desk: Desk, question: AboutModel) -> dict[str, object]:
    found = _loaded(desk, question.model)
    return {**found.about, "filter": found.settings.filter}


def frozen_model(path: Path, setup: Setup) -> Path:
    """The command must outlive the run that the model came from."""
    return Path(shutil.copy(path / MODEL_FILE if path.is_dir() else path, setup.folder / MODEL_FILE))


def apply(desk: Desk, question: Application) -> Path:
    """The study says how files are read. Its load, specimens and sensors are those of its own tests."""
    study, found = desk.study(question.study), _loaded(desk, question.model)
    if not question.inputs:
        raise InputError("Choose the recordings of the other test first.")
    settings = {f"read.{key}": value for key, value in settings_beyond_default(study.recipe.read).items()}
    settings["select.filter"] = found.settings.filter if question.filtered else ""
    setup = study.new_setup("prediction", recipe_for(found, {"settings": settings}))
    frozen = frozen_model(question.model, setup)
    desk.tasks.start(setup, ["predict", frozen, *question.inputs, "--recipe", setup.recipe])
    return setup.run
