"""Follow a test while it runs."""
