"""Waves in plates: the speed of each mode, and a source's distance from one sensor. See docs/guides/waves.md."""

from tincry.waves.isotropic import lamb
from tincry.waves.layered import laminate
from tincry.waves.plies import Ply
from tincry.waves.ranging import distance_from_lag, flexural_lag

__all__ = ["Ply", "distance_from_lag", "flexural_lag", "lamb", "laminate"]
