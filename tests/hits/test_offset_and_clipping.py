import numpy as np
import pytest
from scipy.signal import butter, sosfilt
from signals import burst, two_tones

import tincry
from tincry.features import hit_features
from tincry.features.automatic import choose_window
from tincry.hits.settings import HitFeatureSettings
from tincry.hits.waveform_columns import hit_columns


@pytest.mark.parametrize("offset", [1e-3, -0.0237, 0.1])
@pytest.mark.parametrize("threshold_db", [None, 40])
def test_an_offset_changes_no_feature(offset, threshold_db):
    arrays = two_tones()
    plain, moved = (
        tincry.analyze(arrays | {"waveforms": arrays["waveforms"] + each}, threshold_db=threshold_db)
        for each in (0, offset)
    )
    assert (moved.hits["offset_v"] - offset).abs().max() < 2e-6
    for name in set(hit_columns(HitFeatureSettings())) & set(plain.hits) - {"offset_v"}:
        np.testing.assert_allclose(moved.hits[name].astype(float), plain.hits[name].astype(float), 0.02, err_msg=name)
    assert moved.hits["cluster"].tolist() == plain.hits["cluster"].tolist()
    assert moved.summary["auto"] == plain.summary["auto"]
    assert moved.details["typical_waveforms"]["volts"].mean() == pytest.approx(0, abs=2e-5)


def test_unsigned_counts_have_counts():
    signed = np.rint(two_tones()["waveforms"] * 1e6).astype(np.int16)
    counts = [
        tincry.analyze({"waveforms": each, "rate_hz": 2e6}).hits["counts"].tolist()
        for each in (signed, (signed.astype(int) + 2**15).astype(np.uint16))
    ]
    assert (counts[0], min(counts[0]) > 3) == (counts[1], True)


@pytest.mark.parametrize("onset", [0, 20, 256])
@pytest.mark.parametrize("offset", [37e-6, 1.3e-4, 1.234e-3, -0.04321])
def test_any_offset_goes_with_any_lead(onset, offset):
    waves = burst(150e3, 5e6, 2048, onset, peak=2e-3, decay_s=5e-5) + np.random.default_rng(0).normal(
        0, 1e-5, (30, 2048)
    )
    plain, moved = (hit_features(waves + each, 5e6) for each in (0, offset))
    assert (moved["offset_v"] - offset).abs().max() < 4e-6
    for name in ("amplitude_db", "energy_aj", "centroid_frequency_hz", "rms_v", "signal_strength_vs"):
        np.testing.assert_allclose(moved[name], plain[name], 0.02)
    assert moved["counts"].mean() == pytest.approx(plain["counts"].mean(), rel=0.02)


def test_the_window_does_not_outgrow_the_records():
    assert choose_window(1, 2e6, record_s=500e-6) == 800e-6


def overdriven(after, seed=0):
    random = np.random.default_rng(seed)
    peaks = np.where(np.arange(200) % 4, random.uniform(0.05, 0.6, 200), random.uniform(2, 10, 200))
    waves = np.array([burst(150e3 * random.normal(1, 0.05), peak=peak, decay_s=40e-6) for peak in peaks])
    return after(waves.clip(-1, 1)) + random.normal(0, 0.004, waves.shape), peaks


@pytest.mark.parametrize("low_pass_hz", [None, 700e3, 400e3, 250e3])
def test_clipping_before_the_converter_is_flagged_and_makes_no_cluster(low_pass_hz):
    waves, peaks = overdriven(lambda x: sosfilt(butter(4, low_pass_hz, fs=2e6, output="sos"), x) if low_pass_hz else x)
    run = tincry.analyze({"waveforms": waves, "rate_hz": 2e6})
    assert np.mean(run.hits["saturated"] == (peaks > 1)) >= 0.99
    assert run.summary["clustering"]["verdict"] != "clear"


def test_one_noisy_clipped_waveform_is_told_from_a_steady_tone():
    waves, peaks = overdriven(lambda x: x)
    assert np.mean(hit_features(waves, 2e6)["saturated"] == (peaks > 1)) > 0.97
    tones = [np.sin(2 * np.pi * np.arange(2048) / period + 0.7) for period in (3, 4, 5.1, 6, 8, 13.3, 100, 900)]
    assert not hit_features(tones, 2e6)["saturated"].any()


def test_a_louder_kind_is_not_clipped():
    arrays = two_tones(200)
    scale = np.where(np.arange(200) % 2, 1, 0.1) / np.abs(arrays["waveforms"]).max(axis=1)
    assert not tincry.analyze(arrays | {"waveforms": arrays["waveforms"] * scale[:, None]}).hits["saturated"].any()
