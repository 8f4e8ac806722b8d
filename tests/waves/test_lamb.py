import numpy as np
import pytest
from plates import ALUMINIUM, by_speeds, scanned_speeds, vallen_curve, vallen_table
from scipy.optimize import brentq

from tincry import InputError
from tincry.waves import lamb

SPEEDS = ["phase_m_per_s", "group_m_per_s"]
POISSONS = [-0.99, -0.5, 0, 0.2, 1 / 3, 0.44, 0.499]


@pytest.mark.parametrize("poisson", POISSONS)
def test_every_root_of_a_fine_scan_is_found_under_its_name(poisson):
    plate = by_speeds(70e9, 2700, poisson, 0.002)
    curves = lamb(np.linspace(0.07, 4.97, 36) * plate["shear_m_per_s"] / 0.002 + 1, **plate)
    assert not curves.duplicated(["mode", "frequency_hz"]).any()
    for (hz, letter), own in curves.groupby(["frequency_hz", curves["mode"].str[0]]):
        scanned, own = scanned_speeds(hz, letter, plate, 4000), own.sort_values("phase_m_per_s")
        assert own[SPEEDS].to_numpy() == pytest.approx(scanned, rel=1e-5)
        # From short waves to long, a forward root is the next branch up, and a backward one the last branch again.
        orders = np.cumsum(np.sign(scanned[:, 1])).astype(int)
        assert own["mode"].tolist() == [
            f"{letter}{order - 1}" if group > 0 else f"{letter}{order}b"
            for order, group in zip(orders, scanned[:, 1], strict=True)
        ]


@pytest.mark.parametrize("poisson", POISSONS)
def test_at_a_few_hertz_a_foil_follows_thin_plate_theory(poisson):
    curves = lamb(2, **by_speeds(70e9, 2700, poisson, 1e-5)).set_index("mode")
    stretching = np.sqrt(70e9 / 2700 / (1 - poisson**2))
    bending = np.sqrt(2 * np.pi * 2 * stretching * 1e-5 / np.sqrt(12))
    assert curves.index.tolist() == ["A0", "S0"]
    assert curves[SPEEDS].to_numpy().ravel() == pytest.approx([bending, 2 * bending, stretching, stretching], rel=1e-6)


@pytest.mark.parametrize("poisson", POISSONS)
def test_in_a_thick_plate_two_modes_are_rayleigh_waves_and_none_of_the_rest_is_missing(poisson):
    plate = by_speeds(70e9, 2700, poisson, 0.2)
    shear, ratio = plate["shear_m_per_s"], plate["shear_m_per_s"] / plate["longitudinal_m_per_s"]
    rayleigh = shear * brentq(lambda x: (2 - x**2) ** 2 - 4 * np.sqrt((1 - x**2) * (1 - (ratio * x) ** 2)), 0.5, 1)
    curves = lamb(shear / 0.2 * 400.3, **plate).set_index("mode")
    assert curves.loc[["A0", "S0"], SPEEDS].to_numpy() == pytest.approx(rayleigh)
    assert np.isfinite(curves).all(axis=None)
    # A cut-off for each half wave of either kind through the thickness.
    assert np.sign(curves["group_m_per_s"]).sum() == 2 + int(800.6) + int(800.6 * ratio)


def test_the_backward_branch_runs_from_its_turn_to_the_cut_off():
    curves = lamb(np.linspace(2.8e6, 3.1e6, 3001) + 1, **ALUMINIUM, modes=["S1", "S1b"])
    (_, forward), (_, backward) = curves.groupby("mode")
    assert forward["frequency_hz"].min() == backward["frequency_hz"].min()
    assert backward["frequency_hz"].max() == pytest.approx(3040 / 0.001, abs=100)
    assert backward["group_m_per_s"].max() < 0 < forward["group_m_per_s"].min()


def test_a_mode_up_to_its_cut_off_has_no_rows():
    assert lamb(1e5, **ALUMINIUM, modes="A1").shape == (0, 4)
    assert lamb(3040 / 0.002, **ALUMINIUM)["mode"].tolist() == ["A0", "S0"]


@pytest.mark.parametrize("mode", ["A0", "S0", "A1", "S1"])
@pytest.mark.parametrize(("kind", "tolerance"), [("Phase", 1e-5), ("Group", 2.5e-3)])
def test_vallens_curves(real_data, mode, kind, tolerance):
    hz, theirs = vallen_curve(vallen_table(real_data), kind, mode)
    curves = lamb(hz, **ALUMINIUM, modes=[mode, f"{mode}b"])
    ours = curves.pivot(index="frequency_hz", columns="mode", values=f"{kind.lower()}_m_per_s").loc[hz]
    assert np.nanmin(np.abs(ours.to_numpy() / theirs[:, None] - 1), axis=1).max() < tolerance


@pytest.mark.parametrize(
    ("wrong", "advice"),
    [
        ({"frequencies_hz": [0, 1e5]}, "all above 0"),
        ({"frequencies_hz": [1e5, np.nan]}, "all above 0"),
        ({"frequencies_hz": []}, "one or more"),
        ({"frequencies_hz": 1e12}, "name some"),
        ({"thickness_m": 3}, "0.003 for 3 mm"),
        ({"thickness_m": -0.003}, "above 0"),
        ({"shear_m_per_s": 0}, "above 0"),
        ({"shear_m_per_s": 6420}, "swapped"),
        ({"shear_m_per_s": 3.04, "longitudinal_m_per_s": 6.42}, "metres a second"),
        ({"modes": ["SH0"]}, "such as 'A0'"),
    ],
)
def test_bad_input_is_told_what_to_do(wrong, advice):
    with pytest.raises(InputError, match=advice):
        lamb(**{"frequencies_hz": 1e5} | ALUMINIUM | wrong)
