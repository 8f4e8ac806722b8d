import numpy as np
import pandas as pd
import pytest

from tincry.core.results import RunTables
from tincry.workflows.contrast import contrast


def test_hits_are_paired_by_their_keys_and_not_by_their_rows():
    first = pd.DataFrame({"source": "a", "channel": 1, "record": range(5), "cluster": [1, 1, 2, 2, np.nan]})
    first = first.assign(x_m=[0, 0, 0, np.nan, 0], y_m=[0, 0, 0, np.nan, 0])
    second = first.assign(cluster=[2, 2, 1, 2, 1], x_m=0.003, y_m=0.004).iloc[:0:-1]
    found = contrast(RunTables(first, {}, ""), RunTables(second, {}, ""))
    assert (found.shared, found.placed, found.crossing.to_numpy().tolist()) == (4, 3, [[0, 1], [1, 1]])
    assert (found.agreement, found.moved_m) == pytest.approx((2 / 3, 0.005))
