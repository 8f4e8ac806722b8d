"""Continuous recordings. The page asks for the passes' steps, so they rest when nobody looks."""

from time import monotonic

import numpy as np
from pydantic import FiniteFloat

from tincry.app.desk import Desk
from tincry.app.questions import AboutStudy
from tincry.app.threshold.band import require_fitting
from tincry.core.data import Dataset, Recording
from tincry.core.errors import InputError
from tincry.hits.preview.extremes import COLUMNS
from tincry.hits.preview.passes import Detection, Outline, Track
from tincry.hits.preview.stream import StreamPreview, automatic_settings, deciding_settings, signal_settings

_TURN_S = 0.4


class AboutTrack(AboutStudy):
    source: str
    section: int = 0
    channel: int


class AboutView(AboutTrack):
    start_s: FiniteFloat
    stop_s: FiniteFloat


def entries(dataset: Dataset) -> list[dict[str, object]]:
    clocks: dict[tuple[str, int], list[Recording]] = {}
    for each in dataset.recordings:
        clocks.setdefault((each.source, each.section), []).append(each)
    return [
        {
            "source": source,
            "section": section,
            "is_stream": True,
            "channels": sorted({number for each in own for number in each.channels}),
            "rate_hz": max(each.rate_hz for each in own),
            "start_s": min(each.start_s for each in own),
            "stop_s": max(each.start_s + each.n_samples / each.rate_hz for each in own),
        }
        for (source, section), own in clocks.items()
    ]


def survey(desk: Desk, question: AboutTrack) -> dict[str, object]:
    """Go on through the recording for a moment, and tell what is known of the whole of it."""
    preview, until = _preview(desk, question), monotonic() + _TURN_S
    require_fitting(preview.chosen.settings.bandpass_hz, (each.rate_hz for each in preview.track.stretches))
    while preview.share_done < 1 and monotonic() < until:
        preview.advance()
    share, track = preview.share_done, preview.track
    return {
        "share": share,
        "signal": preview.view(*track.span_s).signal._asdict(),
        "stretches": len(track.stretches),
        "hits": len(preview.chosen.hits),
        "automatic_db": preview.automatic_db,
    }


def view(desk: Desk, question: AboutView) -> dict[str, object]:
    preview, start_s, stop_s = _preview(desk, question), question.start_s, question.stop_s
    drawn_s = preview.track.time_of(preview.outline.done)
    seen, hits, middle_s = preview.view(start_s, stop_s), preview.chosen.hits, (start_s + stop_s) / 2
    # Hits that begin in the same column share a mark.
    columns = np.floor((seen.hits[:, 0] - start_s) * COLUMNS / max(stop_s - start_s, 1e-12))
    firsts, counts = np.unique(columns, return_index=True, return_counts=True)[1:]
    return {
        "start_s": start_s,
        "stop_s": stop_s,
        "signal": seen.signal._asdict(),
        "width": seen.width,
        "automatic": seen.automatic,
        "marks": np.c_[seen.hits[firsts, 0], seen.hits[firsts + counts - 1, 1]],
        "hits": len(seen.hits),
        "is_close": seen.is_close,
        "is_settled": seen.is_settled,
        "unread_from_s": None if seen.is_close or drawn_s > stop_s else drawn_s,
        "previous": next(iter(hits[hits[:, 1] < middle_s - _slack_s(question)][::-1]), None),
        "next": next(iter(hits[hits[:, 0] > middle_s + _slack_s(question)]), None),
    }


def _slack_s(question: AboutView) -> float:
    """A hit of one sample in the middle of the view lies neither before nor after it, whatever the rounding."""
    return (question.stop_s - question.start_s) * 1e-4


def spectra(desk: Desk, question: AboutView) -> dict[str, object]:
    return _preview(desk, question).spectra(question.start_s, question.stop_s)._asdict()


def _preview(desk: Desk, question: AboutTrack) -> StreamPreview:
    study = desk.study(question.study)
    dataset, settings = desk.dataset(study), deciding_settings(study.recipe.detect)
    # The dataset is kept beside its track, so that no other can get its id.
    key = id(dataset), question.source, question.section, question.channel
    track = desk.kept("track", key, lambda: (_track(dataset, question), dataset))[0]
    of_signal, of_noise = signal_settings(settings), automatic_settings(settings)
    outline = desk.kept("outline", (track, repr(of_signal)), lambda: Outline(track, of_signal))
    chosen = automatic = desk.kept("automatic", (track, repr(of_noise)), lambda: Detection(track, of_noise))
    if repr(settings) != repr(of_noise):
        chosen = desk.kept("detection", (track, repr(settings)), lambda: Detection(track, settings))
    return StreamPreview(outline, automatic, chosen)


def _track(dataset: Dataset, question: AboutTrack) -> Track:
    clock = question.source, question.section
    own = [each for each in dataset.recordings if (each.source, each.section) == clock and each.n_samples]
    if not (own := [each for each in own if question.channel in each.channels]):
        raise InputError(f"{question.source} has no samples on channel {question.channel}. Choose another.")
    return Track(own, question.channel)
