"""The filter of a selection, tried by a new analysis against the selection worked out here."""

import numpy as np
import pandas as pd
import pytest
from made_runs import clustered, made_hits
from mapped import hits_of, located, sensor_file
from matplotlib.path import Path
from structures import Plate

import tincry
from tincry.app.explore.conditions import filter_for
from tincry.app.explore.questions import Choice, Labelling
from tincry.app.explore.table import HitTable

HITS = made_hits(1500).assign(channel=np.arange(1500) % 2 + 1, source=["it's", "b", "b"] * 500)
HITS = HITS.assign(**{"Ply (°)": np.where(np.arange(1500) % 7, np.arange(1500) % 90, np.nan)})
TIME, AMPLITUDE, DURATION = {"column": "time_s"}, {"column": "amplitude_db"}, {"column": "duration_s", "log": True}
LATE = {"x": TIME, "y": AMPLITUDE, "corners": [(1600.123, 30.7), (999.634, 300.1)]}
LASSO = [(41.234567, 0.7123456), (58.7654321, 1.2345678), (47.1234567, 1.3333333), (52.3456789, 2.2345678)]


@pytest.fixture(scope="module")
def run():
    return clustered(HITS, clusters=3)


def offer(run, folder, keep=True, **choice):
    return filter_for(HitTable(run, folder / "run"), Choice(**choice), keep)


def passing(text):
    return tincry.find_hits(HITS, filter=text).all["selected"].to_numpy()


@pytest.mark.parametrize("keep", [True, False])
@pytest.mark.parametrize(
    ("choice", "marks"),
    [
        ({"selection": [LATE]}, lambda hits: hits["time_s"] >= 1000),
        (
            {"selection": [{"x": AMPLITUDE, "y": DURATION, "corners": [(44.4444, 1.11111), (55.5555, 1.77777)]}]},
            lambda hits: (
                hits["amplitude_db"].between(44.4444, 55.5555)
                & np.log10(hits["duration_s"]).between(-4.88889, -4.22223)
            ),
        ),
        (
            {"selection": [{"x": AMPLITUDE, "y": DURATION, "corners": LASSO}]},
            lambda hits: Path(LASSO).contains_points(np.c_[hits["amplitude_db"], np.log10(hits["duration_s"]) + 6]),
        ),
        (
            {"selection": [{"x": {"column": "Ply (°)"}, "y": TIME, "corners": [(-5, -5), (95, 2000)]}]},
            lambda hits: hits["Ply (°)"].notna(),
        ),
        (
            {
                "filters": {"channel": 2, "amplitude_db": (None, 50)},
                "selection": [LATE, {"colour": "source", "name": "it's"}],
            },
            lambda hits: hits.eval("channel == 2 and amplitude_db <= 50 and (time_s >= 1000 or source != 'b')"),
        ),
        (
            {"filters": {"time_s": (0, 90)}, "selection": [{"colour": "cluster", "name": "2"}]},
            lambda hits: (hits["time_s"] <= 90) & (hits["cluster"] == 2),
        ),
    ],
    ids=["open box", "box", "lasso", "gaps", "several", "cluster"],
)
def test_a_rerun_has_just_the_chosen_hits(run, tmp_path, choice, marks, keep):
    found, wanted = offer(run, tmp_path, keep, **choice), np.asarray(marks(run.hits), bool) == keep
    assert (passing(found["filter"]) == wanted).all()
    assert found["left"] == wanted.sum()
    assert ("one by one" in found["note"]) == ("cluster" in str(choice))


def test_it_reads_as_one_would_write_it(run, tmp_path):
    found = offer(run, tmp_path, False, selection=[LATE], filters={"channel": 1})
    assert (found["filter"], found["words"]) == (
        "not (channel == 1 and time_s >= 1000)",
        "Channel 1 and Time from 1000 s",
    )


def test_it_narrows_the_runs_own_filter_unless_the_removed_hits_are_chosen_too(tmp_path):
    run = clustered(HITS, clusters=2, filter="channel == 1 or time_s < 5")
    assert offer(run, tmp_path, selection=[LATE])["filter"] == "(channel == 1 or time_s < 5) and (time_s >= 1000)"
    assert offer(run, tmp_path, selection=[LATE], filters={"removed": True})["filter"] == "time_s >= 1000"


@pytest.mark.parametrize(
    ("part", "keep", "reason"),
    [
        ({"x": {"column": "pc1"}, "y": TIME, "corners": [(-9, 0), (9, 900)]}, True, "“PCA 1” is a result.*901 hits"),
        ({"colour": "cluster", "name": "2"}, False, "“Cluster” is a result"),
        ({"colour": "your labels", "name": ""}, False, "cannot see your labels"),
        (LATE | {"corners": [(-9, -9), (-1, -1)]}, True, "No hit would be left"),
        (LATE | {"corners": [(-9, -9), (-1, -1)]}, False, "leave no hit out"),
    ],
)
def test_why_there_is_none(run, tmp_path, part, keep, reason):
    HitTable(run, tmp_path / "run").label(Labelling(run="", tab="", label="odd", row=3))
    with pytest.raises(tincry.InputError, match=reason):
        offer(run, tmp_path, keep, selection=[part])


def test_it_names_no_column_that_comes_after_the_filter(tmp_path):
    random, plate = np.random.default_rng(0), Plate()
    hits = hits_of(plate, plate.sources(12, random), random).assign(x_m=lambda own: own["time_s"])
    run = located(hits, sensors=sensor_file(plate, tmp_path / "sensors.csv"))
    table, before = HitTable(run, tmp_path / "run"), tincry.find_hits(hits).all
    later = [name for name in table.numeric if name not in before or not pd.Series.equals(before[name], run.hits[name])]
    assert {"x_m", "x_m_input", "distance_m"} <= {*later}
    for name in later:
        part = {"x": {"column": name}, "y": TIME, "corners": [(-1e9, 0), (1e9, 5.5)]}
        assert "one by one" in filter_for(table, Choice(selection=[part]), True)["note"]
