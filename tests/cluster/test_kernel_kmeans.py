import tracemalloc

import numpy as np
import pytest
import sklearn.cluster
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import linear_kernel, polynomial_kernel, rbf_kernel

from tincry.cluster.methods.kernel_kmeans import KernelKMeans, starting_labels
from tincry.cluster.methods.kernels import Kernel

ROWS, _ = make_blobs(600, centers=[[0, 0, 1], [1, 0, 0], [0, 1, 0]], cluster_std=0.4, random_state=0)
KERNELS = [
    ({"kernel": "rbf", "sigma": 0.5}, lambda rows: rbf_kernel(rows, gamma=2)),
    ({"kernel": "polynomial", "degree": 3, "offset": 1.5}, lambda rows: polynomial_kernel(rows, None, 3, 1, 1.5)),
    ({"kernel": "linear"}, linear_kernel),
]


def textbook(gram, labels, k):
    while True:
        members = [labels == cluster for cluster in range(k)]
        distances = np.array([gram.diagonal() - 2 * gram[m].mean(axis=0) + gram[m][:, m].mean() for m in members])
        if (distances.argmin(axis=0) == labels).all():
            return distances.min(axis=0).sum(), labels
        labels = distances.argmin(axis=0)


@pytest.mark.parametrize(("settings", "gram_of"), KERNELS)
@pytest.mark.parametrize("restarts", [1, 4])
def test_it_equals_the_textbook_from_the_same_starts(settings, gram_of, restarts):
    rows = ROWS[:200]
    starts = starting_labels(rows, 4, restarts, np.random.RandomState(1))
    inertia, labels = min((textbook(gram_of(rows), start, 4) for start in starts), key=lambda result: result[0])
    model = KernelKMeans(4, restarts=restarts, random_state=1, **settings).fit(rows)
    assert adjusted_rand_score(labels, model.labels_) == 1
    assert model.inertia_ == pytest.approx(inertia)


@pytest.mark.parametrize("sigma", [1e-100, 0.05, 1, 1e6])
def test_the_quick_rbf_matrix_is_precise_at_any_width(sigma):
    expected = np.expm1(-((ROWS[:, None] - ROWS) ** 2).sum(axis=2) / (2 * sigma**2))
    np.testing.assert_allclose(Kernel("rbf", sigma).matrix(ROWS + 1e6), expected, rtol=1e-4)


@pytest.mark.parametrize("shift", [0, 1e8])
def test_the_linear_kernel_gives_kmeans(shift):
    (start,) = starting_labels(ROWS, 5, 1, np.random.RandomState(0))
    centres = np.array([ROWS[start == cluster].mean(axis=0) for cluster in range(5)])
    peer = sklearn.cluster.KMeans(5, init=centres, tol=0).fit(ROWS)
    model = KernelKMeans(5, "linear", restarts=1, random_state=0).fit(ROWS + shift)
    np.testing.assert_array_equal(model.labels_, peer.labels_)


@pytest.mark.parametrize("exact_up_to", [0, 3000])
@pytest.mark.parametrize("scale", [1e-4, 1e3])
def test_it_separates_concentric_rings_at_any_scale(exact_up_to, scale):
    rows, truth = make_circles(1000, factor=0.3, noise=0.05, random_state=0)
    model = KernelKMeans(exact_up_to=exact_up_to, random_state=0).fit(rows[:400] * scale)
    assert adjusted_rand_score(truth, model.predict(rows * scale)) == 1


@pytest.mark.parametrize("settings", [settings for settings, _ in KERNELS])
def test_nystrom_agrees_with_exact(settings):
    exact = KernelKMeans(3, random_state=0, **settings).fit(ROWS)
    nystrom = KernelKMeans(3, exact_up_to=0, max_landmarks=100, random_state=0, **settings).fit(ROWS)
    assert adjusted_rand_score(exact.labels_, nystrom.predict(ROWS)) > 0.98
    assert nystrom.inertia_ == pytest.approx(exact.inertia_, rel=0.01)
    assert np.abs(exact.predict_proba(ROWS).max(axis=1) - nystrom.predict_proba(ROWS).max(axis=1)).mean() < 0.01


def test_a_large_input_needs_no_square_matrix():
    rows, truth = make_blobs(5000, centers=[[0, 0], [8, 0]], random_state=0)
    model = KernelKMeans(restarts=2, max_landmarks=50, random_state=0)
    KernelKMeans(exact_up_to=0).fit(rows[:20])  # compiles
    tracemalloc.start()
    labels = model.fit(rows).predict(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(rows) ** 2
    assert adjusted_rand_score(truth, labels) > 0.99
