"""The clusterers, and their kernels."""
