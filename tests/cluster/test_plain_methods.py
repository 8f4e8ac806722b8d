import numpy as np
import pytest
import sklearn.cluster
import sklearn.mixture
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from tincry.cluster.methods.fuzzy import FuzzyCMeans
from tincry.cluster.methods.kmeans import KMeans
from tincry.cluster.methods.lloyd import lloyd, seeded_labels
from tincry.cluster.methods.mixture import GaussianMixture

ROWS, _ = make_blobs(
    [200, 120, 80], centers=[[0, 0, 0], [5, 1, 0], [1, 6, 2]], cluster_std=[1, 1.5, 0.7], random_state=0
)


def ordered(centres):
    return centres[centres[:, 0].argsort()]


@pytest.mark.parametrize("start", ["k-means++", "maxmin", "genetic"])
def test_kmeans_equals_scikit_learn(start):
    ours = KMeans(3, start, random_state=0).fit(ROWS)
    peer = sklearn.cluster.KMeans(3, n_init=10, tol=0, random_state=0).fit(ROWS)
    assert ours.inertia_ == pytest.approx(peer.inertia_)
    np.testing.assert_allclose(ordered(ours.cluster_centers_), ordered(peer.cluster_centers_))


def test_maxmin_seeds_the_farthest_rows():
    rows = np.append(np.linspace(0, 1, 200), [5, -6])[:, None]
    assert sorted(np.bincount(seeded_labels(rows, 3, np.random.RandomState(0), farthest=True))) == [1, 1, 200]


def test_breeding_beats_as_many_plain_restarts_on_many_clusters():
    rows, _ = make_blobs(500, centers=[[x, y] for x in range(7) for y in range(7)], cluster_std=0.1, random_state=0)
    bred = [KMeans(49, "genetic", 10, seed).fit(rows).inertia_ for seed in range(5)]
    plain = [KMeans(49, "k-means++", 60, seed).fit(rows).inertia_ for seed in range(5)]
    assert np.mean(bred) < 0.95 * np.mean(plain)


def test_an_empty_cluster_is_refilled():
    inertia, centres = lloyd(np.array([[0.0], [1], [10], [11]]), np.array([0, 1, 1, 0]), 2)
    assert (inertia, sorted(centres[:, 0])) == (1, [0.5, 10.5])


@pytest.mark.parametrize("fuzzifier", [1.5, 2, 2.5])
def test_fuzzy_equals_a_naive_version(fuzzifier):
    memberships = np.random.default_rng(0).dirichlet(np.ones(3), len(ROWS))
    for _ in range(200):
        centres = np.array([np.average(ROWS, axis=0, weights=column**fuzzifier) for column in memberships.T])
        distances = np.linalg.norm(ROWS[:, None] - centres, axis=2)
        memberships = 1 / ((distances[:, :, None] / distances[:, None, :]) ** (2 / (fuzzifier - 1))).sum(axis=2)
    ours = FuzzyCMeans(3, fuzzifier, random_state=0).fit(ROWS)
    np.testing.assert_allclose(ordered(ours.cluster_centers_), ordered(centres), atol=1e-4)
    assert adjusted_rand_score(memberships.argmax(axis=1), ours.labels_) == 1


def test_the_automatic_fuzzifier_keeps_centres_apart_among_many_features():
    rows, truth = make_blobs(400, centers=5 * np.eye(4, 40), random_state=0)
    automatic, usual = (FuzzyCMeans(4, fuzzifier, random_state=0).fit(rows) for fuzzifier in ("auto", 2))
    assert np.ptp(usual.cluster_centers_, axis=0).max() < 0.01
    assert np.ptp(automatic.cluster_centers_, axis=0).max() > 3
    assert adjusted_rand_score(truth, automatic.labels_) > 0.97
    assert FuzzyCMeans(3).fit(ROWS).fuzzifier_ == 2


@pytest.mark.parametrize("covariance", ["full", "tied", "diagonal", "spherical"])
def test_the_mixture_equals_scikit_learn(covariance):
    rows = ROWS @ [[1, 0.3, 0], [0, 1, 0.5], [0, 0, 1]]
    ours = GaussianMixture(3, covariance, tolerance=1e-12, random_state=0).fit(rows)
    kind = covariance.removesuffix("onal")
    peer = sklearn.mixture.GaussianMixture(3, covariance_type=kind, tol=1e-12, max_iter=500, random_state=0).fit(rows)
    assert ours.log_likelihood_ == pytest.approx(peer.score(rows))
    mine, theirs = (model.predict_proba(rows)[:, model.means_[:, 0].argsort()] for model in (ours, peer))
    np.testing.assert_allclose(mine, theirs, atol=1e-4)
