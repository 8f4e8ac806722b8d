"""The named feature sets. A new one is a function of a `Batch`, and a line here."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

if TYPE_CHECKING:
    from tincry.features.batch import Batch


class FeatureSet(NamedTuple):
    # As `module:function`, since a recipe must not wait for SciPy and Numba to be imported.
    where: str
    # Its bands are fractions of the rate, or its IMFs are counted down from it.
    is_tied_to_rate: bool = False
    # Its windows begin at `arrival_s`, and not at `onset_s`.
    is_from_arrival: bool = False

    def compute(self, batch: "Batch") -> pd.DataFrame:
        return resolve_name(self.where)(batch)


FEATURE_SETS = {
    "spectrum": FeatureSet("tincry.features.spectrum:spectrum"),
    "wavelet-packet": FeatureSet("tincry.features.time_frequency:wavelet_packet", is_tied_to_rate=True),
    "hilbert-huang": FeatureSet("tincry.features.time_frequency:hilbert_huang", is_tied_to_rate=True),
    "scalogram": FeatureSet("tincry.features.time_frequency:scalogram"),
    "modal": FeatureSet("tincry.features.modal:modal", is_tied_to_rate=True, is_from_arrival=True),
    "dwt-shape": FeatureSet("tincry.features.dwt:dwt_shape", is_tied_to_rate=True),
    "statistics": FeatureSet("tincry.features.dwt:statistics", is_tied_to_rate=True),
}
