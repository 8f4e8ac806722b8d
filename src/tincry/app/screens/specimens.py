"""The tab Specimens: their table, the parts of their names, and how both are understood."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import NonNegativeInt

from tincry.app.desk import Desk
from tincry.app.questions import AboutStudy
from tincry.app.series.sheet import KEY, NUMBERS, TITLES, edit_sheet, in_the_grids_words, is_own, sheet_in
from tincry.core.columns import in_one_spelling
from tincry.core.data import Source
from tincry.core.errors import InputError
from tincry.hits.load.sizes import Unfit, factors_of
from tincry.hits.load.specimens import specimens_of
from tincry.readers.side.name_patterns import labels_by_pattern, name_parts
from tincry.readers.side.specimen_sheets import pasted_sheet, sheet_of
from tincry.readers.side.specimens import SIZES, SpecimenTable, read_specimens
from tincry.recipes.recipe import Recipe
from tincry.series.groups import groupings, in_order


class Edit(AboutStudy):
    """Only what changes, so that the rest may change elsewhere. `cells` are by heading, and then by source."""

    cells: tuple[tuple[str, dict[str, str]], ...] = ()
    renamed: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    removed: tuple[str, ...] = ()
    # The rows of recordings that the study does not have.
    drops_others: bool = False


class Paste(AboutStudy):
    """`row` and `column` are those of the selection, the latter among the `headings` that can be filled."""

    text: str
    headings: list[str]
    row: NonNegativeInt = 0
    column: NonNegativeInt = 0


class File(AboutStudy):
    path: Path


def table(desk: Desk, question: AboutStudy) -> dict[str, object]:
    study = desk.study(question.study)
    sources = desk.dataset(study).sources
    sheet, names = sheet_in(study, sources), [source.name for source in sources]
    return {
        "names": names,
        "cells": _cells(sheet.loc[names]),
        "others": sheet.index[len(names) :].tolist(),
        "standard": [{"name": name, "title": title, "isNumber": name in NUMBERS} for name, title in TITLES.items()],
        "file": "" if is_own(study) else study.recipe.load.specimens,
    }


def _cells(sheet: pd.DataFrame) -> list[tuple[Any, dict[Any, str]]]:
    return [(heading, column.fillna("").to_dict()) for heading, column in sheet.items()]


def save(desk: Desk, question: Edit) -> None:
    study = desk.study(question.study)
    sources = desk.dataset(study).sources
    if {"", "source"} & {each.strip() for each in (*dict(question.cells), *question.renamed.values())}:
        raise InputError("A column needs a name, and it cannot be source.")

    def reshaped(sheet: pd.DataFrame) -> pd.DataFrame:
        kept = sheet.drop(columns=[*question.removed, *question.renamed.values()], errors="ignore")
        return kept.rename(columns=question.renamed).iloc[: len(sources) if question.drops_others else None]

    edit_sheet(study, sources, dict(question.cells), reshaped)


def paste(desk: Desk, question: Paste) -> dict[str, object] | None:
    """The cells that the block names. None if it is to be put in as it stands. Nothing is saved."""
    sources = desk.dataset(desk.study(question.study)).sources
    found = pasted_sheet(question.text, sources, question.headings, (question.row, question.column))
    return found and {"cells": _cells(found[0]), "names": found[0].index.tolist(), "notes": found[1]}


def use_file(desk: Desk, question: File) -> None:
    """If the study has a table of its own, the file's entries go into that, so that no offset is lost."""
    study = desk.study(question.study)
    sources = desk.dataset(study).sources
    given = sheet_of(read_specimens(str(question.path), sources, study.recipe.read.encoding))
    if is_own(study):
        edit_sheet(study, sources, dict(_cells(given.dropna(how="all"))))
    else:
        study.change({KEY: str(question.path)})


def understood(desk: Desk, question: AboutStudy) -> dict[str, object]:
    """What an analysis would make of the table, the names and the sizes for all."""
    study = desk.study(question.study)
    recipe, sources = study.recipe, desk.dataset(study).sources

    def worded(message: object) -> str:
        return in_the_grids_words(str(message), study)

    try:
        specimens = specimens_of(sources, recipe.load, recipe.read.encoding)
        groups = _groups(specimens, recipe)
    except InputError as error:
        return {"problem": worded(error), "rows": [], "groups": [], "notes": [], "from_names": []}
    rows = [_row(own.dropna().to_dict()) for _, own in specimens.settings.iterrows()]
    return {
        "rows": [row | {"fault": worded(row["fault"])} if "fault" in row else row for row in rows],
        "groups": groups,
        # The page itself offers to remove the rows of other recordings.
        "notes": [worded(note) for note in specimens.notes if not (is_own(study) and "no such source" in note)],
        "from_names": _cells(labels_by_pattern(recipe.load.names, sources)) if recipe.load.names else [],
    }


def _row(own: dict[Any, Any]) -> dict[str, object]:
    if "exclude" in own:
        return {"is_excluded": True}
    if not (sizes := {each.name: own[each.name] for each in SIZES if each.name in own}):
        return {}
    try:
        test, stress_pa_per_n, _ = factors_of(own["test"], sizes)
    except Unfit as reason:
        return {"fault": str(reason)}
    area = {} if "bending" in test else {"area_mm2": 1e6 / stress_pa_per_n}
    return {"test": test, "mpa_per_kn": stress_pa_per_n / 1e3, **area}


def _groups(specimens: SpecimenTable, recipe: Recipe) -> list[dict[str, object]]:
    labels = specimens.labels[specimens.settings["exclude"].isna()]
    own = {str(name): in_one_spelling(labels[name], "group")[0] for name in labels if name not in specimens.understood}
    # Columns of sizes form groups only if they are asked for.
    compared = groupings(labels.assign(**own) if recipe.series.group_by else pd.DataFrame(own), recipe.series.group_by)
    columns = {name: labels[name] for name in compared} | own
    return [
        {
            "by": name,
            "is_compared": name in compared,
            "sizes": list(values.value_counts().reindex(in_order(values)).items()) if values.count() else [],
            "without": values.index[values.isna()].tolist(),
        }
        for name, values in columns.items()
    ]


def names(desk: Desk, question: AboutStudy) -> dict[str, object]:
    """The pieces of the names. One that varies has the `label` which the study's pattern gives it."""
    study = desk.study(question.study)
    sources = desk.dataset(study).sources
    pieces, labels = name_parts(sources), _labels(study.recipe.load.names, sources)
    parts = [each for each in pieces if not isinstance(each, str)]
    example = parts[0].first_valid_index() if parts else None
    # No pattern can part dry1 from wet1.
    stems = pd.Series({source.name: source.name.rstrip("0123456789") for source in sources})
    has_stems = len(parts) == 1 and 1 < stems.nunique() < len(sources) and stems.ne("").all()
    return {
        "pieces": [{"text": each} if isinstance(each, str) else _part(each, example, labels) for each in pieces],
        "stems": stems.to_dict() if has_stems else None,
    }


def _labels(pattern: str, sources: Sequence[Source]) -> pd.DataFrame:
    try:
        return labels_by_pattern(pattern, sources)
    except InputError:
        return pd.DataFrame()


def _part(values: pd.Series, example: Any, labels: pd.DataFrame) -> dict[str, object]:
    known = values.dropna()
    label = next((name for name in labels if labels[name][known.index].eq(known).all()), "")
    return {"text": values[example], "values": in_order(values), "label": label}


ANSWERS = (table, save, paste, use_file, understood, names)
