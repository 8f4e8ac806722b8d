"""`Model`: a clustering or a classifier, with all that it takes to apply it to another test."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from tincry.classify.pipeline import Classifier
from tincry.classify.training import Training
from tincry.cluster.clusters import Clusters
from tincry.cluster.fitting import Clustering
from tincry.core.results import plain
from tincry.core.settings import Settings
from tincry.core.summary import Judgement, ModelEntry
from tincry.core.words import listed
from tincry.features.extraction import KEYS, FeatureTable, keys_of
from tincry.features.images import Images
from tincry.features.settings import FeatureSettings
from tincry.hits.settings import DetectSettings, EventSettings, HitFeatureSettings, SegmentSettings
from tincry.hits.table import Hits

_CHECKS = 5


class ModelSettings(Settings):
    """Only those that pin how its hits and features are made. `features` has no `auto` left."""

    detect: DetectSettings
    segment: SegmentSettings
    measure: HitFeatureSettings
    events: EventSettings
    features: FeatureSettings
    # That of the training hits, to remind the user of it.
    filter: str


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A fitted clustering or classifier. Give it to `tincry.predict`.

    Attributes:
        about: The entry `model` of `summary.json`: its `kind`, `classes`, `method` and so on.
        columns: The names of its features.
    """

    settings: ModelSettings
    about: ModelEntry
    columns: list[str]
    fitted: Clusters | Classifier
    # The features and channels of a few training hits. A model that is read must answer as before for them.
    check_rows: np.ndarray
    check_channels: np.ndarray

    @property
    def classes(self) -> np.ndarray:
        """In the order of the columns that `assess` gives."""
        classes = np.array(self.about["classes"], object)
        return classes[self.fitted.numbers - 1] if isinstance(self.fitted, Clusters) else classes

    def assess(self, table: FeatureTable, keys: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each hit's probability of each class or cluster, and whether it is unlike what the model learnt from."""
        if isinstance(self.fitted, Classifier):
            return self.fitted.assess(table, keys, self.about["by_event"])
        return self.fitted.assess(cast(pd.DataFrame, table), keys)

    def check_answers(self) -> np.ndarray:
        keys = pd.DataFrame(
            dict.fromkeys(KEYS, 0) | {"channel": self.check_channels, "event_id": range(len(self.check_rows))}
        )
        table = pd.DataFrame(self.check_rows, columns=self.columns) if self.columns else Images.held(self.check_rows)
        return self.assess(table, keys)[0]

    def __repr__(self) -> str:
        return f"<Model: {self.about['method']}, for {listed(self.about['classes'])}>"


def classifier_model(training: Training, more: ModelEntry | None = None) -> Model:
    about = training.about | (more or {})
    return _new_model(training.hits, training.features, training.table, about, training.classifier)


def clustering_model(clustering: Clustering) -> Model:
    names, sample = clustering.summary.get("names", {}), clustering.sample
    about = ModelEntry(
        kind="clustering",
        classes=[names.get(str(number), f"cluster {number}") for number in sorted(clustering.clusters.numbers)],
        names=names,
        staged=False,
        by_event=clustering.hits.recipe.prepare.join_sensors,
        **judgement_of(clustering.summary),
    )
    return _new_model(clustering.hits, sample.settings, sample.table, about, clustering.clusters.for_other_tests())


def judgement_of(entry: Judgement) -> Judgement:
    return cast(Judgement, {key: value for key, value in entry.items() if key in Judgement.__annotations__})


def _new_model(
    hits: Hits, features: FeatureSettings, table: FeatureTable, about: ModelEntry, fitted: Clusters | Classifier
) -> Model:
    """`table` holds the features of the hits that it was fitted on."""
    recipe, keys = hits.recipe, keys_of(hits, table.index)
    about = about | {
        "specimen": recipe.setup.specimen,
        "sensors": recipe.setup.sensors,
        "on_segments": hits.segments is not None,
        "rates_hz": sorted(hits.all_waveforms.index["rate_hz"].loc[table.index].unique()) if features.sets else [],
        "event_window_s": hits.found_window_s,
        "hits": len(table),
        "sources": list(keys["source"].unique()),
    }
    settings = ModelSettings(
        detect=recipe.detect,
        segment=recipe.segment,
        measure=recipe.measure,
        events=recipe.events,
        features=features,
        filter=recipe.select.filter,
    )
    drawn = np.linspace(0, len(table) - 1, min(_CHECKS, len(table))).astype(int)
    checks = table.take(drawn).to_numpy(), keys["channel"].to_numpy(np.int64)[drawn]
    return Model(settings, plain(about), list(getattr(table, "columns", [])), fitted, *checks)
