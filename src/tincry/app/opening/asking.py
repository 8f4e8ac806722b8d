"""The questions that a study's inputs raise. Files that raise the same one share it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tincry.app.opening.memory import key_of_table
from tincry.app.opening.tables import table_form
from tincry.core.columns import INPUT, floats
from tincry.core.data import Dataset, Source
from tincry.core.needs import Meaning, Need
from tincry.readers.arrays import raw_samples
from tincry.readers.tables.choices import look_alikes
from tincry.readers.tables.headings import key_of
from tincry.readers.text.decoding import head_of
from tincry.recipes.recipe import Recipe

_ENCODINGS = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "gbk": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
}
_LINES_SHOWN, _POINTS_SHOWN = 2, 150


@dataclass
class Question:
    """`key` is the same for files of the same kind in any study. Unless it `is_needed`, all is read without it."""

    setting: str
    key: str
    is_needed: bool
    files: list[Path]
    form: dict[str, Any] = field(default_factory=dict)


def merged(questions: Iterable[Question]) -> list[Question]:
    """Each once, and those that are needed first."""
    found: dict[str, Question] = {}
    for each in questions:
        if (first := found.setdefault(each.key, each)) is not each:
            first.files += each.files
    return sorted(found.values(), key=lambda each: not each.is_needed)


def question_of(need: Need, is_needed: bool = True, is_curve: bool = False) -> Question:
    key, form = "|".join([need.setting, need.file.suffix.lower(), *need.choices]), dict[str, Any](choices=need.choices)
    if need.setting == "read.columns":
        key, form = key_of_table(need.meanings), _columns_form(need.file, need.meanings, is_curve)
    elif need.setting == "read.encoding":
        form = {"encodings": list(_readings_of(need.file))}
    elif need.setting == "read.raw_type":
        form = {"bytes": need.file.stat().st_size}
    elif need.setting == "load.file":
        # A table of hits with a time and a load, but with foreign headings, looks the same.
        other = question_of(replace(need, setting="read.columns")) if need.meanings else None
        key, form = f"{need.setting}|{need.file}", {"otherwise": other}
    return Question(need.setting, key, is_needed, [need.file], form)


def _columns_form(file: Path, meanings: Sequence[Meaning], is_curve: bool) -> dict[str, Any]:
    return table_form(file, meanings, is_curve) | {"guesses": look_alikes(meanings)}


def _readings_of(file: Path) -> Iterator[dict[str, Any]]:
    """The file's first lines with foreign letters, in each code page that fits it."""
    for name, title in _ENCODINGS.items():
        if lines := head_of(file, encoding=name).lines:
            foreign = [line.strip() for line in lines if not line.isascii()][:_LINES_SHOWN]
            yield {"name": name, "title": title, "lines": [line[-120:] for line in foreign]}


def about_headings(
    file: Path, meanings: Sequence[Meaning], is_curve: bool, recipe: Recipe, memory: Mapping[str, Any]
) -> Iterator[Question]:
    """Of a table that was read: an unused column may be a load or a time, or was something else in an earlier study."""
    key, answered = key_of_table(meanings), set(map(key_of, recipe.read.columns))
    doubts = [*look_alikes(meanings), *memory.get(key, {}).get("answer", {})]
    if any(key_of(heading) not in answered for heading in doubts):
        yield Question("read.columns", key, False, [file], _columns_form(file, meanings, is_curve))


def about_scale(source: Source, recipe: Recipe) -> Iterator[Question]:
    is_raw = source.format == raw_samples.FORMAT.name
    name = "raw_full_scale_v" if is_raw else "gain_db"
    if not source.calibrated and source.gain_db is None and getattr(recipe.read, name) == "auto":
        yield Question(f"read.{name}", f"read.{name}|{source.format}", False, [source.files[0]])


def about_parametrics(dataset: Dataset) -> Question | None:
    if not (inputs := _parametric_inputs(dataset)):
        return None
    source = next(each for each in dataset.sources if each.name == inputs[0]["source"])
    key = "|".join(["load.parametrics", source.format, *(each["name"] for each in inputs)])
    return Question("load.parametrics", key, False, [source.files[0]], {"inputs": inputs})


def _parametric_inputs(dataset: Dataset) -> list[dict[str, Any]]:
    """Each with its course in the source where it varies most."""
    found: dict[str, dict[str, Any]] = {}
    for table in (each for each in (dataset.parametrics, dataset.hits) if each is not None):
        for named in filter(None, map(INPUT.fullmatch, map(str, table.columns))):
            values = pd.Series(floats(table, named[0]), table["source"]).dropna()
            if len(values) and named[1] not in found:
                source = (values.groupby(level=0).max() - values.groupby(level=0).min()).idxmax()
                own = values[values.index == source].to_numpy()
                course = own[np.linspace(0, len(own) - 1, _POINTS_SHOWN).astype(int)]
                found[named[1]] = {"source": source, "is_volts": bool(named[2]), "course": course.tolist()}
                found[named[1]] |= {"low": own.min(), "high": own.max()}
    return [{"name": name} | facts for name, facts in found.items()]
