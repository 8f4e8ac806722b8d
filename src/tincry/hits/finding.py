"""From inputs to `Hits`: read, cut, measured, given their load, grouped and chosen."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tincry.core.columns import CLOCK, LeftOut
from tincry.core.data import Dataset, combine
from tincry.core.errors import InputError
from tincry.core.jobs import Jobs
from tincry.core.parts import PARTS_FOLDER, Fingerprint, Parts, fingerprint
from tincry.core.rows import repeated, rows_at
from tincry.core.summary import SegmentEntry, SourceEntry
from tincry.hits.load.breaks import with_breaks
from tincry.hits.load.curves import with_loads
from tincry.hits.load.specimens import of_the_excluded, outside_their_span, specimens_of, with_specimens
from tincry.hits.measuring import mark_ceilings, mark_missed_arrivals, measure_hits, model_columns
from tincry.hits.redetection import detected_again
from tincry.hits.streams.detection import cut_hits
from tincry.hits.streams.envelope import floating_noise
from tincry.hits.streams.segments import cut_segments
from tincry.hits.streams.slices import Channel
from tincry.hits.table import Grouping, Hits
from tincry.readers.format import faults_of
from tincry.readers.reading import read_all
from tincry.readers.settings import ReadSettings

if TYPE_CHECKING:
    from tincry.recipes.recipe import Recipe


def found_hits(inputs: Any, recipe: "Recipe", jobs: Jobs, out: str | Path | None, grouping: Grouping) -> Hits:
    """With `out`, finished parts are kept beside that folder."""
    dataset = read_all(inputs, recipe.read, jobs, specimens=recipe.load.specimens)
    if isinstance(inputs, Dataset):
        # So that the run's recipe repeats it from the files.
        read = ReadSettings.checked(recipe.read.model_dump() | dataset.read_with)
        read = read.model_copy(update={"columns": read.columns | recipe.read.columns})
        recipe = recipe.model_copy(update={"read": read})
    try:
        hits = _cut_and_measured(dataset, recipe, jobs, out)
    except ConnectionError:
        raise
    except Exception:
        # Samples are read late, so a damaged file may show only now.
        faulty = dict(filter(None, jobs.map(_fault_of, [(dataset, each.name) for each in dataset.sources])))
        if isinstance(inputs, Dataset) or not 0 < len(faulty) < len(dataset.sources):
            raise
        dataset = read_all(inputs, recipe.read, jobs, faulty, recipe.load.specimens)
        hits = _cut_and_measured(dataset, recipe, jobs, out)
    return completed(hits, grouping)


def heard_by(source: str, dataset: Dataset, recipe: "Recipe", jobs: Jobs) -> Hits:
    """One source's hits, with as little work as gives them their times and strengths. Its parametrics are `curves`."""
    rows = dataset.hits[dataset.hits["source"] == source]
    states_strength = all(name in rows and rows[name].count() == len(rows) for name in ("amplitude_db", "energy_aj"))
    waveforms = dataset.waveforms
    if waveforms and (recipe.detect.acts_on_stored_hits or not states_strength):
        waveforms = waveforms.select(waveforms.index.index.intersection(pd.Index(rows["hit_id"])))
    else:
        waveforms = None
    streams = tuple(each for each in dataset.recordings if each.source == source)
    own = replace(dataset, hits=rows, waveforms=waveforms, recordings=streams, parametrics=None)
    hits = Hits(rows, own, recipe, jobs.suiting(dataset.is_in_files))
    hits = measured(_cut(hits) if streams else hits, stored=len(rows), is_running=True)
    curves = hits.curves if dataset.parametrics is None else dataset.parametrics
    return replace(hits, dataset=dataset, curves=curves[curves["source"] == source].reset_index(drop=True))


def measured(hits: Hits, stored: int, is_running: bool = False) -> Hits:
    """The dataset's hits with every column. The first `stored` come from files, and the rest were cut from streams."""
    dataset, detect = hits.dataset, hits.recipe.detect
    threshold_db, pdt_s = (np.nan if each == "auto" else float(each) for each in (detect.threshold_db, detect.pdt_s))
    table = measure_hits(dataset, hits.recipe.measure, threshold_db, pdt_s, hits.jobs)
    if dataset.waveforms and "offset_v" in table:
        dataset = replace(dataset, waveforms=dataset.waveforms.less(model_columns(table, ["offset_v"])["offset_v"]))
    if hits.segments is not None and len(table):
        table["truncated"] &= table.index < stored
    if not is_running:
        mark_ceilings(table)
    hits = replace(hits, all=table, dataset=dataset)
    hits = hits.with_results(selected=True, left_out=repeated(None, table.index))
    hits = detected_again(hits, stored, threshold_db, pdt_s)
    if not is_running:
        mark_missed_arrivals(hits.all)
    return hits


def completed(hits: Hits, grouping: Grouping, is_running: bool = False) -> Hits:
    """Measured hits with their load, events and break, and chosen. A test that `is_running` has no break yet."""
    specimens = specimens_of(hits.dataset.sources, hits.recipe.load, hits.recipe.read.encoding)
    hits = with_specimens(with_loads(hits, specimens.settings, is_running), specimens)
    # The filter may ask for the events and the break.
    hits = replace(hits, grouping=grouping).regrouped(*grouping)
    outside, excluded = outside_their_span(hits.all, specimens.settings), of_the_excluded(hits.all, specimens.settings)
    if not is_running:
        hits = with_breaks(hits, outside.union(excluded))
    hits = hits.deselecting(excluded, LeftOut.EXCLUDED)
    if not hits.recipe.select.pulser:
        hits = hits.deselecting(hits.all.index[hits.all["pulser"]], LeftOut.PULSE)
    return hits.deselecting(outside, LeftOut.OUTSIDE_SPAN).filtered(hits.recipe.select.filter)


def _cut_and_measured(dataset: Dataset, recipe: "Recipe", jobs: Jobs, out: str | Path | None) -> Hits:
    paths = list(dict.fromkeys(path for source in dataset.sources for path in source.files))
    taken = jobs.spread(jobs.run, [(_fingerprint, path) for path in paths], "Taking checksums")
    fingerprints = dict(zip(paths, list(taken), strict=True))
    if out is not None and recipe.keep_parts and dataset.is_in_files:
        keeper = Parts(Path(out).resolve().parent / PARTS_FOLDER, fingerprints)
        keeper.prune()
        jobs = replace(jobs, keeper=keeper)
    hits = Hits(dataset.hits, dataset, recipe, jobs.suiting(dataset.is_in_files), dataset.warnings)
    hits = measured(_cut(hits) if dataset.recordings else hits, stored=len(dataset.hits))
    return hits.finding({"unread": dataset.unread, "sources": _sources(hits, fingerprints)})


def _cut(hits: Hits) -> Hits:
    dataset, recipe = hits.dataset, hits.recipe
    if recipe.segment.length_s:
        cut = cut_segments(dataset.recordings, recipe.segment, recipe.detect, hits.jobs)
        hits = as_segments(hits, len(cut.dataset.hits))
    else:
        cut = cut_hits(dataset.recordings, recipe.detect, hits.jobs)
    if len(rows := cut.dataset.hits):
        rows = rows.sort_values([*CLOCK, "time_s", "channel"], kind="stable")
        if folders := {source.name: source.files[0].parent.name for source in dataset.sources if source.files}:
            rows = rows.assign(folder=rows["source"].map(folders))
    hits = replace(hits, dataset=combine([dataset, replace(cut.dataset, hits=rows)])).deciding(cut.auto)
    return hits.finding({"floating_noise": floating_noise(cut.envelope)}, envelope=cut.envelope)


def as_segments(hits: Hits, segments: int) -> Hits:
    settings = hits.recipe.segment
    entry = SegmentEntry(count=segments, length_s=settings.length_s, count_window_s=settings.count_window_s)
    return replace(hits, segments=segments).finding({"segments": entry})


def _fingerprint(path: Path) -> Fingerprint:
    with faults_of(path):
        return fingerprint(path)


def _fault_of(dataset: Dataset, source: str) -> tuple[str, str] | None:
    """Read all of a source's samples."""
    recordings = [each for each in dataset.recordings if each.source == source]
    try:
        with faults_of(Path(source), Exception):
            for channel in (Channel(each, number) for each in recordings for number in each.channels):
                deque(channel.chunks(), 0)
            if dataset.waveforms:
                hit_ids = pd.Index(dataset.hits["hit_id"][dataset.hits["source"] == source])
                deque(dataset.waveforms.select(dataset.waveforms.index.index.intersection(hit_ids)), 0)
    except InputError as error:
        return source, str(error)
    return None


def _sources(hits: Hits, fingerprints: Mapping[Path, Fingerprint]) -> list[SourceEntry]:
    dataset, names = hits.dataset, hits.all.get("source", repeated(None, hits.all.index))
    sizes, waveforms = names.value_counts(), rows_at(names, hits.has_waveform).value_counts()
    return [
        {
            "name": source.name,
            "format": source.format,
            "calibrated": source.calibrated,
            "details": source.details,
            "files": [fingerprints[path].entry for path in source.files],
            "hits": sizes.get(source.name, 0),
            "waveforms": waveforms.get(source.name, 0),
            "stream_s": sum(each.n_samples / each.rate_hz for each in dataset.recordings if each.source == source.name),
            **(SourceEntry() if source.gain_db is None else SourceEntry(gain_db=source.gain_db)),
        }
        for source in dataset.sources
    ]
