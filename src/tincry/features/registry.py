"""The named feature sets. A new one is a function of a `Batch`, and a line here."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from tincry.features import dwt, modal, spectrum, time_frequency
from tincry.features.batch import Batch


class FeatureSet(NamedTuple):
    compute: Callable[[Batch], pd.DataFrame]
    # Its bands are fractions of the rate, or its IMFs are counted down from it.
    is_tied_to_rate: bool = False
    # Its windows begin at `arrival_s`, and not at `onset_s`.
    is_from_arrival: bool = False


FEATURE_SETS = {
    "spectrum": FeatureSet(spectrum.spectrum),
    "wavelet-packet": FeatureSet(time_frequency.wavelet_packet, is_tied_to_rate=True),
    "hilbert-huang": FeatureSet(time_frequency.hilbert_huang, is_tied_to_rate=True),
    "scalogram": FeatureSet(time_frequency.scalogram),
    "modal": FeatureSet(modal.modal, is_tied_to_rate=True, is_from_arrival=True),
    "dwt-shape": FeatureSet(dwt.dwt_shape, is_tied_to_rate=True),
    "statistics": FeatureSet(dwt.statistics, is_tied_to_rate=True),
}
