"""Acoustic emission analysis: which kinds of damage, at what stage, where, and how far to trust that."""

from importlib.metadata import version

import lazy_loader

# The names stand in __init__.pyi. They are imported on first use, so that `tincry --help` answers at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = version("tincry")
