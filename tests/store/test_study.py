import shutil
from threading import Timer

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


def test_a_table_that_the_user_keeps_in_the_study_is_neither_written_nor_copied(tmp_path):
    study = Study.created(tmp_path, "a")
    (mine := study.folder / "specimens.csv").write_text(text := "Sample;Curve\na;a.csv\n")
    study.change({"load.specimens": str(mine)})
    assert load_recipe(study.new_setup("run").recipe).load.specimens == str(mine)
    study.drop_table("load.specimens")
    saved = {study.save_table("load.specimens", pd.DataFrame({"source": [name]})) for name in "ab"}
    assert (saved, mine.read_text()) == ({study.folder / "specimens-2.csv"}, text)
    study.drop_table("load.specimens")
    assert list(study.folder.glob("*.csv")) == [mine]


def test_a_setting_is_saved_while_its_file_is_being_read(tmp_path):
    (study := Study.created(tmp_path, "a")).change({"cluster.k": 2})
    with (study.folder / "recipe.toml").open() as reader:
        (closer := Timer(0.1, reader.close)).start()
        study.change({"cluster.k": 3})
        closer.join()
    assert study.recipe.cluster.k == 3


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


def test_a_recipe_named_study_makes_no_study_of_its_folder(tmp_path):
    (folder := tmp_path / "tests").mkdir()
    (folder / "study.toml").write_text("[cluster]\nk = 2")
    np.savez(folder / "test.npz", **two_tones(4))
    assert (len(tincry.read(tmp_path).hits), studies_in(tmp_path)) == (4, [])
    assert labels_path(folder / "run").name == "run.labels"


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
    (other := Study.created(tmp_path, "b")).change({"locate.sensors": str(setup.folder / "sensors.csv")})
    with pytest.raises(tincry.InputError, match="of the study b"):
        study.delete(setup)
    other.change({"locate.sensors": None})
    study.delete(setup)
    assert sorted(each.name for each in study.folder.iterdir()) == ["recipe.toml", "study.toml"]
