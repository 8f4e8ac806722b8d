"""What the report needs to show each cluster: its typical waveform, spectrum and scalogram."""

import numpy as np
import pandas as pd

from tincry.dsp import dwt_bands, imf_measures
from tincry.dsp.hilbert import share
from tincry.features import FeatureSettings
from tincry.features.batch import Batch, decomposed, kept_imfs
from tincry.features.dwt import named_bands
from tincry.features.sets import batches_of
from tincry.features.time_frequency import images_of
from tincry.prepare import band_frequencies
from tincry.workflows.study import Study

_SHOWN_SAMPLES = 4096
_AVERAGED_IMAGES = 15
_IMAGE_SIZE = (64, 100)
_PARTS = {"imfs", "dwt_bands"}


def add_typical_signals(
    study: Study,
    features: FeatureSettings,
    table: pd.DataFrame,
    rows: np.ndarray,
    clusters: np.ndarray,
    bands_hz: list[float],
) -> None:
    for cluster in np.unique(clusters):
        members = np.flatnonzero(clusters == cluster)
        distances = np.linalg.norm(rows[members] - np.median(rows[members], axis=0), axis=1)
        nearest = table.index[members[np.argsort(distances, kind="stable")[:_AVERAGED_IMAGES]]]
        _add_waveform(study, cluster, nearest[0], features)
        _add_scalogram(study, cluster, nearest, features)
        if len(members) == np.unique(clusters, return_counts=True)[1].max() and not study.details.keys() & _PARTS:
            add_decompositions(study, nearest[0], features)
        if bands_hz:
            _add_spectrum(study, cluster, table.iloc[members], max(bands_hz))


def _add_waveform(study: Study, cluster: int, hit_id: int, features: FeatureSettings) -> None:
    signal, rate = study.waveforms[hit_id], study.waveforms.index.at[hit_id, "rate_hz"]
    onset = round(study.hits.at[hit_id, "onset_s"] * rate)
    if features.span == "record" and "segments" in study.findings:
        onset, start, shown = 0, 0, signal[: 8 * _SHOWN_SAMPLES]
    else:
        start = max(onset - _SHOWN_SAMPLES // 8, 0)
        shown = signal[start : start + _SHOWN_SAMPLES]
    times = (np.arange(len(shown)) + start - onset) / rate
    study.add_detail(
        "typical_waveforms",
        pd.DataFrame({"cluster": cluster, "hit_id": hit_id, "time_s": times, "volts": shown}),
    )


def _add_spectrum(study: Study, cluster: int, table: pd.DataFrame, highest_hz: float) -> None:
    bands = {name: hz for name, hz in band_frequencies(table).items() if hz <= highest_hz}
    powers = table[list(bands)].to_numpy(np.float64)
    low, median, high = np.quantile(powers / (powers.sum(axis=1, keepdims=True) + 1e-30), (0.25, 0.5, 0.75), axis=0)
    quartiles = {"frequency_hz": list(bands.values()), "low": low, "median": median, "high": high}
    study.add_detail("typical_spectra", pd.DataFrame({"cluster": cluster, **quartiles}))


def _batches(study: Study, hit_ids: pd.Index, features: FeatureSettings) -> list[Batch]:
    onsets = study.hits["onset_s"].loc[hit_ids].to_numpy()
    return [batch for _, batch in batches_of(study.waveforms.select(hit_ids), onsets, features)]


def _add_scalogram(study: Study, cluster: int, hit_ids: pd.Index, features: FeatureSettings) -> None:
    """The median of images that start at the onset. Whole records do not line up, so there the nearest stands alone."""
    whole = features.span == "record"
    batches = _batches(study, hit_ids[:1] if whole else hit_ids, features)
    each_images, each_hz = zip(
        *(images_of(each.samples, each.rate_hz, features, _IMAGE_SIZE) for each in batches), strict=True
    )
    images, first = np.concatenate(each_images), batches[0]
    image = np.median(share(images, images.max(axis=(1, 2), keepdims=True)), axis=0)
    centres = (np.arange(image.shape[1]) + 0.5) * first.samples.shape[1] / image.shape[1] - (0 if whole else first.lead)
    hz, times = np.meshgrid(each_hz[0], centres / first.rate_hz, indexing="ij")
    pixels = {"frequency_hz": hz.ravel(), "time_s": times.ravel(), "magnitude": share(image, image.max()).ravel()}
    study.add_detail("typical_scalograms", pd.DataFrame({"cluster": cluster, "hits": len(images), **pixels}))


def add_decompositions(study: Study, hit_id: int, features: FeatureSettings) -> None:
    """The IMFs and the DWT bands of one hit, where the features rest on them."""
    [batch] = _batches(study, pd.Index([hit_id]), features)
    if features.denoise != "none" or "hilbert-huang" in features.sets:
        [raw] = _batches(study, pd.Index([hit_id]), features.model_copy(update={"denoise": "none"}))
        modes = decomposed(raw.samples[0], features, None)
        energy, kurtosis, frequency = imf_measures(modes, raw.rate_hz)
        kept = (
            kept_imfs(modes, raw.rate_hz, features)
            if features.denoise != "none"
            else np.arange(len(energy)) < features.imfs
        )
        names = [f"IMF {number}" for number in range(1, len(modes))]
        measures = {"energy_share": share(energy, energy.sum()), "kurtosis": kurtosis, "frequency_hz": frequency}
        study.add_detail("imf_measures", pd.DataFrame({"part": names, **measures, "kept": kept}))
        _add_parts(
            study, "imfs", hit_id, raw, {"signal": raw.samples[0], **dict(zip([*names, "residue"], modes, strict=True))}
        )
    if features.dwt_levels and {"dwt-shape", "statistics"} & set(features.sets):
        bands, edges = (
            named_bands(batch),
            dwt_bands(batch.samples, batch.rate_hz, features.wavelet, features.dwt_levels)[1],
        )
        study.add_detail("dwt_edges", pd.DataFrame({"part": list(bands), "low_hz": edges[:-1], "high_hz": edges[1:]}))
        _add_parts(study, "dwt_bands", hit_id, batch, {name: band[0] for name, band in reversed(bands.items())})


def _add_parts(study: Study, detail: str, hit_id: int, batch: Batch, parts: dict[str, np.ndarray]) -> None:
    length = batch.samples.shape[1]
    for name, part in parts.items():
        times = np.arange(len(part)) * length / len(part) / batch.rate_hz
        table = pd.DataFrame({"hit_id": hit_id, "part": name, "time_s": times, "volts": part.astype(np.float32)})
        study.add_detail(detail, table[times < 8 * _SHOWN_SAMPLES / batch.rate_hz])
