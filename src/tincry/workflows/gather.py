"""From inputs to a measured hit table: the start of every workflow."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tincry.cut import cut_hits, cut_segments, matches
from tincry.data import Dataset, combine
from tincry.events import with_events
from tincry.events.grouping import USUAL_WINDOW_S
from tincry.features import measure_hits
from tincry.jobs import Jobs
from tincry.readers import read
from tincry.recipes import Recipe
from tincry.workflows.loads import add_loads
from tincry.workflows.specimens import outside_their_span, read_specimens
from tincry.workflows.study import CLOCK, Study


def gather(inputs: Any, recipe: Recipe, jobs: Jobs) -> Study:
    """Read the inputs, cut their streams, measure every hit and mark those to analyse."""
    dataset = read(inputs, settings=recipe.read)
    study = Study(recipe, jobs, dataset, dataset.hits, warnings=list(dataset.warnings))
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
    threshold_db, pdt_s = (
        np.nan if each == "auto" else each for each in (recipe.detect.threshold_db, recipe.detect.pdt_s)
    )
    study.hits = measure_hits(study.dataset, recipe.measure, float(threshold_db), float(pdt_s), jobs)
    if "segments" in study.findings and len(study.hits):
        study.hits["truncated"] &= study.hits.index < len(dataset.hits)
    specimens = read_specimens(study)
    add_loads(study, specimens)
    group_events(study)
    _select(study, outside_their_span(study, specimens))
    return study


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


def group_events(study: Study, usual_window_s: float = USUAL_WINDOW_S) -> None:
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
    events = with_events(keys.assign(event_id=own), usual_window_s if window_s == "auto" else window_s)
    if events.notna().any():
        hits["event_id"] = events
    if window_s == "auto" and events.count() > own.count():
        study.auto["events.window_s"] = usual_window_s


def _select(study: Study, outside: pd.Index) -> None:
    hits, settings = study.hits, study.recipe.select
    passes = matches(hits, settings.filter) if len(hits) else np.empty(0, bool)
    study.make_room_for("selected", "left_out")
    hits["left_out"] = pd.Series(index=hits.index, dtype="str")
    if not settings.pulser:
        study.leave_out(hits.index[hits["pulser"]], "sensor-test pulse")
    study.leave_out(outside, "outside the specimen's time span")
    study.leave_out(hits.index[~passes], "removed by the filter")
    hits["selected"] = hits["left_out"].isna()
