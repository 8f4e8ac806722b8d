from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tincry.dsp import DetectorState, Timing, bandpass, design_bandpass, detect, noise_threshold, open_hit


def naive_detect(signal, threshold, timing):
    hits, first, last, armed_at = [], None, None, 0
    for i, value in enumerate(signal):
        if first is not None and (i - last > timing.hdt or i - first > timing.max_duration):
            hits.append([first, last, int(i - last <= timing.hdt)])
            first, armed_at = None, i + timing.hlt
        if abs(value) >= threshold and i >= armed_at:
            first, last = i if first is None else first, i
    return hits + ([] if first is None else [[first, last, 1]])


@given(
    seed=st.integers(0, 10**6),
    threshold=st.sampled_from([0.5, 2.0, 2.75, 3.25]),
    timing=st.builds(Timing, st.integers(1, 400), st.integers(0, 400), st.integers(1, 900)),
    cuts=st.lists(st.integers(0, 5000), max_size=30),
)
def test_any_division_into_chunks_gives_the_hits_of_a_sample_by_sample_detector(seed, threshold, timing, cuts):
    signal = np.random.default_rng(seed).normal(size=5000).astype(np.float32)
    state, found = DetectorState(), []
    for start, stop in pairwise([0, *sorted(cuts), len(signal)]):
        hits, state = detect(signal[start:stop], threshold, timing, state)
        found += hits.tolist()
    assert found + open_hit(state).tolist() == naive_detect(signal, threshold, timing)


def test_the_noise_estimate_ignores_bursts_and_an_offset():
    signal = np.random.default_rng(0).normal(3, 0.01, 200_000)
    signal[50_000:70_000] += np.sin(np.arange(20_000))
    baseline, threshold = noise_threshold(signal, 7.5)
    assert baseline == pytest.approx(3, abs=1e-3)
    assert threshold == pytest.approx(0.075, rel=0.03)


def test_noise_under_one_count_does_not_put_the_threshold_under_one_count():
    counts = np.rint(np.random.default_rng(0).normal(0, 0.15, 200_000))
    assert counts.any()
    assert noise_threshold(counts, 7.5)[1] > 1


def test_the_filter_passes_its_band_and_is_the_same_in_blocks():
    time = np.arange(20_000) / 1e6
    inside = np.sin(2 * np.pi * 150e3 * time)
    signal = 5 + inside + np.sin(2 * np.pi * 2e3 * time)
    sections = design_bandpass(50e3, 300e3, 1e6)
    whole, _ = bandpass(signal, sections)
    head, state = bandpass(signal[:777], sections)
    assert np.array_equal(np.r_[head, bandpass(signal[777:], sections, state)[0]], whole)
    assert whole[1000:].std() == pytest.approx(inside.std(), rel=0.01)
