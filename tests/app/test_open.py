"""The start page and the Open screen, through their answers."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from served import Refused

import tincry
from tincry.app.tasks import Tasks
from tincry.store.recipes import load_recipe


def table(path, headings="Time (s),Amplitude (dB),Counts", more=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(headings + "".join(f"\n{row},{50 + row},{row}{more.format(row)}" for row in range(1, 6)))
    return path


def survey(app, study):
    return app.ask("inputs/survey", study=study.name)


def assign(app, study, form, **answers):
    app.ask("inputs/assign", study=study.name, meanings=form["meanings"], is_curve=form["is_curve"], answers=answers)


def test_a_folder_shows_what_was_read_what_was_not_and_why(app, tmp_path):
    table(tmp_path / "in" / "a.csv")
    (tmp_path / "in" / "a_load.csv").write_text("Time (s),Load (kN)\n0,0\n9,3\n")
    (tmp_path / "in" / "sensors.csv").write_text("channel,x_mm\n1,0\n")
    (tmp_path / "in" / "broken.pridb").write_text("no database")
    found = survey(app, study := app.study([tmp_path / "in"]))
    assert [(each["name"], each["hits"], each["load"]) for each in found["recordings"]] == [("a", 5, "a_load.csv")]
    assert [(Path(each["file"]).name, each["has_places"]) for each in found["unused"]] == [("sensors.csv", True)]
    assert ["broken.pridb is damaged" in each for each in found["faults"]] == [True]
    assert not found["questions"]
    details = app.ask("inputs/details", study=study.name, name="a")
    assert details["table"]["units"] == ["s", "dB", ""]
    assert details["curve"]["extent"] == "0 to 9 s, 0 to 3,000 N"


def test_an_answer_is_in_the_recipe_and_is_only_offered_to_a_later_study(app, tmp_path):
    first, later = (
        app.study([table(tmp_path / name, "Zeit v1.2,Amplitude (dB),Counts")]) for name in ("a.csv", "b.csv")
    )
    [question] = survey(app, first)["questions"]
    assert (question["form"]["guesses"], question["is_needed"], question["before"]) == (
        {"Zeit v1.2": "time_s"},
        False,
        None,
    )
    assign(app, first, question["form"], **{"Zeit v1.2": ("time_s", "ms")})
    assert not survey(app, first)["questions"]
    recipe = load_recipe(first.new_setup("run").recipe)
    assert tincry.read(first.inputs, settings=recipe.read).hits["time_s"].max() == 0.005
    [question] = survey(app, later)["questions"]
    assert question["before"] == {"study": first.name, "answer": {"zeit v1.2": ["time_s", "ms"]}}
    assert not later.settings
    other = app.study([table(tmp_path / "c.csv", "Zeit v1.2,Amplitude (dB),Rise time (us)")])
    assert survey(app, other)["questions"][0]["before"] is None


def test_no_is_an_answer_too(app, tmp_path):
    study = app.study([table(tmp_path / "a.csv", "Time (s),Amplitude (dB),Counts,Load step", ",{}")])
    assign(app, study, survey(app, study)["questions"][0]["form"], **{"Load step": ("", "")})
    assert not survey(app, study)["questions"]
    assert app.desk.dataset(study).hits["Load step"].tolist() == [1, 2, 3, 4, 5]


def test_files_that_lack_the_same_are_asked_about_once(app, tmp_path):
    for name in "abc":
        np.save(tmp_path / f"{name}.npy", np.random.default_rng(ord(name)).normal(size=500))
    study = app.study(sorted(tmp_path.glob("*.npy")))
    [question] = survey(app, study)["questions"]
    assert (question["setting"], len(question["files"])) == ("read.rate_hz", 3)
    with pytest.raises(Refused):
        app.ask("inputs/answer", study=study.name, key=question["key"], changes={"read.rate_hz": -1})
    app.ask("inputs/answer", study=study.name, key=question["key"], changes={"read.rate_hz": 2e6})
    app.ask("inputs/edit", study=study.name, removed=[tmp_path / "b.npy"])
    assert [(each["name"], each["rates_khz"]) for each in survey(app, study)["recordings"]] == [
        ("a", "2,000"),
        ("c", "2,000"),
    ]


@pytest.mark.parametrize("headings", ["Time,Load", "Tiempo,Carga"])
def test_a_load_curve_is_asked_about_before_the_run(app, tmp_path, headings):
    np.savez(tmp_path / "a.npz", waveforms=np.eye(3, 300), rate_hz=1e6)
    (tmp_path / "a.csv").write_text(f"{headings}\n0,0\n2,3\n")
    study, (time, load) = app.study([tmp_path]), headings.split(",")
    [question] = survey(app, study)["questions"]
    assign(app, study, question["form"], **{time: ("time_s", "min"), load: ("load_n", "kN")})
    assert app.ask("inputs/details", study=study.name, name="a")["curve"]["extent"] == "0 to 120 s, 0 to 3,000 N"


def test_a_parametric_input_is_asked_about_until_it_has_a_meaning(app, tmp_path):
    study = app.study([table(tmp_path / "a.csv", "Time (s),Amplitude (dB),Counts,PA0 (mV)", ",{}00")])
    [question] = survey(app, study)["questions"]
    assert [(each["name"], each["low"], each["high"]) for each in question["form"]["inputs"]] == [("pa0", 0.1, 0.5)]
    study.change({"load.parametrics": {"pa0": {"scale": 5000}}})
    assert (survey(app, study)["questions"], survey(app, study)["recordings"][0]["load"]) == ([], "input PA0")


def test_the_apps_own_folder_may_be_the_input(app):
    table(app.desk.folder / "a.csv", "Time,Amplitude (dB),Counts")
    study = app.desk.study(app.ask("home/begin", paths=[app.desk.folder])["study"])
    assign(app, study, survey(app, study)["questions"][0]["form"], Time=("time_s", "s"))
    found = survey(app, study)
    assert ([each["name"] for each in found["recordings"]], found["unused"]) == (["a"], [])


def test_recent_work_has_studies_and_the_runs_of_commands(app):
    stored = next((Path(__file__).parents[1] / "stored").rglob("hits.parquet")).parent
    study = app.study([])
    for run in (study.new_setup("run").run, app.desk.folder / "by command"):
        shutil.copytree(stored, run, copy_function=shutil.copy)
    (app.desk.folder / "other").mkdir()
    (app.desk.folder / "other" / "summary.json").write_text("[]")
    work, summary = app.ask("home/recent")["work"], json.loads((stored / "summary.json").read_bytes())
    assert {each["name"]: each["result"]["hits"] for each in work} == dict.fromkeys(
        ["by command", study.name], summary["counts"]["hits"]
    )
    assert app.ask("home/begin", paths=[run]) == {"screen": "explore", "run": str(run)}
    with pytest.raises(Refused, match="holds no results"):
        app.ask("home/run_folder", run=app.desk.folder / "other")


@pytest.mark.parametrize("scenario", ["demo", "series", "plate"])
def test_a_sample_analyses_what_its_simulation_writes(app, monkeypatch, scenario):
    from tincry.cli.app import run_command

    commands = []
    monkeypatch.setattr(Tasks, "start", lambda _, setup, arguments: commands.append([*arguments, "--out", setup.run]))
    study = app.desk.study(app.ask("home/sample", scenario=scenario))
    run_command([*map(str, commands[0]), "--set", "duration_s=1", "--jobs", "1"], lambda *_: None)
    recipe = load_recipe(commands[1][3])
    assert commands[1][:2] == ["analyze", *study.inputs]
    assert all(Path(path).is_file() for path in filter(None, [recipe.load.specimens, recipe.locate.sensors]))
    assert len(survey(app, study)["recordings"]) == (8 if scenario == "series" else 1)


def test_a_curve_that_came_or_changed_is_noticed(app, tmp_path):
    study = app.study([table(tmp_path / "a.csv")])
    assert not survey(app, study)["recordings"][0]["load"]
    (tmp_path / "a_load.csv").write_text("Time,Load\n0,0\n9,3\n")
    app.ask("inputs/forget", study=study.name)
    assert len(survey(app, study)["questions"]) == 1
    (tmp_path / "a_load.csv").write_text("Time (s),Load (N)\n0,0\n9,3\n")
    assert not survey(app, study)["questions"]
