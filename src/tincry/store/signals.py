"""A stored run's waveforms, found again in its inputs."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from threading import Lock

import numpy as np
import pandas as pd

from tincry.core.columns import floats, rows_by_source
from tincry.core.data import NO_WAVEFORMS, Dataset, Source, Waveforms, combine
from tincry.core.errors import InputError
from tincry.core.jobs import Jobs
from tincry.core.results import RunTables
from tincry.core.words import listed
from tincry.hits.redetection import STORED, band_passed
from tincry.hits.streams.detection import dataset_of, detected_rows, rows_of
from tincry.hits.streams.levels import channels_of
from tincry.hits.streams.segments import segment_length
from tincry.readers.finding import files_at, find
from tincry.readers.reading import read_source
from tincry.simulate import SCENARIOS, simulate
from tincry.store.recipes import recipe_without_code

_Finder = Callable[[pd.DataFrame], Iterator[Dataset]]
_SOURCES_KEPT = 8


def sources_of(run: RunTables) -> list[Source]:
    return [
        Source(
            each["name"],
            each["format"],
            tuple(Path(file["path"]) for file in each["files"]),
            gain_db=each.get("gain_db"),
        )
        for each in run.summary["sources"]
    ]


def _lost(names: str) -> str:
    return f"The files of {names} are no longer where the run found them, and waveforms are read from them."


class Signals:
    """Only files that the run names are read, where it says or else under `moved_to`."""

    def __init__(self, run: RunTables, moved_to: Path | None = None) -> None:
        self._recipe, self._lock = recipe_without_code(run.recipe)[0], Lock()
        self._sources = {each.name: each for each in sources_of(run)}
        self._finder_of = lru_cache(_SOURCES_KEPT)(self._finder)
        self._by_name = defaultdict(list)
        for path in files_at(moved_to.absolute()) if moved_to else ():
            self._by_name[path.name].append(path)

    def missing(self) -> str | None:
        """A sentence, if some recordings cannot be found."""
        lost = [each.name for each in self._sources.values() if each.files and not self._whereabouts(each)]
        return _lost(f"{lost[0]}{f' and {len(lost) - 1} more' * (len(lost) > 1)}") if lost else None

    def files(self) -> list[Path]:
        """Where they are now. Those that are lost keep their paths, so that nothing goes on without them."""
        return [path for source in self._sources.values() for path in self._whereabouts(source) or source.files]

    def _whereabouts(self, source: Source) -> list[Path]:
        """Of namesakes, the one that shares most of its path."""
        found = []
        for path in source.files:
            parts = PureWindowsPath(path).parts[::-1]
            likeness = {each: sum(map(str.__eq__, parts, each.parts[::-1])) for each in self._by_name[parts[0]]}
            found += [max(likeness, key=likeness.__getitem__)] if likeness else [path] * path.is_file()
        return found

    def of(self, hits: pd.DataFrame) -> Waveforms:
        """Of those rows of the run's hits that have one."""
        hits, found = hits[np.isfinite(floats(hits, "record_length_s"))], list[Dataset]()
        for name, rows in rows_by_source(hits).items():
            with self._lock:
                finder = self._finder_of(name)
            found += finder(hits.iloc[rows])
        waveforms = combine(found).waveforms or NO_WAVEFORMS
        if len(waveforms) == len(hits) > 0:
            hit_ids = pd.Index(np.concatenate([each.hits["own_id"] for each in found]), name="hit_id")
            known = hits.set_index("hit_id").reindex(columns=["source", "offset_v", "rms_v"])
            index = waveforms.index.set_axis(hit_ids[waveforms.index.index]).loc[known.index]
            # A hit that was detected again has its trigger at its new time.
            later_s = np.nan_to_num(floats(hits, "time_s") - floats(hits, f"time_s{STORED}"))
            index = index.assign(pretrigger=index["pretrigger"] + np.rint(later_s * index["rate_hz"]))
            waveforms = Waveforms(index, waveforms.stores).less(known["offset_v"])
            # The same name may by now be another test's.
            tried = known.drop_duplicates("source", keep="last")
            rms = [np.sqrt(np.mean(each**2, dtype=float)) for each in waveforms.select(tried.index)]
            hits = tried[~np.isclose(rms, tried["rms_v"].fillna(0), 1e-3, 0)]
        if len(hits):
            names = listed(hits["source"].unique())
            raise InputError(f"The files of {names} have changed since the run. Analyse them again.")
        return waveforms

    def _dataset(self, source: Source) -> Dataset:
        if source.format == "simulation" and source.name in SCENARIOS:
            return simulate(source.name, seed=self._recipe.seed).dataset
        if not source.files:
            raise InputError("This run was made from arrays in memory, so its waveforms are in no file.")
        if not (found := find(self._whereabouts(source), self._recipe.read)[0]):
            raise InputError(_lost(source.name))
        return read_source(found[0], source.name, self._recipe.read, source.gain_db)[0]

    def _finder(self, name: str) -> _Finder:
        dataset, recipe = self._dataset(self._sources[name]), self._recipe
        keys = pd.MultiIndex.from_frame(dataset.hits.reindex(columns=["channel", "record"]).astype("int64"))
        channels, stored = channels_of(dataset.recordings, recipe.detect, Jobs(1)), dataset.waveforms or NO_WAVEFORMS

        def finder(hits: pd.DataFrame) -> Iterator[Dataset]:
            """`own_id` is the run's `hit_id`."""
            places = keys.get_indexer(pd.MultiIndex.from_frame(hits[["channel", "record"]].astype("int64")))
            if len(
                own := dataset.hits[["hit_id"]]
                .iloc[places[places >= 0]]
                .assign(own_id=hits["hit_id"].to_numpy()[places >= 0])
            ):
                waveforms = stored.select(stored.index.index.intersection(pd.Index(own["hit_id"])))
                band_hz = recipe.detect.bandpass_hz if recipe.detect.acts_on_stored_hits and waveforms else ()
                yield Dataset(own, band_passed(waveforms, waveforms.index.index, band_hz) if band_hz else waveforms)
            for channel, threshold in channels:
                recording, firsts = channel.recording, hits["record"] - channel.recording.first_sample
                own = hits[
                    (places < 0) & (hits["channel"] == channel.number) & firsts.between(0, recording.n_samples - 1)
                ]
                first = firsts[own.index].to_numpy(np.int64)
                if recipe.segment.length_s:
                    rows = rows_of(channel, first, first + segment_length(recording, recipe.segment), None, {})
                else:
                    last = first + np.rint(floats(own, "duration_s") * recording.rate_hz).astype(np.int64)
                    rows = detected_rows(channel, threshold, recipe.detect, np.c_[first, last, np.zeros_like(first)])
                cut = dataset_of([rows])
                yield replace(cut, hits=cut.hits.assign(own_id=own["hit_id"].to_numpy()))

        return finder
