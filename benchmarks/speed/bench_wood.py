"""The wood paper's job at its size, on a simulated four-stage test, against PyEMD and PyWavelets."""

import os
import shutil
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pywt
from harness import RACES, REAL_DATA, in_own_process, race, seconds, wood_stream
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

SEGMENT, SAMPLED_SEGMENTS = 10_000, 120


def peer_imfs(segment):
    return EMD(FIXE=10, range_thr=0, total_power_thr=0).emd(segment.astype(float), max_imf=4)[:4]


def peer_features(segment):
    imfs = peer_imfs(segment)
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
    return compute_sets(waveforms, pd.Series(0.0, waveforms.index.index), settings, jobs)


def trained(path, run, jobs=None):
    """Seconds and peak megabytes, from nothing kept."""
    shutil.rmtree(run.parent / PARTS_FOLDER, ignore_errors=True)
    options = f"stages={str(path.with_name('stages.csv'))!r}, recipe='wood-stages', out={str(run)!r}, jobs={jobs}"
    return in_own_process(f"import tincry; tincry.train({str(path)!r}, {options})")


def main(scratch):
    """With WOOD_RACE_ONLY set, it ends after the race."""
    path, run = wood_stream(scratch), scratch / "run"
    [recording] = tincry.read(path).recordings
    count = recording.n_samples // SEGMENT
    starts = np.linspace(0, count - 1, SAMPLED_SEGMENTS).astype(int) * SEGMENT
    sample, scale = [recording.read(1, start, start + SEGMENT) for start in starts], count / SAMPLED_SEGMENTS
    with ProcessPoolExecutor(core_count(), initializer=threadpool_limits, initargs=(1,)) as pool:
        list(pool.map(peer_features, sample[:4]))
        name, peaks = "train with wood-stages, 1.85e8 samples", []

        def ours():
            peaks.append(trained(path, run)[1])

        race(name, ours, lambda: list(pool.map(peer_imfs, sample)), "PyEMD's part alone", 20, rounds=1, scale=scale)
        print(f"{peaks[-1]:.0f} MB (target under 1,000)")
        if os.environ.get("WOOD_RACE_ONLY"):
            return
        peer = seconds(lambda: list(pool.map(peer_features, sample))) * scale
    tincry.dsp.emd(np.arange(99.0) % 7)  # loads the compiled code
    features, alone = (seconds(lambda jobs=jobs: our_features(path, jobs)) for jobs in (Jobs(), Jobs(1)))
    print(f"The features: {peer / features:.1f}x the peers (target 22x); {features:.1f} s against {peer:.0f} s")
    print(f"On {core_count()} cores they are {alone / features:.2f}x as fast as on one (target 1.7x)")
    print(f"On {core_count()} cores train is {trained(path, run, 1)[0] / RACES[-1].seconds:.2f}x as fast as on one")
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
