"""Recipes: composed, loaded, overridden and written."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import Field, model_validator

from tincry.classify import ClassifySettings
from tincry.cluster import ClusterSettings, NamingSettings
from tincry.cut import DetectSettings, SegmentSettings, SelectSettings
from tincry.errors import InputError, suggest
from tincry.events import EventSettings
from tincry.features import FeatureSettings, HitFeatureSettings
from tincry.indices import IndexSettings
from tincry.load import LoadSettings
from tincry.locate import LocateSettings
from tincry.prepare import PrepareSettings
from tincry.readers import ReadSettings
from tincry.recipes.comparing import CompareSettings
from tincry.recipes.watching import WatchSettings
from tincry.settings import Settings, overridden, read_toml

# Settings that a stored recipe may lack, with the values that do what was done then.
_AS_BEFORE = {"detect.floating": False, "measure.remove_offset": False, "read.encoding": "auto"}


class Setup(Settings):
    """The test in the user's words. A model records it, since it holds only for like specimens and sensors."""

    specimen: str = ""
    sensors: str = ""


class Recipe(Settings):
    description: str = ""
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    figures: Literal["main", "all"] = "main"
    keep_parts: bool = True
    setup: Setup = Setup()
    read: ReadSettings = ReadSettings()
    load: LoadSettings = LoadSettings()
    detect: DetectSettings = DetectSettings()
    segment: SegmentSettings = SegmentSettings()
    measure: HitFeatureSettings = HitFeatureSettings()
    select: SelectSettings = SelectSettings()
    events: EventSettings = EventSettings()
    features: FeatureSettings = FeatureSettings()
    prepare: PrepareSettings = PrepareSettings()
    cluster: ClusterSettings = ClusterSettings()
    classify: ClassifySettings = ClassifySettings()
    locate: LocateSettings = LocateSettings()
    indices: IndexSettings = IndexSettings()
    naming: NamingSettings = NamingSettings()
    watch: WatchSettings = WatchSettings()
    compare: CompareSettings = CompareSettings()

    @model_validator(mode="after")
    def _images_go_with_the_cnn(self) -> Self:
        if (self.features.sets == ("images",)) != (self.classify.method == "cnn"):
            raise ValueError("the features 'images' and the classifier 'cnn' go together. Use the recipe wavelet-cnn.")
        return self

    @classmethod
    def stored(cls, values: Mapping[str, Any], origin: str = "Settings") -> Self:
        """The recipe of a run, a model or a journal, which must go on meaning what it meant."""
        return cls.checked(overridden(values, added_since(values)), origin)

    def changed(self, changes: Mapping[str, Any]) -> "Recipe":
        """A copy with these dotted keys replaced. A value of None changes nothing."""
        return Recipe.checked(overridden(self.model_dump(mode="json"), changes), "Options")

    def to_toml(self, without: dict[str, Any] | None = None) -> str:
        return tomli_w.dumps(self.model_dump(mode="json", exclude=without))


def added_since(stored: Mapping[str, Any]) -> dict[str, Any]:
    """The dotted keys that a stored recipe lacks, with the values that it was used with."""
    return {
        key: value for key, value in _AS_BEFORE.items() if key.split(".")[1] not in stored.get(key.split(".")[0], {})
    }


def built_in_recipes() -> dict[str, Path]:
    paths = sorted(Path(__file__).parent.glob("*.toml"), key=lambda path: (path.stem != "default", path.stem))
    return {path.stem: path for path in paths}


def load_recipe(recipe: "str | Path | Recipe" = "default") -> Recipe:
    """A built-in recipe by its name, or a TOML file. Settings that it leaves out keep their defaults."""
    if isinstance(recipe, Recipe):
        return recipe
    built_in = built_in_recipes()
    path = built_in.get(str(recipe).lower(), Path(recipe))
    if not path.is_file():
        raise InputError(f"There is no recipe or recipe file {str(recipe)!r}. {suggest(str(recipe), built_in)}")
    values = read_toml(path)
    recipe_as_written = Recipe.checked(values, str(recipe))
    # One that tincry wrote spells out every setting of the detector, and must repeat its run.
    is_whole = DetectSettings.model_fields.keys() - recipe_as_written.detect.model_fields_set <= {"floating"}
    return Recipe.stored(values, str(recipe)) if is_whole else recipe_as_written


def parse_setting(assignment: str) -> tuple[str, Any]:
    """The key and value of `--set KEY=VALUE`. Shells eat quotes, so what is not TOML is taken as text.

    >>> parse_setting("cluster.k=3"), parse_setting("features.columns=[counts, energy_aj]")
    (('cluster.k', 3), ('features.columns', ['counts', 'energy_aj']))
    """
    key, equals, text = (part.strip() for part in assignment.partition("="))
    if not equals or not key:
        raise InputError(f"--set {assignment!r} needs the form KEY=VALUE, such as cluster.k=3.")
    try:
        return key, tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        is_list = text.startswith("[") and text.endswith("]")
        return key, [part.strip() for part in text[1:-1].split(",")] if is_list else text
