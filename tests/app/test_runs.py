import os
import shlex
import time

import numpy as np
import pandas as pd
import pytest
from command import tincry as command
from served import Refused, app_in
from signals import two_tones

import tincry
from tincry.app.records import command_line


@pytest.fixture
def study(app, tmp_path):
    np.savez(tmp_path / "<b>é test.npz".replace("<b>", "<b>" * (os.name != "nt")), **two_tones())
    return app.study(list(tmp_path.glob("*.npz")), "a & b")


def at_work(app, study):
    while not (tasks := list(app.desk.tasks._active.values()))[0].worker:
        time.sleep(0.01)
    return tasks[0].worker.process


def test_runs_are_made_compared_and_repeated_by_their_command(app, study, page, tmp_path):
    from playwright.sync_api import expect

    page.goto(app.link("run", study=study.name))
    page.get_by_label("Number of clusters").fill("none")
    page.get_by_role("button", name="Run analysis").click()
    expect(page.get_by_label("Number of clusters")).to_be_focused()
    assert study.setups == []
    page.get_by_label("Number of clusters").fill("3")
    page.get_by_role("button", name="Run analysis").click()
    expect(page.get_by_text("Verdict:")).to_be_visible()
    [setup] = study.setups
    hits = tincry.load_run(setup.run).hits
    assert hits["cluster"].nunique() == 3
    page.get_by_role("link", name="Adjust and save").click()
    expect(page.get_by_role("heading", name="Activity", exact=True, level=2)).to_be_visible()
    page.go_back()

    shown = page.locator(".command code").text_content()
    assert shown == (setup.folder / "command.txt").read_text(encoding="utf-8").strip()
    other = study.new_setup("run")
    assert command(*shlex.split(shown)[1:-1], tmp_path / "again").status == 0
    pd.testing.assert_frame_equal(tincry.load_run(tmp_path / "again").hits, hits)

    tincry.analyze(study.inputs, clusters=2, out=other.run)
    page.reload()
    page.get_by_label("Compare with").select_option("run-2")
    expect(page.get_by_role("row", name="Number of clusters 3 2")).to_be_visible()
    expect(page.get_by_text("They share 60 hits")).to_be_visible()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete it").click()
    expect(page.get_by_role("heading", name="run-2", level=1)).to_have_text("run-2")
    assert study.setups == [other]


@pytest.mark.worker
def test_a_crash_a_cancel_and_the_end_of_the_app_lose_nothing(app, study):
    study.change({"cluster.k": 2})
    for _ in range(2):
        app.ask("runs/analyze", study=study.name)
    app.ask("runs/cancel", study=study.name, name="run-2")
    with pytest.raises(Refused, match="at work"):
        app.ask("runs/delete", study=study.name, name="run-1")
    with app_in(app.desk.folder) as second:
        assert second.desk.tasks.about(study.setups[0])["state"] == "running"
        for action in ("again", "delete", "cancel"):
            with pytest.raises(Refused, match="at work"):
                second.ask(f"runs/{action}", study=study.name, name="run-1")
    at_work(app, study).kill()
    while app.desk.tasks._active:
        time.sleep(0.01)
    study.change({"select.filter": "amplitude > 45"})
    app.ask("runs/analyze", study=study.name)
    assert "amplitude_db" in app.finished(study)["message"]
    app.ask("runs/again", study=study.name, name="run-2")
    process = at_work(app, study)
    app.desk.close()
    assert not process._popen or process._popen.poll() is not None
    with app_in(app.desk.folder) as later:
        runs = later.ask("study/about", study=study.name)["runs"]
    assert [(each["state"], each["exists"]) for each in runs] == [
        ("failed", False),
        ("cancelled", False),
        ("failed", False),
    ]
    assert "unharmed" in runs[0]["message"]
    assert study.recipe.cluster.k == 2


def test_a_run_of_a_command_becomes_a_study_that_repeats_it(app, study, tmp_path, monkeypatch):
    monkeypatch.setattr("tincry.report.write_report", lambda *_: None)
    run = tincry.analyze(study.inputs, clusters=2, filter="record > 3", out=tmp_path / "old")
    adopted = app.desk.study(app.ask("study/adopt", run=run.folder))
    assert (adopted.inputs, adopted.recipe.to_toml()) == (study.inputs, run.recipe)


def test_a_command_is_quoted_for_the_shell():
    quoted = '"a & b" --out "C:\\x y\\\\"' if os.name == "nt" else "'a & b' --out 'C:\\x y\\'"
    assert command_line(["analyze", "a & b", "--out", "C:\\x y\\"]) == f"tincry analyze {quoted}"


def test_advice_for_the_command_line_is_worded_for_the_page(app, page, tmp_path):
    np.save(tmp_path / "bare.npy", np.zeros(5000))
    with pytest.raises(tincry.InputError, match="--rate") as caught:
        tincry.read(tmp_path / "bare.npy")
    page.goto(app.link("run", study=app.study([tmp_path / "bare.npy"]).name))
    page.get_by_role("button", name="Run analysis").wait_for()
    page.evaluate("(text) => import('kit/parts.js').then((kit) => kit.toast(text, 'bad'))", str(caught.value))
    page.get_by_text("does not state its sampling rate. Give it under Sampling rate.").wait_for()
    page.get_by_role("link", name="Sampling rate").click()
    page.locator("#toasts .note").wait_for(state="detached")
