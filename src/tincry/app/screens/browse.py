"""To be written."""

ANSWERS = ()
