"""Numbers from waveforms: the feature sets that models use."""

from tincry.hits.waveform_columns import hit_features

__all__ = ["hit_features"]
