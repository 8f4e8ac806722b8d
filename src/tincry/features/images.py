"""Scalograms of each hit's IMFs, made once and kept on disk."""

import hashlib
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from tincry.core.data import Waveforms
from tincry.core.jobs import Jobs
from tincry.dsp.hilbert import share
from tincry.features.batch import decomposed
from tincry.features.sets import batches_of, tasks_of
from tincry.features.settings import FeatureSettings
from tincry.features.time_frequency import images_of

# One byte a pixel spans this far below the peak of a hit's images.
RANGE_DB = 60
_PART_SAMPLES = 2**17


@dataclass(frozen=True)
class Images:
    """Hits x planes x frequencies x times, in bytes. `rows` are places in `store`, a raw file or an array."""

    store: Path | np.ndarray
    shape: tuple[int, ...]
    rows: np.ndarray
    index: pd.Index
    digest: str = ""

    @classmethod
    def held(cls, pixels: np.ndarray) -> "Images":
        return cls(pixels, pixels.shape[1:], np.arange(len(pixels)), pd.RangeIndex(len(pixels)))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: np.ndarray | slice) -> "Images":
        return replace(self, rows=self.rows[positions], index=self.index[positions])

    def to_numpy(self) -> np.ndarray:
        if isinstance(self.store, np.ndarray):
            return self.store[self.rows]
        pixels = np.empty((len(self), *self.shape), np.uint8)
        with self.store.open("rb", buffering=0) as file:
            for row, image in zip(self.rows.tolist(), pixels, strict=True):
                file.seek(row * image.size)
                file.readinto(image.data)
        return pixels


def compute_images(
    waveforms: Waveforms, onsets_s: pd.Series, settings: FeatureSettings, path: Path, jobs: Jobs
) -> Images:
    places, tasks = tasks_of(waveforms, onsets_s, settings, _PART_SAMPLES)
    digest = hashlib.sha256()
    with path.open("wb") as file:
        for pixels in jobs.spread(partial(jobs.run, _image_part), tasks, "Making images"):
            file.write(pixels.data)
            digest.update(pixels.data)
    shape = max(settings.image_imfs, 1), settings.image_size, settings.image_size
    rows = np.concatenate([np.empty(0, int), *places]).argsort()
    return Images(path, shape, rows, waveforms.index.index, digest.hexdigest())


def imf_images(samples: np.ndarray, rate_hz: float, settings: FeatureSettings) -> np.ndarray:
    """Signals x planes x size x size. The planes are the strongest IMFs, fastest first, or the signal itself."""
    planes, size = samples[:, None], settings.image_size
    if count := settings.image_imfs:
        planes = np.zeros((len(samples), count, samples.shape[1]))
        for own, signal in zip(planes, samples, strict=True):
            imfs = decomposed(signal, settings, None)[:-1]
            strongest = np.sort(np.argsort(-np.einsum("ij,ij->i", imfs, imfs), kind="stable")[:count])
            own[: len(strongest)] = imfs[strongest]
    images = images_of(planes.reshape(-1, samples.shape[1]), rate_hz, settings, (size, size))[0]
    images = images.reshape(len(samples), -1, size, size)
    levels = np.log10(share(images, images.max(axis=(1, 2, 3), keepdims=True)) + np.float32(1e-9))
    return np.rint(255 + levels * np.float32(255 * 20 / RANGE_DB)).clip(0, 255).astype(np.uint8)


def _image_part(waveforms: Waveforms, onsets_s: np.ndarray, settings: FeatureSettings) -> np.ndarray:
    pixels = np.empty((len(waveforms), max(settings.image_imfs, 1), settings.image_size, settings.image_size), np.uint8)
    for rows, batch in batches_of(waveforms, onsets_s, settings):
        pixels[rows] = imf_images(batch.samples, batch.rate_hz, settings)
    return pixels
