import re
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from command import tincry as command
from made_runs import made_hits, unclustered
from PIL import Image

import tincry
from tincry import plot
from tincry.store.folder import write_run

STORED = Path(__file__).parents[1] / "stored" / "format-1" / "run"


@pytest.fixture(scope="module")
def folder(series, tmp_path_factory):
    """A run folder with one figure of its own, and without the slow report."""
    folder = tmp_path_factory.mktemp("plot") / "run"
    (folder / "figures").mkdir(parents=True)
    (folder / "figures" / "overlay.pdf").write_text("the report's")
    write_run(series, folder)
    return folder


def test_a_pdf_has_the_size_asked_for_and_a_real_font(series, tmp_path):
    plot.save(series, "overlay", tmp_path / "a.pdf", width_mm=85, height_mm=60, font="dejavu serif")
    content = (tmp_path / "a.pdf").read_bytes()
    size = re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+) \]", content).groups()
    assert [float(each) / 72 * 25.4 for each in size] == pytest.approx([85, 60])
    assert re.search(rb"/BaseFont /\w+\+DejaVuSerif", content)
    assert b"/Type3" not in content


def test_an_svg_keeps_its_text_and_holds_many_points_as_one_image(tmp_path):
    run = unclustered(made_hits(5000))
    plot.save(run, "amplitude-duration", tmp_path / "a.svg", width_mm=85, font_size=9, dpi=100)
    svg = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert float(svg.get("width").removesuffix("pt")) / 72 * 25.4 == pytest.approx(85)
    [label] = [each for each in svg.findall(".//{*}text") if each.text == "Amplitude (dB)"]
    assert "9px" in label.get("style")
    assert len(svg.findall(".//{*}image")) == 1
    assert (tmp_path / "a.svg").stat().st_size < 100_000


def test_a_tiff_is_the_png_without_loss(series, tmp_path):
    for name in ("a.png", "a.TIF"):
        plot.save(series, "overlay", tmp_path / name, width_mm=85, dpi=150)
    with Image.open(tmp_path / "a.png") as png, Image.open(tmp_path / "a.TIF") as tiff:
        assert (tiff.width, tiff.mode, tiff.info["compression"], tiff.info["dpi"]) == (
            502,
            "RGB",
            "tiff_lzw",
            (150, 150),
        )
        np.testing.assert_array_equal(png, tiff)


@pytest.mark.parametrize(
    ("against", "label", "last"),
    [
        ("time", "Time (s)", 79),
        ("load", "Load (N)", 790),
        ("stress_pa", "Stress (MPa)", 39.5),
        ("Strain", "Strain (%)", 0.79),
        ("share of the strength", "Share of the strength (%)", 100),
    ],
)
def test_the_axis_in_words_for_one_specimen(series, exported, against, label, last):
    [axes] = exported(series, "cumulative", against=against, specimens="a2").axes
    assert (axes.get_xlabel(), axes.get_title("left")) == (label, "A2")
    assert axes.lines[0].get_xydata()[-1] == pytest.approx([last, 80])


def test_specimens_are_chosen_in_a_figure_that_knows_nothing_of_them(series, exported):
    for specimens, hits in [("A*", 140), ("A1, B2", 100), (["B1"], 100)]:
        [axes] = exported(series, "amplitude_duration", specimens=specimens).axes
        assert len(axes.lines[0].get_xdata()) == hits


def test_limits_reach_the_panels_that_show_their_quantity(series, exported):
    limits = {"x": (10, 30), "amplitude": (None, 90)}
    panels = exported(series, "activity", specimens="A*", limits=limits).axes
    assert {each.get_xlim() for each in panels} == {(10, 30)}
    assert [each.get_ylabel() for each in panels if each.get_ylim()[1] == 90] == ["Amplitude (dB)"] * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("overlays", "Did you mean 'overlay'"),
        ("specimen-map", "This run has no"),
        ("overlay --specimen A11", "no specimen 'A11'. Did you mean 'A1'"),
        ("overlay --against stres", "Did you mean 'stress'"),
        ("overlay --against stress --specimen B*", "no stress for B2"),
        ("overlay --by layup", "Did you mean 'lay-up'"),
        ("amplitude-duration --against load", "no option 'against'. It is for activity, "),
        ("overlay --font Nowhere", "'Nowhere' is not installed"),
        ("overlay --width 8.5", "width must be from 30 to 1,000 mm"),
        ("overlay --width nan", "width must be from"),
        ("overlay --width 40 --font-size 24", "leaves no room"),
        ("overlay --height 21", "needs a height of at least"),
        ("overlay --width 1000 --dpi 2400", "Choose a lower dpi"),
        ("overlay --limits 0:5", "AXIS=LOW:HIGH"),
        ("overlay --limits x=0:1,500", "AXIS=LOW:HIGH"),
        ("overlay --limits x=5:0", "must be under"),
        ("overlay --limits x=1e6:3e7", "Stress (MPa) runs from 0 to 49.5"),
        ("overlay --of energy --limits y=0:100", "logarithmic"),
        ("stress-strain --specimen A1 --limits y=0:9", "Cumulative hits; Stress (MPa)"),
        ("activity --page 3", "has 2 pages"),
        ("overlay --out a.jpg", "must end in .pdf"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(series, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tincry.store.run.load_run", lambda _: series)
    outcome = command("plot", "run", *arguments.split())
    assert (outcome.status, list(tmp_path.iterdir())) == (2, [])
    assert message in outcome.err


def test_a_figure_of_the_whole_run_refuses_a_choice_of_specimens(series, exported):
    confusion = pd.DataFrame({"label": ["a"], "predicted": ["a"], "count": [280]})
    run = replace(series, details=series.details | {"confusion": confusion})
    with pytest.raises(tincry.InputError, match="sums up all specimens"):
        exported(run, "confusion", specimens="A1")


def test_a_runs_own_files_and_inputs_are_never_overwritten(folder, series, tmp_path):
    own = folder / "figures" / "overlay.pdf"
    for run in (folder, series):
        with pytest.raises(tincry.InputError, match="belongs to the run"):
            plot.save(run, "overlay", own)
    assert own.read_text() == "the report's"
    (recording := tmp_path / "hits.svg").write_text("hits")
    run = tincry.load_run(folder)
    run.summary["sources"][0]["files"] = [{"path": str(recording)}]
    with pytest.raises(tincry.InputError, match="is an input"):
        plot.save(run, "overlay", recording)


def test_the_command_tells_of_pages_and_of_specimens_that_it_left_out(folder, tmp_path):
    options = ["--width", 85, "--dpi", 50, "--out", tmp_path / "new" / "a.png"]
    said = command("plot", folder, "activity-against-load", "--against", "stress", *options).out
    assert "one of 3 pages" in said
    assert "no stress: B2" in said
    assert command("plot", folder, "cumulative", "--page", "all", *options).status == 0
    assert sorted(path.name for path in (tmp_path / "new").iterdir()) == ["a-2.png", "a.png"]


def test_a_stored_run_lists_its_figures_and_draws_one(tmp_path):
    run = shutil.copytree(STORED, tmp_path / "run")
    names = [line.split()[0] for line in command("plot", run).out.splitlines()]
    assert {"activity", "clusters"} <= set(names)
    assert not {"specimen-map", "stress-strain"} & set(names)
    assert command("plot", run, "clusters", "--dpi", 50, "--out", run / "figures" / "mine.png").status == 0
