"""From recordings to a table of hits, with their events, load and break."""
