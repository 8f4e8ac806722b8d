"""The mixture, the principal axes and LDA against scikit-learn's, on simulated rows and one thread."""

import numpy as np
from harness import race
from sklearn import decomposition, discriminant_analysis, mixture
from threadpoolctl import threadpool_limits

from tincry.classify.methods.linear import Lda
from tincry.cluster import GaussianMixture
from tincry.prepare.projection import principal_axes


def main(scratch):
    with threadpool_limits(1):
        for count, features in ((400, 5), (400, 40), (20_000, 40)):
            random = np.random.default_rng(0)
            kinds = random.integers(3, size=count)
            race_on(random.normal(size=(count, features)) + kinds[:, None], kinds)


def race_on(rows, kinds):
    contenders = {
        "mixture": (
            lambda: GaussianMixture(3, random_state=0).fit(rows),
            lambda: mixture.GaussianMixture(3, n_init=10, random_state=0).fit(rows),
        ),
        "axes": (lambda: principal_axes(rows), lambda: decomposition.PCA(svd_solver="covariance_eigh").fit(rows)),
        "LDA": (
            lambda: Lda().fit(rows, kinds),
            lambda: discriminant_analysis.LinearDiscriminantAnalysis("lsqr", "auto").fit(rows, kinds),
        ),
    }
    for name, (ours, peer) in contenders.items():
        race(f"{name}, {rows.shape}", ours, peer, "scikit-learn", target=1, rounds=3)
