"""Hits out of continuous recordings, and the choice of hits."""

from tincry.cut.hits import Cut, cut_hits
from tincry.cut.segments import cut_segments
from tincry.cut.select import matches
from tincry.cut.settings import DetectSettings, SegmentSettings, SelectSettings

__all__ = ["Cut", "DetectSettings", "SegmentSettings", "SelectSettings", "cut_hits", "cut_segments", "matches"]
