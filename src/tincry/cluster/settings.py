"""How hits are clustered."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveInt, model_validator

from tincry.cluster.methods.coa import Criterion
from tincry.cluster.methods.kernels import KernelName
from tincry.cluster.methods.kmeans import Start
from tincry.cluster.methods.mixture import Covariance
from tincry.cluster.methods.own import OwnClusterer
from tincry.cluster.registry import CLUSTERERS
from tincry.core.options import Estimator
from tincry.core.settings import Auto, OneOf, PathText, Settings

# Fewer rows than this for each cluster cannot show whether it is there.
LEAST_PER_CLUSTER = 10


class KernelSettings(Settings):
    name: KernelName = "rbf"
    sigma: Annotated[float, Field(ge=1e-100, le=1e100)] | Auto = "auto"
    degree: Annotated[int, Field(ge=1, le=10)] = 2
    offset: Annotated[float, Field(ge=0)] = 1.0


class CoaSettings(Settings):
    packs: Annotated[int, Field(ge=1, le=50)] = 4
    pack_size: Annotated[int, Field(ge=3, le=50)] = 5
    iterations: Annotated[int, Field(ge=1, le=1000)] = 20
    patience: Annotated[int, Field(ge=1, le=1000)] = 20
    references: Annotated[int, Field(ge=1, le=200)] = 20
    criterion: Criterion = "modularity"


class SubsetSettings(Settings):
    # Each further feature doubles the work.
    pool: Annotated[int, Field(ge=1, le=14)] = 8
    smallest: Annotated[int, Field(ge=1, le=14)] = 2


class ClusterSettings(Settings):
    method: Annotated[str | Estimator, OneOf(tuple(CLUSTERERS), own_has="fit")] = "spectral"
    k: Annotated[int, Field(ge=1, le=50)] | Auto = "auto"
    max_k: Annotated[int, Field(ge=2, le=50)] = 6
    choose_by: Literal[
        "separation", "vote", "silhouette", "davies-bouldin", "calinski-harabasz", "gap", "aic", "bic", "subsets"
    ] = "separation"
    # The fit, the shares, the starts and the indices stop at a specimen's final break.
    before_break: bool = True
    neighbours: Annotated[int, Field(ge=2, le=200)] = 10
    restarts: Annotated[int, Field(ge=1, le=1000)] = 10
    start: Start = "k-means++"
    fuzzifier: Annotated[float, Field(gt=1, le=5)] | Auto = "auto"
    covariance: Covariance = "full"
    kernel: KernelSettings = KernelSettings()
    coa: CoaSettings = CoaSettings()
    subsets: SubsetSettings = SubsetSettings()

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
    library: PathText = ""
    rules: tuple[FrequencyRule, ...] = ()
    rule_column: str = "peak_frequency_hz"
