import shutil

import numpy as np
import pandas as pd
import pytest
from signals import two_tones

import tincry
from tincry.store.labels import labels_path
from tincry.store.recipes import load_recipe
from tincry.store.study import Study, studies_in


@pytest.mark.parametrize(
    ("name", "folder"),
    [("../up", "__up"), ("a:b*c", "a_b_c"), ("NUL", "_NUL"), ("end. ", "end_"), ("", "study"), ("é 45°", "é 45°")],
)
def test_any_name_gives_a_new_folder_that_windows_allows(tmp_path, name, folder):
    assert [Study.created(tmp_path, name).folder for _ in "12"] == [tmp_path / folder, tmp_path / f"{folder} 2"]


def test_a_run_keeps_the_side_tables_as_they_were(tmp_path):
    study = Study.created(tmp_path, "plate")
    study.save_table("locate.sensors", pd.DataFrame({"channel": [1], "x_mm": [5]}))
    first = study.new_setup("run")
    study.save_table("locate.sensors", pd.DataFrame({"channel": [1], "x_mm": [9]}))
    places = [
        pd.read_csv(load_recipe(each.recipe).locate.sensors)["x_mm"][0] for each in (first, study.new_setup("run"))
    ]
    assert places == [5, 9]
    assert [each.run.name for each in study.setups] == ["run-1", "run-2"]
    assert len({labels_path(each.run) for each in study.setups}) == 1


def test_a_study_that_is_moved_finds_what_lies_in_it(tmp_path):
    study = Study.created(tmp_path / "here", "a", [tmp_path / "here" / "a" / "sample.npz", tmp_path / "test.pridb"])
    study.save_table("load.specimens", pd.DataFrame({"source": ["a"]}))
    shutil.move(tmp_path / "here", tmp_path / "there")
    [moved] = studies_in(tmp_path / "there")
    assert moved.inputs == [moved.folder / "sample.npz", tmp_path / "test.pridb"]
    assert moved.recipe.load.specimens == str(moved.folder / "specimens.csv")


def test_a_study_among_the_recordings_is_not_read_as_one_of_them(tmp_path):
    np.savez(tmp_path / "test.npz", **two_tones(4))
    study = Study.created(tmp_path, "a", [tmp_path])
    np.savez(study.folder / "sample.npz", **two_tones(4, seed=1))
    dataset = tincry.read(study.inputs)
    assert ([each.name for each in dataset.sources], list(dataset.warnings)) == (["test"], [])


def test_a_run_is_not_deleted_with_the_users_files_or_while_a_setting_needs_it(tmp_path, monkeypatch):
    monkeypatch.setattr("tincry.report.write_report", lambda *_: None)
    study = Study.created(tmp_path, "a")
    tincry.make_run(tincry.find_hits(two_tones(4))).save((setup := study.new_setup("run")).run)
    (setup.run / "notes.txt").write_text("mine")
    with pytest.raises(tincry.InputError, match=r"notes\.txt"):
        study.delete(setup)
    (setup.run / "notes.txt").unlink()
    study.change({"locate.calibration": str(setup.run)})
    with pytest.raises(tincry.InputError, match="in use"):
        study.delete(setup)
    study.change({"locate.calibration": None})
    study.delete(setup)
    assert sorted(each.name for each in study.folder.iterdir()) == ["recipe.toml", "study.toml"]
