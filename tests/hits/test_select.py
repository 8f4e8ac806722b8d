import numpy as np
import pandas as pd
import pytest

from tincry import InputError
from tincry.hits.filters import matches

HITS = pd.DataFrame(
    {
        "amplitude_db": [40, 50, np.nan, 70],
        "channel": [1, 2, 3, 1],
        "depth": pd.Categorical(["top", "side", "top", "a `b`"]),
        "saturated": [False, False, False, True],
        "load (N)": pd.array([-1, 2, None, 4], "Int64"),
    }
)


@pytest.mark.parametrize(
    ("expression", "rows"),
    [
        ("", [0, 1, 2, 3]),
        ("amplitude_db > 45", [1, 3]),
        ("amplitude_db != 50", [0, 3]),
        ("45 < amplitude_db < 60 or channel == 3", [1, 2]),
        ("channel in (1, 2) and not saturated", [0, 1]),
        ("depth not in ['top']", [1, 3]),
        ("depth == 'a `b`'", [3]),
        ("`load (N)` > -1", [1, 3]),
        ("saturated == true", [3]),
        ("inside(channel, amplitude_db, (0, 30), (4, 30), (0, 80))", [0, 1]),
        ("not inside(channel, log(amplitude_db), (0, 30), (4, 30), (0, 80))", [1, 2, 3]),
    ],
)
def test_rows_that_pass(expression, rows):
    assert np.flatnonzero(matches(HITS, expression)).tolist() == rows


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("inside(channel, amplitude_db, (0, 30), (4, 30), (0, channel))", "two numbers for each corner"),
        ("inside(channel, log(amplitude_db), (0, 0), (4, 30), (0, 80))", "not above 0"),
        ("inside(channel, depth, (0, 30), (4, 30), (0, 80))", "cannot be read"),
        ("amplitude > 45", "Did you mean 'amplitude_db'"),
        ("depth == top", "text goes in quotes"),
        ("channel == '1'", "compares text with a number"),
        ("amplitude_db = 45", "cannot be read"),
        ("amplitude_db > 45,5", "cannot be read"),
        ("channel", "cannot be read"),
        ("not " * 490 + "channel", "cannot be read"),
        ("channel > 1 or " * 200, "longer than"),
    ],
)
def test_faults_are_named(expression, message):
    with pytest.raises(InputError, match=message):
        matches(HITS, expression)


def test_a_filter_is_never_run(tmp_path):
    with pytest.raises(InputError, match="cannot be read"):
        matches(HITS, f"channel == open({str(tmp_path / 'made')!r}, 'w')")
    assert not list(tmp_path.iterdir())
