"""A channel's baseline and threshold, and where its samples cross that."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tincry.core.data import Recording, from_db
from tincry.core.jobs import Jobs, Part
from tincry.dsp.baseline import block_length
from tincry.dsp.capture import capture_levels, wanders
from tincry.dsp.detect import fixed_crossings
from tincry.dsp.floating import context_of, find_crossings, frame_length
from tincry.dsp.noise import least_threshold, noise_threshold
from tincry.hits.settings import DetectSettings
from tincry.hits.streams.envelope import outline
from tincry.hits.streams.slices import Channel

# A fixed threshold comes from this many leading samples, and so does the least that a floating one may be.
LEADING_SAMPLES = 2**19
# A recording that is no longer than either of these is one triggered capture.
_CAPTURE_S, _CAPTURE_BLOCKS = 0.005, 32
# A burst within this share of the first frame leaves too little quiet before it.
_EARLY_SHARE = 0.25


class Scan(NamedTuple):
    """The `samples` that reach the threshold, that threshold at any samples, and the outline of the stretch.

    Without `may_start`, each may start a hit. The filter's state is for the next stretch.
    """

    samples: np.ndarray
    threshold_at: Callable[[np.ndarray], np.ndarray]
    may_start: np.ndarray | None
    outline: Part
    filter_state: np.ndarray | None


def channels_of(recordings: Sequence[Recording], settings: DetectSettings, jobs: Jobs) -> list[tuple[Channel, float]]:
    """Every channel of every recording, as `levelled` gives it. The stretches of one section share fixed levels."""
    channels = [Channel(each, number, settings.bandpass_hz) for each in recordings for number in each.channels]
    keys = [_levels_key(each, settings) for each in channels]
    leading = dict(zip(reversed(keys), reversed(channels), strict=True))
    found = dict(
        zip(leading, jobs.spread(jobs.run, [(levelled, each, settings) for each in leading.values()]), strict=True)
    )
    return [
        (replace(found[key][0], recording=each.recording), found[key][1])
        for key, each in zip(keys, channels, strict=True)
    ]


def _levels_key(channel: Channel, settings: DetectSettings) -> tuple[str | int, ...]:
    recording = channel.recording
    return recording.source, recording.section, channel.number, recording.first_sample * settings.floating


def levelled(channel: Channel, settings: DetectSettings) -> tuple[Channel, float]:
    """The channel with its baseline, and its threshold in volts: if that floats, the least that it may be."""
    size, length = block_length(channel.recording.rate_hz), channel.recording.n_samples
    samples, deviations = _first_sound(channel), settings.noise_deviations
    if not np.ptp(samples):
        baseline, threshold = float(samples[0]), np.inf
    elif not settings.floating:
        baseline, threshold = noise_threshold(samples, deviations)
    else:
        longest = max(round(_CAPTURE_S * channel.recording.rate_hz), _CAPTURE_BLOCKS * size)
        start = channel.filtered(0, max(longest, frame_length(size)), None)[0]
        baseline, threshold, lead = capture_levels(start, deviations)
        floating = replace(channel, block=size, lead=lead * (lead < _EARLY_SHARE * frame_length(size)))
        if length > longest:
            channel, threshold = floating, least_threshold(samples, np.float32(baseline))
        elif wanders(start, baseline, size):
            channel = replace(floating, is_capture=True)
            threshold = capture_levels(channel.read(np.array([0]), np.array([length]))[0], deviations).threshold
        else:
            channel = replace(channel, is_capture=True)
    given = settings.threshold_db
    return replace(channel, baseline=baseline), threshold if given == "auto" else float(from_db(given))


def _first_sound(channel: Channel) -> np.ndarray:
    """Digital silence before the input was switched on says nothing about the noise."""
    chunk = np.zeros(1, np.float32)
    for chunk in channel.chunks(LEADING_SAMPLES):
        if (changes := chunk != chunk[0]).any():
            return chunk[max(min(changes.argmax() - 1, len(chunk) - len(chunk) // 16), 0) :]
    return chunk


def context(channel: Channel, start: int, stop: int) -> tuple[int, int]:
    """The samples that decide on the crossings from `start` to `stop`."""
    first, last = context_of(start, stop, channel.block) if channel.block else (start, stop)
    return max(first, channel.earliest), last


def scan(
    channel: Channel, threshold: float, settings: DetectSettings, start: int, stop: int, filter_state: np.ndarray | None
) -> Scan:
    """`filter_state` is the band-pass's at the start of the context."""
    first, last = context(channel, start, stop)
    chunk, filter_state = channel.filtered(first, last, filter_state, context(channel, stop, stop)[0])
    if not channel.block:
        samples = start + fixed_crossings(chunk, threshold, channel.baseline)
        outlined = outline(channel, start, chunk, chunk, threshold)
        outlined |= {side: outlined[side] - channel.baseline for side in ("low", "high")}
        return Scan(samples, lambda at: np.full(len(at), threshold), None, outlined, filter_state)
    size, frame = channel.block, frame_length(channel.block)
    deviations = settings.noise_deviations * (settings.threshold_db == "auto" and not channel.is_capture)
    found = find_crossings(chunk, size, start - first, stop - first, deviations, threshold)
    thresholds = found.thresholds.astype(float) if deviations else np.full(len(found.thresholds), threshold)
    own = np.arange((start - first) // size, (stop - first - 1) // size + 1)
    outlined = outline(channel, start // size, found.low[own], found.high[own], thresholds[own // (frame // size)])
    return Scan(
        first + found.samples, lambda at: thresholds[(at - first) // frame], found.may_start, outlined, filter_state
    )
