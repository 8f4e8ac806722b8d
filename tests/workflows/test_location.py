import numpy as np
import pandas as pd
import pytest
from command import tincry as command
from signals import burst

import tincry

SENSORS = np.array([[0, 0], [400, 0], [400, 300], [0, 300], [150, 100]])
SOURCES = np.array([(x, y) for x in (60, 150, 240, 330) for y in (50, 120, 190, 250)])
PATHS_MM = np.linalg.norm(SOURCES[:, None] - SENSORS, axis=2)
HITS = pd.DataFrame(
    {
        "time_s": (np.arange(16)[:, None] + PATHS_MM / 5e6).ravel(),
        "channel": np.tile(np.arange(1, 6), 16),
        "amplitude_db": 60.0,
    }
)


@pytest.fixture
def files(tmp_path):
    sensors = pd.DataFrame(SENSORS / 10, columns=["X (cm)", "Y (cm)"]).assign(Channel=range(1, 6))
    sensors.to_csv(tmp_path / "sensors.csv", sep=";", decimal=",", index=False)
    pd.DataFrame(SOURCES, columns=["x_mm", "y_mm"]).assign(time_s=range(16)).to_csv(
        tmp_path / "positions.csv", index=False
    )
    return {"sensors": tmp_path / "sensors.csv", "positions": tmp_path / "positions.csv"}


@pytest.mark.parametrize("origin", ["given", "calibrated", "estimated"])
def test_hits_become_events_at_their_sources(files, origin):
    options = {"given": {"speed_m_per_s": 5000}, "calibrated": {"positions": files["positions"]}, "estimated": {}}[
        origin
    ]
    run = tincry.analyze(HITS, sensors=files["sensors"], **options)
    assert run.summary["location"]["speed_from"] == origin
    np.testing.assert_allclose(run.events[["x_m", "y_m"]], SOURCES / 1e3, atol=1e-4)
    np.testing.assert_allclose(run.hits.sort_values("record")["distance_m"], PATHS_MM.ravel() / 1e3, atol=2e-4)
    assert run.events["zone"].tolist() == (PATHS_MM.argmin(axis=1) + 1).tolist()


def test_an_event_that_a_guard_hears_first_is_left_out(files):
    files["sensors"].write_text("channel,x_mm,y_mm,guard\n1,0,0,\n2,400,0,\n3,400,300,\n4,0,300,no\n5,,,yes\n")
    run = tincry.analyze(HITS, sensors=files["sensors"], speed_m_per_s=5000)
    guarded = PATHS_MM.argmin(axis=1) == 4
    assert run.events["location"].tolist() == np.where(guarded, "guard", "located").tolist()
    assert run.hits["selected"].sum() == 4 * np.sum(~guarded)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("channel,x_mm\n1,0\n", ["--filter", "channel == 1"], "too few sensors"),
        ("channel,x_mm\n1,0\n2,9\n3,20\n4,30\n", [], "no position for channel 5"),
        ("channel,x,y\n1,0,0\n2,9,0\n", [], "unit"),
        ("channel,x_mm\n1,0\n1,9\n", [], "stands twice"),
        ("channel,x_mm\n1,0\n2,400\n", ["--filter", "channel < 3"], "--speed"),
        ("channel,x_mm\n1,0\n2,400\n", ["--speed", "5.4"], "speed_m_per_s"),
    ],
)
def test_faults_are_named(tmp_path, text, options, message):
    np.savez(tmp_path / "hits.npz", waveforms=np.ones((80, 16)), rate_hz=1e6, **HITS.to_dict("list"))
    (tmp_path / "sensors.csv").write_text(text)
    outcome = command(
        "analyze", tmp_path / "hits.npz", "--sensors", tmp_path / "sensors.csv", "--out", tmp_path / "run", *options
    )
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err


def test_places_are_learnt_from_signals_that_change_with_distance(files, tmp_path):
    waveforms = np.array([burst(400e3 - 600 * path) for path in PATHS_MM.ravel()])
    waveforms += np.random.default_rng(0).normal(0, 3e-6, waveforms.shape)
    arrays = {"waveforms": waveforms, "rate_hz": 2e6} | {name: HITS[name].to_numpy() for name in ("time_s", "channel")}
    quick = {"features.sets": ["spectrum"], "classify.folds": 4, "classify.trees": 20}
    run = tincry.train(arrays, settings=quick, out=tmp_path / "run", **files)
    assert run.hits.groupby("position")["fold"].nunique().eq(1).all()
    assert run.summary["location"]["median_miss_m"] < 0.03
    events = tincry.predict(tmp_path / "run", arrays).events
    assert np.median(np.linalg.norm(events[["x_m", "y_m"]] - SOURCES / 1e3, axis=1)) < 0.03
    run = tincry.train(arrays, settings=quick | {"locate.task": "close-far", "locate.close_m": 0.2}, **files)
    assert run.hits.sort_values("record")["label"].tolist() == np.where(PATHS_MM.ravel() < 200, "close", "far").tolist()


def test_a_vallen_set_up_gives_the_sensors_and_the_speed(real_data):
    run = tincry.analyze(real_data / "vallen" / "sample.pridb", sensors=real_data / "vallen" / "sample.vaex")
    assert run.summary["location"]["speeds_m_per_s"] == [5000]
    assert run.events[["x_m", "y_m"]].iloc[0].tolist() == pytest.approx([0.22, 0.36], abs=0.02)


def test_pencil_lead_breaks_on_a_plate(real_data):
    folder = real_data / "plate-location"
    files = sorted(folder.glob("PLBS8*.pridb"))
    found = tincry.analyze(
        files, clusters=1, sensors=folder / "sensors-8.csv", positions=folder / "positions.csv"
    ).summary["location"]
    assert found["known_placed"] >= 0.95 * 63
    assert found["median_miss_m"] <= 2.3e-3


def test_hits_that_a_filter_removed_form_no_events(files):
    blips = pd.DataFrame({"time_s": np.arange(16) - 20e-6, "channel": 5, "amplitude_db": 30.0})
    run = tincry.analyze(
        pd.concat([HITS, blips]), sensors=files["sensors"], speed_m_per_s=5000, filter="amplitude_db > 35"
    )
    np.testing.assert_allclose(run.events[["x_m", "y_m"]], SOURCES / 1e3, atol=1e-4)
    assert (set(run.events["hits"]), run.hits["event_id"][~run.hits["selected"]].count()) == ({5}, 0)


@pytest.mark.parametrize("others", [["b"], ["b", "c", "d"]])
def test_recordings_of_another_plate_are_named_and_do_not_spoil_the_speed(files, others):
    random = np.random.default_rng(0)
    wrong = [
        HITS.assign(
            source=name, channel=np.tile(np.roll(np.arange(1, 6), 1 + at), 16), amplitude_db=random.uniform(50, 70, 80)
        )
        for at, name in enumerate(others)
    ]
    known = pd.read_csv(files["positions"])
    pd.concat([known.assign(source=name) for name in ["a", *others]]).to_csv(files["positions"], index=False)
    run = tincry.analyze(pd.concat([HITS.assign(source="a"), *wrong]), **files)
    found = run.summary["location"]
    assert (found["misfit_sources"], found["speeds_m_per_s"], found["known_placed"]) == (others, [5000], 16)
    assert any("The known breaks of b" in each for each in run.summary["warnings"])


def test_the_error_of_learnt_places_holds_nine_in_ten_of_a_new_recording(real_data):
    folder = real_data / "plate-location"
    *known, new = sorted(folder.glob("PLBS8*.pridb"))
    model = tincry.train(known, sensors=folder / "sensors-8.csv", positions=folder / "positions.csv")
    assert (
        0.75 <= tincry.predict(model, new, positions=folder / "positions.csv").summary["location"]["within_error"] < 1
    )
