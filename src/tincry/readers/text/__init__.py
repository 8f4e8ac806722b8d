"""Text files, and signals in them."""
