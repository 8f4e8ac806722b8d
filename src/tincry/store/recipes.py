"""Recipes from their names, their files and the options."""

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING

from tincry.classify.registry import CLASSIFIERS
from tincry.cluster.registry import CLUSTERERS
from tincry.core.errors import InputError, suggest
from tincry.core.options import OPTIONS, Options
from tincry.core.settings import Settings, read_toml
from tincry.features.registry import FEATURE_SETS
from tincry.hits.settings import DetectSettings
from tincry.recipes.recipe import Recipe
from tincry.store.migrations import added_settings, upgraded_settings

if TYPE_CHECKING:
    from tincry.model.model import Model

# What a new test cannot change: what the model's features were made with, and how it was fitted.
_OF_THE_FEATURES, _OF_THE_FIT = ("measure", "features"), ("prepare", "path", "cluster", "classify")
_CHOICES = {
    "features.sets": {*FEATURE_SETS, "images", "auto"},
    "cluster.method": set(CLUSTERERS),
    "classify.method": set(CLASSIFIERS),
}


def built_in_recipes() -> dict[str, Path]:
    paths = sorted(
        (Path(__file__).parents[1] / "recipes").glob("*.toml"), key=lambda path: (path.stem != "default", path.stem)
    )
    return {path.stem: path for path in paths}


def load_recipe(recipe: str | Path | Recipe = "default") -> Recipe:
    """A built-in recipe by its name, or a TOML file. Settings that it leaves out keep their defaults."""
    if isinstance(recipe, Recipe):
        return recipe
    built_in = built_in_recipes()
    path = built_in.get(str(recipe).lower(), Path(recipe))
    if not path.is_file():
        raise InputError(f"There is no recipe or recipe file {str(recipe)!r}. {suggest(str(recipe), built_in)}")
    values = read_toml(path)
    as_written = Recipe.checked(values, str(recipe))
    # One that tincry wrote spells out every setting of the detector, and must repeat its run.
    unsaid = {f"detect.{name}" for name in DetectSettings.model_fields.keys() - as_written.detect.model_fields_set}
    return as_written.changed(added_settings(values)) if unsaid <= added_settings(values).keys() else as_written


def stored_recipe(text: str) -> Recipe:
    """That of a run or a journal."""
    return Recipe.checked(upgraded_settings(tomllib.loads(text)), "recipe.toml")


def recipe_without_code(text: str) -> tuple[Recipe, dict[str, str]]:
    """That of a run, less the user's own functions and estimators. Of those it has only the names, given by key."""
    values, own = tomllib.loads(text), {}
    for key, known in _CHOICES.items():
        section, name = key.split(".")
        chosen = values.get(section, {}).get(name, [])
        if unknown := [each for each in (chosen if isinstance(chosen, list) else [chosen]) if each not in known]:
            own[key] = unknown[0]
            del values[section][name]
    return Recipe.checked(upgraded_settings(values), "recipe.toml"), own


def settings_beyond_default(settings: Settings) -> dict[str, object]:
    """By dotted key."""
    values = settings.model_dump(mode="json")
    found: dict[str, object] = {}
    for name, value in settings:
        if isinstance(value, Settings):
            found |= {f"{name}.{key}": each for key, each in settings_beyond_default(value).items()}
        elif value != type(settings).model_fields[name].default:
            found[name] = values[name]
    return found


def recipe_of(options: Options, base: Recipe | str = "default") -> Recipe:
    for name in options.keys() - OPTIONS.keys():
        raise InputError(f"There is no option {name!r}. {suggest(name, OPTIONS)}")
    given = {OPTIONS[name].setting: value for name, value in options.items() if OPTIONS[name].setting}
    changes = {key: str(value.absolute()) if isinstance(value, Path) else value for key, value in given.items()}
    if callable(sets := options.get("sets")) or (isinstance(sets, str) and sets != "auto"):
        changes["features.sets"] = [sets]
    return load_recipe(options.get("recipe") or base).changed(changes).changed(options.get("settings") or {})


def recipe_for(model: "Model", options: Options) -> Recipe:
    """The settings to apply a model with."""
    sections = {name: each for name, each in model.settings if isinstance(each, Settings)}
    own = Recipe.checked(sections | ({"classify": {"method": "cnn"}} if model.about["method"] == "cnn" else {}))
    base, recipe = load_recipe(options.get("recipe") or own), recipe_of(options, own)
    held = recipe.changed({"cluster.before_break": base.cluster.before_break})
    for name in (*_OF_THE_FEATURES, *_OF_THE_FIT):
        if getattr(held, name) != getattr(own if name in _OF_THE_FEATURES else base, name):
            raise InputError(f"The settings in [{name}] belong to the model. To change them, train a new one.")
    return recipe
