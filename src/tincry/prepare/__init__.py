"""Features made fit for a model."""

from tincry.prepare.bands import BandShares, band_frequencies
from tincry.prepare.preparation import Preparation
from tincry.prepare.settings import PrepareSettings

__all__ = ["BandShares", "Preparation", "PrepareSettings", "band_frequencies"]
