import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from made_runs import BY_FREQUENCY, made_hits
from signals import two_tones
from sklearn import cluster, decomposition, mixture, pipeline, svm
from sklearn.base import BaseEstimator
from sklearn.metrics import adjusted_rand_score

import tincry
from tincry.simulate import SCENARIOS, Scenario, simulate, write_simulation


def crossings(signal, rate_hz):
    loud = signal[np.abs(signal) > np.abs(signal).max() / 5]
    return {"crossings_hz": np.count_nonzero(np.diff(loud > 0)) * rate_hz / len(loud)}


@pytest.fixture(scope="module")
def plate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plate")
    scenario = Scenario.checked(SCENARIOS["plate"].model_dump() | {"duration_s": SCENARIOS["plate"].duration_s / 4})
    return write_simulation(simulate(scenario), folder), folder / "sensors.csv"


@pytest.fixture(scope="module")
def tones():
    return tincry.extract_features(tincry.find_hits(two_tones()))


def agreement(clustering):
    return adjusted_rand_score(clustering.hits.table["kind"].loc[clustering.labels.index], clustering.labels)


@pytest.mark.parametrize("at_every_step", [False, True])
def test_the_steps_one_by_one_give_what_analyze_gives(plate, at_every_step):
    options = {"sensors": plate[1], "filter": "amplitude_db > 48", "seed": 3, "settings": {"indices.crack_slope": 9}}
    later = options if at_every_step else {}
    location = tincry.locate_events(tincry.find_hits(plate[0], **options), **later)
    clustering = tincry.find_clusters(tincry.extract_features(location.hits, **later), **later)
    steps, whole = (
        tincry.make_run(location, clustering, tincry.find_indices(clustering)),
        tincry.analyze(plate[0], **options),
    )
    pd.testing.assert_frame_equal(steps.hits, whole.hits)
    pd.testing.assert_frame_equal(location.events, whole.events[location.events.columns])
    assert steps.summary | {"provenance": 0} == whole.summary | {"provenance": 0}
    assert (steps.recipe, steps.details.keys()) == (whole.recipe, whole.details.keys())
    assert clustering.labels.to_dict() == whole.hits.set_index("hit_id")["cluster"].dropna().to_dict()


def test_where_is_the_filter_and_changes_nothing_before_it(plate):
    hits = tincry.find_hits(plate[0])
    before = hits.table.copy()
    loud = hits.where("amplitude_db > 50").where("channel < 5")
    given = tincry.find_hits(plate[0], filter="amplitude_db > 50 and channel < 5")
    pd.testing.assert_frame_equal(loud.all, given.all)
    pd.testing.assert_frame_equal(hits.table, before)
    assert loud.table.index.equals(before.query("amplitude_db > 50 and channel < 5").index)
    assert [hit_id for hit_id, _ in loud.waveforms.items()] == loud.table["hit_id"].tolist()
    assert (tincry.make_run(loud).hits["left_out"] == "removed by the filter").sum() == len(hits) - len(loud)


def test_hits_can_be_filtered_by_their_place(plate):
    location = tincry.locate_events(tincry.find_hits(plate[0]), sensors=plate[1])
    left = location.hits.where("x_m < 0.3")
    assert 0.3 < len(left) / len(location.hits) < 0.7
    assert left.table["event_id"].equals(location.hits.table["event_id"].loc[left.table.index])
    assert (tincry.extract_features(left).keys["x_m"] < 0.3).all()


def test_a_setting_that_was_used_cannot_be_changed_later(tones):
    with pytest.raises(tincry.InputError, match=r"\[detect\] have been used already. Give them to find_hits"):
        tincry.extract_features(tones.hits, threshold_db=40)
    with pytest.raises(tincry.InputError, match="Give them to extract_features"):
        tincry.find_clusters(tones, sets=["scalogram"])
    with pytest.raises(tincry.InputError, match="order of their steps"):
        tincry.make_run(tincry.find_clusters(tones), tones.hits)


def test_a_users_function_gets_each_waveform_and_its_rate():
    arrays = two_tones()
    features = tincry.extract_features(tincry.find_hits(arrays), sets=[crossings, "spectrum"])
    expected = [crossings(signal, arrays["rate_hz"])["crossings_hz"] for signal in features.hits.waveforms]
    assert features.table["crossings_hz"].tolist() == expected
    assert agreement(tincry.find_clusters(tincry.extract_features(features.hits, sets=[crossings]))) == 1
    with pytest.raises(tincry.InputError, match="<lambda> must give names with one number each"):
        tincry.extract_features(features.hits, sets=[lambda signal, rate_hz: signal.max()])


@pytest.mark.parametrize(
    ("estimator", "k"),
    [
        (cluster.KMeans(), 2),
        (cluster.KMeans(2), None),
        (cluster.AgglomerativeClustering(5), 2),
        (cluster.HDBSCAN(min_cluster_size=10, copy=True), None),
        (mixture.GaussianMixture(covariance_type="diag"), 2),
        (pipeline.make_pipeline(decomposition.PCA(3), cluster.Birch()), 2),
    ],
    ids=lambda each: type(each).__name__,
)
def test_any_clusterer_of_scikit_learn_serves_and_is_left_as_it_was(tones, estimator, k):
    before = repr(estimator)
    clustering = tincry.find_clusters(tones, method=estimator, clusters=k)
    assert (agreement(clustering), clustering.summary["k"], clustering.verdict) == (1, 2, "clear")
    assert repr(estimator) == before
    assert not hasattr(estimator, "n_features_in_")


def test_noise_gets_no_cluster_and_makes_no_gap():
    features = tincry.extract_features(tincry.find_hits(made_hits(600, k=1)), settings=BY_FREQUENCY)
    clustering = tincry.find_clusters(features, method=cluster.DBSCAN(eps=0.02, min_samples=10))
    noise = clustering.hits.table["left_out"] == "noise to the clusterer"
    assert clustering.summary["k"] > 1
    assert noise.sum() == 600 - len(clustering.labels) > 0
    assert clustering.verdict != "clear"
    with pytest.raises(tincry.InputError, match="DBSCAN finds its own number"):
        tincry.find_clusters(features, method=cluster.DBSCAN(), clusters=2)


class EarlyAndLate(BaseEstimator):
    def fit(self, X, y=None, keys=None):
        self.labels_ = self.predict(X, keys)
        return self

    def predict(self, X, keys=None):
        return (keys["time_s"].to_numpy() >= 100).astype(int)


def test_a_clusterer_that_asks_for_keys_gets_each_rows_time():
    labels = tincry.analyze(made_hits(), method=EarlyAndLate()).hits["cluster"]
    assert (labels[:100].nunique(), labels[100:].nunique(), labels.nunique()) == (1, 1, 2)


def test_a_users_own_model_predicts_but_is_not_saved(tmp_path):
    run = tincry.train(two_tones(), label="kind", method=svm.SVC(), sets=["spectrum", crossings])
    again = tincry.predict(run, two_tones()).hits
    assert (again["predicted"] == again["kind"]).all()
    with pytest.raises(tincry.InputError, match="your own crossings cannot be saved"):
        tincry.store.save_model(run.model, tmp_path / "model.tincry")
    saved = tincry.analyze(two_tones(), method=cluster.KMeans(2)).save(tmp_path / "run")
    assert "your own KMeans cannot be saved" in tincry.load_run(saved.folder).summary["warnings"][-1]
    assert sorted(each.name for each in tmp_path.glob("**/*.*") if each.suffix in (".html", ".tincry")) == [
        "report.html"
    ]


@pytest.mark.parametrize("kind", ["records", "filtered records", "stream"])
def test_a_run_has_its_waveforms_features_and_model_also_from_its_folder(tmp_path, kind, monkeypatch):
    monkeypatch.setattr("tincry.report.write_report", lambda *_: None)
    arrays = two_tones()
    np.savez(
        tmp_path / "test.npz",
        **({"signal": arrays["waveforms"].ravel(), "rate_hz": 2e6} if kind == "stream" else arrays),
    )
    settings = {"detect.bandpass_hz": [0, 3e5]} if kind == "filtered records" else {}
    run = tincry.analyze(tmp_path / "test.npz", settings=settings)
    stored = tincry.load_run(run.save(tmp_path / "run").folder)
    features = tincry.extract_features(tincry.find_hits(tmp_path / "test.npz", settings=settings))
    for each in (run, stored):
        np.testing.assert_array_equal(np.hstack(list(each.waveforms)), np.hstack(list(features.hits.waveforms)))
        pd.testing.assert_frame_equal(each.features, features.table)
    assert stored.model.about == run.model.about
    assert "<li>Verdict: " in stored._repr_html_()


def test_every_public_name_is_there_after_a_bare_import_which_is_quick():
    code = """
import sys, tincry
assert "pandas" not in sys.modules
[getattr(tincry, name) for name in tincry.__all__]
tincry.store.load_run, tincry.features.hit_features, tincry.cluster.coyote.coyote_minimise, tincry.cluster.KMeans
tincry.indices.b_value, tincry.dsp.emd, tincry.simulate.SCENARIOS, tincry.plot.cumulative
"""
    subprocess.run([sys.executable, "-c", code], check=True)
