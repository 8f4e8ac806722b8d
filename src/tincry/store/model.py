"""The model file: one safetensors file with a JSON header. Nothing in it is ever run."""

import hashlib
import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from tincry.classify.pipeline import Classifier, Pipeline
from tincry.classify.registry import CLASSIFIERS
from tincry.cluster.clusters import Clusters
from tincry.cluster.registry import CLUSTERERS
from tincry.core.errors import InputError
from tincry.core.settings import name_of_choice
from tincry.evidence.familiarity import Familiarity
from tincry.model.model import Model, ModelSettings
from tincry.prepare.bands import BandShares
from tincry.prepare.joining import SensorJoiner
from tincry.prepare.path import PathFilter
from tincry.prepare.preparation import Preparation
from tincry.prepare.projection import Projection
from tincry.prepare.shifts import GroupShifts
from tincry.prepare.space import Space
from tincry.store.migrations import MODEL_FORMAT, upgraded_model
from tincry.store.state import Arrays, HoldsCode, from_state, to_state

MODEL_FILE = "model.tincry"
# The names in the file, which stay whatever the classes are called.
_ESTIMATORS = {name: method.estimator for name, method in (CLUSTERERS | CLASSIFIERS).items()} | {
    "pipeline": Pipeline,
    "space": Space,
    "preparation": Preparation,
    "band-shares": BandShares,
    "sensor-joiner": SensorJoiner,
    "path-filter": PathFilter,
    "group-shifts": GroupShifts,
    "projection": Projection,
    "familiarity": Familiarity,
}


def save_model(model: Model, path: str | Path) -> None:
    """Save a model as a file, to apply it to other tests later.

    Args:
        model: The `model` of a run of `tincry.analyze` or `tincry.train`.
        path: The file to write, in a folder that exists. A file of that name is replaced.

    Raises:
        InputError: If the model rests on your own function or estimator, as a file holds no code.

    Examples:
        ```python
        import tincry

        run = tincry.analyze(tincry.simulate.simulate("demo").dataset)
        tincry.store.save_model(run.model, "coupon.tincry")
        ```
    """
    if own := model.settings.features.own_functions:
        raise HoldsCode(name_of_choice(own[0]))
    arrays: Arrays = {"check.rows": model.check_rows, "check.channels": model.check_channels}
    try:
        state = to_state(vars(model.fitted), arrays, "parts", _ESTIMATORS)
    except HoldsCode:
        raise HoldsCode(model.about["method"]) from None
    arrays["check.answers"] = model.check_answers()
    header = {"tincry": version("tincry"), "settings": model.settings.model_dump(mode="json"), "about": model.about}
    text = json.dumps(header | {"columns": model.columns, "parts": state})
    metadata = {"tincry_format": str(MODEL_FORMAT), "header": text, "sha256": _digest(text, arrays)}
    # safetensors writes an array's memory as it lies, whatever its order.
    Path(path).write_bytes(save({name: np.require(each, requirements="C") for name, each in arrays.items()}, metadata))


def load_model(path: str | Path) -> Model:
    """Read a saved model, to apply it to another test.

    Args:
        path: A model file, or a run folder that holds `model.tincry`.

    Returns:
        The model, for `tincry.predict`.

    Raises:
        InputError: If the file is missing, damaged or of a newer format, or no longer gives its own check predictions.

    Examples:
        With the file from the example of `save_model`:

        ```python
        import tincry

        model = tincry.store.load_model("coupon.tincry")
        run = tincry.predict(model, tincry.simulate.simulate("demo", seed=1).dataset)
        ```
    """
    path = Path(path) / MODEL_FILE if Path(path).is_dir() else Path(path)
    if not path.is_file():
        raise InputError(f"{path} does not exist. Name the {MODEL_FILE} that `tincry train` or `analyze` wrote.")
    try:
        header, arrays = _read(path)
        kind = Classifier if header["about"]["kind"] == "classifier" else Clusters
        fitted, settings = (
            kind(**from_state(header["parts"], arrays, _ESTIMATORS)),
            ModelSettings.checked(header["settings"], str(path)),
        )
        model = Model(
            settings, header["about"], header["columns"], fitted, arrays["check.rows"], arrays["check.channels"]
        )
        if not np.allclose(model.check_answers(), arrays["check.answers"], atol=1e-2):
            raise ValueError("it no longer gives its own check predictions")
    except InputError:
        raise
    except (OSError, SafetensorError, LookupError, TypeError, ValueError, AttributeError, RuntimeError) as error:
        raise InputError(
            f"{path} is damaged or is not a tincry model ({error}). Copy it again, or train it anew."
        ) from None
    return model


def _read(path: Path) -> tuple[Any, Arrays]:
    with safe_open(path, "numpy") as file:
        metadata = file.metadata() or {}
        if (found := int(metadata["tincry_format"])) > MODEL_FORMAT:
            raise InputError(
                f"{path} has model format {found}, and this tincry reads up to {MODEL_FORMAT}. Upgrade tincry."
            )
        arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (it is no mapping)
    if metadata["sha256"] != _digest(metadata["header"], arrays):
        raise ValueError("its checksum does not match")
    return upgraded_model(json.loads(metadata["header"]), found), arrays


def _digest(header: str, arrays: Arrays) -> str:
    digest = hashlib.sha256(header.encode())
    for name in sorted(arrays):
        digest.update(f"{name}{arrays[name].dtype}{arrays[name].shape}".encode() + arrays[name].tobytes())
    return digest.hexdigest()
