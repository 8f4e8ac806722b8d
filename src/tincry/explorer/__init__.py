"""The local web page for looking at a run's hits and labelling them."""

from tincry.explorer.server import make_app, serve

__all__ = ["make_app", "serve"]
