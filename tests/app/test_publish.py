import json
import shlex
import shutil
from unittest.mock import patch
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pandas as pd
import pytest
from command import tincry
from made_runs import made_hits, unclustered
from PIL import Image
from served import Refused

NAMES = ["<b>A1", "A2", "B,1", "B2"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Four specimens in two groups, in no study."""
    folder = tmp_path_factory.mktemp("publish")
    hits = pd.concat([made_hits(60 + 20 * place, source=name) for place, name in enumerate(NAMES)], ignore_index=True)
    specimens = pd.DataFrame({"source": NAMES, "area_mm2": 20, "batch": ["007", "007", "=1+1", "=1+1"]})
    specimens.to_csv(folder / "specimens.csv", index=False)
    with patch("tincry.report.page._save", return_value=""):
        return unclustered(hits, specimens=folder / "specimens.csv").save(folder / "series").folder


def downloaded(app, answer, /, **question):
    query = urlencode({"question": json.dumps(question, default=str)})
    with build_opener(ProxyHandler({})).open(f"{app.address}api/publish/{answer}?{query}") as response:
        return response.read()


@pytest.mark.parametrize("ending", ["pdf", "svg", "png", "tif"])
def test_the_kept_command_writes_the_same_bytes(app, run, ending):
    study = app.study([])
    options = {
        "against": "stress", "of": "energy", "by": "batch", "specimens": NAMES[::2], "width_mm": 85.5, "height_mm": 70,
        "limits": {"Stress (MPa)": [-1.5, None]}, "font": "DejaVu Serif", "font_size": 7, "dpi": 100,
    }  # fmt: skip
    [name] = app.ask("publish/save", study=study.name, run=run, figure="overlay", format=ending, options=options)
    content = downloaded(app, "saved_figure", study=study.name, name=name)
    [entry] = app.ask("publish/saved", study=study.name)["files"]
    (study.folder / "figures" / name).unlink()
    assert tincry(*shlex.split(entry["command"])[1:]).status == 0
    assert (study.folder / "figures" / name).read_bytes() == content


def test_no_earlier_file_or_page_is_replaced(app, run):
    study = app.study([])
    (folder := study.folder / "figures").mkdir()
    (folder / "Cumulative-2.svg").write_text("mine")
    question = {"study": study.name, "run": run, "figure": "cumulative", "format": "svg"}
    assert app.ask("publish/save", **question, options={"width_mm": 85, "page": "all"}) == [
        "cumulative (2).svg",
        "cumulative (2)-2.svg",
    ]
    assert app.ask("publish/save", **question, options={"width_mm": 85, "page": 1}) == ["cumulative (3).svg"]
    assert (folder / "cumulative (3).svg").read_bytes() == (folder / "cumulative (2)-2.svg").read_bytes()
    assert "--page 2 " in (folder / "cumulative (3).svg.command.txt").read_text()
    assert (folder / "Cumulative-2.svg").read_text() == "mine"
    with pytest.raises(Refused, match="width must be from 30"):
        app.ask("publish/preview", run=run, figure="cumulative", options={"width_mm": 0})


def test_tables_keep_text_as_text(app, run):
    assert "specimens" in [each["name"] for each in app.ask("publish/contents", run=run)["tables"]]
    found = app.ask("publish/table", run=run, name="specimens")
    table = pd.DataFrame(found["rows"], columns=found["headings"])
    assert table["batch"].tolist() == ["007", "007", "=1+1", "=1+1"]
    assert table["peak_load_n"].tolist() == [590, 790, 990, 1190]


def test_only_a_runs_own_files_are_served(app, run, tmp_path):
    copy, study = shutil.copytree(run, tmp_path / "run"), app.study([])
    for path in (tmp_path / "outside.txt", copy / "notes.txt"):
        path.write_text("private")
    (copy / "link.txt").symlink_to(tmp_path / "outside.txt")
    summary = json.loads((copy / "summary.json").read_bytes())
    summary["files"] += (strays := ["../outside.txt", str(tmp_path / "outside.txt"), "link.txt"])
    (copy / "summary.json").write_text(json.dumps(summary))
    assert downloaded(app, "file", run=copy, name="hits.csv") == (run / "hits.csv").read_bytes()
    for name in [*strays, "notes.txt"]:
        with pytest.raises(HTTPError, match="400"):
            downloaded(app, "file", run=copy, name=name)
    with pytest.raises(HTTPError, match="400"):
        downloaded(app, "saved_figure", study=study.name, name="../study.toml")


def test_a_run_without_a_study_is_published_through_the_page(app, page, run, tmp_path):
    from playwright.sync_api import expect

    page.goto(app.link("publish", run=run))
    page.get_by_label("All specimens overlaid").check()
    page.get_by_role("combobox", name="Against").select_option("load")
    page.get_by_text("Specimens: all 4").click()
    page.get_by_role("checkbox", name="<b>A1").uncheck()
    page.get_by_label("Journal's size").select_option("85")
    page.get_by_label("Dots per inch").fill("254")
    page.get_by_text("Limits of the axes").click()
    (limit := page.get_by_label("Load (N) from")).fill("5000")
    limit.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("would show nothing")
    limit.fill("100,5")
    limit.press("Enter")
    page.get_by_label("Format").select_option("png")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save figure").click()
    flags = ["--against", "load", "--specimen", "A2", "--specimen", "B*", "--limits", "x=100.5:", "--width", 85]
    tincry("plot", run, "overlay", *flags, "--dpi", 254, "--out", expected := tmp_path / "expected.png")
    assert download.value.path().read_bytes() == expected.read_bytes()
    assert (app.desk.folder / "series" / "figures" / "overlay.png").read_bytes() == expected.read_bytes()
    with Image.open(expected) as image:
        assert image.width == 850

    page.get_by_role("link", name="Tables").click()
    expect(page.get_by_role("cell", name="<b>A1")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="for Excel").click()
    assert download.value.path().read_bytes() == (run / "tables" / "results.xlsx").read_bytes()

    page.get_by_role("link", name="Report").click()
    page.frame_locator("iframe").get_by_role("link", name="Methods").click()
    expect(page.frame_locator("iframe").get_by_role("heading", name="Methods")).to_be_in_viewport()
