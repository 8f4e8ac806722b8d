"""Is the verdict `clear` where there are kinds, and only there? It needs the real recordings."""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
from continua import KINDS, continuum
from harness import REAL_DATA
from real_sets import one_depth_at_all_positions

import tincry
from tincry.cluster.choose import fit_clusters
from tincry.cluster.settings import ClusterSettings
from tincry.evidence.verdict import judge
from tincry.simulate import simulate

# The verdict was developed on lower seeds.
FRESH_SEEDS = range(6000, 6040)


def rescaled(path, seed):
    """One real waveform at a test's amplitudes, in noise with the spectrum and level of its pre-triggers."""
    dataset, random = tincry.read(path), np.random.default_rng(seed)
    index, signals = dataset.waveforms.index, dataset.waveforms.read()
    lead, length = int(index["pretrigger"].min()) * 4 // 5, int(index["n_samples"].min())
    spectra = np.abs(np.fft.rfft([(each[:lead] - each[:lead].mean()) * np.hanning(lead) for each in signals], length))
    shaping = np.sqrt(np.median(spectra**2, axis=0) / np.log(2) / np.sum(np.hanning(lead) ** 2))
    noise = np.fft.irfft(np.fft.rfft(random.normal(size=(len(signals), length))) * shaping, length)
    peaks = np.array([np.abs(each[:length]).max() for each in signals])
    shape = signals[np.argsort(peaks)[-10 - seed]][:length]
    return {"waveforms": peaks[:, None] * shape / np.abs(shape).max() + noise, "rate_hz": index["rate_hz"].iloc[0]}


def cloud_verdict(kind, seed):
    normal = np.random.default_rng(seed).normal(size=(300, 8))
    if kind == "curved":
        normal[:, :2] = np.c_[3 * normal[:, 0], 2 * normal[:, 0] ** 2 + normal[:, 1]]
    rows = {"skewed": np.exp(normal), "long": normal * [20, 1, 1, 1, 1, 1, 1, 1], "curved": normal}[kind]
    model = fit_clusters(rows, ClusterSettings(), seed).model
    return judge(model, rows, model.labels_, seed).word


def outcome(inputs, **options):
    found = tincry.analyze(inputs, **options).summary["clustering"]
    return found["k"], found["verdict"]


def first_sensor_pairs(run):
    """For each pair of clusters that the first sensor tells apart at 80%, whether the report names it."""
    named = [pair for each in run.summary["confounds"] if each["voids"] for pair in each["pairs"]]
    events = run.events[~run.events["after_break"]]
    shares = pd.crosstab(events["cluster"], events["first_channel"], normalize="index")
    pairs = combinations(shares.index, 2)
    return [[a, b] in named for a, b in pairs if np.maximum(shares.loc[a], shares.loc[b]).sum() / 2 >= 0.8]


def real_kinds():
    angles = [REAL_DATA / "lead-angle" / f"{angle}deg.npz" for angle in (20, 40)]
    print("20 and 40 degrees:", Counter(outcome(angles, seed=seed) for seed in range(3)))
    print("demo:", Counter(outcome(simulate("demo", seed=seed).dataset) for seed in range(5)))
    print("source-depth:", Counter(map(outcome, sorted(REAL_DATA.glob("source-depth/*.npz")))))


def real_places():
    for depth in ("top", "side", "bottom"):
        arrays = one_depth_at_all_positions(REAL_DATA, depth)
        print(f"{depth} at seven positions:", [outcome(arrays, clusters=k) for k in (None, 2, 3, 7)])
    for path in [*sorted(REAL_DATA.glob("pla-*")), *sorted(REAL_DATA.glob("pla-*/*.pridb"))]:
        for k in (None, 2, 3):
            run = tincry.analyze(path, clusters=k)
            if found := run.summary.get("clustering"):
                causes = [each["by"] for each in found["confounds"]]
                print(f"{path.stem}, k {k}:", found["k"], found["verdict"], causes, first_sensor_pairs(run))


def single_populations():
    for path in sorted(REAL_DATA.glob("pla-tensile/*.tradb")):
        print(f"one waveform of {path.stem}:", Counter(outcome(rescaled(path, seed))[1] for seed in range(10)))
    for kind in ("skewed", "long", "curved"):
        print(f"one {kind} cloud:", Counter(cloud_verdict(kind, seed) for seed in range(20)))
    for kind in KINDS:
        print(f"continuum, {kind}:", Counter(outcome(continuum(kind, seed))[1] for seed in FRESH_SEEDS))


def main(scratch):
    real_kinds()
    real_places()
    single_populations()
