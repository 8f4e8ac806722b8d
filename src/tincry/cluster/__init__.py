"""Groups of like signals."""

from tincry.cluster.choose import Choice, fit_clusters
from tincry.cluster.methods import CLUSTERERS, make_clusterer
from tincry.cluster.naming import NamingSettings
from tincry.cluster.settings import ClusterSettings
from tincry.cluster.spectral import Spectral

__all__ = ["CLUSTERERS", "Choice", "ClusterSettings", "NamingSettings", "Spectral", "fit_clusters", "make_clusterer"]
