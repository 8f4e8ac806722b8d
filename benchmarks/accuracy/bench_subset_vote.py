"""The vote among subsets against k-means on all features: where most are noise, and on the real sets."""

import numpy as np
from harness import REAL_DATA
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

import tincry
from tincry.cluster import KMeans, SubsetVote
from tincry.cluster.methods.subset_vote import voted_k

CASES = [(3, 30, "normal"), (3, 130, "normal"), (5, 130, "normal"), (3, 130, "exponential"), (3, 130, "uniform")]


def simulated(seed, k, width, noise):
    """600 rows. Three features carry the clusters, of which the closest two are 5 deviations apart."""
    random = np.random.default_rng(seed)
    labels, centres = random.integers(k, size=600), random.normal(size=(k, 3))
    rows = getattr(random, noise)(size=(600, width))
    rows[:, :3] = 5 * centres[labels] / pdist(centres).min() + random.normal(size=(600, 3))
    return (rows - rows.mean(axis=0)) / rows.std(axis=0), labels


def main(scratch):
    print("| Data | ARI | Of k-means | No noise chosen | Vote finds k |")
    for k, width, noise in CASES:
        scores = []
        for seed in range(1000, 1020):
            rows, labels = simulated(seed, k, width, noise)
            fits = {each: SubsetVote(each, random_state=seed).fit(rows) for each in range(2, 7)}
            both = (fits[k], KMeans(k, random_state=seed).fit(rows))
            found = [max(fits[k].columns_) < 3, voted_k(list(fits.values())) == k]
            scores.append([*(adjusted_rand_score(labels, each.labels_) for each in both), *found])
        cells = "{:.2f} | {:.2f} | {:.0%} | {:.0%}".format(*np.mean(scores, axis=0))
        print(f"| {k} clusters, {width} features, {noise} noise | {cells} |", flush=True)
    grid = {"compare": {"methods": ["subset-vote", "kmeans"], "features": ["recipe"], "pca": [0], "seeds": 5}}
    real = {
        "lead-angle": ([sorted(REAL_DATA.glob("lead-angle/*.npz"))], "angle"),
        "source-depth, each file": (sorted(REAL_DATA.glob("source-depth/*.npz")), "depth"),
    }
    for name, (tests, label) in real.items():
        tables = [tincry.compare(each, label=label, settings=grid, jobs=1).details["comparison"] for each in tests]
        scores = sum(table.set_index("method")["ari"] for table in tables) / len(tables)
        print(f"| {name} | {scores['subset-vote']:.2f} | {scores['kmeans']:.2f} | | |")
