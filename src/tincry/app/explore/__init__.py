"""Looking at a run's hits, and labelling them."""
