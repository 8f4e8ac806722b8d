from . import coyote as coyote
from .methods.coa import CoaKernelKMeans as CoaKernelKMeans
from .methods.fuzzy import FuzzyCMeans as FuzzyCMeans
from .methods.kernel_kmeans import KernelKMeans as KernelKMeans
from .methods.kmeans import KMeans as KMeans
from .methods.mixture import GaussianMixture as GaussianMixture
from .methods.spectral import Spectral as Spectral
