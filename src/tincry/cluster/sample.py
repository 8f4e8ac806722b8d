"""The hits that a clusterer is fitted on, and their space."""

from dataclasses import replace

import numpy as np

from tincry.core.errors import TooFew
from tincry.core.words import counted
from tincry.features.extraction import Features
from tincry.hits.measuring import numbers
from tincry.prepare.settings import PrepareSettings
from tincry.prepare.space import Rows, Space, event_numbers

# A model learns from at most this many events or lone hits, drawn at random, and then assigns them all.
FITTED_ROWS = 20_000
_LEAST_COUNTS = 3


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
        unfit["hits of under three counts"] = numbers(hits.all["counts"].loc[keys.index]) < _LEAST_COUNTS
    unfit["the hits of the break"] = ~hits.counted.loc[keys.index].to_numpy()
    fit = np.ones(len(keys), bool)
    for kind, marks in unfit.items():
        if len(np.unique(events[fit & ~marks])) >= settings.least_events:
            fit &= ~marks
        else:
            hits = hits.warned(f"Too few hits would be left without {kind}, so the clusters were fitted on those too.")
    drawn = np.random.default_rng(hits.recipe.seed).permutation(np.unique(events[fit]))[:FITTED_ROWS]
    return replace(features, hits=hits, table=features.table[fit & np.isin(events, drawn)])


def fit_space(sample: Features, settings: PrepareSettings, k: int | str) -> tuple[Space, Rows]:
    space = Space(**settings.model_dump()).fit(sample.table, sample.keys)
    rows = space.transform(sample.table, sample.keys)
    if (distinct := len(np.unique(rows.values, axis=0))) < max(k if isinstance(k, int) else 2, 2):
        raise TooFew(f"These hits have only {counted(distinct, 'distinct set')} of features: too few to cluster.")
    return space, rows
