"""The number of clusters, by several indices side by side."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tincry.cluster.kmeans import KMeans
from tincry.cluster.methods import make_clusterer
from tincry.cluster.settings import ClusterSettings
from tincry.evidence.indices import SCORED_ROWS, compactness, gap, information
from tincry.evidence.resampling import stability
from tincry.evidence.separation import separation
from tincry.evidence.verdict import STABLE

# Fewer rows than this for each cluster cannot show whether it is there.
LEAST_PER_CLUSTER = 10
_BEST_IS_HIGH = {"silhouette": True, "davies_bouldin": False, "calinski_harabasz": True, "aic": False, "bic": False}


@dataclass(frozen=True)
class Choice:
    """The fitted clusterer, the indices of each k that was tried, the k of each index, and the rule that decided."""

    model: Any
    scores: pd.DataFrame
    votes: dict[str, int]
    rule: str


def fit_clusters(rows: np.ndarray, settings: ClusterSettings, seed: int) -> Choice:
    """With k free, the default takes the most clusters that are all apart and stable, and else the silhouette's."""
    most = max(min(settings.max_k, len(rows) // LEAST_PER_CLUSTER, len(np.unique(rows, axis=0))), 2)
    counts = range(2, most + 1) if settings.k == "auto" else [settings.k]
    models = {k: make_clusterer(settings, k, seed).fit(rows) for k in counts}
    gaps = {k: separation(rows, model.labels_, seed) for k, model in models.items()}
    scores = pd.DataFrame(
        [{"k": k, "separation": gaps[k].depth} | _indices(rows, models[k].labels_, seed) for k in counts]
    )
    if settings.k != "auto":
        return Choice(models[settings.k], scores, {}, "given")
    votes = _votes(scores.set_index("k"))
    ballots = Counter(votes.values())
    apart = (k for k in reversed(counts) if gaps[k].all_apart)
    if settled := next((k for k in apart if stability(models[k], rows, models[k].labels_, seed) >= STABLE), None):
        votes["separation"] = settled
    rule = settings.choose_by.replace("-", "_")
    if rule == "vote":
        return Choice(models[min(ballots, key=lambda k: (-ballots[k], k))], scores, votes, rule)
    rule = rule if rule in votes else "silhouette"
    return Choice(models[votes[rule]], scores, votes, rule)


def _indices(rows: np.ndarray, labels: np.ndarray, seed: int) -> dict[str, float]:
    sample = np.random.default_rng(seed).permutation(len(rows))[:SCORED_ROWS]
    rows, labels = rows[sample], labels[sample]
    return compactness(rows, labels) | gap(rows, labels, seed, KMeans) | information(rows, labels)


def _votes(scores: pd.DataFrame) -> dict[str, int]:
    votes = {
        name: (scores[name] * (1 if high else -1)).fillna(-np.inf).idxmax() for name, high in _BEST_IS_HIGH.items()
    }
    # The gap statistic's own rule: the first k that the next does not beat by more than its error.
    beaten = scores["gap"] < (scores["gap"] - scores["gap_error"]).shift(-1)
    return {name: int(k) for name, k in (votes | {"gap": beaten.idxmin()}).items()}
