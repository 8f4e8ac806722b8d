"""Fitted estimators as plain data: a tree of JSON values, and named arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tincry.core.errors import InputError

Arrays = dict[str, np.ndarray]


class HoldsCode(InputError):
    def __init__(self, name: str) -> None:
        super().__init__(f"A model with your own {name} cannot be saved, as a model file holds no code.")


def to_state(value: Any, arrays: Arrays, path: str, kinds: Mapping[str, type]) -> Any:
    """JSON for an estimator's parameters and fitted attributes. Its arrays are added to `arrays`.

    `kinds` are the estimators that may be stored, by their names in the file.
    """
    if hasattr(value, "fit"):
        if not (names := [name for name in kinds if kinds[name] is type(value)]):
            raise HoldsCode(type(value).__name__)
        fitted = {name: each for name, each in vars(value).items() if name.endswith("_") and name != "labels_"}
        parts = {"parameters": value.get_params(deep=False), "fitted": fitted}
        return {"estimator": names[0]} | {
            part: {name: to_state(each, arrays, f"{path}.{name}", kinds) for name, each in values.items()}
            for part, values in parts.items()
        }
    if isinstance(value, np.ndarray) and value.dtype.kind in "OU":
        return {"texts": value.tolist()}
    if isinstance(value, np.ndarray):
        arrays[path] = value
        return {"array": path}
    if isinstance(value, dict):
        return {"table": {key: to_state(each, arrays, f"{path}.{key}", kinds) for key, each in value.items()}}
    if isinstance(value, list | tuple):
        return [to_state(each, arrays, f"{path}.{place}", kinds) for place, each in enumerate(value)]
    return value.item() if isinstance(value, np.generic) else value


def from_state(state: Any, arrays: Arrays, kinds: Mapping[str, type]) -> Any:
    """The reverse. Only these `kinds` are ever made, and only fitted attributes set."""
    match state:
        case {"estimator": name, "parameters": parameters, "fitted": fitted}:
            estimator = kinds[name](**{key: from_state(each, arrays, kinds) for key, each in parameters.items()})
            for key, each in fitted.items():
                if key.endswith("_") and not key.startswith("_"):
                    setattr(estimator, key, from_state(each, arrays, kinds))
            return estimator
        case {"texts": texts}:
            return np.array(texts, object)
        case {"array": path}:
            return arrays[path]
        case {"table": table}:
            return {key: from_state(each, arrays, kinds) for key, each in table.items()}
        case list():
            return [from_state(each, arrays, kinds) for each in state]
    return state
