import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.datasets import make_blobs
from sklearn.mixture import GaussianMixture

from tincry.cluster.choose import fit_clusters
from tincry.cluster.methods.kmeans import KMeans
from tincry.cluster.settings import ClusterSettings
from tincry.evidence.label_confounds import confound_scores
from tincry.evidence.matching import label_scores, paired_p
from tincry.evidence.pairs import Cause, pair_scores
from tincry.evidence.resampling import unimodal_quantiles
from tincry.evidence.separation import separation
from tincry.evidence.validity import information
from tincry.evidence.verdict import judge


def verdict(rows, **settings):
    model = fit_clusters(rows, ClusterSettings(**settings), 0).model
    return model.n_clusters, judge(model, rows, model.labels_, 0).word


def test_the_depth_of_a_gap_between_two_gaussians_is_that_of_their_density():
    labels = np.arange(40_000) % 2
    rows = np.random.default_rng(0).normal(size=(40_000, 3)) + 4 * labels[:, None] * [1, 0, 0]
    peak = norm.cdf(2 / 3) - norm.cdf(-2 / 3) + norm.sf(10 / 3)
    valley = 2 * (norm.cdf(8 / 3) - norm.cdf(4 / 3))
    assert separation(rows, labels).depth == pytest.approx(1 - valley / peak, abs=0.02)


@pytest.mark.parametrize("method", ["spectral", "kmeans"])
@pytest.mark.parametrize(
    "shape",
    [np.exp, lambda x: x * [20, 1, 1, 1, 1, 1], norm.cdf, lambda x: np.rint(np.exp(x) * [1, 1, 9, 9, 9, 9])],
    ids=["skewed", "long", "box", "whole numbers"],
)
def test_a_single_population_is_not_clear(shape, method):
    assert verdict(shape(np.random.default_rng(0).normal(size=(200, 6))), method=method)[1] != "clear"


@pytest.mark.parametrize("seed", range(3))
def test_a_peak_that_moves_through_the_bands_is_one_population_unless_it_jumps(seed):
    random = np.random.default_rng(seed)

    def bands(places):
        return np.log(1 / (1 + (3 * (np.arange(12) - places[:, None])) ** 2)) + random.normal(0, 0.02, (600, 12))

    assert verdict(bands(random.normal(5.5, 1.5, 600)))[1] == "none"
    assert verdict(bands(random.normal(3.5 + 4 * (np.arange(600) % 2), 0.5))) == (2, "clear")


def test_a_pair_is_told_apart_though_a_large_cluster_hides_it():
    clusters = np.repeat([1, 2, 3], [1000, 40, 40])
    # By hand: 36 of one cluster's 40 events and 32 of the other's are on their cluster's sensor.
    sensors = np.r_[np.arange(1000) % 2, np.arange(40) < 4, np.arange(40) >= 8].astype(float)
    scores = pair_scores([Cause("sensor", sensors, None)], clusters)
    assert scores[scores["explains"]].drop(columns="explains").to_numpy().tolist() == [
        ["sensor", 2, 3, pytest.approx(0.85)]
    ]
    assert not confound_scores(pd.DataFrame({"channel": sensors}), clusters, ["channel"])["explains"].any()


def test_values_within_the_resolution_are_the_same():
    clusters = np.arange(200) % 2
    values = np.random.default_rng(0).normal(clusters, 0.1)
    assert pair_scores([Cause("fine", values, 0.2), Cause("coarse", values, 2)], clusters)["accuracy"].tolist() == [
        1,
        0.5,
    ]


def test_two_near_clusters_and_a_far_one_are_three_though_the_silhouette_says_two():
    rows, _ = make_blobs(240, centers=[[0, 0], [7, 0], [60, 0]], random_state=0)
    assert verdict(rows) == (3, "clear")
    assert verdict(rows, choose_by="silhouette") == (2, "clear")
    assert verdict(rows, k=5) == (5, "weak")


def test_every_index_finds_four_equal_clusters():
    rows, _ = make_blobs(400, centers=9 * np.eye(4), random_state=0)
    votes = fit_clusters(rows, ClusterSettings(method="kmeans"), 0).votes
    assert {name: k for name, k in votes.items() if k != 4 and name != "aic"} == {}


def test_the_information_criteria_equal_a_mixtures():
    rows, _ = make_blobs(300, centers=9 * np.eye(3), random_state=0)
    mixture = GaussianMixture(3, random_state=0).fit(rows)
    found = information(rows, KMeans(3, random_state=0).fit_predict(rows))
    assert found == pytest.approx({"aic": mixture.aic(rows), "bic": mixture.bic(rows)}, rel=1e-3)


def test_the_null_keeps_the_range_and_has_one_peak():
    values = np.random.default_rng(0).normal(np.arange(2000) % 2 * 9, 1)[:, None]
    quantiles = unimodal_quantiles(values)[:, 0]
    assert quantiles[[0, -1]] == pytest.approx([values.min(), values.max()])
    assert np.count_nonzero(np.diff(np.sign(np.diff(quantiles, 2)))) == 1


def test_only_the_column_that_explains_the_groups_is_named():
    random = np.random.default_rng(0)
    hits = pd.DataFrame({"channel": np.arange(400) % 2, "source": "a", "amplitude_db": random.normal(size=400)})
    four = confound_scores(hits, 2 * hits["channel"] + random.integers(2, size=400), list(hits))
    assert four.set_index("by")["explains"].to_dict() == {"channel": True, "amplitude_db": False}
    loud = confound_scores(hits, hits["amplitude_db"] > 1, list(hits)).set_index("by")
    assert loud["explains"].to_dict() == {"channel": False, "amplitude_db": True}
    assert loud.at["amplitude_db", "accuracy"] > 0.97


def test_matching_worked_by_hand():
    scores = label_scores(np.array(list("aaabbb")), np.array([5, 5, 2, 2, 2, 9]))
    assert [scores[key] for key in ("accuracy", "f1:a", "f1:b")] == pytest.approx([4 / 6, 0.8, 2 / 3])
    assert paired_p(np.arange(1, 11), np.zeros(10)) == pytest.approx(2 / 2**10)
    assert paired_p(np.ones(10), np.ones(10)) == 1
