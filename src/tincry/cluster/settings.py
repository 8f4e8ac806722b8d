"""How hits are clustered."""

from typing import Annotated, Literal

from pydantic import Field

from tincry.settings import Auto, Settings


class ClusterSettings(Settings):
    method: Literal["spectral"] = "spectral"
    k: Annotated[int, Field(ge=1, le=50)] | Auto = "auto"
    max_k: Annotated[int, Field(ge=2, le=50)] = 6
    neighbours: Annotated[int, Field(ge=2, le=200)] = 10
