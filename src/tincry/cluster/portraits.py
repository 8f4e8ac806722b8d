"""Each cluster's typical waveform, spectrum and scalogram."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tincry.dsp.hilbert import share
from tincry.features.decompositions import decompositions, hit_batches
from tincry.features.extraction import Features
from tincry.features.time_frequency import images_of
from tincry.prepare.bands import band_frequencies
from tincry.prepare.space import Rows

_SHOWN_SAMPLES = 4096
_AVERAGED_IMAGES = 15
_IMAGE_SIZE = (64, 100)


def typical_signals(
    sample: Features, rows: Rows, clusters: np.ndarray, bands_hz: list[float]
) -> Iterator[tuple[str, pd.DataFrame]]:
    """`clusters` are those of the rows."""
    values, clusters = rows.values[rows.events], clusters[rows.events]
    for cluster in np.unique(clusters) if sample.settings.sets else ():
        members = np.flatnonzero(clusters == cluster)
        distances = np.linalg.norm(values[members] - np.median(values[members], axis=0), axis=1)
        nearest = sample.table.index[members[np.argsort(distances, kind="stable")[:_AVERAGED_IMAGES]]]
        yield "typical_waveforms", _waveform(sample, cluster, nearest[0])
        yield "typical_scalograms", _scalogram(sample, cluster, nearest)
        if cluster == np.bincount(clusters).argmax():
            yield from decompositions(sample.hits, nearest[0], sample.settings)
        if bands_hz:
            yield "typical_spectra", _spectrum(cluster, sample.table.iloc[members], max(bands_hz))


def _waveform(sample: Features, cluster: int, hit_id: int) -> pd.DataFrame:
    hits = sample.hits
    signal, rate = hits.all_waveforms[hit_id], hits.all_waveforms.index["rate_hz"][hit_id]
    onset = round(hits.all["onset_s"][hit_id] * rate)
    if sample.settings.span == "record" and hits.segments is not None:
        onset, start, shown = 0, 0, signal[: 8 * _SHOWN_SAMPLES]
    else:
        start = max(onset - _SHOWN_SAMPLES // 8, 0)
        shown = signal[start : start + _SHOWN_SAMPLES]
    times = (np.arange(len(shown)) + start - onset) / rate
    return pd.DataFrame({"cluster": cluster, "hit_id": hit_id, "time_s": times, "volts": shown})


def _spectrum(cluster: int, table: pd.DataFrame, highest_hz: float) -> pd.DataFrame:
    bands = {name: hz for name, hz in band_frequencies(table).items() if hz <= highest_hz}
    powers = table[list(bands)].to_numpy(np.float64)
    low, middle, high = np.quantile(powers / (powers.sum(axis=1, keepdims=True) + 1e-30), (0.25, 0.5, 0.75), axis=0)
    return pd.DataFrame(
        {"cluster": cluster, "frequency_hz": [*bands.values()], "low": low, "median": middle, "high": high}
    )


def _scalogram(sample: Features, cluster: int, hit_ids: pd.Index) -> pd.DataFrame:
    """The median of images that start at the onset. Whole records do not line up, so there the nearest stands alone."""
    features, whole = sample.settings, sample.settings.span == "record"
    batches = hit_batches(sample.hits, hit_ids[:1] if whole else hit_ids, features)
    made = [images_of(each.samples, each.rate_hz, features, _IMAGE_SIZE) for each in batches]
    images, first = np.concatenate([images for images, _ in made]), batches[0]
    image = np.median(share(images, images.max(axis=(1, 2), keepdims=True)), axis=0)
    centres = (np.arange(image.shape[1]) + 0.5) * first.samples.shape[1] / image.shape[1] - (0 if whole else first.lead)
    hz, times = np.meshgrid(made[0][1], centres / first.rate_hz, indexing="ij")
    pixels = {"frequency_hz": hz.ravel(), "time_s": times.ravel(), "magnitude": share(image, image.max()).ravel()}
    return pd.DataFrame({"cluster": cluster, "hits": len(images), **pixels})
