import numpy as np
import pandas as pd
import pytest
from command import tincry as command
from grids import cell, paste
from served import Refused

import tincry
from tincry.app.series.sheet import changed_cells
from tincry.core.data import Source
from tincry.readers.side.name_patterns import name_parts

# The AE time at which each machine started. The first does not break, so its offset cannot be found.
OFFSETS = {"P0_1": 12.0, "P0_2": 5.0, "P45_1": -2.0, "P45_2": 8.0}
HEADINGS = ["width_mm", "thickness_mm", "lay-up", "exclude"]


@pytest.fixture(scope="module")
def tests(tmp_path_factory):
    """The load rises by 10 N a second, for 100 s."""
    folder, random = tmp_path_factory.mktemp("tests"), np.random.default_rng(0)
    for name, offset in OFFSETS.items():
        seconds, breaks = np.arange(0, 101, 0.25), name != "P0_1"
        loads = np.where(breaks & (seconds > 100), 0, seconds / 100)
        pd.DataFrame({"Time (s)": seconds, "Load (kN)": loads}).to_csv(folder / f"{name}_load.csv", index=False)
        levels = np.r_[random.uniform(40, 55, 60), 99 if breaks else 50]
        times = np.r_[np.sort(random.uniform(30, 98, 60)), 100] + offset
        pd.DataFrame({"time_s": times, "channel": 1, "amplitude_db": levels}).to_csv(
            folder / f"{name}.csv", index=False
        )
    return folder


@pytest.fixture
def study(app, tests):
    return app.study([tests])


@pytest.fixture
def ask(app, study):
    return lambda name, **question: app.ask(name, study=study.name, **question)


def hits_of(study):
    """As a run would have them, from its own copy of the table."""
    return tincry.find_hits(study.inputs, recipe=study.new_setup("run").recipe).all


@pytest.mark.parametrize(
    ("text", "row", "column"),
    [
        ("Results\r\n\r\nTHICKNESS [cm]\tSpecimen\tBreite (mm)\r\n0,25\tp45_1.csv\t21,5\r\n0,24\tP0_2\t22\r\n", 0, 2),
        ("Name\tWidth\tThickness\n\tmm\tmm\nP0_2\t22\t2.4\nP45_1\t21.5\t2.5\nP9\t1\t1\n", 0, 0),
        ("Coupon\tWidth (mm)\tThickness (mm)\nP45_1\t21.5\t2.5\nP0_2\t22\t2.4\n", 3, 0),
        ("Thickness (mm)\tWidth (mm)\n2,4\t22\n2,5\t21,5\n", 1, 3),
        ("P45_1\t21,5\t2,5\nP0_2\t22\t2,4\n", 0, 0),
    ],
)
def test_a_paste_is_matched_by_its_headings_and_names(ask, text, row, column):
    found = ask("specimens/paste", text=text, headings=HEADINGS, row=row, column=column)
    assert dict(found["cells"]) == {
        "width_mm": {"P0_2": "22", "P45_1": "21.5"},
        "thickness_mm": {"P0_2": "2.4", "P45_1": "2.5"},
    }


@pytest.mark.parametrize(
    "text", ["22\t2,4\n21\t2,5\n", "dry\nwet\n", "-45\tx\n\n+45\t\n", "\t\n\t\n", 'a\t5" wide\nb\tc']
)
def test_a_bare_block_is_left_to_the_grid(ask, text):
    assert ask("specimens/paste", text=text, headings=HEADINGS) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Specimen\tWidth\nP0_1\t22\n", "'Width' states no unit"),
        ("Specimen\tWidth (mm)\nQ\t22\n", "No source"),
        ("Width (mm)\n1\n2\n3\n4\n5\n", "5 rows, and there is room for 4"),
    ],
)
def test_a_paste_that_is_not_clear_is_refused(ask, text, cause):
    with pytest.raises(Refused, match=cause):
        ask("specimens/paste", text=text, headings=HEADINGS)


def test_text_comes_back_and_reaches_the_hits_as_typed(ask, study):
    typed = dict(zip(OFFSETS, ["-45", "+45/-45", "007", '=1;"2"'], strict=True))
    ask("specimens/save", cells=[["+θ; lay-up", typed], ["load_offset_s", {"P0_1": "-0.5"}], ["batch", {}]])
    cells = dict(ask("specimens/table")["cells"])
    assert (cells["+θ; lay-up"], cells["load_offset_s"]["P0_1"], cells["batch"]["P0_1"]) == (typed, "-0.5", "")
    hits = hits_of(study)
    assert hits.groupby("source")["+θ; lay-up"].first().to_dict() == typed
    assert hits.query("source == 'P0_1'")["load_n"].iloc[0] == pytest.approx(10 * (hits["time_s"].iloc[0] + 0.5))


def test_a_wrong_cell_is_named_and_can_be_mended(ask):
    ask("specimens/save", cells=[["start_s", {"P0_2": "soon"}]])
    assert ask("specimens/understood")["problem"].startswith("P0_2: ")
    assert dict(ask("specimens/table")["cells"])["start_s"]["P0_2"] == "soon"


def test_the_users_file_fills_the_grid_and_is_never_written(ask, study, tests, tmp_path):
    (tmp_path / "mine.csv").write_bytes((tests / "P0_2_load.csv").read_bytes())
    text = "Sample;Width (in);Dicke (mm);Test type;Curve;Excluded\nP0_2;1;2,5;Zug;mine.csv;\nP45_1;;;;;slipped\n"
    (own := tmp_path / "sizes.csv").write_text(text)
    ask("specimens/use_file", path=own)
    before = ask("specimens/understood")["rows"]
    assert before[1] == pytest.approx({"test": "tension", "area_mm2": 63.5, "mpa_per_kn": 1000 / 63.5})
    assert dict(ask("specimens/table")["cells"])["width_mm"]["P0_2"] == "25.4"

    ask("load/set_offset", source="P0_1", offset_s=12)
    assert own.read_text() == text
    assert study.recipe.load.specimens == str(study.folder / "specimens.csv")
    assert ask("specimens/understood")["rows"] == before
    assert ask("load/about", source="P0_2")["file"] == str(tmp_path / "mine.csv")
    ask("specimens/use_file", path=own)
    assert ask("load/about", source="P0_1")["offset_s"] == 12


def test_rows_of_recordings_that_left_are_kept_until_asked(ask, study, tests):
    ask("specimens/save", cells=[["batch", {"P0_1": "a", "P0_2": "b"}]])
    study.set_inputs([tests / "P0_1.csv"])
    ask("specimens/save", cells=[["batch", {"P0_1": "c"}]])
    assert ask("specimens/table")["others"] == ["P0_2", "P45_1", "P45_2"]
    study.set_inputs([tests])
    assert list(dict(ask("specimens/table")["cells"])["batch"].values()) == ["c", "b", "", ""]


@pytest.mark.parametrize(
    ("names", "pieces"),
    [
        ("dry-1 damp-2", [["dry", "damp"], "-", ["1", "2"]]),
        ("P-45_1 P0_1 P+45_2", ["P", ["-45", "0", "+45"], "_", ["1", "1", "2"]]),
        ("a/T1_x b/T2_x", [["a", "b"], "/", "T", ["1", "2"], "_", "x"]),
        ("A1 B1", [["A1", "B1"]]),
    ],
)
def test_names_fall_into_parts(names, pieces):
    found = name_parts([Source(name, "") for name in names.split()])
    assert [each if isinstance(each, str) else each.tolist() for each in found] == pieces


def test_offsets_are_found_set_and_given_back(ask):
    def states():
        found = []
        while len(found) < len(OFFSETS):
            found += ask("load/states", first=len(found))["states"]
        return [(each["kind"], each.get("offset_s")) for each in found]

    at_first = [("unsure", None), *(("sure", pytest.approx(each, abs=0.3)) for each in (5, -2, 8))]
    assert states() == at_first
    ask("load/set_offset", source="P0_1", offset_s=12)
    ask("load/set_offset", source="P0_2", offset_s=900)
    assert states() == [("given", 12), ("fault", None), *at_first[2:]]
    assert ask("load/about", source="P0_2")["candidates"][0]["offset_s"] == at_first[1][1]
    for source in ("P0_1", "P0_2"):
        ask("load/set_offset", source=source, offset_s=None)
    assert states() == at_first


def test_a_stream_gets_its_load_from_a_chosen_file(app, tests, tmp_path):
    signal = np.random.default_rng(0).normal(0, 1e-5, 200_000)
    signal[[50_000, 150_000]] = 1e-2
    np.savez(tmp_path / "stream.npz", signal=signal, rate_hz=1e5)
    question = {"study": app.study([tmp_path / "stream.npz"]).name, "source": "stream"}
    assert app.ask("load/about", **question)["kind"] == "none"
    with pytest.raises(Refused, match="no column"):
        app.ask("load/set_file", **question, path=tests / "P0_1.csv")
    app.ask("load/set_file", **question, path=tests / "P0_1_load.csv")
    assert app.ask("load/about", **question)["kind"] == "unsure"
    hits = app.ask("load/hits", **question)
    assert (hits["x"], hits["amplitude_db"]) == (pytest.approx([0.5, 1.5]), pytest.approx([80, 80], abs=0.1))
    app.ask("study/change", study=question["study"], changes={"detect.threshold_db": 90})
    assert app.ask("load/about", **question)["kind"] == "no_hits"
    assert app.ask("load/hits", **question)["total"] == 0


def test_many_hits_are_thinned_but_a_lone_one_stays(app, tmp_path):
    table = pd.DataFrame({"time_s": np.arange(20_000) / 100, "channel": 1, "amplitude_db": 40 + np.arange(20_000) % 7})
    table.loc[12_345, "amplitude_db"] = 90
    table.to_csv(tmp_path / "many.csv", index=False)
    question = {"study": app.study([tmp_path / "many.csv"]).name, "source": "many"}
    hits = app.ask("load/hits", **question)
    assert len(hits["x"]) < 5000
    assert (hits["x"][np.argmax(hits["amplitude_db"])], hits["count"][-1]) == (123.45, 20_000)
    assert app.ask("load/hits", **question, span=[10, 11])["count"] == list(range(1000, 1102))


def test_an_input_is_scaled_into_a_load(app, page, tmp_path):
    from playwright.sync_api import expect

    volts = np.linspace(0.1, 2, 30)
    pd.DataFrame({"time_s": np.arange(30), "channel": 1, "amplitude_db": 50, "pa0_v": volts}).to_csv(tmp_path / "a.csv")
    study = app.study([tmp_path / "a.csv"])
    page.goto(app.link("setup", study=study.name, tab="load"))
    expect(page.get_by_role("img", name="Input pa0 (V)")).to_be_visible()
    page.get_by_label("Scale of pa0").fill("2,5")
    page.keyboard.press("Enter")
    expect(page.get_by_role("img", name="Load (kN)")).to_be_visible()
    assert app.ask("load/about", study=study.name, source="a")["recorded"]["y"] == pytest.approx(2.5 * volts)
    assert hits_of(study)["load_n"].tolist() == pytest.approx(2500 * volts)


def set_up_through_the_page(page, names, dragged_to):
    """The sizes, the orientation and the offset of P0_1, which it returns as the page shows it."""
    from playwright.sync_api import expect

    cell(page, 0, 1).click()
    paste(page, "Specimen\tThickness (mm)\tWidth (mm)\r\n" + "".join(f"{name}\t2,4\t22\r\n" for name in names[::-1]))
    expect(page.get_by_text("52.8 mm², 18.94 MPa per kN")).to_have_count(len(names))
    page.get_by_label("Meaning of part 1").fill("orientation")
    page.keyboard.press("Enter")
    expect(page.get_by_text("groups to compare")).to_be_visible()

    page.get_by_role("link", name="Load", exact=True).click()
    expect(page.get_by_role("button", name="P0_1 Needs an offset")).to_be_visible()
    page.get_by_role("button", name="both clocks started together").click()
    expect(page.get_by_role("button", name="P0_1 Set by you")).to_be_visible()
    # How far to drag is read off the time axis, as a user would.
    ticks = page.locator(".overlay .xtick text")
    (first, left), (second, right) = (
        (float(each.text_content().replace("−", "-")), each.bounding_box()) for each in (ticks.nth(1), ticks.nth(2))
    )
    pixels_per_s = (right["x"] + right["width"] / 2 - left["x"] - left["width"] / 2) / (second - first)
    page.mouse.move(700, 400)
    page.mouse.down()
    page.mouse.move(700 + dragged_to * pixels_per_s, 400, steps=3)
    offset = float(page.get_by_label("Offset (s)").input_value())
    page.mouse.up()
    assert offset == pytest.approx(dragged_to, abs=1.5 / pixels_per_s + 0.5)
    return offset


def test_a_series_is_set_up_through_the_page(app, page, study):
    from playwright.sync_api import expect

    page.goto(app.link("setup", study=study.name))
    offset = set_up_through_the_page(page, list(OFFSETS), 12)
    page.keyboard.press("Shift+ArrowRight")
    page.get_by_role("link", name="Specimens").click()
    expect(page.get_by_role("gridcell", name=f"{offset + 1:g}", exact=True)).to_be_visible()

    page.get_by_role("button", name="Add a column").click()
    page.keyboard.type("layup\n")
    expect(page.get_by_role("columnheader").nth(4)).to_have_text("layup")
    cell(page, 0, 4).click()
    page.keyboard.type("-45\n-45\n<b>\n")
    page.get_by_role("button", name="Exclude P45_2").click()
    page.get_by_role("button", name="Rename or remove").click()
    page.get_by_label("Name of the column").fill("lay-up")
    page.keyboard.press("Enter")
    expect(page.get_by_text("lay-up 2 groups to compare")).to_be_visible()

    hits = hits_of(study).query("selected")
    assert hits.groupby("source")[["orientation", "lay-up"]].first().to_numpy().tolist() == [
        ["0", "-45"],
        ["0", "-45"],
        ["45", "<b>"],
    ]
    own = hits.query("source == 'P0_1'")
    assert own["stress_pa"].tolist() == pytest.approx(10 * (own["time_s"] - offset - 1) / 52.8e-6)


def test_the_pla_series_goes_to_its_onset_stress_by_orientation(app, page, real_data, tmp_path):
    from playwright.sync_api import expect

    study = app.study(folders := [real_data / "pla-tensile", real_data / "pla-series"])
    names = [file.stem for folder in folders for file in folder.glob("*.pridb")]
    page.goto(app.link("setup", study=study.name))
    offset = set_up_through_the_page(page, names, 21.6)
    page.get_by_role("link", name="Next: Run").click()
    page.get_by_role("button", name="Run analysis").click()
    expect(page.get_by_text("Verdict:")).to_be_visible(timeout=600_000)

    (table := tmp_path / "offsets.csv").write_text(f"source,load_offset_s\nP0_1,{offset}\n")
    flags = ["--specimens", table, "--names", "P{orientation}_*", "--set", "load.width_mm=22"]
    command("analyze", *folders, *flags, "--set", "load.thickness_mm=2.4", "--out", out := tmp_path / "out")
    for name in ("specimens", "groups"):
        ours, theirs = (pd.read_csv(run / "tables" / f"{name}.csv") for run in (study.setups[0].run, out))
        shared = theirs.columns.drop(["width_mm", "thickness_mm"], errors="ignore")
        pd.testing.assert_frame_equal(ours[shared], theirs[shared])
    assert tincry.load_run(study.setups[0].run).hits.groupby("source")["stress_pa"].count().all()

    page.get_by_role("link", name="Publish", exact=True).first.click()
    page.get_by_label("Groups compared").check()
    page.get_by_label("Format").select_option("png")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save figure").click()
    command("plot", out, "groups", "--out", expected := tmp_path / "groups.png")
    assert download.value.path().read_bytes() == expected.read_bytes()


@pytest.mark.parametrize(
    ("heading", "good", "typo"),
    [("Breite [mm]", "22,5", "21 abc"), ("Width (mm)", "22.5", "21 m"), ("Width", "22.5 mm", "21 nn")],
)
def test_a_mistyped_size_costs_only_its_own_specimen(ask, heading, good, typo):
    text = f"Name\t{heading}\tThickness (mm)\nP0_1\t{good}\t2\nP0_2\t{typo}\t2\nP45_1\t{good}\t4\n"
    cells = ask("specimens/paste", text=text, headings=HEADINGS)["cells"]
    assert dict(cells)["width_mm"] == {"P0_1": "22.5", "P0_2": typo, "P45_1": "22.5"}
    ask("specimens/save", cells=cells)
    found = ask("specimens/understood")
    assert [row.get("area_mm2") for row in found["rows"]] == [pytest.approx(45), None, pytest.approx(90), None]
    assert found["notes"] == ["P0_2: write one number under “Width (mm)”."]


def test_a_mistyped_offset_is_named_and_not_a_negative_one_before_it(ask):
    ask("specimens/save", cells=[["load_offset_s", {"P0_1": "-4.5", "P45_1": "soon"}]])
    assert ask("specimens/understood")["problem"].startswith("P45_1: 'soon' under “Load offset (s)” is not a number")


def test_a_load_file_that_pairs_by_name_can_be_set_aside(ask, study):
    def loaded():
        return set(hits_of(study).dropna(subset="load_n")["source"])

    ask("load/use_no_file", source="P0_2")
    assert ask("load/about", source="P0_2")["kind"] == "none"
    assert loaded() == {"P45_1", "P45_2"}
    ask("load/set_file", source="P0_2", path=None)
    assert loaded() == {"P0_2", "P45_1", "P45_2"}


def test_a_curve_of_another_name_is_paired_on_the_open_screen(app, page, tests, tmp_path):
    from playwright.sync_api import expect

    for name, copy in ("P0_2", "a"), ("P45_1", "b"), ("P45_1_load", "machine"):
        (tmp_path / "data").mkdir(exist_ok=True)
        (tmp_path / "data" / f"{copy}.csv").write_bytes((tests / f"{name}.csv").read_bytes())
    study = app.study([tmp_path / "data"])
    page.goto(app.link("open", study=study.name))
    page.get_by_role("button", name="Use machine.csv").click()
    page.get_by_label("It belongs to").select_option("b")
    page.get_by_role("button", name="Use it as the load").click()
    expect(page.get_by_role("cell", name="machine.csv")).to_be_visible()
    expect(page.get_by_text("not read")).to_be_hidden()
    assert set(hits_of(study).dropna(subset="load_n")["source"]) == {"b"}


def test_a_note_names_the_right_specimen_after_a_recording_has_gone(app, ask, study, tests):
    ask("specimens/save", cells=[["width_mm", {"P0_1": "20", "P0_2": "2 x", "P45_1": "20"}]])
    ask("inputs/edit", removed=[tests], added=[tests / "P0_2.csv", tests / "P45_1.csv"])
    assert ask("specimens/understood")["notes"] == ["P0_2: write one number under “Width (mm)”."]


def test_two_tables_are_told_apart_cell_by_cell(tmp_path):
    (tmp_path / "a.csv").write_text("source,width_mm\nA,20\nB,210\n")
    (tmp_path / "b.csv").write_text("source,width_mm,exclude\nB,21,\nA,20,slipped\n")
    found = changed_cells(str(tmp_path / "a.csv"), str(tmp_path / "b.csv"))
    assert sorted(found) == [["Exclude of A", "none", "slipped"], ["Width (mm) of B", "210", "21"]]
