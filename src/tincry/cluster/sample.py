"""The hits that a clusterer is fitted on, and their space."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from tincry.cluster.families import group_shifts
from tincry.cluster.settings import LEAST_PER_CLUSTER
from tincry.core.errors import InputError, TooFew
from tincry.core.rows import at, with_ids
from tincry.core.words import counted
from tincry.evidence.paths import is_one_place
from tincry.features.extraction import Features
from tincry.hits.measuring import numbers
from tincry.prepare.settings import PrepareSettings
from tincry.prepare.space import Rows, Space, event_numbers

# A model learns from at most this many events or lone hits, drawn at random, and then assigns them all.
FITTED_ROWS = 20_000
_LEAST_COUNTS = 3
_PLACED_EVENTS = 1000


def sample_to_fit(features: Features) -> Features:
    hits, keys = features.hits, features.keys
    settings, events = hits.recipe.cluster, event_numbers(keys, hits.recipe.prepare.join_sensors)
    if (found := int(events.max()) + 1) < settings.least_events:
        purpose = "choose a number of clusters" if settings.k == "auto" else f"form {counted(settings.k, 'cluster')}"
        have = f"{len(keys)} in {counted(found, 'event')}" if found < len(keys) else len(keys)
        raise TooFew(f"Too few hits to cluster: {have}, where it takes {settings.least_events} to {purpose}.")
    # Clipping adds harmonics. A blip that just touched the threshold has no rise, length or frequency.
    unfit = {"saturated hits": keys["saturated"].to_numpy()}
    if not features.settings.sets and "counts" in hits.all:
        unfit["hits of under three counts"] = numbers(with_ids(hits.all["counts"], keys.index)) < _LEAST_COUNTS
    unfit["the hits of the break"] = ~with_ids(hits.counted, keys.index).to_numpy()
    fit = np.ones(len(keys), bool)
    for kind, marks in unfit.items():
        if np.count_nonzero(_among(events, fit & ~marks)) >= settings.least_events:
            fit &= ~marks
        else:
            hits = hits.warned(f"Too few hits would be left without {kind}, so the clusters were fitted on those too.")
    np.random.default_rng(hits.recipe.seed).shuffle(candidates := np.flatnonzero(_among(events, fit)))
    is_drawn = np.zeros(found, bool)
    is_drawn[candidates[:FITTED_ROWS]] = True
    return replace(features, hits=hits, table=features.table[fit & is_drawn[events]])


def _among(events: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """For each event, whether it has a marked hit."""
    has_one = np.zeros(events.max() + 1, bool)
    has_one[at(events, marks)] = True
    return has_one


def some_events(sample: Features) -> pd.Series:
    """The row of each hit, for enough evenly spaced rows to show where the sources lie."""
    numbers = pd.Series(event_numbers(sample.keys, sample.hits.recipe.prepare.join_sensors), sample.table.index)
    return numbers[numbers % (numbers.max() // _PLACED_EVENTS + 1) == 0]


def fit_space(sample: Features, settings: PrepareSettings, k: int | str) -> tuple[Space, Rows]:
    recipe, keys = sample.hits.recipe, sample.keys
    without_path = recipe.path.remove and settings.join_sensors and not is_one_place(sample.hits, some_events(sample))
    if recipe.path.by and keys["path_group"].nunique() * LEAST_PER_CLUSTER > event_numbers(keys).max() + 1:
        raise InputError(
            f"path.by makes {keys['path_group'].nunique():,} groups, with fewer than {LEAST_PER_CLUSTER} events each. "
            "Name a column with a few values, such as a place, a mounting or source."
        )
    shifts_of = partial(group_shifts, seed=recipe.seed) if recipe.path.by else None
    space = Space(**settings.model_dump(), without_path=without_path).fit(sample.table, keys, shifts_of)
    rows = space.transform(sample.table, sample.keys)
    check_distinct(rows, k)
    return space, rows


def check_distinct(rows: Rows, k: int | str) -> None:
    if (distinct := len(np.unique(rows.values, axis=0))) < max(k if isinstance(k, int) else 2, 2):
        raise TooFew(f"These hits have only {counted(distinct, 'distinct set')} of features: too few to cluster.")
