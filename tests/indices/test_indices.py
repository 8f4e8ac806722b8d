import numpy as np
import pytest
from cyclic import stepped_cycles
from hypothesis import given
from hypothesis import strategies as st

from tincry import indices


def amplitudes(b, count, seed=0):
    return 40 + np.random.default_rng(seed).exponential(20 / np.log(10) / b, count)


@pytest.mark.parametrize("b", [0.7, 1.0, 2.0])
@pytest.mark.parametrize("step", [0, 0.375, 1])
def test_the_b_value_of_simulated_amplitudes_behind_a_soft_threshold(b, step):
    values = amplitudes(b, 40_000)
    values = values[values > np.random.default_rng(1).uniform(40, 44, len(values))]
    found, error = indices.b_value(np.floor(values / step) * step if step else values)
    assert found == pytest.approx(b, rel=0.06)
    assert error < 0.02


def test_the_errors_are_the_spread_between_samples():
    samples = [amplitudes(1, 200, seed) for seed in range(300)]
    b, error = np.array([indices.b_value(each, 40) for each in samples]).T
    ib, ib_error = np.array([indices.improved_b_value(each) for each in samples]).T
    assert [b.mean(), ib.mean()] == pytest.approx([1, 1], abs=0.04)
    assert [b.std(), ib.std()] == pytest.approx([error.mean(), ib_error.mean()], rel=0.25)


def test_by_hand():
    # The mean is 45 and the deviation 5: four hits reach 40, and two reach 50.
    assert indices.improved_b_value([40, 40, 50, 50])[0] == pytest.approx(20 * np.log10(4 / 2) / 10)
    assert indices.b_value([40, 40, 41, 43], 40, 1)[0] == pytest.approx(8.6859 / 1.5, rel=1e-4)
    # 100 N over 2 mm is 0.1 J, and a quarter of that at half way.
    values = indices.sentry([1, 2, 3], [2.5e10, 7.5e10, 1], [0, 1, 2], [0, 50, 100], [0, 1e-3, 2e-3])
    np.testing.assert_allclose(values, [np.log(1e6), np.log(1e6), np.nan])


def test_a_level_between_two_steps_counts_as_the_upper():
    values = np.floor(amplitudes(2, 5000))
    assert indices.b_value(values, 45.1) == indices.b_value(values, 46)


@pytest.mark.parametrize("seed", range(3))
def test_small_early_cycles_count_and_hits_in_a_rest_do_not(seed):
    times = np.arange(0, 70, 0.05)
    loads = np.interp(times, [0, 10, 20, 40, 50, 60, 70], [0, 5, 0, 0, 20, 0, 120]) + np.random.default_rng(
        seed
    ).normal(0, 0.03, 1400)
    table = indices.load_cycles([5, 25, 30, 35, 43, 61], times, loads, onset_hits=1)
    np.testing.assert_allclose(table["felicity"], [np.nan, 6 / 5, 12 / 20], rtol=0.04)


def test_moving_windows_follow_a_falling_b_value():
    table = indices.moving_b_values(np.r_[amplitudes(2, 1000), amplitudes(0.8, 1000)], 500, 40)
    assert (table.index[0], table.index[-1]) == (499, 1999)
    np.testing.assert_allclose(table[["b_value", "ib_value"]].iloc[[0, -1]], [[2, 2], [0.8, 0.8]], rtol=0.15)


@given(st.lists(st.floats(0.1, 1e6), min_size=1, max_size=40))
def test_intensity_equals_its_definition(strengths):
    so_far = [np.array(strengths[: n + 1]) for n in range(len(strengths))]
    historic = [each[-min(-(-len(each) // 4), 5) :].mean() / each.mean() for each in so_far]
    np.testing.assert_allclose(indices.historic_index(strengths, 0.25, 5), historic, rtol=1e-6)
    severity = [np.sort(each)[-3:].mean() if len(each) >= 3 else np.nan for each in so_far]
    np.testing.assert_allclose(indices.severity(strengths, 3), severity)


@pytest.mark.parametrize("sign", [1, -1])
def test_cycles_by_hand(sign):
    # Up to 100 with a rippled hold and down, up to 200 and down, and up to 300.
    curve = [0, 10, 11, 12, 22, 42, 62, 92], sign * np.array([0, 100, 99.5, 100, 0, 200, 0, 300])
    hits = [3, 5, 9, 11.5, 15, 30, 31, 40, 41, 45, 50, 55, 70, 76, 90]
    table = indices.load_cycles(hits, *curve, onset_hits=2)
    np.testing.assert_allclose(table["felicity"], [np.nan, 90 / 100, 140 / 200])
    np.testing.assert_allclose(table["calm"], [1 / 4, 3 / 4, np.nan])


@pytest.mark.parametrize("background", [0, 0.5])
@pytest.mark.parametrize("ratio", [1, 0.8, 0.3])
def test_felicity_ratios_hold_against_a_background(ratio, background):
    found = [indices.load_cycles(*stepped_cycles(ratio, seed, background))["felicity"][1:] for seed in range(10)]
    assert np.mean(np.abs(np.array(found) - ratio) <= 0.05) >= 0.97


def test_a_background_alone_is_no_renewed_emission():
    found = [indices.load_cycles(*stepped_cycles(1, seed, rate=0))["felicity"].count() for seed in range(50)]
    assert sum(found) <= 2


@pytest.mark.parametrize(("fall_s", "cycles"), [(0.1, 1), (8, 2)])
def test_a_slip_is_no_cycle_but_a_partial_unloading_is(fall_s, cycles):
    curve = np.cumsum([0, 50, fall_s, 60]), [0, 500, 400, 1000]
    assert len(indices.load_cycles([], *curve)) == cycles


@pytest.mark.parametrize("step", [0, 1])
def test_only_a_power_law_is_one(step):
    def follows(values):
        return indices.follows_power_law(np.floor(values) if step else values)

    random = np.random.default_rng(0)
    assert (
        np.mean(
            [follows(amplitudes(b, count, seed)) for b in (0.7, 1, 2) for count in (100, 3000) for seed in range(20)]
        )
        > 0.95
    )
    assert not follows(random.normal(53, 3.5, 200))
    assert not follows(np.r_[amplitudes(2, 600), random.normal(75, 3, 200)])
    assert not follows(20 * np.log10(np.abs(random.normal(0, 300, (2000, 500))).max(axis=1)))
