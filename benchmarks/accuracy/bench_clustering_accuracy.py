"""The default recipe against known classes. It needs the real recordings."""

from itertools import combinations

import numpy as np
from harness import REAL_DATA
from sklearn.metrics import adjusted_rand_score

import tincry


def ari(inputs, label, k, **options):
    hits = tincry.analyze(inputs, clusters=k, **options).hits
    return adjusted_rand_score(hits[label], hits["cluster"])


def without_half_of_sensor_2(path):
    arrays = dict(np.load(path))
    kept = (arrays["channel"] == 1) | (np.random.default_rng(0).random(len(arrays["channel"])) < 0.5)
    return {name: values[kept] if values.ndim else values for name, values in arrays.items()}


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
