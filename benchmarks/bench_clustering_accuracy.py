"""The default recipe against known classes, and its verdict where there are none. It needs the real recordings."""

from collections import Counter
from itertools import combinations

import numpy as np
from harness import REAL_DATA
from sklearn.metrics import adjusted_rand_score, roc_auc_score

import tincry
from tincry.cluster import ClusterSettings, fit_clusters
from tincry.evidence.verdict import judge
from tincry.simulate import simulate


def ari(inputs, label, k, **options):
    hits = tincry.analyze(inputs, clusters=k, **options).hits
    return adjusted_rand_score(hits[label], hits["cluster"])


def without_half_of_sensor_2(path):
    arrays = dict(np.load(path))
    kept = (arrays["channel"] == 1) | (np.random.default_rng(0).random(len(arrays["channel"])) < 0.5)
    return {name: values[kept] if values.ndim else values for name, values in arrays.items()}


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
    return found["k"], found["verdict"], [each["by"] for each in found["confounds"]]


def main(scratch):
    angles = sorted(REAL_DATA.glob("lead-angle/*.npz"))
    print("lead-angle pairs, ARI:", np.mean([ari(pair, "angle", 2) for pair in combinations(angles, 2)]).round(3))
    for kind in ("mounting", "position"):
        files = sorted(REAL_DATA.glob(f"source-depth/{kind}*.npz"))
        halved = [without_half_of_sensor_2(path) for path in files]
        for name, inputs, join in (
            (kind, files, True),
            ("  half of sensor 2", halved, True),
            ("  unjoined", halved, False),
        ):
            scores = [ari(each, "depth", 3, settings={"prepare.join_sensors": join}) for each in inputs]
            print(f"{name}, ARI: {np.mean(scores):.3f}")
        print("  k free:", Counter(outcome(path)[:2] for path in files))
    print("20 and 40 degrees, k free:", Counter(outcome([angles[0], angles[-1]], seed=seed)[:2] for seed in range(3)))
    print("demo, k free:", Counter(outcome(simulate("demo", seed=seed).dataset)[:2] for seed in range(5)))
    for path in sorted(REAL_DATA.glob("pla-tensile/*.tradb")):
        run = tincry.analyze(path)
        hits = run.hits[run.hits["cluster"].isin(run.summary["clustering"]["clusters"])]
        areas = [roc_auc_score(hits["cluster"] == each, hits["amplitude_db"]) for each in hits["cluster"].unique()]
        area = max(*areas, 1 - min(areas))
        control = Counter(outcome(rescaled(path, seed))[1] for seed in range(10))
        print(f"{path.stem}: {outcome(path)}, amplitude AUC {area:.2f}; control: {control}")
    for kind in ("skewed", "long", "curved"):
        print(f"one {kind} cloud:", Counter(cloud_verdict(kind, seed) for seed in range(20)))
    print("one mechanism:", Counter(outcome(simulate("single", seed=seed).dataset)[1] for seed in range(20)))
