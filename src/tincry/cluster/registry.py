"""The clusterers. A new one is a class in `methods/`, and a line here. Models are stored under these names."""

from tincry.cluster.methods.coa import CoaKernelKMeans
from tincry.cluster.methods.fuzzy import FuzzyCMeans
from tincry.cluster.methods.gmmseq import GmmSeq
from tincry.cluster.methods.kernel_kmeans import KernelKMeans
from tincry.cluster.methods.kmeans import KMeans
from tincry.cluster.methods.mixture import GaussianMixture
from tincry.cluster.methods.spectral import Spectral
from tincry.cluster.methods.subset_vote import SubsetVote
from tincry.core.settings import Method

CLUSTERERS = {
    "spectral": Method("spectral clustering", Spectral),
    "kmeans": Method("k-means", KMeans),
    "fuzzy": Method("fuzzy c-means", FuzzyCMeans),
    "gaussian-mixture": Method("Gaussian mixture", GaussianMixture),
    "kernel-kmeans": Method("kernel k-means", KernelKMeans),
    "coa-kernel-kmeans": Method("COA kernel k-means", CoaKernelKMeans, is_compared=False),
    "gmmseq": Method("GMMSEQ", GmmSeq),
    "subset-vote": Method("k-means on voted features", SubsetVote),
}
