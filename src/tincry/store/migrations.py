"""The one place that knows what earlier releases stored. Whoever renames a stored thing adds its step here."""

import json
from collections.abc import Mapping
from typing import Any

from tincry.core.settings import overridden

MODEL_FORMAT = 2
# Settings that a stored recipe or model may lack, with the values that do what was done then.
_ADDED_SETTINGS = {
    "detect.floating": False,
    "detect.stored_hits": False,
    "measure.remove_offset": False,
    "path.remove": False,
    "read.encoding": "auto",
}
_ESTIMATORS_OF_FORMAT_1 = {
    "Spectral": "spectral", "KMeans": "kmeans", "FuzzyCMeans": "fuzzy", "GaussianMixture": "gaussian-mixture",
    "KernelKMeans": "kernel-kmeans", "Ensemble": "ensemble", "Trees": "trees", "Logistic": "logistic", "Lda": "lda",
    "CnnPipeline": "cnn", "Pipeline": "pipeline", "Space": "space", "Preparation": "preparation",
    "BandShares": "band-shares", "SensorJoiner": "sensor-joiner", "Projection": "projection",
    "Familiarity": "familiarity",
}  # fmt: skip


def added_settings(stored: Mapping[str, Any]) -> dict[str, object]:
    """The dotted keys that stored settings lack in their sections, with the values that they were used with."""
    pairs = ((key, *key.split(".")) for key in _ADDED_SETTINGS)
    # Wherever [prepare] was stored, [path] now is.
    stored = {"path": {}, **stored} if "prepare" in stored else stored
    return {
        key: _ADDED_SETTINGS[key] for key, section, name in pairs if section in stored and name not in stored[section]
    }


def upgraded_settings(stored: Mapping[str, Any]) -> Mapping[str, object]:
    """Those of a run, a model or a journal, which must go on meaning what they meant."""
    return overridden(stored, added_settings(stored))


def upgraded_model(header: Any, format_version: int) -> Any:
    if format_version < 2:
        # It held the whole recipe, and named its estimators by their classes.
        recipe = header.pop("recipe")
        header["settings"] = {name: recipe[name] for name in ("detect", "segment", "measure", "events", "features")}
        header["settings"]["filter"] = recipe["select"]["filter"]
        header["parts"] = json.loads(json.dumps(header["parts"]), object_hook=_with_stored_name)
    return header | {"settings": upgraded_settings(header["settings"])}


def _with_stored_name(state: dict[str, Any]) -> dict[str, Any]:
    return state | {"estimator": _ESTIMATORS_OF_FORMAT_1[state["estimator"]]} if "estimator" in state else state
