import json

import numpy as np
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

from tincry.cluster.methods.coa import CoaKernelKMeans
from tincry.cluster.methods.fuzzy import FuzzyCMeans
from tincry.cluster.methods.kernel_kmeans import KernelKMeans
from tincry.cluster.methods.kmeans import KMeans
from tincry.cluster.methods.mixture import GaussianMixture
from tincry.cluster.methods.subset_vote import SubsetVote
from tincry.cluster.registry import CLUSTERERS
from tincry.cluster.settings import ClusterSettings, make_clusterer
from tincry.core.errors import InputError

MODELS = [
    KMeans(),
    FuzzyCMeans(),
    GaussianMixture(),
    KernelKMeans(),
    KernelKMeans(exact_up_to=0, max_landmarks=30),
    CoaKernelKMeans(packs=2, pack_size=3, iterations=1),
    SubsetVote(pool=3),
]
VARIANTS = [
    KMeans(start="maxmin"),
    KMeans(start="genetic"),
    KernelKMeans(kernel="linear", exact_up_to=0),
    KernelKMeans(kernel="polynomial"),
    CoaKernelKMeans(packs=2, iterations=1, criterion="cut"),
    CoaKernelKMeans(packs=2, pack_size=3, iterations=1, references=2, criterion="gap"),
]


@pytest.fixture(params=MODELS + VARIANTS, ids=str)
def model(request):
    return clone(request.param).set_params(random_state=0)


@parametrize_with_checks(MODELS)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_every_method_is_listed_and_takes_its_settings():
    made = [make_clusterer(ClusterSettings(method=method), 4, 7) for method in CLUSTERERS]
    assert list(map(type, made)) == [each.estimator for each in CLUSTERERS.values()]
    assert {(one.n_clusters, one.random_state) for one in made} == {(4, 7)}
    settings = ClusterSettings.checked({"method": "kernel-kmeans", "kernel": {"name": "polynomial", "degree": 3}})
    assert {"kernel": "polynomial", "degree": 3}.items() <= make_clusterer(settings, 2, 0).get_params().items()


def as_data(value):
    """A copy made from nothing but parameters and public fitted attributes."""
    if isinstance(value, BaseEstimator):
        copy = clone(value)
        for name in vars(value).keys() - value.get_params().keys():
            assert name.endswith("_") and not name.startswith("_")
            setattr(copy, name, as_data(getattr(value, name)))
        return copy
    if isinstance(value, np.ndarray):
        assert np.isfinite(value).all()
        return value.copy()
    return json.loads(json.dumps(value, allow_nan=False))


def test_a_model_is_data_and_assigns_new_rows(model):
    rows, truth = make_blobs(5000, centers=[[1, 1], [2, 2]], cluster_std=0.1, random_state=0)
    model.fit(rows[:200])
    copy = as_data(model)
    np.testing.assert_array_equal(copy.predict_proba(rows), model.predict_proba(rows))
    np.testing.assert_array_equal(copy.predict(rows[:200]), model.labels_)
    assert adjusted_rand_score(truth, copy.predict(rows.astype(np.float32))) == 1


def test_confidence_is_high_inside_a_cluster_and_a_half_between_two_among_noisy_features(model):
    centres = np.zeros((2, 20))
    centres[:, 0] = -0.5, 0.5
    model.fit(make_blobs(400, centers=centres, cluster_std=0.15, random_state=0)[0])
    confidence = model.predict_proba(np.linspace(*centres, 501)).max(axis=1)
    assert confidence[[0, -1]].min() > 0.99
    assert confidence[175:325].min() < 0.55


def test_threads_change_nothing(model):
    rows = np.random.default_rng(0).normal(size=(200, 40))
    results = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            results.append(clone(model).fit(rows).predict_proba(rows))
    np.testing.assert_array_equal(*results)


def test_copies_and_constant_columns(model):
    rows = np.repeat([[0, 0.1, 1], [1, 0.1, 1], [0, 0.1, 2]], [40, 40, 1], axis=0)
    labels = model.set_params(n_clusters=3).fit_predict(rows)
    assert adjusted_rand_score(np.repeat([0, 1, 2], [40, 40, 1]), labels) == 1
    assert np.isfinite(as_data(model).predict_proba(rows + 50)).all()
    assert not model.set_params(n_clusters=1).fit_predict(np.zeros((5, 2))).any()
    with pytest.raises(InputError, match="Only 3 of the rows differ, too few for 4 clusters"):
        model.set_params(n_clusters=4).fit(rows)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (KMeans(start="maximin"), "Did you mean 'maxmin'"),
        (FuzzyCMeans(fuzzifier=1), "greater than 1"),
        (KernelKMeans(sigma=0), "sigma above 0"),
        (KernelKMeans(kernel="polynomial", degree=10), "Scale the features"),
    ],
)
def test_wrong_parameters_are_named(wrong, message):
    with pytest.raises(InputError, match=message):
        wrong.fit(np.arange(20.0).reshape(10, 2) * 1e12)
