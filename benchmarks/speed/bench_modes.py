"""EMD and EEMD, on noise, bursts, a simulated stream and a recorded one."""

import os

os.environ["RAYON_NUM_THREADS"] = "1"

import modewise
import numpy as np
from harness import REAL_DATA, race, simulated_hits
from PyEMD import EEMD, EMD
from threadpoolctl import threadpool_limits

import tincry
from tincry import dsp
from tincry.simulate import simulate

# PyEMD's thresholds are in the signal's units, and would stop it early on microvolts.
SCALE_FREE = {"svar_thr": 0, "std_thr": 0, "range_thr": 1e-15, "total_power_thr": 0}
SEGMENT, MILLION = 10_000, 1_000_000


def each(function, signals):
    return lambda: [function(signal) for signal in signals]


def four_imfs_race(name, signals, target, rounds):
    ours, peer = each(lambda x: dsp.emd(x, 4), signals), EMD(FIXE=10, **SCALE_FREE)
    race(name, ours, each(lambda x: peer.emd(x, max_imf=4), signals), "PyEMD", target, rounds=rounds)


def main(scratch):
    hits = simulated_hits(MILLION // 2048 + 1).astype(float)
    streams = {
        "noise": np.random.default_rng(19).normal(size=MILLION),
        "bursts": hits.ravel()[:MILLION],
        "simulated wood": simulate("wood").dataset.recordings[0].read(1, 120 * MILLION, 121 * MILLION).astype(float),
    }
    if REAL_DATA.is_dir():
        bearing = tincry.read(REAL_DATA / "vallen" / "bearing.pridb").recordings[0]
        streams["vallen/bearing"] = bearing.read(1, MILLION, 2 * MILLION).astype(float)
    with threadpool_limits(1):
        for kind, stream in streams.items():
            four_imfs_race(f"EMD, 10,000 samples of {kind}", stream.reshape(-1, SEGMENT)[::25], 40, rounds=3)
        for kind in ("noise", list(streams)[-1]):
            four_imfs_race(f"EMD, a million samples of {kind}", [streams[kind]], 30, rounds=1)
        segments = streams["simulated wood"].reshape(-1, SEGMENT)
        ours = each(lambda x: dsp.emd(x, 4), segments[:6])
        theirs = each(lambda x: modewise.emd(x[None], 5e5, stop="fixed", max_imfs=4), segments[:6])
        race("EMD, 10,000 samples of simulated wood", ours, theirs, "modewise", 12, rounds=3)
        for sifts, words in ((10, "10 sifts"), (None, "stopping rule")):
            peer = EMD(FIXE=sifts or 0, **SCALE_FREE)
            ours = each(lambda x, sifts=sifts: dsp.emd(x, sifts=sifts), hits[:3])
            race(f"Full EMD, 2,048 samples, {words}", ours, each(peer.emd, hits[:3]), "PyEMD", 80, rounds=3)
        ensemble = EEMD(trials=6, parallel=False, ext_EMD=EMD(FIXE=10, **SCALE_FREE))
        ours, theirs = lambda: dsp.eemd(hits[0], trials=6), lambda: ensemble.eemd(hits[0], max_imf=10)
        race("EEMD, 2,048 samples, 6 trials", ours, theirs, "PyEMD", 80, rounds=3)
        for name, work in (
            ("EMD", lambda jobs: dsp.emd(segments, 4, jobs=jobs)),
            ("EEMD", lambda jobs: dsp.eemd(hits[:16], trials=20, jobs=jobs)),
        ):
            race(f"{name} batch on two cores", lambda w=work: w(2), lambda w=work: w(1), "one core", 1.7, rounds=3)
