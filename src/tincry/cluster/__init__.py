"""Groups of like signals."""

from tincry.cluster.choose import fit_clusters
from tincry.cluster.settings import ClusterSettings
from tincry.cluster.spectral import Spectral

__all__ = ["ClusterSettings", "Spectral", "fit_clusters"]
