"""A preview, made from a run's folder, against a whole analysis with that number of clusters."""

import threading

import numpy as np
import pandas as pd
import pytest
from made_runs import BY_FREQUENCY, made_hits
from served import Refused
from signals import two_tones

import tincry
from tincry.app.explore.answers import explorer_of
from tincry.app.explore.previews import Previews
from tincry.core.interrupts import stop_if_asked
from tincry.report.sentences.verdict import verdict_of
from tincry.series.view import View
from tincry.store.recipes import load_recipe
from tincry.store.signals import Signals


def previews_of(folder):
    return Previews(run := tincry.load_run(folder), Signals(run))


def check_previews(inputs, folder, k, **options):
    previews = previews_of(tincry.analyze(inputs, out=folder / "first", jobs=1, **{"clusters": 2} | options).folder)
    whole = tincry.analyze(inputs, jobs=1, **options | {"clusters": k})
    previews.trial(k + 1)
    pd.testing.assert_frame_equal(previews.trial(k).table, whole.hits[["cluster", "cluster_confidence"]])
    assert previews.verdict(k) == verdict_of(View(whole))


@pytest.fixture(autouse=True)
def _no_report(monkeypatch):
    monkeypatch.setattr("tincry.report.write_report", lambda *_: None)


def test_of_joined_sensors_with_a_filter(run, tmp_path):
    check_previews(tmp_path / "data", tmp_path, 3, filter="time_s > 2", seed=4)


def test_of_a_stream(tmp_path):
    signal = np.pad(two_tones(30)["waveforms"], ((0, 0), (3000, 3000))).ravel()
    np.save(tmp_path / "stream.npy", signal + np.random.default_rng(0).normal(0, 3e-6, len(signal)))
    check_previews(tmp_path / "stream.npy", tmp_path, 3, rate_hz=2e6, threshold_db=40, method="kmeans")


def test_of_a_table_that_has_clusters_of_its_own(tmp_path):
    check_previews(made_hits().assign(cluster=7), tmp_path, 3, method="gaussian-mixture", settings=BY_FREQUENCY)


def test_of_a_real_test_with_a_break(real_data, tmp_path):
    folder = real_data / "pla-tensile"
    check_previews(folder / "P0_2.pridb", tmp_path, 4, load=folder / "P0_2.csv", clusters=None)


def test_a_verdict_gives_way_to_the_next_number(run, monkeypatch):
    previews, began, verdicts = previews_of(run.folder), threading.Event(), []

    def endless(*_):
        began.set()
        while not threading.Event().wait(0.01):
            stop_if_asked()

    monkeypatch.setattr("tincry.cluster.trials.judged", endless)
    (judge := threading.Thread(target=lambda: verdicts.append(previews.verdict(3)), daemon=True)).start()
    assert began.wait(60)
    assert previews.trial(4).table["cluster"].max() == 4
    judge.join()
    assert verdicts == [None]


def test_nothing_is_named_from_it_and_an_export_says_what_it_is(run, app):
    asked = {"run": run.folder, "tab": "", "label": "fibre"}
    group = {"colour": "cluster", "k": 3, "name": "1"}
    for target in ({"choice": {"selection": [group]}}, {"choice": {"k": 3}, "cluster": "1"}):
        with pytest.raises(Refused, match="only a preview"):
            app.ask("explore/label", **asked, **target)
    app.ask("explore/label", **asked, cluster="1")
    legend = app.ask("explore/view", run=run.folder, choice={"colour": "cluster", "k": 3})["legend"]
    assert [(each["group"], each["name"]) for each in legend] == [("1", ""), ("2", ""), ("3", "")]
    table = explorer_of(app.desk, run.folder).table.exported(np.arange(60), 3)
    assert (table["cluster"].max(), table["preview_cluster_of_3"].max()) == (2, 3)
    with pytest.raises(Refused, match="Too few hits"):
        app.ask("explore/preview", run=run.folder, k=40)


def test_a_rerun_starts_from_the_shown_run_whatever_the_study_has_become(run, app, monkeypatch):
    started = []
    monkeypatch.setattr(app.desk.tasks, "start", lambda setup, arguments: started.append((setup, arguments)))
    named = tincry.analyze(run.folder.parent / "data", seed=3, settings={"naming.names": {1: "a"}}, out=run.folder)
    study = app.desk.study(app.ask("study/adopt", run=named.folder))
    study.change({"seed": 9, "cluster.method": "kmeans"})
    study.set_inputs([])
    app.ask("explore/rerun", run=run.folder, study=study.name, k=3)
    [(setup, arguments)] = started
    recipe = load_recipe(setup.recipe)
    assert arguments == ["analyze", run.folder.parent / "data" / "é test.npz", "--recipe", setup.recipe]
    assert (recipe.seed, recipe.cluster.method, recipe.cluster.k, recipe.naming.names) == (3, "spectral", 3, {})
    assert (study.recipe.seed, study.recipe.cluster.k) == (9, 3)
