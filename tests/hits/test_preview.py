"""The preview of a threshold and a band, against plain NumPy and against what a run finds."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import butter, sosfilt, sosfilt_zi
from streams import disturbed

import tincry
from tincry.core.data import Dataset
from tincry.hits.preview import stored
from tincry.hits.preview.extremes import Extremes
from tincry.hits.preview.passes import Detection, Outline, Track
from tincry.hits.preview.stream import StreamPreview, automatic_settings, signal_settings
from tincry.hits.settings import DetectSettings
from tincry.recipes.recipe import Recipe

RATE_HZ = 2e6
CHUNK = 100_003


def preview_of(recordings, **given):
    track, settings = Track(recordings, 1), DetectSettings(**given)
    return StreamPreview(
        Outline(track, signal_settings(settings), CHUNK),
        Detection(track, automatic_settings(settings), CHUNK),
        Detection(track, settings, CHUNK),
    )


def finished(preview):
    while preview.share_done < 1:
        preview.advance()
    return preview


def recording_of(signal, **more):
    return replace(tincry.read(signal, rate_hz=RATE_HZ).recordings[0], **more)


@pytest.fixture(scope="module")
def gapped():
    """Two stretches with hum, of which the first ends within a burst and the second is louder."""
    signal, starts = disturbed("hum")
    cut = starts[40] + 50
    later = recording_of(3 * signal[cut + 5000 : 700_001], start_s=1.0, first_sample=cut)
    return recording_of(signal[:cut], start_s=0.25), later


@pytest.mark.parametrize("length", [1, 6, 7, 8, 700, 1009])
def test_columns_hold_the_extremes_of_just_their_samples(length):
    samples, extremes = np.random.default_rng(length).normal(size=length).astype(np.float32), Extremes(length, 7)
    for start in range(0, length, 21):
        extremes.put(start, samples[start : start + 21])
    for start, stop in {(0, length), (0, 1), (length - 1, length), (length // 3, length // 2 + 1)}:
        for width in (7, 14, 49, 7000):
            own = np.split(np.arange(length), range(width, length, width))
            own = [each for each in own if each[-1] >= start and each[0] < stop]
            expected = [(each.mean(), samples[each].min(), samples[each].max()) for each in own]
            np.testing.assert_array_equal(np.transpose(extremes.between(start, stop, width)), expected)


@pytest.mark.parametrize("at", [0, CHUNK - 4, CHUNK - 3, 600_010])
def test_one_loud_sample_shows_at_every_zoom(at):
    signal = np.random.default_rng(0).normal(0, 1e-5, 600_011).astype(np.float32)
    signal[at] = -0.5
    preview = finished(preview_of([recording_of(signal)], floating=False))
    for reach in (600_000, 280_000, 100_000, 3000, 10):
        view = preview.view((at - reach) / RATE_HZ, (at + reach) / RATE_HZ)
        loudest = np.nanargmin(view.signal.low)
        assert view.signal.low[loudest] == pytest.approx(-0.5, abs=1e-5)
        assert abs(view.signal.at[loudest] * RATE_HZ - at) <= view.width / 2
    assert view.width == 1


def test_a_band_shows_the_filtered_samples():
    signal, sections = disturbed("plain")[0][:400_000], butter(4, [1e5, 3e5], "bandpass", fs=RATE_HZ, output="sos")
    expected = sosfilt(sections, signal, zi=sosfilt_zi(sections) * signal[0])[0]
    preview = finished(preview_of([recording_of(signal)], bandpass_hz=(1e5, 3e5), floating=False))
    close, whole = preview.view(0.15, 0.1502), preview.view(0, 0.2)
    np.testing.assert_allclose(close.signal.high[:400], expected[300_000:300_400], atol=1e-7)
    np.testing.assert_allclose(whole.signal.high[:-1], expected.reshape(-1, whole.width).max(axis=1), atol=1e-7)


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"threshold_db": 62.0, "hdt_s": 20e-6, "hlt_s": 0.0},
        {"bandpass_hz": (5e4, 4e5)},
        {"bandpass_hz": (5e4, 4e5), "floating": False},
    ],
    ids=str,
)
def test_the_hits_are_those_of_a_run(gapped, given):
    settings = {f"detect.{key}": value for key, value in given.items()}
    run = tincry.find_hits(Dataset(recordings=gapped), settings=settings, jobs=1)
    expected = np.c_[run.table["time_s"], run.table["time_s"] + run.table["duration_s"]]
    assert len(expected) > 60

    preview = preview_of(gapped, **given)
    early = preview.view(1.1, 1.13)
    assert not early.is_settled
    within = expected[(expected[:, 1] >= 1.1) & (expected[:, 0] <= 1.13)]
    assert len(within) > 4
    np.testing.assert_allclose(early.hits.flat[:-1], within.flat[:-1], atol=1e-9, rtol=0)
    if "threshold_db" not in given:
        own = run.table[run.table["time_s"].between(1.1, 1.13)]
        shown = np.interp(own["time_s"], *early.automatic.T)
        np.testing.assert_allclose(20 * np.log10(shown / 1e-6), own["threshold_db"], atol=0.3)

    whole = finished(preview).view(*preview.track.span_s)
    assert whole.is_settled
    np.testing.assert_allclose(whole.hits, expected, atol=1e-9, rtol=0)
    if "threshold_db" not in given:
        assert preview.automatic_db == pytest.approx(run.auto["detect.threshold_db"][0]["threshold_db"])


def test_a_gap_and_what_is_unread_stay_empty(gapped):
    preview = preview_of(gapped)
    for _ in range(3):
        preview.advance()
    signal = preview.view(0, 2).signal
    assert signal.at[np.isfinite(signal.high)].max() == pytest.approx(0.25 + CHUNK / RATE_HZ, abs=3e-3)
    signal = finished(preview).view(0, 2).signal
    assert not ((signal.at > 0.46) & (signal.at < 1)).any()
    assert np.isnan(signal.high).sum() == 2
    assert not len(preview.view(0.6, 0.7).signal.at)


def test_the_spectra_tell_hits_from_noise():
    spectra = finished(preview_of([recording_of(disturbed("plain")[0][:300_000])])).spectra(0, 0.15)
    assert spectra.frequency_hz[np.nanargmax(spectra.hits_db)] == pytest.approx(RATE_HZ / 13.3, rel=0.1)
    # 10 µV over 1 MHz is -10 dB in 1 kHz.
    assert np.median(spectra.noise_db[200:]) == pytest.approx(-10, abs=1)


@pytest.fixture(scope="module")
def stored_hits():
    """Of two recordings, of which one has no waveforms. Every other burst lies at 50 kHz, and the rest at 400."""
    since, peaks_db = np.arange(1000), np.linspace(40, 70, 30)
    shapes = np.exp(-(((since - 400) / 80) ** 2)) * np.cos(2 * np.pi * np.outer([0.025, 0.2] * 15, since - 400))
    given = {"waveforms": shapes * 1e-6 * 10 ** (peaks_db[:, None] / 20), "rate_hz": RATE_HZ, "time_s": np.arange(30.0)}
    dataset = tincry.read(given)
    bare = dataset.hits.head(5).assign(hit_id=np.arange(30, 35), source="bare", amplitude_db=60.0)
    return replace(dataset, hits=pd.concat([dataset.hits, bare], ignore_index=True))


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ({"detect.threshold_db": 55.0}, 35),
        ({"select.filter": "amplitude_db >= 55"}, 20),
        ({"detect.threshold_db": 55.0, "detect.stored_hits": True}, 15),
        ({"detect.threshold_db": 55.0, "detect.bandpass_hz": [2e5, 7e5]}, 8),
    ],
    ids=str,
)
def test_stored_hits_fare_as_in_a_run(stored_hits, settings, kept):
    run = tincry.find_hits(stored_hits, settings=settings, jobs=1)
    tables = [stored.outcome_of(stored_hits, own, run.recipe).hits.all for _, own in stored_hits.hits.groupby("source")]
    table, names = pd.concat(tables).sort_index(), ["amplitude_db", "selected", "left_out"]
    pd.testing.assert_frame_equal(table[names], run.all[names], check_index_type=False)
    assert table["selected"].sum() == kept


def test_many_waveforms_are_sampled_and_a_filter_on_the_load_waits(stored_hits, monkeypatch):
    monkeypatch.setattr(stored, "_MOST_WAVEFORMS", 10)
    recipe = Recipe().changed({"select.filter": "amplitude_db >= 55 and (load_n > 3)"})
    outcome = stored.outcome_of(stored_hits, stored_hits.hits.head(30), recipe)
    assert outcome.filter_waits
    assert outcome.hits.all["selected"].tolist() == [False] * 5 + [True] * 5


@pytest.mark.parametrize(
    "own", ["", "counts > 3 or channel == 1", "amplitude_db >= 9 and (counts > 3) or (channel == 1)"]
)
def test_the_least_amplitude_leaves_the_users_filter_alone(own):
    twice = stored.with_amplitude_floor(stored.with_amplitude_floor(own, 40), -3.5)
    assert stored.amplitude_floor(twice) == (-3.5, own)
    assert stored.with_amplitude_floor(twice, None) == own
