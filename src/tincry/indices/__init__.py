"""The standard damage indices, as plain functions on arrays. docs/guides/indices.md has the formulas."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
