"""The wavelet transform and the scalogram at 128 frequencies.

It needs `pip install fCWT`, which is not in the extra `bench`, as it builds from source and needs the FFTW library.
"""

import os

os.environ["SSQ_PARALLEL"] = "0"

import numpy as np
import ssqueezepy
from harness import race, simulated_hits
from threadpoolctl import threadpool_limits

from tincry import dsp

RATE, ROWS = 2_000_000, 128
MORSE = ssqueezepy.Wavelet(("gmw", {"gamma": 3, "beta": 20, "dtype": "float32"}))
# fCWT pads only to a power of two. These lengths are the ones that `cwt` pads to the same.
PADDED_ALIKE = {2048: 2810, 100_000: 89_950}


def by_ssqueezepy(signal, hz):
    scales = ((20 / 3) ** (1 / 3) * RATE / (2 * np.pi * hz[::-1])).astype(np.float32)
    return ssqueezepy.cwt(signal, MORSE, scales=scales, padtype="zero", cache_wavelet=True)[0]


def by_fcwt(signal, hz):
    import fcwt  # Here, as the CNN's benchmark uses this module without it.

    return fcwt.cwt(signal, RATE, hz[0], hz[-1], ROWS, scaling="log")[1]


def as_image(transform):
    return np.abs(transform[:, : transform.shape[1] // 128 * 128]).reshape(ROWS, 128, -1).mean(axis=2)


def races(kind, stream, length):
    signal, hz = stream[:length], dsp.frequency_axis(length, RATE)
    rounds, of = 15 if length < 10_000 else 2, f"{length:,} samples of {kind}"

    def transform():
        return dsp.cwt(signal, RATE)

    def image():
        return dsp.scalogram(signal, RATE)

    race(f"cwt, {of}", transform, lambda: by_ssqueezepy(signal, hz), "ssqueezepy", 2, rounds)
    alike, its_hz = stream[: PADDED_ALIKE[length]], dsp.frequency_axis(PADDED_ALIKE[length], RATE)
    name = f"cwt, {len(alike):,} samples of {kind}, padded alike"
    race(name, lambda: dsp.cwt(alike, RATE), lambda: by_fcwt(alike, its_hz), "fCWT", 1, rounds)
    if stream.dtype == np.float32:
        race(f"Scalogram, {of}", image, lambda: as_image(by_fcwt(signal, hz)), "fCWT", 3, rounds)
        race(f"Scalogram, {of}", image, lambda: as_image(by_ssqueezepy(signal, hz)), "ssqueezepy", 5, rounds)


def main(scratch):
    hits = simulated_hits(400)
    # Both peers work in single precision, whatever they are given.
    streams = {"float32 bursts": hits.ravel(), "float64 noise": np.random.default_rng(19).normal(size=100_000)}
    with threadpool_limits(1):
        for kind, stream in streams.items():
            for length in PADDED_ALIKE:
                races(kind, stream, length)
        few, hz = hits[:16], dsp.frequency_axis(hits.shape[1], RATE)
        images, its = lambda: dsp.scalogram(few, RATE, jobs=1), lambda: [as_image(by_fcwt(hit, hz)) for hit in few]
        race("Scalograms of 16 hits of 2,048 samples", images, its, "fCWT", 3)
        two, one = (lambda jobs=jobs: dsp.scalogram(hits, RATE, jobs=jobs) for jobs in (2, 1))
        race("Scalogram batch on two cores", two, one, "one core", 1.7, rounds=3)
