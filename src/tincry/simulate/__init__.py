"""Acoustic emission with known truth, by plate theory. docs/guides/simulator.md describes the model."""

import lazy_loader

# Loaded on first use, so that listing the scenarios needs neither NumPy nor pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
