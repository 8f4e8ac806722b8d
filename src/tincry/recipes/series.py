"""The settings for the results of each specimen, and for comparing groups of them."""

from typing import Annotated

from pydantic import Field, PositiveInt

from tincry.core.settings import Auto, Names, Settings


class SeriesSettings(Settings):
    onset_event: PositiveInt | Auto = "auto"
    """Event of the onset. Significant emission starts at this one. By default, where the rate first steps up."""
    stages: Annotated[int, Field(ge=1, le=12)] | Auto = "auto"
    """Number of stages."""
    group_by: Names = ()
    """Group by. Columns of the table of specimens. By default, those whose values some specimens share."""
