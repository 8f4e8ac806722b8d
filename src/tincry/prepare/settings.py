"""How features are prepared."""

from typing import Annotated, Literal

from pydantic import Field

from tincry.core.settings import Names, Settings


class PrepareSettings(Settings):
    log: bool = True
    """Logarithms. Of features that are never negative and have a long upper tail."""
    max_correlation: Annotated[float, Field(gt=0, le=1)] = 1
    """Highest correlation. A feature that correlates more with an earlier one is dropped. 1 drops none."""
    scale: Literal["standard", "min-max", "none"] = "standard"
    """Scaling."""
    join_sensors: bool = True
    """Join an event's sensors. Its hits then count as one."""
    pca: Annotated[int, Field(ge=0)] | Literal["all"] = 0
    """Principal components. How many to keep, or all. 0 is no PCA."""
    whiten: bool = False
    """Whiten. Each component gets a variance of 1."""


class PathSettings(Settings):
    remove: bool = True
    """Take the path out. Damps what sensors disagree on, unless their delays show that all sources lie at one place."""
    by: Names = ()
    """Columns that stand for a path. Each value has a path of its own, such as a place, a mounting or a source."""
