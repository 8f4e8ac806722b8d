"""Detection against the simulator's truth, and EMD against PyEMD on real, quantised waveforms."""

import numpy as np
from harness import REAL_DATA
from PyEMD import EMD

import tincry
from tincry.hits.streams.detection import cut_hits
from tincry.simulate import score_detection, simulate

SETS = ("lead-angle", "source-depth/position-01.npz", "pla-tensile/P0_2.pridb", "plate-location", "mistras")


def difference(signal):
    peer = EMD(FIXE=10, range_thr=0, total_power_thr=0).emd(signal, max_imf=4)[:4]
    return np.abs(tincry.dsp.emd(signal, 4)[: len(peer)] - peer).max() / np.abs(signal).max()


def main(scratch):
    for seed in range(3):
        simulation = simulate("stream", seed=seed)
        hits = cut_hits(simulation.dataset.recordings).dataset.hits
        score, level = score_detection(hits, simulation.truth), hits["threshold_db"].max() + 12
        own, merged = (score.found_share(level, count_merged=each) for each in (False, True))
        print(
            f"Bursts 12 dB over: {own:.1%} with a hit of their own, {merged:.1%} in any; {len(score.false_hits)} false"
        )
    for name in SETS * REAL_DATA.is_dir():
        waveforms = tincry.read(REAL_DATA / name).waveforms
        signals = waveforms.select(waveforms.index.index[:: len(waveforms) // 60]).read()
        found = np.array([difference(each[:2048].astype(float)) for each in signals])
        apart = found[found > 1e-9]
        sizes = (
            f", by a median of {np.median(apart):.2%} and at most {apart.max():.1%} of the peak" if len(apart) else ""
        )
        print(f"{name}: {len(apart)} of {len(found)} differ from PyEMD{sizes}")
