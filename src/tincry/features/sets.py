"""The named feature sets, computed over many waveforms."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from tincry.data import Waveforms
from tincry.features.batch import Batch
from tincry.features.settings import FeatureSettings
from tincry.features.spectrum import spectrum
from tincry.jobs import Jobs

FEATURE_SETS: dict[str, Callable[[Batch, FeatureSettings], pd.DataFrame]] = {
    "spectrum": spectrum,
}


def compute_sets(waveforms: Waveforms, onsets_s: pd.Series, settings: FeatureSettings, jobs: Jobs) -> pd.DataFrame:
    """The sets' columns as float32, indexed by `hit_id`. Only columns that every rate allows are kept."""
    tasks = [(part, onsets_s.loc[part.index.index].to_numpy(), settings) for part in waveforms.batches()]
    # A silent signal at each rate shows the columns, so that the table is filled in place and never copied.
    rates = waveforms.index["rate_hz"].unique()
    probes = [_compute(Batch([np.zeros(16, np.float32)], rate, np.zeros(1, int)), settings) for rate in rates]
    columns = pd.concat(probes, join="inner").columns
    values, done = np.empty((len(waveforms), len(columns)), np.float32), 0
    for table in jobs.map(_compute_part, tasks, "Computing features"):
        values[done : done + len(table)] = table[columns]
        done += len(table)
    return pd.DataFrame(values, index=waveforms.index.index, columns=columns, copy=False)


def _compute_part(waveforms: Waveforms, onsets_s: np.ndarray, settings: FeatureSettings) -> pd.DataFrame:
    signals, rates = waveforms.read(), waveforms.index["rate_hz"].to_numpy()
    onsets = np.rint(np.nan_to_num(onsets_s) * rates).astype(np.int64)
    tables = []
    for rate in np.unique(rates):
        rows = np.flatnonzero(rates == rate)
        tables.append(_compute(Batch([signals[row] for row in rows], rate, onsets[rows]), settings).set_axis(rows))
    return pd.concat(tables, join="inner").sort_index()


def _compute(batch: Batch, settings: FeatureSettings) -> pd.DataFrame:
    return pd.concat([FEATURE_SETS[name](batch, settings) for name in dict.fromkeys(settings.sets)], axis=1)
