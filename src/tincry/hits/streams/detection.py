"""Hits out of continuous recordings, a chunk at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tincry.core.data import Dataset, Recording, Waveforms, to_db
from tincry.core.errors import InputError
from tincry.core.jobs import Jobs, Part
from tincry.dsp.detect import DetectorState, Timing, hits_of, open_hit
from tincry.hits.settings import DetectSettings
from tincry.hits.streams.envelope import Envelope
from tincry.hits.streams.levels import channels_of, scan
from tincry.hits.streams.slices import CHUNK_SAMPLES, Channel

# A triggered record holds one hit, whose parts may lie further apart than in a stream.
_CAPTURE_HDTS = 4
_CHUNKS_IN_A_PART = 16
# What `auto` means: this time, but at least this many samples, so that slow recordings work too.
_USUAL = {
    "hdt_s": (200e-6, 100),
    "hlt_s": (100e-6, 50),
    "pretrigger_s": (100e-6, 128),
    "max_duration_s": (0.05, 25_000),
}


@dataclass(frozen=True)
class Cut:
    """Rows cut from recordings, the recordings' outline, and what the `auto` settings came to."""

    dataset: Dataset
    envelope: pd.DataFrame
    auto: dict[str, object]


class Rows(NamedTuple):
    """One channel's, as plain columns: a table for each of many channels takes longer than to find its hits.

    A column is an array, or one value for all rows.
    """

    channel: Channel
    hits: dict[str, Any]
    waveforms: dict[str, Any]


def cut_hits(
    recordings: Sequence[Recording],
    settings: DetectSettings | None = None,
    jobs: Jobs | None = None,
    chunk_samples: int = CHUNK_SAMPLES,
) -> Cut:
    """Detect the hits on every channel. The result does not depend on `chunk_samples`."""
    settings, jobs = settings or DetectSettings(), jobs or Jobs()
    channels = channels_of(recordings, settings, jobs)
    tally = jobs.tally("Detecting hits", sum(channel.recording.n_samples for channel, _ in channels))
    tasks = [(channel, threshold, settings, chunk_samples, jobs, tally) for channel, threshold in channels]
    cut = list(jobs.spread(_cut_channel, tasks))
    envelope = pd.concat([outline for _, outline in cut], ignore_index=True)
    auto = automatic_thresholds(envelope, settings)
    rate = recordings[0].rate_hz
    if all(recording.rate_hz == rate for recording in recordings):
        open_keys = [key for key in _USUAL if getattr(settings, key) == "auto"]
        auto |= {f"detect.{key}": _samples(settings, key, rate) / rate for key in open_keys}
    return Cut(dataset_of([rows for rows, _ in cut]), envelope, auto)


def automatic_thresholds(envelope: pd.DataFrame, settings: DetectSettings) -> dict[str, object]:
    """Each channel's median."""
    if settings.threshold_db != "auto":
        return {}
    medians = envelope.groupby(["source", "channel"], sort=False)["threshold_v"].median()
    return {"detect.threshold_db": medians.index.to_frame().assign(threshold_db=to_db(medians)).to_dict("records")}


def _samples(settings: DetectSettings, key: str, rate_hz: float) -> int:
    seconds, least = _USUAL[key] if getattr(settings, key) == "auto" else (getattr(settings, key), 0)
    return max(round(seconds * rate_hz), least)


def _cut_channel(
    channel: Channel,
    threshold: float,
    settings: DetectSettings,
    chunk_samples: int,
    jobs: Jobs,
    tally: Callable[[int], None],
) -> tuple[Rows, pd.DataFrame]:
    recording, span = channel.recording, _CHUNKS_IN_A_PART * chunk_samples
    envelope, state, found = Envelope(channel), np.array(DetectorState()), []
    filter_state, thresholds = None, []
    for start in range(0, recording.n_samples, span):
        stop = min(start + span, recording.n_samples)
        part = jobs.part(detect_until, channel, threshold, settings, state, filter_state, stop, chunk_samples)
        state, filter_state = part["state"], part.get("filter_state")
        found.append(part["hits"])
        thresholds.append(part["thresholds"])
        envelope.add(part)
        tally(stop - start)
    found.append(open_hit(DetectorState(*state.tolist())))
    return detected_rows(channel, np.concatenate(thresholds), settings, np.concatenate(found)), envelope.table()


def detect_until(
    channel: Channel,
    threshold: float,
    settings: DetectSettings,
    state: np.ndarray,
    filter_state: np.ndarray | None,
    stop: int,
    chunk_samples: int = CHUNK_SAMPLES,
) -> Part:
    """Go on from a `DetectorState` up to sample `stop`.

    Gives the `hits` that ended, the `thresholds` of those that began, both states, and the outline.
    """
    recording, now, parts = channel.recording, DetectorState(*state.tolist()), []
    timing = Timing(*(_samples(settings, key, recording.rate_hz) for key in ("hdt_s", "hlt_s", "max_duration_s")))
    if timing.hdt < 1:
        raise InputError(f"{recording.source}: detect.hdt_s is shorter than one sample. Give it in seconds.")
    if channel.is_capture and settings.hdt_s == settings.threshold_db == "auto":
        timing = timing._replace(hdt=_CAPTURE_HDTS * timing.hdt)
    for start in range(now.position, stop, chunk_samples):
        end = min(start + chunk_samples, stop)
        found = scan(channel, threshold, settings, start, end, filter_state)
        (ended, now), filter_state = hits_of(found.samples, found.may_start, end, timing, now), found.filter_state
        firsts = np.r_[ended[:, 0], now.first]
        parts.append({"hits": ended, "thresholds": found.threshold_at(firsts[firsts >= start])} | found.outline)
    joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]} | {"state": np.array(now)}
    return joined if filter_state is None else joined | {"filter_state": filter_state}


def detected_rows(
    channel: Channel, thresholds: np.ndarray | float, settings: DetectSettings, found: np.ndarray
) -> Rows:
    """`found` is as `detect` gives it."""
    recording, (first, last, cut_short) = channel.recording, found.T
    hdt, pretrigger = (_samples(settings, key, recording.rate_hz) for key in ("hdt_s", "pretrigger_s"))
    start = np.maximum(first - pretrigger, 0)
    stop = np.minimum(last + hdt + 1, recording.n_samples)
    columns = {
        "threshold_db": to_db(thresholds),
        "duration_s": (last - first) / recording.rate_hz,
        "truncated": (cut_short == 1) & ((stop == recording.n_samples) | (not channel.is_capture)),
    }
    return rows_of(channel, start, stop, first, columns)


def rows_of(
    channel: Channel, start: np.ndarray, stop: np.ndarray, trigger: np.ndarray | None, columns: dict[str, object]
) -> Rows:
    """A row and a waveform for each stretch of a channel. One without a trigger is timed by its start."""
    recording, moment = channel.recording, start if trigger is None else trigger
    identity = {
        "section": recording.section,
        "channel": channel.number,
        "record": recording.first_sample + moment,
        "time_s": recording.start_s + moment / recording.rate_hz,
    }
    waveforms = {
        "address": start,
        "n_samples": stop - start,
        "rate_hz": recording.rate_hz,
        "pretrigger": np.nan if trigger is None else trigger - start,
        "full_scale_v": recording.full_scale_v - abs(channel.baseline),
    }
    return Rows(channel, identity | columns, waveforms)


def dataset_of(channels: Sequence[Rows]) -> Dataset:
    """With `hit_id` counted from 0."""
    if not (channels := [each for each in channels if len(each.hits["record"])]):
        return Dataset()
    counts = [len(each.hits["record"]) for each in channels]

    def joined(tables: list[dict[str, Any]]) -> dict[str, np.ndarray]:
        pairs = list(zip(tables, counts, strict=True))
        return {name: np.concatenate([np.full(count, each[name]) for each, count in pairs]) for name in tables[0]}

    hit_ids, stores = np.arange(sum(counts)), np.repeat(np.arange(len(counts)), counts)
    sources = pd.array([each.channel.recording.source for each in channels], "str").take(stores)
    hits = pd.DataFrame({"hit_id": hit_ids, "source": sources} | joined([each.hits for each in channels]), copy=False)
    columns = joined([each.waveforms for each in channels])
    index = Waveforms.in_store(channels[0].channel, hit_ids, offset_v=0, **columns).index.assign(store=stores)
    return Dataset(hits, Waveforms(index, tuple(each.channel for each in channels)))
