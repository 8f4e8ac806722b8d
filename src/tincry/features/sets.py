"""The named feature sets, computed over many waveforms."""

from collections.abc import Iterator, Mapping
from functools import reduce
from numbers import Real

import numpy as np
import pandas as pd

from tincry.core.data import Waveforms
from tincry.core.errors import InputError
from tincry.core.jobs import Jobs, Part
from tincry.core.options import FeatureFunction
from tincry.core.settings import name_of_choice
from tincry.features.batch import Batch
from tincry.features.registry import FEATURE_SETS
from tincry.features.settings import FeatureSettings

_PART_SAMPLES = 2**19


def compute_sets(
    waveforms: Waveforms,
    onsets_s: pd.Series,
    settings: FeatureSettings,
    jobs: Jobs,
    arrivals_s: pd.Series | None = None,
) -> pd.DataFrame:
    """The sets' columns, indexed by `hit_id`. Only columns that every rate allows are kept.

    No setting may still be `auto`, but for `keep_imfs` and `low_hz`. Without arrivals, the onsets stand in.
    """
    names, tables = [each for each in settings.sets if isinstance(each, str)], []
    for is_from_arrival, starts_s in ((False, onsets_s), (True, onsets_s if arrivals_s is None else arrivals_s)):
        if named := tuple(name for name in names if FEATURE_SETS[name].is_from_arrival == is_from_arrival):
            tables.append(_named_sets(waveforms, starts_s, settings.model_copy(update={"sets": named}), jobs))
    tables += [_own_features(waveforms, function, jobs) for function in settings.own_functions]
    return pd.concat(tables, axis=1)


def _own_features(waveforms: Waveforms, function: FeatureFunction, jobs: Jobs) -> pd.DataFrame:
    """In this thread and never from finished parts: the user may just have changed the function."""
    name, records = name_of_choice(function), []
    for signal, rate_hz in zip(waveforms, waveforms.index["rate_hz"].tolist(), strict=True):
        found = function(signal, rate_hz)
        if not (
            isinstance(found, Mapping) and found and all(isinstance(each, Real | np.bool_) for each in found.values())
        ):
            raise InputError(
                f"{name} must give names with one number each, such as {{'peak_v': 0.1}}, not {found!r:.80}."
            )
        records.append({str(key): value for key, value in found.items()})
        jobs.report(f"Computing {name}", len(records), len(waveforms))
    return pd.DataFrame(records, waveforms.index.index, dtype=float).replace([np.inf, -np.inf], np.nan)


def _named_sets(waveforms: Waveforms, onsets_s: pd.Series, settings: FeatureSettings, jobs: Jobs) -> pd.DataFrame:
    rates = waveforms.index["rate_hz"].unique()
    if len(rates) > 1 and (tied := settings.tied_to_rate):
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
        table = _compute(batch)
        values[rows] = (table if table.columns.tolist() == columns else table[columns]).to_numpy()
    return {"values": values}


def _compute(batch: Batch) -> pd.DataFrame:
    tables = [FEATURE_SETS[str(name)].compute(batch) for name in dict.fromkeys(batch.settings.sets)]
    return pd.concat(tables, axis=1) if len(tables) > 1 else tables[0]
