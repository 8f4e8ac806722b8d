"""The detector without settings, among the disturbances of a laboratory and on short records."""

import numpy as np
import pandas as pd
import pytest
from drawn import drawn
from scipy.signal import butter, sosfilt
from signals import burst
from streams import BURSTS, KINDS, disturbed, found_share

import tincry
from tincry.dsp.baseline import without_baseline
from tincry.hits.settings import DetectSettings, SegmentSettings
from tincry.hits.streams.detection import cut_hits
from tincry.hits.streams.segments import cut_segments
from tincry.report import findings


def cut(signal, rate_hz=2e6, chunk=2**21, **settings):
    return cut_hits(tincry.read(signal, rate_hz=rate_hz).recordings, DetectSettings(**settings), chunk_samples=chunk)


def firsts(signal, rate_hz=2e6, **settings):
    return cut(signal, rate_hz, **settings).dataset.hits.reindex(columns=["record"])["record"].to_numpy()


@pytest.mark.parametrize("rate_hz", [20e3, 500e3, 2e6])
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "rumble"])
def test_each_burst_gets_one_hit(kind, rate_hz):
    signal, starts = disturbed(kind, rate_hz, seed=1)
    found = firsts(signal, rate_hz)
    assert found_share(found, starts, within=10) >= 0.98
    assert len(found) <= 1.02 * BURSTS


@pytest.mark.parametrize("rate_hz", [20e3, 2e6])
@pytest.mark.parametrize("kind", ["plain", "hum", "rumble", "loud start", "swelling", "drift"])
def test_disturbances_alone_give_no_hit(kind, rate_hz):
    assert len(firsts(disturbed(kind, rate_hz, bursts=0)[0], rate_hz)) == 0


@pytest.mark.parametrize("rate_hz", [20e3, 2e6])
def test_noise_in_a_sensors_band_gives_no_hit(rate_hz):
    noise = sosfilt(butter(4, [0.02, 0.08], "band", output="sos"), np.random.default_rng(0).normal(size=4_000_000))
    assert len(firsts(noise, rate_hz)) == 0


def naive_baseline(signal, size):
    def fitted(values, weights):
        lines = []
        for knot in range(len(values)):
            near = np.arange(max(knot - 3, 0), min(knot + 4, len(values)))
            own = np.minimum(weights[near], weights[near].max() / 100) * (4 - np.abs(near - knot))
            rows = np.r_[np.c_[own * 0 + 1, near - knot] * np.sqrt(own)[:, None], [[0, np.sqrt(0.005 * own.sum())]]]
            lines.append(np.linalg.lstsq(rows, np.r_[values[near] * np.sqrt(own), 0])[0][0])
        return np.array(lines)

    blocks, ramp = signal.reshape(-1, size), (np.arange(size) + 0.5) / size
    variances = np.array([np.var(each - np.polyval(np.polyfit(ramp, each, 1), ramp)) for each in blocks])
    values = np.r_[0, (blocks[:-1] @ ramp + blocks[1:] @ (1 - ramp)) / size, 0]
    weights = np.r_[0, 1 / (variances[:-1] + variances[1:]), 0]
    knots = fitted(values, weights)
    knots += fitted(values - knots, weights)
    return np.interp(np.arange(len(signal)) + 0.5, np.arange(len(knots)) * size, knots)


def test_the_baseline_is_its_plain_twin():
    signal = disturbed("hum", 500e3)[0][: 128 * 200]
    found = without_baseline(signal, 128, 0, len(signal))
    np.testing.assert_allclose(found, signal - naive_baseline(signal.astype(float), 128), atol=2e-8)


@pytest.mark.parametrize("peak", [1e-3, 1.0])
def test_a_waveform_loses_the_hum_and_keeps_its_burst(peak):
    clean = np.random.default_rng(0).normal(0, 1e-5, 200_000)
    clean[100_077:104_077] += burst(150e3, 2e6, 4000, onset=0, peak=peak)
    dataset = cut(clean + 0.01 + 5e-4 * np.sin(np.arange(200_000) * 2 * np.pi * 50 / 2e6)).dataset
    start, signal = int(dataset.waveforms.index["address"].iloc[0]), dataset.waveforms[0]
    assert dataset.hits["record"].tolist() == [pytest.approx(100_078, abs=2)]
    assert np.abs(signal - clean[start : start + len(signal)]).max() < 2e-3 * peak + 3e-6


@pytest.mark.parametrize("band", [(), (50e3, 400e3)])
def test_neither_chunks_nor_the_future_change_a_hit(band):
    signal = disturbed("tripling")[0][500_000:1_000_000] + disturbed("hum", bursts=0)[0][:500_000]
    whole, parts = (cut(signal, chunk=size, bandpass_hz=band) for size in (2**21, 33_333))
    pd.testing.assert_frame_equal(parts.dataset.hits, whole.dataset.hits, check_exact=True)
    pd.testing.assert_frame_equal(parts.envelope, whole.envelope, check_exact=True)
    signal[402_500:] = np.random.default_rng(0).normal(0, 1, 97_500)
    early = [each.dataset.hits.query("record < 400_500") for each in (whole, cut(signal, bandpass_hz=band))]
    pd.testing.assert_frame_equal(*early, check_exact=True)


def test_each_hit_keeps_its_threshold_and_the_report_draws_it():
    run = tincry.analyze(disturbed("tripling")[0], rate_hz=2e6, clusters=1)
    expected = 20 * np.log10(75 * np.where(run.hits["time_s"] < 0.403, 1, 3))
    assert np.mean(np.abs(run.hits["threshold_db"] - expected) < 0.5) > 0.98
    [panel] = drawn("activity", run)["activity"]["Signal (mV)"]
    assert panel.lines[0].get_ydata()[[100, -100]] == pytest.approx([0.075, 0.225], rel=0.06)
    assert "follows its noise, from 37 to 47 dB" in " ".join(findings(run))


def test_a_given_threshold_stays_fixed_and_hum_does_not_cross_it():
    assert set(cut(disturbed("tripling")[0], threshold_db=50).dataset.hits["threshold_db"].round(9)) == {50}
    assert len(firsts(disturbed("hum")[0], threshold_db=40)) == BURSTS


def test_a_long_clipped_fracture_does_not_lift_its_own_threshold():
    signal = np.random.default_rng(0).normal(0, 1e-5, 400_000)
    signal[200_000:240_000] = 0.1 * np.sign(np.sin(np.arange(40_000) * 0.4 + 0.1))
    assert cut(signal).dataset.hits["duration_s"].tolist() == [pytest.approx(0.02, rel=0.01)]


def test_a_dropout_costs_no_burst():
    signal, starts = disturbed("plain")
    signal[1_003_000:1_207_000] = 0
    assert firsts(signal) == pytest.approx(starts[signal[starts + 1] != 0], abs=3)


def test_segments_count_their_events_under_hum():
    recordings = tincry.read(disturbed("hum")[0], rate_hz=2e6).recordings
    counts = cut_segments(recordings, SegmentSettings(length_s=0.02, count_window_s=0.0033)).dataset.hits["event_count"]
    assert counts.sum() == pytest.approx(BURSTS + BURSTS / 8, abs=BURSTS / 8)


@pytest.mark.parametrize("length", [400, 2500, 20_000, 100_000])
@pytest.mark.parametrize("lead_share", [0.004, 0.1, 0.5])
def test_a_capture_that_its_burst_fills_is_one_hit(length, lead_share):
    onset = max(int(length * lead_share), 50)
    noise = np.random.default_rng(0).normal(0.3, 1e-5, length)
    signal = noise + burst(150e3, 5e6, length, onset=onset, peak=0.02, decay_s=length / 4 / 5e6)
    assert firsts(signal, 5e6) == pytest.approx([onset], abs=2)
    assert len(firsts(noise, 5e6)) == 0


@pytest.mark.parametrize(
    "name",
    [
        "lead-angle", "source-depth", "plate-location", "rock-onsets", "pla-tensile", "pla-series", "mistras",
        "digital-wave", "aewin-waveforms", "vallen/sample.pridb",
    ],
)  # fmt: skip
def test_real_waveforms_saved_as_captures_give_a_hit_each(real_data, name):
    waveforms = tincry.read(real_data / name).waveforms
    some = waveforms.select(np.random.default_rng(1).permutation(waveforms.index.index)[:20])
    assert [len(firsts(*each)) for each in zip(some.read(), some.index["rate_hz"], strict=True)] == [1] * len(some)


@pytest.mark.parametrize("phase", range(6))
def test_hum_in_a_capture_neither_makes_a_hit_nor_lengthens_one(phase):
    noise = np.random.default_rng(phase).normal(0, 1e-5, 4096) + 5e-4 * np.sin(np.arange(4096) * np.pi * 1e-4 + phase)
    hits = cut(noise + burst(150e3, 1e6, 4096, onset=400, peak=2e-3, decay_s=1e-4), 1e6).dataset.hits
    assert len(firsts(noise, 1e6)) == 0
    assert hits["record"].tolist() == [pytest.approx(401, abs=2)]
    assert hits["duration_s"].tolist() == [pytest.approx(340e-6, abs=60e-6)]
