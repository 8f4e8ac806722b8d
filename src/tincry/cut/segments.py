"""Continuous recordings cut by the clock. To every later step a segment is a hit."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import pandas as pd

from tincry.cut.envelope import Envelope, outline
from tincry.cut.hits import Cut, automatic_thresholds, channels_of, rows_of
from tincry.cut.settings import DetectSettings, SegmentSettings
from tincry.cut.slices import CHUNK_SAMPLES, Channel
from tincry.data import Dataset, Recording, combine, to_db
from tincry.dsp.detect import count_events
from tincry.errors import InputError
from tincry.jobs import Jobs, Part

_SHORTEST, _LONGEST = 16, 2**24


def cut_segments(
    recordings: Sequence[Recording],
    settings: SegmentSettings,
    detect: DetectSettings | None = None,
    jobs: Jobs | None = None,
) -> Cut:
    """Every whole segment of every channel. `detect` gives the band-pass, and the threshold of the event count."""
    detect, jobs = detect or DetectSettings(), jobs or Jobs()
    channels = channels_of(recordings, detect, jobs)
    spans = [segment_spans(channel, settings, 0, channel.recording.n_samples) for channel, _ in channels]
    tasks = [(*each, settings, *span) for each, own in zip(channels, spans, strict=True) for span in own]
    parts = iter(list(jobs.parts(count_in_segments, tasks, "Cutting segments")))
    datasets, envelopes = [], []
    for (channel, threshold), own in zip(channels, spans, strict=True):
        envelope, counts = Envelope(channel.recording, channel.number), []
        for part in islice(parts, len(own)):
            envelope.add(part)
            counts.append(part["counts"])
        datasets.append(segment_rows(channel, threshold, settings, 0, np.concatenate(counts)))
        envelopes.append(envelope.table())
    return Cut(combine(datasets), pd.concat(envelopes, ignore_index=True), automatic_thresholds(channels, detect))


def segment_length(recording: Recording, settings: SegmentSettings) -> int:
    length = round(settings.length_s * recording.rate_hz)
    if not _SHORTEST <= length <= _LONGEST:
        raise InputError(
            f"{recording.source}: a segment of {settings.length_s:g} s has {length:,} samples. "
            f"Set segment.length_s to give {_SHORTEST} to {_LONGEST:,}."
        )
    return length


def segment_spans(channel: Channel, settings: SegmentSettings, start: int, stop: int) -> list[tuple[int, int]]:
    length = segment_length(channel.recording, settings)
    step = max(CHUNK_SAMPLES // length, 1) * length
    return [(each, min(each + step, stop)) for each in range(start, stop, step)]


def count_in_segments(channel: Channel, threshold: float, settings: SegmentSettings, start: int, stop: int) -> Part:
    """The event `counts` of the whole segments between two samples, and the outline."""
    recording, length = channel.recording, segment_length(channel.recording, settings)
    window = max(round(settings.count_window_s * recording.rate_hz), 1)
    [chunk] = channel.read(np.array([start]), np.array([stop - start]))
    segments = chunk[: len(chunk) // length * length].reshape(-1, length)
    counts = np.asarray(count_events(segments, threshold, window)) if len(segments) else np.empty(0, np.int64)
    outlined = outline(recording, start, chunk)
    return outlined | {"counts": counts} | {side: outlined[side] + channel.baseline for side in ("low", "high")}


def segment_rows(
    channel: Channel, threshold: float, settings: SegmentSettings, start: int, counts: np.ndarray
) -> Dataset:
    length = segment_length(channel.recording, settings)
    starts = start + np.arange(len(counts)) * length
    return rows_of(channel, starts, starts + length, None, {"threshold_db": to_db(threshold), "event_count": counts})
