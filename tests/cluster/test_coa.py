import numpy as np
import pytest
from scipy.optimize import rosen
from sklearn.base import clone
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph

from tincry.cluster.coyote import coyote_minimise
from tincry.cluster.methods.coa import CoaKernelKMeans
from tincry.cluster.methods.kernels import Kernel
from tincry.store.recipes import recipe_of


def sphere(x):
    return x @ x


def rastrigin(x):
    return np.sum(x**2 + 10 - 10 * np.cos(2 * np.pi * x))


def ackley(x):
    return 20 + np.e - 20 * np.exp(-0.2 * np.sqrt(np.mean(x**2))) - np.exp(np.mean(np.cos(2 * np.pi * x)))


@pytest.mark.parametrize(("function", "minimum"), [(sphere, 0), (rastrigin, 0), (ackley, 0), (rosen, 1)])
def test_the_optimiser_finds_standard_minima(function, minimum):
    # The box is lopsided, so that drifting to its middle finds nothing.
    best = coyote_minimise(function, [(-2, 5)] * 3, packs=6, iterations=400, random_state=0)
    np.testing.assert_allclose(best.position, minimum, atol=0.05)
    assert best.cost == function(best.position) == best.history[-1] < 1e-3
    assert (np.diff(best.history) <= 0).all()


def test_the_optimiser_keeps_to_its_bounds_and_stops_when_nothing_improves():
    best = coyote_minimise(np.sum, [(1, 2), (3, 4)], iterations=500, patience=10, random_state=0)
    assert best.position.tolist() == [1, 3]
    assert len(best.history) < 100
    assert np.ptp(best.history[-11:]) == 0 < np.ptp(best.history[-12:])


def test_the_fitness_is_the_gap_in_the_input_space():
    # Two halves of a unit line hold a variance of 1/48, and these clusters one of 0.01².
    rows = np.repeat([0, 0.02, 0.98, 1], 50)[:, None]
    model = CoaKernelKMeans(iterations=2, criterion="gap", random_state=0).fit(rows)
    halved = model._fitness(rows, 0, np.random.RandomState(0))(Kernel("linear"))
    assert halved == pytest.approx(np.log(1 / 48 / 0.01**2), abs=0.05)
    # Other kernels split the line less evenly, and at worst leave its whole variance of 1/12.
    assert halved < model.fitness_ < np.log(1 / 12 / 0.01**2)
    assert len(model.history_) == 3
    assert model.history_[-1] == model.fitness_


def test_the_default_fitness_is_the_modularity_of_the_graph_of_neighbours():
    rows = make_blobs([150, 60, 30], centers=[[0, 0], [1, 0], [0, 1]], cluster_std=0.25, random_state=0)[0]
    model = CoaKernelKMeans(3, iterations=2, random_state=0).fit(rows)
    ties = kneighbors_graph(rows, 30).toarray()
    ties += ties.T
    surplus = ties - np.outer(ties.sum(axis=0), ties.sum(axis=0)) / ties.sum()
    assert model.fitness_ == pytest.approx(surplus[model.labels_[:, None] == model.labels_].sum() / ties.sum())


def test_only_the_papers_recipe_keeps_the_gap():
    recipes = [recipe_of({"recipe": name}) for name in ("default", "coa-kernel-kmeans")]
    assert [each.cluster.coa.criterion for each in recipes] == ["modularity", "gap"]


def test_it_searches_on_a_sample_and_its_choice_can_be_refitted():
    rows, truth = make_blobs(600, centers=[[0, 0], [1, 0], [0, 1]], cluster_std=0.08, random_state=0)
    model = CoaKernelKMeans(3, iterations=3, references=5, max_search_rows=100, random_state=0).fit(rows)
    assert adjusted_rand_score(truth, model.labels_) == 1
    np.testing.assert_array_equal(clone(model.chosen_).fit_predict(rows), model.labels_)


def test_the_cut_finds_the_kernel_for_rings():
    rows, truth = make_circles(200, factor=0.3, noise=0.04, random_state=0)
    model = CoaKernelKMeans(criterion="cut", iterations=5, random_state=0).fit(rows)
    assert adjusted_rand_score(truth, model.labels_) == 1
    assert (model.kernel_, model.sigma_, model.degree_, model.fitness_) == ("rbf", model.chosen_.sigma, None, 1)
