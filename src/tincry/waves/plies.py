"""What a laminate is made of: plies, and the angles at which they lie."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from tincry.core.errors import InputError
from tincry.waves.curves import require_metres, require_positive

_THICKEST_M = 0.1
_LIGHTEST_KG_M3 = 10
_SOFTEST_PA = 1e6
_ANGLE = r"(±|\+-|[+-]?)(\d+(?:\.\d+)?)(?:_([1-9]\d?))?"


@dataclass(frozen=True, kw_only=True)
class Ply:
    """One layer of a laminate, or a board of wood, by its stiffnesses. `Ply.from_moduli` takes engineering constants.

    Direction 1 is along the fibres or the grain, 2 across them in the plate's plane, and 3 through the thickness.

    Attributes:
        thickness_m: Of this one ply, in metres, below 0.1.
        density_kg_m3: In kilograms a cubic metre.
        c11_pa: C11, in pascals. Likewise `c22_pa`, `c33_pa`, `c12_pa`, `c13_pa` and `c23_pa`.
        c44_pa: C44, the shear stiffness in the plane 23. That in 13 is `c55_pa`, and that in 12 `c66_pa`.

    Examples:
        >>> from tincry.waves import Ply
        >>> carbon = Ply(thickness_m=0.25e-3, density_kg_m3=1550, c11_pa=154e9, c22_pa=9.5e9, c33_pa=9.5e9,
        ...              c12_pa=3.7e9, c13_pa=3.7e9, c23_pa=5.2e9, c44_pa=2.15e9, c55_pa=4.2e9, c66_pa=4.2e9)
        >>> round(carbon.stiffness_pa(angle_deg=90)[0, 0] / 1e8)
        95
    """

    thickness_m: float
    density_kg_m3: float
    c11_pa: float
    c22_pa: float
    c33_pa: float
    c12_pa: float
    c13_pa: float
    c23_pa: float
    c44_pa: float
    c55_pa: float
    c66_pa: float

    def __post_init__(self) -> None:
        require_metres(self.thickness_m, _THICKEST_M)
        require_positive(density_kg_m3=self.density_kg_m3)
        if self.density_kg_m3 < _LIGHTEST_KG_M3:
            raise InputError(f"The density {self.density_kg_m3:g} looks like g/cm³. Give kg/m³: 1550 for 1.55 g/cm³.")
        _require_pascals(**{f"c{i}{i}_pa": getattr(self, f"c{i}{i}_pa") for i in range(1, 7)})
        _require_stable(self.stiffness_pa(), "stiffnesses. Check c12_pa, c13_pa and c23_pa, which are too great")

    @classmethod
    def from_moduli(
        cls,
        *,
        thickness_m: float,
        density_kg_m3: float,
        e1_pa: float,
        e2_pa: float,
        g12_pa: float,
        nu12: float,
        nu23: float,
        e3_pa: float | None = None,
        g13_pa: float | None = None,
        g23_pa: float | None = None,
        nu13: float | None = None,
    ) -> "Ply":
        """Make a ply from engineering constants. The defaults suit parallel fibres; for wood or a weave, give all.

        Args:
            thickness_m: Of this one ply, in metres.
            density_kg_m3: In kilograms a cubic metre.
            e1_pa: Young's modulus along the fibres, in pascals.
            e2_pa: That across them.
            g12_pa: The shear modulus in the plate's plane, in pascals.
            nu12: The major Poisson's ratio: the contraction along 2 for a stretch along 1.
            nu23: The contraction along 3 for a stretch along 2.
            e3_pa: Young's modulus through the thickness. By default `e2_pa`.
            g13_pa: By default `g12_pa`.
            g23_pa: By default `e2_pa` / (2 + 2 `nu23`).
            nu13: By default `nu12`.

        Returns:
            The ply.

        Examples:
            >>> from tincry.waves import Ply
            >>> glass = Ply.from_moduli(thickness_m=0.25e-3, density_kg_m3=1900, e1_pa=40e9, e2_pa=10e9, g12_pa=4e9,
            ...                         nu12=0.3, nu23=0.4)
            >>> round(glass.c11_pa / 1e9, 1)
            43.2
        """
        e3_pa, g13_pa = e2_pa if e3_pa is None else e3_pa, g12_pa if g13_pa is None else g13_pa
        _require_pascals(e1_pa=e1_pa, e2_pa=e2_pa, e3_pa=e3_pa, g12_pa=g12_pa, g13_pa=g13_pa)
        s12, s13, s23 = -nu12 / e1_pa, -(nu12 if nu13 is None else nu13) / e1_pa, -nu23 / e2_pa
        compliance = np.array([[1 / e1_pa, s12, s13], [s12, 1 / e2_pa, s23], [s13, s23, 1 / e3_pa]])
        _require_stable(compliance, "moduli and Poisson's ratios. Check nu12, nu13 and nu23")
        g23_pa = e2_pa / (2 + 2 * nu23) if g23_pa is None else g23_pa
        _require_pascals(g23_pa=g23_pa)
        (c11, c12, c13), (_, c22, c23), (_, _, c33) = np.linalg.inv(compliance).tolist()
        return cls(
            thickness_m=thickness_m, density_kg_m3=density_kg_m3, c11_pa=c11, c22_pa=c22, c33_pa=c33,
            c12_pa=c12, c13_pa=c13, c23_pa=c23, c44_pa=g23_pa, c55_pa=g13_pa, c66_pa=g12_pa,
        )  # fmt: skip

    def stiffness_pa(self, angle_deg: float = 0.0) -> np.ndarray:
        """Give the stiffness matrix of the ply when it is turned in its plane.

        Args:
            angle_deg: From the x axis to the fibres, towards y, in degrees.

        Returns:
            6 × 6 values in pascals, in the order xx, yy, zz, yz, xz, xy.
        """
        normal = [
            [self.c11_pa, self.c12_pa, self.c13_pa],
            [self.c12_pa, self.c22_pa, self.c23_pa],
            [self.c13_pa, self.c23_pa, self.c33_pa],
        ]
        c, s = np.cos(np.radians(angle_deg)), np.sin(np.radians(angle_deg))
        turn = np.array(
            [
                [c * c, s * s, 0, 0, 0, -2 * c * s],
                [s * s, c * c, 0, 0, 0, 2 * c * s],
                [0, 0, 1, 0, 0, 0],
                [0, 0, 0, c, s, 0],
                [0, 0, 0, -s, c, 0],
                [c * s, -c * s, 0, 0, 0, c * c - s * s],
            ]
        )
        return turn @ block_diag(normal, self.c44_pa, self.c55_pa, self.c66_pa) @ turn.T


def angles_of(layup: str | Sequence[float]) -> list[float]:
    """Each ply's angle in degrees, from a list of them or from the usual code.

    >>> angles_of("[0_2/±45]s")
    [0.0, 0.0, 45.0, -45.0, -45.0, 45.0, 0.0, 0.0]
    """
    angles: list[float] = []
    if not isinstance(layup, str):
        with suppress(TypeError, ValueError):
            angles = np.asarray(layup, float).ravel().tolist()
    elif code := re.fullmatch(
        rf"\[(?P<plies>{_ANGLE}(/{_ANGLE})*)\](?P<times>[1-9]\d?)?(?P<mirrored>s)?", layup.replace(" ", "").lower()
    ):
        for sign, size, times in re.findall(_ANGLE, code["plies"]):
            angles += ([float(size), -float(size)] if sign in ("±", "+-") else [float(sign + size)]) * int(times or 1)
        angles *= int(code["times"] or 1)
        angles += angles[::-1] if code["mirrored"] else []
    if not (angles and np.isfinite(angles).all()):
        raise InputError(f"{layup!r} is no lay-up. Give degrees, as in [0, 90, 90, 0], '[0/90]s' or '[0_2/±45]2s'.")
    return angles


def _require_pascals(**values: float) -> None:
    require_positive(**values)
    for name, value in values.items():
        if value < _SOFTEST_PA:
            raise InputError(f"{name} is {value:g}, which looks like GPa or MPa. Give pascals: 154e9 for 154 GPa.")


def _require_stable(matrix: np.ndarray, advice: str) -> None:
    if not (np.isfinite(matrix).all() and np.linalg.eigvalsh(matrix)[0] > 0):
        raise InputError(f"No solid has these {advice}.")
