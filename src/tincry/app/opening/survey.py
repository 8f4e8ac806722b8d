"""All of a study's inputs at a glance: the recordings, the questions, and what was not read."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tincry.app.opening import asking
from tincry.app.opening.asking import Question
from tincry.core.data import Dataset
from tincry.core.errors import AnswerNeeded, Fault, InputError, Skipped
from tincry.core.needs import Need
from tincry.hits.load.specimens import specimens_of
from tincry.readers.finding import SIDE_SUFFIXES, files_at
from tincry.readers.formats import refusal
from tincry.readers.side.load_curves import curve_headings, read_load_curve
from tincry.readers.side.sensors import is_about_places
from tincry.readers.side.specimens import SpecimenTable
from tincry.recipes.recipe import Recipe
from tincry.workflows.info import Contents, contents_of, curve_file_of

# Each is looked into, which takes a moment.
_MOST_UNUSED = 40
_LOADS = ("load_n", "stress_pa")


@dataclass
class Survey:
    recordings: list[dict[str, Any]] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The first of them, each with the question that would let it be read, if there is one.
    unused: list[dict[str, Any]] = field(default_factory=list)
    unused_count: int = 0
    # Among the questions only while a recording lacks a load.
    parametrics: Question | None = None


def specimens_or_none(dataset: Dataset, recipe: Recipe) -> SpecimenTable:
    """A fault in their table is told where that is edited, and must not hide the recordings."""
    with suppress(InputError):
        return specimens_of(dataset.sources, recipe.load, recipe.read.encoding)
    return SpecimenTable.blank([each.name for each in dataset.sources])


def survey_of(dataset: Dataset, inputs: Sequence[Path], recipe: Recipe, memory: Mapping[str, Any]) -> Survey:
    survey, specimens = Survey(parametrics=asking.about_parametrics(dataset)), specimens_or_none(dataset, recipe)
    curves = {each.name: curve_file_of(each, recipe.load, specimens) for each in dataset.sources}
    for contents in contents_of(dataset):
        source = contents.source
        survey.recordings.append(_row(contents, curves[source.name], recipe))
        survey.questions += asking.about_headings(source.files[0], source.meanings, False, recipe, memory)
        survey.questions += asking.about_scale(source, recipe)
    if survey.parametrics and not recipe.load.parametrics and not all(each["load"] for each in survey.recordings):
        survey.questions.append(survey.parametrics)
    _add_curves(survey, list(dict.fromkeys(filter(None, curves.values()))), recipe, memory)
    _add_unused(survey, _unused_files(dataset, inputs, recipe, list(filter(None, curves.values()))), dataset, recipe)
    _add_messages(survey, dataset)
    survey.questions = [each for each in asking.merged(survey.questions) if not _is_settled(each, recipe)]
    return survey


def _is_settled(question: Question, recipe: Recipe) -> bool:
    return question.setting == "select.filter" and any(
        each in recipe.select.filter for each in question.form["choices"]
    )


def _row(contents: Contents, curve: Path | None, recipe: Recipe) -> dict[str, Any]:
    source = contents.source
    return {
        "name": source.name,
        "format": source.format,
        "hits": len(contents.hits),
        "stream_s": contents.stream_s,
        "channels": contents.channels,
        "waveforms": len(contents.waveforms),
        "rates_khz": contents.rates_khz,
        "load": curve.name if curve else _own_load(contents, recipe),
    }


def _own_load(contents: Contents, recipe: Recipe) -> str:
    """Where in the recording it is, if anywhere."""
    places = dict.fromkeys(_LOADS, "in the file")
    for key, meaning in recipe.load.parametrics.items():
        places |= {name: f"input {key.upper()}" for name in (key, f"{key}_v") if meaning.name in _LOADS}
    tables = (contents.hits, contents.parametrics)
    return next((places[name] for name in places for table in tables if name in table and table[name].count()), "")


def _add_curves(survey: Survey, curves: Sequence[Path], recipe: Recipe, memory: Mapping[str, Any]) -> None:
    """A series' curves have the same headings, so one of them is read for all."""
    alike: dict[tuple[str, ...], list[Path]] = {}
    for path in curves:
        with suppress(OSError):
            alike.setdefault(tuple(curve_headings(path, recipe.read)), []).append(path)
    for paths in alike.values():
        questions: list[Question] = []
        try:
            meanings = read_load_curve(paths[0], recipe.read).meanings
            questions += asking.about_headings(paths[0], meanings, True, recipe, memory)
        except InputError as error:
            if need := _need_in(error):
                questions.append(asking.question_of(need, is_curve=True))
            else:
                survey.faults.append(str(error))
        for each in questions:
            each.files = paths
        survey.questions += questions


def _need_in(error: InputError) -> Need | None:
    return error.need if isinstance(error, AnswerNeeded) else None


def _unused_files(dataset: Dataset, inputs: Sequence[Path], recipe: Recipe, curves: Sequence[Path]) -> list[Path]:
    faults = [each for each in (*dataset.unread.values(), *dataset.warnings) if isinstance(each, Fault)]
    used = {file for each in dataset.sources for file in each.files} | {file for each in faults for file in each.files}
    used |= {*curves, *map(Path, (recipe.load.specimens, recipe.locate.sensors, recipe.locate.positions))}
    return list(dict.fromkeys(file for path in inputs for file in files_at(path) if file not in used))


def _add_unused(survey: Survey, files: Sequence[Path], dataset: Dataset, recipe: Recipe) -> None:
    """A table that is named like a recording without a load is most likely its curve, under foreign headings."""
    rows = zip(dataset.sources, survey.recordings, strict=True)
    lack_load = {source.files[0].stem.lower() for source, row in rows if not row["load"]}
    survey.unused_count = len(files)
    for file in files[:_MOST_UNUSED]:
        need, has_places, is_curve = None, False, file.stem.lower() in lack_load
        with suppress(InputError, OSError):
            has_places = file.suffix.lower() in SIDE_SUFFIXES and is_about_places(file)
            need = None if has_places else _need_in(refusal(file, recipe.read))
        question = asking.question_of(need, False, is_curve) if need else None
        survey.unused.append({"file": file, "question": question, "has_places": has_places})
        # Where nothing was read, these are all that can be asked.
        if need and need.setting != "load.file" and (is_curve or not dataset.sources):
            survey.questions.append(asking.question_of(need, not dataset.sources, is_curve))


def _add_messages(survey: Survey, dataset: Dataset) -> None:
    """Those that an answer would mend become questions."""
    is_asked = any(each.is_needed for each in survey.questions)
    for text in dataset.unread.values():
        if isinstance(text, Fault) and text.need:
            survey.questions.append(asking.question_of(text.need))
        elif not (is_asked and isinstance(text, Fault) and text.files[0].is_dir()):
            survey.faults.append(text)
    for text in dataset.warnings:
        if isinstance(text, Fault) and text.need:
            survey.questions.append(question := asking.question_of(text.need, is_needed=False))
            question.files = list(text.files) or question.files
        elif not isinstance(text, Skipped):
            survey.notes.append(text)
