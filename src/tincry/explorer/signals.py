"""A hit's waveform, found again in the run's inputs."""

import tomllib
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from threading import Lock

import numpy as np
import pandas as pd

from tincry.cut.hits import detected_rows
from tincry.cut.levels import channels_of
from tincry.cut.segments import segment_rows
from tincry.data import Dataset, Source, Waveforms
from tincry.errors import InputError
from tincry.jobs import Jobs
from tincry.readers.finding import files_at, find
from tincry.readers.reading import read_source
from tincry.recipes import Recipe
from tincry.simulate import SCENARIOS, simulate
from tincry.store import Run

_Finder = Callable[[pd.Series], Waveforms | None]
_SOURCES_KEPT = 8


class Signals:
    """Only files that the run names are read, where it says or else under `moved_to`."""

    def __init__(self, run: Run, sources: Sequence[Source], moved_to: Path | None) -> None:
        self._recipe = Recipe.stored(tomllib.loads(run.recipe), "recipe.toml")
        self._sources, self._lock = {source.name: source for source in sources}, Lock()
        self._command = f'tincry view "{run.folder}" --inputs FOLDER'
        self._finder_of = lru_cache(_SOURCES_KEPT)(self._finder)
        self._by_name = defaultdict(list)
        for path in files_at(moved_to.absolute()) if moved_to else ():
            self._by_name[path.name].append(path)

    def missing(self) -> str | None:
        """A sentence, if some recordings cannot be found."""
        lost = [each.name for each in self._sources.values() if each.files and not self._whereabouts(each)]
        return self._advice(f"{lost[0]}{f' and {len(lost) - 1} more' * (len(lost) > 1)}") if lost else None

    def _advice(self, name: str) -> str:
        return (
            f"The files of {name} are no longer where the run found them. Plots and labels still work. "
            f"To see waveforms, start again and name the folder that now holds them: {self._command}"
        )

    def _whereabouts(self, source: Source) -> list[Path]:
        """Of namesakes, the one that shares most of its path."""
        found = []
        for path in source.files:
            parts = PureWindowsPath(path).parts[::-1]
            likeness = {each: sum(map(str.__eq__, parts, each.parts[::-1])) for each in self._by_name[parts[0]]}
            found += [max(likeness, key=likeness.__getitem__)] if likeness else [path] * path.is_file()
        return found

    def of(self, hit: pd.Series) -> tuple[np.ndarray, float, float]:
        """The samples, the rate, and the samples before the trigger."""
        if pd.isna(hit.get("record_length_s")):
            raise InputError("This hit has no waveform.")
        with self._lock:
            finder = self._finder_of(hit["source"])
        waveforms = finder(hit)
        signal = waveforms.read()[0] - np.float32(hit.get("offset_v", 0)) if waveforms else np.zeros(1)
        # The same name may by now be another test's.
        if not waveforms or not np.isclose(
            np.sqrt(np.mean(signal**2, dtype=float)), np.nan_to_num(hit.get("rms_v", 0)), 1e-3, 0
        ):
            raise InputError(
                f"The files of {hit['source']} have changed since the run. Analyse them again, or: {self._command}"
            )
        return signal, waveforms.index["rate_hz"].iloc[0], waveforms.index["pretrigger"].iloc[0]

    def _dataset(self, source: Source) -> Dataset:
        if source.format == "simulation" and source.name in SCENARIOS:
            return simulate(source.name, seed=self._recipe.seed).dataset
        if not source.files:
            raise InputError("This run was made from arrays in memory, so its waveforms are in no file.")
        if not (found := find(self._whereabouts(source), self._recipe.read)[0]):
            raise InputError(self._advice(source.name))
        return read_source(found[0], source.name, self._recipe.read)[0]

    def _finder(self, name: str) -> _Finder:
        dataset, recipe = self._dataset(self._sources[name]), self._recipe
        keys = dataset.hits.reindex(columns=["channel", "record", "hit_id"]).to_numpy(np.int64)
        channels = channels_of(dataset.recordings, recipe.detect, Jobs(1))

        def finder(hit: pd.Series) -> Waveforms | None:
            stored = keys[(keys[:, 1] == hit["record"]) & (keys[:, 0] == hit["channel"]), 2]
            if dataset.waveforms and len(stored) and stored[0] in dataset.waveforms.index.index:
                return dataset.waveforms.select(stored[:1])
            for channel, threshold in channels:
                first = int(hit["record"]) - channel.recording.first_sample
                if channel.number == hit["channel"] and 0 <= first < channel.recording.n_samples:
                    if recipe.segment.length_s:
                        return segment_rows(channel, threshold, recipe.segment, first, np.zeros(1)).waveforms
                    last = first + round(hit["duration_s"] * channel.recording.rate_hz)
                    return detected_rows(channel, threshold, recipe.detect, np.array([[first, last, 0]])).waveforms
            return None

        return finder
