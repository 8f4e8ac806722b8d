"""The clusterer run again: on parts of the data, and on single populations of the same shape."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from tincry.core.interrupts import stop_if_asked
from tincry.evidence.matching import adjusted_rand
from tincry.evidence.separation import separation
from tincry.prepare.projection import leading_components
from tincry.prepare.space import fit_with_keys

NULL_ROUNDS = 19
_NULL_ROWS = 400
_STABILITY_ROUNDS, _STABILITY_ROWS, _STABILITY_SHARE = 8, 1500, 0.8
_QUANTILES = 40


def stability(
    model: Any,
    rows: np.ndarray,
    labels: np.ndarray,
    seed: int,
    keys: pd.DataFrame | None = None,
    rounds: int = _STABILITY_ROUNDS,
) -> float:
    """The mean ARI between `labels` and the clusters found anew in random 80% of the rows."""
    random = np.random.default_rng(seed)
    size = max(min(int(len(rows) * _STABILITY_SHARE), _STABILITY_ROWS), model.n_clusters, 2)
    parts = (random.permutation(len(rows))[:size] for _ in range(rounds))
    scores = [adjusted_rand(labels[part], _refit(model, rows[part], _some(keys, part), random)) for part in parts]
    return float(np.mean(scores))


def null_scores(model: Any, rows: np.ndarray, seed: int, keys: pd.DataFrame | None = None) -> np.ndarray:
    """The best separation that the clusterer finds in each of 19 single populations."""
    random = np.random.default_rng(seed)
    quantiles = unimodal_quantiles(leading_components(rows))
    spread = np.linspace(0, len(rows) - 1, min(len(rows), _NULL_ROWS)).astype(int)
    clouds, keys = (_draw(quantiles, len(spread), random) for _ in range(NULL_ROUNDS)), _some(keys, spread)
    return np.array([separation(cloud, _refit(model, cloud, keys, random), seed).best for cloud in clouds])


def unimodal_quantiles(points: np.ndarray) -> np.ndarray:
    """Each column's quantiles, with their gaps sorted to widen from the densest place outwards.

    That leaves one peak, and keeps the column's range, skew and tails, which a uniform box or a Gaussian would not.
    """
    quantiles = np.quantile(points, np.linspace(0, 1, _QUANTILES + 1), axis=0)
    for column in quantiles.T:
        gaps = np.diff(column)
        peak = np.convolve(gaps, np.ones(5), "valid").argmin() + 2
        column[1:] = column[0] + np.r_[np.sort(gaps[:peak])[::-1], np.sort(gaps[peak:])].cumsum()
    return quantiles


def _draw(quantiles: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    steps = np.arange(len(quantiles))
    return np.column_stack([np.interp(random.uniform(0, steps[-1], count), steps, column) for column in quantiles.T])


def _some(keys: pd.DataFrame | None, positions: np.ndarray) -> pd.DataFrame | None:
    return None if keys is None else keys.iloc[positions]


def _refit(model: Any, rows: np.ndarray, keys: pd.DataFrame | None, random: np.random.Generator) -> np.ndarray:
    stop_if_asked()
    if len(np.unique(rows, axis=0)) < model.n_clusters:
        return np.unique(rows, axis=0, return_inverse=True)[1]
    # A search for the kernel is not repeated: the kernel that it chose is.
    fresh = clone(getattr(model, "chosen_", model)).set_params(random_state=int(random.integers(2**31)))
    return fit_with_keys(fresh, rows, keys).labels_
