"""Watch: starting `tincry watch` from a study, and what its live page shows."""

from pathlib import Path
from typing import Any

from tincry.app.desk import Desk
from tincry.app.questions import AboutStudy
from tincry.app.screens.runs import OwnRun, setup_of
from tincry.app.screens.study import run_entry
from tincry.app.teach.applying import frozen_model
from tincry.core.errors import InputError
from tincry.core.settings import Settings
from tincry.live.board import Board
from tincry.store.model import MODEL_FILE, load_model
from tincry.store.recipes import recipe_for, recipe_of, settings_beyond_default
from tincry.store.study import Study

# These serve for finished tests, which the study may hold too.
_NOT_WHILE_RUNNING = dict.fromkeys(
    ("load.specimens", "load.names", "locate.positions", "locate.relative", "locate.onsets")
)
# A model brings the other sections.
_OF_THE_TEST = ("read", "load", "select", "locate", "indices", "watch")
_MOST_EARLIER = 5


class Watched(Settings):
    path: Path


class Start(AboutStudy):
    path: Path
    model: Path | None = None


def new_study(desk: Desk, question: Watched) -> str:
    path = question.path
    return Study.created(desk.folder, path.name if path.is_dir() else path.stem, [path]).name


def models(desk: Desk, question: AboutStudy) -> list[dict[str, object]]:
    """Those of all studies, the open one's first."""
    runs = (each.run for each in sorted(desk.setups, key=lambda each: each.study.name != question.study))
    return [{"path": run, "title": f"{run.parent.name}: {run.name}"} for run in runs if (run / MODEL_FILE).is_file()]


def earlier(desk: Desk, _: Settings) -> list[dict[str, Any]]:
    """The latest watches of all studies."""
    watches = [each for each in desk.setups if each.run.name.startswith("watch-")]
    return [run_entry(desk, each) | {"study": each.study.name} for each in watches[:_MOST_EARLIER]]


def start(desk: Desk, question: Start) -> str:
    """The run's name. What would end the command at once is refused here, and leaves no run behind."""
    from tincry.live.command import check_watch

    study, model = desk.study(question.study), load_model(question.model) if question.model else None
    recipe = study.recipe_with(_NOT_WHILE_RUNNING)
    if study.recipe.locate.positions and recipe.locate.speed_m_per_s == "auto" and not recipe.locate.calibration:
        raise InputError("Run the analysis of your breaks first, and choose that run as locate.calibration.")
    if model:
        own = {key: each for key, each in settings_beyond_default(recipe).items() if key.startswith(_OF_THE_TEST)}
        recipe = recipe_for(model, {"settings": own})
    check_watch(question.path, recipe, model)
    if not study.inputs:
        study.set_inputs([question.path])
    setup = study.new_setup("watch", recipe)
    of_model = ["--model", frozen_model(question.model, setup)] if question.model else []
    desk.tasks.start(setup, ["watch", question.path, "--recipe", setup.recipe, *of_model])
    return setup.run.name


def rehearse(desk: Desk, _: Settings) -> str:
    """The name of a new study, in which a simulated test is being watched."""
    from tincry.live.rehearsal import RECORDING, options_in

    study = Study.created(desk.folder, "Simulated live test")
    study.set_inputs([(folder := study.folder / "simulated") / RECORDING])
    # So that the finished test can be analysed in the same study.
    study.change(settings_beyond_default(recipe_of(options_in(folder))))
    desk.tasks.start(study.new_setup("watch"), ["watch", folder, "--simulate", "--set", "watch.hit_rate_above=80"])
    return study.name


def board(desk: Desk, question: OwnRun) -> dict[str, Any] | None:
    setup = setup_of(desk, question)
    found = desk.kept("board", (setup.run, setup.recipe.stat().st_mtime_ns), lambda: Board(setup.run)).look()
    return found and found | {"path": desk.tasks.about(setup).get("arguments", ["", ""])[1]}


ANSWERS = (new_study, models, earlier, start, rehearse, board)
