"""Plain versions of the plate's physics, and plates with known waves, for the tests and the benchmarks."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from tincry.simulate import Scenario
from tincry.simulate.settings import Plate
from tincry.simulate.waves import Propagation, flexural_wavenumber
from tincry.waves import Ply

# Vallen's plate.
ALUMINIUM = {"thickness_m": 0.001, "longitudinal_m_per_s": 6420, "shear_m_per_s": 3040}
SIMULATED = {"modulus_pa": 70e9, "density_kg_m3": 2700, "poisson": 0.33, "thickness_m": 0.003}
RATE_HZ = 5e6


def carbon(thickness_m):
    gpa = {11: 154, 22: 9.5, 33: 9.5, 12: 3.7, 13: 3.7, 23: 5.2, 44: 2.15, 55: 4.2, 66: 4.2}
    return Ply(thickness_m=thickness_m, density_kg_m3=1550, **{f"c{ij}_pa": c * 1e9 for ij, c in gpa.items()})


def by_speeds(modulus_pa, density_kg_m3, poisson, thickness_m):
    """The keywords of `lamb`."""
    shear = np.sqrt(modulus_pa / (2 + 2 * poisson) / density_kg_m3)
    longitudinal = shear * np.sqrt((2 - 2 * poisson) / (1 - 2 * poisson))
    return {"thickness_m": thickness_m, "longitudinal_m_per_s": longitudinal, "shear_m_per_s": shear}


def rayleigh_lamb(k, hz, letter, thickness_m, longitudinal_m_per_s, shear_m_per_s):
    """The textbook's equations, without their poles."""
    p, q = (np.sqrt((2 * np.pi * hz / c) ** 2 - k**2 + 0j) for c in (longitudinal_m_per_s, shear_m_per_s))
    first, second, h = *((p, q) if letter == "S" else (q, p)), thickness_m / 2
    return (
        (q**2 - k**2) ** 2 * np.cos(first * h) * np.sin(second * h) / second
        + 4 * k**2 * first * np.sin(first * h) * np.cos(second * h)
    ).real


def scanned_speeds(hz, letter, plate, points=1000):
    """Each root's phase and group speed, slowest first: a scan, SciPy's root finder, and central differences."""
    shear_k = 2 * np.pi * hz / plate["shear_m_per_s"]
    grid = np.linspace(1e-5, 1, points) * (1.7 * shear_k + 2 * np.sqrt(shear_k / plate["thickness_m"]))

    def residual(k, hz=hz):
        return rayleigh_lamb(k, hz, letter, **plate)

    changes = np.flatnonzero(np.diff(np.sign(residual(grid))))[::-1]
    k, up, down = np.array([brentq(residual, grid[i], grid[i + 1]) for i in changes]), 1 + 1e-6, 1 - 1e-6
    slope = (residual(k * up) - residual(k * down)) / (residual(k, hz * up) - residual(k, hz * down))
    return 2 * np.pi * hz / k[:, None] * np.column_stack([np.ones_like(k), -slope])


def vallen_curve(table, kind, mode):
    """Hertz and metres a second, of the `Phase` or `Group` speed."""
    column = table.iloc[7].tolist().index(f"{kind} {mode}")
    return (table.iloc[9:, column : column + 2].dropna().to_numpy(float) * [1e6, 1e3]).T


def vallen_table(data):
    return pd.read_excel(data / "lamb-reference" / "alum1mm.xlsx", header=None, engine="openpyxl")


def simulators_curves(hz):
    """Its plate theory leaves S0 without dispersion, and so differs from `lamb` as the frequency rises."""
    plate = Plate(**SIMULATED)
    before, k, after = flexural_wavenumber(plate, hz + np.array([-1, 0, 1]))
    rows = [
        ("A0", hz, 2 * np.pi * hz / k, 4 * np.pi / (after - before)),
        ("S0", hz, *[plate.extensional_speed_m_s] * 2),
    ]
    return pd.DataFrame(rows, columns=["mode", "frequency_hz", "phase_m_per_s", "group_m_per_s"])


def bursts_at(distances_m, flexural_share=0.7, noise=1e-3):
    """Simulated, in a plate without edges, for a broadband sensor. The noise is a share of each peak."""
    scenario = Scenario.checked(
        {
            "burst_s": 900e-6,
            "plate": SIMULATED
            | {
                "length_m": 2,
                "width_m": 1,
                "max_reflections": 0,
                "extensional_loss_db_m": 1.5,
                "flexural_loss_db_m": 5,
            },
            "sensors": {"positions_m": [(0.1 + each, 0.5) for each in distances_m], "quality": 0.7},
            "acquisition": {"rate_hz": RATE_HZ},
        }
    )
    signals = Propagation(scenario, np.random.default_rng(0)).bursts(0.1, 0.5, 1e-6, flexural_share, delay_s=40e-6)
    return signals / np.abs(signals).max(axis=1, keepdims=True) + np.random.default_rng(0).normal(
        0, noise, signals.shape
    )
