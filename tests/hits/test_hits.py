import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter
from signals import burst

import tincry
from tincry.dsp import bandpass, design_bandpass
from tincry.hits.settings import DetectSettings
from tincry.hits.streams.detection import cut_hits
from tincry.simulate import SCENARIOS, score_detection, simulate

RATE = 1e6
STARTS = [3000, 20_000, 41_000]


def recordings(signal):
    return tincry.read(signal, rate_hz=RATE).recordings


def stream():
    signal = np.random.default_rng(0).normal(0, 1e-5, 60_000)
    for start in STARTS:
        signal[start : start + 1000] += burst(150e3, RATE, 1000, onset=0)
    return signal.astype(np.float32)


@settings(max_examples=10)
@given(chunk=st.integers(200, 70_000), band=st.sampled_from([(), (50e3, 300e3)]))
def test_hits_and_envelope_do_not_depend_on_the_chunk_size(chunk, band):
    chosen, source = DetectSettings(bandpass_hz=band), recordings(stream())
    cut, whole = cut_hits(source, chosen, chunk_samples=chunk), cut_hits(source, chosen)
    pd.testing.assert_frame_equal(cut.dataset.hits, whole.dataset.hits, check_exact=True)
    pd.testing.assert_frame_equal(cut.envelope, whole.envelope, check_exact=True)
    assert np.abs(cut.dataset.hits["record"] - STARTS).max() < 5


def test_a_waveform_runs_from_the_pretrigger_to_the_end_of_the_hdt():
    signal = np.zeros(10_000, np.float32)
    signal[[5000, 5040]] = 1e-3, -2e-3
    cut = cut_hits(recordings(signal), DetectSettings(threshold_db=40, pretrigger_s=10e-6, hdt_s=50e-6))
    assert cut.dataset.hits[["time_s", "duration_s"]].to_numpy().tolist() == [[5e-3, 40e-6]]
    assert np.array_equal(cut.dataset.waveforms[0], signal[4990:5091])


def test_filtered_waveforms_are_slices_of_the_filtered_stream():
    cut = cut_hits(recordings(stream()), DetectSettings(bandpass_hz=(50e3, 300e3)))
    filtered, _ = bandpass(stream(), design_bandpass(50e3, 300e3, RATE))
    start, length = cut.dataset.waveforms.index.loc[1, ["address", "n_samples"]].astype(int)
    assert np.allclose(cut.dataset.waveforms[1], filtered[start : start + length], atol=1e-8)


@pytest.mark.parametrize("change", [lambda x: x + 0.5, lambda x: np.r_[np.zeros(600_000, np.float32), x]])
def test_an_offset_or_leading_silence_changes_no_hit(change):
    signal = change(stream())
    found = cut_hits(recordings(signal)).dataset.hits["record"] - (len(signal) - 60_000)
    assert np.abs(found - STARTS).max() < 5


@pytest.mark.parametrize("colour", [0, 0.95])
def test_plain_noise_makes_no_hit(colour):
    noise = lfilter([1], [1, -colour], np.random.default_rng(1).normal(0, 1e-5, 5_000_000))
    assert cut_hits(recordings(noise)).dataset.hits.empty


def test_a_constant_signal_makes_no_hit():
    assert cut_hits(recordings(np.ones(5000))).dataset.hits.empty


def test_simulated_bursts_12_db_over_the_threshold_are_found():
    simulation = simulate(SCENARIOS["stream"], seed=1)
    hits = cut_hits(simulation.dataset.recordings).dataset.hits
    score, level = score_detection(hits, simulation.truth), hits["threshold_db"].max() + 12
    # Around the break some bursts arrive while an earlier one holds the channel, and get no hit of their own.
    assert score.found_share(level) >= 0.97
    apart = score.arrivals[score.arrivals.groupby("channel")["time_s"].diff() > 2e-3]
    assert apart["found"][apart["amplitude_db"] >= level].all()
    assert score.false_hits.empty
