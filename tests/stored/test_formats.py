"""What a user stored with any format must open in every later release. Never make these files again."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from safetensors import safe_open
from streams import disturbed

import tincry
from tincry.app.explore.table import HitTable
from tincry.report import write_report
from tincry.store import load_run
from tincry.store.journal import open_journal
from tincry.store.model import load_model
from tincry.store.recipes import load_recipe

FOLDER = Path(__file__).parent / "format-1"
ANSWERS = pd.read_csv(FOLDER / "answers.csv")
MODELS = [pytest.param(name, marks=[pytest.mark.torch] * ("cnn" in name)) for name in ANSWERS["model"].unique()]


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("format_version", [1, 2])
def test_a_model_predicts_as_it_did(name, format_version):
    """Format 2 holds the same models; that of the run is the spectral one."""
    path = (
        FOLDER / name if format_version == 1 else FOLDER.with_name("format-2") / name.replace("run", "spectral.tincry")
    )
    hits, then = tincry.predict(path, FOLDER / "tones.npz").hits, ANSWERS[ANSWERS["model"] == name]
    assert hits["predicted"].tolist() == then["predicted"].tolist()
    np.testing.assert_allclose(hits["confidence"], then["confidence"], atol=0.02)


def test_a_model_holds_no_class_name_and_no_setting_that_it_does_not_need(tmp_path):
    tincry.store.save_model(tincry.analyze(FOLDER / "tones.npz", clusters=2).model, tmp_path / "model")
    with safe_open(tmp_path / "model", "numpy") as file:
        header = file.metadata()["header"]
    assert set(json.loads(header)["settings"]) == {"detect", "segment", "measure", "events", "features", "filter"}
    assert all(name.islower() for name in re.findall(r'"estimator": "(.*?)"', header))


def test_the_figures_of_a_stored_run_can_be_drawn():
    axes = tincry.plot.clusters(load_run(FOLDER / "run"), ax=Figure().subplots())
    assert sum(len(line.get_xdata()) for line in axes.lines) == 48


def test_labels_open_with_their_origin(tmp_path):
    shutil.copy(FOLDER / "run.labels", tmp_path)
    run = load_run(FOLDER / "run")
    labelled = HitTable(run, tmp_path / "run").labelled.astype("str")
    assert labelled.iloc[0].tolist() == ["noise", "hit"]
    assert ((labelled["label"] == "matrix") == (run.hits["cluster"] == 1))[1:].all()


def test_a_run_folder_opens_whole(tmp_path):
    run = load_run(FOLDER / "run")
    assert (len(run.hits), len(run.events), run.summary["clustering"]["k"]) == (48, 24, 2)
    assert load_recipe(FOLDER / "run" / "recipe.toml").cluster.k == 2
    write_report(run, tmp_path)
    assert "48 hits" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_model_and_a_runs_recipe_keep_their_fixed_levels_and_their_offsets(tmp_path):
    (tmp_path / "mine.toml").write_text("[detect]\nnoise_deviations = 8")
    recipes = load_model(FOLDER / "kmeans.tincry").settings, load_recipe(FOLDER / "run" / "recipe.toml")
    found = [
        (each.detect.floating, each.detect.stored_hits, each.measure.remove_offset)
        for each in (*recipes, load_recipe(tmp_path / "mine.toml"))
    ]
    assert found == [(False, False, False), (False, False, False), (True, "auto", True)]


def test_a_runs_recipe_leaves_the_path_in_and_a_users_own_does_not(tmp_path):
    (tmp_path / "mine.toml").write_text("[prepare]\npca = 3")
    assert not load_recipe(FOLDER / "run" / "recipe.toml").path.remove
    assert load_recipe(tmp_path / "mine.toml").path.remove


def test_a_watch_of_format_1_goes_on_as_it_began(tmp_path, monkeypatch):
    """Its journal knew neither the settings, the tables nor the parts of a cursor that have come since."""
    monkeypatch.setattr("tincry.live.reporting.write_report", lambda *_: None)
    path, signal = tmp_path / "card.raw", disturbed("offset")[0]
    read = {"raw_type": "float32", "rate_hz": 2e6}
    begun = load_recipe(FOLDER / "run" / "recipe.toml").changed({"read": read, "detect.threshold_db": "auto"})
    path.write_bytes(signal[:1_005_000].tobytes())
    tincry.watch(path, out=tmp_path / "live", recipe=begun, stop_after_s=0.3)
    unknown = {"read": {"encoding"}, "detect": {"floating", "stored_hits"}, "measure": {"remove_offset"}}
    with open_journal(tmp_path / "live") as journal:
        cursors = journal.cursors()
        for cursor in (each for source in cursors.values() for each in source["streams"].values()):
            del cursor["floating"], cursor["thresholds"]
        journal.commit(cursors | {"recipe": begun.to_toml(unknown)})
    with closing(sqlite3.connect(tmp_path / "live" / "journal.sqlite")) as journal:
        known = "name IN ('recipe', 'model', 'faults', 'totals', 'warnings', 'csv') OR name LIKE 'source %'"
        journal.executescript(f"DROP TABLE curves; DROP TABLE lacking; DELETE FROM facts WHERE NOT ({known})")
    path.write_bytes(signal.tobytes())
    today = begun.changed({"detect.floating": True, "measure.remove_offset": True})
    for _ in range(2):
        tincry.watch(path, out=tmp_path / "live", recipe=today, stop_after_s=0.3)
    hits = pd.read_parquet(tmp_path / "live" / "hits.parquet")
    assert (len(hits), hits["threshold_db"].nunique()) == (199, 1)
    assert pd.read_csv(tmp_path / "live" / "hits.csv")["hit_id"].tolist() == hits["hit_id"].tolist()


def test_a_calibration_with_a_delay_map_gives_the_places_that_it_gave():
    """Of a simulated plate with a slow patch. The last event lies off the map."""
    folder = FOLDER.with_name("calibration-1")
    hits, then = tincry.find_hits(folder / "hits.csv"), pd.read_csv(folder / "answers.csv")
    events = tincry.locate_events(hits, sensors=folder / "sensors.csv", calibration=folder).events
    assert events["location"].tolist() == then["location"].tolist()
    np.testing.assert_allclose(events[["x_m", "y_m"]], then[["x_m", "y_m"]], atol=1e-4)
    np.testing.assert_allclose(events["error_m"], then["error_m"], rtol=0.2)
