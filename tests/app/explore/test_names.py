import json
import os
from pathlib import Path

import pytest

import tincry
from tincry.app.explore.answers import Explorer
from tincry.app.explore.questions import Labelling
from tincry.report import findings, page, write_report


@pytest.fixture
def explorer(run, monkeypatch):
    """It writes real reports, but for their figures."""
    monkeypatch.setattr("tincry.report.write_report", write_report)
    monkeypatch.setattr(page, "_save", lambda *_: "")
    return Explorer(run, run.folder, None)


def named(explorer, name):
    explorer.table.label(Labelling(run="", tab="a", label=name, cluster="2"))
    return explorer.renamer.news()


def text(path):
    return path.read_text(encoding="utf-8-sig")


def test_a_name_reaches_the_report_and_outlives_a_rerun_until_it_is_undone(run, explorer, monkeypatch):
    hits, folder = (run.folder / "hits.parquet").read_bytes(), run.folder
    assert "now have these names" in named(explorer, "fibre <break>")
    assert "2 (fibre &lt;break&gt;)" in text(folder / "report.html")
    assert '2,"fibre <break>"' in text(folder / "tables" / "clusters.csv")
    assert "Cluster 2 was named by hand" in text(folder / "methods.txt")
    assert (folder / "hits.parquet").read_bytes() == hits
    assert Explorer(tincry.load_run(folder), folder, None).run_id == explorer.run_id
    legend = tincry.plot.clusters(tincry.load_run(folder)).figure.legends[0]
    assert [each.get_text() for each in legend.get_texts()] == ["Cluster 1", "Cluster 2 (fibre <break>)"]

    explorer.table.label(Labelling(run=folder, tab="b", label="noise", row=0))
    assert explorer.renamer.news() == ""
    run.save(folder)
    assert "(fibre &lt;break&gt;)" in text(folder / "report.html")
    assert not list(folder.rglob("*(yours)*"))
    explorer.table.labels.undo("a")
    explorer.renamer.news()
    assert "fibre" not in text(folder / "report.html") + text(folder / "summary.json")


def test_naming_keeps_the_users_files_and_waits_for_excel(run, explorer, monkeypatch):
    (tables := run.folder / "tables").mkdir()
    (tables / "clusters.csv").write_text("mine")
    named(explorer, "matrix")
    assert text(tables / "clusters (yours).csv") == "mine"
    (tables / "indices.csv").write_text("edited")
    os.utime(tables / "indices.csv", (later := (tables / "indices.csv").stat().st_mtime + 60, later))
    move = Path.replace

    def unless_in_excel(path, target):
        if target.suffix == ".xlsx":
            raise PermissionError
        return move(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", unless_in_excel)
        assert "old names stay in tables/results.xlsx" in named(explorer, "fibre")
    assert "(fibre)" in text(run.folder / "report.html")
    assert text(tables / "indices (yours).csv") == "edited"
    assert "now have these names" in explorer.renamer.news()
    assert json.loads(text(run.folder / "summary.json"))["clustering"]["explorer_names"] == {"2": "fibre"}
    assert sorted(each.name for each in run.folder.parent.glob(".run*")) == []


def test_a_cluster_that_is_only_partly_named_after_a_rerun_has_no_name(run, monkeypatch):
    named(Explorer(run, run.folder, None), "fibre")
    again = tincry.analyze(run.folder.parent / "data", clusters=1, out=run.folder)
    assert "fibre" not in " ".join(findings(again))
