import numpy as np
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score

from tincry.cluster import Spectral


def test_it_follows_curved_clusters_and_assigns_new_rows():
    rows, truth = make_moons(1600, noise=0.05, random_state=0)
    model = Spectral(2, max_landmarks=700, random_state=0).fit(rows[:1200])
    assert adjusted_rand_score(truth, model.predict(rows)) == 1


def test_outliers_and_copies_do_not_become_clusters():
    rows, truth = make_blobs([150, 50, 20], centers=[[0, 0], [8, 0], [0, 8]], random_state=0)
    rows = np.vstack([rows, np.tile(rows[0], (40, 1)), [[60, 60], [-50, 40]]])
    assert adjusted_rand_score(truth, Spectral(3, random_state=0).fit_predict(rows)[:220]) == 1
