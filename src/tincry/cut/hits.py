"""Hits out of continuous recordings, a chunk at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from tincry.cut.envelope import Envelope, outline
from tincry.cut.settings import DetectSettings
from tincry.cut.slices import CHUNK_SAMPLES, Channel
from tincry.data import Dataset, Recording, Waveforms, combine, from_db, to_db
from tincry.dsp.detect import DetectorState, Timing, detect, noise_threshold, open_hit
from tincry.errors import InputError
from tincry.jobs import Jobs, Part

# The automatic threshold comes from this many leading samples.
LEADING_SAMPLES = 2**19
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
    auto: dict[str, Any]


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
    datasets, envelopes = zip(*jobs.spread(_cut_channel, tasks), strict=True)
    auto = automatic_thresholds(channels, settings)
    rate = recordings[0].rate_hz
    if all(recording.rate_hz == rate for recording in recordings):
        open_keys = [key for key in _USUAL if getattr(settings, key) == "auto"]
        auto |= {f"detect.{key}": _samples(settings, key, rate) / rate for key in open_keys}
    return Cut(combine(datasets), pd.concat(envelopes, ignore_index=True), auto)


def channels_of(recordings: Sequence[Recording], settings: DetectSettings, jobs: Jobs) -> list[tuple[Channel, float]]:
    """Every channel of every recording, with its threshold in volts. The stretches of one section share theirs."""
    channels = [Channel(each, number, settings.bandpass_hz) for each in recordings for number in each.channels]
    keys = [(channel.recording.source, channel.recording.section, channel.number) for channel in channels]
    leading = dict(zip(reversed(keys), reversed(channels), strict=True))
    levels = dict(
        zip(leading, jobs.spread(jobs.run, [(levels_of, each, settings) for each in leading.values()]), strict=True)
    )
    return [(replace(each, baseline=levels[key][0]), levels[key][1]) for key, each in zip(keys, channels, strict=True)]


def automatic_thresholds(channels: Sequence[tuple[Channel, float]], settings: DetectSettings) -> dict[str, Any]:
    if settings.threshold_db != "auto":
        return {}
    found = dict.fromkeys((each.recording.source, each.number, float(to_db(volts))) for each, volts in channels)
    return {
        "detect.threshold_db": [dict(zip(("source", "channel", "threshold_db"), each, strict=True)) for each in found]
    }


def levels_of(channel: Channel, settings: DetectSettings) -> tuple[float, float]:
    """The baseline and the threshold, in volts."""
    baseline, threshold = 0.0, np.inf
    for chunk in channel.chunks(LEADING_SAMPLES):
        # Digital silence before the input was switched on says nothing about the noise.
        if (changes := np.flatnonzero(chunk != chunk[0])).size:
            start = max(min(changes[0] - 1, len(chunk) - len(chunk) // 16), 0)
            baseline, threshold = noise_threshold(chunk[start:], settings.noise_deviations)
            break
        baseline = float(chunk[0])
    return baseline, threshold if settings.threshold_db == "auto" else float(from_db(settings.threshold_db))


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
) -> tuple[Dataset, pd.DataFrame]:
    recording, span = channel.recording, _CHUNKS_IN_A_PART * chunk_samples
    envelope, state, found = Envelope(recording, channel.number), np.array(DetectorState()), []
    filter_state = None
    for start in range(0, recording.n_samples, span):
        stop = min(start + span, recording.n_samples)
        part = jobs.part(detect_until, channel, threshold, settings, state, filter_state, stop, chunk_samples)
        state, filter_state = part["state"], part.get("filter_state")
        found.append(part["hits"])
        envelope.add(part)
        tally(stop - start)
    found.append(open_hit(DetectorState(*state.tolist())))
    return detected_rows(channel, threshold, settings, np.concatenate(found)), envelope.table()


def detect_until(
    channel: Channel,
    threshold: float,
    settings: DetectSettings,
    state: np.ndarray,
    filter_state: np.ndarray | None,
    stop: int,
    chunk_samples: int = CHUNK_SAMPLES,
) -> Part:
    """Go on from a `DetectorState` up to sample `stop`: the `hits` that ended, both states, and the outline."""
    recording, now, parts = channel.recording, DetectorState(*state.tolist()), []
    timing = Timing(*(_samples(settings, key, recording.rate_hz) for key in ("hdt_s", "hlt_s", "max_duration_s")))
    if timing.hdt < 1:
        raise InputError(f"{recording.source}: detect.hdt_s is shorter than one sample. Give it in seconds.")
    for start in range(now.position, stop, chunk_samples):
        chunk, filter_state = channel.filtered(start, min(start + chunk_samples, stop), filter_state)
        ended, now = detect(chunk, threshold, timing, now, channel.baseline)
        parts.append({"hits": ended} | outline(recording, start, chunk))
    joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]} | {"state": np.array(now)}
    return joined if filter_state is None else joined | {"filter_state": filter_state}


def detected_rows(channel: Channel, threshold: float, settings: DetectSettings, found: np.ndarray) -> Dataset:
    """`found` is as `detect` gives it."""
    recording, (first, last, cut_short) = channel.recording, found.T
    hdt, pretrigger = (_samples(settings, key, recording.rate_hz) for key in ("hdt_s", "pretrigger_s"))
    start = np.maximum(first - pretrigger, 0)
    stop = np.minimum(last + hdt + 1, recording.n_samples)
    columns = {
        "threshold_db": to_db(threshold),
        "duration_s": (last - first) / recording.rate_hz,
        "truncated": cut_short == 1,
    }
    return rows_of(channel, start, stop, first, columns)


def rows_of(
    channel: Channel, start: np.ndarray, stop: np.ndarray, trigger: np.ndarray | None, columns: dict[str, Any]
) -> Dataset:
    """A row and a waveform for each stretch of a channel. One without a trigger is timed by its start."""
    recording, hit_ids, moment = channel.recording, np.arange(len(start)), start if trigger is None else trigger
    identity = {
        "hit_id": hit_ids,
        "source": recording.source,
        "section": recording.section,
        "channel": channel.number,
        "record": recording.first_sample + moment,
        "time_s": recording.start_s + moment / recording.rate_hz,
    }
    waveforms = Waveforms.in_store(
        channel,
        hit_ids,
        address=start,
        n_samples=stop - start,
        rate_hz=recording.rate_hz,
        pretrigger=np.nan if trigger is None else trigger - start,
        full_scale_v=recording.full_scale_v - abs(channel.baseline),
    )
    return Dataset(pd.DataFrame(identity | columns), waveforms)
