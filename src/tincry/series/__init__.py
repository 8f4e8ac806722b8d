"""A run along its clocks: what happens in each recording, and how the specimens compare."""
