"""Detection and hit features on one thread, and the memory of a long stream."""

from functools import partial
from itertools import pairwise

import numpy as np
import openae.features as openae
from harness import analysed, race, simulated_hits, wood_stream
from threadpoolctl import threadpool_limits
from vallenae import features as vallen
from vallenae import timepicker

from tincry.core.data import from_db
from tincry.dsp import DetectorState, Timing, detect, noise_threshold
from tincry.dsp.baseline import block_length
from tincry.dsp.detect import hits_of
from tincry.dsp.floating import context_of, find_crossings
from tincry.features import hit_features
from tincry.hits.settings import HitFeatureSettings
from tincry.hits.streams.slices import CHUNK_SAMPLES
from tincry.simulate import simulate

RATE, THRESHOLD_DB = 2_000_000, 40
EDGES = HitFeatureSettings().band_edges_hz
OPENAE = [
    openae.rms, openae.crest_factor, openae.impulse_factor, openae.shape_factor, openae.clearance_factor,
    openae.skewness, openae.kurtosis, openae.zero_crossing_rate, openae.spectral_peak_frequency,
    openae.spectral_centroid, openae.spectral_variance, openae.spectral_skewness, openae.spectral_kurtosis,
    openae.spectral_entropy, openae.spectral_flatness,
]  # fmt: skip


def peer_features(signal, threshold):
    peak = vallen.peak_amplitude_index(signal)
    both = openae.Input(RATE, signal, np.fft.rfft(signal).astype(np.complex64))
    return [
        vallen.peak_amplitude(signal),
        vallen.rise_time(signal, threshold, RATE, index_peak=peak),
        vallen.duration(signal, threshold, RATE),
        vallen.counts(signal, threshold),
        vallen.counts(signal[: peak + 1], threshold),
        vallen.energy(signal, RATE),
        vallen.signal_strength(signal, RATE),
        timepicker.aic(signal[: peak + 4])[1],
        openae.spectral_rolloff(both, 0.95),
        *(feature(both) for feature in OPENAE),
        *(openae.partial_power(both, low, high) for low, high in pairwise(EDGES)),
    ]


def floating(stream, rate_hz, timing):
    """In chunks with their context, as a file is."""
    state, size = DetectorState(), block_length(rate_hz)
    for start in range(0, len(stream), CHUNK_SAMPLES):
        stop = min(start + CHUNK_SAMPLES, len(stream))
        first, last = np.maximum(context_of(start, stop, size), 0).tolist()
        found = find_crossings(stream[first:last], size, start - first, stop - first, 7.5, 1e-7)
        _, state = hits_of(first + found.samples, found.may_start, stop, timing, state)


def main(scratch):
    with threadpool_limits(1):
        stream = simulate("stream").dataset.recordings[0].read(1)
        threshold, timing = noise_threshold(stream, 7.5)[1], Timing(400, 200, 100_000)
        race("Detection, fixed", lambda: detect(stream, threshold, timing), stream.max, "np.max", 0.5, rounds=20)
        for rate in (5e5, 2e6, 1e7):
            race(f"Floating at {rate:g} Hz", partial(floating, stream, rate, timing), stream.max, "np.max", 0.5, 20)
        hits, level = simulated_hits(2000), float(from_db(THRESHOLD_DB))
        race(
            "Features and onset, 2,000 x 2,048",
            lambda: hit_features(hits, RATE, threshold_db=THRESHOLD_DB),
            lambda: [peer_features(each, level) for each in hits],
            "vallenae with openae-core",
            7,
        )
    path = wood_stream(scratch)
    time, peak = analysed(path, scratch)
    print(f"analyze on 1.85e8 samples, with the report: {peak:.0f} MB (target under 1,000), {time:.1f} s")
