"""The hits of one source, grouped by their times."""

from tincry.events.grouping import event_table, with_events
from tincry.events.settings import EventSettings

__all__ = ["EventSettings", "event_table", "with_events"]
