import shlex

import numpy as np
import pandas as pd
import pytest
from command import tincry as command
from served import Refused
from signals import two_tones

import tincry
from tincry.store.labels import Labels, labels_path

QUICK = {"classify.method": "lda", "features.sets": ["spectrum"], "read.rate_hz": 2e6}
FLAGS = ["--set", "classify.method=lda", "--set", 'features.sets=["spectrum"]', "--set", "read.rate_hz=2e6"]
COUNT = 20


@pytest.fixture(autouse=True)
def _no_report(monkeypatch):
    monkeypatch.setattr("tincry.report.write_report", lambda *_: None)


@pytest.fixture
def files(tmp_path):
    """Low and high tones take turns. No file states its rate, and in the last two hits are of a third tone."""
    for seed, name in enumerate(paths := [tmp_path / f"{name}.npz" for name in ("a", "b", "c", "next")]):
        arrays = two_tones(COUNT, seed)
        if name == paths[-1]:
            arrays["waveforms"][:2] = two_tones(4, rate_hz=0.9e6)["waveforms"][1::2]
        np.savez(name, **{key: value for key, value in arrays.items() if key != "rate_hz"})
    return paths


@pytest.fixture
def study(app, files):
    study = app.study(files[:3], settings=QUICK | {"cluster.k": 2, "cluster.method": "kmeans"})
    app.ask("runs/analyze", study=study.name)
    assert app.finished(study)["state"] == "done"
    return study


def trained(app, study, run="run-1", **lesson):
    folder = app.ask("teach/train", study=study.name, run=study.folder / run, lesson=lesson)
    assert (entry := app.finished(study))["state"] == "done", entry["message"]
    return tincry.load_run(folder)


def assert_same_predictions(run, other):
    columns = ["source", "record", "predicted", "confidence", "unfamiliar"]
    pd.testing.assert_frame_equal(tincry.load_run(run).hits[columns], tincry.load_run(other).hits[columns])


def test_label_train_correct_train_again_and_predict(app, page, study, files, tmp_path):
    from playwright.sync_api import expect

    def by_command(labels, name):
        labels.to_csv(tmp_path / "labels.csv", index=False)
        command("train", *files[:3], "--labels", tmp_path / "labels.csv", *FLAGS, "--out", tmp_path / name)
        assert_same_predictions(study.folder / name, tmp_path / name)
        return tincry.load_run(tmp_path / name).summary["evaluation"]["accuracy"]

    hits = tincry.load_run(study.folder / "run-1").hits
    page.goto(app.link("teach", study=study.name))
    expect(page.get_by_role("button", name="Train a model")).to_be_disabled()
    page.get_by_role("link", name="Label hits in Explore").click()
    page.locator("select[name=source]").select_option("b")
    for kind in ("low", "high"):
        page.get_by_role("button", name=f"Cluster {hits['cluster'][hits['kind'] == kind].iloc[0]}").click()
        page.get_by_label("Label", exact=True).fill(kind)
        page.get_by_role("button", name=f"Label them “{kind}”").click()
        expect(page.get_by_text(f"Labelled {COUNT // 2} hits “{kind}”")).to_be_visible()
    page.get_by_role("button", name="Deselect").click()
    page.locator("select[name=source]").select_option("a")
    page.wait_for_selector(".hit-panel[data-row='0']")
    page.evaluate("document.activeElement.blur()")
    # The seventh is a slip.
    page.keyboard.type("121212221212")
    page.wait_for_selector(".hit-panel[data-row='12']")

    page.get_by_role("link", name="Teach").click()
    expect(page.get_by_role("row", name="high 17 2")).to_be_visible()
    page.get_by_role("button", name="Train a model").click()
    expect(accuracy := page.get_by_role("group", name="Held-out accuracy")).to_be_visible()
    labels = hits.loc[np.r_[:12, COUNT : 2 * COUNT], ["source", "channel", "record"]].assign(label=hits["kind"])
    first = by_command(labels.assign(label=labels["label"].mask(labels.index == 6, "high")), "model-1")
    expect(accuracy).to_contain_text(f"{first:.1%}")

    page.get_by_role("link", name="Next: Review").click()
    page.get_by_role("button", name="Model and label differ").click()
    page.wait_for_selector(".hit-panel[data-row='6']")
    page.keyboard.press("1")
    page.get_by_role("button", name="Train again").click()
    expect(change := page.get_by_role("group", name="Since model-1")).to_be_visible()
    assert first < by_command(labels, "model-2") == 1
    expect(change).to_contain_text(f"+{100 * (1 - first):.1f} points")

    page.get_by_role("link", name="Apply it").click()
    page.get_by_role("button", name="Choose recordings").click()
    page.get_by_label("Path").fill(str(files[3]))
    page.get_by_role("button", name="Choose", exact=True).click()
    page.get_by_role("button", name="Apply the model").click()
    expect(unfamiliar := page.get_by_role("group", name="Unfamiliar")).to_be_visible()
    command("predict", tmp_path / "model-2", files[3], *FLAGS[-2:], "--out", tmp_path / "predicted")
    assert_same_predictions(study.folder / "prediction-1", tmp_path / "predicted")
    found = tincry.load_run(tmp_path / "predicted").hits
    assert found["unfamiliar"][:2].all() and (found["predicted"] == found["kind"])[2:].all()
    expect(unfamiliar).to_contain_text(f"{found['unfamiliar'].mean():.1%}")
    page.get_by_role("link", name="Explore the predictions").click()
    expect(page.get_by_text("Predicted:")).to_be_visible()


def test_the_command_repeats_a_training_on_named_clusters_after_the_labels_have_changed(app, study, tmp_path):
    run = study.folder / "run-1"
    with pytest.raises(Refused, match="No hit has a label"):
        trained(app, study)
    for cluster, name in ("1", "fibre"), ("2", "matrix"):
        app.ask("explore/label", run=run, tab="t", cluster=cluster, label=name)
    assert "copy those clusters" in app.ask("teach/labels", run=run)["advice"][0]
    model = trained(app, study)
    assert "learning that clustering back" in app.ask("teach/result", run=model.folder)["cautions"][0]
    app.ask("explore/label", run=run, tab="t", cluster="1", label="other")
    command(*shlex.split(app.finished(study)["command"])[1:-1], tmp_path / "again")
    again = tincry.load_run(tmp_path / "again")
    assert again.summary["evaluation"] == model.summary["evaluation"]
    assert again.summary["model"]["classes"] == ["fibre", "matrix"]


def test_a_column_or_stages_are_corrected_only_if_asked(app, study):
    columns = app.ask("teach/columns", study=study.name, run=study.folder / "run-1")
    assert [each["name"] for each in columns] == ["kind", "source"]
    for row, label in (0, "high"), (1, "noise"), (2, "-late"):
        app.ask("teach/correct", run=study.folder / "run-1", row=row, label=label, tab="t")
    assert trained(app, study, way="column", column="kind").hits["label"][:3].tolist() == ["low", "high", "low"]
    corrected = trained(app, study, way="column", column="kind", corrected=True)
    assert corrected.hits["label"][:3].tolist() == ["high", "high", "low"]
    assert any(each.startswith("2 of your labels") for each in corrected.summary["warnings"])
    stages = [{"label": "early", "start_s": 0, "end_s": 5}, {"label": "-late", "start_s": 5, "end_s": 10}]
    staged = trained(app, study, way="stages", stages=stages, corrected=True).hits
    assert (staged["label"] == np.where((staged["time_s"] >= 5) | (staged.index == 2), "-late", "early")).all()
    app.ask(
        "teach/train",
        study=study.name,
        run=corrected.folder,
        lesson={"way": "stages", "stages": [stages[0] | {"end_s": "soon"}]},
    )
    assert "soon" in app.finished(study)["message"]


def test_another_test_gets_the_studys_reading_but_not_its_load_or_specimens(app, study, files):
    study.save_table("load.specimens", pd.DataFrame({"source": list("abc"), "area_mm2": 20}))
    study.change({"select.filter": "amplitude_db > 60"})
    model = trained(app, study, way="column", column="kind").folder / "model.tincry"
    assert str(model) in [each["path"] for each in app.ask("teach/models", run=study.folder / "run-1")]
    for is_filtered in (False, True):
        run = app.ask("teach/apply", study=study.name, model=model, inputs=files[3:], filtered=is_filtered)
        assert app.finished(study)["state"] == "done"
        hits = (found := tincry.load_run(run)).hits
        assert (hits["predicted"].notna() == (hits["amplitude_db"] > 60 * is_filtered)).all()
        assert "specimens" not in found.details
    with pytest.raises(Refused, match="not a tincry model"):
        app.ask("teach/apply", study=study.name, model=files[0], inputs=files[3:])


def test_labels_given_to_a_run_outside_the_study_are_learnt_too(app, files, tmp_path):
    run = tincry.make_run(tincry.find_hits(files[:2], rate_hz=2e6)).save(tmp_path / "outside").folder
    for row in range(2 * COUNT):
        if row == 5:
            study = app.desk.study(app.ask("study/adopt", run=run))
            app.ask("explore/undo", run=run, tab="t")
        app.ask("teach/correct", run=run, row=row, label="xy"[row % 2], tab="t")
    study.change(QUICK)
    assert trained(app, study, run).hits["label"].fillna("").tolist() == [*"xyxy", "", "y", *"xy" * (COUNT - 3)]
    (own := Labels(labels_path(study.folder / "model-1"))).take_from(Labels(labels_path(run)))
    assert len(own.step_ids()) == 2 * COUNT - 1
