"""The settings of `compare` and `watch`."""

from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat

from tincry.classify.registry import CLASSIFIERS
from tincry.cluster.registry import CLUSTERERS
from tincry.core.errors import InputError, suggest
from tincry.core.settings import OneOf, Settings, name_of_choice
from tincry.features.registry import FEATURE_SETS
from tincry.features.settings import CLASSIC_COLUMNS, FeatureSettings

_CLUSTERERS, _CLASSIFIERS = (
    tuple(name for name in each if each[name].is_compared) for each in (CLUSTERERS, CLASSIFIERS)
)


class CompareSettings(Settings):
    """Every method is tried with every choice of features and of principal components (0 for none)."""

    task: Literal["cluster", "classify"] = "cluster"
    """Task. Clusterers are tried over seeds, and classifiers over held-out folds."""
    classifiers: Annotated[tuple[Annotated[str, OneOf(_CLASSIFIERS)], ...], Field(min_length=1)] = _CLASSIFIERS
    """Classifiers to compare."""
    methods: Annotated[tuple[Annotated[str, OneOf(tuple(CLUSTERERS))], ...], Field(min_length=1)] = _CLUSTERERS
    """Clusterers to compare."""
    features: Annotated[tuple[str, ...], Field(min_length=1)] = ("recipe", "classic")
    """Features to compare. Each is recipe, classic, the name of a feature set, or that of a variant."""
    variants: dict[str, dict[str, Any]] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Variants. Named changes to the recipe's features."""
    pca: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)] = (0, 4)
    """Principal components to compare."""
    seeds: Annotated[int, Field(ge=1, le=1000)] = 10
    """Seeds."""

    def feature_choices(self, base: FeatureSettings) -> dict[str, FeatureSettings]:
        known: dict[str, dict[str, Any]] = {name: {"sets": [name], "columns": []} for name in FEATURE_SETS}
        known |= {"recipe": {}, "classic": {"sets": [], "columns": CLASSIC_COLUMNS}} | self.variants
        choices: dict[str, FeatureSettings] = {}
        for name in self.features:
            if name not in known:
                raise InputError(f"compare.features: there is no {name!r}. {suggest(name, known)}")
            choice = FeatureSettings.checked(base.model_dump() | known[name], f"compare.variants.{name}")
            if choice not in choices.values():
                choices[_own_name(choice) if name == "recipe" else name] = choice
        return choices


def _own_name(features: FeatureSettings) -> str:
    if set(features.columns) == set(CLASSIC_COLUMNS) and not features.sets:
        return "classic"
    return " + ".join([*map(name_of_choice, features.sets), *(["columns"] if features.columns else [])])


class WatchSettings(Settings):
    """A limit of 0 is no limit."""

    stage_events: Annotated[int, Field(ge=1, le=10_000)] = 30
    """Events that make a stage. Another label must hold two thirds of so many of the latest."""
    hit_rate_above: Annotated[float, Field(ge=0, le=10_000)] = 0
    """Alert above a hit rate (1/s). 0 is no limit."""
    rate_window_s: Annotated[float, Field(gt=0, le=60)] = 1.0
    """Window of the hit rate (s)."""
    b_value_below: NonNegativeFloat = 0
    """Alert below a b-value. 0 is no limit."""
    historic_above: NonNegativeFloat = 0
    """Alert above a historic index. 0 is no limit."""
    severity_above: NonNegativeFloat = 0
    """Alert above a severity. In Vs, or in aJ where the file has no signal strength. 0 is no limit."""
    behind_s: PositiveFloat = 2.0
    """Alert when behind by (s)."""
    finished_s: PositiveFloat = 30.0
    """Finished after (s). A file that has not changed for so long counts as finished."""
    report_s: PositiveFloat = 10.0
    """Report every (s)."""
    report_hits: Annotated[int, Field(ge=100)] = 50_000
    """Hits in the report. It shows so many of the latest."""
