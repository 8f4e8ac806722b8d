"""Signal processing: arrays in, arrays out."""

from tincry.dsp.bandpass import bandpass, design_bandpass
from tincry.dsp.detect import DetectorState, Timing, detect, noise_threshold, open_hit
from tincry.dsp.onset import aic_onset

__all__ = [
    "DetectorState",
    "Timing",
    "aic_onset",
    "bandpass",
    "design_bandpass",
    "detect",
    "noise_threshold",
    "open_hit",
]
