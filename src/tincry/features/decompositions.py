"""The IMFs and the DWT bands of one hit, to show what its features rest on."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tincry.dsp.bands import dwt_bands
from tincry.dsp.hilbert import imf_measures, share
from tincry.features.batch import Batch, decomposed, kept_imfs
from tincry.features.dwt import named_bands
from tincry.features.sets import batches_of
from tincry.features.settings import FeatureSettings
from tincry.hits.table import Hits

_SHOWN_SAMPLES = 2**15


def hit_batches(hits: Hits, hit_ids: pd.Index, features: FeatureSettings) -> list[Batch]:
    onsets = hits.all["onset_s"].loc[hit_ids].to_numpy()
    return [batch for _, batch in batches_of(hits.all_waveforms.select(hit_ids), onsets, features)]


def decompositions(hits: Hits, hit_id: int, features: FeatureSettings) -> Iterator[tuple[str, pd.DataFrame]]:
    [batch] = hit_batches(hits, pd.Index([hit_id]), features)
    if features.denoise != "none" or "hilbert-huang" in features.sets:
        [raw] = hit_batches(hits, pd.Index([hit_id]), features.model_copy(update={"denoise": "none"}))
        modes = decomposed(raw.samples[0], features, None)
        energy, kurtosis, frequency = imf_measures(modes, raw.rate_hz)
        kept = (
            np.arange(len(energy)) < features.imfs
            if features.denoise == "none"
            else kept_imfs(modes, raw.rate_hz, features)
        )
        names = [f"IMF {number}" for number in range(1, len(modes))]
        measures = {"energy_share": share(energy, energy.sum()), "kurtosis": kurtosis, "frequency_hz": frequency}
        yield "imf_measures", pd.DataFrame({"part": names, **measures, "kept": kept})
        for name, signal in zip(["signal", *names, "residue"], [raw.samples[0], *modes], strict=True):
            yield "imfs", _in_time(hit_id, raw, name, signal)
    if features.dwt_levels and {"dwt-shape", "statistics"} & set(features.sets):
        bands = named_bands(batch)
        edges = dwt_bands(batch.samples, batch.rate_hz, features.wavelet, features.dwt_levels)[1]
        yield "dwt_edges", pd.DataFrame({"part": list(bands), "low_hz": edges[:-1], "high_hz": edges[1:]})
        for name, band in reversed(bands.items()):
            yield "dwt_bands", _in_time(hit_id, batch, name, band[0])


def _in_time(hit_id: int, batch: Batch, name: str, signal: np.ndarray) -> pd.DataFrame:
    times = np.arange(len(signal)) * batch.samples.shape[1] / len(signal) / batch.rate_hz
    table = pd.DataFrame({"hit_id": hit_id, "part": name, "time_s": times, "volts": signal.astype(np.float32)})
    return table[times < _SHOWN_SAMPLES / batch.rate_hz]
