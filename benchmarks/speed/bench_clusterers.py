"""Each clusterer against scikit-learn or a plain script, on four overlapping clouds and one thread.

The mixture is in `bench_fits`, and the kernel methods are in `bench_kernel_kmeans`.
"""

import warnings

import numpy as np
import pandas as pd
from harness import race
from scipy.spatial.distance import cdist
from sklearn import cluster, metrics, mixture, neighbors
from threadpoolctl import threadpool_limits

from tincry.cluster import FuzzyCMeans, GmmSeq, KMeans, Spectral, SubsetVote

K = 4


def clouds(count, features):
    """The rows, and their times: each cloud starts a second after the last."""
    random = np.random.default_rng(0)
    kinds = random.integers(K, size=count)
    rows = random.normal(size=(count, features)) + random.normal(0, 3 / features**0.5, (K, features))[kinds]
    return rows, pd.DataFrame({"source": "test", "section": 0, "time_s": random.uniform(kinds, K)})


def plain_fuzzy(rows, fuzzifier):
    centres, before = cluster.KMeans(K, n_init=10, random_state=0).fit(rows).cluster_centers_, 0
    for _ in range(300):
        shares = cdist(rows, centres) ** (-2 / (fuzzifier - 1))
        shares /= shares.sum(axis=1, keepdims=True)
        if np.abs(shares - before).max() < 1e-5:
            break
        weights, before = shares**fuzzifier, shares
        centres = weights.T @ rows / weights.sum(axis=0)[:, None]


def plain_vote(rows, subsets):
    """One start and one score for each subset, where ours has more of both."""
    for sample in (rows[:200, subset] for subset in subsets):
        metrics.davies_bouldin_score(sample, cluster.KMeans(K, n_init=1, random_state=0).fit_predict(sample))


def race_on(rows, keys):
    spectral, vote = (each(K, random_state=0).fit(rows) for each in (Spectral, SubsetVote))
    voter = neighbors.KNeighborsClassifier(10, weights="distance").fit(spectral.landmarks_, spectral.landmark_labels_)
    many = clouds(20_000, rows.shape[1])[0]
    contenders = {
        "k-means": (
            lambda: KMeans(K, random_state=0).fit(rows),
            lambda: cluster.KMeans(K, n_init=10, random_state=0).fit(rows),
            "scikit-learn",
        ),
        "Fuzzy c-means": (
            lambda: FuzzyCMeans(K, fuzzifier=1.2, random_state=0).fit(rows),
            lambda: plain_fuzzy(rows, 1.2),
            "a plain script",
        ),
        # Other rows each time, or ours would keep its neighbours.
        "Spectral clustering": (
            lambda: Spectral(K, random_state=0).fit(rows + np.random.default_rng().random()),
            lambda: cluster.SpectralClustering(K, affinity="nearest_neighbors", eigen_solver="lobpcg").fit(rows),
            "scikit-learn",
        ),
        "20,000 hits assigned by spectral clustering": (
            lambda: spectral.predict_proba(many),
            lambda: voter.predict_proba(many),
            "scikit-learn's nearest neighbours",
        ),
        "GMMSEQ": (
            lambda: GmmSeq(K, random_state=0).fit(rows, keys=keys),
            lambda: mixture.GaussianMixture(K, n_init=10, random_state=0).fit(rows),
            "scikit-learn's mixture, which knows no times",
        ),
        "The vote for features": (lambda: vote.fit(rows), lambda: plain_vote(rows, vote.subsets_), "a plain script"),
    }
    for name, contest in contenders.items():
        race(f"{name}, {len(rows):,} x {rows.shape[1]}", *contest, target=1, rounds=2)


def main(scratch):
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for shape in ((400, 6), (10_000, 6), (3000, 27)):
            race_on(*clouds(*shape))
