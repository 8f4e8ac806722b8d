import numpy as np
import pytest
from signals import burst

from tincry import InputError
from tincry.dsp import aic_onset


def naive_onset(signal):
    window = signal[: np.abs(signal).argmax() + 4]
    size = len(window)
    splits = range(4, size - 3)
    return min(splits, key=lambda k: k * np.log(window[:k].var()) + (size - k - 1) * np.log(window[k:].var()))


@pytest.mark.parametrize("scale", [1e-9, 1, 1e6])
def test_it_equals_the_formula_at_any_scale(scale):
    random = np.random.default_rng(0)
    signals = np.array([burst(80e3, onset=onset) for onset in range(50, 600, 25)])
    signals += random.normal(0, 2e-5, signals.shape)
    assert aic_onset(signals * scale).tolist() == [naive_onset(each) for each in signals]


def test_a_louder_burst_long_after_the_trigger_is_ignored():
    signal = burst(200e3, length=8000) + burst(200e3, length=8000, onset=5000, peak=1.0)
    signal += np.random.default_rng(0).normal(0, 1e-5, 8000)
    assert aic_onset(signal, trigger=204) == pytest.approx(200, abs=3)


def test_a_still_start_of_a_quantised_record_is_not_the_onset():
    counts = np.rint(burst(100e3, onset=300, peak=12) + np.random.default_rng(1).normal(0, 0.4, 1024))
    counts[:40] = 0
    assert aic_onset(counts) == pytest.approx(300, abs=4)


@pytest.mark.parametrize("signal", [[], [1.0, np.nan], [[[1.0]]], [1j], ["a"]])
def test_unfit_signals_are_refused(signal):
    with pytest.raises(InputError, match="signal"):
        aic_onset(signal)


def test_it_agrees_with_the_authors_picks_on_rock(real_data):
    rock = np.load(real_data / "rock-onsets" / "ball-drops.npz")
    errors = aic_onset(rock["waveforms"]) / rock["rate_hz"] - rock["picked_s"]
    assert np.mean(np.abs(errors) <= 1e-6) >= 0.95
