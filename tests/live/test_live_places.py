"""A watch against the analysis of the finished file."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from following import assert_same_hits, growing
from instrument_files import Hit, write_dta
from signals import burst

import tincry
from tincry.live import locating
from tincry.live.board import Board

SPEED = 5000
SENSORS = np.array([[0, 0], [0.2, 0], [0.4, 0], [0, 0.3], [0.2, 0.3], [0.4, 0.3], [0.7, 0.15]])
PLACES = ["location", "zone", "x_m", "y_m", "error_m", "distance_m", "selected", "left_out"]


def sensor_file(folder, places=SENSORS):
    table = pd.DataFrame(places, columns=["x_m", "y_m"]).assign(channel=lambda own: own.index + 1)
    table.assign(guard=table["channel"] == 7).to_csv(folder / "sensors.csv", index=False)
    return folder / "sensors.csv"


def plate(folder, count=60, has_waveform=False):
    """The file's content, and the sources. Some are heard by few sensors, have a late hit, or lie past the guard."""
    random, hits = np.random.default_rng(0), []
    sources = random.uniform([0.03, 0.03], [0.37, 0.27], (count, 2))
    sources[9::17] = [0.75, 0.15]
    for number, source in enumerate(sources):
        delays = np.linalg.norm(SENSORS - source, axis=1) / SPEED + random.normal(0, 2e-7, len(SENSORS))
        order = np.argsort(delays)[: (1, 7, 7, 7, 2, 7, 4)[number % 7]]
        delays[order[-1]] += 2e-5 * (number % 10 == 3)
        for each in order:
            volts = burst(2e5) + random.normal(0, 1e-5, len(burst(2e5)))
            hits.append(Hit(1 + number / 4 + delays[each], each + 1, volts, has_waveform))
    write_dta(folder / "whole", hits, gains_db=dict.fromkeys(range(1, 8), 40))
    return (folder / "whole").read_bytes(), sources


def located(path, **options):
    return tincry.locate_events(tincry.find_hits(path, jobs=1), **options).hits.all


def test_the_first_events_get_the_very_places_of_the_finished_file(tmp_path, follow):
    (content, sources), path = plate(tmp_path, 30, has_waveform=True), tmp_path / "test.DTA"
    options = {"sensors": sensor_file(tmp_path), "speed_m_per_s": SPEED, "jobs": 1}
    run, alerts = follow(path, growing(path, content, 7), restarts=(3,), **options)
    assert_same_hits(run.hits, located(path, **options), PLACES)
    placed = run.events[run.events["location"] == "located"]
    true = sources[np.round((placed["time_s"] - 1) * 4).astype(int)]
    assert np.linalg.norm(placed[["x_m", "y_m"]] - true, axis=1).max() < 0.01
    assert {"located", "guard", "too few hits"} <= run.summary["location"]["events"].keys()
    np.testing.assert_allclose(pd.read_csv(run.folder / "hits.csv")["x_m"], run.hits["x_m"])
    shown = Board(run.folder).look()
    assert (shown["map"]["events"]["x_m"], shown["hits"]) == (placed["x_m"].tolist(), run.hits["selected"].sum())
    assert not alerts


@pytest.mark.parametrize("pieces", [3, 25])
def test_later_events_are_placed_by_what_the_first_showed(tmp_path, follow, monkeypatch, pieces):
    monkeypatch.setattr(locating, "_EARLY_HITS", 60)
    monkeypatch.setattr(locating, "_EARLY_EVENTS", 10)
    path, options = tmp_path / "test.DTA", {"sensors": sensor_file(tmp_path), "speed_m_per_s": SPEED, "jobs": 1}
    run, _ = follow(path, growing(path, plate(tmp_path)[0], pieces), restarts=(pieces // 2,), **options)
    whole = located(path, **options)
    assert_same_hits(run.hits, whole, [each for each in PLACES if each != "error_m"])
    assert run.hits["error_m"].median() == pytest.approx(whole["error_m"].median(), rel=0.3)
    with closing(sqlite3.connect(run.folder / "journal.sqlite")) as journal:
        assert journal.execute("SELECT count(*) FROM chunks").fetchone()[0] > 1
    sensor_file(tmp_path, SENSORS * 1.1)
    with pytest.raises(tincry.InputError, match="has changed since this watch began"):
        follow(path, [], **options)


def test_a_wrong_speed_gives_an_alert_and_no_places_however_long_the_test(tmp_path, follow, monkeypatch):
    monkeypatch.setattr(locating, "_MOST_EARLY_HITS", 120)
    path, options = tmp_path / "test.DTA", {"sensors": sensor_file(tmp_path), "speed_m_per_s": 3200, "jobs": 1}
    run, alerts = follow(path, growing(path, plate(tmp_path)[0], 2), **options)
    assert [(each["alert"], "wave speed" in each["reason"]) for each in alerts] == [("location", True)]
    assert run.hits["x_m"].isna().all()


def test_a_calibration_gives_its_stored_places(tmp_path, follow):
    folder = Path(__file__).parents[1] / "stored" / "calibration-1"
    run, _ = follow(folder / "hits.csv", [], sensors=folder / "sensors.csv", calibration=folder, jobs=1)
    then = pd.read_csv(folder / "answers.csv")
    assert run.events["location"].tolist() == then["location"].tolist()
    np.testing.assert_allclose(run.events[["x_m", "y_m"]], then[["x_m", "y_m"]], atol=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "cannot be estimated while a test runs"),
        ({"speed_m_per_s": SPEED, "sensors": ""}, "Add --sensors"),
        ({"speed_m_per_s": SPEED, "positions": "breaks.csv"}, "cannot calibrate"),
    ],
)
def test_what_takes_the_whole_test_is_asked_for_at_the_start(tmp_path, options, message):
    with pytest.raises(tincry.InputError, match=message):
        tincry.watch(tmp_path, out=tmp_path / "live", **{"sensors": sensor_file(tmp_path)} | options)
    assert not (tmp_path / "live").exists()


def test_real_breaks_whose_file_grows(tmp_path, follow, real_data):
    folder, path = real_data / "plate-location", tmp_path / "test.pridb"
    for suffix in (".pridb", ".tradb"):
        shutil.copyfile(folder / f"PLBS8_QI090_T1{suffix}", path.with_suffix(suffix))

    def keep(last):
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("ATTACH ? AS whole", (f"{folder / 'PLBS8_QI090_T1.pridb'}",))
            database.execute("DELETE FROM main.ae_data WHERE SetID > ?", (last,))
            database.execute("INSERT OR IGNORE INTO main.ae_data SELECT * FROM whole.ae_data WHERE SetID <= ?", (last,))

    keep(10)
    options = {"sensors": folder / "sensors-8.csv", "speed_m_per_s": 6200, "jobs": 1}
    run, _ = follow(path, [lambda last=last: keep(last) for last in (60, 150, 10**6)], restarts=(1,), **options)
    assert_same_hits(run.hits, located(path, **options), PLACES)
    assert run.summary["location"]["events"]["located"] > 5
