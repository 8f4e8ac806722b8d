"""Both CNN recipes on the paper's tasks. On two cores this takes about 20 minutes."""

import sys

import numpy as np
import pandas as pd
from harness import REAL_DATA

import tincry
from tincry.simulate import SCENARIOS, Scenario, simulate

PLATES = REAL_DATA / "plate-location"


def three_sines(recipe):
    """1,000 noisy sums of 1.4, 3.5 and 7 Hz; the first three IMFs of each are the three classes."""
    random, time = np.random.default_rng(0), np.arange(1000) / 100
    signals = np.sin(2 * np.pi * np.outer([7, 3.5, 1.4], time)).sum(axis=0) + random.normal(0, 0.02, (1000, 1000))
    arrays = {"waveforms": tincry.dsp.emd(signals, 3)[:, :3].reshape(3000, -1), "rate_hz": 100}
    arrays |= {"sine": np.tile(["7 Hz", "3.5 Hz", "1.4 Hz"], 1000), "signal_number": np.arange(3000) // 3}
    changes = {
        "features": {"image_imfs": 0, "span": "record", "low_hz": 0.7, "high_hz": 14},
        "classify.test_share": 0.1,
    }
    return tincry.train(arrays, label="sine", group="signal_number", recipe=recipe, settings=changes)


def stream(seed):
    """Ten seconds of a simulated sensor's noise, then ten of the dense emission of cracking wood."""
    simulation = simulate(Scenario.checked(SCENARIOS["wood"].model_dump() | {"duration_s": 10}), seed=seed)
    damaged = simulation.dataset.recordings[0].read(1)
    noise = tincry.dsp.noise_threshold(damaged[:500_000], 1)[1]
    return np.r_[np.random.default_rng(seed).normal(0, noise, len(damaged)).astype(np.float32), damaged]


def damage(recipe):
    stages = pd.DataFrame({"start_s": [0, 10], "end_s": [10, 20], "label": ["undamaged", "damaged"]})
    changes = {"segment.length_s": 0.02, "classify.test_share": 0.1}
    model = tincry.train(stream(0), rate_hz=5e5, stages=stages, recipe=recipe, settings=changes)
    return tincry.predict(model, stream(1), rate_hz=5e5, stages=stages)


def on_the_plate(recipe, **changes):
    files = {"sensors": PLATES / "sensors-8.csv", "positions": PLATES / "positions.csv"}
    return tincry.train(sorted(PLATES.glob("PLBS8*.pridb")), recipe=recipe, settings=changes, **files)


def close_or_far(recipe):
    return on_the_plate(recipe, locate={"task": "close-far", "close_m": 0.12})


def depth(recipe):
    return tincry.train(sorted(REAL_DATA.glob("source-depth/position*")), label="depth", recipe=recipe)


TASKS = {each.__name__: each for each in (three_sines, damage, close_or_far, on_the_plate, depth)}


def show(task, recipe):
    summary = TASKS[task](recipe).summary
    scores = summary["evaluation"]
    print(
        f"{task}, {recipe}: {scores['accuracy']:.3f} on {scores['hits']} hits", summary.get("location", ""), flush=True
    )


def main(scratch):
    for task in TASKS:
        for recipe in ("wavelet-cnn", "wavelet-cnn-tuned"):
            show(task, recipe)


if __name__ == "__main__":
    show(*sys.argv[1:])
