"""Kernel k-means and its coyote search, on 490 simulated hits of seven features."""

import warnings

from concrete_table import UNITS, simulated_table
from harness import race
from sklearn.decomposition import PCA
from sklearn.preprocessing import minmax_scale
from threadpoolctl import threadpool_limits

from tincry.cluster.methods.coa import CoaKernelKMeans
from tincry.cluster.methods.kernel_kmeans import KernelKMeans

with warnings.catch_warnings(action="ignore"):  # about optional packages
    import tslearn.clustering

SIGMA = 0.3
SEEDS = range(20)


def our_fits(rows, restarts):
    return lambda: [KernelKMeans(3, sigma=SIGMA, restarts=restarts, random_state=seed).fit(rows) for seed in SEEDS]


def tslearn_fits(rows, restarts):
    settings = {"kernel": "rbf", "kernel_params": {"gamma": 0.5 / SIGMA**2}, "n_init": restarts}
    series = rows[:, :, None]
    return lambda: [tslearn.clustering.KernelKMeans(3, random_state=seed, **settings).fit(series) for seed in SEEDS]


def main(scratch):
    rows = minmax_scale(simulated_table(0)[list(UNITS)])
    components = PCA(4).fit_transform(rows)
    search = CoaKernelKMeans(3, criterion="gap", random_state=0)
    candidates = search.packs * (search.pack_size + search.iterations * (search.pack_size + 1))
    # The paper's count: one fit of one start for each candidate and data set. Ours runs more starts.
    fits = candidates * (search.references + 1)
    with threadpool_limits(1):
        for restarts in (1, 10):
            name = f"Kernel k-means, 490 x 7, {len(SEEDS)} fits of {restarts} start(s)"
            race(name, our_fits(rows, restarts), tslearn_fits(rows, restarts), "tslearn", 30, rounds=2)
        name, peer = f"The paper's search, as {fits:,} fits", tslearn_fits(components, 1)
        race(name, lambda: search.fit(components), peer, "tslearn", 20, rounds=2, scale=fits / len(SEEDS))
