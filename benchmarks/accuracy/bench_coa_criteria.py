"""The COA search's criteria against the best fixed kernel, which only the labels can pick."""

from functools import partial

import numpy as np
from bench_coa_table import SETS
from harness import REAL_DATA

import tincry
from tincry.cluster import CoaKernelKMeans, KernelKMeans
from tincry.cluster.sample import fit_space, sample_to_fit
from tincry.evidence.matching import label_scores

KERNELS = [
    {"kernel": "linear"},
    *({"kernel": "rbf", "sigma": float(f"{sigma:.3g}")} for sigma in np.geomspace(0.1, 10, 41)),
    *({"kernel": "polynomial", "degree": d, "offset": c} for d in (2, 3, 4, 5) for c in (0, 0.5, 1, 2)),
]
# The criterion was chosen without these files.
OTHERS = ["mounting-05", "mounting-06", "mounting-07", "position-07", "position-08", "position-10"]


def scorer(inputs, label):
    """The mean accuracy of a clusterer over ten seeds, as `compare` gives it with the paper's recipe."""
    features = tincry.extract_features(tincry.find_hits(inputs, recipe="coa-kernel-kmeans"))
    labels = features.hits.all[label].loc[features.table.index].to_numpy(str)
    k = len(set(labels))
    space, fitted = fit_space(sample_to_fit(features), features.hits.recipe.prepare, k)
    rows = space.transform(features.table, features.keys).values

    def accuracy(kind):
        models = (kind(k, random_state=seed).fit(fitted.values) for seed in range(10))
        return np.mean([label_scores(labels, model.predict(rows))["accuracy"] for model in models])

    return accuracy


def main(scratch):
    others = {name: (partial(REAL_DATA.joinpath, "source-depth", f"{name}.npz"), "depth") for name in OTHERS}
    print("| Data | Best fixed kernel | modularity | gap | cut | Linear |")
    for name, (inputs, label) in (SETS | others).items():
        accuracy = scorer(inputs(), label)
        fixed = [accuracy(partial(KernelKMeans, **kernel)) for kernel in KERNELS]
        searched = [accuracy(partial(CoaKernelKMeans, criterion=each)) for each in ("modularity", "gap", "cut")]
        print("|", " | ".join([name, *(f"{each:.3f}" for each in (max(fixed), *searched, fixed[0]))]), "|", flush=True)
