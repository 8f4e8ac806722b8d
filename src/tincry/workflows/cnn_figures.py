"""What the report needs to show a network: its training, its images, and what in them decides."""

import numpy as np
import pandas as pd

from tincry.classify.cnn import CnnPipeline
from tincry.features import FeatureSettings
from tincry.features.batch import SPAN_WINDOWS
from tincry.features.images import Images
from tincry.features.time_frequency import band_of
from tincry.workflows.examples import Examples
from tincry.workflows.study import Study

_CENTROID_HITS, _COVERED_HITS, _SHOWN_CLASSES, _PATCHES = 500, 12, 8, 8


def explain_network(
    study: Study, network: CnnPipeline, images: Images, examples: Examples, features: FeatureSettings
) -> None:
    """`network` is that of the first fold, whose test hits it has not seen."""
    fold, classes, random = examples.split.folds[0], examples.classes, np.random.default_rng(study.recipe.seed)
    history = pd.DataFrame(network.history_)
    study.details["cnn_history"] = history.assign(kept=history["epoch"] == network.kept_epoch_)
    if len(network.grid_) > 1:
        study.details["cnn_grid"] = pd.DataFrame(network.grid_).sort_values("validation_loss", ignore_index=True)
    counts = pd.DataFrame(network.validation_, pd.Index(classes, name="label"), pd.Index(classes, name="predicted"))
    study.details["validation_confusion"] = counts.stack().rename("count").reset_index()
    for part, rows in (("training", fold.training), ("test", fold.test)):
        study.add_detail(
            "cnn_centroids", _centroids(images.take(random.permutation(rows)[:_CENTROID_HITS])).assign(part=part)
        )
    for code in np.unique(examples.codes[fold.test])[:_SHOWN_CLASSES]:
        own = images.take(random.permutation(fold.test[examples.codes[fold.test] == code])[:_COVERED_HITS])
        pixels, named = own.to_numpy(), {"label": classes[code], "hit_id": own.index[0]}
        for plane, image in enumerate(pixels[0], start=1):
            part = f"IMF image {plane}" if features.image_imfs else "signal"
            study.add_detail(
                "cnn_images", _table(study, own.index[0], image / 255, features).assign(part=part, **named)
            )
        losses = _losses_when_covered(network, pixels, code)
        study.add_detail("cnn_saliency", _table(study, own.index[0], losses, features).assign(label=classes[code]))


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


def _table(study: Study, hit_id: int, image: np.ndarray, features: FeatureSettings) -> pd.DataFrame:
    whole = features.span == "record"
    length_s = study.hits.at[hit_id, "record_length_s"] if whole else SPAN_WINDOWS * float(features.window_s)
    middles, (low, high) = (np.arange(len(image)) + 0.5) / len(image), band_of(features)
    hz, times = np.meshgrid(low * (high / low) ** middles, middles * length_s, indexing="ij")
    return pd.DataFrame({"frequency_hz": hz.ravel(), "time_s": times.ravel(), "value": image.ravel()})
