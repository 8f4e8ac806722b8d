import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from signals import burst
from vallenae import features as vallen

from tincry.features import hit_features
from tincry.hits.settings import HitFeatureSettings

RATE = 4e6


def naive_features(signal, threshold):
    magnitude = np.abs(signal)
    first, last = np.flatnonzero(magnitude >= threshold)[[0, -1]]
    power = np.abs(np.fft.rfft(signal)) ** 2
    share, hz = power / power.sum(), np.fft.rfftfreq(len(signal), 1 / RATE)
    centroid = share @ hz
    variance = share @ (hz - centroid) ** 2
    rms = vallen.rms(signal)
    return {
        "amplitude_db": vallen.amplitude_to_db(vallen.peak_amplitude(signal)),
        "rise_time_s": vallen.rise_time(signal, threshold, RATE),
        "duration_s": vallen.duration(signal, threshold, RATE),
        "counts": vallen.counts(signal, threshold),
        "counts_to_peak": vallen.counts(signal[: magnitude.argmax() + 1], threshold),
        "energy_aj": vallen.energy(signal[first : last + 1], RATE),
        "signal_strength_vs": vallen.signal_strength(signal[first : last + 1], RATE) * 1e-9,
        "rms_v": rms,
        "crest_factor": magnitude.max() / rms,
        "impulse_factor": magnitude.max() / magnitude.mean(),
        "shape_factor": rms / magnitude.mean(),
        "clearance_factor": magnitude.max() / np.sqrt(magnitude).mean() ** 2,
        "skewness": stats.skew(signal),
        "kurtosis": stats.kurtosis(signal, fisher=False),
        "zero_crossing_rate_hz": np.count_nonzero(np.diff(signal >= 0)) * RATE / len(signal),
        "peak_frequency_hz": hz[power.argmax()],
        "centroid_frequency_hz": centroid,
        "weighted_peak_frequency_hz": np.sqrt(hz[power.argmax()] * centroid),
        "spectral_variance_hz2": variance,
        "spectral_skewness": share @ (hz - centroid) ** 3 / variance**1.5,
        "spectral_kurtosis": share @ (hz - centroid) ** 4 / variance**2,
        "spectral_rolloff_hz": hz[np.searchsorted(share.cumsum(), 0.95)],
        "spectral_entropy": stats.entropy(share) / np.log(len(share)),
        "spectral_flatness": stats.gmean(power) / power.mean(),
        "partial_power_150_300_khz": share[int(150e3 / hz[1]) : int(300e3 / hz[1])].sum(),
    }


@given(seed=st.integers(0, 1000), hz=st.floats(30e3, 900e3), length=st.sampled_from([500, 2048, 10_000]))
def test_features_equal_vallenae_and_plain_numpy(seed, hz, length):
    noise = np.random.default_rng(seed).normal(1e-6, 1e-5, length)
    signal = (burst(hz, RATE, length) + noise).astype(np.float32)
    found = hit_features([signal], RATE, threshold_db=40).iloc[0]
    for name, value in naive_features(signal.astype(np.float64), 1e-4).items():
        assert found[name] == pytest.approx(value, rel=2e-4, abs=1e-4 if "skew" in name else 0), name


def test_a_case_worked_by_hand():
    signal = 1e-3 * np.array([0, 0, 2, -2, 4, -10, 3, -1, 2, 0, 0.5, 0])
    found = hit_features([signal], 1e6, threshold_db=63).iloc[0]  # 1.41 mV
    expected = {
        "amplitude_db": 80,
        "rise_time_s": 3e-6,
        "duration_s": 6e-6,
        "decay_time_s": 3e-6,
        "counts": 4,
        "counts_to_peak": 2,
        "average_frequency_hz": 4 / 6e-6,
        "initiation_frequency_hz": 2 / 3e-6,
        "reverberation_frequency_hz": 2 / 3e-6,
        "ra_value_s_per_v": 3e-6 / 10e-3,
        "rise_angle_rad": np.arctan(10 / 3),
        "energy_aj": 138e-6 * 1e-6 / 1e4 * 1e18,
    }
    assert found[list(expected)].tolist() == pytest.approx(list(expected.values()), rel=1e-6)


def test_the_peak_is_final_after_the_pdt():
    signal = np.zeros(100)
    signal[[10, 13, 40]] = 1e-3, 2e-3, 1e-2
    rises = [hit_features([signal], 1e6, threshold_db=40, pdt_s=pdt)["rise_time_s"][0] for pdt in (5e-6, 50e-6)]
    assert rises == pytest.approx([3e-6, 30e-6])


def test_weighting_by_magnitude():
    time = np.arange(1000) / 1e6
    signal = 3 * np.sin(2 * np.pi * 100e3 * time) + np.sin(2 * np.pi * 200e3 * time)
    weighted = [
        hit_features([signal], 1e6, settings=HitFeatureSettings(weight=each)) for each in ("power", "magnitude")
    ]
    assert [each["centroid_frequency_hz"][0] for each in weighted] == pytest.approx([110e3, 125e3], rel=1e-4)


def test_a_row_does_not_depend_on_its_batch():
    signals = [burst(1e5, length=length) for length in (701, 1024, 720, 5003)]
    rates = np.array([1e6, 2e6, 1e6, 2e6])
    alone = pd.concat([hit_features([each], rate) for each, rate in zip(signals, rates, strict=True)])
    pd.testing.assert_frame_equal(hit_features(signals, rates), alone.reset_index(drop=True), check_exact=True)


def test_flags():
    counts = np.rint(burst(50e3, peak=3000, length=2000))
    slow_and_weak = np.rint(burst(10e3, peak=8, length=2000))
    signals = [counts, counts.clip(-1500, 1500), slow_and_weak, counts[:300]]
    found = hit_features(signals, 2e6)
    assert found["saturated"].tolist() == [False, True, False, False]
    assert found["truncated"].tolist() == [False, False, False, True]
    assert hit_features([counts], 2e6, full_scale_v=3000)["saturated"][0]
    assert hit_features([counts], 2e6, pretrigger=200, duration_s=1e-3)["truncated"][0]


@pytest.mark.parametrize("signal", [np.zeros(64), np.ones(64), np.ones(1), np.array([1.0, -1])])
def test_degenerate_records_give_no_infinity(signal):
    assert not np.isinf(hit_features([signal], 1e6).astype(float)).any(axis=None)
