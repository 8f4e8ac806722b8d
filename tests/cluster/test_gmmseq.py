import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import tincry
from tincry.cluster import GaussianMixture, GmmSeq
from tincry.cluster.methods.sigmoids import FLOOR, _log_likelihood, weights_at
from tincry.report.sections.starts import fitted
from tincry.series.view import View


class InRowOrder(GmmSeq):
    """scikit-learn's checks give no keys."""

    def fit(self, X, y=None):
        return super().fit(X, keys=pd.DataFrame({"time_s": range(len(self._training_rows(X)))}))


@parametrize_with_checks([InRowOrder()])
def test_estimator_checks(estimator, check):
    check(estimator)


def staged(starts, apart=6, count=900, seed=0):
    """Clusters at like rates from their starts to 100 s, in no order."""
    random, starts = np.random.default_rng(seed), np.array(starts)
    labels = random.choice(len(starts), count, p=(100 - starts) / np.sum(100 - starts))
    rows = np.eye(3)[labels] * apart / np.sqrt(2) + random.normal(size=(count, 3))
    return rows, pd.DataFrame({"time_s": random.uniform(starts[labels], 100)}), labels


def test_the_weights_and_their_slopes_follow_the_formula():
    random = np.random.default_rng(0)
    curves, clocks, times = random.uniform(0, 1, (3, 2, 4)), random.integers(2, size=30), random.random(30)
    memberships = random.dirichlet(np.ones(4), 30).T.copy()

    def weights(values):
        log_beta, log_gamma, tau = values.reshape(curves.shape)[:, clocks]
        levels = np.exp(log_beta) * expit(np.exp(log_gamma) * (times[:, None] - tau)) + FLOOR
        return levels.T / levels.sum(axis=1)

    def likelihood(values):
        return np.sum(memberships * np.log(weights(values)))

    total, slopes = _log_likelihood(curves, memberships, clocks, times)
    np.testing.assert_allclose(weights_at(curves, clocks, times), weights(curves))
    assert total == pytest.approx(likelihood(curves))
    np.testing.assert_allclose(slopes.ravel(), approx_fprime(curves.ravel(), likelihood), atol=1e-4)


def test_time_helps_to_tell_overlapping_clusters_apart():
    rows, keys, labels = staged([0, 40, 75], apart=3, count=2000)
    model, plain = GmmSeq(3, random_state=0).fit(rows, keys=keys), GaussianMixture(3, random_state=0).fit(rows)
    assert sorted(model.starts()["start_s"]) == pytest.approx([0, 40, 75], abs=2)
    assert adjusted_rand_score(labels, model.labels_) > adjusted_rand_score(labels, plain.labels_) + 0.05
    np.testing.assert_array_equal(model.predict(rows, keys), model.labels_)
    # A recording that it does not know gets no help.
    np.testing.assert_allclose(model.predict_proba(rows, keys.assign(source="new")), model.predict_proba(rows))


def test_each_recording_has_its_own_clock_and_order():
    (first, early, _), (second, late, _) = staged([0, 30, 70]), staged([50, 0], seed=1)
    keys = [early.assign(source="a"), (5000 + 10 * late).assign(source="b"), early[:5].assign(source="brief")]
    order = np.random.default_rng(0).permutation(1805)
    model = GmmSeq(3, random_state=0).fit(np.r_[first, second, first[:5]][order], keys=pd.concat(keys).iloc[order])
    own = model.predict(np.eye(3) * 4)
    starts = model.starts().pivot(index="source", columns="cluster", values="start_s")[own]
    assert starts.index.tolist() == ["a", "b"]
    assert starts.loc["a"].tolist() == pytest.approx([0, 30, 70], abs=2)
    assert starts.loc["b"].tolist() == pytest.approx([5500, 5000, np.nan], abs=20, nan_ok=True)


def test_a_cluster_that_takes_over_and_a_stray_early_hit():
    times = np.linspace(0, 100, 500)
    rows = np.random.default_rng(0).normal(10 * ((times > 60) | (np.arange(500) == 20)))[:, None]
    starts = GmmSeq(random_state=0).fit(rows, keys=pd.DataFrame({"time_s": times})).starts().sort_values("start_s")
    assert starts["start_s"].tolist() == pytest.approx([0, 60], abs=1)
    assert starts["from_first_hit"].tolist() == [True, False]


def test_hits_at_one_time_give_a_plain_mixture():
    rows, keys, _ = staged([0, 30])
    model = GmmSeq(random_state=0).fit(rows, keys=keys * 0)
    assert model.starts().empty
    np.testing.assert_array_equal(model.predict(rows, keys), GaussianMixture(random_state=0).fit_predict(rows))


COLUMNS = ["asl_db", "peak_frequency_hz", "centroid_frequency_hz"]
SETTINGS = {"features": {"sets": [], "columns": COLUMNS}, "cluster.method": "gmmseq"}


def table(*arguments, **more):
    rows, keys, _ = staged(*arguments, **more)
    return pd.DataFrame(rows + 50, columns=COLUMNS).assign(time_s=keys["time_s"])


def test_the_starts_reach_the_report_and_stay_out_of_the_saved_model(tmp_path):
    run = tincry.analyze(table([0, 60], count=400), clusters=2, settings=SETTINGS)
    late = run.hits.groupby("cluster")["time_s"].median().idxmax()
    assert run.details["fitted_starts"].set_index("cluster").at[late, "start_s"] == pytest.approx(60, abs=2)
    [shown] = fitted(View(run))
    assert float(shown.rows[late - 1][2].removesuffix(" s")) == pytest.approx(60, abs=2)

    tincry.store.save_model(run.model, tmp_path / "model.tincry")
    new = table([60, 0], apart=3, count=400, seed=1)
    forwards, backwards = (
        tincry.predict(tmp_path / "model.tincry", each) for each in (new, new.assign(time_s=100 - new["time_s"]))
    )
    shares = [each.hits.sort_values("asl_db")["cluster_confidence"].to_numpy() for each in (forwards, backwards)]
    np.testing.assert_allclose(*shares)
    assert "fitted_starts" not in forwards.details
    assert "features alone" in next(fitted(View(forwards)))
    assert tincry.predict(run.model, new.drop(columns="time_s")).hits["cluster"].notna().all()


def test_hits_without_times_are_refused_and_compare_passes_over_it():
    hits = table([0, 60], count=60).drop(columns="time_s")
    with pytest.raises(tincry.InputError, match="needs each hit's time, and 60 of these 60 have none"):
        tincry.analyze(hits, settings=SETTINGS)
    grid = {"compare": {"features": ["recipe"], "pca": [0], "seeds": 1}, "features": SETTINGS["features"]}
    run = tincry.compare(hits, clusters=2, settings=grid)
    assert {"gmmseq", "subset-vote"} & set(run.details["comparison"]["method"]) == {"subset-vote"}
    assert any("GMMSEQ was passed over" in each for each in run.summary["warnings"])
    timed = tincry.compare(table([0, 60], count=60), clusters=2, settings=grid)
    assert "gmmseq" in set(timed.details["comparison"]["method"])
