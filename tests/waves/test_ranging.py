import numpy as np
import pytest
from plates import ALUMINIUM, RATE_HZ, SIMULATED, bursts_at, by_speeds, simulators_curves

from tincry import InputError
from tincry.waves import distance_from_lag, flexural_lag, lamb

DISTANCES_M = [0.15, 0.3, 0.6]


@pytest.mark.parametrize("flexural_share", [0.3, 0.7, 0.97])
def test_the_range_of_simulated_bursts(flexural_share):
    lags = [flexural_lag(each, RATE_HZ, 300e3) for each in bursts_at(DISTANCES_M, flexural_share)]
    assert distance_from_lag(lags, simulators_curves(300e3), 300e3) == pytest.approx(DISTANCES_M, rel=0.02)


def test_in_long_waves_the_exact_curves_serve_for_the_simulators_plate():
    curves = lamb(np.linspace(10e3, 500e3, 30), **by_speeds(**SIMULATED))
    lag = flexural_lag(bursts_at([0.5])[0], RATE_HZ, 100e3)
    assert distance_from_lag(lag, curves, 100e3) == pytest.approx(0.5, rel=0.05)


def test_without_both_waves_there_is_no_lag():
    whole, noise = bursts_at([0.3])[0], np.random.default_rng(0).normal(size=4000)
    begun = whole[round((41e-6 + 0.3 / 5394) * RATE_HZ) :]
    for signal in (np.zeros(500), noise, bursts_at([0.3], flexural_share=0)[0], begun):
        assert np.isnan(flexural_lag(signal, RATE_HZ, 300e3))


def test_on_a_real_plate_the_lag_grows_with_the_distance(real_data):
    medians = []
    for position in ("02", "05", "08"):
        with np.load(real_data / "source-depth" / f"position-{position}.npz") as file:
            signals = file["waveforms"][file["channel"] == 2]
        medians.append(np.nanmedian([flexural_lag(each, 10e6, 300e3) for each in signals]))
    assert (np.diff(medians) > 0).all()


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: distance_from_lag(1e-5, lamb([1e5, 2e5], **ALUMINIUM), 3e5), "no A0 at"),
        (lambda: distance_from_lag(1e-5, lamb(1e5, **ALUMINIUM, modes="A0"), 1e5), "no S0 at"),
        (lambda: distance_from_lag(1e-5, lamb(2.5e6, **ALUMINIUM), 2.5e6), "lower frequency"),
        (lambda: distance_from_lag(-1e-5, lamb(1e5, **ALUMINIUM), 1e5), "negative"),
        (lambda: distance_from_lag(1e-5, None, 1e5), "tincry.waves.lamb"),
        (lambda: flexural_lag(np.ones((2, 500)), 1e6, 1e5), "one waveform"),
        (lambda: flexural_lag(np.ones(500), 1e6, 300), "higher one"),
        (lambda: flexural_lag(np.ones(500), 1e6, 6e5), "half the rate"),
    ],
)
def test_bad_input_is_told_what_to_do(call, advice):
    with pytest.raises(InputError, match=advice):
        call()
