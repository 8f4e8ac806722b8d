"""Acoustic emission analysis: which kinds of damage, at what stage, where, and how far to trust that."""

from importlib import import_module
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from tincry.errors import InputError

if TYPE_CHECKING:
    from tincry.data import Dataset, Recording, Waveforms
    from tincry.readers import read
    from tincry.workflows.analyze import analyze
    from tincry.workflows.compare import compare
    from tincry.workflows.predict import predict
    from tincry.workflows.train import train
    from tincry.workflows.watching import watch

__version__ = version("tincry")
__all__ = ["Dataset", "InputError", "Recording", "Waveforms", "analyze", "compare", "predict", "read", "train", "watch"]

# Imported on first use, so that `tincry --help` answers at once.
_HOMES = {
    "Dataset": "tincry.data",
    "Recording": "tincry.data",
    "Waveforms": "tincry.data",
    "read": "tincry.readers",
    "analyze": "tincry.workflows.analyze",
    "compare": "tincry.workflows.compare",
    "train": "tincry.workflows.train",
    "predict": "tincry.workflows.predict",
    "watch": "tincry.workflows.watching",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    if name in ("dsp", "indices"):
        return import_module(f"tincry.{name}")
    raise AttributeError(f"module 'tincry' has no attribute {name!r}")
