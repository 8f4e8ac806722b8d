"""The hit table, with the instrument's values beside those recomputed from the waveforms."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from tincry.core.data import Dataset, Waveforms, to_db
from tincry.core.jobs import Jobs, Part
from tincry.core.rows import as_slice, blocks, zeros
from tincry.dsp.clipping import ceiling_db
from tincry.hits.settings import HitFeatureSettings
from tincry.hits.waveform_columns import derived_features, measured_columns

RECOMPUTED = "_recomputed"
FLAGS = ("saturated", "truncated", "pulser")
_BASIC = ("amplitude_db", "rise_time_s", "duration_s", "counts", "counts_to_peak")
# A record begins within a wave if its lead is this many times as restless as the quietest share of its channel's.
_OVER_QUIET, _QUIETEST_SHARE = 4, 0.05


def measure_hits(
    dataset: Dataset, settings: HitFeatureSettings, threshold_db: float, pdt_s: float, jobs: Jobs
) -> pd.DataFrame:
    """`dataset.hits` indexed by `hit_id`, with every feature. The threshold (or NaN) serves hits that state none.

    A column keeps the file's value where there is one, and the waveform's then goes to `<name>_recomputed`.
    """
    hit_ids = dataset.hits["hit_id"].to_numpy()
    span = as_slice(hit_ids)
    hits = dataset.hits.set_axis(pd.RangeIndex(span.start, span.stop) if isinstance(span, slice) else pd.Index(hit_ids))
    for flag in FLAGS:
        hits[flag] = hits[flag].fillna(False).astype(bool) if flag in hits else zeros(hits.index, bool)
    if stored := {name: numbers(hits[name]) for name in _BASIC if name in hits}:
        for name, derived in _derived(stored, len(hits)).items():
            _fill(hits, name, pd.Series(derived, hits.index, copy=False))
    if not dataset.waveforms:
        return hits
    for name, values in _measured(dataset.waveforms, hits, settings, threshold_db, pdt_s, jobs):
        if name in FLAGS:
            hits[name] |= values.reindex(hits.index, fill_value=False)
            continue
        if name in hits and not (hits[name].reindex(values.index).fillna(values)).equals(values):
            hits[name + RECOMPUTED] = values
        _fill(hits, name, values)
    if "amplitude_db" in stored:
        # The peak of a truncated hit may lie past its record, and instruments round it down to whole decibels.
        ceiling = to_db(dataset.waveforms.index["full_scale_v"].reindex(hits.index)) - 1.01
        hits["saturated"] |= hits["truncated"] & (stored["amplitude_db"] >= ceiling)
    return hits


def _derived(stored: dict[str, np.ndarray], count: int) -> dict[str, np.ndarray]:
    columns: dict[str, np.ndarray] = defaultdict(lambda: np.empty(count))
    for rows in blocks(count):
        for name, values in derived_features({name: each[rows] for name, each in stored.items()}).items():
            columns[name][rows] = values
    return columns


def mark_ceilings(hits: pd.DataFrame) -> None:
    """Flag as saturated the hits that pile up at the limit of their channel's amplifier."""
    if "top_share" not in hits:
        return
    known = model_columns(hits, ["amplitude_db", "top_share"])[~hits["pulser"]].dropna()
    for _, own in known.groupby([hits["source"], hits["channel"]], observed=True):
        hits.loc[own.index[own["amplitude_db"] >= ceiling_db(*own.to_numpy().T)], "saturated"] = True


def mark_missed_arrivals(hits: pd.DataFrame) -> None:
    """A first wave that came before its record gets the record's start, and no error: the pick was of a later wave.

    Only other records show what is quiet.
    """
    if "lead_step_v" in hits and "arrival_error_s" in hits:
        # A lead of exact zeros is padding, and says nothing of the noise.
        steps = hits["lead_step_v"].where(hits["lead_step_v"] > 0)
        quiet = steps.groupby([hits["source"], hits["channel"]], observed=True).transform("quantile", _QUIETEST_SHARE)
        hits["arrival_error_s"] = hits["arrival_error_s"].mask(steps > _OVER_QUIET * quiet)
        hits["arrival_s"] = hits["arrival_s"].mask(steps > _OVER_QUIET * quiet, 0.0)


def model_columns(hits: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """These columns as models see them: recomputed wherever there is a waveform, so that instruments compare."""
    columns = {name: hits[name].astype(float) for name in names}
    for name in (name for name in names if name + RECOMPUTED in hits):
        columns[name] = hits[name + RECOMPUTED].astype(float).fillna(columns[name])
    return pd.DataFrame(columns, hits.index, copy=False)


def numbers(column: pd.Series) -> np.ndarray:
    return column.to_numpy(np.float64, na_value=np.nan)


def _fill(hits: pd.DataFrame, name: str, values: pd.Series) -> None:
    if name not in hits:
        if values.notna().any():
            hits[name] = values
    elif hits[name].isna().any():
        hits[name] = pd.Series(numbers(hits[name]), hits.index).fillna(values)


def _measured(
    waveforms: Waveforms,
    hits: pd.DataFrame,
    settings: HitFeatureSettings,
    threshold_db: float,
    pdt_s: float,
    jobs: Jobs,
) -> Iterator[tuple[str, pd.Series]]:
    """Filled in place and handed over a column at a time, so that the table is never held twice."""
    stated = hits.reindex(index=waveforms.index.index, columns=["threshold_db", "duration_s"]).astype(float)
    known = stated.fillna({"threshold_db": threshold_db}).to_numpy()
    batches = list(waveforms.batches(jobs.batch_samples))
    columns: Part = {}
    tasks = [(batch, known[positions], pdt_s, settings) for positions, batch in batches]
    for part, (positions, _) in zip(jobs.parts(_measure_part, tasks, "Measuring hits"), batches, strict=True):
        for name, values in part.items():
            if name not in columns:
                columns[name] = np.empty(len(waveforms), values.dtype)
            columns[name][positions] = values
    hit_ids = pd.Index(waveforms.index.index.to_numpy())
    for name in list(columns):
        yield name, pd.Series(columns.pop(name), hit_ids, copy=False)


def _measure_part(waveforms: Waveforms, known: np.ndarray, pdt_s: float, settings: HitFeatureSettings) -> Part:
    rate_hz, pretrigger, full_scale_v, offset_v = (
        waveforms.index[name].to_numpy() for name in ("rate_hz", "pretrigger", "full_scale_v", "offset_v")
    )
    threshold_db, duration_s = known.T
    return measured_columns(
        waveforms.read(), (rate_hz, threshold_db, pretrigger, duration_s, pdt_s, full_scale_v, offset_v), settings
    )
