from dataclasses import replace

import numpy as np
import pytest
from plates import SIMULATED, by_speeds, carbon

from tincry import InputError
from tincry.waves import Ply, lamb, laminate

SPEEDS = ["phase_m_per_s", "group_m_per_s"]
SPRUCE = {
    "thickness_m": 0.004, "density_kg_m3": 420, "e1_pa": 11e9, "e2_pa": 0.47e9, "e3_pa": 0.86e9, "g12_pa": 0.67e9,
    "g13_pa": 0.7e9, "g23_pa": 0.033e9, "nu12": 0.47, "nu13": 0.37, "nu23": 0.25,
}  # fmt: skip


def speeds(curves, *modes):
    return curves.set_index("mode").loc[list(modes), SPEEDS].to_numpy()


@pytest.mark.parametrize(("layup", "count"), [("[0]", 1), ([10, 75, -20], 3)])
def test_isotropic_plies_give_lambs_modes_past_the_crossings_with_the_shear_modes(layup, count):
    plate, hz = by_speeds(**SIMULATED), np.geomspace(2, 5e6, 25)
    ply = Ply.from_moduli(
        thickness_m=0.003 / count, density_kg_m3=2700, e1_pa=70e9, e2_pa=70e9, g12_pa=70e9 / 2.66, nu12=0.33, nu23=0.33
    )
    curves = laminate(hz, ply, layup, direction_deg=30)
    assert speeds(curves, "A0", "S0") == pytest.approx(speeds(lamb(hz, **plate), "A0", "S0"), rel=1e-4)
    assert speeds(curves, "SH0") == pytest.approx(plate["shear_m_per_s"])


@pytest.mark.parametrize(
    ("layup", "count", "expected"),
    [
        ("[0]", 1, [1326.8, 1668.9, 9919.9, 9917.8]),
        ("[0/90]s", 4, [1131.7, 1349.9, 7105.3, 6981.8]),
        ("[0/±45/90]s", 8, [1129.6, 1362.8, 6288.1, 6192.0]),
    ],
)
def test_the_speeds_of_a_separate_program(layup, count, expected):
    assert speeds(laminate(100e3, carbon(0.002 / count), layup), "A0", "S0").ravel() == pytest.approx(
        expected, rel=1e-4
    )


@pytest.mark.parametrize("angles", [[0], [0, 90, 0], [0, 90], [45, -45], [0, 30, 80]])
@pytest.mark.parametrize("direction", [0, 25, 90])
def test_long_waves_follow_classical_lamination_theory(angles, direction):
    e1, e2, g12, nu12, t = (SPRUCE[key] for key in ("e1_pa", "e2_pa", "g12_pa", "nu12", "thickness_m"))
    plane = np.linalg.inv([[1 / e1, -nu12 / e1, 0], [-nu12 / e1, 1 / e2, 0], [0, 0, 1 / g12]])
    faces, abd = (np.arange(len(angles) + 1) - len(angles) / 2) * t, np.zeros((3, 3, 3))
    for i, angle in enumerate(np.radians(np.array(angles) - direction)):
        c, s = np.cos(angle), np.sin(angle)
        strain = np.array([[c * c, s * s, c * s], [s * s, c * c, -c * s], [-2 * c * s, 2 * c * s, c * c - s * s]])
        abd += [strain.T @ plane @ strain * (faces[i + 1] ** n - faces[i] ** n) / n for n in (1, 2, 3)]
    a, b, d = abd[:, ::2, ::2] / (SPRUCE["density_kg_m3"] * t * len(angles))
    bending = np.sqrt(2 * np.pi * 0.5) * (d[0, 0] - b[0] @ np.linalg.solve(a, b[0])) ** 0.25
    # Across spruce's grain, stretching is the slower of the two. Where they are coupled, S0 is the faster.
    stretching, shearing = np.sqrt(np.diag(a) if abs(a[0, 1]) < 1e-9 * a[0, 0] else np.linalg.eigvalsh(a)[::-1])
    curves = laminate(0.5, Ply.from_moduli(**SPRUCE), angles, direction_deg=direction)
    expected = [bending, 2 * bending, shearing, shearing, stretching, stretching]
    assert speeds(curves, "A0", "SH0", "S0").ravel() == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize(("layup", "direction"), [("[0]", 0), ("[0]", 65), ("[0/90]", 0), ("[±45]", 0), ("[0/60]", 15)])
def test_each_name_keeps_to_one_smooth_branch_whatever_the_other_frequencies(layup, direction):
    hz = np.linspace(50e3, 1.5e6, 120)
    curves = laminate(hz, carbon(0.001), layup, direction_deg=direction)
    for _, own in curves.groupby("mode"):
        group, slope = own["group_m_per_s"].to_numpy(), np.diff(hz) / np.diff(hz / own["phase_m_per_s"])
        # A jump to another branch would give a slope unlike the group speed on either side.
        assert (slope > 0.9 * np.minimum(group[1:], group[:-1])).all()
        assert (slope < 1.1 * np.maximum(group[1:], group[:-1])).all()
    alone = laminate(hz[-1], carbon(0.001), layup, direction_deg=direction)
    assert alone[SPEEDS].to_numpy() == pytest.approx(curves.loc[curves["frequency_hz"] == hz[-1], SPEEDS].to_numpy())


def test_across_the_fibres_the_shear_mode_stays_level_where_s0_sinks_through_it():
    curves, shear = laminate([0.1e6, 1.5e6], carbon(0.002), direction_deg=90), np.sqrt(4.2e9 / 1550)
    assert speeds(curves, "SH0") == pytest.approx(shear)
    assert speeds(curves, "S0")[0, 0] > shear > speeds(curves, "S0")[1, 0]


def test_plies_may_differ():
    mixed = laminate(2e5, [carbon(0.0005), carbon(0.001), carbon(0.0005)], [0, 90, 0])
    assert mixed[SPEEDS].to_numpy() == pytest.approx(laminate(2e5, carbon(0.0005), "[0/90]s")[SPEEDS].to_numpy())


@pytest.mark.parametrize(
    ("make", "advice"),
    [
        (lambda: carbon(0.125), "0.000125 for 0.125 mm"),
        (lambda: replace(carbon(0.001), c11_pa=154), "Give pascals"),
        (lambda: replace(carbon(0.001), c12_pa=154e9), "No solid"),
        (lambda: replace(carbon(0.001), density_kg_m3=1.55), "Give kg/m³"),
        (lambda: Ply.from_moduli(**SPRUCE | {"nu23": 2}), "Check nu12"),
        (lambda: Ply.from_moduli(**SPRUCE | {"e2_pa": 0}), "above 0"),
        (lambda: laminate(1e5, carbon(0.001), "0-90"), "no lay-up"),
        (lambda: laminate(1e5, carbon(0.001), []), "no lay-up"),
        (lambda: laminate(1e5, [carbon(0.001)], "[0/90]"), "each of the 2 angles"),
        (lambda: laminate(1e9, carbon(0.001)), "lower frequencies"),
    ],
)
def test_bad_input_is_told_what_to_do(make, advice):
    with pytest.raises(InputError, match=advice):
        make()
