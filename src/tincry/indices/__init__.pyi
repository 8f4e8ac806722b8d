from .amplitudes import b_value, completeness, follows_power_law, improved_b_value, moving_b_values
from .cycles.ratios import load_cycles
from .intensity import historic_index, is_tensile, sentry, severity
from .settings import IndexSettings

__all__ = [
    "IndexSettings", "b_value", "completeness", "follows_power_law", "historic_index", "improved_b_value",
    "is_tensile", "load_cycles", "moving_b_values", "sentry", "severity",
]  # fmt: skip
