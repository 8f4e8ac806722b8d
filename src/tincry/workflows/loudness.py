"""The loudness control: would one source, heard at these hits' amplitudes and in their noise, split the same way?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

from tincry.data import Waveforms
from tincry.dsp import aic_onset
from tincry.evidence.confounds import confound_scores
from tincry.features import compute_sets
from tincry.prepare import Space
from tincry.workflows.pools import Pool
from tincry.workflows.study import Study

_LOUDNESS = {"amplitude_db", "snr_db"}
_FREQUENCIES = ("centroid_frequency_hz", "peak_frequency_hz", "average_frequency_hz")
_COPIES, _TEMPLATES, _LONGEST = 200, 3, 2**14
_SAME_SPLIT = 0.25


@dataclass(frozen=True)
class _Held:
    signals: list[np.ndarray]

    def read(self, addresses: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
        return [self.signals[address] for address in addresses]


def loudness_reproduces(
    study: Study, pool: Pool, space: Space, model: Any, labels: pd.Series, scores: pd.DataFrame
) -> bool:
    """`labels` are the model's for the fitted hits, and `scores` their confound scores."""
    suspect = scores[scores["by"].isin(_LOUDNESS) & scores["explains"]]
    if suspect.empty:
        return False
    hits = study.hits.loc[labels.index]
    if pool.features.columns or not pool.features.sets:
        # Parameters cannot be rescaled. They get the benefit of the doubt only if a frequency parts the clusters too.
        return not confound_scores(hits, labels.to_numpy(), _FREQUENCIES)["score"].max() >= 0.9 * suspect["score"].max()
    rates = study.waveforms.index["rate_hz"].loc[hits.index]
    hits = hits[rates == rates.mode()[0]]
    loudest, copied = (
        hits["amplitude_db"].nlargest(_TEMPLATES).index,
        hits.sample(min(len(hits), _COPIES), random_state=0).index,
    )

    def splits_alike(table: pd.DataFrame) -> bool:
        rows, units = space.transform(table[pool.table.columns], pool.keys.loc[copied].assign(event_id=pd.NA))
        return adjusted_mutual_info_score(labels.loc[copied], model.predict(rows)[units]) >= _SAME_SPLIT

    if any(splits_alike(_copies(study, pool, template, copied)) for template in loudest):
        return True
    return not splits_alike(_from_the_peak(study, pool, labels.loc[copied]))


def _from_the_peak(study: Study, pool: Pool, labels: pd.Series) -> pd.DataFrame:
    """The features with every window equally far before its peak: noise hides a weak hit's start, and so its onset."""
    waveforms = study.waveforms.select(labels.index)
    peaks_s = [np.abs(signal).argmax() for signal in waveforms.read()] / waveforms.index["rate_hz"]
    lead_s = (peaks_s - study.hits["onset_s"].loc[labels.index]).groupby(labels).median().min()
    return compute_sets(waveforms, (peaks_s - lead_s).clip(lower=0), pool.features, study.jobs)


def _copies(study: Study, pool: Pool, template: int, hit_ids: pd.Index) -> pd.DataFrame:
    """The features of one waveform, scaled to each hit's peak and laid over the noise from before its onset."""
    shape, rate = study.waveforms[template][:_LONGEST], study.waveforms.index.at[template, "rate_hz"]
    onsets, signals = (study.hits["onset_s"].loc[hit_ids] * rate).round().astype(int), []
    # A weak hit's onset may be picked late, after a precursor that is no noise.
    latest = round(study.hits.at[template, "onset_s"] * rate)
    for signal, onset in zip(study.waveforms.select(hit_ids).read(), onsets, strict=True):
        quiet = signal[: max(min(onset, latest) * 9 // 10, 1)]
        noise = np.pad(quiet - quiet.mean(), (0, len(shape)), "symmetric")[: len(shape)]
        signals.append(shape * (np.abs(signal).max() / np.abs(shape).max()) + noise)
    copies = Waveforms.in_store(
        _Held(signals), hit_ids, address=np.arange(len(signals)), n_samples=len(shape), rate_hz=rate
    )
    onsets_s = pd.Series(aic_onset(signals) / rate, hit_ids)
    return compute_sets(copies, onsets_s, pool.features, study.jobs)
