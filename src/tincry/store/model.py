"""The model file: one safetensors file with a JSON header. Nothing in it is ever run."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from tincry.errors import InputError

MODEL_FILE = "model.tincry"
MODEL_FORMAT = 1


@dataclass(frozen=True)
class ModelFile:
    header: dict[str, Any]
    arrays: dict[str, np.ndarray]


def write_model(model: ModelFile, path: Path) -> None:
    header = json.dumps(model.header)
    metadata = {"tincry_format": str(MODEL_FORMAT), "header": header, "sha256": _digest(header, model.arrays)}
    # safetensors writes an array's memory as it lies, whatever its order.
    path.write_bytes(save({name: np.require(each, requirements="C") for name, each in model.arrays.items()}, metadata))


def read_model(path: str | Path) -> ModelFile:
    """From the file, or from the run folder that holds it."""
    path = Path(path) / MODEL_FILE if Path(path).is_dir() else Path(path)
    if not path.is_file():
        raise InputError(f"{path} does not exist. Name the {MODEL_FILE} that `tincry train` or `analyze` wrote.")
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            if (found := int(metadata["tincry_format"])) > MODEL_FORMAT:
                raise InputError(
                    f"{path} has model format {found}, and this tincry reads up to {MODEL_FORMAT}. Upgrade tincry."
                )
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (it is no mapping)
        if metadata["sha256"] != _digest(metadata["header"], arrays):
            raise ValueError("its checksum does not match")
        return ModelFile(json.loads(metadata["header"]), arrays)
    except InputError:
        raise
    except (OSError, SafetensorError, KeyError, ValueError, TypeError) as error:
        raise damaged_model(path, error) from None


def damaged_model(path: str | Path, cause: object) -> InputError:
    return InputError(f"{path} is damaged or is not a tincry model ({cause}). Copy it again, or train it anew.")


def _digest(header: str, arrays: dict[str, np.ndarray]) -> str:
    digest = hashlib.sha256(header.encode())
    for name in sorted(arrays):
        digest.update(f"{name}{arrays[name].dtype}{arrays[name].shape}".encode() + arrays[name].tobytes())
    return digest.hexdigest()
