import numpy as np
import pytest
import pywt
from scipy import stats
from signals import two_tones
from sklearn.metrics import adjusted_rand_score

import tincry
from tincry.dsp import emd
from tincry.features.automatic import resolved
from tincry.features.batch import Batch
from tincry.features.registry import FEATURE_SETS
from tincry.features.settings import FeatureSettings

SEGMENT = np.rint(np.random.default_rng(0).normal(0, 20, 10_000)) * 1e-5


def features(name, signal, **changes):
    settings = resolved(FeatureSettings(**changes), 150e3, 5e5, segments=True)
    return FEATURE_SETS[name].compute(Batch([signal], 5e5, np.zeros(1, int), settings)).iloc[0]


def test_the_wood_papers_53_features():
    bands, expected = pywt.wavedec(emd(SEGMENT, 4)[:4].sum(axis=0), "db4", level=8), []
    for band in bands:
        span, rms, mean = np.ptp(band), np.sqrt(np.mean(band**2)), np.abs(band).mean()
        entropy = stats.entropy(np.histogram(band, 64)[0], base=2)
        expected += [entropy, span / rms, span / mean, span / np.sqrt(np.abs(band)).mean() ** 2, rms / mean]
    expected += [np.abs(bands[i + 1]).mean() / np.abs(bands[i]).mean() for i in range(8)]
    found = features("dwt-shape", SEGMENT, denoise="emd", keep_imfs=4)
    np.testing.assert_allclose(found, expected, rtol=1e-6)
    assert (len(found), found.index[0], found.index[-1]) == (53, "a8_entropy", "d1_over_d2")


def test_statistics_equal_scipy():
    plain = [np.mean, np.std, stats.skew, lambda x: stats.kurtosis(x) + 3, np.median, stats.iqr, np.min, np.max]
    np.testing.assert_allclose(features("statistics", SEGMENT, dwt_levels=0), [each(SEGMENT) for each in plain])


def test_each_set_finds_a_sine_where_it_is():
    sine = np.sin(2 * np.pi * 105e3 * np.arange(10_000) / 5e5)
    assert features("wavelet-packet", sine).idxmax() == "packet_101562.5_109375_hz"
    assert features("wavelet-packet", sine).sum() == pytest.approx(1)
    # With under five samples a cycle the sampled crests waver, and a little energy leaks into the next IMF.
    assert features("hilbert-huang", sine)[["imf1_frequency_hz", "imf1_energy_share"]].tolist() == pytest.approx(
        [105e3, 1], rel=0.02
    )
    assert features("scalogram", sine).idxmax().startswith("scalogram_108")
    assert features("spectrum", sine)["band_107500_hz"] == pytest.approx(0.5e12, rel=0.15)


@pytest.mark.parametrize("name", FEATURE_SETS)
@pytest.mark.parametrize("signal", [np.zeros(300), np.ones(300), np.array([1.0, 2.0])])
def test_degenerate_signals_give_numbers(name, signal):
    assert np.isfinite(features(name, signal, denoise="emd").filter(regex="^(?!noise)")).all()


@pytest.mark.parametrize(
    ("name", "denoise"),
    [(name, "none") for name in FEATURE_SETS if name != "statistics"]
    + [("spectrum", "emd"), ("wavelet-packet", "eemd")],
)
def test_each_set_tells_two_tones_apart(name, denoise):
    changes = {
        "features.sets": [name],
        "features.denoise": denoise,
        "features.eemd_trials": 6,
        "features.dwt_levels": 4,
    }
    hits = tincry.analyze(two_tones(), clusters=2, settings=changes).hits
    assert adjusted_rand_score(hits["kind"], hits["cluster"]) == 1


def test_bands_that_move_with_the_rate_refuse_mixed_rates():
    with pytest.raises(tincry.InputError, match="1000, 2000 kHz"):
        tincry.analyze([two_tones(), two_tones(seed=1, rate_hz=1e6)], settings={"features.sets": ["dwt-shape"]})
