"""Features made fit for a model."""

from tincry.prepare.bands import BandShares, band_frequencies
from tincry.prepare.joining import SensorJoiner
from tincry.prepare.preparation import Preparation
from tincry.prepare.projection import Projection
from tincry.prepare.settings import PrepareSettings
from tincry.prepare.space import Space, units_of

__all__ = [
    "BandShares",
    "Preparation",
    "PrepareSettings",
    "Projection",
    "SensorJoiner",
    "Space",
    "band_frequencies",
    "units_of",
]
