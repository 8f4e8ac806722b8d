import shutil

import numpy as np
import pandas as pd
import pytest
from served import Refused
from signals import burst, two_tones

import tincry
from tincry.app.explore.plots import Plots
from tincry.app.explore.portrait import portrait
from tincry.app.explore.questions import AboutHits, Choice, Labelling, Plot, Step
from tincry.app.explore.table import HitTable
from tincry.app.screens.explore import export
from tincry.store import load_run
from tincry.store.signals import Signals


def opened(folder, moved_to=None):
    table = HitTable(load_run(folder), folder)
    return table, Signals(table.run, moved_to)


def test_a_tab_of_an_earlier_run_neither_labels_nor_exports(run, app):
    earlier = {"run": run.folder, "run_id": app.ask("explore/about", run=run.folder)["id"]}
    assert app.ask("explore/step", **earlier)["count"] == len(run.hits)
    with pytest.raises(Refused, match="no hit -1"):
        app.ask("explore/label", **earlier, tab="", label="x", row=-1)
    tincry.analyze(run.folder.parent / "data", clusters=3, out=run.folder)
    with pytest.raises(Refused, match="Reload the page"):
        app.ask("explore/label", **earlier, tab="", label="x", row=0)
    with pytest.raises(tincry.InputError, match="Reload the page"):
        export(app.desk, AboutHits(**earlier))
    assert not run.folder.with_name("run.labels").exists()


def test_a_selection_covers_the_hits_that_are_not_drawn(run):
    random = np.random.default_rng(0)
    hits = run.hits.sample(20_000, replace=True, random_state=0, ignore_index=True)
    hits = hits.assign(
        hit_id=hits.index, counts=random.uniform(1, 1000, 20_000), duration_s=random.uniform(0, 1e-3, 20_000)
    )
    table = HitTable(tincry.store.Run(hits, run.summary, run.recipe), run.folder)
    axes = {"x": {"column": "counts", "log": True}, "y": {"column": "duration_s"}}
    choice = Choice(filters={"channel": 2}, selection=[axes | {"corners": [(0, 0), (3, 0), (3, 900)]}])
    inside = (hits["duration_s"] * 1e6 < 300 * np.log10(hits["counts"])) & (hits["channel"] == 2)
    assert table.chosen(choice).tolist() == inside.tolist()
    plot = Plots(table).plotted(Plot(**axes), choice, np.flatnonzero(inside))
    assert len(plot["rows"]) < 2900 < inside.sum()
    assert inside[plot["rows"]].sum() >= 500
    assert np.nansum(10 ** plot["density"]["z"]) == pytest.approx((hits["channel"] == 2).sum(), rel=0.01)
    row, place, count = table.stepped(Step(run=run.folder, choice=choice, order="confidence"))
    assert (hits["cluster_confidence"][row], place, count) == (
        hits["cluster_confidence"][inside].min(),
        0,
        inside.sum(),
    )


def test_labels_outlive_a_rerun_and_feed_train_and_the_library(run, tmp_path):
    table, _ = opened(run.folder)
    table.label(Labelling(run=run.folder, tab="a", label="odd", row=0))
    for cluster, name in (("1", "matrix"), ("2", "fibre")):
        table.label(Labelling(run=run.folder, tab="a", label=name, cluster=cluster))
    table.label(Labelling(run=run.folder, tab="b", label="odd", row=5))
    expected = run.hits["cluster"].map({1: "matrix", 2: "fibre"}).mask(run.hits.index.isin([0, 5]), "odd")
    np.savez(tmp_path / "data" / "a.npz", waveforms=[burst(2e5)], rate_hz=2e6)
    tincry.analyze(tmp_path / "data", clusters=3, out=run.folder)
    labelled = opened(run.folder)[0].labelled
    assert labelled["label"].tolist()[1:] == expected.tolist()
    assert labelled["label_origin"].value_counts()["hit"] == 2
    quick = {"classify.method": "lda", "features.sets": ["spectrum"], "setup": {"specimen": "a", "sensors": "b"}}
    library = tincry.train(
        tmp_path / "data", labels=run.folder, settings=quick, filter="record > 5", out=tmp_path / "library"
    )
    assert "only learning that clustering back" in library.summary["evaluation"]["caveats"][0]
    named = tincry.analyze(tmp_path / "data" / "é test.npz", clusters=2, library=library.folder)
    assert named.summary["clustering"]["names"] == {"1": "matrix", "2": "fibre"}


def test_labels_stay_when_a_namesake_comes_and_an_inherited_one_can_be_taken_off(run, tmp_path):
    table, _ = opened(run.folder)
    size = table.label(Labelling(run=run.folder, tab="a", label="matrix", cluster="1"))
    assert table.label(Labelling(run=run.folder, tab="a", row=int(run.hits["cluster"].argmin()))) == 1
    (tmp_path / "data" / "a").mkdir()
    np.savez(tmp_path / "data" / "a" / "é test.npz", **two_tones(seed=1))
    hits = tincry.analyze(tmp_path / "data", clusters=2, out=run.folder).hits
    assert hits["source"][opened(run.folder)[0].labelled["label"].notna()].tolist() == ["data/é test"] * (size - 1)


def test_a_hit_is_sure_of_its_cluster_only_if_there_are_clusters(run):
    table, signals = opened(run.folder)
    for verdict, told in (("clear", {"cluster", "cluster_confidence"}), ("none", {"cluster"})):
        table.run.summary["clustering"]["verdict"] = verdict
        assert portrait(table, signals, 3)["answers"].keys() & {"cluster", "cluster_confidence"} == told


def test_with_the_files_moved_or_changed_the_tables_work_and_the_page_says_so(run, tmp_path):
    with np.load(tmp_path / "data" / "é test.npz") as file:
        arrays = dict(file)
    shutil.move(tmp_path / "data", tmp_path / "elsewhere")
    table, signals = opened(run.folder)
    shown = portrait(table, signals, 3)
    assert "no longer where" in signals.missing()
    assert ("no longer where" in shown["problem"], ["Channel", "2"] in shown["features"]) == (True, True)
    table, signals = opened(run.folder, tmp_path / "elsewhere")
    np.testing.assert_allclose(signals.of(table.hits.iloc[[3]])[3], arrays["waveforms"][3], rtol=1e-6)
    np.savez(tmp_path / "elsewhere" / "é test.npz", **arrays | {"waveforms": 2 * arrays["waveforms"]})
    assert "have changed" in portrait(*opened(run.folder, tmp_path / "elsewhere"), 3)["problem"]


def test_moved_recordings_are_found_in_the_folder_that_is_chosen(run, tmp_path, app):
    moved = (tmp_path / "data").rename(tmp_path / "elsewhere")
    np.savez(moved / "another test.npz", **two_tones(seed=1))
    assert "no longer where" in app.ask("explore/about", run=run.folder)["missing"]
    with pytest.raises(Refused, match="None of this run's recordings"):
        app.ask("explore/find_recordings", run=run.folder, folder=run.folder)
    app.ask("explore/find_recordings", run=run.folder, folder=moved)
    assert app.ask("explore/about", run=run.folder)["missing"] is None
    assert "waveform" in app.ask("event/hit", run=run.folder, row=3)
    assert app.desk.inputs_of(app.desk.run(run.folder)) == [moved / "é test.npz"]


@pytest.mark.parametrize("settings", [{"detect.bandpass_hz": [5e4, 5e5]}, {"segment.length_s": 0.002}])
def test_hits_and_segments_are_cut_again_from_their_stream(run, tmp_path, settings):
    signal = np.random.default_rng(0).normal(1e-3, 1e-5, 40_000)
    signal[20_000 : 20_000 + len(burst(2e5))] += burst(2e5)
    np.save(tmp_path / "stream.npy", signal)
    hits = tincry.analyze(tmp_path / "stream.npy", rate_hz=2e6, settings=settings, out=run.folder).hits
    table, signals = opened(run.folder)
    loudest = hits.iloc[hits["amplitude_db"].argmax()]
    assert np.abs(signals.of(table.hits.loc[[loudest.name]]).read()[0]).max() == pytest.approx(
        1e-6 * 10 ** (loudest["amplitude_db"] / 20), rel=1e-5
    )
    assert pd.notna(portrait(table, signals, loudest["hit_id"])["threshold"])


def names_in_the_legend(table):
    return [(each["name"], each["partly"]) for each in table.legend(Choice(colour="cluster"))]


def test_noise_on_part_of_a_cluster_is_not_its_name_and_outlasts_naming(run):
    table, _ = opened(run.folder)
    part = (run.hits["cluster"] == 1) & (run.hits["time_s"] <= 9)
    table.label(
        Labelling(
            run=run.folder,
            tab="",
            label="noise",
            choice=Choice(filters={"time_s": (None, 9)}, selection=[{"colour": "cluster", "name": "1"}]),
        )
    )
    assert names_in_the_legend(table) == [("", "")] * 2
    table.label(Labelling(run=run.folder, tab="", label="matrix", cluster="1"))
    assert ((table.labelled["label"] == "noise") == part).all()
    assert names_in_the_legend(table) == [("matrix", ""), ("", "")]


def test_after_a_rerun_the_legend_names_no_hit_that_lacks_the_name(run):
    opened(run.folder)[0].label(Labelling(run=run.folder, tab="", label="matrix", cluster="1"))
    moved = run.hits.assign(cluster=run.hits["cluster"].mask(run.hits["time_s"] < 5, 1))
    table = HitTable(tincry.store.Run(moved, run.summary, run.recipe), run.folder)
    assert names_in_the_legend(table) == [("", "matrix"), ("", "")]


def test_the_loudest_hits_are_always_drawn(run):
    hits, random = run.hits.sample(20_000, replace=True, random_state=0, ignore_index=True), np.random.default_rng(0)
    hits = hits.assign(
        hit_id=hits.index, time_s=random.uniform(0, 100, 20_000), amplitude_db=random.uniform(40, 70, 20_000)
    )
    hits.loc[:14, ["time_s", "amplitude_db"]] = 100, 94
    table = HitTable(tincry.store.Run(hits, run.summary, run.recipe), run.folder)
    for y in ("amplitude_db", "counts"):
        assert set(Plots(table).plotted(Plot(x={"column": "time_s"}, y={"column": y}), Choice(), None)["rows"]) >= {
            *range(15)
        }


def test_a_step_leads_on_from_a_hit_that_its_label_took_out_of_the_selection(run):
    table, unlabelled = opened(run.folder)[0], Choice(selection=[{"colour": "your labels", "name": ""}])
    table.label(Labelling(run=run.folder, tab="", label="odd", row=7))
    steps = [table.stepped(Step(run=run.folder, choice=unlabelled, row=7, step=step)) for step in (-1, 0, 1)]
    assert steps == [(6, 6, 59), (7, None, 59), (8, 7, 59)]
