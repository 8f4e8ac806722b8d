"""The number of clusters."""

import numpy as np
import pandas as pd
from sklearn.metrics import silhouette_score

from tincry.cluster.settings import ClusterSettings
from tincry.cluster.spectral import Spectral

_SCORED_ROWS = 2000
# Fewer hits than this for each cluster cannot show whether it is there.
LEAST_PER_CLUSTER = 10


def fit_clusters(rows: np.ndarray, settings: ClusterSettings, seed: int) -> tuple[Spectral, pd.DataFrame]:
    """The model with the given k, or else with the best silhouette, and the score of each k that was tried."""
    most = min(settings.max_k, len(rows) // LEAST_PER_CLUSTER)
    counts = list(range(2, most + 1)) if settings.k == "auto" else [settings.k]
    models = [Spectral(k, settings.neighbours, random_state=seed).fit(rows) for k in counts]
    sample = np.random.default_rng(seed).permutation(len(rows))[:_SCORED_ROWS]
    scores = pd.DataFrame({"k": counts, "silhouette": [_silhouette(rows[sample], m.labels_[sample]) for m in models]})
    return models[scores["silhouette"].fillna(-1).argmax()], scores


def _silhouette(rows: np.ndarray, labels: np.ndarray) -> float:
    return float(silhouette_score(rows, labels)) if 1 < len(np.unique(labels)) < len(rows) else np.nan
