"""However the steps are combined, they give a right result or say plainly why not."""

import tomllib

import numpy as np
import pandas as pd
import pytest
from made_runs import BY_FREQUENCY, made_hits
from signals import two_tones
from sklearn import cluster, decomposition, linear_model, svm

import tincry
from tincry import InputError, extract_features, find_clusters, find_hits, find_indices, locate_events, make_run
from tincry.simulate import simulate, write_simulation


def ringing(signal, rate_hz):
    return {"ringing_s": (abs(signal) > abs(signal).max() / 2).sum() / rate_hz}


@pytest.fixture(autouse=True)
def _no_report(monkeypatch):
    monkeypatch.setattr("tincry.report.write_report", lambda *_: None)


@pytest.fixture(scope="module")
def hits():
    return find_hits(made_hits(), settings=BY_FREQUENCY)


@pytest.fixture(scope="module")
def features(hits):
    return extract_features(hits)


@pytest.fixture(scope="module")
def three(features):
    return find_clusters(features, clusters=3, method="kmeans")


@pytest.fixture(scope="module")
def two(features):
    return find_clusters(features, clusters=2, method="kmeans")


@pytest.fixture(scope="module")
def coupon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("coupon")
    return find_hits(write_simulation(simulate("demo"), folder), sensors=folder / "sensors.csv")


@pytest.fixture(scope="module")
def location(coupon):
    return locate_events(coupon, speed_m_per_s=6000)


@pytest.fixture(scope="module")
def tones_file(tmp_path_factory):
    np.savez(path := tmp_path_factory.mktemp("tones") / "tones.npz", **two_tones())
    return path


def test_the_last_result_brings_those_that_led_to_it(location):
    features = extract_features(location.hits)
    clustering = find_clusters(features, clusters=2, method="kmeans")
    indices = find_indices(clustering)
    alone, listed = make_run(indices), make_run(location, features, clustering, indices)
    assert alone.summary["location"]["speeds_m_per_s"] == [6000]
    assert (alone.summary["clustering"], len(alone.model.classes)) == (clustering.summary, 2)
    assert alone.summary | {"provenance": 0} == listed.summary | {"provenance": 0}
    assert (repr(indices), alone.details.keys()) == ("<Indices: of demo and 2 clusters>", listed.details.keys())


def test_results_of_different_tries_make_no_run(hits, three, two, coupon, location):
    dataset = tincry.read(made_hits())
    for results in (
        (three, find_indices(two)),
        (hits.where("amplitude_db > 45"), three),
        (hits.with_columns(mine=1), three),
        (location, locate_events(coupon, speed_m_per_s=4000)),
        (find_hits(dataset, filter="time_s > 9"), find_hits(dataset)),
    ):
        with pytest.raises(InputError, match="different tries"):
            make_run(*results)


def test_a_result_that_a_later_step_outdated_makes_no_run(hits, three, location):
    indices, loud = find_indices(hits), three.hits.where("amplitude_db > 45")
    again = locate_events(location.hits, speed_m_per_s=4000)
    for results in (
        (three, loud),
        (find_indices(loud),),
        (indices, indices.hits.where("time_s > 9")),
        (location, again),
    ):
        with pytest.raises(InputError, match="Filter and locate first"):
            make_run(*results)
    assert make_run(again).summary["location"]["speeds_m_per_s"] == [4000]


def test_a_second_clustering_owes_nothing_to_the_first(hits, features, two):
    own = find_clusters(extract_features(two.hits), method=cluster.KMeans(4))
    assert own.labels.equals(find_clusters(features, method=cluster.KMeans(4)).labels)
    assert own.summary["k"] == tincry.analyze(two.hits, method=cluster.KMeans(4)).hits["cluster"].nunique() == 4
    assert find_clusters(extract_features(two.hits, clusters=5)).summary["k"] == 5
    noisy = find_clusters(features, method=cluster.DBSCAN(eps=0.02), settings={"naming.names": {1: "matrix"}})
    after = find_clusters(extract_features(noisy.hits), clusters=3)
    assert len(noisy.labels) < len(after.labels) == len(hits)
    assert "mechanism" not in after.hits.table


def test_one_cluster_can_be_split_further(two):
    part = two.hits.where("cluster == 1")
    run = make_run(find_clusters(extract_features(part), clusters=3))
    assert (run.summary["clustering"]["k"], run.hits["cluster"].count()) == (3, len(part))
    assert "does not repeat this run" in run.summary["warnings"][0]


def test_an_option_that_comes_too_late_is_refused(three, location):
    for late in ({"clusters": 5}, {"method": "spectral"}, {"seed": 4}, {"settings": {"prepare.log": True}}):
        with pytest.raises(InputError, match="Give them to find_clusters"):
            find_indices(three, **late)
    with pytest.raises(InputError, match="Give them to locate_events"):
        extract_features(location.hits, speed_m_per_s=3000)
    assert find_indices(three, clusters=3).hits.recipe == three.hits.recipe


def test_a_recipe_that_does_not_repeat_its_run_says_so(hits, coupon, location):
    run = make_run(location.hits.where("x_m > 0.05"))
    assert run.recipe.startswith("# The filter 'x_m > 0.05' came after other steps")
    assert tomllib.loads(run.recipe)["select"]["filter"] == "x_m > 0.05"
    assert "does not repeat" in run.summary["warnings"][-1]
    assert "does not repeat" in make_run(hits.with_columns(n=1).where("n > 0")).recipe
    assert "locate_events was not called" in make_run(coupon).summary["warnings"][-1]
    assert "#" not in make_run(hits.with_columns(n=1).where("time_s > 9 and time_s < 99")).recipe


def test_a_saved_run_of_the_users_own_code_has_its_waveforms(tones_file, tmp_path):
    runs = {
        "function": tincry.analyze(tones_file, sets=ringing),
        "clusterer": tincry.analyze(tones_file, method=cluster.KMeans(2)),
        "classifier": tincry.train(tones_file, label="kind", method=svm.SVC()),
    }
    for name, run in runs.items():
        stored = tincry.load_run(run.save(tmp_path / name).folder)
        np.testing.assert_array_equal(stored.waveforms[3], run.waveforms[3])
        if name == "function":
            with pytest.raises(InputError, match="came from your function ringing"):
                _ = stored.features
        else:
            pd.testing.assert_frame_equal(stored.features, run.features)


def test_a_loaded_run_never_takes_the_model_of_another(hits, three, two, tmp_path):
    folder = tmp_path / "run"
    without = tincry.load_run(make_run(hits).save(folder).folder)
    unused, used = (tincry.load_run(make_run(three).save(folder).folder) for _ in range(2))
    saved = used.save(folder)
    make_run(two).save(folder)
    assert (without.model, len(used.model.classes), len(saved.model.classes)) == (None, 3, 3)
    with pytest.raises(InputError, match="moved or replaced after the run was loaded"):
        unused.save(tmp_path / "copy")


def test_features_that_need_waveforms_are_not_replaced_in_silence():
    table = made_hits().assign(kind=lambda own: own.index % 3)
    with pytest.raises(InputError, match="ringing needs waveforms"):
        tincry.analyze(table, sets=[ringing])
    with pytest.raises(InputError, match="ringing needs waveforms"):
        tincry.train(table, label="kind", sets=[ringing])
    stored = extract_features(find_hits(table), sets="spectrum")
    assert stored.hits.warnings[-1].endswith("the stored features were used, and not 'spectrum'.")
    assert stored.table.equals(extract_features(find_hits(table)).table)


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.insert(0, "mine", 1.0),
        lambda table: table.pop("peak_frequency_hz"),
        lambda table: table.loc.__setitem__((5, "peak_frequency_hz"), 1.0),
    ],
)
def test_a_changed_table_of_features_is_refused(hits, change):
    features = extract_features(hits)
    change(features.table)
    with pytest.raises(InputError, match=r"with_columns.*features\.columns"):
        find_clusters(features)


def test_gaps_in_a_users_feature_are_counted():
    def loud_only(signal, rate_hz):
        return {"peak_v": signal.max() if signal.max() > 1e-3 else np.nan}

    hits = find_hits(two_tones())
    note = f"no finite value of 'peak_v' for {sum(each.max() <= 1e-3 for each in hits.waveforms)} hits."
    assert note in extract_features(hits, sets=["spectrum", loud_only]).hits.warnings[-1]
    assert note in tincry.train(hits, label="kind", method="lda", sets=loud_only).summary["warnings"][-1]


def test_a_new_column_fits_the_table_of_filtered_hits(hits):
    late = hits.where("time_s >= 100")
    added = late.with_columns(n=np.arange(200), twice=late.table["time_s"] * 2, is_even=np.arange(200) % 2 == 0)
    assert added.table["n"].tolist() == list(range(200))
    assert added.table["twice"].tolist() == list(range(200, 600, 2))
    assert added.where("is_even").table["time_s"].tolist() == list(range(100, 300, 2))
    for unfit in (np.arange(7), pd.Series(range(200))):
        with pytest.raises(InputError, match="each of the 200 rows"):
            late.with_columns(n=unfit)


def test_columns_of_any_kind_are_saved(hits, tmp_path):
    own = hits.with_columns(span=pd.cut(hits.table["time_s"], [0, 100, 300]), mixed=["a", 1, None] * 100)
    stored = tincry.load_run(make_run(own).save(tmp_path / "run").folder).hits
    assert stored[["span", "mixed"]][:3].fillna("").to_numpy().tolist() == [
        ["", "a"],
        ["(0.0, 100.0]", "1"],
        ["(0.0, 100.0]", ""],
    ]


def spectrum(signal, rate_hz):
    return {"level_v": signal.std()}


def test_each_slip_has_its_plain_message(hits, features, three, coupon):
    def train(method):
        return tincry.train(two_tones(), label="kind", method=method)

    slips = [
        (lambda: make_run(), "make_run takes the results"),
        (lambda: make_run([three]), "of type list"),
        (lambda: find_clusters(hits), "takes the result of extract_features"),
        (lambda: find_clusters(features.table), "of type DataFrame"),
        (lambda: find_indices(features), "Give it its `.hits`"),
        (lambda: find_indices(make_run(three)), "of type Run"),
        (lambda: extract_features(three), "Give it its `.hits`"),
        (lambda: tincry.train(features, label="kind"), "Give it its `.hits`"),
        (lambda: locate_events(coupon.where("amplitude_db > 200"), speed_m_per_s=6000), "No hit is left to locate"),
        (lambda: hits.where(hits.table["time_s"] > 5), "a filter as text"),
        (lambda: three.hits.with_columns(cluster=1), "another name"),
        (lambda: hits.waveforms[0], "^There is no waveform for hit_id 0"),
        (lambda: find_clusters(features, method=cluster.KMeans), r"with brackets: KMeans\(\)"),
        (lambda: find_clusters(features, method=decomposition.PCA(3)), "PCA is no clusterer"),
        (lambda: find_clusters(features, method=svm.SVC()), "SVC is no clusterer"),
        (lambda: train(linear_model.LinearRegression()), "LinearRegression is no classifier"),
        (lambda: train(cluster.KMeans(4)), "KMeans is no classifier"),
        (lambda: extract_features(hits, sets=[spectrum]), "has its own 'spectrum'"),
        (lambda: tincry.read(np.zeros(2000), rate_hz=1e6).recordings[0].read(2), r"no channel 2. Choose from \[1\]"),
    ]
    for slip, message in slips:
        with pytest.raises(InputError, match=message):
            slip()
    assert repr(features) == "<Features: 300 hits × 1 feature>"
