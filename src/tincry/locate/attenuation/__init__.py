"""What a wave loses on its way to a sensor, and so how loud an event was at its source."""
