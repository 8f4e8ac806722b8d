"""A classifier tried on what it has not seen."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tincry.classify.cnn.countdown import Countdown
from tincry.classify.cnn.pipeline import CnnPipeline
from tincry.classify.examples import Examples
from tincry.classify.pipeline import Pipeline, event_means
from tincry.classify.settings import make_classifier
from tincry.classify.splits import Fold, random_fold
from tincry.core.jobs import Jobs, core_count
from tincry.features.extraction import FeatureTable, settled, table_of, with_gaps_noted
from tincry.features.images import Images
from tincry.features.settings import FeatureSettings
from tincry.hits.table import Hits
from tincry.prepare.space import Space

# The learning curve and the importances come from this many folds.
PROBED_FOLDS = 3
_CELLS_IN_FITS = 12_000_000


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Each example's held-out scores and distance (NaN if it was never held out), and the first folds' pipelines."""

    scores: np.ndarray
    distances: np.ndarray
    pipelines: list[Any]


@dataclass(frozen=True, eq=False)
class Trial:
    """The classifier of the hits' recipe on the examples' features. Rows are positions in `table`."""

    hits: Hits
    examples: Examples
    features: FeatureSettings
    table: FeatureTable
    # For the network's checkpoints.
    workspace: Path
    countdown: Countdown | None

    @property
    def jobs(self) -> Jobs:
        """Each fit copies the table, so fewer run at once on a large one. A network uses every core by itself."""
        most = 1 if isinstance(self.table, Images) else max(_CELLS_IN_FITS // self.table.size, 1)
        return Jobs(min(self.hits.jobs.workers or core_count(), most), self.hits.jobs.progress)

    def fitted_on(self, rows: np.ndarray) -> Any:
        recipe, table, classes = self.hits.recipe, self.table.take(rows), len(self.examples.classes)
        labelled = self.examples.keys.take(rows), self.examples.codes[rows]
        if isinstance(table, Images):
            assert self.countdown
            network = CnnPipeline(recipe.classify.cnn.model_dump(mode="json"), classes, recipe.seed)
            return network.fit(table, *labelled, self.workspace, partial(self.countdown.count, len(rows)))
        # Each hit is classified alone and an event's hits then vote, so the next specimen may have other sensors.
        space = Space(**recipe.prepare.model_dump()).set_params(join_sensors=False)
        return Pipeline(space, make_classifier(recipe.classify, recipe.seed), classes).fit(table, *labelled)

    def assess(self, fitted: Any, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores, distances = fitted.assess(self.table.take(rows), self.examples.keys.take(rows))
        return event_means(scores, self.examples.voters[rows]), event_means(distances, self.examples.voters[rows])

    def accuracy(self, fitted: Any, rows: np.ndarray) -> float:
        scores = fitted.scored(self.table.take(rows), self.examples.keys.take(rows))
        chosen = event_means(scores, self.examples.voters[rows]).argmax(axis=1)
        return float(np.mean(chosen == self.examples.codes[rows]))

    def hold_out(self) -> HeldOut:
        folds, size = self.examples.split.folds, len(self.table)
        held = HeldOut(np.full((size, len(self.examples.classes)), np.nan), np.full(size, np.nan), [])
        label = "" if self.countdown else "Testing on held-out hits"
        results = self.jobs.map(self._tried, [(fold,) for fold in folds], label)
        for fold, (fitted, assessed) in zip(folds, results, strict=True):
            held.scores[fold.test], held.distances[fold.test] = assessed
            if len(held.pipelines) < PROBED_FOLDS:
                held.pipelines.append(fitted)
        return held

    def _tried(self, fold: Fold) -> tuple[Any, tuple[np.ndarray, np.ndarray]]:
        fitted = self.fitted_on(fold.training)
        return fitted, self.assess(fitted, fold.test)


def trial_of(hits: Hits, examples: Examples, features: FeatureSettings, workspace: Path) -> Trial:
    if hits.recipe.path.by:
        hits = hits.warned("path.by serves clustering alone. To test a classifier on each such group, give --group.")
    hits, features = settled(hits, examples.keys.index, features, supervised=True)
    table = table_of(hits, examples.keys.index, features, workspace)
    countdown = _countdown(hits, examples) if isinstance(table, Images) else None
    return Trial(with_gaps_noted(hits, table, features), examples, features, table, workspace, countdown)


def _countdown(hits: Hits, examples: Examples) -> Countdown:
    """A network is trained for each fold, for the random split and, unless there is one test part, on every hit."""
    settings, folds = hits.recipe.classify, [*examples.split.folds, random_fold(examples.labels, hits.recipe.seed)]
    rows = sum(len(fold.training) for fold in folds) + (0 if settings.test_share else len(examples.codes))
    return Countdown(hits.jobs, rows * sum(each.epochs for each in settings.cnn.candidates()))
