"""Hits out of continuous recordings, and the choice of hits."""

from tincry.cut.hits import Cut, cut_hits
from tincry.cut.select import matches
from tincry.cut.settings import DetectSettings, SelectSettings

__all__ = ["Cut", "DetectSettings", "SelectSettings", "cut_hits", "matches"]
