"""Mistras' binary files."""
