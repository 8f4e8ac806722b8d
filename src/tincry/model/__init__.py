"""A fitted model: how it is kept as data, and applied."""
