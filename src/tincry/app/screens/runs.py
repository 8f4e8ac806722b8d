"""Starting, stopping and repeating a study's runs."""

from pathlib import Path

from tincry.app.desk import Desk, require_inputs
from tincry.app.questions import AboutStudy
from tincry.core.errors import InputError
from tincry.store.study import Setup


class OwnRun(AboutStudy):
    name: str


def analyze(desk: Desk, question: AboutStudy) -> Path:
    return _started(desk, question, "analyze", "run")


def compare(desk: Desk, question: AboutStudy) -> Path:
    return _started(desk, question, "compare", "methods")


def _started(desk: Desk, question: AboutStudy, command: str, kind: str) -> Path:
    study = desk.study(question.study)
    require_inputs(study)
    setup = study.new_setup(kind)
    desk.tasks.start(setup, [command, *study.inputs, "--recipe", setup.recipe])
    return setup.run


def setup_of(desk: Desk, question: OwnRun) -> Setup:
    for each in desk.study(question.study).setups:
        if each.run.name == question.name:
            return each
    raise InputError(f"This study has no {question.name!r}.")


def cancel(desk: Desk, question: OwnRun) -> None:
    if desk.tasks.is_elsewhere(setup := setup_of(desk, question)):
        raise InputError(f"{question.name} is at work in a tincry that was started earlier. Stop it there.")
    desk.tasks.cancel(setup.run)


def again(desk: Desk, question: OwnRun) -> None:
    """Go on with one that did not finish, or with a watch."""
    setup = setup_of(desk, question)
    if setup.run.exists() and desk.tasks.about(setup).get("arguments", [""])[0] != "watch":
        raise InputError(f"{question.name} is finished. Start a new run.")
    desk.tasks.start_again(setup)


def delete(desk: Desk, question: OwnRun) -> None:
    setup = setup_of(desk, question)
    if desk.tasks.about(setup)["state"] in ("running", "waiting"):
        raise InputError(f"{question.name} is at work. Cancel it first.")
    desk.study(question.study).delete(setup)


ANSWERS = (analyze, compare, cancel, again, delete)
