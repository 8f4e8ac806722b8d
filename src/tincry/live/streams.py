"""New hits or segments from continuous recordings that grow. They equal those cut from the finished file."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from tincry.core.columns import tally
from tincry.core.data import Dataset, Recording
from tincry.core.jobs import Jobs
from tincry.dsp.detect import DetectorState, open_hit
from tincry.hits.streams.detection import Rows, dataset_of, detect_until, detected_rows
from tincry.hits.streams.levels import LEADING_SAMPLES, context, levelled
from tincry.hits.streams.segments import count_in_segments, segment_length, segment_rows
from tincry.hits.streams.slices import Channel
from tincry.live.release import ready
from tincry.recipes.recipe import Recipe
from tincry.store.journal import StreamCursor

# A step takes so many of each channel, but of all together no fewer than the first number and no more than the second.
_STEP_SAMPLES, _ALL_SAMPLES = 2**20, (2**23, 2**25)


@dataclass(frozen=True)
class _Step:
    """One channel's new rows, when its next may come, and the seconds of signal that are still to be cut."""

    rows: Rows | None
    horizons: list[tuple[int, float]]
    backlog_s: float = 0.0


def cut_new(
    recordings: tuple[Recording, ...],
    cursors: dict[str, StreamCursor],
    recipe: Recipe,
    window_s: float,
    final: bool,
    jobs: Jobs,
) -> tuple[Dataset, float]:
    """The rows that are ready, and the backlog in seconds. `cursors` holds each channel's place, and is moved on."""
    stretches = defaultdict(list)
    for recording in recordings:
        for number in recording.channels:
            stretches[number].append(recording)
    most = int(np.clip(_STEP_SAMPLES * len(stretches), *_ALL_SAMPLES)) // len(stretches)
    tasks = [
        (own, number, cursors.setdefault(str(number), {}), recipe, most, final) for number, own in stretches.items()
    ]
    steps = list(jobs.map(_step, tasks))
    rows = dataset_of([step.rows for step in steps if step.rows])
    backlog_s = max(step.backlog_s for step in steps)
    if rows.hits.empty:
        return rows, backlog_s
    horizons = [horizon for step in steps for horizon in step.horizons]
    hits = rows.hits[ready(rows.hits, np.zeros(len(rows.hits), bool), window_s, horizons)]
    for key, count in tally(hits["channel"]).items():
        del cursors[key]["pending"][:count], cursors[key]["thresholds"][:count]
        cursors[key]["released"] += count
    return replace(rows, hits=hits.sort_values(["section", "time_s", "channel"], kind="stable")), backlog_s


def _step(
    stretches: list[Recording], number: int, cursor: StreamCursor, recipe: Recipe, most: int, final: bool
) -> _Step:
    recording, *later = [each for each in stretches if each.first_sample >= cursor.get("stretch", 0)] or stretches[-1:]
    if later and cursor.get("is_cut") and not cursor["pending"]:
        recording, *later = later
    if cursor.get("stretch") != recording.first_sample:
        cursor.update({"stretch": recording.first_sample, "state": list(DetectorState()), "filter": None, "mark": None})
        cursor.update({"pending": [], "thresholds": [], "released": 0, "is_cut": False})
        cursor.pop("silent", 0)
        if recipe.detect.floating:
            cursor["section"] = None
    cursor.setdefault("thresholds", [])
    closed, channel = final or bool(later), Channel(recording, number, recipe.detect.bandpass_hz)
    if cursor.get("section") != recording.section:
        # The same leading samples as in the finished file.
        whole = recording.n_samples if closed else recording.n_samples // LEADING_SAMPLES * LEADING_SAMPLES
        if not closed and "silent" in cursor and _stays_silent(channel, cursor, whole):
            # An input that is switched off holds no hit, and so holds up no other's. Its segments need its level.
            until = 0 if recipe.segment.length_s else whole - LEADING_SAMPLES // 8
            return _Step(None, [(recording.section, recording.start_s + until / recording.rate_hz)])
        found, threshold = levelled(replace(channel, recording=replace(recording, n_samples=whole)), recipe.detect)
        if not (closed or (whole and (found.block or not recipe.detect.floating) and np.isfinite(threshold))):
            cursor.update({"silent": 0} if whole else {})
            return _Step(None, [(recording.section, recording.start_s)])
        cursor.pop("silent", 0)
        cursor["levels"], cursor["section"] = [found.baseline, threshold], recording.section
        cursor["floating"] = {"block": found.block, "lead": found.lead, "is_capture": found.is_capture}
    channel = replace(channel, baseline=cursor["levels"][0], **cast(Any, cursor.get("floating", {})))
    # The baseline at the latest samples depends on those that are still to come.
    end = recording.n_samples if closed else recording.n_samples - context(channel, 0, 0)[1]
    rows, next_sample, stop = (_segments if recipe.segment.length_s else _hits)(
        channel, cursor, recipe, most, end, closed
    )
    cursor["mark"] = stop, _last_samples(recording, number, stop)
    oldest = int(rows.waveforms["address"].min(initial=next_sample))
    # A later hit's pre-trigger is far shorter than a step.
    looked_back = context(channel, oldest, oldest)[0] - channel.settling - _STEP_SAMPLES
    cursor["needed"] = recording.first_sample + looked_back
    cursor["is_cut"] = closed and stop == recording.n_samples
    horizons = [(recording.section, recording.start_s + next_sample / recording.rate_hz)]
    if cursor["is_cut"]:
        horizons = [(each.section, each.start_s) for each in later[:1]]
    return _Step(rows, horizons, (sum(each.n_samples for each in later) + end - stop) / recording.rate_hz)


def _stays_silent(channel: Channel, cursor: StreamCursor, stop: int) -> bool:
    """Looks only at the samples that are new."""
    for start in range(cursor["silent"], stop, LEADING_SAMPLES):
        if np.ptp(channel.recording.read(channel.number, start - 1, start + LEADING_SAMPLES)):
            return False
        cursor["silent"] = start + LEADING_SAMPLES
    return True


def _last_samples(recording: Recording, number: int, stop: int) -> list[float]:
    return recording.read(number, stop - 16, stop).tolist()


def is_in(recordings: tuple[Recording, ...], number: int, cursor: StreamCursor) -> bool:
    """Whether these recordings have the samples at which a channel's cursor stands."""
    if not (mark := cursor.get("mark")):
        return True
    stop, samples = mark
    own = (each for each in recordings if number in each.channels and each.first_sample == cursor["stretch"])
    return any(_last_samples(each, number, stop) == samples for each in own)


def _segments(
    channel: Channel, cursor: StreamCursor, recipe: Recipe, most: int, end: int, closed: bool
) -> tuple[Rows, int, int]:
    """The pending rows, the earliest sample of a later one, and how far the signal has been looked at."""
    length, threshold = segment_length(channel.recording, recipe.segment), cursor["levels"][1]
    first = cursor["released"] * length
    start = first + len(cursor["pending"]) * length
    stop = min(end, first + max(most, 2 * length))
    if stop - start >= length:
        part = count_in_segments(channel, threshold, recipe.detect, recipe.segment, start, stop)
        cursor["pending"] += part["counts"].tolist()
        cursor["thresholds"] += part["thresholds"].tolist()
    rows = segment_rows(channel, _thresholds(cursor), recipe.segment, first, np.array(cursor["pending"], np.int64))
    return rows, first + len(cursor["pending"]) * length, stop


def _hits(
    channel: Channel, cursor: StreamCursor, recipe: Recipe, most: int, end: int, closed: bool
) -> tuple[Rows, int, int]:
    state, threshold = DetectorState(*cursor["state"]), cursor["levels"][1]
    stop = min(end, state.position + most)
    if stop > state.position:
        filter_state = None if cursor["filter"] is None else np.array(cursor["filter"])
        part = detect_until(channel, threshold, recipe.detect, np.array(state), filter_state, stop)
        state = DetectorState(*part["state"].tolist())
        cursor["pending"] += part["hits"].tolist()
        cursor["thresholds"] += part["thresholds"].tolist()
        cursor["filter"] = part["filter_state"].tolist() if "filter_state" in part else None
    if closed and stop == channel.recording.n_samples:
        cursor["pending"] += open_hit(state).tolist()
        state = state._replace(first=-1)
    cursor["state"] = list(state)
    rows = detected_rows(
        channel, _thresholds(cursor), recipe.detect, np.array(cursor["pending"], np.int64).reshape(-1, 3)
    )
    return rows, state.first if state.first >= 0 else state.position, stop


def _thresholds(cursor: StreamCursor) -> np.ndarray | float:
    """Those of the pending rows. The list goes on with that of an open hit."""
    is_floating = cursor.get("floating", {}).get("block")
    return np.array(cursor["thresholds"][: len(cursor["pending"])]) if is_floating else cursor["levels"][1]
