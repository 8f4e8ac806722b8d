"""The sources under a path, and what is new in each."""

import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tincry.core.data import Dataset, combine
from tincry.core.errors import CutShort, InputError, WaveformsAbsent
from tincry.core.jobs import Jobs
from tincry.core.parts import stamp_of
from tincry.core.results import plain
from tincry.live.blocks import read_once
from tincry.live.release import ready
from tincry.live.streams import cut_new, is_in
from tincry.readers.finding import Found, files_at, find, shortest_names
from tincry.readers.format import Tail
from tincry.readers.growing import Done
from tincry.readers.reading import read_source
from tincry.readers.tables.files import WAVEFORMS
from tincry.readers.vallen.pair import HIT_TABLE
from tincry.readers.vallen.sqlite import change_marks
from tincry.recipes.recipe import Recipe
from tincry.store.journal import Cursor

# In any other format, a record that is half written cannot be told from a whole one.
_READ_WHILE_GROWING = ("Vallen", "Mistras", "Raw samples", "NumPy .npy", "WAV", "NI TDMS")
# The channels of an instrument may reach the file this much out of order.
_DISORDER_S = 0.2
# After so long without a change, no more of the latest event will come; after the second, a file is whole.
_SETTLED_S, _WHOLE_S = 0.4, 2.0
_MOST_HITS = 5000
# Work that takes longer as a file or a folder grows gets this share of the time.
_DUTY = 0.2
# So many files are looked at in no time.
_FEW_FILES = 50


@dataclass(frozen=True)
class News:
    """The first `stored` hits come from the file, and the rest were cut from its streams."""

    dataset: Dataset
    stored: int = 0
    backlog_s: float = 0.0


@dataclass
class Followed:
    """One source. Its `cursor` is what survives a restart."""

    found: Found
    cursor: Cursor
    changed_at: float = field(default_factory=time.monotonic)
    stamp: list[int] = field(default_factory=list)
    _dataset: Dataset | None = None
    _tail: Tail | None = None
    _read_due: float | None = None
    _waiting: tuple[Any, float] = (None, 0.0)

    def look(self) -> bool:
        """Whether it has changed."""
        stamp = [number for path in self.found.files for number in stamp_of(path)]
        if self.found.format.name == "Vallen":
            stamp += [number for path in self.found.files for number in change_marks(path)]
        if has_changed := stamp != self.stamp:
            self.stamp, self.changed_at, self._dataset = stamp, time.monotonic(), None
        return has_changed

    @property
    def is_finished(self) -> bool:
        return self.cursor.get("finished") == self.stamp

    def news(
        self, cursor: Cursor, recipe: Recipe, window_s: float, needs_waveforms: bool, final: bool, jobs: Jobs
    ) -> News | None:
        """What is ready, with `cursor` moved past it. None while the file must be left alone.

        Hits that follow each other within `window_s` come together.
        """
        idle_s, grows = time.monotonic() - self.changed_at, self.found.format.name in _READ_WHILE_GROWING
        final |= idle_s >= recipe.watch.finished_s
        is_resting = self._dataset is None and time.monotonic() < (self._read_due or 0)
        if not final and (is_resting or not (grows or idle_s >= _WHOLE_S)):
            return None
        dataset = self._read(cursor, recipe)
        # Without its hit table a Vallen file's waveforms stand in as hits, under other numbers.
        if not final and len(dataset.hits) and HIT_TABLE in dataset.sources[0].details:
            return None
        is_cut = any(isinstance(each, CutShort) for each in dataset.warnings)
        final |= not grows and not is_cut
        is_promised = (
            needs_waveforms
            or len(self.found.files) > 1
            or any(isinstance(each, WaveformsAbsent) for each in dataset.warnings)
        )
        expected = bool(dataset.waveforms) or is_cut or (is_promised and not cursor.get("no waveforms"))
        patience_s = 0 if final else recipe.watch.finished_s if expected else _SETTLED_S
        hits, backlog_s = self._stored(
            dataset, cursor, window_s, patience_s, final or (idle_s >= _SETTLED_S and not is_cut)
        )
        cursor["no waveforms"] = cursor.get("no waveforms") or bool(is_promised and len(hits) and not dataset.waveforms)
        cut, stream_s = Dataset(), 0.0
        if dataset.recordings:
            streams = tuple(map(read_once, dataset.recordings)) if grows else dataset.recordings
            cut, stream_s = cut_new(streams, cursor.setdefault("streams", {}), recipe, window_s, final, jobs)
        if final and not (backlog_s or stream_s or len(hits) or len(cut.hits)):
            cursor["finished"], self._dataset = self.stamp, None
            self._forget(cursor)
        warnings = tuple(each for each in dataset.warnings if final and is_cut == isinstance(each, CutShort))
        source = replace(dataset.sources[0], load_file=None)
        joined = combine([replace(dataset, hits=hits, sources=(source,), warnings=warnings), cut])
        return News(joined, len(hits), max(backlog_s, stream_s))

    def let_go(self) -> None:
        """If it grows again, it is read whole."""
        self._tail = None

    def _read(self, cursor: Cursor, recipe: Recipe) -> Dataset:
        if self._dataset is None:
            began, self._dataset = time.thread_time(), self._read_on(cursor, recipe)
            # The first read loads the libraries.
            took_s = 0 if self._read_due is None else time.thread_time() - began
            self._read_due = time.monotonic() + took_s * (1 / _DUTY - 1)
        return self._dataset

    def _read_on(self, cursor: Cursor, recipe: Recipe) -> Dataset:
        if self._tail:
            # Only a file that is read whole shows whether the fault is its own.
            with suppress(InputError):
                self._forget(cursor)
                return self._checked(self._tail, cursor, recipe)
        tail, self._tail = self.found.format.tail() if self.found.format.tail else None, None
        dataset, self._tail = self._checked(tail, cursor, recipe), tail
        return dataset

    def _checked(self, tail: Tail | None, cursor: Cursor, recipe: Recipe) -> Dataset:
        found = replace(self.found, format=replace(self.found.format, read=tail.read)) if tail else self.found
        dataset = combine(read_source(found, cursor["name"], recipe.read))
        if not _goes_on(dataset, cursor):
            raise InputError(
                f"{self.found.files[0]} no longer holds what was analysed of it, so it is another test. "
                "Rename it, or watch it with a new --out."
            )
        return dataset

    def _forget(self, cursor: Cursor) -> None:
        if self._tail:
            records = {int(key.rpartition("/")[2]): last for key, last in cursor.get("done", {}).items()}
            samples = {int(key): each.get("needed", 0) for key, each in cursor.get("streams", {}).items()}
            curves_s = {int(key): time_s for key, time_s in cursor.get("curves until", {}).items()}
            self._tail.forget(Done(records, samples, curves_s))

    def _stored(
        self, dataset: Dataset, cursor: Cursor, window_s: float, patience_s: float, settled: bool
    ) -> tuple[pd.DataFrame, float]:
        """A hit is new if its record lies past the last that was done on its channel."""
        hits, done = dataset.hits, cursor.setdefault("done", {})
        if hits.empty:
            return hits, 0.0
        keys = hits["source"] + "/" + hits["channel"].astype("str")
        if self.found.format is WAVEFORMS:
            # One file a hit, and they may come in any order.
            each_done = cursor.setdefault("each done", [])
            hits = hits[~(keys + "/" + hits["record"].astype("str")).isin(each_done)]
        else:
            hits = hits[hits["record"] > keys.map(done).fillna(-1).astype("int64")]
        if hits.empty:
            return hits, 0.0
        times = hits.get("time_s", pd.Series(0.0, hits.index))
        held = self._await_waveforms(dataset, hits, times, patience_s)
        is_over = np.arange(len(hits)) >= _MOST_HITS
        horizons = [] if settled else [(hits["section"].iloc[-1], times.iloc[-1] - _DISORDER_S)]
        marks = ready(hits, held | is_over, window_s, horizons)
        if is_over.any() and not marks.any():
            marks = ready(hits, held, window_s, horizons)
        # The cursor cannot skip a record, even one whose time is out of order.
        by_record = pd.Series(marks, hits.index).loc[hits["record"].sort_values().index]
        marks = by_record.groupby(keys).cummin().loc[hits.index].to_numpy()
        done |= plain(hits["record"][marks].groupby(keys).max().to_dict())
        if self.found.format is WAVEFORMS:
            each_done += (keys.loc[hits.index] + "/" + hits["record"].astype("str"))[marks].tolist()
        if marks.any():
            cursor["last hit"] = _marks(hits[marks].iloc[-1:]).iloc[0].tolist()
        return hits[marks], float(np.nan_to_num(np.ptp(times[~marks]))) if (is_over & ~marks).any() else 0.0

    def _await_waveforms(self, dataset: Dataset, hits: pd.DataFrame, times: pd.Series, patience_s: float) -> np.ndarray:
        """A waveform is written after its hit. It is given up once later ones have come, or none has for long."""
        has = hits["hit_id"].isin(dataset.waveforms.index.index if dataset.waveforms else []).to_numpy()
        held = ~has & ~(times < times[has].max() - _DISORDER_S).to_numpy()
        oldest = tuple(hits[["channel", "record"]].iloc[held.argmax()]) if held.any() else None
        if oldest != self._waiting[0]:
            self._waiting = oldest, time.monotonic()
        return held & (time.monotonic() - self._waiting[1] < patience_s)


def _marks(hits: pd.DataFrame) -> pd.DataFrame:
    return hits.reindex(columns=["channel", "record", "time_s", "amplitude_db"]).astype(float).fillna(-1)


def _goes_on(dataset: Dataset, cursor: Cursor) -> bool:
    """Whether the last hit that was done is still there, and each stream's last samples."""
    if "last hit" in cursor and not _marks(dataset.hits).eq(cursor["last hit"]).all(axis=1).any():
        return False
    return all(is_in(dataset.recordings, int(number), each) for number, each in cursor.get("streams", {}).items())


class Follower:
    """Finds the sources anew whenever a file comes, or one that was not understood changes."""

    def __init__(self, path: Path, out: Path, recipe: Recipe, cursors: dict[str, Cursor]) -> None:
        self._path, self._out, self._recipe, self._cursors = path, out, recipe, cursors
        self._listing: object = None
        self._sweep_due = 0.0
        self._sides = {Path(each).resolve() for each in (recipe.load.file, recipe.locate.sensors) if each}
        self.sources: dict[str, Followed] = {}
        self.faults: dict[str, str] = {}

    def look(self, is_last: bool) -> bool:
        """Whether anything has changed. A large folder is gone through only now and then, and at the last look."""
        began, listing = time.monotonic(), self._listing
        if not (is_last or began >= self._sweep_due):
            open_ = (each for each in self.sources.values() if not each.is_finished)
            return sum(each.look() for each in open_ if len(each.found.files) <= _FEW_FILES) > 0
        named = [path for path in files_at(self._path) if self._is_watched(path)]
        beside = named if (is_folder := self._path.is_dir()) else list(self._path.parent.iterdir())
        known = {path for each in self.sources.values() for path in each.found.files} | self._sides
        others = [path for path in beside if path not in known and (is_folder or path.stem == self._path.stem)]
        self._listing = beside, [stamp_of(path) for path in others]
        if has_changed := listing != self._listing:
            self._find(named, others)
        for each in self.sources.values():
            has_changed |= each.look()
        # A source that another has followed will hardly grow again.
        finished = [each for each in self.sources.values() if each.is_finished]
        for each in finished if len(finished) < len(self.sources) else ():
            each.let_go()
        self._sweep_due = began + (len(named) > _FEW_FILES) * (time.monotonic() - began) / _DUTY
        return has_changed

    def _is_watched(self, path: Path) -> bool:
        return not (whole := path.resolve()).is_relative_to(self._out) and whole not in self._sides

    def _find(self, named: list[Path], others: list[Path]) -> None:
        """A finished source is as it was, unless a file of its name has come or one of its own has gone."""
        present, stems = set(named), {path.stem.lower() for path in others}
        known = [
            each.found
            for each in self.sources.values()
            if each.is_finished
            and present.issuperset(each.found.files)
            and each.found.files[0].stem.lower() not in stems
        ]
        found, _, self.faults = find([self._path], self._recipe.read, known=known) if named else ([], [], {})
        self.faults.pop(str(self._path) if self._path.is_dir() else "", None)
        self.faults = {name: fault for name, fault in self.faults.items() if Path(name).resolve() not in self._sides}
        found = [each for each in found if self._is_watched(each.files[0])]
        sources = {}
        for each, name in zip(found, shortest_names([each.title for each in found]), strict=True):
            key = f"source {each.format.name} {each.title.with_suffix('')}"
            while key not in self._cursors and name in [cursor["name"] for cursor in self._cursors.values()]:
                name += "+"
            sources[key] = self.sources.get(key) or Followed(each, self._cursors.setdefault(key, {"name": name}))
            sources[key].found = each
        self.sources = sources
