"""The options that stand for one setting each."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from tincry.errors import InputError, suggest
from tincry.recipes import Recipe, load_recipe


class Options(TypedDict, total=False):
    """What every workflow takes. `settings` holds dotted keys, as `--set` does, and overrides the rest."""

    recipe: str | Path | Recipe
    settings: Mapping[str, Any] | None
    clusters: int | None
    filter: str | None
    rate_hz: float | None
    gain_db: float | None
    encoding: str | None
    threshold_db: float | None
    load: str | Path | None
    load_offset_s: float | None
    specimens: str | Path | None
    library: str | Path | None
    sensors: str | Path | None
    positions: str | Path | None
    speed_m_per_s: float | Sequence[float] | None
    seed: int | None


_KEYS = {
    "clusters": "cluster.k",
    "filter": "select.filter",
    "rate_hz": "read.rate_hz",
    "gain_db": "read.gain_db",
    "encoding": "read.encoding",
    "threshold_db": "detect.threshold_db",
    "load": "load.file",
    "load_offset_s": "load.offset_s",
    "specimens": "load.specimens",
    "library": "naming.library",
    "sensors": "locate.sensors",
    "positions": "locate.positions",
    "speed_m_per_s": "locate.speed_m_per_s",
    "seed": "seed",
}


def recipe_of(options: Options) -> Recipe:
    for name in options.keys() - Options.__annotations__.keys():
        raise InputError(f"There is no option {name!r}. {suggest(name, Options.__annotations__)}")
    given = {key: options.get(name) for name, key in _KEYS.items()}
    flags = {key: str(value.absolute()) if isinstance(value, Path) else value for key, value in given.items()}
    return load_recipe(options.get("recipe", "default")).changed(flags).changed(options.get("settings") or {})
