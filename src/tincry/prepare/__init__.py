"""Features made fit for a model."""
