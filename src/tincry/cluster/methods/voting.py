"""Four indices of a partition, and their vote.

Not scikit-learn's indices, as in `evidence.validity`: a search scores hundreds of partitions, and their checks alone
would take longer than all of it.
"""

import numpy as np
from scipy.stats import rankdata

from tincry.cluster.methods.pairs import squared_distances
from tincry.dsp.compiled import summing_kernel

INDICES = ("davies_bouldin", "tou", "silhouette", "hubert")
_BEST_IS_LOW = np.array([1, -1, -1, -1])
_TINY = 1e-12


def rank_sums(scores: np.ndarray) -> np.ndarray:
    """Each index ranks the candidates from 1 for its best. `scores` is candidates × … × indices."""
    # Rounded, so that partitions that are the same tie.
    return rankdata((scores * _BEST_IS_LOW).round(9), "min", axis=0).sum(axis=-1)


@summing_kernel
def partition_scores(rows: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """The `INDICES`. Every label must have a row."""
    count, columns = len(rows), np.ascontiguousarray(rows.T)
    sizes, centres, spreads = np.zeros(k), np.zeros((k, rows.shape[1])), np.zeros(k)
    for label in labels:
        sizes[label] += 1
    for i in range(count):
        for feature in range(rows.shape[1]):
            centres[labels[i], feature] += rows[i, feature] / sizes[labels[i]]
    to_centres = squared_distances(centres, columns, 1.0)
    # `sums` holds each row's summed distance to the rows of each cluster.
    sums, squares, line = np.zeros((k, count)), 0.0, np.empty(count)
    for i in range(count):
        spreads[labels[i]] += np.sqrt(to_centres[labels[i], i]) / sizes[labels[i]]
        line[:] = 0
        for feature in range(len(columns)):
            value, column = rows[i, feature], columns[feature]
            for j in range(count):
                line[j] += (value - column[j]) ** 2
        own = sums[labels[i]]
        for j in range(count):
            squares += line[j]
            own[j] += np.sqrt(line[j])

    between = np.sqrt(squared_distances(centres, np.ascontiguousarray(centres.T), 1.0))
    davies_bouldin, closest = 0.0, between.max()
    for a in range(k):
        worst = 0.0
        for b in range(k):
            if a != b:
                worst = max(worst, (spreads[a] + spreads[b]) / max(between[a, b], _TINY))
                closest = min(closest, between[a, b])
        davies_bouldin += worst / k

    silhouette, inside = 0.0, 0.0
    for i in range(count):
        label, other = labels[i], np.inf
        inside += sums[label, i]
        for cluster in range(k):
            if cluster != label:
                other = min(other, sums[cluster, i] / sizes[cluster])
        if sizes[label] > 1 and k > 1:
            mine = sums[label, i] / (sizes[label] - 1)
            silhouette += (other - mine) / max(other, mine, _TINY) / count

    # Γ is the correlation, over all pairs, between their distance and their being in different clusters.
    pairs = max(count * (count - 1), 1)
    mean, parted = sums.sum() / pairs, (count**2 - (sizes**2).sum()) / pairs
    variances = (squares / pairs - mean**2) * parted * (1 - parted)
    hubert = (mean - inside / pairs - mean * parted) / np.sqrt(max(variances, _TINY**2))
    return np.array([davies_bouldin, closest / max(spreads.max(), _TINY), silhouette, hubert])
