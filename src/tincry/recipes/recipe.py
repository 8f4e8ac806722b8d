"""A recipe: every step's settings."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Literal, Self

import tomli_w
from pydantic import Field, model_validator

from tincry.classify.settings import ClassifySettings
from tincry.cluster.settings import ClusterSettings, NamingSettings
from tincry.core.settings import Settings, name_of_choice, overridden
from tincry.features.settings import FeatureSettings
from tincry.hits.settings import (
    DetectSettings,
    EventSettings,
    HitFeatureSettings,
    LoadSettings,
    SegmentSettings,
    SelectSettings,
)
from tincry.indices.settings import IndexSettings
from tincry.locate.settings import LocateSettings
from tincry.prepare.settings import PathSettings, PrepareSettings
from tincry.readers.settings import ReadSettings
from tincry.recipes.commands import CompareSettings, WatchSettings
from tincry.recipes.series import SeriesSettings


class Setup(Settings):
    """The test in the user's words. A model records it, since it holds only for like specimens and sensors."""

    specimen: str = ""
    """Specimen. In your words. A model records it."""
    sensors: str = ""
    """Sensors. Their type and coupling, in your words. A model records it."""


class Recipe(Settings):
    description: str = ""
    """Description. A note of your own."""
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    """Seed. The same seed gives the same result."""
    figures: Literal["main", "all"] = "main"
    """Figures in the report. All adds distributions, correlations, PCA, t-SNE and a self-organising map."""
    keep_parts: bool = True
    """Keep finished parts. A later run then starts from them."""
    setup: Setup = Setup()
    """The test."""
    read: ReadSettings = ReadSettings()
    """Reading files."""
    load: LoadSettings = LoadSettings()
    """Load and specimens."""
    detect: DetectSettings = DetectSettings()
    """Detection."""
    segment: SegmentSettings = SegmentSettings()
    """Segments."""
    measure: HitFeatureSettings = HitFeatureSettings()
    """Measures of each hit."""
    select: SelectSettings = SelectSettings()
    """Which hits."""
    events: EventSettings = EventSettings()
    """Events."""
    features: FeatureSettings = FeatureSettings()
    """Features."""
    prepare: PrepareSettings = PrepareSettings()
    """Scaling."""
    path: PathSettings = PathSettings()
    """The path to the sensors."""
    cluster: ClusterSettings = ClusterSettings()
    """Clusters."""
    classify: ClassifySettings = ClassifySettings()
    """Classifier."""
    locate: LocateSettings = LocateSettings()
    """Location."""
    indices: IndexSettings = IndexSettings()
    """Damage indices."""
    series: SeriesSettings = SeriesSettings()
    """Onsets, stages and groups."""
    naming: NamingSettings = NamingSettings()
    """Names of clusters."""
    watch: WatchSettings = WatchSettings()
    """Watching."""
    compare: CompareSettings = CompareSettings()
    """Comparing methods."""

    @model_validator(mode="after")
    def _images_go_with_the_cnn(self) -> Self:
        if (self.features.sets == ("images",)) != (self.classify.method == "cnn"):
            raise ValueError("the features 'images' and the classifier 'cnn' go together. Use the recipe wavelet-cnn.")
        return self

    @model_validator(mode="after")
    def _own_estimators_suit_their_jobs(self) -> Self:
        clusterer, classifier = self.cluster.method, self.classify.method
        if _kind_of(clusterer) in ("classifier", "regressor", "transformer"):
            raise ValueError(f"{name_of_choice(clusterer)} is no clusterer. Give one such as KMeans().")
        if _kind_of(classifier) not in ("classifier", None):
            raise ValueError(f"{name_of_choice(classifier)} is no classifier. Give one such as SVC().")
        return self

    def changed(self, changes: Mapping[str, object]) -> "Recipe":
        """A copy with these dotted keys replaced. A value of None changes nothing."""
        return Recipe.checked(overridden(self.model_dump(), changes), "Options")

    def to_toml(self, without: dict[str, set[str]] | None = None) -> str:
        return tomli_w.dumps(self.model_dump(mode="json", exclude=without))


def _kind_of(method: object) -> str | None:
    """As scikit-learn names it. None for a method's name, and for an estimator that does not say."""
    if isinstance(method, str):
        return None
    if hasattr(method, "transform") and not (hasattr(method, "predict") or hasattr(method, "fit_predict")):
        return "transformer"
    from sklearn.utils import get_tags  # It is slow to import.

    with suppress(AttributeError):
        return get_tags(method).estimator_type
    return None
