"""How hits are clustered."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveInt, model_validator

from tincry.cluster.registry import CLUSTERERS
from tincry.core.options import Estimator
from tincry.core.settings import Auto, OneOf, PathText, Settings

KernelName = Literal["rbf", "polynomial", "linear"]
Start = Literal["k-means++", "maxmin", "genetic"]
Criterion = Literal["modularity", "gap", "cut"]
Covariance = Literal["full", "tied", "diagonal", "spherical"]
# Fewer rows than this for each cluster cannot show whether it is there.
LEAST_PER_CLUSTER = 10


class KernelSettings(Settings):
    name: KernelName = "rbf"
    """Kernel."""
    sigma: Annotated[float, Field(ge=1e-100, le=1e100)] | Auto = "auto"
    """Width of the kernel."""
    degree: Annotated[int, Field(ge=1, le=10)] = 2
    """Degree of a polynomial kernel."""
    offset: Annotated[float, Field(ge=0)] = 1.0
    """Offset of the kernel."""


class CoaSettings(Settings):
    packs: Annotated[int, Field(ge=1, le=50)] = 4
    """Packs."""
    pack_size: Annotated[int, Field(ge=3, le=50)] = 5
    """Coyotes in a pack."""
    iterations: Annotated[int, Field(ge=1, le=1000)] = 20
    """Iterations."""
    patience: Annotated[int, Field(ge=1, le=1000)] = 20
    """Patience. The search ends after so many iterations without a gain."""
    references: Annotated[int, Field(ge=1, le=200)] = 20
    """Reference sets. For the gap statistic."""
    criterion: Criterion = "modularity"
    """Criterion. What the search seeks."""


class SubsetSettings(Settings):
    pool: Annotated[int, Field(ge=1, le=14)] = 8
    """Features to choose from. Each further one doubles the work."""
    smallest: Annotated[int, Field(ge=1, le=14)] = 2
    """Fewest features in a subset."""


class ClusterSettings(Settings):
    method: Annotated[str | Estimator, OneOf(tuple(CLUSTERERS), own_has="fit")] = "spectral"
    """Method of clustering."""
    k: Annotated[int, Field(ge=1, le=50)] | Auto = "auto"
    """Number of clusters. By default tincry chooses it."""
    max_k: Annotated[int, Field(ge=2, le=50)] = 6
    """Most clusters. That tincry tries when it chooses."""
    choose_by: Literal[
        "separation", "vote", "silhouette", "davies-bouldin", "calinski-harabasz", "gap", "aic", "bic", "subsets"
    ] = "separation"
    """Rule for the number of clusters."""
    before_break: bool = True
    """Stop at the break. The fit, the shares, the starts and the indices end at a specimen's final break."""
    neighbours: Annotated[int, Field(ge=2, le=200)] = 10
    """Neighbours. In the graph of spectral clustering."""
    restarts: Annotated[int, Field(ge=1, le=1000)] = 10
    """Restarts. The best fit of so many is kept."""
    start: Start = "k-means++"
    """Start of k-means."""
    fuzzifier: Annotated[float, Field(gt=1, le=5)] | Auto = "auto"
    """Fuzzifier. Of fuzzy c-means."""
    covariance: Covariance = "full"
    """Covariance. Of Gaussian mixtures."""
    kernel: KernelSettings = KernelSettings()
    """Kernel k-means."""
    coa: CoaSettings = CoaSettings()
    """The search for a kernel."""
    subsets: SubsetSettings = SubsetSettings()
    """The vote of subsets."""

    @property
    def least_events(self) -> int:
        return 2 * (LEAST_PER_CLUSTER if self.k == "auto" else self.k)

    @property
    def is_k_free(self) -> bool:
        """A user's own estimator brings its number of clusters."""
        return self.k == "auto" and isinstance(self.method, str)


def make_clusterer(settings: ClusterSettings, k: int | None, seed: int) -> Any:
    """The unfitted estimator."""
    if not isinstance(settings.method, str):
        from tincry.cluster.methods.own import OwnClusterer  # It needs scikit-learn, which is slow to import.

        return OwnClusterer(settings.method, k, seed)
    values = {**dict(settings), **dict(settings.coa), **dict(settings.subsets), **dict(settings.kernel)}
    values["kernel"] = settings.kernel.name
    return CLUSTERERS[settings.method].made_with(values | {"n_clusters": k, "random_state": seed})


class FrequencyRule(Settings):
    """A cluster whose median frequency lies from `low_hz` up to `high_hz` takes the name."""

    name: str
    low_hz: NonNegativeFloat = 0
    high_hz: NonNegativeFloat = 1e12

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.low_hz >= self.high_hz:
            raise ValueError(f"the rule {self.name!r} needs low_hz below high_hz.")
        return self


class NamingSettings(Settings):
    names: dict[PositiveInt, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Names by number."""
    library: PathText = ""
    """Reference library. A model that names the clusters by signals of known kinds."""
    rules: tuple[FrequencyRule, ...] = ()
    """Names by frequency. Each rule has a name, a low_hz and a high_hz."""
    rule_column: str = "peak_frequency_hz"
    """Frequency that the rules test."""
