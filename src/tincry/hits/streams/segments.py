"""Continuous recordings cut by the clock. To every later step a segment is a hit."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import pandas as pd

from tincry.core.data import Recording, to_db
from tincry.core.errors import InputError
from tincry.core.jobs import Jobs, Part
from tincry.hits.settings import DetectSettings, SegmentSettings
from tincry.hits.streams.detection import Cut, Rows, automatic_thresholds, dataset_of, rows_of
from tincry.hits.streams.envelope import Envelope
from tincry.hits.streams.levels import channels_of, context, scan
from tincry.hits.streams.slices import CHUNK_SAMPLES, Channel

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
    tasks = [(*each, detect, settings, *span) for each, own in zip(channels, spans, strict=True) for span in own]
    parts = iter(list(jobs.parts(count_in_segments, tasks, "Cutting segments")))
    rows, envelopes = [], []
    for (channel, _), own in zip(channels, spans, strict=True):
        envelope, done = Envelope(channel), list(islice(parts, len(own)))
        for part in done:
            envelope.add(part)
        counts, thresholds = (np.concatenate([part[name] for part in done]) for name in ("counts", "thresholds"))
        rows.append(segment_rows(channel, thresholds, settings, 0, counts))
        envelopes.append(envelope.table())
    table = pd.concat(envelopes, ignore_index=True)
    return Cut(dataset_of(rows), table, automatic_thresholds(table, detect))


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


def count_in_segments(
    channel: Channel, threshold: float, detect: DetectSettings, settings: SegmentSettings, start: int, stop: int
) -> Part:
    """The event `counts` and first `thresholds` of the whole segments between two samples, and the outline."""
    length = segment_length(channel.recording, settings)
    window, count = max(round(settings.count_window_s * channel.recording.rate_hz), 1), (stop - start) // length
    found = scan(channel, threshold, detect, start, stop, channel.settled_at(context(channel, start, stop)[0]))
    segments, into = np.divmod(found.samples - start, length)
    is_new = (np.diff(segments, prepend=-1) != 0) | (np.diff(into // window, prepend=-1) != 0)
    counts = np.bincount(segments[is_new], minlength=count)[:count]
    return found.outline | {"counts": counts, "thresholds": found.threshold_at(start + length * np.arange(count))}


def segment_rows(
    channel: Channel, thresholds: np.ndarray | float, settings: SegmentSettings, start: int, counts: np.ndarray
) -> Rows:
    length = segment_length(channel.recording, settings)
    starts = start + np.arange(len(counts)) * length
    return rows_of(channel, starts, starts + length, None, {"threshold_db": to_db(thresholds), "event_count": counts})
