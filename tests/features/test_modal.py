import numpy as np
import pytest
from scipy.stats import spearmanr

import tincry
from tincry.simulate import Scenario
from tincry.simulate.waves import Propagation

TIME = np.arange(2048) / 1e7


def modal(signals, rate_hz=1e7, **changes):
    noisy = signals + np.random.default_rng(0).normal(0, 1e-4 * np.abs(signals).max(), np.shape(signals))
    hits = tincry.find_hits({"waveforms": noisy, "rate_hz": rate_hz})
    settings = {"features.sets": ["modal"], "features.window_s": 100e-6} | changes
    return tincry.extract_features(hits, settings=settings).table


def two_waves(start_s, high):
    """Sines of 200 and 1,000 kHz, and 30 µs later a strong one of 100 kHz."""
    since = TIME - start_s
    first = 0.02 * (np.sin(2 * np.pi * 200e3 * since) + high * np.sin(2 * np.pi * 1e6 * since))
    return first * (since >= 0) + np.sin(2 * np.pi * 100e3 * since) * (since >= 30e-6)


@pytest.mark.parametrize("span", ["onset", "record"])
def test_the_tilt_is_that_of_the_first_wave_also_where_the_record_begins_within_it(span):
    cases = [(start_s, high) for start_s in (20e-6, -5e-6) for high in (0.5, 1, 2) for _ in range(5)]
    table = modal(np.array([two_waves(*each) for each in cases]), **{"features.span": span})
    np.testing.assert_allclose(table["first_wave_tilt_db"], [20 * np.log10(high) for _, high in cases], atol=1)


def test_the_level_falls_as_the_simulated_flexural_share_rises():
    scenario = Scenario.checked({"plate": {"max_reflections": 0}, "acquisition": {"rate_hz": 5e6}})
    plate, shares = Propagation(scenario, np.random.default_rng(0)), np.linspace(0.3, 0.95, 20)
    x_m, y_m = scenario.sensors.positions_m[0]
    signals = np.array([plate.bursts(x_m + 0.08, y_m, 2e-6, share, delay_s=30e-6)[0] for share in shares])
    assert spearmanr(shares, modal(signals, 5e6)["first_wave_level_db"]).statistic < -0.99
