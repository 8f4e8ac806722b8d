"""What the answers to the page work with: the folder of studies, the commands at work, and what has been read."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

from tincry.app.tasks import Tasks
from tincry.core.data import Dataset
from tincry.core.errors import InputError
from tincry.core.jobs import Jobs
from tincry.core.parts import stamp_of
from tincry.readers.finding import files_at
from tincry.readers.reading import gains_in, read_any, sources_at, with_sources
from tincry.recipes.recipe import Recipe
from tincry.store import Run, load_run
from tincry.store.signals import Signals, sources_of
from tincry.store.study import Setup, Study, studies_in

Kept = TypeVar("Kept")
# Of each kind. Two runs can be compared, and more would hold much memory.
_MOST_KEPT = 2


@dataclass
class _Slot:
    lock: Lock = field(default_factory=Lock)
    values: list[Any] = field(default_factory=list)


class Desk:
    """`moved_inputs` is where the recordings of a run are now, if they have moved. `found_again` has it by run."""

    def __init__(self, folder: Path, moved_inputs: Path | None = None) -> None:
        self.folder, self.moved_inputs, self.tasks = folder.resolve(), moved_inputs, Tasks()
        self.found_again: dict[Path, Path] = {}
        self._slots: dict[str, OrderedDict[Hashable, _Slot]] = {}
        self._lock = Lock()

    def close(self) -> None:
        self.tasks.close()

    def study(self, name: str) -> Study:
        for each in studies_in(self.folder):
            if each.name == name:
                return each
        raise InputError(f"There is no study {name!r} in {self.folder}. Choose one on the start page.")

    @property
    def setups(self) -> list[Setup]:
        """Of all studies, the latest first."""
        return sorted((each for own in studies_in(self.folder) for each in own.setups), key=lambda each: -each.began)

    def kept(self, kind: str, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """What `make` gave for this `key` before. Questions that come at once wait for the same one."""
        with self._lock:
            slots = self._slots.setdefault(kind, OrderedDict())
            slot = slots.setdefault(key, _Slot())
            slots.move_to_end(key)
            if len(slots) > _MOST_KEPT:
                slots.popitem(last=False)
        with slot.lock:
            if not slot.values:
                slot.values.append(make())
            return slot.values[0]

    def forget(self, *kinds: str) -> None:
        with self._lock:
            for kind in kinds:
                self._slots.pop(kind, None)

    def run(self, folder: Path) -> Run:
        return self.kept("run", (folder, stamp_of(folder / "summary.json")), lambda: load_run(folder))

    def moved_to(self, run: Path) -> Path | None:
        return self.found_again.get(run.resolve(), self.moved_inputs)

    def inputs_of(self, run: Run) -> list[Path]:
        """Where its recordings are now."""
        if run.folder and (chosen := self.found_again.get(run.folder.resolve())):
            return Signals(run, chosen).files()
        files = [file for source in sources_of(run) for file in source.files]
        return [self.moved_inputs] if self.moved_inputs else files

    def dataset(self, study: Study) -> Dataset:
        """The study's inputs as the readers give them."""
        return with_sources(self.readings(study))

    def readings(self, study: Study) -> Dataset:
        """As `dataset`, even if none of them can be read."""
        recipe = study.recipe
        require_inputs(study)
        files = inputs_stamp(study), repr(recipe.read)
        key = files, self._gains(study, recipe, files)
        return self.kept(
            "dataset", key, lambda: read_any(study.inputs, recipe.read, Jobs(), specimens=recipe.load.specimens)
        )

    def _gains(self, study: Study, recipe: Recipe, files: Hashable) -> Hashable:
        """Any other change in the table of specimens must not have the recordings read again."""
        if not (table := recipe.load.specimens):
            return ()
        sources = self.kept("sources", files, lambda: sources_at(study.inputs, recipe.read))
        key = files, table, stamp_of(Path(table))
        return self.kept("gains", key, lambda: tuple(sorted(gains_in(table, sources, recipe.read.encoding).items())))


def require_inputs(study: Study) -> None:
    if not study.inputs:
        raise InputError("This study has no recordings yet. Add some under Open.")


def inputs_stamp(study: Study) -> Hashable:
    """Changes when a file among its inputs does."""
    return tuple((file, stamp_of(file)) for path in study.inputs for file in files_at(path))
