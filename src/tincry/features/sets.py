"""The named feature sets, computed over many waveforms."""

from collections.abc import Callable, Iterator
from functools import reduce

import numpy as np
import pandas as pd

from tincry.data import Waveforms
from tincry.errors import InputError
from tincry.features import dwt, time_frequency
from tincry.features.batch import Batch
from tincry.features.settings import FeatureSettings
from tincry.features.spectrum import spectrum
from tincry.jobs import Jobs, Part

FEATURE_SETS: dict[str, Callable[[Batch], pd.DataFrame]] = {
    "spectrum": spectrum,
    "wavelet-packet": time_frequency.wavelet_packet,
    "hilbert-huang": time_frequency.hilbert_huang,
    "scalogram": time_frequency.scalogram,
    "dwt-shape": dwt.dwt_shape,
    "statistics": dwt.statistics,
}
# Their bands are fractions of the rate, or their IMFs are counted down from it.
TIED_TO_RATE = ("wavelet-packet", "hilbert-huang", "dwt-shape", "statistics")
_PART_SAMPLES = 2**19


def compute_sets(waveforms: Waveforms, onsets_s: pd.Series, settings: FeatureSettings, jobs: Jobs) -> pd.DataFrame:
    """The sets' columns as float32, indexed by `hit_id`. Only columns that every rate allows are kept.

    No setting may still be `auto`, but for `keep_imfs` and `low_hz`.
    """
    rates = waveforms.index["rate_hz"].unique()
    if len(rates) > 1 and (tied := [name for name in settings.sets if name in TIED_TO_RATE]):
        raise InputError(
            f"The feature set {tied[0]!r} means other frequencies at each sampling rate, and these hits have "
            f"{', '.join(f'{rate / 1e3:g}' for rate in sorted(rates))} kHz. Analyse each rate alone, or use "
            "'spectrum' or 'scalogram'."
        )
    # Known beforehand, the columns let the table be filled in place and never copied.
    columns = reduce(pd.Index.intersection, (columns_at(rate, settings) for rate in rates))
    places, tasks = tasks_of(waveforms, onsets_s, settings, min(_PART_SAMPLES, jobs.batch_samples))
    values = np.empty((len(waveforms), len(columns)), np.float32)
    parts = jobs.parts(_compute_part, [(*task, list(columns)) for task in tasks], "Computing features")
    for part, positions in zip(parts, places, strict=True):
        values[positions] = part["values"]
    return pd.DataFrame(values, index=waveforms.index.index, columns=columns, copy=False)


def tasks_of(
    waveforms: Waveforms, onsets_s: pd.Series, settings: FeatureSettings, samples: int
) -> tuple[list[np.ndarray], list[tuple[Waveforms, np.ndarray, FeatureSettings]]]:
    """Each part's positions in `waveforms`, and its arguments."""
    onsets, parts = onsets_s.loc[waveforms.index.index].to_numpy(float), list(waveforms.batches(samples))
    return [positions for positions, _ in parts], [(part, onsets[positions], settings) for positions, part in parts]


def columns_at(rate_hz: float, settings: FeatureSettings) -> pd.Index:
    return _compute(Batch([np.zeros(16, np.float32)], rate_hz, np.zeros(1, int), settings)).columns


def batches_of(
    waveforms: Waveforms, onsets_s: np.ndarray, settings: FeatureSettings
) -> Iterator[tuple[np.ndarray, Batch]]:
    """The waveforms in batches of one rate, and of one length where whole records are used, with their positions."""
    signals, rates = waveforms.read(), waveforms.index["rate_hz"].to_numpy()
    onsets = np.rint(np.nan_to_num(onsets_s) * rates).astype(np.int64)
    lengths = waveforms.index["n_samples"].to_numpy() * (settings.span == "record")
    for rate, length in sorted(set(zip(rates.tolist(), lengths.tolist(), strict=True))):
        rows = np.flatnonzero((rates == rate) & (lengths == length))
        yield rows, Batch([signals[row] for row in rows], rate, onsets[rows], settings)


def _compute_part(waveforms: Waveforms, onsets_s: np.ndarray, settings: FeatureSettings, columns: list[str]) -> Part:
    values = np.empty((len(waveforms), len(columns)), np.float32)
    for rows, batch in batches_of(waveforms, onsets_s, settings):
        values[rows] = _compute(batch)[columns]
    return {"values": values}


def _compute(batch: Batch) -> pd.DataFrame:
    return pd.concat([FEATURE_SETS[name](batch) for name in dict.fromkeys(batch.settings.sets)], axis=1)
