import numpy as np
import pytest
from signals import burst

from tincry.features.batch import Batch
from tincry.features.settings import FeatureSettings
from tincry.features.spectrum import spectrum

SETTINGS = FeatureSettings(window_s=100e-6, span="onset")


def bands(signal, rate, onset):
    return spectrum(Batch([signal.astype(np.float32)], rate, np.array([onset]), SETTINGS)).iloc[0]


def test_the_bands_of_a_sine_add_up_to_its_mean_square_in_its_own_band():
    found = bands(1e-3 * np.sin(2 * np.pi * 307.5e3 * np.arange(2000) / 5e6), 5e6, 1000).filter(like="band")
    assert found.idxmax() == "band_307500_hz"
    assert found.sum() == pytest.approx(1000**2 / 2, rel=0.01)


def test_the_rate_and_the_record_length_change_nothing():
    slow = bands(burst(150e3, 2e6, 600, onset=200), 2e6, 200).filter(like="band")[:12]
    fast = bands(burst(150e3, 10e6, 30_000, onset=1000), 10e6, 1000)[slow.index]
    assert np.allclose(slow, fast, rtol=0.1, atol=1e-4 * slow.max())


def test_noise_before_and_after_the_onset_reads_alike():
    noise = np.random.default_rng(0).normal(0, 1e-5, (400, 600)).astype(np.float32)
    table = spectrum(Batch(list(noise), 2e6, np.full(400, 90), SETTINGS)).mean()
    per_band = 10**2 * 25e3 / 1e6
    assert table.filter(like="band").mean() == pytest.approx(per_band, rel=0.03)
    assert table.filter(like="noise").mean() == pytest.approx(per_band, rel=0.03)
