"""Images in, class scores out. It stands in for `Pipeline` in every fold and in the model file."""

import hashlib
import json
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from tincry.classify.cnn.countdown import EpochCounter, uncounted
from tincry.classify.cnn.settings import CnnSettings
from tincry.classify.splits import drawn_groups
from tincry.core.errors import InputError, how_to_install
from tincry.evidence.familiarity import Familiarity
from tincry.features.images import Images

_REFERENCES = 1500


def require_torch() -> None:
    if find_spec("torch") is None:
        raise InputError(f"The CNN needs PyTorch, of the extra tincry[cnn]. {how_to_install('torch')}")


class CnnPipeline(BaseEstimator):
    """`settings` are those of `CnnSettings`. `keys` have each hit's `group` and `event`, for the validation part."""

    def __init__(self, settings: Mapping[str, object], count: int, seed: int) -> None:
        self.settings = settings
        self.count = count
        self.seed = seed

    def fit(
        self,
        images: Images,
        keys: pd.DataFrame,
        codes: np.ndarray,
        checkpoints: Path | None = None,
        counter: EpochCounter = uncounted,
    ) -> Self:
        from tincry.classify.cnn.training import train_network

        settings = CnnSettings.checked(self.settings)
        held = self._validation_part(settings, keys, codes)
        training, validation = (
            (images.take(rows), codes[rows]) for rows in (np.flatnonzero(~held), np.flatnonzero(held))
        )
        self.grid_: list[dict[str, Any]] = []
        for candidate in settings.candidates():
            # Named by all that it depends on, a checkpoint can never serve another training.
            facts = json.dumps([images.digest, candidate.model_dump(), self.count, self.seed]).encode()
            name = hashlib.sha256(facts + images.rows.tobytes() + codes.tobytes() + held.tobytes()).hexdigest()[:24]
            path = checkpoints / f"{name}.checkpoint" if checkpoints else None
            progress = train_network(candidate, training, validation, self.count, self.seed, path, counter)
            kept = progress.history[progress.kept_epoch - 1]
            if not np.isfinite(kept["validation_loss"]):
                continue
            if all(kept["validation_loss"] < earlier["validation_loss"] for earlier in self.grid_):
                self.chosen_, self.weights_ = candidate.model_dump(mode="json") | {"device": "auto"}, progress.weights
                self.history_, self.kept_epoch_ = progress.history, progress.kept_epoch
            tried = ", ".join(f"{key} = {getattr(candidate, key)}" for key in settings.grid)
            self.grid_.append(
                {"settings": tried} | {key: kept[key] for key in ("validation_loss", "validation_accuracy")}
            )
        if not self.grid_:
            raise InputError("The network's loss grew without bound. Lower classify.cnn.learning_rate.")
        self.validation_ = np.zeros((self.count, self.count), np.int64)
        np.add.at(self.validation_, (validation[1], self.run(validation[0])[0].argmax(axis=1)), 1)
        self.familiarity_ = Familiarity().fit(
            self.run(images.take(slice(None, None, len(images) // _REFERENCES + 1)))[1]
        )
        return self

    def assess(self, images: Images, keys: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        scores, responses = self.run(images)
        return scores, self.familiarity_.distances(responses)

    def scored(self, images: Images, keys: pd.DataFrame) -> np.ndarray:
        return self.run(images)[0]

    def rows(self, images: Images, keys: pd.DataFrame) -> np.ndarray:
        return self.run(images)[1]

    def run(self, images: Images) -> tuple[np.ndarray, np.ndarray]:
        """Log probabilities, and the response of the last convolutions."""
        require_torch()
        from tincry.classify.cnn.network import restored, run

        return run(restored(CnnSettings.checked(self.chosen_), images.shape[-1], self.count, self.weights_), images)

    def _validation_part(self, settings: CnnSettings, keys: pd.DataFrame, codes: np.ndarray) -> np.ndarray:
        events = keys["event"].to_numpy()
        for groups in [keys["group"].to_numpy(), events] if settings.validate_on == "groups" else [events]:
            held = np.isin(events, events[drawn_groups(groups, codes, settings.validation_share, self.seed)])
            if held.any() and set(codes[~held]) == set(codes):
                return held
        raise InputError("There are too few labelled events to set some aside for validation. Label more.")
