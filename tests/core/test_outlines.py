import numpy as np
import pytest
from matplotlib.path import Path

from tincry.core.outlines import within


@pytest.mark.parametrize("count", [3, 4, 40])
def test_the_same_points_as_matplotlib_also_where_the_outline_crosses_itself(count):
    random = np.random.default_rng(count)
    corners, points = random.normal(size=(count, 2)), random.normal(size=(20_000, 2))
    expected = Path(corners).contains_points(points)
    assert expected.any()
    assert (within(*points.T, corners) == expected).all()


def test_a_flat_outline_holds_nothing():
    assert not within(np.arange(3.0), np.ones(3), np.array([(0, 1), (1, 1), (2, 1)])).any()
