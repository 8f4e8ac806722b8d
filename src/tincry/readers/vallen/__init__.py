"""Vallen's files."""
