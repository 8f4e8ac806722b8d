"""Any stretch of a stream as the detector sees it, from the whole test to single samples."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tincry.core.data import to_db
from tincry.hits.preview.extremes import COLUMNS, Trace, column_width
from tincry.hits.preview.passes import Detection, Outline, Track
from tincry.hits.preview.spectra import WINDOW, Spectra, spread
from tincry.hits.settings import DetectSettings

# A view of no more than this is read from the file, and need not wait for the passes.
_CLOSE_SAMPLES, _CLOSE_STRETCHES = 2**18, 8
# Each is a read of its own, which is slow in a compressed file.
_HIT_PLACES, _NOISE_PLACES, _WINDOWS_IN_A_PLACE = 16, 6, 8


class View(NamedTuple):
    """`width` is the samples in a column. `automatic` and `hits` are as a `Detection`'s thresholds and hits.

    Unless the view `is_settled`, its hits are those found so far, or if it `is_close`, those of a look at it alone.
    """

    signal: Trace
    width: int
    automatic: np.ndarray
    hits: np.ndarray
    is_close: bool
    is_settled: bool


def deciding_settings(settings: DetectSettings) -> DetectSettings:
    """Without those that have no say in where a stream's hits begin and end."""
    return settings.model_copy(update=dict.fromkeys(("stored_hits", "pdt_s", "pretrigger_s"), "auto"))


def automatic_settings(settings: DetectSettings) -> DetectSettings:
    """Only those that have a say in the automatic threshold."""
    return DetectSettings(**settings.model_dump(include={"noise_deviations", "floating", "bandpass_hz"}))


def signal_settings(settings: DetectSettings) -> DetectSettings:
    """Only those that have a say in the signal."""
    return DetectSettings(floating=settings.floating, bandpass_hz=settings.bandpass_hz)


@dataclass(frozen=True)
class StreamPreview:
    """Three passes, so that a new threshold needs only `chosen` anew. That may be the `automatic` one itself."""

    outline: Outline
    automatic: Detection
    chosen: Detection

    @property
    def track(self) -> Track:
        return self.outline.track

    @property
    def share_done(self) -> float:
        return min(each.done for each in (self.outline, self.automatic, self.chosen)) / self.track.n_samples

    @property
    def automatic_db(self) -> float:
        """The median so far, which in the end is the one that a run states."""
        thresholds = self.automatic.thresholds[:, 1]
        return float(to_db(np.median(thresholds))) if len(thresholds) else np.nan

    def advance(self) -> None:
        """The pass that is furthest behind takes a step. The detector reads more, so the outline finds that read."""
        min((self.chosen, self.automatic, self.outline), key=lambda each: each.done).step()

    def view(self, start_s: float, stop_s: float) -> View:
        pieces = list(self.track.pieces(start_s, stop_s))
        is_close, is_settled = self._is_close(pieces), self.chosen.settled_s > stop_s
        rate_hz = max((self.track.stretches[at].rate_hz for at, _, _ in pieces), default=0)
        unit = 1 if is_close else self.outline.bin_width
        width = -(-column_width((stop_s - start_s) * rate_hz) // unit) * unit
        # Thresholds come first, as their read holds the signal's.
        automatic = self._automatic_near(pieces) if is_close else self._automatic_between(start_s, stop_s)
        signal = Trace.joined([self._trace(*each, width, is_close) for each in pieces])
        return View(signal, width, automatic, self._hits(start_s, stop_s), is_close, is_settled)

    def spectra(self, start_s: float, stop_s: float) -> Spectra:
        """Before the band, at a few places spread over the view."""
        track, hits = self.track, self._hits(start_s, stop_s)
        if not self._is_close(list(track.pieces(start_s, stop_s))):
            # To reach a place that no pass has, a compressed file must be read all the way.
            stop_s = max(min(stop_s, self.chosen.settled_s), start_s)
        pieces = list(track.pieces(start_s, stop_s))
        rate_hz = track.stretches[pieces[0][0] if pieces else 0].rate_hz
        pieces = [each for each in pieces if track.stretches[each[0]].rate_hz == rate_hz]
        window_s = WINDOW / rate_hz
        loud = [
            track.stretches[at].read(track.number, start - WINDOW // 4, start + 3 * WINDOW // 4)
            for first_s in hits[spread(len(hits), _HIT_PLACES), 0]
            for at, start, _ in track.pieces(first_s, first_s)
            if track.stretches[at].rate_hz == rate_hz
        ]
        quiet = []
        for at, start in _places(pieces):
            samples = track.stretches[at].read(track.number, start, start + _WINDOWS_IN_A_PLACE * WINDOW)
            for into in range(0, len(samples), WINDOW):
                begin_s = track.seconds(at, np.array(start + into))
                # A hit rings on under the threshold.
                if not np.any((hits[:, 0] < begin_s + window_s) & (hits[:, 1] > begin_s - window_s)):
                    quiet.append(samples[into : into + WINDOW])
        return Spectra.of(loud, quiet, rate_hz)

    def _is_close(self, pieces: list[tuple[int, int, int]]) -> bool:
        most = max(_CLOSE_SAMPLES, self.outline.bin_width * COLUMNS)
        return len(pieces) <= _CLOSE_STRETCHES and sum(stop - start for _, start, stop in pieces) <= most

    def _trace(self, at: int, start: int, stop: int, width: int, is_close: bool) -> Trace:
        stretch = self.track.stretches[at]
        if is_close:
            start = start // width * width
            trace = Trace.of(self.outline.samples(at, start, stop), width, start)
        else:
            trace = self.outline.extremes[at].between(start, stop, width)
        return trace.timed(stretch.start_s, stretch.rate_hz)

    def _hits(self, start_s: float, stop_s: float) -> np.ndarray:
        pieces = list(self.track.pieces(start_s, stop_s))
        if self.chosen.settled_s <= stop_s and pieces and self._is_close(pieces):
            hits = np.concatenate([self.chosen.hits_near(*each) for each in pieces])
        else:
            hits = self.chosen.hits
        return hits[(hits[:, 1] >= start_s) & (hits[:, 0] <= stop_s)]

    def _automatic_near(self, pieces: list[tuple[int, int, int]]) -> np.ndarray:
        rows = [np.empty((0, 2))]
        for at, start, stop in pieces:
            samples = start + spread(stop - start, COLUMNS)
            rows.append(np.c_[self.track.seconds(at, samples), self.automatic.thresholds_at(at, samples)])
        return np.concatenate(rows)

    def _automatic_between(self, start_s: float, stop_s: float) -> np.ndarray:
        course = self.automatic.thresholds
        first, last = np.searchsorted(course[:, 0], [start_s, stop_s])
        course = course[max(first - 1, 0) : last + 1]
        highest = Trace.of(course[:, 1], count := max(len(course) // COLUMNS, 1)).high
        return np.c_[course[::count, 0], highest]


def _places(pieces: list[tuple[int, int, int]]) -> list[tuple[int, int]]:
    """Stretches and samples in them, spread over the pieces."""
    chosen = [pieces[each] for each in spread(len(pieces), _NOISE_PLACES)]
    places = []
    for at, start, stop in chosen:
        step = max((stop - start) * len(chosen) // _NOISE_PLACES + 1, _WINDOWS_IN_A_PLACE * WINDOW)
        places += [(at, each) for each in range(start, stop, step)]
    return places
