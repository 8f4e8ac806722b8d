"""Numbers from waveforms: the hit table's columns, and the feature sets that models use."""

from tincry.features.auto import resolved
from tincry.features.hit import hit_columns, hit_features
from tincry.features.sets import FEATURE_SETS, compute_sets
from tincry.features.settings import FeatureSettings, HitFeatureSettings
from tincry.features.table import measure_hits, model_columns

__all__ = [
    "FEATURE_SETS",
    "FeatureSettings",
    "HitFeatureSettings",
    "compute_sets",
    "hit_columns",
    "hit_features",
    "measure_hits",
    "model_columns",
    "resolved",
]
