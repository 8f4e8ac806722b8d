"""Continuous recordings cut by the clock. To every later step a segment is a hit."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tincry.cut.envelope import Envelope
from tincry.cut.hits import Cut, automatic_thresholds, channels_of, rows_of
from tincry.cut.settings import DetectSettings, SegmentSettings
from tincry.cut.slices import CHUNK_SAMPLES, Channel
from tincry.data import Dataset, Recording, combine, to_db
from tincry.dsp.detect import count_events
from tincry.errors import InputError
from tincry.jobs import Jobs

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
    tasks = [(channel, threshold, settings) for channel, threshold in channels]
    datasets, envelopes = zip(*jobs.map(_cut_channel, tasks, "Cutting segments"), strict=True)
    return Cut(combine(datasets), pd.concat(envelopes, ignore_index=True), automatic_thresholds(channels, detect))


def _cut_channel(channel: Channel, threshold: float, settings: SegmentSettings) -> tuple[Dataset, pd.DataFrame]:
    recording = channel.recording
    length = round(settings.length_s * recording.rate_hz)
    if not _SHORTEST <= length <= _LONGEST:
        raise InputError(
            f"{recording.source}: a segment of {settings.length_s:g} s has {length:,} samples. "
            f"Set segment.length_s to give {_SHORTEST} to {_LONGEST:,}."
        )
    window = max(round(settings.count_window_s * recording.rate_hz), 1)
    envelope, counts = Envelope(recording, channel.number), [np.empty(0, np.int64)]
    for chunk in channel.chunks(max(CHUNK_SAMPLES // length, 1) * length):
        envelope.add(chunk)
        if whole := len(chunk) // length:
            segments = chunk[: whole * length].reshape(-1, length)
            counts.append(np.asarray(count_events(segments, threshold, window, channel.baseline)))
    starts = np.arange(recording.n_samples // length) * length
    columns = {"threshold_db": to_db(threshold), "event_count": np.concatenate(counts)}
    return rows_of(channel, starts, starts + length, None, columns), envelope.table()
