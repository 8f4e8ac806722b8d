"""A study: the folder in which the app keeps a list of inputs, a recipe, its side tables, and the runs made of them."""

import io
import os
import re
import shutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from threading import RLock
from typing import Any

import pandas as pd
import tomli_w

from tincry.core.errors import InputError
from tincry.core.folders import STUDY_FILE, is_study
from tincry.core.settings import Settings, path_keys, read_toml, setting_in
from tincry.recipes.recipe import Recipe
from tincry.store.folder import JOURNAL_FILE, delete_run
from tincry.store.spreadsheet import write_csv
from tincry.store.whole_files import write_whole

STUDY_FORMAT = 1
RECIPE_FILE = "recipe.toml"
SETUP = ".setup"
# A file for each layout that was drawn in the app.
SENSOR_FILES = "placed-sensors*.csv"
# Windows forbids these letters, and a few whole names.
_UNFIT = re.compile(r'[<>:"/\\|?*\x00-\x1f]+|^[. ]+|[. ]+$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE)
_LONGEST_NAME = 60
_writing = RLock()


@dataclass(frozen=True)
class Setup:
    """All that one run is made from but its recordings, as it stood then, in a folder beside that run."""

    folder: Path

    @property
    def run(self) -> Path:
        return self.folder.with_suffix("")

    @property
    def recipe(self) -> Path:
        return self.folder / RECIPE_FILE

    @property
    def study(self) -> "Study":
        return Study(self.folder.parent)

    @property
    def began(self) -> float:
        return self.recipe.stat().st_mtime

    @property
    def paths(self) -> dict[str, str]:
        """Those in its recipe, by dotted key."""
        return {key: str(path) for key, path in _paths_in(_read(self.recipe)).items()}

    def change_paths(self, changed: Callable[[str], str]) -> None:
        """The recipe keeps its time, which tells when the run began."""
        began, paths = self.recipe.stat(), {key: changed(text) for key, text in self.paths.items()}
        write_whole(self.recipe, tomli_w.dumps(_changed(_read(self.recipe), paths)))
        os.utime(self.recipe, ns=(began.st_atime_ns, began.st_mtime_ns))


@dataclass(frozen=True)
class Study:
    folder: Path

    @classmethod
    def created(cls, parent: Path, name: str, inputs: Iterable[Path] = ()) -> "Study":
        """In a new folder, whose name is as near to `name` as is possible and free."""
        fit = _UNFIT.sub("_", name.strip()[:_LONGEST_NAME]) or "study"
        with _writing:
            names = (parent / (fit if number == 1 else f"{fit} {number}") for number in count(1))
            (folder := next(each for each in names if not each.exists())).mkdir(parents=True)
            (study := cls(folder)).set_inputs(inputs)
        return study

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def _facts(self) -> dict[str, Any]:
        facts = _read(self.folder / STUDY_FILE)
        if facts.get("format_version", 1) > STUDY_FORMAT:
            raise InputError(f"{self.folder} was written by a newer tincry. Upgrade tincry to open it.")
        return facts

    def _note(self, **facts: object) -> None:
        with _writing:
            known = self._facts if (path := self.folder / STUDY_FILE).exists() else {"format_version": STUDY_FORMAT}
            write_whole(path, tomli_w.dumps(known | facts))

    @property
    def inputs(self) -> list[Path]:
        return [self.folder / each for each in self._facts.get("inputs", [])]

    def set_inputs(self, inputs: Iterable[Path]) -> None:
        self._note(inputs=list(dict.fromkeys(map(self._as_kept, inputs))))

    def _as_kept(self, path: Path) -> str:
        """What lies in the study is named from there, so that the study can be moved."""
        return path.relative_to(self.folder).as_posix() if path.is_relative_to(self.folder) else str(path)

    @property
    def settings(self) -> dict[str, Any]:
        """Those that the user has set, as the recipe's file has them."""
        return _read(path) if (path := self.folder / RECIPE_FILE).exists() else {}

    @property
    def recipe(self) -> Recipe:
        return self.recipe_with({})

    def recipe_with(self, changes: Mapping[str, Any], instead: Mapping[str, Any] | None = None) -> Recipe:
        """With whole paths, and with `changes` as for `change`, but not saved. `instead` replaces its own settings."""
        values = _changed(self.settings if instead is None else _changed({}, instead), changes)
        whole = {key: str(self.folder / path) for key, path in _paths_in(values).items()}
        return Recipe.checked(_changed(values, whole), "Settings")

    def change(self, changes: Mapping[str, Any]) -> None:
        """Give each dotted key its value, or with None its default. What would not make a recipe is refused."""
        with _writing:
            self.recipe_with(changes)
            values = _changed(self.settings, changes)
            kept = {key: self._as_kept(path) for key, path in _paths_in(values).items()}
            write_whole(self.folder / RECIPE_FILE, tomli_w.dumps(_changed(values, kept)))

    def owns(self, table: str | Path) -> bool:
        """Whether the app made this table. Any other is the user's and is never written, even if it lies here."""
        return (path := self.folder / table).parent == self.folder and path.name in self._facts.get("tables", ())

    def save_table(self, key: str, table: pd.DataFrame) -> Path:
        """Keep the side table of a setting, such as `locate.sensors`."""
        stem = key.rpartition(".")[2]
        paths = (self.folder / f"{stem}{f'-{number}' * (number > 1)}.csv" for number in count(1))
        with _writing:
            path = self.write_table(next(each for each in paths if self.owns(each) or not each.exists()).name, table)
            self.change({key: path.name})
        return path

    def drop_table(self, key: str) -> None:
        """Clear the setting, and delete its table if the app made it."""
        with _writing:
            path = _paths_in(self.settings).get(key)
            self.change({key: None})
            if path and self.owns(path):
                (self.folder / path).unlink(missing_ok=True)
                self._note(tables=[each for each in self._facts["tables"] if each != path.name])

    def has_drawn(self, sensor_file: str) -> bool:
        """Whether it is a layout of the app's own, of which each run keeps a copy."""
        return Path(sensor_file).match(SENSOR_FILES) and self.owns(sensor_file)

    def write_table(self, name: str, table: pd.DataFrame) -> Path:
        """The `name` must be free, or that of a table which it owns."""
        write_csv(table, content := io.BytesIO())
        with _writing:
            if not self.owns(name):
                self._note(tables=[*self._facts.get("tables", ()), name])
            write_whole(self.folder / name, content.getvalue())
        return self.folder / name

    @property
    def setups(self) -> list[Setup]:
        """Oldest first. One without its run was cancelled, has failed or is at work."""
        folders = [each for each in self.folder.iterdir() if each.suffix == SETUP and (each / RECIPE_FILE).exists()]
        return [Setup(each) for each in sorted(folders, key=lambda each: (each / RECIPE_FILE).stat().st_mtime_ns)]

    def new_setup(self, kind: str, recipe: Settings | None = None) -> Setup:
        """For the next free run of this `kind`, such as `run-3`. The app's tables are copied, as they may change."""
        values = (recipe or self.recipe).model_dump(mode="json", exclude_unset=True)
        with _writing:
            taken = [re.fullmatch(rf"{kind}-(\d+)(\..*)?", each.name, re.IGNORECASE) for each in self.folder.iterdir()]
            number = max((int(each[1]) for each in taken if each), default=0) + 1
            (setup := Setup(self.folder / f"{kind}-{number}{SETUP}")).folder.mkdir()
            earlier = {each.folder for each in self.setups}
            paths = {key: path for key, path in _paths_in(values).items() if path.is_file()}
            own = {key: path for key, path in paths.items() if path.parent in earlier or self.owns(path)}
            copies = {key: str(shutil.copy(path, setup.folder)) for key, path in own.items()}
            # The table of specimens names these from its own folder.
            for path in own["load.specimens"].parent.glob(SENSOR_FILES) if "load.specimens" in own else ():
                shutil.copy(path, setup.folder)
            write_whole(setup.recipe, tomli_w.dumps(_changed(values, copies)))
        return setup

    def delete(self, setup: Setup) -> None:
        """With its run, but not with files that the user saved into that."""
        for study in studies_in(self.folder.parent):
            if use := study._use_of(setup):
                where = "" if study == self else f" of the study {study.name}"
                raise InputError(f"{setup.run.name} is in use, as {use}{where}. Choose another for that first.")
        if (setup.run / JOURNAL_FILE).exists():
            raise InputError(f"{setup.run.name} holds the only journal of a watch. Delete its folder yourself.")
        delete_run(setup.run)
        shutil.rmtree(setup.folder)

    def _use_of(self, setup: Setup) -> str | None:
        """The setting that names something in it or in its run. A study that cannot be read has none."""
        try:
            uses = [*_paths_in(self.settings).items(), *(("a recording", each) for each in self.inputs)]
        except InputError:
            return None
        folders = setup.run, setup.folder
        return next((use for use, path in uses if any(map((self.folder / path).is_relative_to, folders))), None)


def studies_in(folder: Path) -> list[Study]:
    return [Study(each.parent) for each in folder.glob(f"*/{STUDY_FILE}") if is_study(each.parent)]


def study_of(run: Path) -> Study | None:
    return Study(run.parent) if is_study(run.parent) else None


def _read(path: Path) -> dict[str, Any]:
    """On Windows a file cannot be read and replaced at once."""
    with _writing:
        return read_toml(path)


def _paths_in(values: Mapping[str, Any]) -> dict[str, Path]:
    found = {key: setting_in(values, key) for key in path_keys(Recipe)}
    return {key: Path(text) for key, text in found.items() if text and isinstance(text, str)}


def _changed(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Unlike `overridden`, a table is replaced whole, and None takes a key out."""
    result = dict(values)
    for key, value in changes.items():
        head, dot, rest = key.partition(".")
        result[head] = _changed(result.get(head, {}), {rest: value}) if dot else value
        if result[head] is None or result[head] == {}:
            del result[head]
    return result
