"""The loudness control: would one source, heard at these hits' amplitudes and in their noise, split the same way?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

from tincry.core.data import Waveforms
from tincry.dsp import aic_onset
from tincry.evidence.pairs import TELLS_APART, Cause, pair_scores
from tincry.evidence.separation import separation
from tincry.features.extraction import Features
from tincry.features.sets import compute_sets
from tincry.prepare.space import Rows, Space, event_numbers

_FREQUENCIES = ("centroid_frequency_hz", "peak_frequency_hz", "average_frequency_hz")
_COPIES, _TEMPLATES, _LONGEST = 200, 3, 2**14
_SAME_SPLIT = 0.25


@dataclass(frozen=True)
class _Held:
    signals: list[np.ndarray]

    def read(self, addresses: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
        return [self.signals[address] for address in addresses]


def loudness_reproduces(sample: Features, space: Space, model: Any, clusters: pd.Series, accuracy: float) -> bool:
    """`clusters` are those of the fitted hits of one pair, which loudness tells apart with this `accuracy`."""
    hits = sample.hits.all.loc[clusters.index]
    if sample.settings.columns or not sample.settings.sets:
        # Parameters cannot be rescaled. They get the benefit of the doubt only if a frequency parts the clusters too.
        hits = _some_of_each(hits, clusters)
        causes = [Cause(name, hits[name].to_numpy(float)) for name in _FREQUENCIES if name in hits]
        by_frequency = pair_scores(causes, clusters.loc[hits.index].to_numpy())["accuracy"].max()
        return accuracy >= TELLS_APART and not by_frequency - 0.5 >= 0.9 * (accuracy - 0.5)
    rates = sample.hits.all_waveforms.index["rate_hz"].loc[hits.index]
    hits = hits[rates == rates.mode()[0]]
    loudest, copied = hits["amplitude_db"].nlargest(_TEMPLATES).index, _some_of_each(hits, clusters).index

    keys = sample.keys.loc[copied]

    def placed(table: pd.DataFrame, keys: pd.DataFrame) -> Rows:
        return space.transform(table.reindex(columns=sample.table.columns), keys)

    def splits_alike(rows: Rows) -> bool:
        labels = rows.memberships(model).argmax(axis=1)[rows.events]
        return adjusted_mutual_info_score(clusters.loc[copied], labels) >= _SAME_SPLIT

    for template in loudest:
        # On the template's own sensor, or the sensors would make the split.
        alone = keys.assign(event_id=np.nan, channel=hits["channel"][template])
        if splits_alike(placed(_copies(sample, template, copied), alone)):
            return True
    # Moving the windows changes every spectrum, so a split may remain, but not where the model has it.
    rows = placed(_from_the_peak(sample, clusters.loc[copied]), keys)
    of_rows = clusters.loc[copied].groupby(rows.events).first().to_numpy()
    return not splits_alike(rows) and not separation(rows.values, of_rows).all_apart


def _some_of_each(hits: pd.DataFrame, clusters: pd.Series) -> pd.DataFrame:
    """Whole events, as many of a small cluster as of a large one."""
    events = event_numbers(hits)
    order = pd.Series(np.random.default_rng(0).permutation(events.max() + 1)[events], hits.index)
    return hits[order.groupby(clusters.loc[hits.index]).rank(method="min") <= _COPIES // 2]


def _from_the_peak(sample: Features, labels: pd.Series) -> pd.DataFrame:
    """The features with every window equally far before its peak: noise hides a weak hit's start, and so its onset."""
    waveforms = sample.hits.all_waveforms.select(labels.index)
    peaks_s = [np.abs(signal).argmax() for signal in waveforms.read()] / waveforms.index["rate_hz"]
    lead_s = (peaks_s - sample.hits.all["onset_s"].loc[labels.index]).groupby(labels).median().min()
    return compute_sets(waveforms, (peaks_s - lead_s).clip(lower=0), sample.settings, sample.hits.jobs)


def _copies(sample: Features, template: int, hit_ids: pd.Index) -> pd.DataFrame:
    """The features of one waveform, scaled to each hit's peak and laid over the noise from before its onset."""
    shape, rate = (
        sample.hits.all_waveforms[template][:_LONGEST],
        sample.hits.all_waveforms.index["rate_hz"][template],
    )
    onsets, signals = (sample.hits.all["onset_s"].loc[hit_ids] * rate).round().astype(int), []
    # A weak hit's onset may be picked late, after a precursor that is no noise.
    latest = round(sample.hits.all["onset_s"][template] * rate)
    for signal, onset in zip(sample.hits.all_waveforms.select(hit_ids).read(), onsets, strict=True):
        quiet = signal[: max(min(onset, latest) * 9 // 10, 1)]
        noise = np.pad(quiet - quiet.mean(), (0, len(shape)), "symmetric")[: len(shape)]
        signals.append(shape * (np.abs(signal).max() / np.abs(shape).max()) + noise)
    copies = Waveforms.in_store(
        _Held(signals), hit_ids, address=np.arange(len(signals)), n_samples=len(shape), rate_hz=rate
    )
    onsets_s = pd.Series(aic_onset(signals) / rate, hit_ids)
    return compute_sets(copies, onsets_s, sample.settings, sample.hits.jobs)
