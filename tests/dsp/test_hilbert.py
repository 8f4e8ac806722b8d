import numpy as np
import pytest
from signals import burst

from tincry import dsp

TIME = np.arange(2000) / 1000


def test_the_hilbert_spectrum_follows_a_chirp():
    chirp = 2 * np.sin(2 * np.pi * (10 * TIME + 5 * TIME**2))
    spectrum = dsp.hilbert_spectrum(dsp.emd(chirp), 1000, np.arange(0, 41, 2), columns=10)
    assert spectrum.argmax(axis=0).tolist() == list(range(5, 15))
    assert spectrum[10, 5] == pytest.approx(2, rel=0.05)


def test_the_marginal_spectrum_of_two_sines_is_amplitude_times_duration():
    signal = np.sin(2 * np.pi * 85 * TIME) + 3 * np.sin(2 * np.pi * 11 * TIME)
    marginal = dsp.marginal_spectrum(dsp.emd([signal, 2 * signal]), 1000, [5, 20, 60, 110])
    np.testing.assert_allclose(marginal, [[6, 0, 2], [12, 0, 4]], atol=0.25)


def test_the_rule_keeps_a_burst_and_drops_hum_and_hiss():
    clean = burst(100e3, 4e6, 4000, onset=1000, decay_s=80e-6)
    hum = 3e-4 * np.sin(2 * np.pi * np.arange(4000) / 1500)
    modes = dsp.emd(clean + hum + np.random.default_rng(0).normal(0, 2e-5, 4000))
    kept = dsp.pick_imfs(modes, 4e6, band_hz=(20e3, 2e6))
    assert not kept[0]
    assert np.corrcoef(dsp.reconstruct(modes, kept), clean)[0, 1] > 0.97
    np.testing.assert_allclose(dsp.reconstruct(modes, 2), modes[0] + modes[1])


def test_a_signal_without_imfs_gives_empty_measures_and_silence():
    modes = dsp.emd(np.ones(100))
    assert dsp.imf_measures(modes, 1000).energy.size == 0
    assert not dsp.reconstruct(modes, dsp.pick_imfs(modes, 1000)).any()
    assert not dsp.marginal_spectrum(modes, 1000, [0, 500]).any()
