"""From inputs to a measured hit table: the start of every workflow."""

from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tincry.cut import cut_hits, cut_segments, matches
from tincry.cut.slices import Channel
from tincry.data import Dataset, combine
from tincry.errors import InputError
from tincry.events import with_events
from tincry.events.grouping import USUAL_WINDOW_S
from tincry.features import measure_hits
from tincry.jobs import Jobs
from tincry.readers.format import faults_of
from tincry.readers.reading import read_all
from tincry.recipes import Recipe
from tincry.store.parts import FOLDER, Parts, fingerprint
from tincry.workflows.loads import add_loads
from tincry.workflows.specimens import outside_their_span, read_specimens
from tincry.workflows.study import CLOCK, Study


def gather(inputs: Any, recipe: Recipe, jobs: Jobs, out: str | Path | None = None) -> Study:
    """Read the inputs, cut their streams, measure every hit and mark those to analyse.

    With `out`, finished parts are kept beside that folder.
    """
    dataset = read_all(inputs, recipe.read, jobs)
    try:
        study = _measured(dataset, recipe, jobs, out)
    except InputError:
        # Samples are read late, so a damaged file may show only now.
        faulty = dict(filter(None, jobs.map(_fault_of, [(dataset, each.name) for each in dataset.sources])))
        if isinstance(inputs, Dataset) or not 0 < len(faulty) < len(dataset.sources):
            raise
        study = _measured(read_all(inputs, recipe.read, jobs, faulty), recipe, jobs, out)
    specimens = read_specimens(study)
    add_loads(study, specimens)
    group_events(study)
    select_hits(study, outside_their_span(study, specimens))
    return study


def _measured(dataset: Dataset, recipe: Recipe, jobs: Jobs, out: str | Path | None) -> Study:
    paths = list(dict.fromkeys(path for source in dataset.sources for path in source.files))
    taken = jobs.spread(jobs.run, [(_fingerprint, path) for path in paths], "Taking checksums")
    fingerprints = dict(zip(paths, list(taken), strict=True))
    if not all(source.files for source in dataset.sources):
        # Arrays in memory would travel whole with every part.
        jobs = replace(jobs, cluster=None)
    elif out is not None and recipe.keep_parts:
        keeper = Parts(Path(out).resolve().parent / FOLDER, fingerprints)
        keeper.prune()
        jobs = replace(jobs, keeper=keeper)
    study = Study(recipe, jobs, dataset, dataset.hits, warnings=list(dataset.warnings), fingerprints=fingerprints)
    if dataset.unread:
        study.findings["unread"] = dataset.unread
    _warn_of_idle_settings(study)
    if dataset.recordings:
        if recipe.segment.length_s:
            cut = cut_segments(dataset.recordings, recipe.segment, recipe.detect, jobs)
            study.findings["segments"] = {"count": len(cut.dataset.hits), **recipe.segment.model_dump()}
        else:
            cut = cut_hits(dataset.recordings, recipe.detect, jobs)
        study.dataset = combine([dataset, _in_time_order(cut.dataset, dataset)])
        study.auto |= cut.auto
        study.details["envelope"] = cut.envelope
    measure(study, stored=len(dataset.hits))
    return study


def measure(study: Study, stored: int) -> None:
    """The first `stored` hits come from files, and the rest were cut from streams."""
    detect = study.recipe.detect
    threshold_db, pdt_s = (np.nan if each == "auto" else float(each) for each in (detect.threshold_db, detect.pdt_s))
    study.hits = measure_hits(study.dataset, study.recipe.measure, threshold_db, pdt_s, study.jobs)
    if "segments" in study.findings and len(study.hits):
        study.hits["truncated"] &= study.hits.index < stored


def _fingerprint(path: Path) -> dict[str, Any]:
    with faults_of(path):
        return fingerprint(path)


def _fault_of(dataset: Dataset, source: str) -> tuple[str, str] | None:
    """Read all of a source's samples."""
    try:
        for recording in (each for each in dataset.recordings if each.source == source):
            for channel in recording.channels:
                deque(Channel(recording, channel).chunks(), 0)
        if dataset.waveforms:
            own = dataset.waveforms.index.index.intersection(dataset.hits["hit_id"][dataset.hits["source"] == source])
            deque((batch.read() for _, batch in dataset.waveforms.select(own).batches()), 0)
    except InputError as error:
        return source, str(error)
    return None


def _in_time_order(cut: Dataset, read_in: Dataset) -> Dataset:
    if cut.hits.empty:
        return cut
    folders = {source.name: source.files[0].parent.name for source in read_in.sources if source.files}
    hits = cut.hits.sort_values([*CLOCK, "time_s", "channel"], kind="stable")
    return replace(cut, hits=hits.assign(folder=hits["source"].map(folders)) if folders else hits)


def _warn_of_idle_settings(study: Study) -> None:
    detect, hits = study.recipe.detect, study.dataset.hits
    if detect.bandpass_hz and len(hits):
        study.warnings.append("The band-pass acts on continuous recordings only: stored hits were not filtered.")
    states_threshold = hits["threshold_db"].notna() if "threshold_db" in hits else np.zeros(len(hits), bool)
    if detect.threshold_db != "auto" and len(hits):
        study.warnings.append(
            "The threshold removes no stored hit"
            + (", and hits that state their own threshold keep it" if states_threshold.any() else "")
            + f'. To leave out weak hits, use --filter "amplitude_db > {detect.threshold_db:g}".'
        )


def group_events(study: Study, usual_window_s: float = USUAL_WINDOW_S, partial: bool = False) -> None:
    """Group the hits anew, within the recipe's window or else this one. A file's own events stay."""
    if study.hits.empty:
        return
    hits, read_in, window_s = study.hits, study.dataset.hits, study.recipe.events.window_s
    keys = hits[[name for name in ("source", "section", "channel", "time_s", "pulser") if name in hits]]
    own = (
        read_in["event_id"].set_axis(hits.index)
        if "event_id" in read_in
        else pd.Series(index=hits.index, dtype="Int64")
    )
    events = with_events(keys.assign(event_id=own), usual_window_s if window_s == "auto" else window_s, partial)
    if events.notna().any():
        hits["event_id"] = events
    if window_s == "auto" and events.count() > own.count():
        study.auto["events.window_s"] = usual_window_s


def select_hits(study: Study, outside: pd.Index) -> None:
    hits, settings = study.hits, study.recipe.select
    passes = matches(hits, settings.filter) if len(hits) else np.empty(0, bool)
    study.make_room_for("selected", "left_out")
    hits["left_out"] = pd.Series(index=hits.index, dtype="str")
    if not settings.pulser:
        study.leave_out(hits.index[hits["pulser"]], "sensor-test pulse")
    study.leave_out(outside, "outside the specimen's time span")
    study.leave_out(hits.index[~passes], "removed by the filter")
    hits["selected"] = hits["left_out"].isna()
