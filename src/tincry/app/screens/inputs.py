"""A study's inputs: which they are, how they were understood, and the answers to the questions that they raise."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tincry.app.desk import Desk, inputs_stamp
from tincry.app.opening.memory import key_of_table, recalled, remember
from tincry.app.opening.survey import specimens_or_none, survey_of
from tincry.app.opening.tables import table_form
from tincry.app.questions import AboutStudy
from tincry.core.errors import InputError
from tincry.core.needs import Meaning
from tincry.core.parts import stamp_of
from tincry.core.quantities import quantity
from tincry.readers.reading import KEY_COLUMNS
from tincry.readers.settings import ReadSettings
from tincry.readers.side.load_curves import read_load_curve
from tincry.readers.tables.choices import renaming
from tincry.workflows.info import Contents, contents_of, curve_file_of, extent_of, specimen_facts


class Inputs(AboutStudy):
    added: tuple[Path, ...] = ()
    removed: tuple[Path, ...] = ()


class OneSource(AboutStudy):
    name: str


class Answer(AboutStudy):
    """`changes` are settings by their dotted keys, and `key` is that of the question."""

    key: str
    changes: dict[str, Any]


class Assignment(AboutStudy):
    """`answers` has a column and a unit for some of a table's headings."""

    meanings: tuple[Meaning, ...]
    is_curve: bool
    answers: dict[str, tuple[str, str]]


def edit(desk: Desk, question: Inputs) -> None:
    study = desk.study(question.study)
    study.set_inputs([*(each for each in study.inputs if each not in question.removed), *question.added])


def survey(desk: Desk, question: AboutStudy) -> dict[str, Any]:
    study, memory = desk.study(question.study), recalled(desk.folder)
    dataset, recipe = desk.readings(study), study.recipe
    tables = [*(each.load_file for each in dataset.sources), recipe.load.file, recipe.load.specimens]
    stamps = [stamp_of(path) for path in map(Path, filter(None, tables)) if path.is_file()]
    key = inputs_stamp(study), repr((study.inputs, recipe, stamps, memory))
    found = asdict(desk.kept("survey", key, lambda: survey_of(dataset, study.inputs, recipe, memory)))
    for each in filter(None, [*found["questions"], *(file["question"] for file in found["unused"])]):
        each["before"] = memory.get(each["key"])
    return found


def forget(desk: Desk, question: AboutStudy) -> None:
    """A file that is new beside an input, such as its load curve, is otherwise not noticed."""
    desk.forget("dataset", "survey")


def details(desk: Desk, question: OneSource) -> dict[str, Any]:
    study = desk.study(question.study)
    dataset, recipe = desk.dataset(study), study.recipe
    if (contents := next(contents_of(dataset, question.name), None)) is None:
        raise InputError(f"This study has no recording {question.name!r}.")
    source, specimens = contents.source, specimens_or_none(dataset, recipe)
    curve = curve_file_of(source, recipe.load, specimens)
    return {
        "facts": [*_facts_in_words(contents), *specimen_facts(source, specimens)],
        "table": table_form(source.files[0], source.meanings, False) if source.meanings else None,
        "curve": _curve(curve, recipe.read) if curve else None,
    }


def _facts_in_words(contents: Contents) -> Iterator[tuple[str, str]]:
    """A table's columns have a form of their own."""
    for heading, fact in contents.facts():
        if heading.lower() not in ("columns", "carried along"):
            yield heading, fact
    names = contents.hits.dropna(axis=1, how="all").columns.drop([*KEY_COLUMNS, "folder"], errors="ignore")
    if len(names) and not contents.source.meanings:
        yield "each hit has", ", ".join(quantity(name).label for name in names)


def _curve(path: Path, settings: ReadSettings) -> dict[str, Any]:
    try:
        curve = read_load_curve(path, settings)
    except InputError as error:
        return {"file": path, "problem": str(error)}
    return {"file": path, "extent": extent_of(curve), "table": table_form(path, curve.meanings, True)}


def answer(desk: Desk, question: Answer) -> None:
    desk.study(question.study).change(question.changes)
    remember(desk.folder, question.key, question.study, question.changes)


def assign(desk: Desk, question: Assignment) -> None:
    study = desk.study(question.study)
    columns = renaming(study.recipe.read.columns, question.meanings, question.answers, question.is_curve)
    study.change({"read.columns": columns})
    answers = {heading.lower(): each for heading, each in question.answers.items()}
    remember(desk.folder, key_of_table(question.meanings), study.name, answers)


ANSWERS = (edit, survey, forget, details, answer, assign)
