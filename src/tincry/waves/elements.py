"""A stack of plies as one polynomial element each, for waves along x.

The displacement is (U, V, iW)(z) exp(i(kx − ωt)), which makes every matrix real. The stiffness K0 + k K1 + k² K2 is
also kept as its root G0 + k G1, the weighted strains: a long bending wave's energy is lost in rounding the square.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from scipy import linalg, sparse

from tincry.waves.plies import Ply

# From (U, V, W) to the strains xx, yy, zz, yz, xz and xy: the part that d/dz multiplies, and the part that k does.
_BY_DEPTH = np.array([[0, 0, 0], [0, 0, 0], [0, 0, 1], [0, 1, 0], [1, 0, 0], [0, 0, 0]])
_BY_WAVENUMBER = np.array([[1, 0, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0], [0, 0, -1], [0, 1, 0]])
# The axis along which each mode moves the plate when its waves are long, from the slowest mode to the fastest.
FUNDAMENTALS = {"A0": 2, "SH0": 1, "S0": 0}
_ROUNDING = 1e-10
# Wavenumbers, times the plate's thickness.
_SKETCHED_RADIANS = (0.02, 0.2, 0.6, 1.2, 2.5, 5, 10, 20)


class Family(NamedTuple):
    """The motions of one symmetry, scaled to unit mass. Branches cross only those of other families.

    So each of its fundamental `modes` keeps its place among the lowest frequencies at every wavenumber.
    """

    modes: list[str]
    strains: tuple[np.ndarray, np.ndarray]
    stiffnesses: tuple[np.ndarray, np.ndarray, np.ndarray]

    def at(self, mode: str, k: float) -> tuple[float, float]:
        """The angular frequency and the group speed, at `k` radians a metre."""
        (g0, g1), lowest = self.strains, self._lowest(k, len(self.modes))
        strains, omegas, mixes = np.linalg.svd(g0 @ lowest + k * (slopes := g1 @ lowest), full_matrices=False)
        place = -1 - self.modes.index(mode)
        return omegas[place], strains[:, place] @ slopes @ mixes[place]

    def sketch(self, thickness_m: float) -> "Family":
        """Of only the slowest motions at a few wavenumbers. It is quick, and between them very nearly right."""
        count = len(self.modes)
        basis = np.linalg.qr(np.hstack([self._lowest(each / thickness_m, count) for each in _SKETCHED_RADIANS]))[0]
        g0, g1 = np.hsplit(np.linalg.qr(np.hstack([each @ basis for each in self.strains]), "r"), 2)
        return Family(self.modes, (g0, g1), _stiffnesses(g0, g1))

    def _lowest(self, k: float, count: int) -> np.ndarray:
        k0, k1, k2 = self.stiffnesses
        return linalg.eigh(k0 + k * k1 + k * k * k2, subset_by_index=(0, count - 1), check_finite=False)[1]


def _stiffnesses(g0: np.ndarray, g1: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return g0.T @ g0, (mixed := g0.T @ g1) + mixed.T, g1.T @ g1


def families(plies: Sequence[Ply], angles_deg: Sequence[float], orders: Sequence[int]) -> list[Family]:
    """Those that have a fundamental mode."""
    g0, g1, mass = _assembled(plies, angles_deg, orders)
    stiffnesses = _stiffnesses(g0, g1)
    nodes, found = len(mass) // 3, list[Family]()
    for basis in _symmetric_bases([*stiffnesses, mass]):
        shares = np.square(basis.reshape(nodes, 3, -1).sum(axis=0)).sum(axis=1) / nodes
        if modes := [mode for mode, axis in FUNDAMENTALS.items() if shares[axis] > 0.5]:
            unit = linalg.solve_triangular(np.linalg.cholesky(basis.T @ mass @ basis), basis.T, lower=True).T
            k0, k1, k2 = (unit.T @ each @ unit for each in stiffnesses)
            found.append(Family(modes, (g0 @ unit, g1 @ unit), (k0, k1, k2)))
    return found


def _assembled(
    plies: Sequence[Ply], angles_deg: Sequence[float], orders: Sequence[int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """G0, G1 and the mass matrix. Neighbouring plies share a node."""
    nodes = np.eye(sum(orders) + 1)
    g0, g1, mass, first = [], [], np.zeros_like(nodes), 0
    for ply, angle, order in zip(plies, angles_deg, orders, strict=True):
        (points, weights), half = legendre.leggauss(order + 1), ply.thickness_m / 2
        shapes = np.linalg.solve(
            legendre.legvander(-np.cos(np.linspace(0, np.pi, order + 1)), order), nodes[first : first + order + 1]
        )
        weight = np.sqrt(weights * half)[:, None]
        values = weight * legendre.legval(points, shapes).T
        slopes = weight * legendre.legval(points, legendre.legder(shapes)).T / half
        root = np.linalg.cholesky(ply.stiffness_pa(angle)).T
        g0.append(np.kron(slopes, root @ _BY_DEPTH))
        g1.append(np.kron(values, root @ _BY_WAVENUMBER))
        mass += ply.density_kg_m3 * values.T @ values
        first += order
    return np.vstack(g0), np.vstack(g1), np.kron(mass, np.eye(3))


def _symmetric_bases(matrices: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The motions, sorted by what the plate's own symmetries do to them: a mirror in y, one in z, or both at once."""
    nodes, signature = np.eye(len(matrices[0]) // 3), np.zeros_like(matrices[0])
    in_y = sparse.csr_array(np.kron(nodes, np.diag([1, -1, 1])))
    in_z = sparse.csr_array(np.kron(nodes[::-1], np.diag([1, 1, -1])))
    for bit, mirror in enumerate((in_y, in_z, in_y @ in_z)):
        if all(np.abs(mirror @ each - each @ mirror).max() <= _ROUNDING * np.abs(each).max() for each in matrices):
            signature += 2**bit * mirror.toarray()
    values, vectors = np.linalg.eigh(signature)
    return [vectors[:, values.round() == each] for each in np.unique(values.round())]
