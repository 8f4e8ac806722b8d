"""A fitted model with all that it takes to apply it, and its file."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from tincry.classify import CLASSIFIERS
from tincry.classify.cnn import CnnPipeline
from tincry.classify.pipeline import Pipeline
from tincry.cluster import CLUSTERERS
from tincry.errors import InputError
from tincry.evidence.familiarity import Familiarity
from tincry.features import FeatureSettings
from tincry.features.images import Images
from tincry.features.sets import TIED_TO_RATE, columns_at
from tincry.prepare import BandShares, Preparation, Projection, SensorJoiner, Space, units_of
from tincry.recipes import Recipe
from tincry.state import Arrays, from_state, to_state
from tincry.store import ModelFile, Run, read_model
from tincry.store.model import damaged_model
from tincry.store.run import plain
from tincry.workflows.features import features_of
from tincry.workflows.study import Study

_ESTIMATORS = (
    CnnPipeline, Pipeline, Space, Preparation, BandShares, SensorJoiner, Projection, Familiarity,
    *CLASSIFIERS, *CLUSTERERS,
)  # fmt: skip
_CHECKS = 5


@dataclass(frozen=True)
class Model:
    """`recipe.features` has no `auto` left. `about` is the entry `model` of `summary.json`.

    `parts` are the estimators and the numbers that go with them: for a classifier `pipeline` and `temperature`, for a
    clustering `space`, `clusterer`, `familiarity`, `view` and `numbers`; for both `usual_distance`.
    """

    recipe: Recipe
    about: dict[str, Any]
    columns: list[str]
    parts: dict[str, Any]

    def assess(self, table: pd.DataFrame, keys: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each hit's probability of each class or cluster, and whether it is unlike what the model learnt from."""
        parts = self.parts
        if self.about["kind"] == "classifier":
            units = units_of(keys, self.about["by_event"])
            scores, distances = (event_means(each, units) for each in parts["pipeline"].assess(table, keys))
            return softmax(scores / parts["temperature"], axis=1), distances > parts["usual_distance"]
        shares, distances = np.empty((len(table), len(parts["numbers"]))), np.empty(len(table))
        for positions, rows, units in parts["space"].parts(table, keys):
            shares[positions] = parts["clusterer"].predict_proba(rows)[units]
            distances[positions] = parts["familiarity"].distances(rows)[units]
        return shares, distances > parts["usual_distance"]


def event_means(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    return pd.DataFrame(values).groupby(units).transform("mean").to_numpy().reshape(values.shape)


def new_model(
    study: Study, features: FeatureSettings, table: pd.DataFrame, about: dict[str, Any], parts: dict[str, Any]
) -> Model:
    """`table` holds the features of the hits that it was fitted on."""
    rates = study.waveforms.index["rate_hz"].loc[table.index].unique() if features.sets else []
    about = about | study.recipe.setup.model_dump() | {"on_segments": "segments" in study.findings}
    about |= {
        "rates_hz": sorted(rates),
        "event_window_s": study.auto.get("events.window_s"),
        "hits": len(table),
        "sources": list(study.hits["source"].loc[table.index].unique()),
    }
    # The paths of this computer's files are of no use to whoever gets the model.
    paths = ("locate.sensors", "locate.positions", "naming.library", "load.file", "load.specimens")
    recipe = study.recipe.changed(dict.fromkeys(paths, ""))
    return Model(
        recipe.model_copy(update={"features": features}), plain(about), list(getattr(table, "columns", [])), parts
    )


def packed(model: Model, table: pd.DataFrame, keys: pd.DataFrame) -> ModelFile:
    """The model as data, with a few of `table`'s rows and what it says of them."""
    drawn = np.linspace(0, len(table) - 1, min(_CHECKS, len(table))).astype(int)
    rows, channels = table.take(drawn).to_numpy(), keys["channel"].to_numpy(np.int64)[drawn]
    arrays: Arrays = {"check.rows": rows, "check.channels": channels, "check.answers": _answers(model, rows, channels)}
    header = {
        "tincry": version("tincry"),
        "recipe": model.recipe.model_dump(mode="json"),
        "about": model.about,
        "columns": model.columns,
        "parts": to_state(model.parts, arrays, "parts"),
    }
    return ModelFile(header, arrays)


def load_model(source: str | Path | Run) -> Model:
    """From a model file, a run folder or a run. It must still give its check predictions."""
    name = "The run's model" if isinstance(source, Run) else source
    file = source.model if isinstance(source, Run) and source.model else read_model(_folder_of(source))
    header, arrays = file.header, file.arrays
    try:
        parts = from_state(header["parts"], arrays, _ESTIMATORS)
        model = Model(Recipe.stored(header["recipe"], str(name)), header["about"], header["columns"], parts)
        answers = _answers(model, arrays["check.rows"], arrays["check.channels"])
        if not np.allclose(answers, arrays["check.answers"], atol=1e-2):
            raise ValueError("it no longer gives its own check predictions")
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, IndexError, AttributeError, RuntimeError) as error:
        raise damaged_model(name, error) from None
    return model


def _folder_of(source: str | Path | Run) -> str | Path:
    if not isinstance(source, Run):
        return source
    if source.folder is None:
        raise InputError("That run has no model, as nothing was fitted in it.")
    return source.folder


def _answers(model: Model, rows: np.ndarray, channels: np.ndarray) -> np.ndarray:
    keys = pd.DataFrame({"channel": channels, "saturated": False})
    return model.assess(pd.DataFrame(rows, columns=model.columns) if model.columns else Images.held(rows), keys)[0]


def table_for(model: Model, study: Study, hit_ids: pd.Index) -> pd.DataFrame:
    """These hits' features as the model knows them, or a refusal that says why it cannot be."""
    features = model.recipe.features
    for name in features.columns:
        if name not in study.hits or study.hits[name].loc[hit_ids].isna().all():
            raise InputError(f"The model needs the column {name!r}, which these hits lack. Train one without it.")
    if features.sets:
        _check_rates(model, study, hit_ids)
    table = features_of(study, hit_ids, features)
    return table if isinstance(table, Images) else table[model.columns]


def _check_rates(model: Model, study: Study, hit_ids: pd.Index) -> None:
    features, trained = model.recipe.features, model.about["rates_hz"]
    for rate in study.waveforms.index["rate_hz"].loc[hit_ids].unique():
        if np.isclose(rate, trained, rtol=1e-6).any():
            continue
        known = ", ".join(f"{each / 1e3:g}" for each in trained)
        rates = f"The model was trained at {known} kHz, and the input has {rate / 1e3:g} kHz."
        by_imfs = features.denoise != "none" or ("images" in features.sets and features.image_imfs)
        if by_imfs or set(features.sets) & set(TIED_TO_RATE):
            raise InputError(f"{rates} Its features change with the rate: record at the model's, or train a new one.")
        if rate < min(trained) and not _bands_exist(model, rate):
            raise InputError(f"{rates} That is too slow to hold the frequencies that it uses: train a new one.")
        study.warnings.append(f"{rates} Its features are in hertz and seconds, so they were converted.")


def _bands_exist(model: Model, rate_hz: float) -> bool:
    features = model.recipe.features
    if {"scalogram", "images"} & set(features.sets) and float(features.high_hz) > rate_hz / 2:
        return False
    return not model.columns or set(model.columns) <= {*columns_at(rate_hz, features), *features.columns}
