import csv
import json
import os
import time
from pathlib import Path

import pandas as pd
import pytest

import tincry
from tincry import InputError
from tincry.store import Run, load_run
from tincry.store.folder import check_target, staged, write_run


def save(folder, note="first", **details):
    hits = pd.DataFrame({"hit_id": [0, 1], "load_n": [-1.5, 2.0], "=name": pd.Categorical(["=1+1", 'é, "b"'])})
    run = Run(
        hits,
        {"note": note, "gap": float("nan"), "provenance": {"versions": {"tincry": "0"}}},
        "seed = 0",
        details,
    )
    with staged(folder) as stage:
        write_run(run, stage.folder)
    return run


def test_a_run_opens_as_it_was_written(tmp_path):
    run = save(tmp_path / "run", extra=pd.DataFrame({"a": [1]}))
    opened = load_run(tmp_path / "run")
    pd.testing.assert_frame_equal(opened.hits, run.hits)
    assert (opened.summary["gap"], opened.details["extra"]["a"].tolist()) == (None, [1])


def test_text_stays_text_in_a_spreadsheet_and_numbers_stay_numbers(tmp_path):
    save(tmp_path / "run")
    with (tmp_path / "run" / "hits.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert rows == [["hit_id", "load_n", "'=name"], ["0", "-1.5", "'=1+1"], ["1", "2", 'é, "b"']]


def test_replacing_a_run_drops_its_files_and_keeps_the_users(tmp_path):
    save(tmp_path / "run", extra=pd.DataFrame({"a": [1]}))
    (tmp_path / "run" / "details" / "notes.txt").write_text("mine")
    save(tmp_path / "run", "second")
    opened = load_run(tmp_path / "run")
    assert (opened.summary["note"], opened.details) == ("second", {})
    save(tmp_path / "run", "third")
    assert (tmp_path / "run" / "details" / "notes.txt").read_text() == "mine"
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_a_table_that_the_user_edited_outlives_its_run(tmp_path):
    def save_with_tables():
        with staged(tmp_path / "run") as stage:
            (stage.folder / "tables").mkdir()
            for name in ("stages.csv", "groups.csv"):
                (stage.folder / "tables" / name).write_text("ours")
            write_run(Run(pd.DataFrame(), {"provenance": {"versions": {"tincry": "0"}}}, "", {}), stage.folder)

    save_with_tables()
    (stages := tmp_path / "run" / "tables" / "stages.csv").write_text("mine")
    os.utime(stages, (time.time() + 60,) * 2)
    save_with_tables()
    save_with_tables()
    found = {each.name: each.read_text() for each in stages.parent.iterdir()}
    assert found == {"stages.csv": "ours", "groups.csv": "ours", "stages (yours).csv": "mine"}


def test_a_failure_leaves_the_old_run(tmp_path):
    save(tmp_path / "run")
    with pytest.raises(KeyboardInterrupt), staged(tmp_path / "run"):
        raise KeyboardInterrupt
    assert load_run(tmp_path / "run").summary["note"] == "first"
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def lock(monkeypatch, ending, times=100):
    rename, refusals = Path.rename, iter(range(times))

    def refuse(path, target):
        if path.name.endswith(ending) and next(refusals, None) is not None:
            raise PermissionError(13, "Access is denied")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", refuse)
    monkeypatch.setattr("tincry.store.whole_files._RETRIES_S", (0, 0, 0))


@pytest.mark.parametrize(("times", "notes"), [(2, {"run": "second"}), (100, {"run": "first", "run-2": "second"})])
def test_a_run_outlives_a_spreadsheet_that_holds_the_old_one(tmp_path, monkeypatch, times, notes):
    save(tmp_path / "run")
    lock(monkeypatch, "run", times)
    save(tmp_path / "run", "second")
    assert {each.name: load_run(each).summary["note"] for each in tmp_path.iterdir()} == notes


def test_the_command_says_where_the_run_went(tmp_path, monkeypatch):
    save(tmp_path / "run")
    lock(monkeypatch, "run")
    run = tincry.analyze(pd.DataFrame({"amplitude_db": [40, 50]}), out=tmp_path / "run")
    assert (run.folder.name, "This run is in run-2." in run.summary["warnings"][-1]) == ("run-2", True)


def test_a_new_folder_that_cannot_be_moved_leaves_the_old_run(tmp_path, monkeypatch):
    save(tmp_path / "run")
    lock(monkeypatch, ".new")
    with pytest.raises(InputError, match="Close any program"):
        save(tmp_path / "run", "second")
    assert load_run(tmp_path / "run").summary["note"] == "first"


@pytest.mark.parametrize("content", ["[]", '{"format_version": 1}', "thesis"])
def test_a_folder_that_is_not_a_run_is_never_replaced(tmp_path, content):
    (tmp_path / "summary.json").write_text(content)
    with pytest.raises(InputError, match="not a tincry run"):
        save(tmp_path)
    assert (tmp_path / "summary.json").read_text() == content


def test_a_run_that_holds_an_input_is_not_replaced(tmp_path):
    save(tmp_path / "run")
    with pytest.raises(InputError, match="holds an input"):
        check_target(tmp_path / "run", [tmp_path / "run" / "hits.csv"])


def test_a_newer_format_is_refused(tmp_path):
    save(tmp_path / "run")
    path = tmp_path / "run" / "summary.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))
    with pytest.raises(InputError, match="newer tincry"):
        load_run(tmp_path / "run")
