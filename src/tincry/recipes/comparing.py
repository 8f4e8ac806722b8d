"""What `compare` tries."""

from typing import Annotated, Any, Literal, get_args

from pydantic import Field, NonNegativeInt

from tincry.classify.settings import Classifier
from tincry.cluster.settings import Method
from tincry.errors import InputError, suggest
from tincry.features import FeatureSettings
from tincry.features.settings import CLASSIC_COLUMNS, SetName
from tincry.settings import Settings


class CompareSettings(Settings):
    """Every method is tried with every choice of features and of principal components (0 for none)."""

    # `cluster` tries `methods` over seeds, and `classify` tries `classifiers` over held-out folds.
    task: Literal["cluster", "classify"] = "cluster"
    classifiers: Annotated[tuple[Classifier, ...], Field(min_length=1)] = get_args(Classifier)
    methods: Annotated[tuple[Method, ...], Field(min_length=1)] = (
        "spectral", "kmeans", "fuzzy", "gaussian-mixture", "kernel-kmeans",
    )  # fmt: skip
    # `recipe` for the recipe's own, `classic`, the name of a feature set, or that of one of `variants`.
    features: Annotated[tuple[str, ...], Field(min_length=1)] = ("recipe", "classic")
    # Named changes to the recipe's `[features]`.
    variants: dict[str, dict[str, Any]] = {}  # noqa: RUF012 (pydantic copies defaults)
    pca: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)] = (0, 4)
    seeds: Annotated[int, Field(ge=1, le=1000)] = 10

    def feature_choices(self, base: FeatureSettings) -> dict[str, FeatureSettings]:
        known: dict[str, dict[str, Any]] = {name: {"sets": [name], "columns": []} for name in get_args(SetName)}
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
    return " + ".join([*features.sets, *["columns"] * bool(features.columns)])
