"""The propagated waves against closed forms."""

import numpy as np
import pytest
from scipy.signal import hilbert

from tincry.simulate import Scenario
from tincry.simulate.settings import Plate
from tincry.simulate.waves import Propagation, flexural_wavenumber

RATE = 4e6
MODULUS, DENSITY, POISSON, THICKNESS = 70e9, 2700, 0.33, 0.0003
ALUMINIUM = {"modulus_pa": MODULUS, "density_kg_m3": DENSITY, "poisson": POISSON, "thickness_m": THICKNESS}
PLATE_SPEED = 5394  # sqrt(E / (ρ (1 - ν²))), worked by hand
# sqrt(D / (ρ h)): a thin plate's flexural waves have ω = BENDING k².
BENDING = np.sqrt(MODULUS * THICKNESS**3 / (12 * (1 - POISSON**2)) / (DENSITY * THICKNESS))


def bursts(flexural_share, rise_time_s=1e-6, burst_s=1024e-6, **plate):
    """From a source at (0.1, 0.5) to sensors 0.2 and 0.4 m away, by default without loss or echo."""
    plain = {
        "length_m": 1,
        "width_m": 1,
        "extensional_loss_db_m": 0,
        "flexural_loss_db_m": 0,
        "max_reflections": 0,
    }
    scenario = Scenario.checked(
        {
            "burst_s": burst_s,
            "plate": ALUMINIUM | plain | plate,
            "sensors": {"positions_m": [(0.3, 0.5), (0.5, 0.5)]},
            "acquisition": {"rate_hz": RATE},
        }
    )
    return Propagation(scenario, np.random.default_rng(0)).bursts(0.1, 0.5, rise_time_s, flexural_share)


def spectrum_at(signal, frequency_hz):
    return abs(np.sum(signal * np.exp(-2j * np.pi * frequency_hz * np.arange(len(signal)) / RATE)))


def band_arrival_s(signal, frequency_hz):
    band = np.exp(-0.5 * ((np.fft.rfftfreq(len(signal), 1 / RATE) / frequency_hz - 1) / 0.06) ** 2)
    return np.abs(hilbert(np.fft.irfft(np.fft.rfft(signal) * band))).argmax() / RATE


def test_the_extensional_wave_starts_at_distance_over_plate_speed():
    for signal, distance in zip(bursts(0), (0.2, 0.4), strict=True):
        first = np.flatnonzero(np.abs(signal) > 0.05 * np.abs(signal).max())[0] / RATE
        assert 0 <= first - distance / PLATE_SPEED < 1e-6


@pytest.mark.parametrize("frequency_hz", [40e3, 60e3, 90e3])
def test_slow_flexural_waves_travel_at_the_thin_plate_group_speed(frequency_hz):
    near, far = (band_arrival_s(signal, frequency_hz) for signal in bursts(1, 5e-6))
    assert 0.2 / (far - near) == pytest.approx(2 * np.sqrt(BENDING * 2 * np.pi * frequency_hz), rel=0.04)


def test_the_flexural_group_speed_is_bounded_and_tends_to_the_corrected_shear_speed():
    frequency = np.geomspace(1e3, 1e10, 2000)
    speed = 2 * np.pi * np.diff(frequency) / np.diff(flexural_wavenumber(Plate(**ALUMINIUM), frequency))
    shear = np.sqrt(MODULUS / (2 * (1 + POISSON)) / DENSITY)
    assert speed[-1] == pytest.approx(np.pi / np.sqrt(12) * shear, rel=1e-3)
    assert speed.max() < 1.02 * shear


@pytest.mark.parametrize("frequency_hz", [100e3, 300e3])
@pytest.mark.parametrize(("share", "loss_db_m"), [(0, 10), (1, 30)])
def test_spreading_and_loss(frequency_hz, share, loss_db_m):
    near, far = bursts(share, extensional_loss_db_m=10, flexural_loss_db_m=30)
    drop_db = 20 * np.log10(spectrum_at(near, frequency_hz) / spectrum_at(far, frequency_hz))
    assert drop_db == pytest.approx(10 * np.log10(2) + loss_db_m * 0.2 * frequency_hz / 100e3, abs=0.1)


def test_the_first_echo_comes_from_the_mirror_image():
    direct = bursts(0)[0]
    echoes = bursts(0, max_reflections=1, edge_reflection=0.5)[0] - direct
    first_echo = echoes[: round(0.9 / PLATE_SPEED * RATE)]
    peak = np.abs(first_echo).argmax()
    # The image at x = -0.1 is 0.4 m from the sensor.
    assert (peak - np.abs(direct).argmax()) / RATE == pytest.approx(0.2 / PLATE_SPEED, abs=1 / RATE)
    assert np.linalg.norm(first_echo) / np.linalg.norm(direct) == pytest.approx(0.5 / np.sqrt(2), rel=0.01)


def test_late_waves_do_not_wrap_round():
    slow = {"max_reflections": 4, "edge_reflection": 0.9}
    short, long = (bursts(1, 20e-6, burst_s, **slow) for burst_s in (600e-6, 4096e-6))
    before_fade = round(450e-6 * RATE)
    assert np.abs(short[:, :before_fade] - long[:, :before_fade]).max() < 0.005 * np.abs(long).max()
    assert not short[0, : int(0.2 / PLATE_SPEED * RATE)].any()


def test_below_the_mid_plane_only_the_flexural_wave_changes_its_sign():
    above, below = bursts(0.3), bursts(-0.3)
    np.testing.assert_allclose(above + below, 2 * 0.7 * bursts(0), atol=1e-5 * np.abs(above).max())
    np.testing.assert_allclose(above - below, 2 * 0.3 * bursts(1), atol=1e-5 * np.abs(above).max())


def test_unlike_sensors_differ_by_the_stated_scatter_and_like_ones_not_at_all():
    def gains_db(**sensors):
        scenario = Scenario.checked({"sensors": {"positions_m": [(0.1, 0.04)] * 32} | sensors})
        return 20 * np.log10(np.abs(Propagation(scenario, np.random.default_rng(0)).instrument[:, 100:400]))

    assert np.ptp(gains_db(), axis=0).max() == 0
    assert (gains_db(gain_scatter_db=2) - gains_db()).std() == pytest.approx(2, rel=0.25)
    assert (gains_db(ripple_db=3) - gains_db()).std() == pytest.approx(3, rel=0.1)
