"""Each recording's hits and load, kept for as long as what they were made from stays the same."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar

import pandas as pd

from tincry.app.desk import Desk
from tincry.app.series.sheet import in_the_grids_words
from tincry.core.columns import INPUT
from tincry.core.data import Source
from tincry.core.errors import InputError
from tincry.core.jobs import Jobs
from tincry.core.parts import stamp_of
from tincry.hits.finding import heard_by
from tincry.hits.load.by_load import has_load
from tincry.hits.load.laying import load_file_of
from tincry.hits.load.preview import Laying, laying_of, with_named_inputs
from tincry.hits.load.specimens import specimens_of
from tincry.hits.table import Hits
from tincry.readers.side.load_curves import LoadCurve, read_load_curve

Kept = TypeVar("Kept")


class _Memory:
    """The latest of each kind for each source. It holds the dataset, by whose identity it is found."""

    def __init__(self, dataset: object) -> None:
        self._dataset, self._lock, self._values = dataset, RLock(), dict[tuple[str, str], tuple[str, Any]]()

    def kept(self, place: tuple[str, str], key: str, make: Callable[[], Kept]) -> Kept:
        with self._lock:
            if place not in self._values or self._values[place][0] != key:
                self._values[place] = key, make()
            value: Kept = self._values[place][1]
            return value


class Loads:
    """A study as it stands at one question."""

    def __init__(self, desk: Desk, name: str) -> None:
        self.study = desk.study(name)
        self.recipe, self.dataset = self.study.recipe, desk.dataset(self.study)
        self.memory = desk.kept("loads", id(self.dataset), lambda: _Memory(self.dataset))
        self.names = [source.name for source in self.dataset.sources]
        try:
            self.specimens = specimens_of(self.dataset.sources, self.recipe.load, self.recipe.read.encoding).settings
        except InputError as error:
            raise InputError(f"{self.worded(error)} See the tab Specimens.") from None

    def worded(self, message: object) -> str:
        return in_the_grids_words(str(message), self.study)

    def of(self, name: str) -> "Specimen":
        if name not in self.names:
            raise InputError(f"This study has no recording {name!r}. Choose one from the list.")
        return Specimen(self, self.dataset.sources[self.names.index(name)])


@dataclass
class Specimen:
    loads: Loads
    source: Source

    @cached_property
    def row(self) -> dict[Any, Any]:
        return self.loads.specimens.loc[self.source.name].dropna().to_dict()

    @cached_property
    def file(self) -> Path | None:
        return load_file_of(self.source, self.loads.recipe.load, self.row)

    @property
    def is_stream(self) -> bool:
        return any(each.source == self.source.name for each in self.loads.dataset.recordings)

    def _kept(self, kind: str, key: object, make: Callable[[], Kept]) -> Kept:
        return self.loads.memory.kept((kind, self.source.name), repr(key), make)

    @property
    def _heard_with(self) -> object:
        recipe = self.loads.recipe
        return recipe.detect, recipe.segment, recipe.measure

    @property
    def _named_with(self) -> object:
        scales = {name: value for name, value in self.row.items() if INPUT.match(name)}
        return self._heard_with, self.loads.recipe.load.parametrics, scales

    @property
    def _file_as_it_is(self) -> object:
        return self.file, self.file and self.file.is_file() and stamp_of(self.file)

    @property
    def heard(self) -> Hits:
        loads = self.loads
        return self._kept(
            "heard", self._heard_with, lambda: heard_by(self.source.name, loads.dataset, loads.recipe, Jobs())
        )

    @cached_property
    def hits(self) -> Hits:
        """With their inputs scaled."""
        return with_named_inputs(self.heard, self.source.name, self.loads.specimens, self.loads.recipe.load)

    @property
    def curve(self) -> LoadCurve | None:
        if not (file := self.file):
            return None
        return self._kept("curve", self._file_as_it_is, lambda: read_load_curve(file, self.loads.recipe.read))

    def _laying(self, by_itself: bool, key: object) -> Laying:
        name, specimens = self.source.name, self.loads.specimens
        if not (curve := self.curve):
            return Laying()
        key = key, self._named_with, self._file_as_it_is
        return self._kept(f"laid {by_itself}", key, lambda: laying_of(self.hits, name, curve, specimens, by_itself))

    @property
    def by_itself(self) -> Laying:
        return self._laying(True, None)

    @property
    def laying(self) -> Laying:
        given, for_all = self.row.get("load_offset_s"), self.loads.recipe.load.offset_s
        if given is None and for_all == "auto":
            return self.by_itself
        return self._laying(False, (given, for_all, self.loads.specimens[["load_file", "exclude"]].count().tolist()))

    @cached_property
    def inputs(self) -> list[str]:
        """The columns of the parametric inputs that it has values in."""
        return [name for name in self._stored_columns if INPUT.fullmatch(name)]

    @cached_property
    def _stored_columns(self) -> list[str]:
        """Those about the load. They are known without cutting a stream."""

        def found() -> list[str]:
            tables = [each for each in (self.loads.dataset.parametrics, self.loads.dataset.hits) if each is not None]
            names = (
                name
                for table in tables
                for name in table.columns
                if (INPUT.fullmatch(name) or name in ("load_n", "stress_pa"))
                and table[name][table["source"] == self.source.name].count()
            )
            return list(dict.fromkeys(names))

        return self._kept("columns", None, found)

    @property
    def has_any_load(self) -> bool:
        return bool(self.file or self._stored_columns)

    @property
    def recorded(self) -> pd.DataFrame | None:
        """The table that holds a load which the instrument recorded."""
        return next((table for table in (self.hits.curves, self.hits.all) if has_load(table)), None)

    @property
    def state(self) -> dict[str, object]:
        """Its `kind` is none, unscaled, needs_scale, recorded, sure, given, unsure, by_load, no_hits or fault."""
        try:
            state = self._state()
        except InputError as error:
            state = {"kind": "fault", "problem": self.loads.worded(error)}
        return state | {"name": self.source.name, "is_excluded": "exclude" in self.row}

    def _state(self) -> dict[str, object]:
        if not self.has_any_load:
            return {"kind": "none"}
        if not self.curve:
            return {"kind": "unscaled" if self.recorded is None else "recorded"}
        if not len(self.heard.all):
            return {"kind": "no_hits"}
        if self.inputs and self.recorded is None and not has_times(self.heard.all):
            return {"kind": "needs_scale"}
        if (laying := self.laying).problem:
            raise InputError(laying.problem)
        if not (entry := laying.entry):
            return {"kind": "unsure"}
        kind = "by_load" if entry["offset_s"] is None else "given" if entry["offset_by"] == "given" else "sure"
        return {"kind": kind, "offset_s": entry["offset_s"], "found_by": entry["offset_by"], "doubts": laying.doubts}


def has_times(hits: pd.DataFrame) -> bool:
    return "time_s" in hits and bool(hits["time_s"].count())
