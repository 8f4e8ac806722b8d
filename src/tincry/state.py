"""Fitted estimators as plain data: a tree of JSON values, and named arrays."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

Arrays = dict[str, np.ndarray]


def to_state(value: Any, arrays: Arrays, path: str) -> Any:
    """JSON for an estimator's parameters and fitted attributes. Its arrays are added to `arrays`."""
    if isinstance(value, BaseEstimator):
        fitted = {name: each for name, each in vars(value).items() if name.endswith("_") and name != "labels_"}
        parts = {"parameters": value.get_params(deep=False), "fitted": fitted}
        return {"estimator": type(value).__name__} | {
            part: {name: to_state(each, arrays, f"{path}.{name}") for name, each in values.items()}
            for part, values in parts.items()
        }
    if isinstance(value, np.ndarray) and value.dtype.kind in "OU":
        return {"texts": value.tolist()}
    if isinstance(value, np.ndarray):
        arrays[path] = value
        return {"array": path}
    if isinstance(value, dict):
        return {"table": {key: to_state(each, arrays, f"{path}.{key}") for key, each in value.items()}}
    if isinstance(value, list | tuple):
        return [to_state(each, arrays, f"{path}.{place}") for place, each in enumerate(value)]
    return value.item() if isinstance(value, np.generic) else value


def from_state(state: Any, arrays: Arrays, classes: Iterable[type]) -> Any:
    """The reverse. Only the listed classes are ever made, and only fitted attributes set."""
    match state:
        case {"estimator": name, "parameters": parameters, "fitted": fitted}:
            kind = {each.__name__: each for each in classes}[name]
            estimator = kind(**{key: from_state(each, arrays, classes) for key, each in parameters.items()})
            for key, each in fitted.items():
                if key.endswith("_") and not key.startswith("_"):
                    setattr(estimator, key, from_state(each, arrays, classes))
            return estimator
        case {"texts": texts}:
            return np.array(texts, object)
        case {"array": path}:
            return arrays[path]
        case {"table": table}:
            return {key: from_state(each, arrays, classes) for key, each in table.items()}
        case list():
            return [from_state(each, arrays, classes) for each in state]
    return state
