"""EMD, EEMD and the scalogram on quantised, simulated signals."""

import os

os.environ["SSQ_PARALLEL"] = "0"
os.environ["RAYON_NUM_THREADS"] = "1"

import modewise
import numpy as np
import ssqueezepy
from harness import race, simulated_hits
from PyEMD import EEMD, EMD
from threadpoolctl import threadpool_limits

from tincry import dsp
from tincry.simulate import simulate

# PyEMD's thresholds are in the signal's units, and would stop it early on microvolts.
SCALE_FREE = {"svar_thr": 0, "std_thr": 0, "range_thr": 1e-15, "total_power_thr": 0}


def each(function, signals):
    return lambda: [function(signal) for signal in signals]


def main(scratch):
    stream = simulate("wood").dataset.recordings[0]
    segments = np.array([stream.read(1, start, start + 10_000) for start in range(0, 180_000_000, 15_000_000)], float)
    hits = simulated_hits(400).astype(float)
    with threadpool_limits(1):
        ours, name = each(lambda x: dsp.emd(x, 4), segments), "EMD, 10,000 samples, 4 IMFs, 10 sifts"
        race(name, ours, each(lambda x: EMD(FIXE=10, **SCALE_FREE).emd(x, max_imf=4), segments), "PyEMD", 25)
        race(name, ours, each(lambda x: modewise.emd(x[None], 5e5, stop="fixed", max_imfs=4), segments), "modewise", 12)
        for sifts, words in ((10, "10 sifts"), (None, "stopping rule")):
            peer = EMD(FIXE=sifts or 0, **SCALE_FREE)
            ours = each(lambda x, sifts=sifts: dsp.emd(x, sifts=sifts), hits[:10])
            race(f"Full EMD, 2,048 samples, {words}", ours, each(peer.emd, hits[:10]), "PyEMD", 80, rounds=3)
        ensemble = EEMD(trials=20, parallel=False, ext_EMD=EMD(FIXE=10, **SCALE_FREE))
        ours, theirs = lambda: dsp.eemd(hits[0], trials=20), lambda: ensemble.eemd(hits[0], max_imf=10)
        race("EEMD, 2,048 samples, 20 trials", ours, theirs, "PyEMD", 80, rounds=3)
        scalogram_race(hits[:50].astype(np.float32))
        for name, work in (
            ("EMD", lambda jobs: dsp.emd(np.tile(segments, (20, 1)), 4, jobs=jobs)),
            ("EEMD", lambda jobs: dsp.eemd(hits[:24], trials=20, jobs=jobs)),
            ("Scalogram", lambda jobs: dsp.scalogram(np.tile(hits, (2, 1)), 2e6, jobs=jobs)),
        ):
            race(f"{name} batch on two cores", lambda w=work: w(2), lambda w=work: w(1), "one core", 1.7)


def ssqueezepy_scalogram(length, rate_hz, size):
    """A function that makes the same image, padded to twice the length as ssqueezepy does."""
    wavelet = ssqueezepy.Wavelet(("gmw", {"gamma": 3, "beta": 20, "dtype": "float32"}))
    hz = dsp.frequency_axis(length, rate_hz, size[0])[::-1]
    scales = ((20 / 3) ** (1 / 3) * rate_hz / (2 * np.pi * hz)).astype(np.float32)

    def image(signal):
        transform = ssqueezepy.cwt(signal, wavelet, scales=scales, padtype="zero", cache_wavelet=True)[0]
        return np.abs(transform).reshape(*size, -1).mean(axis=2)

    return image


def scalogram_race(hits):
    ours, theirs = each(lambda x: dsp.scalogram(x, 2e6), hits), each(ssqueezepy_scalogram(2048, 2e6, (128, 128)), hits)
    race("Scalogram, 2,048 samples to 128 x 128", ours, theirs, "ssqueezepy", 5)
