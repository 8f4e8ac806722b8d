"""Imports without Python's search for garbage, in a process that is tincry's own."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading_libraries() -> Iterator[None]:
    """Their countless objects are no garbage, so they are not searched while they load, nor ever after.

    Only before any work has been done, whose garbage would be kept for good.
    """
    if "pandas" in sys.modules:
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(20_000, 5, 5)
        gc.enable()
