"""How hits are clustered."""

from typing import Annotated, Literal

from pydantic import Field

from tincry.settings import Auto, Settings

Method = Literal["spectral", "kmeans", "fuzzy", "gaussian-mixture", "kernel-kmeans", "coa-kernel-kmeans"]
Start = Literal["k-means++", "maxmin", "genetic"]
Covariance = Literal["full", "tied", "diagonal", "spherical"]
KernelName = Literal["rbf", "polynomial", "linear"]
Criterion = Literal["gap", "cut"]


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
    criterion: Criterion = "gap"


class ClusterSettings(Settings):
    method: Method = "spectral"
    k: Annotated[int, Field(ge=1, le=50)] | Auto = "auto"
    max_k: Annotated[int, Field(ge=2, le=50)] = 6
    choose_by: Literal[
        "separation", "vote", "silhouette", "davies-bouldin", "calinski-harabasz", "gap", "aic", "bic"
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
