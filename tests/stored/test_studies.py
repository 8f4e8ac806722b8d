"""A study of format 1, whose first run was cancelled on another computer. Never make these files again."""

import shutil
from pathlib import Path

import pytest
from served import app_in, commands_in_this_process

import tincry
from tincry.store.study import Study


@pytest.fixture
def study(tmp_path):
    return Study(shutil.copytree(Path(__file__).with_name("study-1"), tmp_path / "moved"))


def test_its_inputs_settings_and_tables_open(study):
    hits = tincry.find_hits(study.inputs, recipe=study.recipe).all.query("selected")
    assert hits["stress_pa"].tolist() == pytest.approx([10e6, 12e6])
    assert (hits["batch"].tolist(), study.owns("specimens.csv")) == (["-45", "-45"], True)
    assert study.new_setup("run").run.name == "run-2"


def test_its_run_goes_on_in_the_new_place_with_the_tables_of_then(study, monkeypatch):
    monkeypatch.setattr("tincry.report.write_report", lambda *_: None)
    commands_in_this_process(monkeypatch)
    with app_in(study.folder.parent) as app:
        entry = app.finished(study)
        assert (entry["state"], "tincry-studies" in entry["command"]) == ("cancelled", False)
        assert (study.setups[0].folder / "command.txt").read_text(encoding="utf-8").strip() == entry["command"]
        app.ask("runs/again", study=study.name, name="run-1")
        assert app.finished(study)["state"] == "done"
    assert tincry.load_run(study.folder / "run-1").hits["stress_pa"].max() == pytest.approx(30e6)
