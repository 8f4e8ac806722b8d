"""Numbers from waveforms: the feature sets that models use."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tincry.hits.waveform_columns import hit_features

__all__ = ["hit_features"]


def __getattr__(name: str) -> object:
    """On first use, since a recipe must not wait for SciPy and Numba to be imported."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from tincry.hits.waveform_columns import hit_features

    return hit_features
