"""Hits and segments out of continuous recordings."""
