import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tincry.cluster.methods.neighbours import nearest_landmarks


@pytest.mark.parametrize(("count", "features"), [(8, 1), (64, 4), (300, 3), (300, 9), (100, 40)])
def test_they_are_the_first_of_all_distances(count, features):
    landmarks, rows = np.split(np.random.default_rng(0).normal(size=(count + 50, features)), [count])
    for own, distances, skipped in ((rows, cdist(rows, landmarks), 0), (None, cdist(landmarks, landmarks), 1)):
        found, numbers = nearest_landmarks(landmarks, own, 7)
        np.testing.assert_array_equal(numbers, distances.argsort(axis=1)[:, skipped : skipped + 7])
        np.testing.assert_allclose(found, np.take_along_axis(distances, numbers, axis=1))


def test_of_two_as_near_the_lower_number_is_first():
    landmarks = np.random.default_rng(0).permutation(np.argwhere(np.ones((20, 20)))).astype(float)
    expected = cdist(landmarks + 0.5, landmarks).argsort(axis=1, kind="stable")[:, :6]
    np.testing.assert_array_equal(nearest_landmarks(landmarks, landmarks + 0.5, 6)[1], expected)
