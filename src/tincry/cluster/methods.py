"""The list of clusterers."""

from typing import Any

from tincry.cluster.coa import CoaKernelKMeans
from tincry.cluster.fuzzy import FuzzyCMeans
from tincry.cluster.kernel_kmeans import KernelKMeans
from tincry.cluster.kmeans import KMeans
from tincry.cluster.mixture import GaussianMixture
from tincry.cluster.settings import ClusterSettings
from tincry.cluster.spectral import Spectral

CLUSTERERS = (Spectral, KMeans, FuzzyCMeans, GaussianMixture, KernelKMeans, CoaKernelKMeans)
Clusterer = Spectral | KMeans | FuzzyCMeans | GaussianMixture | KernelKMeans | CoaKernelKMeans


def make_clusterer(settings: ClusterSettings, k: int, seed: int) -> Clusterer:
    """The unfitted estimator that the settings describe."""
    shared: dict[str, Any] = {"n_clusters": k, "restarts": settings.restarts, "random_state": seed}
    match settings.method:
        case "spectral":
            return Spectral(k, settings.neighbours, random_state=seed)
        case "kmeans":
            return KMeans(start=settings.start, **shared)
        case "fuzzy":
            return FuzzyCMeans(fuzzifier=settings.fuzzifier, **shared)
        case "gaussian-mixture":
            return GaussianMixture(covariance=settings.covariance, **shared)
        case "kernel-kmeans":
            return KernelKMeans(kernel=settings.kernel.name, **settings.kernel.model_dump(exclude={"name"}), **shared)
        case "coa-kernel-kmeans":
            return CoaKernelKMeans(**settings.coa.model_dump(), **shared)
