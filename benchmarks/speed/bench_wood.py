"""The wood paper's job at its size, on a simulated four-stage test, against PyEMD and PyWavelets."""

import shutil
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pywt
from harness import REAL_DATA, in_own_process, seconds, wood_stream
from PyEMD import EMD
from scipy.stats import entropy
from threadpoolctl import threadpool_limits

import tincry
from tincry.core.jobs import Jobs, core_count
from tincry.core.parts import PARTS_FOLDER
from tincry.features.automatic import resolved
from tincry.features.sets import compute_sets
from tincry.hits.streams.segments import cut_segments
from tincry.simulate import SCENARIOS, Scenario, simulate
from tincry.store import load_run
from tincry.store.recipes import load_recipe

SAMPLED_SEGMENTS = 120


def peer_features(segment):
    imfs = EMD(FIXE=10, range_thr=0, total_power_thr=0).emd(segment.astype(float), max_imf=4)[:4]
    bands, features = pywt.wavedec(imfs.sum(axis=0), "db4", level=8), []
    for band in bands:
        span, rms, mean = np.ptp(band), np.sqrt(np.mean(band**2)), np.abs(band).mean()
        margin = span / np.sqrt(np.abs(band)).mean() ** 2
        features += [entropy(np.histogram(band, 64)[0]), span / rms, span / mean, margin, rms / mean]
    return features + [np.abs(bands[i + 1]).mean() / np.abs(bands[i]).mean() for i in range(8)]


def our_features(path, jobs):
    recipe = load_recipe("wood-stages")
    waveforms = cut_segments(tincry.read(path).recordings, recipe.segment, jobs=jobs).dataset.waveforms
    settings = resolved(recipe.features, 150e3, 5e5, segments=True)
    return waveforms, compute_sets(waveforms, pd.Series(0.0, waveforms.index.index), settings, jobs)


def main(scratch):
    path, run = wood_stream(scratch), scratch / "run"
    tincry.dsp.emd(np.arange(99.0) % 7)  # compiles
    start = time.perf_counter()
    waveforms, table = our_features(path, Jobs())
    features = time.perf_counter() - start
    sample = waveforms.select(np.linspace(0, len(waveforms) - 1, SAMPLED_SEGMENTS).astype(int)).read()
    with ProcessPoolExecutor(core_count(), initializer=threadpool_limits, initargs=(1,)) as pool:
        list(pool.map(peer_features, sample[:4]))
        peer = seconds(lambda: list(pool.map(peer_features, sample))) * len(waveforms) / len(sample)
    print(
        f"{table.shape} features: {peer / features:.1f}x the peers (target 22x); {features:.1f} s against {peer:.0f} s"
    )
    alone = seconds(lambda: our_features(path, Jobs(1)))
    print(f"On {core_count()} cores they are {alone / features:.2f}x as fast as on one (target 1.7x)")
    train = "import tincry; tincry.train({!r}, stages={!r}, recipe='wood-stages', out={!r}, jobs={})"
    arguments = str(path), str(path.with_name("stages.csv")), str(run)
    shutil.rmtree(scratch / PARTS_FOLDER, ignore_errors=True)
    whole, peak = in_own_process(train.format(*arguments, None))
    print(f"The whole of train: {peer / whole:.1f}x (target 15x); {whole:.1f} s, {peak:.0f} MB (target under 1,000)")
    shutil.rmtree(scratch / PARTS_FOLDER)
    alone, _ = in_own_process(train.format(*arguments, 1))
    print(f"On {core_count()} cores it is {alone / whole:.2f}x as fast as on one")
    scores = load_run(run).summary["evaluation"]
    print(f"Accuracy: {scores['accuracy']:.3f} on blocks of time, {scores['random_accuracy']:.3f} at random")
    changes = {"duration_s": 140, "stage_ends": [0.18, 0.40, 0.70, 1]}
    second = simulate(Scenario.checked(SCENARIOS["wood"].model_dump() | changes), seed=1)
    scores = tincry.predict(run, second.dataset, stages=second.stages).summary["evaluation"]
    print(
        f"Second specimen: {scores['accuracy']:.3f} (target 0.90), calibration error {scores['calibration_error']:.3f}"
    )
    for kind in ("mounting", "position") * REAL_DATA.is_dir():
        files = sorted(REAL_DATA.glob(f"source-depth/{kind}*"))
        for recipe in ("default", "wood-stages"):
            scores = tincry.train(files, label="depth", recipe=recipe).summary["evaluation"]
            print(f"source-depth {kind}, {recipe}: {scores['accuracy']:.3f}, at random {scores['random_accuracy']:.3f}")
