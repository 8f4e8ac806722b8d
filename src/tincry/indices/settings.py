"""The constants of the damage indices. Laboratories and codes differ in all of them."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from tincry.core.settings import Auto, Settings


class IndexSettings(Settings):
    window_hits: Annotated[int, Field(ge=20, le=100_000)] = 50
    completeness_db: float | Auto = "auto"
    ib_below: NonNegativeFloat = 1.0
    ib_above: PositiveFloat = 1.0
    # The line between tension and shear, in kHz per ms/V and in kHz. With a slope of 0 there is none.
    crack_slope: NonNegativeFloat = 0.0
    crack_intercept_khz: float = 0.0
    # Emission is renewed at this event of a loading. By default, where it rises significantly over the background.
    onset_hits: PositiveInt | Auto = "auto"
    latest_share: Annotated[float, Field(gt=0, le=1)] = 0.2
    latest_hits: PositiveInt = 100
    severity_hits: Annotated[int, Field(ge=1, le=10_000)] = 20
