"""Signal processing: arrays in, arrays out. Most functions take one signal or a batch (signals x samples)."""

from tincry.dsp.bandpass import bandpass, design_bandpass
from tincry.dsp.bands import dwt_bands, packet_bands
from tincry.dsp.detect import DetectorState, Timing, count_events, detect, open_hit
from tincry.dsp.hilbert import hilbert_spectrum, imf_measures, instantaneous, marginal_spectrum, pick_imfs, reconstruct
from tincry.dsp.modes import eemd, emd
from tincry.dsp.noise import noise_threshold
from tincry.dsp.onset import aic_onset
from tincry.dsp.wavelets import Morlet, Morse, cwt, frequency_axis, scalogram

__all__ = [
    "DetectorState", "Morlet", "Morse", "Timing", "aic_onset", "bandpass", "count_events", "cwt", "design_bandpass",
    "detect", "dwt_bands", "eemd", "emd", "frequency_axis", "hilbert_spectrum", "imf_measures", "instantaneous",
    "marginal_spectrum", "noise_threshold", "open_hit", "packet_bands", "pick_imfs", "reconstruct", "scalogram",
]  # fmt: skip
