"""The ways through a long table that spare memory, against the plain ones."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy.stats import rankdata

from tincry import indices
from tincry.core import rows
from tincry.core.columns import rows_by_clock
from tincry.hits.events import are_loudest
from tincry.plot import drawing
from tincry.series.change_points import _doubled_ranks

RANDOM = np.random.default_rng(0)
LONG = 2 * rows.BLOCK_ROWS + 7


@pytest.mark.parametrize(
    "chosen", [[], [2], [1, 2, 3], [1, 3], [1, 3, 2, 4], [1, 1, 3], [False, True, True, False, True]]
)
def test_rows_are_those_of_plain_indexing(chosen):
    table, chosen = pd.DataFrame({"x": np.arange(5.0), "name": list("abcde")}), np.array(chosen or np.empty(0, int))
    pd.testing.assert_frame_equal(rows.rows_at(table, chosen), table.iloc[chosen])
    assert rows.at(table["x"].to_numpy(), chosen).tolist() == table["x"].to_numpy()[chosen].tolist()


def test_a_repeated_text_takes_one_block_and_can_be_changed():
    column = rows.repeated("beam", pd.RangeIndex(LONG))
    assert column.array.__arrow_array__().get_total_buffer_size() < 13 * rows.BLOCK_ROWS
    column[3] = "plate"
    assert column.value_counts().to_dict() == {"beam": LONG - 1, "plate": 1}


def test_clocks_and_loudest_hits_are_those_of_a_groupby():
    hits = pd.DataFrame({"source": RANDOM.choice(["b", "a"], 300), "section": RANDOM.integers(2, size=300)})
    assert {key: own.tolist() for key, own in rows_by_clock(hits).items()} == {
        key: own.tolist() for key, own in hits.groupby(["source", "section"]).indices.items()
    }
    hits["event_id"] = pd.Series(RANDOM.integers(90, size=300), dtype="Int64").mask(RANDOM.random(300) < 0.2)
    hits["amplitude_db"] = RANDOM.choice([40, 41, np.nan], 300)
    ranked = hits.sort_values("amplitude_db", ascending=False, kind="stable")["event_id"]
    assert are_loudest(hits, np.arange(300)).tolist() == (ranked.isna() | ~ranked.duplicated()).sort_index().tolist()


def test_ranks_and_indices_do_not_see_the_blocks():
    values = RANDOM.exponential(size=LONG).round(2)
    np.testing.assert_array_equal(_doubled_ranks(np.r_[values, np.nan]), np.r_[2 * rankdata(values), 0])
    historic = pd.Series(values).rolling(100).mean() / pd.Series(values).expanding().mean()
    np.testing.assert_allclose(indices.historic_index(values)[500:], historic[500:])
    assert indices.severity(values)[-1] == pytest.approx(np.sort(values)[-20:].mean())


def test_a_cloud_looks_like_all_its_points(monkeypatch):
    (x, y), clusters, pictures = RANDOM.lognormal(size=(2, 30_000)).round(1), RANDOM.integers(1, 3, 30_000), []
    for most in (np.inf, 0):
        monkeypatch.setattr(drawing, "_MOST_PLAIN_POINTS", most)
        axes = Figure((2, 2)).subplots()
        drawing.scatter(axes, x, y, clusters)
        axes.set(xscale="log", ylim=(0, 9))
        axes.set_axis_off()
        (canvas := FigureCanvasAgg(axes.figure)).draw()
        pictures.append(np.array(canvas.buffer_rgba(), int))
    assert pictures[0].std() > 10
    assert np.abs(pictures[0] - pictures[1]).mean() < 1
