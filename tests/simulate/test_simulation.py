"""What users of simulated data rely on."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.signal.windows import tukey
from scipy.stats import chi2_contingency, kruskal
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB

from tincry.core.errors import InputError
from tincry.core.jobs import Jobs
from tincry.simulate import SCENARIOS, Scenario, score_detection, simulate
from tincry.simulate.stores import BLOCK_SAMPLES


def changed(name, **values):
    return Scenario.checked(SCENARIOS[name].model_dump() | values)


def log_band_shares(signals, edges):
    power = np.abs(np.fft.rfft(signals * tukey(signals.shape[1], 0.1))) ** 2
    bands = np.add.reduceat(power, edges, axis=1)[:, :-1]
    return np.log10(bands / bands.sum(axis=1, keepdims=True))


@pytest.fixture(scope="module")
def demo():
    simulation = simulate("demo")
    hits = simulation.dataset.hits.merge(simulation.truth, on=["event_id", "channel"], suffixes=("", "_true"))
    return simulation, hits, np.stack(simulation.dataset.waveforms.read())


def test_records_first_reach_the_threshold_at_the_trigger(demo):
    simulation, hits, records = demo
    threshold_v = 1e-6 * 10 ** (hits["threshold_db"][0] / 20)
    first = (np.abs(records) >= threshold_v).argmax(axis=1)
    assert 600 <= len(hits) <= 900
    assert (first == simulation.scenario.acquisition.pretrigger_samples).all()
    assert (hits["time_s"] >= hits["time_s_true"]).all()
    assert set(hits.groupby("event_id").size()) == {1, 2}
    peaks_db = 20 * np.log10(np.abs(records).max(axis=1) / 1e-6)
    assert np.abs(peaks_db - hits["amplitude_db"])[hits["amplitude_db"] < 93].max() < 1


def test_the_spectrum_tells_three_mechanisms(demo):
    _, hits, records = demo
    starts = 182 - np.rint((hits["time_s"] - hits["time_s_true"]) * 2e6).astype(int)
    windows = np.stack([record[start : start + 200] for record, start in zip(records, starts, strict=True)])
    shares = log_band_shares(windows, [2, 5, 8, 12, 18, 27, 40, 60])
    labels = {k: KMeans(k, n_init=5, random_state=0).fit_predict(shares) for k in range(2, 6)}
    assert max(labels, key=lambda k: silhouette_score(shares, labels[k])) == 3
    assert adjusted_rand_score(hits["true_mechanism"], labels[3]) > 0.9


def test_amplitude_and_channel_do_not_tell_the_mechanism(demo):
    _, hits, _ = demo
    labels = hits["true_mechanism"]
    accuracy = cross_val_score(GaussianNB(), hits[["amplitude_db", "channel"]], labels).mean()
    assert accuracy < labels.value_counts(normalize=True).max() + 0.05
    assert chi2_contingency(pd.crosstab(labels, hits["channel"])).pvalue > 0.01
    assert kruskal(*(group for _, group in hits.groupby(labels)["amplitude_db"])).pvalue > 0.01


def test_amplitudes_have_the_b_value(demo):
    simulation = demo[0]
    peaks = simulation.truth.groupby("event_id")["amplitude_db"].max()
    b_value = 20 * np.log10(np.e) / (peaks.mean() - simulation.scenario.amplitudes.min_db)
    assert b_value == pytest.approx(1, abs=3 / np.sqrt(len(peaks)))


def test_stages_have_their_times_and_rates_and_the_specimen_breaks(demo):
    simulation = demo[0]
    events = simulation.truth.drop_duplicates("event_id")
    for start, end, label in simulation.stages.itertuples(index=False):
        times = events.loc[events["stage"] == label, "time_s"]
        expected = simulation.scenario.stages[label].events_per_s * (end - start)
        assert times.between(start, end + 1e-4).all()
        assert abs(len(times) - expected) < 4 * np.sqrt(expected)
    load = simulation.dataset.parametrics["load_n"]
    assert load.idxmax() > 0.97 * len(load) and load.iloc[-1] == 0


def test_a_record_is_the_same_alone_and_in_another_process(demo):
    simulation, _, records = demo
    sent = pickle.loads(pickle.dumps(simulation.dataset.waveforms.select([400, 3, 401])))
    np.testing.assert_array_equal(sent.read(), records[[400, 3, 401]])


def test_the_seed_decides_and_the_workers_do_not():
    scenario = changed("plate", duration_s=4)
    one, two, other = (simulate(scenario, seed=seed).tabulate(Jobs(n)) for seed, n in [(1, 1), (1, 2), (2, 2)])
    pd.testing.assert_frame_equal(one, two)
    assert set(one["time_s"]).isdisjoint(other["time_s"])


@pytest.mark.parametrize(("name", "duration_s"), [("stream", 0.3), ("wood", 1.2)])
def test_a_stream_is_the_same_however_it_is_read(name, duration_s):
    first, second = (simulate(changed(name, duration_s=duration_s)).dataset.recordings[0] for _ in range(2))
    edges = [0, 1, 70_001, BLOCK_SAMPLES - 1, BLOCK_SAMPLES + 5, 2 * BLOCK_SAMPLES, first.n_samples]
    backwards = [second.read(1, start, stop) for start, stop in zip(edges[-2::-1], edges[:0:-1], strict=True)]
    np.testing.assert_array_equal(first.read(1), np.concatenate(backwards[::-1]))
    assert first.read(1, 0, 9).dtype == np.float32


def test_bursts_run_on_across_blocks(monkeypatch):
    stage = {"events_per_s": 1500, "mix": {"delamination": 1}, "load_n": [1]}
    quiet = {"duration_s": 0.02, "acquisition": {"noise_v": 0}, "stage_ends": [1], "stages": {"only": stage}}
    whole = simulate(changed("stream", **quiet)).dataset.recordings[0].read(2)
    monkeypatch.setattr("tincry.simulate.stores.BLOCK_SAMPLES", 3000)
    assert whole.any()
    np.testing.assert_array_equal(whole, simulate(changed("stream", **quiet)).dataset.recordings[0].read(2))


def test_a_stream_holds_its_truth_quantised_and_clipped():
    acquisition = {"noise_v": 0, "full_scale_v": 2**-11, "bits": 12}
    simulation = simulate(changed("stream", duration_s=0.6, acquisition=acquisition))
    signal = simulation.dataset.recordings[0].read(2)
    arrivals = simulation.truth.query("channel == 2")
    assert not signal[: int(arrivals["time_s"].iloc[0] * 2e6)].any()
    assert signal.min() == -(2**-11) and not (signal * 2**22 % 1).any()
    peaks = np.array([np.abs(signal[start : start + 300]).max() for start in (arrivals["time_s"] * 2e6).astype(int)])
    expected = np.minimum(1e-6 * 10 ** (arrivals["amplitude_db"] / 20), 2**-11)
    assert np.mean(np.abs(peaks / expected - 1) < 0.01) > 0.9


def test_wood_stages_differ_in_the_spectral_shape_of_most_segments():
    def segments(seed):
        scenario = changed("wood", duration_s=4, stage_ends=[0.25, 0.5, 0.75, 1])
        signal = simulate(scenario, seed=seed).dataset.recordings[0].read(1)
        return log_band_shares(signal.reshape(200, -1), np.arange(400, 4001, 400))

    stages = np.arange(200) // 50
    assert LinearDiscriminantAnalysis().fit(segments(0), stages).score(segments(1), stages) > 0.9


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"plate": {"thicknes_m": 1}}, "thickness_m"),
        ({"plate": {"length_m": 0.1}}, "off the plate"),
        ({"stage_ends": [0.5, 1]}, "5 rising shares"),
        ({"mechanisms": {}}, "unknown mechanism"),
        ({"burst_s": 40e-6}, "too short"),
        ({"acquisition": {"rate_hz": 1e9}}, "samples"),
        ({"acquisition": {"record_samples": 64}}, "pretrigger_samples"),
        ({"name": "../demo"}, "name"),
    ],
)
def test_bad_settings_name_their_cause(values, cause):
    with pytest.raises(InputError, match=cause):
        Scenario.checked(values)


def test_an_unknown_scenario_suggests_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'wood'"):
        simulate("wod")


def test_a_score_worked_by_hand():
    truth = pd.DataFrame(
        {"channel": [1, 1, 1, 2, 1], "time_s": [1, 1.0002, 2, 2, 3], "amplitude_db": [60, 50, 31, 62, 55]}
    )
    hits = pd.DataFrame({"channel": [1, 2, 2, 2], "time_s": [1.00001, 2.00002, 2.0004, 3], "duration_s": 3e-4})
    score = score_detection(hits, truth)
    assert score.false_hits["time_s"].tolist() == [2.0004, 3]
    assert (score.found_share(), score.found_share(50), score.found_share(50, count_merged=True)) == (
        0.4,
        0.5,
        0.75,
    )
    assert score.by_amplitude(10)["found_share"].to_dict() == {30: 0, 50: 0, 60: 1}
    assert score_detection(hits[:0], truth).found_share() == 0


def test_on_the_coupon_each_mechanism_keeps_to_its_places_and_the_hum_is_there():
    simulation = simulate(Scenario.checked(SCENARIOS["coupon"].model_dump() | {"duration_s": 30}))
    places = simulation.truth.groupby("mechanism")["x_m"]
    assert places.get_group("fibre break").between(0.24, 0.252).all()
    assert not places.get_group("grip noise").between(0.016, 0.384).any()
    assert np.ptp(places.get_group("matrix cracking")) > 0.2
    quiet = np.array(simulation.dataset.waveforms.read())[:, :128]
    # Noise of 2 µV and a tone of 6 µV.
    assert np.median(quiet.std(axis=1)) == pytest.approx(np.sqrt(2**2 + 6**2 / 2) * 1e-6, rel=0.1)
