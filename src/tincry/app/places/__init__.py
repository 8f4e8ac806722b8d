"""The tab Sensors: layouts and their tables, and what they would make of the events."""
