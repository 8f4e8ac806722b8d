"""What a feature set is given: signals of one rate, cropped and denoised as the settings say."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from tincry.dsp import eemd, emd, pick_imfs, reconstruct
from tincry.dsp.modes import first_imfs

if TYPE_CHECKING:
    from tincry.features.settings import FeatureSettings

# With `span = "onset"`, the sets other than `spectrum` see this many windows.
SPAN_WINDOWS = 2

Value = TypeVar("Value")


def _once(compute: Callable[[Any], Value]) -> Callable[[Any], Value]:
    """Python 3.11's `cached_property` holds one lock for all instances, so threads would take turns."""

    def remembered(batch: Any) -> Value:
        known = vars(batch)
        if compute.__name__ not in known:
            known[compute.__name__] = compute(batch)
        return known[compute.__name__]

    return remembered


@dataclass(frozen=True)
class Batch:
    """Signals in volts, and the sample at which each begins. With `span = "record"` they are equally long."""

    records: Sequence[np.ndarray]
    rate_hz: float
    record_onsets: np.ndarray
    settings: "FeatureSettings"

    @property
    @_once
    def window(self) -> int:
        return max(round(float(self.settings.window_s) * self.rate_hz), 8)

    @property
    def lead(self) -> int:
        """Windows start this much before the onset, in case it was picked late."""
        return self.window // 20

    @property
    @_once
    def onsets(self) -> np.ndarray:
        """The onsets within `signals`."""
        return np.minimum(self.record_onsets, self.window + self.lead)

    @property
    @_once
    def signals(self) -> Sequence[np.ndarray] | np.ndarray:
        """What matters of each record, denoised."""
        if self.settings.span == "record":
            return denoised(np.array(self.records, np.float64), self.rate_hz, self.settings)
        starts, stops = self.record_onsets - self.onsets, self.record_onsets + SPAN_WINDOWS * self.window
        parts = [record[start:stop] for record, start, stop in zip(self.records, starts, stops, strict=True)]
        if self.settings.denoise == "none":
            return parts
        return [denoised(part[None], self.rate_hz, self.settings)[0] for part in parts]

    @property
    @_once
    def samples(self) -> np.ndarray:
        """Signals x samples over the span."""
        whole = self.settings.span == "record"
        return np.asarray(self.signals if whole else self.windows(SPAN_WINDOWS * self.window), np.float64)

    def windows(self, length: int) -> np.ndarray:
        """`length` samples of each signal from just before its onset, less its offset, and padded with silence."""
        windows = np.zeros((len(self.signals), length), np.float32)
        for window, signal, onset in zip(windows, self.signals, self.onsets.tolist(), strict=True):
            start, into = max(onset - self.lead, 0), max(self.lead - onset, 0)
            part, quiet = signal[start : start + length - into], signal[:onset] if onset >= 16 else signal
            window[into : into + len(part)] = part - quiet.sum() / max(len(quiet), 1)
        return windows


def decomposed(samples: np.ndarray, settings: "FeatureSettings", max_imfs: int | None) -> np.ndarray:
    """EMD, or EEMD where that is the chosen denoising. One core: the batches are already shared out."""
    sifts = settings.sifts or None
    if settings.denoise == "eemd":
        return eemd(samples, max_imfs, sifts, trials=settings.eemd_trials, noise=settings.eemd_noise, jobs=1)
    return emd(samples, max_imfs, sifts, jobs=1)


def kept_imfs(modes: np.ndarray, rate_hz: float, settings: "FeatureSettings") -> np.ndarray:
    if settings.keep_imfs == "auto":
        return pick_imfs(modes, rate_hz, band_hz=(2 / float(settings.window_s), rate_hz / 2))
    return np.arange(modes.shape[-2] - 1) < settings.keep_imfs


def denoised(samples: np.ndarray, rate_hz: float, settings: "FeatureSettings") -> np.ndarray:
    if settings.denoise == "none":
        return samples
    if settings.keep_imfs != "auto" and settings.denoise == "emd":
        return first_imfs(samples, settings.keep_imfs, settings.sifts or None)
    if settings.keep_imfs != "auto":
        # The signal less its residue is the sum of its IMFs.
        return np.array([signal - decomposed(signal, settings, settings.keep_imfs)[-1] for signal in samples])
    each_modes = (decomposed(signal, settings, None) for signal in samples)
    return np.array([reconstruct(modes, kept_imfs(modes, rate_hz, settings)) for modes in each_modes])
