"""Where an event was, from its arrival times."""

from tincry.locate.events import Arrivals, locate
from tincry.locate.layout import Layout, layout_of
from tincry.locate.settings import LocateSettings
from tincry.locate.speed import SpeedLaw

__all__ = ["Arrivals", "Layout", "LocateSettings", "SpeedLaw", "layout_of", "locate"]
