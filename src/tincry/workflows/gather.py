"""From inputs to a measured hit table: the start of every workflow."""

from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tincry.cut import cut_hits, cut_segments, matches
from tincry.cut.envelope import floating_noise
from tincry.cut.slices import Channel
from tincry.data import Dataset, combine
from tincry.errors import InputError
from tincry.events import with_events
from tincry.events.grouping import window_from_delays, with_clipped_hits_joined
from tincry.features import measure_hits, model_columns
from tincry.features.table import mark_ceilings
from tincry.jobs import Jobs
from tincry.readers import ReadSettings
from tincry.readers.format import faults_of
from tincry.readers.reading import read_all
from tincry.recipes import Recipe
from tincry.store.parts import FOLDER, Parts, fingerprint
from tincry.workflows.breaks import mark_breaks
from tincry.workflows.loads import add_loads
from tincry.workflows.specimens import outside_their_span, read_specimens
from tincry.workflows.study import CLOCK, FILTERED, Study

_GROUPED_BY = (*CLOCK, "channel", "time_s", "duration_s", "pulser", "saturated", "selected")


def gather(
    inputs: Any, recipe: Recipe, jobs: Jobs, out: str | Path | None = None, window_s: float | None = None
) -> Study:
    """Read the inputs, cut their streams, measure every hit and mark those to analyse.

    With `out`, finished parts are kept beside that folder. `window_s` is as for `group_events`.
    """
    dataset = read_all(inputs, recipe.read, jobs)
    if isinstance(inputs, Dataset):
        # So that the run's recipe repeats it from the files.
        read = recipe.read.model_dump() | dataset.read_with
        read["columns"] = read["columns"] | recipe.read.columns
        recipe = recipe.model_copy(update={"read": ReadSettings.checked(read)})
    try:
        study = _measured(dataset, recipe, jobs, out)
    except ConnectionError:
        raise
    except Exception:
        # Samples are read late, so a damaged file may show only now.
        faulty = dict(filter(None, jobs.map(_fault_of, [(dataset, each.name) for each in dataset.sources])))
        if isinstance(inputs, Dataset) or not 0 < len(faulty) < len(dataset.sources):
            raise
        study = _measured(read_all(inputs, recipe.read, jobs, faulty), recipe, jobs, out)
    specimens = read_specimens(study)
    add_loads(study, specimens)
    outside = outside_their_span(study, specimens)
    select_events(study, outside, window_s)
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
        if floating := floating_noise(cut.envelope):
            study.findings["floating_noise"] = floating
    measure(study, stored=len(dataset.hits))
    mark_ceilings(study.hits)
    return study


def measure(study: Study, stored: int) -> None:
    """The first `stored` hits come from files, and the rest were cut from streams."""
    detect = study.recipe.detect
    threshold_db, pdt_s = (np.nan if each == "auto" else float(each) for each in (detect.threshold_db, detect.pdt_s))
    study.hits = measure_hits(study.dataset, study.recipe.measure, threshold_db, pdt_s, study.jobs)
    if (waveforms := study.dataset.waveforms) and "offset_v" in study.hits:
        offsets = model_columns(study.hits, ["offset_v"])["offset_v"]
        study.dataset = replace(study.dataset, waveforms=waveforms.less(offsets))
    if "segments" in study.findings and len(study.hits):
        study.hits["truncated"] &= study.hits.index < stored


def _fingerprint(path: Path) -> dict[str, Any]:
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
                own = dataset.waveforms.index.index.intersection(
                    dataset.hits["hit_id"][dataset.hits["source"] == source]
                )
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


def select_events(
    study: Study, outside: pd.Index, window_s: float | None, partial: bool = False, is_running: bool = False
) -> None:
    """Mark the hits to analyse, and group those. A test that `is_running` has no final break to mark."""
    study.make_room_for("selected", "left_out")
    # The filter may ask for the events and the break.
    group_events(study, window_s, partial)
    if not is_running:
        mark_breaks(study, outside)
    _select_hits(study, outside)
    if len(study.hits) and not (study.hits["selected"] | study.hits["pulser"]).all():
        group_events(study, window_s, partial)


def group_events(study: Study, window_s: float | None, partial: bool = False) -> None:
    """Group the selected hits anew: within the recipe's window, or this one, or by the data. A file's events stay."""
    if study.hits.empty:
        return
    hits, read_in, given = study.hits, study.dataset.hits, study.recipe.events.window_s
    own = (
        read_in["event_id"].set_axis(hits.index)
        if "event_id" in read_in
        else pd.Series(index=hits.index, dtype="Int64")
    )
    keys = hits[[name for name in _GROUPED_BY if name in hits]].assign(event_id=own)
    window_s = window_s if given == "auto" else given
    used_s = window_from_delays(keys) if window_s is None else window_s
    events = with_events(keys, used_s, partial)
    if window_s is None:
        events = with_clipped_hits_joined(keys, events)
    if events.notna().any() or "event_id" in hits:
        hits["event_id"] = events
    if given == "auto" and events.count() > own.count():
        study.auto["events.window_s"] = used_s


def _select_hits(study: Study, outside: pd.Index) -> None:
    hits, settings = study.hits, study.recipe.select
    passes = matches(hits, settings.filter) if len(hits) else np.empty(0, bool)
    hits["left_out"] = pd.Series(index=hits.index, dtype="str")
    if not settings.pulser:
        study.leave_out(hits.index[hits["pulser"]], "sensor-test pulse")
    study.leave_out(outside, "outside the specimen's time span")
    study.leave_out(hits.index[~passes], FILTERED)
    hits["selected"] = hits["left_out"].isna()
