"""The constants of the damage indices. Laboratories and codes differ in all of them."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from tincry.core.settings import Auto, Settings


class Constants(NamedTuple):
    """Of the historic index, which sets the latest events against all, and of severity."""

    latest_share: float
    latest_hits: int
    fewest_latest_hits: int
    severity_hits: int


# Papers give K, the events before the latest. For concrete it is N − 30, from 200 events 0.85 N, and from 500 N − 75.
_MATERIALS = {"composite": Constants(0.2, 100, 1, 20), "concrete": Constants(0.15, 75, 30, 50)}


class IndexSettings(Settings):
    material: Literal["composite", "concrete"] = "composite"
    """Material. It sets the counts of the historic index and of severity."""
    window_hits: Annotated[int, Field(ge=20, le=100_000)] = 50
    """Events in a window. For the moving b-value."""
    completeness_db: float | Auto = "auto"
    """Completeness (dB). The amplitude from which no event is missed."""
    ib_below: NonNegativeFloat = 1.0
    """Ib-value below the mean. In deviations of the amplitudes."""
    ib_above: PositiveFloat = 1.0
    """Ib-value above the mean."""
    crack_slope: NonNegativeFloat = 0.0
    """Slope between tension and shear. In kHz for each ms/V. With 0 there is no line."""
    crack_intercept_khz: float = 0.0
    """Intercept between tension and shear (kHz)."""
    onset_hits: PositiveInt | Auto = "auto"
    """Onset within a loading. Emission is renewed at this event. By default, where it rises over the background."""
    latest_share: Annotated[float, Field(gt=0, le=1)] | Auto = "auto"
    """Share of latest events. For the historic index. This and the next three are by default the material's."""
    latest_hits: PositiveInt | Auto = "auto"
    """Most latest events."""
    fewest_latest_hits: PositiveInt | Auto = "auto"
    """Fewest latest events."""
    severity_hits: Annotated[int, Field(ge=1, le=10_000)] | Auto = "auto"
    """Events in the severity."""
    felicity_limit: PositiveFloat = 0.9
    """Limit of the Felicity ratio. It and the next part the damage zones, as Ohtsu and others set them for beams."""
    calm_limit: PositiveFloat = 0.05
    """Limit of the calm ratio."""
    cycle_hz: Annotated[float, Field(ge=0, le=100_000)] = 0.0
    """Frequency of cycles (Hz). For a fatigue test whose load does not show each cycle. 0 is none."""
    cycle_start_s: float | Auto = "auto"
    """Start of the cycles (s)."""
    cycle_column: str = "auto"
    """Column that counts the cycles."""

    @property
    def constants(self) -> Constants:
        given = {name: value for name in Constants._fields if (value := getattr(self, name)) != "auto"}
        return _MATERIALS[self.material]._replace(**given)
