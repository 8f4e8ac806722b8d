"""The loudness control: would one source, heard at these hits' amplitudes and in their noise, split the same way?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

from tincry.data import Waveforms
from tincry.dsp import aic_onset
from tincry.evidence.pairs import TELLS_APART, Cause, pair_scores
from tincry.evidence.separation import separation
from tincry.features import compute_sets
from tincry.prepare import Space, units_of
from tincry.workflows.pools import Pool
from tincry.workflows.study import Study

_FREQUENCIES = ("centroid_frequency_hz", "peak_frequency_hz", "average_frequency_hz")
_COPIES, _TEMPLATES, _LONGEST = 200, 3, 2**14
_SAME_SPLIT = 0.25


@dataclass(frozen=True)
class _Held:
    signals: list[np.ndarray]

    def read(self, addresses: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
        return [self.signals[address] for address in addresses]


def loudness_reproduces(
    study: Study, pool: Pool, space: Space, model: Any, clusters: pd.Series, accuracy: float
) -> bool:
    """`clusters` are those of the fitted hits of one pair, which loudness tells apart with this `accuracy`."""
    hits = study.hits.loc[clusters.index]
    if pool.features.columns or not pool.features.sets:
        # Parameters cannot be rescaled. They get the benefit of the doubt only if a frequency parts the clusters too.
        hits = _some_of_each(hits, clusters)
        causes = [Cause(name, hits[name].to_numpy(float)) for name in _FREQUENCIES if name in hits]
        by_frequency = pair_scores(causes, clusters.loc[hits.index].to_numpy())["accuracy"].max()
        return accuracy >= TELLS_APART and not by_frequency - 0.5 >= 0.9 * (accuracy - 0.5)
    rates = study.waveforms.index["rate_hz"].loc[hits.index]
    hits = hits[rates == rates.mode()[0]]
    loudest, copied = hits["amplitude_db"].nlargest(_TEMPLATES).index, _some_of_each(hits, clusters).index

    keys = pool.keys.loc[copied]

    def placed(table: pd.DataFrame, keys: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        return space.transform(table[pool.table.columns], keys)

    def splits_alike(rows: np.ndarray, units: np.ndarray) -> bool:
        return adjusted_mutual_info_score(clusters.loc[copied], model.predict(rows)[units]) >= _SAME_SPLIT

    for template in loudest:
        # On the template's own sensor, or the sensors would make the split.
        alone = keys.assign(event_id=pd.NA, channel=hits.at[template, "channel"])
        if splits_alike(*placed(_copies(study, pool, template, copied), alone)):
            return True
    # Moving the windows changes every spectrum, so a split may remain, but not where the model has it.
    rows, units = placed(_from_the_peak(study, pool, clusters.loc[copied]), keys)
    of_rows = clusters.loc[copied].groupby(units).first().to_numpy()
    return not splits_alike(rows, units) and not separation(rows, of_rows).all_apart


def _some_of_each(hits: pd.DataFrame, clusters: pd.Series) -> pd.DataFrame:
    """Whole events, as many of a small cluster as of a large one."""
    units = units_of(hits)
    order = pd.Series(np.random.default_rng(0).permutation(units.max() + 1)[units], hits.index)
    return hits[order.groupby(clusters.loc[hits.index]).rank(method="min") <= _COPIES // 2]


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
