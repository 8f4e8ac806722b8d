"""A plate as a user describes it: its thickness, and a material or its speeds."""

from typing import Annotated, Literal

import pandas as pd
from numpy.typing import ArrayLike
from pydantic import Field, PositiveFloat

from tincry.core.errors import InputError, suggest
from tincry.core.settings import Settings
from tincry.waves.isotropic import lamb
from tincry.waves.layered import laminate
from tincry.waves.plies import Ply, angles_of

# Typical values: the longitudinal and the shear speed in m/s.
SPEEDS = {
    "steel": (5890, 3240),
    "aluminium": (6320, 3130),
}
PLIES: dict[str, dict[str, float]] = {
    "carbon fibre": {"density_kg_m3": 1550, "e1_pa": 150e9, "e2_pa": 7e9, "g12_pa": 4.2e9, "nu12": 0.25, "nu23": 0.5},
    "glass fibre": {"density_kg_m3": 1900, "e1_pa": 40e9, "e2_pa": 10e9, "g12_pa": 4e9, "nu12": 0.3, "nu23": 0.4},
    "spruce": {
        "density_kg_m3": 420, "e1_pa": 11e9, "e2_pa": 0.47e9, "e3_pa": 0.86e9, "g12_pa": 0.67e9, "g13_pa": 0.7e9,
        "g23_pa": 0.033e9, "nu12": 0.47, "nu13": 0.37, "nu23": 0.25,
    },
}  # fmt: skip
# A thick plate has hundreds more, which no picture can tell apart.
_MODES = [f"{letter}{order}" for order in range(3) for letter in "AS"]


class Plate(Settings):
    """The speeds are those of the material `other`. The lay-up and the direction of travel are of one with fibres."""

    thickness_mm: Annotated[float, Field(ge=0.01, lt=500)]
    material: str
    longitudinal_m_per_s: PositiveFloat | Literal[""] = ""
    shear_m_per_s: PositiveFloat | Literal[""] = ""
    layup: Annotated[str, Field(max_length=200)] = "[0]"
    direction_deg: float = 0

    def curves(self, frequencies_hz: ArrayLike) -> pd.DataFrame:
        """As from `lamb`, up to A2 and S2, or from `laminate`."""
        thickness_m = self.thickness_mm / 1e3
        if self.material in PLIES:
            ply = Ply.from_moduli(thickness_m=thickness_m / len(angles_of(self.layup)), **PLIES[self.material])
            return laminate(frequencies_hz, ply, self.layup, direction_deg=self.direction_deg)
        if self.material not in (known := [*SPEEDS, *PLIES, "other"]):
            raise InputError(f"There is no material {self.material!r}. {suggest(self.material, known)}")
        longitudinal, shear = SPEEDS.get(self.material, (self.longitudinal_m_per_s, self.shear_m_per_s))
        if not longitudinal or not shear:
            raise InputError("Give both the longitudinal and the shear speed of the plate's material.")
        return lamb(
            frequencies_hz,
            thickness_m=thickness_m,
            longitudinal_m_per_s=longitudinal,
            shear_m_per_s=shear,
            modes=_MODES,
        )
