"""Lloyd's iteration, on rows or on their kernel matrix, and its seeds.

Each cluster's sum is kept and only the rows that move change it, so late passes cost little.
"""

import numpy as np

from tincry.cluster.methods.pairs import as_columns, squared_distances
from tincry.core.errors import InputError
from tincry.dsp.compiled import kernel, plain_step, summing_kernel

MAX_PASSES = 300


def seeded_labels(rows: np.ndarray, k: int, random: np.random.RandomState, farthest: bool = False) -> np.ndarray:
    """Each row's nearest of k seeds. A further seed is the farthest row (maxmin) or drawn by d² (k-means++)."""
    first = random.randint(len(rows))
    labels = _seed_cells(rows, as_columns(rows), first, random.random_sample(k - 1), farthest)
    if (found := labels.max() + 1) < k:
        raise InputError(f"Only {found} of the rows differ, too few for {k} clusters. Ask for fewer clusters.")
    return labels


@kernel
def _seed_cells(rows: np.ndarray, columns: np.ndarray, seed: int, draws: np.ndarray, farthest: bool) -> np.ndarray:
    labels, nearest = np.zeros(len(rows), np.int64), squared_distances(rows[seed : seed + 1], columns, 1.0)[0]
    for cluster in range(1, draws.size + 1):
        running = nearest.cumsum()
        seed = nearest.argmax() if farthest else (running >= (1 - draws[cluster - 1]) * running[-1]).argmax()
        distances = squared_distances(rows[seed : seed + 1], columns, 1.0)[0]
        for i in range(labels.size):
            if distances[i] < nearest[i]:
                labels[i], nearest[i] = cluster, distances[i]
    return labels


@summing_kernel
def lloyd(rows: np.ndarray, start: np.ndarray, k: int) -> tuple[float, np.ndarray]:
    """k-means from the labels `start`: the sum of squared distances, and the centres."""
    labels, wanted = np.full(len(rows), -1), start.copy()
    sums, centres, sizes = np.zeros((k, rows.shape[1])), np.zeros((k, rows.shape[1])), np.zeros(k)
    distances, nearest = np.zeros((k, len(rows))), np.zeros(len(rows))
    for _ in range(MAX_PASSES):
        _refill(wanted, nearest, k)
        if not _move(rows, labels, wanted, sums, sizes):
            break
        for cluster in range(k):
            for feature in range(rows.shape[1]):
                centres[cluster, feature] = sums[cluster, feature] / sizes[cluster]
        for i in range(len(rows)):
            for cluster in range(k):
                total = 0.0
                for feature in range(rows.shape[1]):
                    total += (rows[i, feature] - centres[cluster, feature]) ** 2
                distances[cluster, i] = total
        _assign(distances, wanted, nearest)
    return nearest.sum(), centres


@kernel
def kernel_lloyd(gram: np.ndarray, start: np.ndarray, k: int) -> tuple[float, np.ndarray, np.ndarray]:
    """Kernel k-means from the labels `start`.

    Gives the sum of squared distances, the labels, and each centre's product with each row.
    """
    count = len(gram)
    labels, wanted = np.full(count, -1), start.copy()
    sums, sizes, norms = np.zeros((k, count)), np.zeros(k), np.zeros(k)
    distances, nearest, own = np.zeros((k, count)), np.zeros(count), np.empty(count)
    for i in range(count):
        own[i] = gram[i, i]
    for _ in range(MAX_PASSES):
        _refill(wanted, nearest, k)
        if not _move(gram, labels, wanted, sums, sizes):
            break
        norms[:] = 0
        for i in range(count):
            norms[labels[i]] += sums[labels[i], i]
        for cluster in range(k):
            norms[cluster] /= sizes[cluster] ** 2
            norm, weight = norms[cluster], 2 / sizes[cluster]
            for i in range(count):
                distances[cluster, i] = own[i] - weight * sums[cluster, i] + norm
        _assign(distances, wanted, nearest)
    for cluster in range(k):
        for i in range(count):
            sums[cluster, i] /= sizes[cluster]
    return nearest.sum(), labels, sums


@plain_step
def _assign(distances: np.ndarray, labels: np.ndarray, nearest: np.ndarray) -> None:
    nearest[:] = np.inf
    for cluster in range(len(distances)):
        for i in range(labels.size):
            closer = distances[cluster, i] < nearest[i]
            labels[i] = cluster if closer else labels[i]
            nearest[i] = distances[cluster, i] if closer else nearest[i]


@plain_step
def _move(rows: np.ndarray, labels: np.ndarray, wanted: np.ndarray, sums: np.ndarray, sizes: np.ndarray) -> bool:
    """Moves rows to the clusters `wanted`, and says whether any moved. A label of -1 is no cluster yet."""
    moved = False
    for i in range(labels.size):
        old, new = labels[i], wanted[i]
        if old == new:
            continue
        if old >= 0:
            sizes[old] -= 1
            for j in range(rows.shape[1]):
                sums[old, j] -= rows[i, j]
        sizes[new] += 1
        for j in range(rows.shape[1]):
            sums[new, j] += rows[i, j]
        labels[i], moved = new, True
    return moved


@plain_step
def _refill(labels: np.ndarray, nearest: np.ndarray, k: int) -> None:
    """Gives each empty cluster the row that lies farthest from its centre and is not alone there."""
    sizes = np.zeros(k, np.int64)
    for label in labels:
        sizes[label] += 1
    for cluster in range(k):
        if sizes[cluster] == 0:
            farthest = -1
            for i in range(labels.size):
                if sizes[labels[i]] > 1 and (farthest < 0 or nearest[i] > nearest[farthest]):
                    farthest = i
            sizes[labels[farthest]] -= 1
            labels[farthest], sizes[cluster] = cluster, 1
