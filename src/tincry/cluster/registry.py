"""The clusterers. A new one is a class in `methods/`, and a line here. Models are stored under these names."""

from tincry.core.settings import Method

CLUSTERERS = {
    "spectral": Method("spectral clustering", "tincry.cluster.methods.spectral:Spectral"),
    "kmeans": Method("k-means", "tincry.cluster.methods.kmeans:KMeans"),
    "fuzzy": Method("fuzzy c-means", "tincry.cluster.methods.fuzzy:FuzzyCMeans"),
    "gaussian-mixture": Method("Gaussian mixture", "tincry.cluster.methods.mixture:GaussianMixture"),
    "kernel-kmeans": Method("kernel k-means", "tincry.cluster.methods.kernel_kmeans:KernelKMeans"),
    "coa-kernel-kmeans": Method("COA kernel k-means", "tincry.cluster.methods.coa:CoaKernelKMeans", is_compared=False),
    "gmmseq": Method("GMMSEQ", "tincry.cluster.methods.gmmseq:GmmSeq"),
    "subset-vote": Method("k-means on voted features", "tincry.cluster.methods.subset_vote:SubsetVote"),
}
