"""The three kernels, and the Nyström features that stand in for a large kernel matrix."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist

from tincry.cluster.methods.pairs import as_columns, products, squared_distances
from tincry.cluster.settings import KernelName
from tincry.core.errors import InputError
from tincry.dsp.compiled import bits_float, fused_kernel, fused_step

_WIDTH_ROWS = 200
# Landmarks are added until no more than this share of the kernel matrix's trace is unexplained.
_UNEXPLAINED = 1e-10


class Kernel(NamedTuple):
    name: KernelName
    sigma: float = 1.0
    degree: int = 1
    offset: float = 0.0

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        if self.name == "rbf":
            exponents = squared_distances(rows, columns, -0.5 / self.sigma**2)
            return np.exp(exponents, out=exponents)
        return self._of_products(products(rows, columns))

    def matrix(self, rows: np.ndarray) -> np.ndarray:
        """The kernel of all pairs, but for a constant, which changes no distance."""
        if self.name != "rbf":
            return self.between(rows, as_columns(rows))
        columns = as_columns(rows - rows[0])
        reach = float(np.abs(columns).max()) or 1.0
        factor = np.float32(-0.5 * min(reach / self.sigma, 1e15) ** 2)
        return _rbf_less_one((columns / reach).astype(np.float32), factor)

    def diagonal(self, rows: np.ndarray) -> np.ndarray:
        return np.ones(len(rows)) if self.name == "rbf" else self._of_products((rows**2).sum(axis=1))

    def _of_products(self, values: np.ndarray) -> np.ndarray:
        if self.name == "linear":
            return values
        values += self.offset
        if max(values.max(), -values.min()) > 1e140 ** (1 / self.degree):
            raise InputError(f"The polynomial kernel of degree {self.degree} overflows. Scale the features first.")
        _raise_in_place(np.atleast_2d(values), self.degree)
        return values


@fused_kernel
def _raise_in_place(values: np.ndarray, degree: int) -> None:
    """By products, a row at a time: the general power is slow, and so is fresh memory for a second matrix."""
    for i in range(len(values)):
        row, base = values[i], values[i].copy()
        for _ in range(degree - 1):
            for j in range(row.size):
                row[j] *= base[j]


@fused_kernel
def _rbf_less_one(columns: np.ndarray, factor: np.float32) -> np.ndarray:
    """In float32 for speed. Leaving out the 1 keeps the digits of a wide kernel, whose values all lie near it."""
    count = columns.shape[1]
    result, line = np.empty((count, count), np.float32), np.empty(count, np.float32)
    for i in range(count):
        line[:] = 0
        for feature in range(len(columns)):
            value = columns[feature, i]
            for j in range(count):
                step = value - columns[feature, j]
                line[j] += step * step
        for j in range(count):
            result[i, j] = _quick_expm1(factor * line[j])
    return result


@fused_step
def _quick_expm1(value: np.float32) -> np.float32:
    """exp(value) - 1 for a value of 0 or less. Unlike the library's, it becomes vector code."""
    value = value if value > np.float32(-80) else np.float32(-80)
    halvings = np.floor(value * np.float32(1.4426950408889634) + np.float32(0.5))
    rest = value - halvings * np.float32(0.6931471805599453)
    series = np.float32(1 / 120) + rest * (np.float32(1 / 720) + rest * np.float32(1 / 5040))
    series = np.float32(1 / 2) + rest * (np.float32(1 / 6) + rest * (np.float32(1 / 24) + rest * series))
    power = bits_float(np.int32((np.int32(halvings) + 127) << 23))
    return power * (rest + rest * rest * series) + (power - np.float32(1))


def automatic_sigma(rows: np.ndarray, random: np.random.RandomState) -> float:
    """Half the median distance between unlike rows: a typical pair is then faintly tied, and close ones strongly."""
    sample = rows[random.permutation(len(rows))[:_WIDTH_ROWS]]
    distances = pdist(sample)
    return float(np.median(distances[distances > 0])) / 2 if distances.any() else 1.0


def nystrom(rows: np.ndarray, kernel: Kernel, most: int, random: np.random.RandomState) -> tuple[list[int], np.ndarray]:
    """Landmarks, and features F as rows x landmarks with F Fᵀ near the kernel matrix. F[landmarks] is triangular.

    It is a Cholesky factorisation whose next pivot is drawn by what is still unexplained of each row, so a small
    cluster gets landmarks and a copy of a landmark never does.
    """
    columns, unexplained = as_columns(rows), kernel.diagonal(rows)
    enough = _UNEXPLAINED * unexplained.sum()
    features = np.empty((min(most, len(rows)), len(rows)))
    landmarks: list[int] = []
    while (count := len(landmarks)) < len(features) and unexplained.sum() > enough:
        pivot = random.choice(len(rows), p=unexplained / unexplained.sum())
        known = products(features[:count, pivot].copy()[None], features[:count])
        features[count] = (kernel.between(rows[pivot : pivot + 1], columns) - known)[0] / np.sqrt(unexplained[pivot])
        unexplained = np.maximum(unexplained - features[count] ** 2, 0)
        unexplained[pivot] = 0
        landmarks.append(pivot)
    return landmarks, as_columns(features[: len(landmarks)])
