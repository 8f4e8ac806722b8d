"""The number of clusters, by several indices side by side."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tincry.cluster.methods.kmeans import KMeans
from tincry.cluster.methods.subset_vote import voted_k
from tincry.cluster.settings import LEAST_PER_CLUSTER, ClusterSettings, make_clusterer
from tincry.core.columns import MOST_CLASSES, first_marked
from tincry.core.errors import InputError
from tincry.core.settings import name_of_choice
from tincry.evidence.resampling import stability
from tincry.evidence.separation import separation
from tincry.evidence.validity import SCORED_ROWS, Compactness, gap, information
from tincry.evidence.verdict import STABLE
from tincry.prepare.space import fit_with_keys

_BEST_IS_HIGH = {"silhouette": True, "davies_bouldin": False, "calinski_harabasz": True, "aic": False, "bic": False}


@dataclass(frozen=True)
class Choice:
    """The fitted clusterer, the indices of each k that was tried, the k of each index, and the rule that decided."""

    model: Any
    scores: pd.DataFrame
    votes: dict[str, int]
    rule: str


def fit_clusters(rows: np.ndarray, settings: ClusterSettings, seed: int, keys: pd.DataFrame | None = None) -> Choice:
    """With k free, the default takes the most clusters that are all apart and stable, and else the silhouette's."""
    if settings.is_k_free:
        most = max(min(settings.max_k, len(rows) // LEAST_PER_CLUSTER, len(np.unique(rows, axis=0))), 2)
        models = {k: fit_with_keys(make_clusterer(settings, k, seed), rows, keys) for k in range(2, most + 1)}
    else:
        given = fit_given(rows, settings, seed, keys)
        models = {given.n_clusters: given}
    gaps = {k: separation(rows, model.labels_, seed, keys) for k, model in models.items()}
    indices = _indices(rows, {k: model.labels_ for k, model in models.items()}, seed)
    scores = pd.DataFrame({"k": k, "separation": gaps[k].depth} | indices[k] for k in gaps)
    if not settings.is_k_free:
        return Choice(given, scores, {}, "given")
    votes = _votes(scores.set_index("k"))
    ballots = Counter(votes.values())
    apart = (k for k in reversed(gaps) if gaps[k].all_apart)
    stable = (k for k in apart if stability(models[k], rows, models[k].labels_, seed, keys) >= STABLE)
    if settled := next(stable, None):
        votes["separation"] = settled
    rule = settings.choose_by.replace("-", "_")
    if rule == "subsets":
        voters = settings.model_copy(update={"method": "subset-vote"})
        votes[rule] = voted_k([make_clusterer(voters, k, seed).fit(rows) for k in models])
    if rule == "vote":
        return Choice(models[min(ballots, key=lambda k: (-ballots[k], k))], scores, votes, rule)
    rule = rule if rule in votes else "silhouette"
    return Choice(models[votes[rule]], scores, votes, rule)


def fit_given(rows: np.ndarray, settings: ClusterSettings, seed: int, keys: pd.DataFrame | None) -> Any:
    """With the number of clusters that the settings, or the user's own estimator, give."""
    given = fit_with_keys(make_clusterer(settings, None if settings.k == "auto" else settings.k, seed), rows, keys)
    if not 1 <= given.n_clusters <= MOST_CLASSES:
        raise InputError(
            f"{name_of_choice(settings.method)} found {given.n_clusters} clusters. It takes 1 to "
            f"{MOST_CLASSES}. Change its parameters; it sees the features scaled."
        )
    return given


def _indices(rows: np.ndarray, partitions: dict[int, np.ndarray], seed: int) -> dict[int, dict[str, float]]:
    sample = np.random.default_rng(seed).permutation(len(rows))[:SCORED_ROWS]
    rows, partitions = rows[sample], {k: labels[sample] for k, labels in partitions.items()}
    compactness = Compactness(rows)
    return {
        k: compactness.of(labels) | gap(rows, labels, seed, KMeans) | information(rows, labels)
        for k, labels in partitions.items()
    }


def _votes(scores: pd.DataFrame) -> dict[str, int]:
    votes = {
        name: first_marked((scores[name] * (1 if high else -1)).fillna(-np.inf)) for name, high in _BEST_IS_HIGH.items()
    }
    # The gap statistic's own rule: the first k that the next does not beat by more than its error.
    beaten = scores["gap"] < (scores["gap"] - scores["gap_error"]).shift(-1)
    return votes | {"gap": first_marked(~beaten)}
