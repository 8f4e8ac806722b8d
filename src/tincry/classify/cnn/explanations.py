"""What a network learnt: its training, its images, and what in them decides."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tincry.classify.cnn.pipeline import CnnPipeline
from tincry.classify.trial import Trial
from tincry.features.batch import SPAN_WINDOWS
from tincry.features.images import Images
from tincry.features.time_frequency import band_of

_CENTROID_HITS, _COVERED_HITS, _SHOWN_CLASSES, _PATCHES = 500, 12, 8, 8


def network_tables(trial: Trial, network: CnnPipeline, images: Images) -> Iterator[tuple[str, pd.DataFrame]]:
    """`network` is that of the first fold, whose test hits it has not seen."""
    examples, random = trial.examples, np.random.default_rng(trial.hits.recipe.seed)
    fold, classes, history = examples.split.folds[0], examples.classes, pd.DataFrame(network.history_)
    yield "cnn_history", history.assign(kept=history["epoch"] == network.kept_epoch_)
    if len(network.grid_) > 1:
        yield "cnn_grid", pd.DataFrame(network.grid_).sort_values("validation_loss")
    pairs = pd.MultiIndex.from_product([list(classes)] * 2, names=["label", "predicted"])
    yield "validation_confusion", pairs.to_frame(index=False).assign(count=network.validation_.ravel())
    for part, rows in (("training", fold.training), ("test", fold.test)):
        yield "cnn_centroids", _centroids(images.take(random.permutation(rows)[:_CENTROID_HITS])).assign(part=part)
    for code in np.unique(examples.codes[fold.test])[:_SHOWN_CLASSES]:
        own = images.take(random.permutation(fold.test[examples.codes[fold.test] == code])[:_COVERED_HITS])
        pixels, hit_id, label = own.to_numpy(), own.index[0], classes[code]
        for plane, image in enumerate(pixels[0], start=1):
            part = f"IMF image {plane}" if trial.features.image_imfs else "signal"
            yield "cnn_images", _table(trial, hit_id, image / 255).assign(part=part, label=label, hit_id=hit_id)
        yield "cnn_saliency", _table(trial, hit_id, _losses_when_covered(network, pixels, code)).assign(label=label)


def _centroids(images: Images) -> pd.DataFrame:
    """The paper's summary of an image: where its intensity balances, in pixels, and its mean."""
    planes = images.to_numpy().reshape(-1, *images.shape[1:])
    across, up = planes.sum(axis=1, dtype=float), planes.sum(axis=2, dtype=float)
    middles, totals = np.arange(planes.shape[1]) + 0.5, np.maximum(across.sum(axis=1), 1)
    return pd.DataFrame(
        {"x": across @ middles / totals, "y": up @ middles / totals, "intensity": totals / planes[0].size}
    )


def _losses_when_covered(network: CnnPipeline, pixels: np.ndarray, code: int) -> np.ndarray:
    """How much the log odds of the right class fall when each patch is darkened."""
    patch = np.arange(pixels.shape[-1]) * _PATCHES // pixels.shape[-1]
    numbers = patch[:, None] * _PATCHES + patch
    covered = np.concatenate([pixels * (numbers != number) for number in range(-1, _PATCHES**2)])
    scores = network.run(Images.held(covered))[0]
    odds = (scores[:, code] - np.delete(scores, code, axis=1).max(axis=1)).reshape(-1, len(pixels)).mean(axis=1)
    return (odds[0] - odds[1:]).reshape(_PATCHES, _PATCHES)


def _table(trial: Trial, hit_id: int, image: np.ndarray) -> pd.DataFrame:
    features, whole = trial.features, trial.features.span == "record"
    length_s = trial.hits.all["record_length_s"][hit_id] if whole else SPAN_WINDOWS * float(features.window_s)
    middles, (low, high) = (np.arange(len(image)) + 0.5) / len(image), band_of(features)
    hz, times = np.meshgrid(low * (high / low) ** middles, middles * length_s, indexing="ij")
    return pd.DataFrame({"frequency_hz": hz.ravel(), "time_s": times.ravel(), "value": image.ravel()})
